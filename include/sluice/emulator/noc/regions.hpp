// What a NoC transfer may touch.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/buffers.hpp>
#include <sluice/emulator/core/state.hpp>

namespace sluice::detail::emu {

inline const char* transfer_name(bool writing) { return writing ? "a transfer into L1" : "a transfer out of L1"; }

inline void note_flow(Kernel& kernel, bool in_l1, Range region, bool writing) {
    const Launch& launch = *kernel.core->launch;
    for (std::size_t i = 0; launch.charting && i < launch.tensors.size(); ++i) {
        if (launch.tensor(i).in_l1() == in_l1 && launch.tensor(i).range().meets(region.begin, 1)) {
            kernel.core->ledger->flows.insert({kernel.processor, writing ? Flow::Kind::writes : Flow::Kind::reads, i});
        }
    }
}

/// The tensor that holds these bytes of a DRAM bank.
[[gnu::noinline]] inline DramRegion dram_region(Kernel& kernel, u64 address, u32 bytes, bool writing) {
    const DramRegion found = kernel.core->memory->dram.find(address);
    const Range region = found.range;
    if (!region.holds(address, bytes) && !kernel.core->launch->plan.firmware.knows_tensors) {
        fault(kernel, Rule::out_of_bounds, "a ", writing ? "write" : "read", " of ", bytes, " bytes at DRAM address ",
              Hex{address}, " is past the end of its bank; check the page number and the page size");
    }
    if (!region.holds(address, bytes)) {
        fault(kernel, Rule::out_of_bounds, "a ", writing ? "write" : "read", " of ", bytes, " bytes at DRAM address ",
              Hex{address},
              region.end == 0
                  ? " is in no tensor"
                  : concat(" runs ", address + bytes - region.end, " bytes past its tensor's part of the bank"),
              "; check the page number and the page size");
    }
    note_flow(kernel, false, region, writing);
    return found;
}

/// Some bytes of a bank, as far as they lie in one page of a tensor.
struct Piece {
    std::byte* place;
    u32 bytes;
};

[[gnu::always_inline]] inline Piece first_piece(const DramRegion& region, u32 bank, u64 address, u32 bytes) {
    const auto offset = static_cast<u32>(address - region.range.begin);
    const u32 slot = offset / region.by_stride;
    const u32 inside = offset - slot * region.stride;
    return {region.pages + (u64{slot} * region.banks + bank) * region.stride + inside,
            std::min(bytes, region.stride - inside)};
}

[[noreturn]] inline void fault_past_buffer(Kernel& kernel, u32 core, const CircularBufferSpec& spec, u64 into,
                                           u32 bytes, const char* what) {
    if (core == kernel.core->index) {
        const Buffer& buffer = kernel.core->buffers[spec.index];
        for (const End* end : {&buffer.back, &buffer.front}) {
            if (end->owner == &kernel && end->position + end->granted > buffer.pages) {
                fault_ring_end(kernel, buffer, *end, end->granted, what);
            }
        }
    }
    const bool whole_page = into % spec.page_bytes == 0 && into / spec.page_bytes + 1 == spec.pages;
    fault(kernel, whole_page ? Rule::page_unit : Rule::out_of_bounds, what, " of ", bytes, " bytes, from byte ", into,
          " of ", label_of(spec), ", runs past its end: it holds ", counted(spec.pages, "page"), " of ",
          spec.page_bytes, " bytes in the format ", name_of(spec.dtype));
}

/// Where tensors are not known, a transfer may go anywhere in L1, but must end inside a CB that it starts in.
inline Range unlisted_region(Kernel& kernel, u32 core, u64 offset, u32 bytes, bool writing) {
    const Launch& launch = *kernel.core->launch;
    const char* what = transfer_name(writing);
    const BufferPlan* overrun = nullptr;
    for (const BufferPlan& buffer : launch.plan.cores[core].buffers) {
        const u64 size = round_up(buffer.spec->pages * buffer.spec->page_bytes, launch.memory.chip.dram_alignment());
        const Range range{buffer.offset, buffer.offset + size};
        if (range.holds(offset, bytes)) {
            return range;
        }
        overrun = !buffer.given && range.meets(offset, 1) ? &buffer : overrun;
    }
    if (offset + bytes > launch.memory.l1_tensors.space().end) {
        fault(kernel, Rule::out_of_bounds, what, " of ", bytes, " bytes, at address ", Hex{offset}, " of core ",
              launch.memory.coord_of(core), ", is past the end of L1");
    }
    if (overrun != nullptr) {
        const CircularBufferSpec& spec = *overrun->spec;
        const std::string text =
            concat(what, " of ", bytes, " bytes, from byte ", offset - overrun->offset, " of ", label_of(spec),
                   ", runs past its end: it holds ", counted(spec.pages, "page"), " of ", spec.page_bytes, " bytes");
        breach_or_untidy(writing, kernel, kernel.site, Rule::out_of_bounds, text);
    }
    return {offset, offset + bytes};
}

/// The CB, tensor or part of the firmware's memory that holds these bytes of a core's L1.
[[gnu::noinline]] inline Range l1_region(Kernel& kernel, u32 core, u64 offset, u32 bytes, bool writing) {
    const Launch& launch = *kernel.core->launch;
    const char* what = transfer_name(writing);
    if (!launch.plan.firmware.knows_tensors) {
        return unlisted_region(kernel, core, offset, bytes, writing);
    }
    const Range tensor = launch.memory.l1_tensors.find(offset);
    if (tensor.holds(offset, bytes)) {
        note_flow(kernel, true, tensor, writing);
        return tensor;
    }
    for (const BufferPlan& buffer : launch.plan.cores[core].buffers) {
        const u64 begin = launch.offset_of(buffer);
        const u64 size = round_up(buffer.spec->pages * buffer.spec->page_bytes, launch.memory.chip.dram_alignment());
        if (Range{begin, begin + size}.holds(offset, bytes)) {
            return {begin, begin + size};
        }
        if (!buffer.spec->tensor && Range{begin, begin + size + launch.guard}.meets(offset, 1)) {
            fault_past_buffer(kernel, core, *buffer.spec, offset - begin, bytes, what);
        }
    }
    const Range semaphores{semaphores_offset,
                           semaphores_offset + launch.plan.program.semaphores.size() * semaphore_bytes};
    const Range zeros{zeros_offset, zeros_offset + zeros_bytes};
    const Range arguments{arguments_offset, arguments_offset + processors * arguments_bytes};
    for (const Range region : {semaphores, writing ? Range{} : zeros, writing ? Range{} : arguments}) {
        if (region.holds(offset, bytes)) {
            return region;
        }
    }
    const char* why = " is in no CB, tensor or semaphore";
    if (offset >= launch.memory.l1_tensors.space().end) {
        why = " is past the end of L1";
    } else if (tensor.end != 0) {
        why = " runs past the end of its tensor";
    } else if (!writing && zeros.meets(offset, 1)) {
        why = " runs past MEM_ZEROS_SIZE";
    }
    fault(kernel, Rule::out_of_bounds, what, " of ", bytes, " bytes, at address ", Hex{offset}, " of core ",
          launch.memory.coord_of(core), ',', why);
}

/// The bytes at `offset` of a core's L1, checked against `known` first. The regions of remote cores' CBs differ from
/// core to core, so only tensors and this core's own regions are remembered.
inline std::byte* l1_bytes(Kernel& kernel, u32 core, u64 offset, u32 bytes, bool writing) {
    Core& self = *kernel.core;
    std::byte* l1 = self.l1;
    if (core != self.index) {
        self.launch->shared_window_of(self.index);
        l1 = self.memory->l1.at(self.launch->shared_window_of(core), 0);
    }
    if (!kernel.far.holds(offset, bytes) || (core != self.index && kernel.far.begin < self.launch->plan.buffers_end) ||
        (writing && offset < semaphores_offset) || self.launch->charting) {
        const Range region = l1_region(kernel, core, offset, bytes, writing);
        kernel.far = core == self.index || offset >= self.memory->l1_tensors.lowest() ? region : Range{};
    }
    return l1 + offset;
}

[[noreturn]] inline void fault_no_node(Kernel& kernel, u64 address) {
    constexpr u64 side = 1U << noc_side_bits;
    const u64 node = address >> noc_offset_bits;
    fault(kernel, Rule::out_of_bounds, "the NoC address ", Hex{address}, " names (", node % side, ',', node / side,
          "), where there is no core or DRAM bank; kernels take NoC coordinates (Chip::noc_x), not logical ones");
}

inline u32 node_of(Kernel& kernel, u64 address) {
    const std::vector<u8>& nodes = kernel.core->memory->nodes;
    const u64 node = address >> noc_offset_bits;
    if (node >= 1U << (2 * noc_side_bits) || nodes[node] == Memory::nothing) {
        fault_no_node(kernel, address);
    }
    return nodes[node];
}

constexpr u64 offset_in(u64 noc_address) { return noc_address & ((u64{1} << noc_offset_bits) - 1); }

[[gnu::noinline]] inline void breach_alignment(Kernel& kernel, const char* what, u64 from, u64 to, u32 alignment) {
    breach(kernel, Rule::noc_alignment, what, " goes from ", Hex{from}, " to ", Hex{to}, ", but on ",
           name_of(kernel.core->memory->chip.arch), " the two must agree modulo ", alignment);
}

}  // namespace sluice::detail::emu
