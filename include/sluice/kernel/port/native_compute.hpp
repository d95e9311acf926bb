// The steps of the compute kernel, in the engine of native.hpp.
#pragma once

#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/functions/number.hpp>
#include <sluice/kernel/movement/padding.hpp>
#include <sluice/kernel/port/native.hpp>
#include <sluice/kernel/port/port.hpp>
#include <sluice/kernel/port/setup.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

#if SLUICE_COMPUTE_KERNEL

struct SparingCompute;

struct NativeCompute : NativeCore {
    static constexpr std::uint32_t dest_tiles() { return port::dest_tiles; }

    /// Calls the body of `in_dest` with its `Dest`.
    template <template <class> class Dest, class Cb, class Body>
    SLUICE_INLINE static void lend_dest(Cb /*out*/, const Body& body) {
        using Engine = std::conditional_t<Cb::is_declared, SparingCompute, NativeCompute>;
        body(Dest<Engine>(Engine{}));
    }

    /// The steps that follow belong to another line.
    SLUICE_INLINE static void move_to(Site site) { port::called_from(site); }

    template <class In, class Out>
    SLUICE_INLINE static void start(In in, Out out) {
        Setup<In> setup;
        setup.assume(in, out);
        port::start(in.id(), in.id(), out.id());
        if constexpr (Out::is_declared) {
            port::remap_dest();
        }
    }

    template <class Out>
    SLUICE_INLINE static void pack_init(Out out) {
        Setup<Out>().packer(out);
    }

    SLUICE_INLINE static void acquire() { port::acquire_dest(); }
    SLUICE_INLINE static void hand_over() { port::hand_dest_to_packer(); }
    SLUICE_INLINE static void release() { port::release_dest(); }
    template <class Out>
    SLUICE_INLINE static void pack(std::uint32_t slot, Out out, std::uint32_t tile) {
        port::pack(slot, out.id(), tile);
    }

    /// While `on`, a pack adds to the page's contents.
    template <class Out>
    SLUICE_INLINE static void packer_adds(Out /*out*/, bool on) {
        const Setup<Out> setup;
        port::packer_adds(on);
    }

    template <class In>
    SLUICE_INLINE static void load_init(In in) {
        Setup<In> setup;
        setup.source_a(in);
        port::load_init(in.id());
    }
    template <class In>
    SLUICE_INLINE static void load(In in, std::uint32_t tile, std::uint32_t slot) {
        port::load(in.id(), tile, slot);
    }
    /// As `load`, of one tile whose index may arrive at run time.
    template <class In>
    SLUICE_INLINE static void load_one(In in, std::uint32_t tile, std::uint32_t slot) {
        load(in, tile, slot);
    }

    /// Loads `count` tiles that lie `step` apart, and keeps their NaNs. It makes its own init. `kind` is the broadcast
    /// that they are meant for.
    template <class In>
    SLUICE_INLINE static void load_exact(In in, std::uint32_t tile, std::uint32_t step, std::uint32_t slot,
                                         std::uint32_t count, Broadcast /*kind*/) {
        const Loading way = port::goes_to_dest(in.id()) ? Loading::to_dest : Loading::by_move;
        if (!In::is_declared || ready_to_load != way) {
            load_init(in);
            port::move_without_adding(4);
        } else {
            Setup<In>().source_a(in);
        }
        ready_to_load = way;
        port::move_as_tf32<true>();
        for (std::uint32_t i = 0; i < count; ++i) {
            load(in, tile + i * step, slot + i);
        }
        port::move_as_tf32<false>();
    }

    template <class In, class Out>
    SLUICE_INLINE static void tilize_init(In in, std::uint32_t width, Out out) {
        Setup<In> setup;
        setup.source_a(in);
        if (port::tilize_uses_b(in.id(), width, out.id())) {
            setup.source_b(in);
        }
        setup.packer(out);
        port::tilize_init<Out::is_declared>(in.id(), width, out.id());
        if (port::has_format(out.id(), DataFormat::Float32)) {  // which can hold a NaN
            port::move_without_adding(port::on_blackhole ? 1 : 4);
            port::move_as_tf32<true>();
        }
    }
    template <class In, class Out>
    SLUICE_INLINE static void tilize(In in, std::uint32_t width, Out out) {
        port::tilize(in.id(), width, out.id());
    }
    template <class In, class Out>
    SLUICE_INLINE static void tilize_uninit(In in, std::uint32_t width, Out out) {
        const Setup<In> setup;
        if (port::has_format(out.id(), DataFormat::Float32)) {
            port::move_as_tf32<false>();
        }
        port::tilize_uninit(in.id(), width, out.id());
    }

    /// The results take one of `Parts` equal parts of DEST.
    template <std::uint32_t Width, std::uint32_t Parts, class Out>
    SLUICE_INLINE static void pack_rows_init(Out out) {
        Setup<Out> setup;
        setup.packer(out);
        port::pack_rows_init<largest_divisor(Width, dest_tiles() / Parts), Width, Out::is_declared>(out.id());
    }
    template <std::uint32_t Width, std::uint32_t Parts, class Out>
    SLUICE_INLINE static void pack_rows(Out out, std::uint32_t block) {
        port::pack_rows<largest_divisor(Width, dest_tiles() / Parts), Width>(out.id(), block);
    }
    template <class Out>
    SLUICE_INLINE static void pack_rows_uninit(Out out, std::uint32_t width) {
        const Setup<Out> setup;
        port::pack_rows_uninit(out.id(), width);
    }

    template <class Scaler, class Need>
    SLUICE_INLINE static void needs_scaler(Scaler /*scaler*/, Need /*need*/) {}
    template <ReduceOp Op, ReduceAxis Axis, class In, class Scaler, class Out>
    SLUICE_INLINE static void reduce_init(In in, Scaler scaler, Out out) {
        Setup<In> setup;
        if constexpr (port::scaler_in_a<Op, Axis>) {
            setup.source_a(scaler);
            setup.source_b(in);
        } else {
            setup.source_a(in);
            setup.source_b(scaler);
        }
        setup.packer(out);
        port::reduce_init<Op, Axis>(in.id(), scaler.id(), out.id());
        if constexpr (port::scaler_in_a<Op, Axis>) {
            port::widen_sources<true>(scaler.id(), in.id());
        }
    }
    template <ReduceOp Op, ReduceAxis Axis, class In, class Scaler>
    SLUICE_INLINE static void reduce(In in, std::uint32_t tile, Scaler scaler, std::uint32_t scaler_tile,
                                     std::uint32_t slot) {
        port::reduce<Op, Axis>(in.id(), tile, scaler.id(), scaler_tile, slot);
    }
    /// `reduce<MAX, REDUCE_ROW>`. With `more`, another tile follows into the same slot, and the result is not ready.
    template <class In, class Scaler>
    SLUICE_INLINE static void row_maxima(In in, std::uint32_t tile, Scaler scaler, std::uint32_t slot, bool more) {
        port::row_maxima(in.id(), tile, scaler.id(), slot, more);
    }
    /// Readies a reduce for its next result, after the vector unit has worked on one.
    template <ReduceOp Op, ReduceAxis Axis, class In, class Scaler>
    SLUICE_INLINE static void reduce_resume(In in, Scaler scaler) {
        port::reduce_resume<Op, Axis>(in.id(), scaler.id());
    }
    template <ReduceOp Op, ReduceAxis Axis, class In, class Scaler, class Out>
    SLUICE_INLINE static void reduce_uninit(In in, [[maybe_unused]] Scaler scaler, Out out) {
        const Setup<In> setup;
        if constexpr (port::scaler_in_a<Op, Axis>) {
            port::widen_sources<false>(scaler.id(), in.id());
        }
        port::reduce_uninit<Axis>(in.id(), out.id());
    }

    template <class In>
    SLUICE_INLINE static void mask(In in, std::uint32_t tile, std::uint32_t height, std::uint32_t width, bool zero) {
        const DataType dtype = port::dtype_of(in.id());
        port::edit_tile(in.id(), tile,
                        [=](std::uint32_t address) { fill_padding(address, dtype, height, width, zero); });
    }

    template <Arithmetic Op, Broadcast Kind, class A, class B>
    SLUICE_INLINE static void binary_init(A a, B b) {
        Setup<A> setup;
        setup.source_a(a);
        setup.source_b(b);
        port::binary_init<Op, Kind>(a.id(), b.id());
        port::widen_sources<true>(a.id(), b.id());
    }
    template <class A, class B>
    SLUICE_INLINE static void binary_uninit(A a, B b) {
        const Setup<A> setup;
        port::widen_sources<false>(a.id(), b.id());
    }
    template <Arithmetic Op, Broadcast Kind, class A, class B>
    SLUICE_INLINE static void binary(A a, std::uint32_t tile_a, B b, std::uint32_t tile_b, std::uint32_t slot) {
        port::binary<Op, Kind>(a.id(), tile_a, b.id(), tile_b, slot);
    }

    template <class In>
    SLUICE_INLINE static void transpose_init(In in) {
        Setup<In> setup;
        setup.source_a(in);
        port::transpose_init(in.id());
    }
    template <class In>
    SLUICE_INLINE static void transpose(In in, std::uint32_t tile, std::uint32_t slot) {
        port::transpose(in.id(), tile, slot);
    }

    template <class A, class B>
    SLUICE_INLINE static void matmul_init(A a, B b, MatmulShape step) {
        Setup<A> setup;
        setup.source_a(b);  // the matrix unit multiplies source B by source A
        setup.source_b(a);
        port::matmul_init(a.id(), b.id(), step);
        port::widen_sources<true>(b.id(), a.id());
    }
    template <class A, class B>
    SLUICE_INLINE static void matmul_uninit(A a, B b) {
        binary_uninit(b, a);
    }
    template <class A, class B>
    SLUICE_INLINE static void matmul(A a, std::uint32_t tile_a, B b, std::uint32_t tile_b, std::uint32_t slot,
                                     MatmulShape step) {
        port::matmul(a.id(), tile_a, b.id(), tile_b, slot, step);
    }

    template <class Function>
    SLUICE_INLINE static void function_init() {
        ready_function = nullptr;
        init_of<Function>();
    }
    /// Applies a vector function to `count` tiles from `slot` on. Each operand is a `Slot` or a `Number`.
    template <class Function, class... Operands>
    SLUICE_INLINE static void function(std::uint32_t slot, std::uint32_t count, Operands... operands) {
        for (std::uint32_t i = 0; i < count; ++i) {
            call_of<Function>(slot + i, word_for(operands, i)...);
        }
    }

    /// The same for raw calls of the user's, after which no init can be trusted.
    template <class Raw>
    SLUICE_INLINE static void raw_function(std::uint32_t slot, std::uint32_t count, const Raw& raw) {
        for (std::uint32_t i = 0; i < count; ++i) {
            raw(slot + i);
        }
        forget_inits();
    }

protected:
    template <class Function>
    SLUICE_DETAIL_SHARED static void init_of() {
        Function::init();
    }

private:
    template <class Function, class... Words>
    SLUICE_DETAIL_SHARED static void call_of(Words... words) {
        Function::call(words...);
    }

    SLUICE_INLINE static std::uint32_t word_for(Slot tile, std::uint32_t i) { return tile.index + i * tile.step; }
    SLUICE_INLINE static std::uint32_t word_for(Number n, std::uint32_t /*i*/) { return bits_of(n); }
};

/// The engine of `in_dest` in an op, where no raw call comes between its steps: it skips an init that still holds.
struct SparingCompute : NativeCompute {
    template <class In>
    SLUICE_INLINE static void load_init(In in) {
        std::uint8_t format = formats_now.source_a;
        if (ready_to_load != Loading::plainly || in.switches(format)) {
            NativeCompute::load_init(in);
            ready_to_load = Loading::plainly;
        }
    }

    /// Only a function of several tiles is likely to come again with nothing but loads between.
    template <class Function>
    SLUICE_INLINE static void function_init() {
        if constexpr (Function::arity == 1) {
            NativeCompute::function_init<Function>();
        } else if (ready_function != &mark_of<Function>) {
            init_of<Function>();
            ready_function = &mark_of<Function>;
        }
    }
};

#else

struct NativeCompute;

#endif

}  // namespace sluice::detail
