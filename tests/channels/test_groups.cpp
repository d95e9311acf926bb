// The groups that a plan gives a channel.
#include "support.hpp"

namespace launches {
namespace {

using Catch::Contains;

Program sum_on(std::uint32_t cores, const Groups<Gather>& groups) {
    return program_on<Sum>(cores, 1, [&](CoreCoord) { return ArgumentsOf<Sum>{groups}; });
}

TEST_CASE("groups that cannot be wired are refused") {
    const Groups<Gather> none(large_chip());
    const CoreRange pair{{0, 0}, {1, 0}};
    CHECK_THROWS_WITH(Groups<Gather>().add(pair, {0, 0}), Contains("need the chip"));
    CHECK_THROWS_WITH(Groups(none).add(CoreRangeSet(), {0, 0}), Contains("has no core at its other end"));
    CHECK_THROWS_WITH(Groups(none).add(pair, {13, 0}), Contains("outside the chip's grid"));
    CHECK_THROWS_WITH(sum_on(1, Groups(none).add(pair, {0, 0})),
                      "core (1,0) lies in a group of `all`, and runs no kernel");
    for (const CoreCoord hub : {CoreCoord{0, 0}, CoreCoord{1, 0}}) {
        CHECK_THROWS_WITH(sum_on(3, Groups(none).add(pair, {0, 0}).add(CoreRange{{2, 0}, {2, 0}}, hub)),
                          Contains("lies in two groups of `all`"));
    }
    CHECK_THROWS_WITH(sum_on(3, Groups(none).add(pair, {0, 0}).add(CoreRange{{1, 0}, {2, 0}}, {2, 0})),
                      Contains("core (1,0) lies in two groups"));
}

TEST_CASE("a copy of the groups keeps what it had") {
    Groups<Gather> groups(large_chip());
    const Groups<Gather> first = groups.add(CoreRange{{0, 0}, {1, 0}}, {0, 0});
    groups.add(CoreRange{{2, 0}, {3, 0}}, {3, 0});
    CHECK(sum_on(2, first).semaphores.size() == 2);
}

TEST_CASE("each core may be given only its own group") {
    const auto own = [](std::uint32_t x) {
        return Groups<Gather>(large_chip()).add(CoreRange{{x / 2 * 2, 0}, {x / 2 * 2 + 1, 0}}, {x / 2 * 2, 0});
    };
    const Program apart = program_on<Sum>(4, 1, [&](CoreCoord core) { return ArgumentsOf<Sum>{own(core.x)}; });
    CHECK(apart.kernels[0].args == sum_on(4, own(0).add(CoreRange{{2, 0}, {3, 0}}, {2, 0})).kernels[0].args);
}

TEST_CASE("a hand-built program is left as it was if its channels do not fit") {
    const CoreRange pair{{0, 0}, {1, 0}};
    const Groups<Link> link = Groups<Link>(large_chip()).add({0, 0}, {1, 0});
    Program program{.kernels = {{.cores = pair, .source = "void kernel_main() {}", .args = {{{0, 0}, {1, 2}}}}}};
    CHECK_THROWS_WITH(add_channels(program, 1, link),
                      Contains("has 2 run-time arguments, so its channels cannot start at 1"));
    CHECK_THROWS_WITH(add_channels(program, 2, link, link, link, link, link),
                      Contains("channel 4 needs two semaphores"));
    CHECK(program.semaphores.empty());
    add_channels(program, 2, link, link);
    CHECK(program.semaphores.size() == 4);
    CHECK(program.kernels[0].args.at({1, 0}).size() == 2 + 2 * channel_words);
}

}  // namespace
}  // namespace launches
