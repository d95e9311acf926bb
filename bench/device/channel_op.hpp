// The op that channels.py times: rounds on a row of four cores, through a channel or by hand.
#pragma once

#include <sluice/host.hpp>

#include "kernels/channel_rounds.hpp"

#include <cstdint>
#include <filesystem>
#include <string>

namespace bench {

struct ChannelRounds {
    static constexpr const char* name = "channel_rounds";
    static constexpr const char* doc = "Passes the tiles of each core's shard to the shards of the output.";

    Operand input;
    Operand output;
    std::string kind;
    std::int64_t pages = 1;
    std::int64_t rounds = 1;
    bool raw = false;

    template <class Kind>
    void plan_on(Plan& plan, const Groups<Kind>& groups, std::uint32_t slots) const {
        const auto count = static_cast<std::uint32_t>(rounds);
        ProgramFactory<RoundsKernels<Kind>> factory({static_cast<std::uint32_t>(pages), slots});
        factory.on_shard(RoundsKernels<Kind>::buffer::own, input);
        factory.on_shard(RoundsKernels<Kind>::buffer::got, plan.output_in_place(output));
        for (std::uint32_t x = 0; x < 4; ++x) {
            factory.on({x, 0}, {count, groups});
        }
        Program program = factory.program();
        if (raw) {  // The buffers and the semaphores stay.
            KernelSpec& kernel = program.kernels.at(0);
            kernel.source.clear();
            kernel.file = std::filesystem::path(__FILE__).parent_path() / "kernels/channel_rounds_raw.cpp";
            kernel.defines = {{"CASE", kind}, {"PAGES", std::to_string(pages)}, {"SLOTS", std::to_string(slots)}};
            const std::vector<std::uint32_t>& x = plan.chip().noc_x;
            for (auto& [core, words] : kernel.args) {
                words = {count, core.x, plan.chip().noc_y[0], x[0], x[1], x[2], x[3]};
            }
        }
        plan.add(program);
    }

    void plan(Plan& plan) const {
        const CoreRange spokes{{1, 0}, {3, 0}};
        if (kind == "multicast") {
            plan_on(plan, Groups<Multicast>(plan.chip()).add({0, 0}, spokes), 1);
        } else if (kind == "gather") {
            plan_on(plan, Groups<Gather>(plan.chip()).add(spokes, {0, 0}), 3);
        } else {
            Groups<Link> ring(plan.chip());
            for (std::uint32_t x = 0; x < 4; ++x) {
                ring.add({x, 0}, {(x + 1) % 4, 0});
            }
            plan_on(plan, ring, 1);
        }
    }
};

}  // namespace bench
