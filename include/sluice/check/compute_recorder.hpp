// Symbolic execution of the compute helpers. Besides recording their use of buffers, it checks the typestate of the
// compute units: each step has its init and its formats, and uses only slots of DEST that were loaded.
#pragma once

#include <sluice/check/recorder.hpp>
#include <sluice/kernel/functions/built_in.hpp>
#include <sluice/kernel/movement/scaler.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

template <class Function, class = void>
inline constexpr bool is_built_in = false;
template <class Function>
inline constexpr bool is_built_in<Function, typename Function::IsBuiltIn> = true;

/// The checker's counterpart of `NativeCompute`. It keeps the units' abstract state in a `Units`.
class ComputeRecorder : public Recorder {
public:
    using Recorder::Recorder;

    constexpr std::uint32_t dest_tiles() const { return to_->config.dest_tiles(); }

    template <template <class> class Dest, class Body>
    constexpr void lend_dest(Probe /*out*/, const Body& body) const {
        if (to_->enters(site_)) {
            body(Dest<ComputeRecorder>(*this));
        }
    }

    constexpr void move_to(Site site) { site_ = site; }

    constexpr void pack_init(Probe out) const {
        needs_free_dest();
        set(Units::packer(format(out)));
    }

    constexpr void acquire() const {
        needs_free_dest();
        to_->dest_taken = true;
        to_->acquired_at = to_->trace.size;
        to_->reduced = false;
        to_->pass = 0;
    }
    constexpr void hand_over() const {}
    constexpr void release() const {
        to_->dest_taken = false;
        set(Units::none_loaded());
    }

    /// Tiles are packed from slot 0 on.
    constexpr void pack(std::uint32_t slot, Probe out, std::uint32_t tile) const {
        needs(Buffer::Kind::tiles, out, false);
        packs(out, slot + 1,
              Units::packing(to_->reduced ? Units::reduced_tiles : Units::whole_tiles) | Units::block(0));
        to_->made_from = to_->content.kind() == Content::tile ? to_->made_from : to_->acquired_at;
        to_->content = Content::of_tiles();
        add(Verb::store, out, tile + 1);
    }

    constexpr void packer_adds(Probe out, bool on) const {
        refuse_if(on && format_of(out.buffer().dtype).shares_exponent, Problem::sum_in_block_format, out);
    }

    constexpr void load_init(Probe in) const { set(copying(in)); }
    constexpr void load(Probe in, std::uint32_t tile, std::uint32_t slot) const {
        unpack(in, copying(in), false);
        add(Verb::load, in, tile + 1, 0, Content::operand());
        write(first_of_passes(slot), slot, holds_floats(in));
    }
    template <class Index>
    constexpr void load_one(Probe in, const Index& tile, std::uint32_t slot) const {
        unpack(in, copying(in), false);
        access(Verb::load, in, bounds_of(tile), 1, Content::operand());
        write(slot, slot, holds_floats(in));
    }

    template <class Index>
    constexpr void load_exact(Probe in, const Index& tile, std::uint32_t step, std::uint32_t slot, std::uint32_t count,
                              Broadcast kind) const {
        refuse_if(!to_->config.fp32_dest, Problem::exact_in_narrow_dest, in);
        set(Units::step(0) | Units::source_a(format(in)));
        unpack(in, Units::source_a(format(in)), false);
        access(Verb::load, in, bounds_of(tile), (count - 1) * step + 1, content_for(kind));
        write(slot, slot + count - 1, holds_floats(in));
    }

    constexpr void tilize_init(Probe in, std::uint32_t width, Probe out) const {
        needs_free_dest();
        set(tilizing(in, width) | Units::packer(format(out)));
    }
    constexpr void tilize(Probe in, std::uint32_t width, Probe out) const {
        needs_free_dest();
        needs(Buffer::Kind::row_major, in, true);
        needs(Buffer::Kind::tiles, out, false);
        refuse_if(holds_floats(in) != holds_floats(out), Problem::integer_conversion, out);
        needs_room_in_dest(in);
        need(tilizing(in, width), in);
        packs(out, 0, Units::packing(Units::whole_tiles));
        add(Verb::load, in, width, 0, Content::of_blocks(width));
        add(Verb::store, out, width);
    }
    constexpr void tilize_uninit(Probe /*in*/, std::uint32_t /*width*/, Probe /*out*/) const {
        set(Units::step(0) | Units::block(0));
    }

    template <std::uint32_t Width, std::uint32_t Parts>
    constexpr void pack_rows_init(Probe out) const {
        pack_init(out);
        set(Units::packing(Units::rows) | Units::block(Width));
    }
    template <std::uint32_t Width, std::uint32_t Parts>
    constexpr void pack_rows(Probe out, std::uint32_t /*block*/) const {
        needs(Buffer::Kind::row_major, out, true);
        packs(out, largest_divisor(Width, dest_tiles() / Parts), Units::packing(Units::rows) | Units::block(Width));
        to_->content = Content::of_blocks(Width);
        add(Verb::store, out, Width);
    }
    constexpr void pack_rows_uninit(Probe /*out*/, std::uint32_t /*width*/) const {
        set(Units::packing(Units::whole_tiles) | Units::block(0));
    }

    constexpr void needs_scaler(Probe scaler, ScalerNeed need) const {
        add(Verb::load, scaler, need.tiles(), 0, Content::of_scaler(need));
    }

    template <ReduceOp Op, ReduceAxis Axis>
    constexpr void reduce_init(Probe in, Probe scaler, Probe out) const {
        set(two_sources(reduce_step(Op, Axis), in, scaler) | Units::packer(format(out)) |
            Units::packing(Units::reduced_tiles));
    }
    template <ReduceOp Op, ReduceAxis Axis>
    constexpr void reduce(Probe in, std::uint32_t tile, Probe scaler, std::uint32_t scaler_tile,
                          std::uint32_t slot) const {
        const unsigned hollowed =
            (Axis == REDUCE_COL ? 0 : hollow_past_column_0) | (Axis == REDUCE_ROW ? 0 : hollow_past_row_0);
        unpack_both(reduce_step(Op, Axis), in, scaler);
        add(Verb::load, in, tile + 1, 0, Content::operand(hollowed));
        add(Verb::load, scaler, scaler_tile + 1);
        write(first_of_passes(slot), slot);
        to_->reduced = true;
    }
    constexpr void row_maxima(Probe in, std::uint32_t tile, Probe scaler, std::uint32_t slot, bool /*more*/) const {
        reduce<MAX, REDUCE_ROW>(in, tile, scaler, 0, slot);
    }
    template <ReduceOp Op, ReduceAxis Axis>
    constexpr void reduce_resume(Probe /*in*/, Probe /*scaler*/) const {
        if (to_->units.has(Units::step(paused))) {
            set(Units::step(summing_rows));
        }
    }
    template <ReduceOp Op, ReduceAxis Axis>
    constexpr void reduce_uninit(Probe /*in*/, Probe /*scaler*/, Probe /*out*/) const {
        set(Units::step(0) | Units::packing(Units::whole_tiles));
    }

    /// The reduce that follows reads the same tile, and speaks for both.
    constexpr void mask(Probe /*in*/, std::uint32_t /*tile*/, std::uint32_t /*height*/, std::uint32_t /*width*/,
                        bool /*zero*/) const {}

    template <Arithmetic Op, Broadcast Kind>
    constexpr void binary_init(Probe a, Probe b) const {
        set(two_sources(binary_step(Op, Kind), a, b));
    }
    constexpr void binary_uninit(Probe /*a*/, Probe /*b*/) const { set(Units::step(0)); }
    template <Arithmetic Op, Broadcast Kind>
    constexpr void binary(Probe a, std::uint32_t tile_a, Probe b, std::uint32_t tile_b, std::uint32_t slot) const {
        unpack_both(binary_step(Op, Kind), a, b);
        add(Verb::load, a, tile_a + 1, 0, Content::operand());
        add(Verb::load, b, tile_b + 1, 0, content_for(Kind));
        write(first_of_passes(slot), slot);
    }

    constexpr void transpose_init(Probe in) const { set(Units::step(transposing) | Units::source_a(format(in))); }
    constexpr void transpose(Probe in, std::uint32_t tile, std::uint32_t slot) const {
        unpack(in, Units::step(transposing) | Units::source_a(format(in)), true);
        add(Verb::load, in, tile + 1, 0, Content::operand(hollow_nowhere, true));
        write(first_of_passes(slot), slot);
    }

    constexpr void matmul_init(Probe a, Probe b, MatmulShape /*step*/) const { set(two_sources(multiplying, a, b)); }
    constexpr void matmul_uninit(Probe a, Probe b) const { binary_uninit(a, b); }
    constexpr void matmul(Probe a, std::uint32_t tile_a, Probe b, std::uint32_t tile_b, std::uint32_t slot,
                          MatmulShape step) const {
        unpack_both(multiplying, a, b);
        add(Verb::load, a, tile_a + (step.rows - 1) * step.inner + 1);
        add(Verb::load, b, tile_b + step.cols);
        write(first_of_passes(slot), slot + step.rows * step.cols - 1);
    }

    /// The vector unit's programs share the replay buffer with those of a product and of a row's sum.
    template <class Function>
    constexpr void function_init() const {
        if (to_->units.has(Units::step(summing_rows))) {
            set(Units::step(paused));
        } else if (to_->units.has(Units::step(multiplying))) {
            set(Units::step(0));
        }
    }

    template <class Function, class... Operands>
    constexpr void function(std::uint32_t slot, std::uint32_t count, Operands... operands) const {
        const std::uint32_t own = slots(slot, slot + count - 1);
        const std::uint32_t others = (0U | ... | read(operands, count));
        if (!is_built_in<Function> || std::is_same_v<Function, functions::Fill>) {
            return make(own, false, false);
        }
        read(Slot{slot}, count);
        if (std::is_same_v<Function, functions::Where>) {
            return make(own, (to_->float_slots & others) != 0, (to_->integer_slots & others) != 0);
        }
        refuse_if((to_->integer_slots & (own | others)) != 0, Problem::integer_function);
        make(own, true, false);
    }

    /// Code of the user's may be a fill or a cast, so its slots need no load, and may then hold anything.
    template <class Raw>
    constexpr void raw_function(std::uint32_t slot, std::uint32_t count, const Raw& /*raw*/) const {
        needs_no_handle<Raw>();
        function_init<Raw>();
        make(slots(slot, slot + count - 1), false, false);
    }

private:
    enum StepCode : std::uint8_t {
        loading = 1,
        tilizing_rows,
        transposing,
        multiplying,
        summing_rows,
        paused,
        first_reduce = 16,
        first_binary = 32
    };

    static constexpr Units::Bits reduce_step(ReduceOp op, ReduceAxis axis) {
        const Units::Bits other = first_reduce + (op == MAX ? 4U : 0U) + static_cast<unsigned>(axis);
        return op != MAX && axis == REDUCE_ROW ? Units::Bits{summing_rows} : other;
    }
    static constexpr Units::Bits binary_step(Arithmetic op, Broadcast kind) {
        return first_binary + static_cast<unsigned>(op) * 4 + static_cast<unsigned>(kind);
    }

    static constexpr Content content_for(Broadcast kind) {
        const unsigned needed = kind == COL ? hollow_past_row_0 : (kind == ROW ? hollow_past_column_0 : 0);
        return kind == NONE ? Content::operand() : Content::broadcast(needed);
    }

    static constexpr Units::Bits format(Probe cb) { return format_tag(cb.buffer()) + 1U; }
    static constexpr Units::Settings copying(Probe in) { return Units::step(loading) | Units::source_a(format(in)); }
    static constexpr Units::Settings tilizing(Probe in, std::uint32_t width) {
        return Units::step(tilizing_rows) | Units::source_a(format(in)) | Units::block(width);
    }
    static constexpr Units::Settings two_sources(Units::Bits step, Probe a, Probe b) {
        return Units::step(step) | Units::source_a(format(a)) | Units::source_b(format(b));
    }

    constexpr void set(Units::Settings settings) const { to_->units.set(settings); }
    constexpr void need(Units::Settings settings, Probe cb) const { refuse_unmet(to_->units.unmet(settings), cb); }
    constexpr void needs_free_dest() const { refuse_if(to_->dest_taken, Problem::dest_taken); }

    /// A bit for each slot from `first` to `last`.
    constexpr std::uint32_t slots(std::uint32_t first, std::uint32_t last) const {
        refuse_if(last >= dest_tiles(), Problem::dest_overflow, last, dest_tiles());
        return last >= dest_tiles() || first > last ? 0 : (2U << last) - (1U << first);
    }

    /// A helper's loop runs only its last pass here, which stands for the slots of the passes before it too.
    constexpr std::uint32_t first_of_passes(std::uint32_t slot) const { return slot - least(slot, to_->pass); }

    constexpr void make(std::uint32_t which, bool floats, bool integers) const {
        set(Units::loaded(which));
        to_->float_slots = floats ? to_->float_slots | which : to_->float_slots & ~which;
        to_->integer_slots = integers ? to_->integer_slots | which : to_->integer_slots & ~which;
    }

    constexpr void write(std::uint32_t first, std::uint32_t last, bool floats = true) const {
        make(slots(first, last), floats, !floats);
    }

    /// Returns the slots that an operand takes.
    constexpr std::uint32_t read(Slot tile, std::uint32_t count) const {
        const std::uint32_t which = slots(tile.index, tile.index + (count - 1) * tile.step);
        need(Units::loaded(which), {to_, nobody});
        return which;
    }
    static constexpr std::uint32_t read(Number /*number*/, std::uint32_t /*count*/) { return 0; }

    static constexpr bool holds_floats(Probe cb) { return format_of(cb.buffer().dtype).is_float; }

    constexpr void needs_room_in_dest(Probe cb) const {
        if (!holds_floats(cb) || cb.buffer().is_exact) {
            refuse_if(cb.buffer().dtype == DataType::uint16, Problem::narrow_integers, cb);
            refuse_if(!to_->config.fp32_dest, Problem::needs_fp32_dest, cb);
        }
    }

    constexpr void unpack(Probe cb, Units::Settings settings, bool by_matrix_unit) const {
        needs(Buffer::Kind::tiles, cb, false);
        if (by_matrix_unit) {
            refuse_if(cb.buffer().is_exact, Problem::needs_source_register, cb);
            refuse_if(!holds_floats(cb), Problem::integer_arithmetic, cb);
        }
        needs_room_in_dest(cb);
        need(settings, cb);
    }

    constexpr void unpack_both(Units::Bits step, Probe a, Probe b) const {
        unpack(a, Units::step(step) | Units::source_a(format(a)), true);
        unpack(b, Units::source_b(format(b)), true);
    }

    /// The packer reads the first `tiles` tiles of DEST.
    constexpr void packs(Probe out, std::uint32_t tiles, Units::Settings settings) const {
        need(settings | Units::packer(format(out)), out);
        const std::uint32_t packed = tiles == 0 ? 0 : read(Slot{0}, tiles);
        refuse_if((packed & (holds_floats(out) ? to_->integer_slots : to_->float_slots)) != 0,
                  Problem::integer_conversion, out);
        if (!holds_floats(out)) {
            needs_room_in_dest(out);
        }
    }
};

constexpr ComputeRecorder Probe::compute(Site site) const {
    const ComputeRecorder engine(recording, site);
    engine.refuse_if(recording->trace.kernel != static_cast<std::uint8_t>(Processor::compute),
                     Problem::computes_elsewhere);
    return engine;
}

}  // namespace sluice::detail
