// Reads a launch from the cores' L1, where tt-metal has written it, into a plan.
#pragma once

#include <sluice/emulator/stock/firmware.hpp>
#include <sluice/emulator/stock/kernels.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace sluice::detail::emu::stock {

class LaunchReader {
public:
    LaunchReader(const Memory& memory, Instance& mailbox, const std::set<u32>& cores, std::optional<u32> chip)
        : memory_(memory), on_chip_(chip ? concat(" on chip ", *chip) : "") {
        for (const u32 core : cores) {
            Message message{};
            message.l1 = memory.l1.at(core, 0);
            mailbox.entry(&message);
            read_core(core, message);
        }
    }

    void fill(Plan& plan, Kernels& kernels) const {
        std::set<std::string> folders;
        for (const auto& [kernel, cores] : kernels_) {
            folders.insert(kernel.second);
        }
        kernels.load(folders);
        plan.program.kernels.reserve(kernels_.size());
        plan.program.buffers.reserve(buffers_.size());
        std::vector<std::vector<const Loaded*>> on_core(memory_.cores());
        for (const auto& [kernel, cores] : kernels_) {
            Loaded& loaded = kernels.at(kernel.second);
            const KernelSpec& spec = describe(plan.program, kernel.first, loaded, cores);
            for (const u32 core : cores) {
                plan.cores[core].kernels[kernel.first] = {&spec, &loaded.module, nullptr};
                on_core[core].push_back(&loaded);
            }
        }
        plan.program.name += on_chip_;
        for (u32 core = 0; core < memory_.cores(); ++core) {
            if (!on_core[core].empty()) {
                plan.active.push_back(core);
            }
        }
        // The CBs that tt-metal places follow each other from the bottom of L1. Any other lies on a tensor.
        plan.buffers_end = free_offset_;
        for (const auto& [place, cores] : buffers_) {
            const auto [offset, index, pages, page_bytes] = place;
            const bool given = offset > round_up(plan.buffers_end, 64U) + 64;
            plan.buffers_end = given ? plan.buffers_end : std::max<u64>(plan.buffers_end, offset + pages * page_bytes);
            CircularBufferSpec& spec = plan.program.buffers.emplace_back(
                CircularBufferSpec{.index = index, .cores = set_of(cores), .page_bytes = page_bytes, .pages = pages});
            plan.format_names.push_back("");
            for (const u32 core : cores) {
                BufferPlan& buffer = plan.cores[core].buffers.emplace_back(BufferPlan{&spec, offset, 0, 0, given});
                for (const Loaded* kernel : on_core[core]) {
                    buffer.format = kernel->facts.has_formats ? kernel->facts.formats[index] : buffer.format;
                    if (spec.name.empty() && kernel->buffer_names.contains(index)) {
                        spec.name = kernel->buffer_names.at(index);
                        spec.constant = spec.name.ends_with("_constant");
                    }
                }
                plan.format_names.back() = data_format_name(buffer.format);
            }
        }
    }

private:
    CoreRangeSet set_of(const std::vector<u32>& cores) const {
        std::vector<CoreCoord> coords(cores.size());
        std::ranges::transform(cores, coords.begin(), [&](u32 core) { return memory_.coord_of(core); });
        return CoreRangeSet::of(coords);
    }

    /// A launch is named after its compute kernel, or else its reader.
    const KernelSpec& describe(Program& program, u8 role, const Loaded& loaded, const std::vector<u32>& cores) const {
        KernelSpec& spec = program.kernels.emplace_back(
            KernelSpec{.processor = roles[role].processor, .cores = set_of(cores), .file = loaded.name});
        spec.compute.fp32_dest = loaded.facts.fp32_dest;
        spec.compute.full_sync = loaded.facts.full_sync;
        spec.compute.fidelity = static_cast<decltype(spec.compute.fidelity)>(std::clamp(loaded.facts.phases - 1, 0, 3));
        const bool computes = std::ranges::count(program.kernels, Processor::compute, &KernelSpec::processor) != 0;
        program.name = role != reader_role || !computes ? loaded.name : program.name;
        return spec;
    }

    void read_core(u32 core, const Message& message) {
        if (message.has_remote_buffers) {
            throw KernelFault(Rule::not_covered, "the emulator does not cover global circular buffers" + on_chip_);
        }
        free_offset_ = message.free_offset;
        for (u32 slot = 0; slot < processor_slots; ++slot) {
            if (message.texts[slot] != 0) {
                const std::string_view text =
                    reinterpret_cast<const char*>(message.l1 + message.texts[slot] % window_bytes);
                if (!text.starts_with(text_marker)) {
                    throw DeviceError(concat("core ", memory_.coord_of(core), on_chip_,
                                             " is launched with a kernel that `sluice run` ",
                                             "did not compile, or that another has overwritten"));
                }
                kernels_[{role_of_slot[slot], std::string(text.substr(sizeof text_marker - 1))}].push_back(core);
            }
        }
        for (u64 rest = message.buffers; rest != 0; rest &= rest - 1) {
            const auto index = static_cast<u32>(std::countr_zero(rest));
            std::array<u32, 4> words{};
            std::memcpy(words.data(), message.l1 + message.buffers_offset + index * sizeof words, sizeof words);
            if (words[1] != 0) {
                buffers_[{words[0], index, words[2], words[3]}].push_back(core);
            }
        }
    }

    const Memory& memory_;
    std::string on_chip_;  ///< Reports name the program, so this ends its name.
    u32 free_offset_ = 0;
    // The cores of each kernel, by its role and folder, and of each CB, by its offset, index, pages and page size.
    std::map<std::pair<u8, std::string>, std::vector<u32>> kernels_;
    std::map<std::array<u32, 4>, std::vector<u32>> buffers_;
};

}  // namespace sluice::detail::emu::stock
