// Symbolic execution of a reader's or a writer's helpers. It records their transfers, barriers and steps on channels,
// and checks that each buffer suits the tensor that it moves. It does not run ordinary code, such as the body of
// `produce`.
#pragma once

#include <sluice/check/recorder.hpp>
#include <sluice/kernel/movement/scaler.hpp>
#include <sluice/kernel/movement/tensor_map.hpp>

#include <cstdint>

namespace sluice::detail {

/// The checker's counterpart of `NativeMovement`.
class MovementRecorder : public Recorder {
public:
    using Recorder::Recorder;

    constexpr void moves_blocks(Probe cb, const TensorMap& map, std::uint32_t width) const {
        refuse_if(map.width == 0, Problem::empty_map, cb);
        refuse_if(map.layout != Layout::row_major, Problem::tiled_tensor, cb);
        needs(Buffer::Kind::row_major, cb, true);
        refuse_if(map.dtype != cb.buffer().dtype, Problem::wrong_dtype, cb, tile_bytes(map.dtype), cb.page_bytes());
        to_->content = Content::of_blocks(width);
    }

    constexpr void moves_pages(Probe cb, const TensorMap& map) const {
        refuse_if(map.page_bytes == 0, Problem::empty_map, cb);
        if (map.layout == Layout::tile) {
            return needs_tiles_of(map.dtype, cb);
        }
        refuse_if(cb.buffer().pages == 0, Problem::undeclared, cb);
        refuse_if(cb.buffer().kind != Buffer::Kind::sticks, Problem::stick_for_tile, cb, map.page_bytes,
                  cb.page_bytes());
        const bool aligned = map.alignment == 0 || cb.page_bytes() % map.alignment == 0;
        refuse_if(cb.page_bytes() < map.page_bytes || !aligned, Problem::wrong_page, cb, map.page_stride,
                  cb.page_bytes());
    }

    constexpr void moves_tiles(Probe cb, const TensorMap& map) const {
        refuse_if(map.width == 0, Problem::empty_map, cb);
        needs_tiles_of(map.dtype, cb);
    }

    constexpr void moves_vector(Probe cb, const TensorMap& map) const {
        moves_tiles(cb, map);
        to_->content = Content::of_tiles(hollow_past_row_0);
    }

    constexpr void moves_scaler(Probe cb, ScalerNeed need) const {
        needs(Buffer::Kind::tiles, cb, true);
        const DataType dtype = cb.buffer().dtype;
        refuse_if(dtype != DataType::bfloat16 && dtype != DataType::float32, Problem::scaler_format, cb,
                  tile_bytes(DataType::bfloat16), cb.page_bytes());
        to_->content = Content::of_scaler(need);
    }

    template <class Index, class Fill>
    constexpr void fill(Probe cb, const Index& first, std::uint32_t pages, const Fill& /*fill*/) const {
        access(Verb::fetch, cb, bounds_of(first), pages);
    }

    template <class Store>
    constexpr void store(Probe cb, std::uint32_t pages, const Store& /*store*/) const {
        add(Verb::store, cb, pages);
    }

    template <class Index, class Drain>
    constexpr void drain(Probe cb, const Index& first, std::uint32_t pages, const Drain& /*drain*/) const {
        access(Verb::send, cb, bounds_of(first), pages, take_content());
    }

    template <class Body>
    constexpr void run(const Body& /*body*/) const {}

    constexpr Opaque scratch(Probe cb) const {
        const Trace& trace = to_->trace;
        std::uint8_t& owner = to_->scratch_owners[cb.index];
        refuse_if(cb.buffer().kind != Buffer::Kind::scratch, Problem::not_scratch, cb);
        refuse_if(cb.buffer().pages == 0, Problem::undeclared, cb);
        refuse_if(trace.owners[cb.index][0] != 0 || trace.owners[cb.index][1] != 0, Problem::scratch_flows, cb);
        refuse_if(owner != 0 && owner != trace.kernel + 1, Problem::two_producers, cb);
        owner = static_cast<std::uint8_t>(trace.kernel + 1);
        return {{}, {cb.stand_in(nobody)}};
    }

    template <class Find, class... Others>
    constexpr Opaque find_count(const Find& /*find*/, Probe first, Others... others) const {
        (refuse_if(others.buffer().kind != Buffer::Kind::counts, Problem::not_counts, others), ...);
        (to_->trace.expressions.join_data(first.index, others.index), ...);
        return count_in(first);
    }

    constexpr void store_count(Probe cb, const Opaque& /*count*/) const { add(Verb::store, cb, 1); }

    constexpr void needs_same_pages(Probe from, Probe to) const {
        refuse_if(!has_same_pages(from.buffer(), to.buffer()), Problem::formats_differ, to, from.page_bytes(),
                  to.page_bytes());
    }

    template <class End>
    constexpr void offer(const End& channel, Role role, Probe to, std::uint32_t pages, std::uint32_t slots) const {
        add(Verb::store, to, pages * slots);
        signal(Verb::offer, channel, role, to, pages, slots);
    }

    template <class End>
    constexpr void collect(const End& channel, Probe to) const {
        signal(Verb::collect, channel, Role::none, to, 0, 0);
    }

    template <class End>
    constexpr void deliver(const End& channel, Role role, Probe from, std::uint32_t pages) const {
        add(Verb::load, from, pages);
        signal(Verb::deliver, channel, role, from, pages, nobody);
    }

    template <class End>
    constexpr void deliver_reserved(const End& channel, Probe cb, std::uint32_t pages) const {
        signal(Verb::deliver, channel, Role::both, cb, pages, nobody);
    }

    template <class End>
    constexpr void deliver_with_self(const End& channel, Probe from, Probe to, std::uint32_t pages) const {
        add(Verb::load, from, pages);
        add(Verb::store, to, pages);
        signal(Verb::deliver, channel, Role::both, from, pages, to.index);
    }

    template <class End>
    constexpr void fill_own_slot(const End& /*channel*/, Probe from, Probe /*to*/, std::uint32_t pages) const {
        add(Verb::load, from, pages);
    }

    constexpr void read_barrier() const { to_->trace.add_barrier(Verb::read_barrier, site_); }
    constexpr void write_flush() const { to_->trace.add_barrier(Verb::flush, site_); }
    constexpr void write_barrier() const { write_flush(); }

private:
    /// A channel is known by its first word, which is the argument that `sends()` gives.
    template <class End>
    constexpr void signal(Verb verb, const End& channel, Role role, Probe cb, std::uint32_t pages,
                          std::uint32_t other) const {
        const auto word = static_cast<std::uint8_t>(formula_of(channel.sends()).tokens[0] >> 8U);
        to_->trace.add_signal(verb, {word, role}, cb.index, pages, other, site_);
    }

    constexpr void needs_tiles_of(DataType dtype, Probe cb) const {
        needs(Buffer::Kind::tiles, cb, false);
        refuse_if(dtype != cb.buffer().dtype, Problem::wrong_dtype, cb, tile_bytes(dtype), cb.page_bytes());
    }
};

constexpr MovementRecorder Probe::movement(Site site) const {
    const MovementRecorder engine(recording, site);
    engine.refuse_if(recording->trace.kernel == static_cast<std::uint8_t>(Processor::compute),
                     Problem::moves_in_compute);
    return engine;
}

}  // namespace sluice::detail
