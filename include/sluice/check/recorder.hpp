// The engine that helpers run on under the checker. It writes each step into the trace, and refuses at once what is
// wrong whatever the order of the steps: a format, a layout, a place in DEST.
#pragma once

#include <sluice/check/opaque.hpp>
#include <sluice/check/trace.hpp>
#include <sluice/kernel/movement/scaler.hpp>
#include <sluice/kernel/movement/tensor_map.hpp>
#include <sluice/kernel/repeat.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// Which elements of a tile are not worth reading, since a reduce left its result in the others.
enum Hollow : std::uint8_t { hollow_nowhere = 0, hollow_past_column_0 = 1, hollow_past_row_0 = 2 };

struct Recording {
    Trace trace = {};
    ComputeConfig config = {};
    bool watched = false;  ///< This run only looks for the place where a run-time value decides.
    bool dest_taken = false;
    std::uint8_t hollow_in_dest[16] = {};
    std::uint8_t hollow[max_buffers] = {};  ///< As last packed.
    ScalerNeed scalers[max_buffers] = {};   ///< A divisor of zero where `write_scaler` wrote none.
};

class Recorder;

/// The checker's handle on a buffer.
struct Probe {
    using IsHandle = void;
    static constexpr bool is_declared = true;

    Recording* recording;
    std::uint32_t index;

    constexpr Recorder core(Site site) const;
    constexpr Recorder compute(Site site) const;
    constexpr Recorder movement(Site site) const;
    template <std::uint32_t Index>
    constexpr Probe sibling() const {
        return {recording, Index};
    }
    constexpr const Buffer& buffer() const { return recording->trace.buffers.at[index]; }
    constexpr std::uint32_t page_bytes() const { return buffer().page_bytes; }
};

/// What stands for the core itself among an op's handles, in each of the checker's two runs.
struct Proving : Probe {
    template <std::uint32_t Index>
    using Handle = Probe;
    static constexpr Unwatched watch(std::uint8_t /*argument*/) { return {}; }
};

struct Watching : Probe {
    template <std::uint32_t Index>
    using Handle = Probe;
    constexpr Watched watch(std::uint8_t argument) const { return {&recording->trace, argument}; }
};

class Recorder {
public:
    static constexpr bool is_native = false;

    constexpr Recorder(Recording* recording, Site site) : to_(recording), site_(site) {}

    constexpr void refuse_if(bool wrong, Problem problem, Probe cb, std::int64_t first_number = 0,
                             std::int64_t second_number = 0) const {
        if (wrong) {
            to_->trace.refuse(problem, cb.index, site_, first_number, second_number);
        }
    }

    constexpr void refuse_if(bool wrong, Problem problem) const { refuse_if(wrong, problem, {to_, nobody}); }

    constexpr void skips_body(bool holds_only_values) const {
        refuse_if(!holds_only_values && !to_->watched, Problem::captures_handle);
    }

    constexpr void reserve(Probe cb, std::uint32_t pages) const { add(Verb::reserve, cb, pages); }
    constexpr void push(Probe cb, std::uint32_t pages) const { add(Verb::push, cb, pages); }
    constexpr void wait(Probe cb, std::uint32_t pages) const { add(Verb::wait, cb, pages); }
    constexpr void pop(Probe cb, std::uint32_t pages) const { add(Verb::pop, cb, pages); }

    template <class Count, class Body>
    constexpr void loop(const Count& count, const Body& body) const {
        const Bounds passes = bounds_of(count);
        if (passes.high == 0) {
            return;
        }
        const bool known = passes.low == passes.high;
        const auto most_passes = static_cast<std::uint32_t>(passes.high);
        if (known && most_passes == 1) {
            body(0);
            return;
        }
        const std::uint32_t head = to_->trace.open_loop(site_);
        body(most_passes - 1);
        if (!known && passes.symbol == 0) {
            refuse_if(!to_->trace.drop_idle_body(head), Problem::derived_count);
        }
        to_->trace.close_loop(head, most_passes, passes.symbol);
    }

    template <class Body>
    constexpr void chunks(std::uint32_t count, std::uint32_t size, const Body& body) const {
        if (count != 0) {
            loop(count / size, [&](std::uint32_t last) { body(last * size, size); });
            loop(count % size == 0 ? 0 : 1, [&](std::uint32_t) { body(count - count % size, count % size); });
        }
    }

    template <class Count, class Body, class Mode>
    constexpr void repeat(const Count& count, const Body& body, const Mode& mode) const {
        using Index = Unknown<decltype(mode.watch(nobody))>;
        // The real kernel refuses any pointer or reference. This finds the common case, and says it in fewer lines.
        refuse_if(!std::is_standard_layout_v<Body>, Problem::captures_reference);
        if constexpr (is_pass<Body, Index>) {
            loop(count, [&](std::uint32_t last) {
                call_pass(body, Index(last + 1 == Bounds::unbounded ? Bounds{} : Bounds{0, last}, mode.watch(nobody)));
            });
        } else {
            refuse_if(true, Problem::mutable_body);
        }
    }

    template <class Index>
    constexpr std::uint32_t highest(Probe cb, const Index& index) const {
        const std::uint64_t high = bounds_of(index).high;
        refuse_if(high == Bounds::unbounded, Problem::unbounded_index, cb);
        return static_cast<std::uint32_t>(high);
    }

    // Data movement

    template <class Index, class Fill>
    constexpr void fill(Probe cb, const Index& first, std::uint32_t pages, const Fill& /*fill*/) const {
        add(Verb::fetch, cb, highest(cb, first) + pages, static_cast<std::uint32_t>(bounds_of(first).low));
    }

    template <class Index, class Drain>
    constexpr void drain(Probe cb, const Index& first, std::uint32_t pages, const Drain& /*drain*/) const {
        add(Verb::send, cb, highest(cb, first) + pages, static_cast<std::uint32_t>(bounds_of(first).low));
    }

    constexpr Opaque scratch(Probe cb) const {
        refuse_if(cb.buffer().kind != Buffer::Kind::scratch, Problem::not_scratch, cb);
        add(Verb::reserve, cb, 1);  // which makes this kernel its one owner
        return {{}, {}};
    }

    constexpr void read_barrier() const { to_->trace.add_barrier(Verb::read_barrier, site_); }
    constexpr void write_flush() const { to_->trace.add_barrier(Verb::flush, site_); }
    constexpr void write_barrier() const { write_flush(); }

    constexpr void moves_blocks(Probe cb, const TensorMap& map) const {
        refuse_if(map.layout != Layout::row_major, Problem::tiled_tensor, cb);
        needs(Buffer::Kind::row_major, cb);
        refuse_if(map.dtype != cb.buffer().dtype, Problem::wrong_dtype, cb, tile_bytes(map.dtype), cb.page_bytes());
    }

    constexpr void moves_pages(Probe cb, const TensorMap& map) const {
        if (map.layout == Layout::tile) {
            needs(Buffer::Kind::tiles, cb);
            refuse_if(map.dtype != cb.buffer().dtype, Problem::wrong_dtype, cb, map.page_bytes, cb.page_bytes());
        } else {
            refuse_if(cb.buffer().pages == 0, Problem::undeclared, cb);
            refuse_if(cb.buffer().kind != Buffer::Kind::sticks, Problem::stick_for_tile, cb, map.page_bytes,
                      cb.page_bytes());
            const bool aligned = map.alignment == 0 || cb.page_bytes() % map.alignment == 0;
            refuse_if(cb.page_bytes() < map.page_bytes || !aligned, Problem::wrong_page, cb, map.page_stride,
                      cb.page_bytes());
        }
    }

    constexpr void holds_scaler(Probe cb, ScalerNeed need) const {
        needs(Buffer::Kind::tiles, cb);
        const DataType dtype = cb.buffer().dtype;
        refuse_if(dtype != DataType::bfloat16 && dtype != DataType::float32, Problem::scaler_format, cb,
                  tile_bytes(DataType::bfloat16), cb.page_bytes());
        to_->scalers[cb.index] = need;
    }

    // Compute

    constexpr std::uint32_t dest_tiles() const { return to_->config.dest_tiles(); }

    constexpr void acquire() const {
        needs_free_dest();
        to_->dest_taken = true;
    }
    constexpr void hand_over() const {}
    constexpr void release() const { to_->dest_taken = false; }

    constexpr void pack(std::uint32_t slot, Probe out, std::uint32_t tile) const {
        needs(Buffer::Kind::tiles, out);
        to_->hollow[out.index] = in_dest(slot);
        add(Verb::store, out, tile + 1);
    }

    constexpr void load(Probe in, std::uint32_t tile, std::uint32_t slot) const {
        read_tile(in, tile, false);
        in_dest(slot) = to_->hollow[in.index];
    }

    constexpr void tilize(Probe in, std::uint32_t width, Probe out) const {
        needs_free_dest();
        needs(Buffer::Kind::row_major, in);
        needs(Buffer::Kind::tiles, out);
        refuse_if(in.buffer().is_exact, Problem::needs_source_register, in);
        to_->hollow[out.index] = hollow_nowhere;
        add(Verb::load, in, width);
        add(Verb::store, out, width);
    }

    template <std::uint32_t Width>
    constexpr void pack_rows(Probe out, std::uint32_t /*block*/) const {
        needs(Buffer::Kind::row_major, out);
        add(Verb::store, out, Width);
    }

    /// A scaler that `write_scaler` did not write is the caller's own business, unless the reduce counts on its value.
    constexpr void needs_scaler(Probe cb, ScalerNeed need) const {
        const ScalerNeed held = to_->scalers[cb.index];
        const bool mask_fits = need.tiles() == 1 || (need.real == held.real && need.axis == held.axis);
        refuse_if(most(held.divisor, 1U) != need.divisor || !mask_fits,
                  held.divisor == 0 ? Problem::scaler_missing : Problem::scaler_differs, cb, need.tiles(),
                  held.tiles());
    }

    template <ReduceOp Op, ReduceAxis Axis>
    constexpr void reduce(Probe in, std::uint32_t tile, Probe scaler, std::uint32_t scaler_tile,
                          std::uint32_t slot) const {
        read_tile(in, tile, true);
        read_tile(scaler, scaler_tile, true);
        const unsigned hollowed =
            (Axis == REDUCE_COL ? 0 : hollow_past_column_0) | (Axis == REDUCE_ROW ? 0 : hollow_past_row_0);
        set_up_to(slot, to_->hollow[in.index] | hollowed);
    }

    template <Arithmetic Op, Broadcast Kind>
    constexpr void binary(Probe a, std::uint32_t tile_a, Probe b, std::uint32_t tile_b, std::uint32_t slot) const {
        read_tile(a, tile_a, true);
        read_tile(b, tile_b, true);
        const unsigned missing = to_->hollow[b.index];
        const unsigned needed = Kind == COL ? hollow_past_row_0 : (Kind == ROW ? hollow_past_column_0 : 0);
        const bool one_element = missing == (hollow_past_column_0 | hollow_past_row_0);
        refuse_if((missing & needed) != 0, one_element ? Problem::one_element : Problem::broadcast_source, b);
        set_up_to(slot, to_->hollow[a.index] | (Kind == NONE ? missing : 0));
    }

    constexpr void transpose(Probe in, std::uint32_t tile, std::uint32_t slot) const {
        read_tile(in, tile, true);
        const unsigned before = to_->hollow[in.index];
        set_up_to(slot, ((before & hollow_past_column_0) != 0 ? hollow_past_row_0 : 0) |
                            ((before & hollow_past_row_0) != 0 ? hollow_past_column_0 : 0));
    }

    constexpr void matmul(Probe a, std::uint32_t tile_a, Probe b, std::uint32_t tile_b, std::uint32_t slot,
                          MatmulShape step) const {
        read_tile(a, tile_a + (step.rows - 1) * step.inner, true);
        read_tile(b, tile_b + step.cols - 1, true);
        set_up_to(slot + step.rows * step.cols - 1, hollow_nowhere);
    }

    /// A vector function that leaves its result in `slot`. One that `fills` does not read what was there.
    constexpr void function(std::uint32_t slot, bool fills) const {
        std::uint8_t& hollow = in_dest(slot);
        hollow = fills ? std::uint8_t{hollow_nowhere} : hollow;
    }

    /// That function also reads `other`.
    constexpr void combine(std::uint32_t slot, std::uint32_t other) const {
        const std::uint8_t hollow = in_dest(other);
        in_dest(slot) |= hollow;
    }

private:
    constexpr void add(Verb verb, Probe cb, std::uint32_t count, std::uint32_t lowest = 0) const {
        to_->trace.add(verb, cb.index, count, site_, lowest);
    }

    constexpr void needs(Buffer::Kind kind, Probe cb) const {
        const Buffer& buffer = cb.buffer();
        if (buffer.kind != kind) {
            refuse_if(buffer.pages == 0, Problem::undeclared, cb);
            refuse_if(!buffer.feeds_compute(), Problem::wrong_page, cb, tile_bytes(buffer.dtype), buffer.page_bytes);
            refuse_if(true, kind == Buffer::Kind::tiles ? Problem::needs_tiles : Problem::needs_row_major, cb);
        }
    }

    constexpr void read_tile(Probe cb, std::uint32_t tile, bool by_matrix_unit) const {
        needs(Buffer::Kind::tiles, cb);
        if (cb.buffer().is_exact) {
            refuse_if(by_matrix_unit, Problem::needs_source_register, cb);
            refuse_if(!to_->config.fp32_dest, Problem::needs_fp32_dest, cb);
        }
        add(Verb::load, cb, tile + 1);
    }

    constexpr void needs_free_dest() const { refuse_if(to_->dest_taken, Problem::dest_taken); }

    constexpr std::uint8_t& in_dest(std::uint32_t slot) const {
        if (slot >= dest_tiles()) {
            to_->trace.refuse(Problem::dest_overflow, nobody, site_, slot, dest_tiles());
            return to_->hollow_in_dest[0];
        }
        return to_->hollow_in_dest[slot];
    }

    /// A helper's loop runs only its last pass here, which stands for the slots before it too.
    constexpr void set_up_to(std::uint32_t slot, unsigned hollow) const {
        in_dest(slot) = static_cast<std::uint8_t>(hollow);
        for (std::uint32_t i = 0; i < least(slot, dest_tiles()); ++i) {
            to_->hollow_in_dest[i] = static_cast<std::uint8_t>(hollow);
        }
    }

    Recording* to_;
    Site site_;
};

constexpr Recorder Probe::core(Site site) const { return {recording, site}; }
constexpr Recorder Probe::compute(Site site) const { return {recording, site}; }
constexpr Recorder Probe::movement(Site site) const { return {recording, site}; }

}  // namespace sluice::detail
