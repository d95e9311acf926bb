// The engine that helpers run on in a real kernel: each step is tt-metal's call.
//
// A helper is written once, against an engine that it gets from its buffer handle. The other engine is the checker's
// recorder, which has the same steps and writes them down. Some steps only state what must hold, and are empty here.
// tests/check/engines.cpp spells out what the two have in common.
#pragma once

#include <sluice/kernel/bodies.hpp>
#include <sluice/kernel/channels/handshake.hpp>
#include <sluice/kernel/functions/number.hpp>
#include <sluice/kernel/movement/padding.hpp>
#include <sluice/kernel/port/port.hpp>
#include <sluice/kernel/port/unproved.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// The steps that every processor has.
struct NativeCore {
    /// The checker refuses the kernel if `wrong` holds. A buffer and two numbers for its message may follow.
    template <class... Facts>
    SLUICE_INLINE static void refuse_if(bool /*wrong*/, Problem /*problem*/, const Facts&... /*facts*/) {}

    /// A fault that the types alone show, or `Problem::none`. A proof names it better, so this speaks only without one.
    template <Problem Found, class Cb>
    SLUICE_INLINE static constexpr void forbid(Cb /*cb*/) {
        if constexpr (Found != Problem::none && !Cb::is_proved) {
            [[maybe_unused]] const WithoutProof<Found> error{};
        }
    }

    /// `Body` must have no way to push or pop.
    template <class Body>
    SLUICE_INLINE static void needs_no_handle() {}

    template <class Cb>
    SLUICE_INLINE static void reserve(Cb cb, std::uint32_t pages) {
        port::reserve(cb.id(), pages);
    }
    template <class Cb>
    SLUICE_INLINE static void push(Cb cb, std::uint32_t pages) {
        port::push(cb.id(), pages);
    }
    template <class Cb>
    SLUICE_INLINE static void wait(Cb cb, std::uint32_t pages) {
        port::wait(cb.id(), pages);
    }
    template <class Cb>
    SLUICE_INLINE static void pop(Cb cb, std::uint32_t pages) {
        port::pop(cb.id(), pages);
    }

    /// `pages` pages must have been waited for by now.
    template <class Cb>
    SLUICE_INLINE static void needs_waited(Cb /*cb*/, std::uint32_t /*pages*/) {}

    /// A reduce of `tiles` tiles of `cb` must have one at least.
    template <class Cb>
    SLUICE_INLINE static void needs_some(std::uint32_t /*tiles*/, Cb /*cb*/) {}

    /// If one operand `moves` the front of its buffer while the other is still read, they must be two buffers.
    template <class A, class B>
    SLUICE_INLINE static void needs_apart_if(bool /*moves*/, A /*a*/, B /*b*/) {}

    /// A helper's own loop. The checker runs only its last pass, so pushes and pops must be the same in every pass,
    /// and waits and page indices must be at their largest in the last. A wait that grows may cover no reads but its
    /// own operand's. Pass `i` may write the slots of DEST from that of pass 0 up to `i` more.
    template <class Body>
    SLUICE_INLINE static void loop(std::uint32_t count, const Body& body) {
        for (std::uint32_t i = 0; i < count; ++i) {
            body(i);
        }
    }

    /// Calls `body(first, size)` for chunks of `size` and then for what is left, under the same terms as `loop`.
    template <class Body>
    SLUICE_INLINE static void chunks(std::uint32_t count, std::uint32_t size, const Body& body) {
        for (std::uint32_t first = 0; first < count; first += size) {
            body(first, count % size == 0 ? size : least(size, count - first));
        }
    }

    /// The same for a row of run-time width, whose last tiles go one by one, so that each size is a constant.
    template <class Cols, class Body>
    SLUICE_INLINE static void chunks(const RunTimeRow<Cols>& row, std::uint32_t size, const Body& body) {
        const auto count = static_cast<std::uint32_t>(row.cols);
        std::uint32_t first = 0;
        for (; count - first >= size; first += size) {
            body(first, size);
        }
        for (; first < count; ++first) {
            body(first, 1);
        }
    }

    template <class Count, class Body, class Mode>
    SLUICE_INLINE static constexpr void repeat(const Count& count, const Body& body, const Mode& /*mode*/) {
        for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(count); ++i) {
            call_pass(body, i);
        }
    }

    /// The checker takes both arms of a branch, unless it knows the condition.
    template <class Condition, class Then, class Otherwise>
    SLUICE_INLINE static constexpr void branch(const Condition& condition, const Then& then,
                                               const Otherwise& otherwise) {
        condition ? then() : otherwise();
    }

    /// Calls a body of `when`.
    template <class Body>
    SLUICE_INLINE static constexpr void arm(const Body& body) {
        call_afresh(body);
    }

    template <class Table, class Index, class Mode>
    SLUICE_INLINE static constexpr std::uint32_t lookup(const Table& table, const Index& index, const Mode& /*mode*/) {
        return static_cast<std::uint32_t>(table[index]);
    }

    /// The count in the page that was waited for.
    template <class Cb>
    SLUICE_INLINE static std::uint32_t load_count(Cb cb) {
        return port::front_word(cb.id());
    }
};

struct NativeMovement : NativeCore {
    // What the next push or drain moves: row-major blocks of a width, whole pages, tiles, a vector or a scaler.
    template <class Cb, class Map>
    SLUICE_INLINE static void moves_blocks(Cb /*cb*/, const Map& /*map*/, std::uint32_t /*width*/) {}
    template <class Cb, class Map>
    SLUICE_INLINE static void moves_pages(Cb /*cb*/, const Map& /*map*/) {}
    template <class Cb, class Map>
    SLUICE_INLINE static void moves_tiles(Cb /*cb*/, const Map& /*map*/) {}
    template <class Cb, class Map>
    SLUICE_INLINE static void moves_vector(Cb /*cb*/, const Map& /*map*/) {}
    template <class Cb, class Need>
    SLUICE_INLINE static void moves_scaler(Cb /*cb*/, Need /*need*/) {}

    /// `fill(address)` gets the first reserved page. It may store to `pages` pages from `first` on, and read into them.
    template <class Cb, class Fill>
    SLUICE_INLINE static void fill(Cb cb, std::uint32_t /*first*/, std::uint32_t /*pages*/, const Fill& fill) {
        fill(port::back_address(cb.id()));
    }

    /// The same for a body that starts no read.
    template <class Cb, class Store>
    SLUICE_INLINE static void store(Cb cb, std::uint32_t /*pages*/, const Store& store) {
        store(port::back_address(cb.id()));
    }

    /// `drain(address)` gets the first waited page. It may load `pages` pages from `first` on, and write from them.
    template <class Cb, class Drain>
    SLUICE_INLINE static void drain(Cb cb, std::uint32_t /*first*/, std::uint32_t /*pages*/, const Drain& drain) {
        drain(port::front_address(cb.id()));
    }

    /// Calls ordinary code that uses no pages.
    template <class Body>
    SLUICE_INLINE static void run(const Body& body) {
        body();
    }

    template <class Cb>
    SLUICE_INLINE static std::uint32_t scratch(Cb cb) {
        return port::back_address(cb.id());
    }

    /// Calls the ordinary code that finds a count for the buffers `cb`.
    template <class Find, class... Cb>
    SLUICE_INLINE static std::uint32_t find_count(const Find& find, Cb... /*cb*/) {
        return static_cast<std::uint32_t>(find());
    }

    template <class Cb>
    SLUICE_INLINE static void store_count(Cb cb, std::uint32_t count) {
        volatile std::uint32_t* const word = l1_pointer<std::uint32_t>(port::back_address(cb.id()));
        *word = count;
        [[maybe_unused]] const std::uint32_t landed = *word;  // Stores to L1 are posted, and the push must follow.
    }

    /// Pages of `from` go to `to` as bytes, so the two must agree on what those mean.
    template <class From, class To>
    SLUICE_INLINE static void needs_same_pages(From /*from*/, To /*to*/) {}

    // The steps of a round on a channel, as channels/handshake.hpp has them. `role` is what the core must be on it.

    /// Offers `slots` times `pages` reserved pages.
    template <template <class, class> class End, class Kind, class Cb>
    SLUICE_INLINE static void offer(const End<Kind, std::uint32_t>& channel, Role /*role*/, Cb to,
                                    std::uint32_t /*pages*/, std::uint32_t /*slots*/) {
        Handshake<Kind>::offer(channel.sluice_route(), port::back_address(to.id()));
    }

    template <template <class, class> class End, class Kind, class Cb>
    SLUICE_INLINE static void collect(const End<Kind, std::uint32_t>& channel, Cb /*to*/) {
        Handshake<Kind>::collect(channel.sluice_route());
    }

    /// Delivers pages that were waited for.
    template <template <class, class> class End, class Kind, class Cb>
    SLUICE_INLINE static void deliver(const End<Kind, std::uint32_t>& channel, Role /*role*/, Cb from,
                                      std::uint32_t pages) {
        Handshake<Kind>::deliver(channel.sluice_route(), port::front_address(from.id()), pages * from.page_bytes());
        settle<Kind, Cb>();
    }

    /// Delivers reserved pages, which this core then pushes as the receivers do.
    template <class End, class Cb>
    SLUICE_INLINE static void deliver_reserved(const End& channel, Cb cb, std::uint32_t pages) {
        Handshake<Multicast>::deliver(channel.sluice_route(), port::back_address(cb.id()), pages * cb.page_bytes());
        settle<Multicast, Cb>();
    }

    /// Delivers pages of `from`, and also fills this core's reserved pages of `to` with them.
    template <class End, class From, class To>
    SLUICE_INLINE static void deliver_with_self(const End& channel, From from, To to, std::uint32_t pages) {
        Handshake<Multicast>::deliver_with_self(channel.sluice_route(), port::front_address(from.id()),
                                                pages * from.page_bytes(), port::back_address(to.id()));
    }

    /// Starts a read of this core's part of a gather into its slot.
    template <class End, class From, class To>
    SLUICE_INLINE static void fill_own_slot(const End& channel, From from, To to, std::uint32_t pages) {
        const std::uint32_t bytes = pages * from.page_bytes();
        port::read(port::on_this_core(port::front_address(from.id())),
                   port::back_address(to.id()) + channel.sluice_route().words.rank * bytes, bytes);
    }

    SLUICE_INLINE static void read_barrier() { port::read_barrier(); }
    SLUICE_INLINE static void write_flush() { port::write_flush(); }
    SLUICE_INLINE static void write_barrier() { port::write_barrier(); }

private:
    /// No signal may be in flight when a kernel ends. An op's kernels wait for theirs then, and a plain one may not.
    template <class Kind, class Cb>
    SLUICE_INLINE static void settle() {
        if constexpr (!Cb::is_declared) {
            std::is_same_v<Kind, Multicast> ? port::write_barrier() : port::signal_barrier();
        }
    }
};

}  // namespace sluice::detail
