// The emulator saves time by joining transfers and by putting copies off. No kernel may be able to tell.
#include "support.hpp"

#include <sluice/emulator/divisor.hpp>

#include <algorithm>
#include <cmath>

namespace sluice::test {
namespace {

TEST_CASE("a batch of transfers moves just the pages that it names") {
    using Pages = std::vector<std::uint32_t>;
    // The first fills its stretch once, and so becomes one copy. The others repeat a page, skip one, or start late.
    const Pages pages = GENERATE(Pages{0, 2, 1, 3}, Pages{0, 2, 0, 3}, Pages{0, 2, 4}, Pages{2, 0, 3, 1});
    CAPTURE(pages);
    constexpr std::uint32_t width = 1024;  // a page is then as large as the chunks in which poison is laid
    const TensorSpec spec{{5, width}, DataType::float32};
    const Tensor input = numbers(emulator(), spec);
    const Tensor output(emulator(), spec);
    std::vector<Argument> args{address(0), address(1), 4 * width, static_cast<std::uint32_t>(pages.size())};
    args.insert(args.end(), pages.begin(), pages.end());
    Program program{.buffers = {tiles(0, "pages", 5, DataType::float32)}};
    program.kernels.push_back(kernel(Processor::reader, kernels / "pages_in_order.cpp", args));
    launch(emulator(), program, {input, output});
    const std::vector<float> given = input.to_vector();
    const std::vector<float> moved = output.to_vector();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < given.size(); ++i) {
        const bool is_named = std::ranges::count(pages, i / width) != 0;
        wrong += (is_named ? moved[i] == given[i] : std::isnan(moved[i])) ? 0 : 1;
    }
    CHECK(wrong == 0);
}

TEST_CASE("DEST keeps a tile whose page changes after the load") {
    const std::uint32_t stores = GENERATE(0U, 1U);
    const Tensor output(emulator(), {{32, 32}, DataType::float32, Layout::tile});
    Program program{.buffers = {tiles(0, "own", 1, DataType::float32), tiles(1, "out", 1, DataType::float32)}};
    program.buffers[0].unpack_to_dest = true;
    for (const Processor processor : {Processor::writer, Processor::compute}) {
        program.kernels.push_back(kernel(processor, kernels / "changes_loaded_page.cpp", {address(0), stores}));
    }
    program.kernels[1].compute.fp32_dest = true;
    launch(emulator(), program, {output});
    CHECK(output.to_vector() == std::vector<float>(1024, 2));
}

TEST_CASE("a divisor gives exact quotients on both sides of each multiple") {
    std::mt19937 random(1);
    for (const std::uint32_t by : {1U, 2U, 3U, 1088U, 2048U, 1'499'136U, 4'278'190'080U, ~0U}) {
        const auto multiple = static_cast<std::uint32_t>(random()) / by * by;
        for (const std::uint32_t n : {0U, by - 1, by, multiple - 1, multiple, ~0U / by * by - 1, ~0U / by * by, ~0U}) {
            CHECK(n / detail::emu::Divisor(by) == n / by);
        }
    }
}

}  // namespace
}  // namespace sluice::test
