// An op that passes tiles over a channel with any groups.
#pragma once

#include <sluice/host.hpp>

#include "channel_probes_kernels.hpp"

#include <cstdint>
#include <filesystem>
#include <string>
#include <tuple>
#include <vector>

namespace channel_probes {

struct PassTiles {
    static constexpr const char* name = "pass_tiles";
    static constexpr const char* doc = "Core i sends input[i], a row of tiles in each round, and stores what it gets.";

    Operand input;                     ///< Cores, rounds, 32, and the width of the pages.
    std::string kind;                  ///< multicast, link or gather
    std::vector<std::int64_t> places;  ///< Each core's x and y.
    std::vector<std::int64_t> groups;  ///< For each: its hub, how many members it has, and those.
    std::int64_t slots = 1;
    bool in_writer = false;
    bool in_place = false;
    bool plain = false;
    std::int64_t extra_rounds = 0;  ///< On the first core, which is a mistake.

    static std::uint32_t word(std::int64_t number) { return static_cast<std::uint32_t>(number); }
    CoreCoord core(std::size_t index) const { return {word(places.at(2 * index)), word(places.at(2 * index + 1))}; }

    template <class Kind>
    Groups<Kind> groups_on(const Chip& chip) const {
        Groups<Kind> all(chip);
        for (std::size_t at = 0; at < groups.size(); at += 2 + groups.at(at + 1)) {
            std::vector<CoreCoord> members;
            for (std::uint32_t i = 0; i < groups.at(at + 1); ++i) {
                members.push_back(core(groups.at(at + 2 + i)));
            }
            if constexpr (std::is_same_v<Kind, Gather>) {
                all.add(CoreRangeSet::of(members), core(groups[at]));
            } else if constexpr (std::is_same_v<Kind, Link>) {
                all.add(core(groups[at]), members.at(0));
            } else {
                all.add(core(groups[at]), CoreRangeSet::of(members));
            }
        }
        return all;
    }

    template <class Kind>
    void plan_on(Plan& plan, std::uint32_t kind_number) const {
        const Shape& shape = input.shape();
        const Operand output =
            plan.output({shape[0], shape[1], shape[2], shape[3] * word(slots)}, input.spec().dtype, Layout::tile);
        const std::uint32_t pages = tiles_in(shape[3]);
        const Groups<Kind> channel = groups_on<Kind>(plan.chip());
        if (!plain) {
            ProgramFactory<PassKernels<Kind>> factory(
                {plan.map(input), plan.map(output), pages, word(slots), in_writer, in_place});
            for (std::uint32_t i = 0; i < shape[0]; ++i) {
                const std::uint32_t rounds = shape[1] + (i == 0 ? word(extra_rounds) : 0);
                factory.on(core(i), {input.address(), output.address(), i * shape[1], rounds, channel});
            }
            return plan.add(factory.program());
        }
        KernelSpec kernel{
            .processor = in_writer ? Processor::writer : Processor::reader,
            .file = std::filesystem::path(__FILE__).parent_path() / "../python/kernels/plain_channels.cpp",
            .compile_args = {kind_number, pages, word(slots)},
            .include_dirs = {include_dir()}};
        for (std::uint32_t i = 0; i < shape[0]; ++i) {
            kernel.cores.add({core(i), core(i)});
            kernel.args[core(i)] = {input.address(), output.address(), i * shape[1], shape[1]};
        }
        Program program{.name = name,
                        .kernels = {kernel},
                        .buffers = {{0, "own", kernel.cores, DataType::bfloat16, 2048, 2 * pages},
                                    {1, "got", kernel.cores, DataType::bfloat16, 2048, 2 * pages * word(slots)}}};
        add_channels(program, 4, channel);
        plan.add(program);
    }

    void plan(Plan& plan) const {
        if (kind == "multicast") {
            plan_on<Multicast>(plan, 0);
        } else if (kind == "link") {
            plan_on<Link>(plan, 1);
        } else {
            plan_on<Gather>(plan, 2);
        }
    }
};

using Ops = std::tuple<PassTiles>;

}  // namespace channel_probes
