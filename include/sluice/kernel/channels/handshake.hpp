// What a channel does on the NoC. tests/channels/models has a model of each handshake, which Spin checks.
//
// A round has three steps. Each receiver *offers* its reserved pages, each sender *delivers* once they are on offer,
// and each receiver *collects* them once they have arrived. A channel has two semaphores on every core. Offers go to a
// sender's `ready`, which counts them in its top byte and holds the pages' address below. Deliveries go to a receiver's
// `arrived`. A core clears its word after its wait and before it next signals. That is safe, because the next signal to
// it can only be an answer to that one.
#pragma once

#include <sluice/kernel/channels/route.hpp>
#include <sluice/kernel/port/port.hpp>
#include <sluice/kernel/port/signals.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// A core's place on a channel, in the form that the NoC takes. It is worked out once, as the kernel starts.
struct Route {
    static constexpr std::uint32_t one_offer = 1U << 24U;
    static constexpr std::uint32_t address_bits = (1U << 21U) - 1;

    RouteWords words;
    std::uint32_t ready;
    std::uint32_t arrived;
    std::uint64_t hub;
    std::uint64_t first;
    std::uint64_t ready_there;  ///< Where its offers go: to its hub, or for a gather to its first spokes.
    std::uint32_t told_bits;    ///< What a multicast's receiver tells of its address: all of it, or nothing.

    SLUICE_INLINE static std::uint64_t on(Rectangle cores) {
        return port::on_rectangle(cores.left(), cores.top(), cores.right(), cores.bottom());
    }

    SLUICE_INLINE static std::uint64_t on_one(Rectangle core) {
        return port::on_core(port::noc_x(core.left()), port::noc_y(core.top()), 0);
    }

    /// Calls `visit(NoC address, cores)` for each rectangle of spokes after the first.
    template <class Visit>
    SLUICE_INLINE void for_further_spokes(const Visit& visit) const {
        if (words.more != 0) {
            for (std::uint32_t at = words.more; port::run_time_argument(at) != 0; ++at) {
                const Rectangle cores{port::run_time_argument(at)};
                visit(on(cores), cores.others());
            }
        }
    }

    /// Blocks until `offers` have come, and gives the address of their pages.
    SLUICE_INLINE std::uint32_t wait_for_offers(std::uint32_t offers) const {
        return port::awaited_word(ready, offers * one_offer) & address_bits;
    }

    SLUICE_INLINE void take_arrivals(std::uint32_t arrivals) const {
        port::wait_for_word(arrived, arrivals);
        port::set_word(arrived, 0);
    }

    /// The chip does not order an increment after a write, so the write must have landed first.
    SLUICE_INLINE void write_then_signal(std::uint32_t from, std::uint64_t core, std::uint32_t to,
                                         std::uint32_t bytes) const {
        port::write(from, core | to, bytes);
        port::set_word(ready, 0);
        port::write_barrier();
        port::add_to_word(core | arrived, 1);
    }
};

/// Each `deliver` returns once its source is free again.
template <class Kind>
struct Handshake;

template <>
struct Handshake<Multicast> {
    SLUICE_INLINE static std::uint64_t on_first(Rectangle spokes) { return Route::on(spokes); }

    SLUICE_INLINE static void offer(const Route& route, std::uint32_t pages) {
        port::add_to_word(route.ready_there, Route::one_offer | (pages & route.told_bits));
    }

    SLUICE_INLINE static void collect(const Route& route) { route.take_arrivals(1); }

    SLUICE_INLINE static void deliver(const Route& route, std::uint32_t from, std::uint32_t bytes) {
        if (route.words.spokes != 0) {
            const std::uint32_t to = route.wait_for_offers(route.words.spokes);
            port::multicast(from, route.first | to, bytes, route.words.first.others());
            finish(route, from, to, bytes);
            if constexpr (!port::words_overtake) {  // Otherwise each signal has waited for its data to leave.
                port::write_flush();
            }
        }
    }

    /// The same, and this core's own pages at `own` get the data too.
    SLUICE_INLINE static void deliver_with_self(const Route& route, std::uint32_t from, std::uint32_t bytes,
                                                std::uint32_t own) {
        if (route.words.rank == 0) {
            port::write(from, port::on_this_core(own), bytes);
            deliver(route, from, bytes);
        } else {
            const std::uint32_t to = route.wait_for_offers(route.words.spokes);
            port::multicast_with_self(from, route.first | to, bytes, route.words.first.others());
            finish(route, from, to, bytes);
        }
        port::write_barrier();
    }

private:
    /// All that follows the data for the first rectangle. A sender collects nothing, so its own `arrived` is free to be
    /// the source of the signal.
    SLUICE_INLINE static void finish(const Route& route, std::uint32_t from, std::uint32_t to, std::uint32_t bytes) {
        port::set_word(route.ready, 0);
        port::set_word(route.arrived, 1);
        signal(route, route.first, route.words.first.others());
        route.for_further_spokes([&](std::uint64_t cores, std::uint32_t count) SLUICE_INLINE {
            port::multicast(from, cores | to, bytes, count);
            signal(route, cores, count);
        });
    }

    SLUICE_INLINE static void signal(const Route& route, std::uint64_t cores, std::uint32_t count) {
        if constexpr (port::words_overtake) {
            port::write_flush();
        }
        port::multicast_word(route.arrived, cores | route.arrived, count);
    }
};

template <>
struct Handshake<Link> {
    SLUICE_INLINE static std::uint64_t on_first(Rectangle spoke) { return Route::on_one(spoke); }

    SLUICE_INLINE static void offer(const Route& route, std::uint32_t pages) {
        port::add_to_word(route.ready_there, Route::one_offer | (pages & Route::address_bits));
    }

    SLUICE_INLINE static void collect(const Route& route) { route.take_arrivals(1); }

    SLUICE_INLINE static void deliver(const Route& route, std::uint32_t from, std::uint32_t bytes) {
        route.write_then_signal(from, route.first, route.wait_for_offers(1), bytes);
    }
};

template <>
struct Handshake<Gather> {
    SLUICE_INLINE static std::uint64_t on_first(Rectangle spokes) { return Route::on(spokes); }

    /// A receiver takes no offers, so its own `ready` is free to be the source of this one. The last has left by
    /// then, since all its senders have answered it.
    SLUICE_INLINE static void offer(const Route& route, std::uint32_t pages) {
        if (route.words.spokes != 0) {
            port::set_word(route.ready, Route::one_offer | (pages & Route::address_bits));
            port::multicast_word(route.ready, route.ready_there, route.words.first.others());
            route.for_further_spokes([&](std::uint64_t cores, std::uint32_t count) SLUICE_INLINE {
                port::multicast_word(route.ready, cores | route.ready, count);
            });
        }
    }

    SLUICE_INLINE static void collect(const Route& route) { route.take_arrivals(route.words.spokes); }

    SLUICE_INLINE static void deliver(const Route& route, std::uint32_t from, std::uint32_t bytes) {
        route.write_then_signal(from, route.hub, route.wait_for_offers(1) + route.words.rank * bytes, bytes);
    }
};

/// Kernels copy their arguments into each body, and have little stack. So a route lies here, and a channel holds only
/// its place. A program has 8 semaphores, and so 4 channels.
inline Route routes[4];

/// Gives the route's place. Only a reader and a writer have a use for it.
template <class Kind>
SLUICE_INLINE constexpr std::uint32_t open_route(const RouteWords& words) {
    if (!SLUICE_MOVEMENT_KERNEL || __builtin_is_constant_evaluated()) {
        return 0;
    }
    const std::uint32_t ready = port::semaphore_address(words.semaphore);
    const std::uint64_t hub = Route::on_one(words.hub);
    const std::uint64_t first = Handshake<Kind>::on_first(words.first);
    routes[words.semaphore / 2] = {words,
                                   ready,
                                   port::semaphore_address(words.semaphore + 1),
                                   hub,
                                   first,
                                   (std::is_same_v<Kind, Gather> ? first : hub) | ready,
                                   words.rank * Route::address_bits};
    return words.semaphore / 2;
}

}  // namespace sluice::detail
