// The four verbs of a circular buffer, and their rules.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/state.hpp>
#include <sluice/emulator/core/unwritten.hpp>
#include <sluice/emulator/races/checker.hpp>

#include <algorithm>
#include <cstring>

namespace sluice::detail::emu {

inline Buffer& buffer_of(Kernel& kernel, u32 index) {
    if (index >= max_buffers || kernel.core->buffers[index].spec == nullptr) {
        fault(kernel, Rule::out_of_bounds, "this core has no CB ", index, "; add it to the program's buffers");
    }
    return kernel.core->buffers[index];
}

[[gnu::noinline]] inline void claim_end(Kernel& kernel, Buffer& buffer, End Buffer::*side, const char* call) {
    End& end = buffer.*side;
    if (end.owner != nullptr) {
        breach(kernel, Rule::two_owners, buffer, " has two ", side == &Buffer::back ? "producers" : "consumers", ": ",
               *end.owner, " (at ", end.last, ") and ", kernel, ", which calls ", call, "; give each its own CB");
    }
    end.owner = &kernel;
    end.last = kernel.site;
    if (const Launch& launch = *kernel.core->launch; launch.charting) {
        kernel.core->ledger->flows.insert({kernel.processor,
                                           side == &Buffer::back ? Flow::Kind::pushes : Flow::Kind::pops,
                                           static_cast<std::size_t>(buffer.spec - launch.plan.program.buffers.data())});
    }
}

/// `waited` counts the pages that a consumer already holds.
[[noreturn, gnu::cold]] inline void fault_over_capacity(Kernel& kernel, const Buffer& buffer, u32 capacity, u32 pages,
                                                        u32 waited, const char* call) {
    fault(kernel, Rule::over_capacity, call, " asks for ", pages, " pages of ", buffer, ", which has room for ",
          capacity, " (", buffer.back.moved, " pushed, ", buffer.front.moved, " popped); ",
          waited != 0 ? "a wait also counts the earlier pages that are not popped, so pop those first, or enlarge it"
                      : "enlarge it or take smaller steps");
}

/// The CB, once `kernel` may use `pages` of one of its ends.
[[gnu::always_inline]] inline Buffer& take_end(Kernel& kernel, u32 index, End Buffer::*side, u32 pages,
                                               const char* call) {
    Buffer& buffer = buffer_of(kernel, index);
    if ((buffer.*side).owner != &kernel) {
        claim_end(kernel, buffer, side, call);
    }
    if (pages > buffer.pages) {
        fault_over_capacity(kernel, buffer, buffer.pages, pages, side == &Buffer::front ? buffer.front.granted : 0,
                            call);
    }
    return buffer;
}

[[noreturn]] inline void fault_ring_end(Kernel& kernel, const Buffer& buffer, const End& end, u64 pages,
                                        const char* what) {
    fault(kernel, Rule::ring_end, what, " crosses the end of ", buffer, ": ", counted(pages, "page"), " from page ",
          end.position, " of ", buffer.pages, "; steps must land exactly on the end");
}

/// Finds stores through a pointer that ran past the end.
inline void check_guard(Kernel& kernel, const Buffer& buffer) {
    if (!buffer.guarded) {
        return;
    }
    const std::byte* guard = buffer.data + round_up(buffer.bytes(), sizeof(u32));
    constexpr std::array<u32, 4> intact{poison_word, poison_word, poison_word, poison_word};
    if (std::memcmp(guard, intact.data(), sizeof intact) != 0) {
        fault(kernel, Rule::page_unit, "a store ran past the end of ", buffer, ", which holds ",
              counted(buffer.pages, "page"), " of ", buffer.page_bytes, " bytes in the format ",
              format_name(buffer.format), "; write what fits that format");
    }
}

inline void advance(Kernel& kernel, Buffer& buffer, End& end, u32 pages) {
    end.granted -= std::min(pages, end.granted);
    end.position = end.position + pages == buffer.pages ? 0 : end.position + pages;
    end.moved += pages;
    end.last = kernel.site;
    Core& core = *kernel.core;
    core.ledger->advance();
    if (core.races != nullptr) [[unlikely]] {
        core.races->moved(kernel, buffer, end);
    }
    if (core.launch->tracing) {
        const u64 now = core.launch->now();
        core.ledger->note(
            {now, now, core.index, kernel.role, Status::absent, buffer.spec, buffer.level(), kernel.site});
    }
}

/// A reserve or a wait has passed.
inline void show_granted(Kernel& kernel, const Buffer& buffer, const End& end, u32 pages) {
    if (kernel.core->races != nullptr) [[unlikely]] {
        kernel.core->races->granted(kernel, buffer, end, pages);
    }
}

/// A ring that covers only the start of a shard comes back to the shard's first page, and never reaches the others.
[[gnu::noinline]] inline void check_wrap_on_shard(Kernel& kernel, const Buffer& buffer) {
    const u64 shard = kernel.core->launch->tensor(*buffer.spec->tensor).shard_bytes();
    if (buffer.bytes() < shard && !buffer.spec->recycled) {
        fault(kernel, Rule::ring_end, "cb_push_back wraps round ", buffer, ", which covers only ", buffer.bytes(),
              " of the ", shard,
              " bytes of its shard, and so gives the shard's first pages again; make it as large as the shard, or "
              "declare it recycled");
    }
}

/// Pages that are pushed must have no read still going to them.
inline void check_arrived(Kernel& kernel, const Buffer& buffer, const std::byte* pages, std::size_t bytes) {
    for (const Noc& noc : kernel.nocs) {
        for (const Read& read : noc.reads) {
            if (overlap(read.to, read.bytes, pages, bytes)) {
                breach(kernel, Rule::missing_barrier, buffer, " is pushed while the read from ", read.site(),
                       " is in flight; call noc_async_read_barrier first");
            }
        }
    }
}

/// Pages that are popped must be the source of no transfer.
inline void check_departed(Kernel& kernel, const Buffer& buffer, const std::byte* pages, std::size_t bytes) {
    for (const Noc& noc : kernel.nocs) {
        for (std::size_t i = noc.flushed; i < noc.writes.size(); ++i) {
            const Write& write = noc.writes[i];
            if (write.from != nullptr && overlap(write.from, write.bytes, pages, bytes)) {
                breach(kernel, Rule::missing_barrier, buffer, " is popped while the write from ", write.site,
                       " still reads it; call noc_async_writes_flushed or noc_async_write_barrier first");
            }
        }
        for (const Read& read : noc.reads) {
            if (overlap(read.from, read.bytes, pages, bytes)) {
                breach(kernel, Rule::missing_barrier, buffer, " is popped while the copy from ", read.site(),
                       " still reads it; call noc_async_read_barrier first");
            }
        }
    }
}

inline void reserve(Kernel& kernel, u32 index, u32 pages) {
    Buffer& buffer = take_end(kernel, index, &Buffer::back, pages, "cb_reserve_back");
    if (buffer.pages - buffer.level() < pages) {
        kernel.blocked_on = &buffer;
        kernel.wanted = pages;
        block(kernel, Status::reserving);
    }
    buffer.back.granted = std::max(buffer.back.granted, pages);
    show_granted(kernel, buffer, buffer.back, pages);
}

inline void push(Kernel& kernel, u32 index, u32 pages) {
    Buffer& buffer = take_end(kernel, index, &Buffer::back, pages, "cb_push_back");
    // A shard is already in place, so its pages need no reserve while there is room for them.
    const u32 allowed = buffer.spec->tensor ? buffer.pages - buffer.level() : buffer.back.granted;
    if (pages > allowed) {
        breach(kernel, Rule::push_without_reserve, "cb_push_back pushes ", counted(pages, "page"), " of ", buffer,
               " with ", allowed, " reserved; call cb_reserve_back first");
    }
    if (buffer.back.position + pages > buffer.pages) {
        fault_ring_end(kernel, buffer, buffer.back, pages, "cb_push_back");
    }
    check_arrived(kernel, buffer, buffer.page(buffer.back.position), std::size_t{pages} * buffer.page_bytes);
    if (kernel.processor != Processor::compute) {
        check_guard(kernel, buffer);
        buffer.last_filled = pages == 1 ? buffer.filled : 0;
        buffer.filled = 0;
    }
    if (buffer.spec->tensor && buffer.back.moved + pages > buffer.pages) {
        check_wrap_on_shard(kernel, buffer);
    }
    note_pushed(kernel, buffer, pages);
    buffer.packed = 0;
    advance(kernel, buffer, buffer.back, pages);
}

inline void wait(Kernel& kernel, u32 index, u32 pages) {
    Buffer& buffer = take_end(kernel, index, &Buffer::front, pages, "cb_wait_front");
    if (buffer.level() < pages) {
        kernel.blocked_on = &buffer;
        kernel.wanted = pages;
        block(kernel, Status::waiting);
    }
    buffer.front.granted = std::max(buffer.front.granted, pages);
    show_granted(kernel, buffer, buffer.front, pages);
}

inline void pop(Kernel& kernel, u32 index, u32 pages) {
    Buffer& buffer = take_end(kernel, index, &Buffer::front, pages, "cb_pop_front");
    if (pages > buffer.front.granted) {
        breach(kernel, Rule::use_without_wait, "cb_pop_front pops ", counted(pages, "page"), " of ", buffer, " with ",
               buffer.front.granted, " waited for; call cb_wait_front first");
    }
    if (buffer.front.position + pages > buffer.pages) {
        fault_ring_end(kernel, buffer, buffer.front, pages, "cb_pop_front");
    }
    check_departed(kernel, buffer, buffer.page(buffer.front.position), std::size_t{pages} * buffer.page_bytes);
    note_popped(buffer, pages);
    kernel.core->busy = true;
    advance(kernel, buffer, buffer.front, pages);
}

/// Gives the other kernels a turn. A loop that polls calls it, and stays runnable.
inline void poll(Kernel& kernel) { block(kernel, Status::polling); }

inline bool can_reserve(Kernel& kernel, u32 index, u32 pages) {
    const Buffer& buffer = take_end(kernel, index, &Buffer::back, pages, "cb_pages_reservable_at_back");
    const bool can = buffer.pages - buffer.level() >= pages;
    can ? reserve(kernel, index, pages) : poll(kernel);
    return can;
}

inline bool can_wait(Kernel& kernel, u32 index, u32 pages) {
    const bool can = take_end(kernel, index, &Buffer::front, pages, "cb_pages_available_at_front").level() >= pages;
    can ? wait(kernel, index, pages) : poll(kernel);
    return can;
}

/// Each processor keeps its own pointers, so those of an end that it does not own stay at the start.
inline u32 address_at(Kernel& kernel, u32 index, End Buffer::*side) {
    const Buffer& buffer = buffer_of(kernel, index);
    const End& end = buffer.*side;
    return kernel.link.window + buffer.offset + (end.owner == &kernel ? end.position * buffer.page_bytes : 0);
}

inline u32 write_address(Kernel& kernel, u32 index) {
    Buffer& buffer = buffer_of(kernel, index);
    buffer.unmarkable = buffer.unmarkable || (kernel.processor == Processor::compute && buffer.back.owner == &kernel);
    return address_at(kernel, index, &Buffer::back);
}

inline u32 read_address(Kernel& kernel, u32 index) {
    const Buffer& buffer = buffer_of(kernel, index);
    if (buffer.had_unwritten && buffer.front.owner == &kernel) {
        check_written(kernel, buffer, u64{buffer.front.position} * buffer.page_bytes,
                      u64{buffer.front.granted} * buffer.page_bytes);
    }
    return address_at(kernel, index, &Buffer::front);
}

inline u32 page_bytes(Kernel& kernel, u32 index) { return buffer_of(kernel, index).page_bytes; }
inline u32 capacity(Kernel& kernel, u32 index) { return buffer_of(kernel, index).pages; }

}  // namespace sluice::detail::emu
