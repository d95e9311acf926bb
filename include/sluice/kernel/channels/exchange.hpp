// Moves pages between cores, in a reader or a writer. Each call is one round of its channel, and blocks until this
// core's part in that round is done. A channel holds no pages itself, so a round is a rendezvous: each receiver
// reserves room and offers it through a semaphore, and the sender then writes the data and signals that it has arrived.
// A number of pages is always a constant.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/pages.hpp>
#include <sluice/kernel/channels/channel.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {
namespace detail {

/// Reserves a slot of `pages` pages in `to` for each sender of a gather, and pushes them once they are filled. `own()`
/// runs meanwhile.
template <class Core, class Value, class To, class Own>
SLUICE_INLINE constexpr void gather_here(Core core, const Channel<Gather, Value>& channel, Role role, To to,
                                         std::uint32_t pages, std::uint32_t slots, const Own& own) {
    core.refuse_if(slots == 0, Problem::too_few_slots, to, 1, 0);
    core.reserve(to, pages * slots);
    core.offer(channel, role, to, pages, slots);
    core.fill(to, 0, pages * slots, [&](std::uint32_t address) SLUICE_INLINE {
        const std::uint32_t bytes = pages * to.page_bytes();
        const std::uint32_t senders = channel.sluice_route().words.spokes + (role == Role::both ? 1 : 0);
        if (senders < slots) {
            port::read_zeros(address + senders * bytes, (slots - senders) * bytes);
        }
    });
    own();
    core.read_barrier();
    core.collect(channel, to);
    core.push(to, pages * slots);
}

/// The proof of the launch checks that the core is the sender just where `sends` holds.
template <class Value, class From, class To>
SLUICE_INLINE constexpr void multicast_if(const Value& sends, const Channel<Multicast, Value>& channel, From from,
                                          To to, std::uint32_t pages, Site site) {
    const auto core = to.movement(site);
    if (moves_any(to, pages)) {
        core.needs_same_pages(from, to);
        core.reserve(to, pages);
        core.branch(
            sends,
            [&]() SLUICE_INLINE {
                core.wait(from, pages);
                core.deliver_with_self(channel, from, to, pages);
                core.pop(from, pages);
            },
            [&]() SLUICE_INLINE {
                core.offer(channel, Role::receiver, to, pages, 1);
                core.collect(channel, to);
            });
        core.push(to, pages);
    }
}

}  // namespace detail

/// On a sender of any kind of channel: sends pages to its receivers, which call `receive`. A core that both sends and
/// receives on a multicast or a gather calls `multicast` or `gather` instead.
/// Buffers: waits for `pages` pages of `buffer`, and pops them once they have left. It blocks until every receiver has
///   room.
/// Cost: on a link or a gather, one NoC write, one barrier and one signal. On a multicast, one write and one signal for
///   each rectangle of receivers, and a flush.
/// Example: send(args.next, cb.out, 2);
template <class Kind, class Value, class Cb>
SLUICE_INLINE constexpr void send(const Channel<Kind, Value>& channel, const Cb& buffer, std::uint32_t pages,
                                  detail::Site site = {}) {
    const auto from = detail::handle(buffer);
    const auto core = from.movement(site);
    if (detail::moves_any(from, pages)) {
        core.wait(from, pages);
        core.deliver(channel, detail::Role::sender, from, pages);
        core.pop(from, pages);
    }
}

/// On a receiver of a multicast or a link: takes the pages of one `send`.
/// Buffers: reserves `pages` pages of `buffer`, and pushes them once they have arrived. A multicast writes to one
///   address on all its receivers, so each must use the same buffer and have pushed as much to it before.
/// Cost: one signal to the sender, and a wait for its answer.
/// Example: receive(args.next, cb.in, 2);
template <class Kind, class Value, class Cb, class = std::enable_if_t<!std::is_same_v<Kind, Gather>>>
SLUICE_INLINE constexpr void receive(const Channel<Kind, Value>& channel, const Cb& buffer, std::uint32_t pages,
                                     detail::Site site = {}) {
    const auto to = detail::handle(buffer);
    const auto core = to.movement(site);
    if (detail::moves_any(to, pages)) {
        core.reserve(to, pages);
        core.offer(channel, detail::Role::receiver, to, pages, 1);
        core.collect(channel, to);
        core.push(to, pages);
    }
}

/// On the receiver of a gather: takes `pages` pages from each sender, each into a slot of its own. The slots follow the
/// order in which the plan named the senders, and those that are left over hold zeros.
/// Buffers: reserves `slots * pages` pages of `buffer`, and pushes them once all have arrived.
/// Cost: one signal for each rectangle of senders, the zeroing of spare slots, one read barrier, and a wait for all
///   senders.
/// Example: receive(args.inward, cb.slots, 1, 4);
template <class Value, class Cb>
SLUICE_INLINE constexpr void receive(const Channel<Gather, Value>& channel, const Cb& buffer, std::uint32_t pages,
                                     std::uint32_t slots, detail::Site site = {}) {
    const auto to = detail::handle(buffer);
    if (detail::moves_any(to, pages)) {
        detail::gather_here(to.movement(site), channel, detail::Role::receiver, to, pages, slots, [] {});
    }
}

/// On every core of a multicast group whose sender is one of its receivers: gives all of them the same pages. Only the
/// sender runs `fill(address)`, which makes the pages in place and is ordinary code as in `produce`.
/// Buffers: reserves and pushes `pages` pages of `buffer` on every core, under the terms of `receive`.
/// Cost: on the sender, that of `produce` and of `send`. On the others, that of `receive`.
/// Example: multicast(args.row, cb.in, 1, [=](auto address) { input.read(args.first, address); });
template <class Value, class Cb, class Fill>
SLUICE_INLINE constexpr auto multicast(const Channel<Multicast, Value>& channel, const Cb& buffer, std::uint32_t pages,
                                       const Fill& fill, detail::Site site = {})
    -> std::enable_if_t<!std::is_integral_v<Fill>> {
    const auto cb = detail::handle(buffer);
    const auto core = cb.movement(site);
    core.template needs_no_handle<Fill>();
    if constexpr (detail::lacks_parameter<Fill, std::uint32_t>) {
        core.template forbid<detail::Problem::no_parameter>(cb);
    } else if (detail::moves_any(cb, pages)) {
        core.reserve(cb, pages);
        core.branch(
            channel.sends(),
            [&]() SLUICE_INLINE {
                core.fill(cb, 0, pages, fill);
                const auto after = cb.movement(site);  // the body may name lines of its own
                after.read_barrier();
                after.deliver_reserved(channel, cb, pages);
            },
            [&]() SLUICE_INLINE {
                core.offer(channel, detail::Role::receiver, cb, pages, 1);
                core.collect(channel, cb);
            });
        core.push(cb, pages);
    }
}

/// The same, for pages that the sender has in a buffer already, such as a result of its compute kernel.
/// Buffers: reserves and pushes `count` pages of `target` on every core. The sender also waits for and pops `count`
///   pages of `source`, which has the same kind, format and page size.
/// Cost: on the sender, that of `send`, a copy to itself and a write barrier. On the others, that of `receive`.
/// Example: multicast(args.row, cb.own, cb.in, 1);
template <class Value, class From, class To, class Pages>
SLUICE_INLINE constexpr auto multicast(const Channel<Multicast, Value>& channel, const From& source, const To& target,
                                       Pages count, detail::Site site = {})
    -> std::enable_if_t<std::is_integral_v<Pages>> {
    detail::multicast_if(channel.sends(), channel, detail::handle(source), detail::handle(target),
                         static_cast<std::uint32_t>(count), site);
}

/// On every core of a gather group whose receiver is one of its senders: collects each core's pages on the receiver, in
/// slots as `receive` does.
/// Buffers: waits for and pops `pages` pages of `source` on every core. The receiver also reserves and pushes
///   `slots * pages` pages of `target`, which has the same kind, format and page size.
/// Cost: on the receiver, that of `receive` and one copy within L1. On the others, that of `send`.
/// Example: gather(args.inward, cb.part, cb.slots, 1, 4);
template <class Value, class From, class To>
SLUICE_INLINE constexpr void gather(const Channel<Gather, Value>& channel, const From& source, const To& target,
                                    std::uint32_t pages, std::uint32_t slots, detail::Site site = {}) {
    const auto from = detail::handle(source);
    const auto to = detail::handle(target);
    const auto core = from.movement(site);
    if (detail::moves_any(from, pages)) {
        core.needs_same_pages(from, to);
        core.wait(from, pages);
        core.branch(
            channel.receives(),
            [&]() SLUICE_INLINE {
                detail::gather_here(core, channel, detail::Role::both, to, pages, slots,
                                    [&]() SLUICE_INLINE { core.fill_own_slot(channel, from, to, pages); });
            },
            [&]() SLUICE_INLINE { core.deliver(channel, detail::Role::sender, from, pages); });
        core.pop(from, pages);
    }
}

/// Combines one page from each core of a group, and gives all of them the result. The group is the same on both
/// channels, and its leader receives on `inward` and sends on `outward`. The arithmetic is left to the leader's compute
/// kernel: under `when(cb, inward.receives(), ...)`, it must turn `gathered` into one page of `total`, as `fold_slots`
/// does.
/// Buffers: every core waits for and pops one page of `part`, and reserves and pushes one of `result`. In between, the
///   leader reserves and pushes `slots` pages of `gathered`, and waits for and pops one of `total`.
/// Cost: one `gather` and one `multicast`.
/// Example: all_reduce(args.inward, args.row, cb.part, cb.slots, cb.sum, cb.in, 4);
template <class Value, class Part, class Gathered, class Total, class Result>
SLUICE_INLINE constexpr void all_reduce(const Channel<Gather, Value>& inward, const Channel<Multicast, Value>& outward,
                                        const Part& part, const Gathered& gathered, const Total& total,
                                        const Result& result, std::uint32_t slots, detail::Site site = {}) {
    gather(inward, part, gathered, 1, slots, site);
    detail::multicast_if(inward.receives(), outward, detail::handle(total), detail::handle(result), 1, site);
}

/// On every core of a ring of links: sends pages to the next core, and receives those of the core before. It offers its
/// room first, so all cores can call it at once. If all called `send` and then `receive`, they would deadlock.
/// Buffers: reserves `pages` pages of `target`, waits for and pops as many of `source`, and then pushes `target`.
/// Cost: one `send` and one `receive`.
/// Example: shift(args.next, cb.out, cb.in, 2);
template <class Value, class From, class To>
SLUICE_INLINE constexpr void shift(const Channel<Link, Value>& channel, const From& source, const To& target,
                                   std::uint32_t pages, detail::Site site = {}) {
    const auto from = detail::handle(source);
    const auto to = detail::handle(target);
    const auto core = from.movement(site);
    if (detail::moves_any(from, pages)) {
        core.reserve(to, pages);
        core.offer(channel, detail::Role::receiver, to, pages, 1);
        core.wait(from, pages);
        core.deliver(channel, detail::Role::sender, from, pages);
        core.pop(from, pages);
        core.collect(channel, to);
        core.push(to, pages);
    }
}

}  // namespace sluice
