// Runs the project's own op and one of Sluice's on the emulator, and prints the first element of each result.
#include "l2_normalize.hpp"

#include <sluice/emulator/emulator.hpp>
#include <sluice/ops/rows/centralize_w.hpp>

#include <iostream>
#include <numeric>

int main() {
    // [run]
    std::vector<float> values(64);
    std::iota(values.begin(), values.end(), 1.0F);
    const sluice::Tensor input(sluice::open_emulator(), {{1, 64}}, values);
    std::cout << sluice::run(outside::L2Normalize{input}).to_vector().front() << ' '
              << sluice::centralize_w(input).to_vector().front() << '\n';
    // [/run]
}
