// The rules for the four verbs of a CB, where tt-metal's own code carries them out.
//
// That code keeps the pointers and the counts, and kernels reach in and change them. So the runtime reads both from
// there, and keeps its own counts only for its reports.
#pragma once

#include <sluice/emulator/coprocessor/units.hpp>
#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/stock/in_flight.hpp>

#include <algorithm>
#include <cstdint>

namespace sluice::detail::emu::stock {

/// One kernel's view of one CB.
class Ring {
public:
    Ring(Kernel& user, Buffer& used)
        : kernel(user),
          buffer(used),
          state(user.core->units->rings.rings[used.spec->index]),
          own_(user.core->units->rings.interfaces[user.role][used.spec->index]),
          unit_(user.processor == Processor::compute ? 16 : 1),
          counts_(reinterpret_cast<u32*>(user.core->l1 + counts_offset) + std::size_t{2} * used.spec->index) {}

    const u32& pushes() const { return counts_[0]; }
    const u32& pops() const { return counts_[1]; }

    /// Compute threads go by their own count for their own end.
    u32 level() const {
        return static_cast<std::uint16_t>((kernel.role == pack_role ? own_.pushed : pushes()) -
                                          (kernel.role == unpack_role ? own_.popped : pops()));
    }
    u32 capacity() const { return kernel.role == unpack_role ? buffer.pages : own_.pages; }
    u32 room() const { return static_cast<std::uint16_t>(capacity() - level()); }
    u32 page_bytes() const { return own_.page_size * unit_; }

    // As offsets in L1.
    u32 front() const { return own_.read * unit_ % window_bytes; }
    u32 back() const { return own_.write * unit_ % window_bytes; }
    u32 end() const { return own_.limit * unit_ % window_bytes; }

    /// How many bytes `offset` lies after `pointer`, going round the ring.
    u32 distance(u32 pointer, u32 offset) const {
        return offset - pointer + (offset < pointer ? own_.size * unit_ : 0);
    }

    u32& reserved() const { return state.reserved[kernel.role]; }
    u32& waited() const { return state.waited[kernel.role]; }

    Kernel& kernel;
    Buffer& buffer;
    Rings::Ring& state;

private:
    const Interface& own_;
    u32 unit_;
    const u32* counts_;
};

/// STOREREG, by which compute threads publish their counts. It keeps 20 bits of an address.
inline void store_stream_register(Kernel& kernel, u32 address, u32 value) {
    const u32 into = address - counts_offset % (1U << 20U);
    if (into >= counts_bytes) {
        locate(kernel);
        fault(kernel, Rule::not_covered, "the emulator does not cover STOREREG to anything but a CB's counts");
    }
    std::memcpy(kernel.core->l1 + counts_offset + into, &value, sizeof value);
}

inline void note_use(const Ring& ring, End Buffer::*side, bool moves) {
    End& end = ring.buffer.*side;
    Kernel& kernel = ring.kernel;
    if (moves && end.owner != &kernel && end.moved != 0) {
        untidy(kernel, Rule::two_owners, ring.buffer, " has two ", side == &Buffer::back ? "producers" : "consumers",
               ": ", *end.owner, " (at ", end.last, ") and ", kernel, ", and each has a pointer of its own");
    }
    if (end.owner == nullptr || (moves && end.owner != &kernel)) {
        end.owner = nullptr;
        claim_end(kernel, ring.buffer, side, "");
    }
}

inline void check_capacity(const Ring& ring, u32 pages, u32 waited, const char* call) {
    if (pages > ring.capacity()) {
        fault_over_capacity(ring.kernel, ring.buffer, ring.capacity(), pages, waited, call);
    }
}

/// A pointer that passes the end goes on into what lies behind, unless the CB is not used again.
inline void check_end(const Ring& ring, u32 pointer, u32 pages, const char* call) {
    if (pointer + pages * ring.page_bytes() > ring.end()) {
        breach(ring.kernel, Rule::ring_end, call, " crosses the end of ", ring.buffer, ": ", counted(pages, "page"),
               " from page ", (pointer - ring.buffer.offset) / std::max(ring.page_bytes(), 1U), " of ",
               ring.buffer.pages, "; steps must land exactly on the end");
    }
}

inline void block_for(const Ring& ring, Status status, u32 pages, const u32& count) {
    let_writes_land(ring.kernel);
    ring.kernel.blocked_on = &ring.buffer;
    ring.kernel.wanted = pages;
    block_on(ring.kernel, status, count);
}

inline void reserve(const Ring& ring, u32 pages) {
    note_use(ring, &Buffer::back, false);
    check_capacity(ring, pages, 0, "cb_reserve_back");
    ring.buffer.back.asked = ring.kernel.site;
    while (ring.room() < pages) {
        block_for(ring, Status::reserving, pages, ring.pops());
    }
    ring.reserved() = std::max(ring.reserved(), pages);
    show_granted(ring.kernel, ring.buffer, ring.buffer.back, pages);
}

inline void wait(const Ring& ring, u32 pages) {
    note_use(ring, &Buffer::front, false);
    if (ring.level() < pages) {
        check_capacity(ring, pages, ring.waited(), "cb_wait_front");
    }
    while (ring.level() < pages) {
        block_for(ring, Status::waiting, pages, ring.pushes());
    }
    ring.state.waits += pages <= ring.waited() ? 1 : 0;
    ring.waited() = std::max(ring.waited(), pages);
    ring.buffer.front.granted = ring.waited();
    ring.buffer.front.asked = ring.kernel.site;
    show_granted(ring.kernel, ring.buffer, ring.buffer.front, pages);
}

inline void push(const Ring& ring, u32 pages) {
    Kernel& kernel = ring.kernel;
    note_use(ring, &Buffer::back, true);
    if (pages > ring.reserved() && !ring.state.given) {
        breach_or_untidy(pages > ring.room() && ring.buffer.front.owner != nullptr, kernel, kernel.site,
                         Rule::push_without_reserve, "cb_push_back pushes ", counted(pages, "page"), " of ",
                         ring.buffer, " with ", ring.reserved(), " reserved; call cb_reserve_back first");
    }
    check_end(ring, ring.back(), pages, "cb_push_back");
    const std::size_t bytes = std::size_t{pages} * ring.page_bytes();
    let_own_writes_land(kernel, ring.buffer, kernel.core->l1 + ring.back(), bytes);
    check_arrived(kernel, ring.buffer, kernel.core->l1 + ring.back(), bytes);
    ring.reserved() -= std::min(pages, ring.reserved());
    advance(kernel, ring.buffer, ring.buffer.back, pages);
}

inline void pop(const Ring& ring, u32 pages) {
    Kernel& kernel = ring.kernel;
    note_use(ring, &Buffer::front, true);
    if (pages > ring.waited() && !ring.state.given) {
        breach_or_untidy(pages > ring.level(), kernel, kernel.site, Rule::use_without_wait, "cb_pop_front pops ",
                         counted(pages, "page"), " of ", ring.buffer, " with ", ring.waited(),
                         " waited for; call cb_wait_front first");
    }
    check_end(ring, ring.front(), pages, "cb_pop_front");
    const std::size_t bytes = std::size_t{pages} * ring.page_bytes();
    let_multicasts_leave(kernel, ring.buffer, kernel.core->l1 + ring.front(), bytes);
    check_departed(kernel, ring.buffer, kernel.core->l1 + ring.front(), bytes);
    ring.waited() -= std::min(pages, ring.waited());
    ring.state.waits = 0;
    kernel.core->busy = true;
    advance(kernel, ring.buffer, ring.buffer.front, pages);
}

inline void use_buffer(Kernel& kernel, Verb verb, u32 index, u32 pages) {
    if (pages == 0) {
        return;
    }
    const Ring ring(kernel, buffer_of(kernel, index));
    switch (verb) {
        case Verb::reserve: return reserve(ring, pages);
        case Verb::push: return push(ring, pages);
        case Verb::wait: return wait(ring, pages);
        case Verb::pop: return pop(ring, pages);
    }
}

inline bool peek(Kernel& kernel, Verb verb, u32 index, u32 pages) {
    const Ring ring(kernel, buffer_of(kernel, index));
    const bool can = (verb == Verb::wait ? ring.level() : ring.room()) >= pages;
    can ? use_buffer(kernel, verb, index, pages) : (let_writes_land(kernel), poll(kernel));
    return can;
}

/// Pages that are left over do no harm, unless the consumer took old ones again in place of them.
inline void check_leftovers(Core& core) {
    for (const Buffer* buffer : core.used) {
        const Rings::Ring& state = core.units->rings.rings[buffer->spec->index];
        const End& front = buffer->front;
        if (buffer->back.moved <= front.moved || state.given || buffer->spec->constant) {
            continue;
        }
        const std::string text = concat(*buffer, " ends with ", counted(buffer->level(), "page"),
                                        " left: ", buffer->back.moved, " pushed and ", front.moved, " popped");
        if (front.granted == 0) {
            untidy_at(*buffer->back.owner, buffer->back.last, Rule::imbalance, text, "; pop what is pushed");
        } else if (state.waits != 0 && buffer->level() > front.granted) {
            breach_at(*front.owner, front.asked, Rule::imbalance, text,
                      ". No cb_pop_front follows this cb_wait_front, which so gives the same pages again");
        } else {
            untidy_at(*front.owner, front.asked, Rule::imbalance, text, ". No cb_pop_front follows this cb_wait_front");
        }
    }
}

}  // namespace sluice::detail::emu::stock
