// When a call gets a new plan: as L1 fills, as a length changes, and never for a number that each call sets.
#include "recording_backend.hpp"

#include <support/catch.hpp>

#include <sluice/host/op.hpp>

using namespace sluice;
using test::says;

namespace {

/// It takes as many kilobytes of L1 as it can, in powers of two from 4 to 32, and is named after what it saw.
struct Greedy {
    static constexpr const char* name = "greedy";
    Operand input;
    double factor = 1;

    static constexpr bool is_per_call(std::string_view field) { return field == "factor"; }
    std::vector<Number> per_call() const {
        require(factor >= 0, "the factor is negative");
        return {static_cast<float>(factor)};
    }

    void plan(Plan& plan) const {
        plan.output(input.shape(), input.spec().dtype, input.spec().layout);
        std::uint32_t pages = 32;
        while (pages > 4 && pages * 1024 > plan.free_l1()) {
            pages /= 2;
        }
        plan.add({.name = detail::concat(pages, plan.varies(input, -1) ? " varies " : " fixed ", factor),
                  .buffers = {{.cores = plan.cores(), .page_bytes = 1024, .pages = pages}}});
    }
};

struct Fixture {
    test::Record record;
    Device device = test::recording_device(record);

    std::string launched(const Shape& shape, double factor = 1) {
        run(Greedy{Tensor(device, {shape}), factor});
        return record.launched;
    }
};

}  // namespace

TEST_CASE_METHOD(Fixture, "a call is planned again only when none of its plans fits L1") {
    for (const auto& [free_l1, program, compiled] : {std::tuple{20000U, "16 fixed 0", 1},
                                                     {16384U, "16 fixed 0", 1},
                                                     {65536U, "16 fixed 0", 1},
                                                     {16383U, "8 fixed 0", 2},
                                                     {30000U, "16 fixed 0", 2},
                                                     {9000U, "8 fixed 0", 2}}) {
        record.free_l1 = free_l1;
        CHECK(launched({4}) == program);
        CHECK(record.compiled == compiled);
    }
    record.free_l1 = 4000;
    CHECK_THROWS_WITH(launched({4}), says("greedy needs 4096 bytes of each core's L1, and tensors leave 4000"));
    CHECK(device.program_cache_size() == 1);
}

TEST_CASE_METHOD(Fixture, "a number that each call sets is checked and passed on, and hidden from the plan") {
    CHECK(launched({4}, 2) == "32 fixed 0");
    CHECK(launched({4}, 0.5) == "32 fixed 0");
    CHECK(record.per_call == std::vector<std::uint32_t>{0x3f000000});
    CHECK(record.compiled == 1);
    CHECK_THROWS_WITH(launched({4}, -1), says("the factor is negative"));
}

TEST_CASE_METHOD(Fixture, "a length varies once it takes a small step, or one to a ragged size") {
    CHECK(launched({2, 256}) == "32 fixed 0");
    CHECK(launched({2, 1024}) == "32 fixed 0");
    CHECK(launched({3, 1024}) == "32 fixed 0");  // the height varies
    CHECK(launched({4, 1025}) == "32 fixed 0");  // two lengths differ
    CHECK(launched({2, 320}) == "32 varies 0");
    CHECK(launched({2, 700}) == "32 varies 0");
    CHECK(launched({2, 256}) == "32 fixed 0");  // it keeps its plan
}

TEST_CASE("a range of widths is at most twice as wide as its narrowest, and ends on a tile") {
    for (std::uint32_t width = 33; width < 100'000; width += 7) {
        const std::uint32_t end = range_of(width);
        REQUIRE((end >= width && end < 2 * width && end % tile_side == 0 && range_of(end) == end));
    }
}
