// Draws the samples of a fractional pool from a seed, as `torch.rand` does after `torch.manual_seed`.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sluice::ops::windows {

SLUICE_USING_NAMES;

/// Matsumoto and Nishimura's MT19937, with its state in L1. Each draw renews the one word that it uses.
class Twister {
public:
    static constexpr std::uint32_t words = 624;

    Twister(std::uint32_t address, std::uint32_t seed) : state_(l1::pointer<std::uint32_t>(address)) {
        for (std::uint32_t i = 0; i < words; ++i) {
            state_[i] = seed;
            seed = 1812433253U * (seed ^ seed >> 30U) + i + 1;
        }
    }

    /// From 0 up to 1, in steps of 2 to the -24.
    float uniform() {
        const std::uint32_t next = (at_ + 1) % words;
        const std::uint32_t joined = (state_[at_] & 0x80000000U) | (state_[next] & 0x7fffffffU);
        std::uint32_t word = state_[(at_ + 397) % words] ^ joined >> 1U ^ (joined & 1U) * 0x9908b0dfU;
        state_[at_] = word;
        at_ = next;
        word ^= word >> 11U;
        word ^= word << 7U & 0x9d2c5680U;
        word ^= word << 15U & 0xefc60000U;
        word ^= word >> 18U;
        return static_cast<float>(word & 0xffffffU) * 0x1p-24F;
    }

private:
    volatile std::uint32_t* state_;
    std::uint32_t at_ = 0;
};

/// The stream is one sequence, so one core writes all its pairs.
struct SampleKernels {
    struct Params {
        TensorMap output;
    };

    SLUICE_BUFFERS(state, pair);
    SLUICE_ARGUMENTS(output, seed, pairs);

    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::scratch(Twister::words * 4), Buffer::scratch(8)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        const auto state = scratch_address(cb.state);
        const auto pair = scratch_address(cb.pair);
        transfer(cb, [=] {
            Twister twister(state, args.seed);
            volatile float* const samples = l1::pointer<float>(pair);
            for (std::uint32_t page = 0; page < std::uint32_t{args.pairs}; ++page) {
                samples[0] = twister.uniform();
                samples[1] = twister.uniform();
                [[maybe_unused]] const float landed = samples[1];  // stores to L1 are posted
                output.write(page, pair);
                l1::write_flush();
            }
        });
    }
};

}  // namespace sluice::ops::windows
