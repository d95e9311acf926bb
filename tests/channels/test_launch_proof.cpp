// What the proof of a launch refuses, and in which words.
#include "../check/protocols/grid.hpp"
#include "support.hpp"

namespace launches {
namespace {

using Catch::Contains;
using Catch::StartsWith;

Groups<Multicast> rows_of(std::uint32_t width, std::uint32_t height) {
    Groups<Multicast> rows(large_chip());
    for (std::uint32_t y = 0; y < height; ++y) {
        rows.add({0, y}, CoreRange{{0, y}, {width - 1, y}});
    }
    return rows;
}

Groups<Multicast> columns_of(std::uint32_t width, std::uint32_t height) {
    Groups<Multicast> columns(large_chip());
    for (std::uint32_t x = 0; x < width; ++x) {
        columns.add({x, 0}, CoreRange{{x, 0}, {x, height - 1}});
    }
    return columns;
}

/// `change(core, arguments)` makes the mistake.
std::string grid(std::uint32_t width, std::uint32_t height, std::uint32_t rounds,
                 const std::function<void(CoreCoord, ArgumentsOf<Grid>&)>& change, std::uint32_t row_width = 0) {
    const Groups<Multicast> rows = rows_of(row_width == 0 ? width : row_width, height);
    const Groups<Multicast> columns = columns_of(width, height);
    return verdict_on<Grid>(width, height, [&](CoreCoord core) {
        ArgumentsOf<Grid> arguments{rounds, 0, 0, rows, columns};
        change(core, arguments);
        return arguments;
    });
}

void no_mistake(CoreCoord /*core*/, ArgumentsOf<Grid>& /*arguments*/) {}

std::string ring(std::uint32_t cores, std::uint32_t sending_first) {
    Groups<Link> next(large_chip());
    for (std::uint32_t x = 0; x < cores; ++x) {
        next.add({x, 0}, {(x + 1) % cores, 0});
    }
    return verdict_on<Ring>(cores, 1, [&](CoreCoord core) {
        return ArgumentsOf<Ring>{5, core.x < sending_first, next};
    });
}

std::string data_then_sign(std::uint32_t pages, std::uint32_t pair = 0) {
    const Groups<Link> link = Groups<Link>(large_chip()).add({0, 0}, {1, 0});
    return verdict_on<DataThenSign>(2, 1, [&](CoreCoord) {
        return ArgumentsOf<DataThenSign>{pages, pair, link, link};
    });
}

TEST_CASE("a grid is proved at any size, however long it runs") {
    CHECK(grid(1, 1, 3, no_mistake) == "accepted");
    CHECK(grid(3, 2, 0, no_mistake) == "accepted");
    CHECK(grid(13, 10, 4'000'000'000, no_mistake) == "accepted");
    CHECK(grid(3, 3, 7, [](CoreCoord, auto& arguments) { arguments.column_first = arguments.ahead = 1; }) ==
          "accepted");
}

TEST_CASE("a multicast matmul is proved only if all its cores take the same blocks") {
    const auto matmul = [](std::uint32_t in_corner) {
        using protocols::MulticastMatmul;
        return verdict_on<MulticastMatmul>(4, 3, [&](CoreCoord core) {
            const std::uint32_t blocks = core == CoreCoord{3, 2} ? in_corner : 64;
            return ArgumentsOf<MulticastMatmul>{0, 0, blocks, rows_of(4, 3), columns_of(4, 3)};
        });
    };
    CHECK(matmul(64) == "accepted");
    CHECK_THAT(matmul(63), StartsWith("sluice [imbalance]: ") && Contains("core (3,2)"));
}

TEST_CASE("a sender with one round more than its receivers is refused") {
    CHECK_THAT(
        grid(3, 1, 1000, [](CoreCoord core, auto& arguments) { arguments.rounds.value += core.x == 0 ? 1 : 0; }),
        StartsWith("sluice [imbalance]: ") && Contains("kernels.hpp:") &&
            Contains("reader on core (0,0) makes more rounds on `row` than a core at its other end (rounds 1001, "
                     "rounds at other end 1000, when ") &&
            Contains("reader on core (1,0) receives on `row`.\n    Fix: "));
}

TEST_CASE("a receiver outside its group is refused") {
    CHECK_THAT(grid(3, 2, 4, no_mistake, 2),
               StartsWith("sluice [channel]: ") &&
                   Contains("reader on core (2,0) makes a call on `row` for a role that its core does not have"));
}

TEST_CASE("a ring in which all send first is refused, with every core on the circle") {
    CHECK(ring(6, 0) == "accepted");
    CHECK(ring(6, 5) == "accepted");
    CHECK_THAT(ring(6, 6), StartsWith("sluice [deadlock]: ") &&
                               Contains("writer on core (0,0) waits for a receiver on `next`") &&
                               Contains("The circle goes through the cores (0,0), (1,0), (2,0), (3,0), (4,0), (5,0)."));
    CHECK(ring(1, 0) == "accepted");
    CHECK_THAT(ring(1, 1), StartsWith("sluice [deadlock]: "));
}

TEST_CASE("row and column multicasts in opposite orders are refused") {
    const auto swapped = [](CoreCoord core, auto& arguments) { arguments.column_first = core.x != core.y ? 1 : 0; };
    const std::string verdict = grid(2, 2, 3, swapped);
    CHECK_THAT(verdict, StartsWith("sluice [deadlock]: ") && Contains("`row`") && Contains("`column`"));
    for (const char* core : {"(0,0)", "(1,0)", "(0,1)", "(1,1)"}) {
        CHECK_THAT(verdict.substr(verdict.find("The circle")), Contains(core));
    }
}

TEST_CASE("a receiver whose buffer fills while it waits for another channel is refused") {
    CHECK(data_then_sign(4) == "accepted");
    CHECK_THAT(data_then_sign(5), StartsWith("sluice [deadlock]: ") && Contains("pages = 5") &&
                                      Contains("reader on core (1,0) waits for room in `data`") &&
                                      Contains("compute on core (1,0) waits for pages of `sign`") &&
                                      Contains("writer on core (1,0) waits for a sender on `done`") &&
                                      Contains("reader on core (0,0) waits for a receiver on `bulk`"));
}

TEST_CASE("the two ends of a round must agree") {
    CHECK_THAT(data_then_sign(2, 1), StartsWith("sluice [channel]: ") && Contains("(pages 2, pages at other end 1"));
    const auto ahead = [](std::uint32_t pages) {
        return [=](CoreCoord core, auto& arguments) { arguments.ahead = core.x == 2 ? pages : 0; };
    };
    CHECK(grid(3, 1, 9, ahead(2)) == "accepted");
    CHECK_THAT(grid(3, 1, 9, ahead(1)),
               StartsWith("sluice [channel]: ") && Contains("core (2,0) receives on `row` at another place"));
}

TEST_CASE("a gather needs a slot for each sender") {
    const auto sum = [](std::uint32_t cores) {
        const Groups<Gather> all = Groups<Gather>(large_chip()).add(CoreRange{{0, 0}, {cores - 1, 0}}, {1, 0});
        return verdict_on<Sum>(cores, 1, [&](CoreCoord) { return ArgumentsOf<Sum>{all}; });
    };
    CHECK(sum(3) == "accepted");
    CHECK_THAT(sum(4), StartsWith("sluice [channel]: ") && Contains("(senders 4, slots 3"));
}

TEST_CASE("counts that only the plan relates are proved for each launch") {
    const auto related = [](const Argument& last) {
        return verdict_on<Related>(4, 1, [&](CoreCoord core) {
            return ArgumentsOf<Related>{60'000, 70'000, core.x == 3 ? last : 4'200'000'000};
        });
    };
    CHECK(related(4'200'000'000) == "accepted");
    CHECK_THAT(related(4'200'000'001),
               StartsWith("sluice [imbalance]: ") && Contains("writer on core (3,0) ") && Contains("all = 4200000001"));
    CHECK_THAT(related(Argument::address_of(0)),
               StartsWith("sluice [undecidable]: ") && Contains("a tensor's address"));
}

TEST_CASE("a launch whose counts lie in the data is refused") {
    CHECK_THAT(verdict_on<CountOfData>(1, 1, [](CoreCoord) { return ArgumentsOf<CountOfData>{}; }),
               StartsWith("sluice [undecidable]: ") && Contains("comes from the data"));
}

TEST_CASE("a fault that shows at compile time comes first") {
    CHECK_THAT(verdict_on<Unpopped>(1, 1, [](CoreCoord) { return ArgumentsOf<Unpopped>{}; }),
               StartsWith("sluice [imbalance]: "));
}

}  // namespace
}  // namespace launches
