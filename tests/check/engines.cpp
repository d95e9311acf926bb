// The contract between the helpers and their two engines. It is compiled as a compute kernel, and never run.
#include <sluice/check/entry.hpp>

#include <concepts>
#include <cstdint>

namespace {

SLUICE_USING_NAMES;
using detail::Arithmetic;
using detail::Problem;

struct Anything {
    template <class... Operands>
    constexpr void operator()(const Operands&... /*operands*/) const {}
};

// clang-format off
template <class Engine, class Cb, class Mode>
concept CoreEngine = std::is_trivially_copyable_v<Engine> &&
        requires(const Engine core, Cb cb, Mode mode, std::uint32_t n, bool flag, Anything body,
                 const std::uint32_t (&table)[2]) {
    core.refuse_if(flag, Problem::none, n);
    core.refuse_if(flag, Problem::none, cb, n, n);
    core.template forbid<Problem::none>(cb);
    core.template needs_no_handle<Anything>();
    core.needs_waited(cb, n);
    core.needs_apart_if(flag, cb, cb);
    core.reserve(cb, n);
    core.push(cb, n);
    core.wait(cb, n);
    core.pop(cb, n);
    core.loop(n, body);
    core.chunks(n, n, body);
    core.chunks(RunTimeRow(n), n, body);
    core.repeat(n, body, mode);
    core.branch(flag, body, body);
    core.arm(body);
    core.needs_some(n, cb);
    { core.lookup(table, n, mode) } -> std::convertible_to<std::uint32_t>;
    { core.load_count(cb) } -> std::convertible_to<std::uint32_t>;
};

template <class Engine, class Cb, class Mode>
concept MovementEngine = CoreEngine<Engine, Cb, Mode> &&
        requires(const Engine core, Cb cb, std::uint32_t n, TensorMap map, detail::ScalerNeed need, Anything body,
                 Channel<Multicast> channel, detail::Role role) {
    core.moves_blocks(cb, map, n);
    core.moves_pages(cb, map);
    core.moves_tiles(cb, map);
    core.moves_vector(cb, map);
    core.moves_scaler(cb, need);
    core.fill(cb, n, n, body);
    core.store(cb, n, body);
    core.drain(cb, n, n, body);
    core.run(body);
    { core.scratch(cb) } -> std::convertible_to<std::uint32_t>;
    core.store_count(cb, core.find_count(body, cb, cb));
    core.needs_same_pages(cb, cb);
    core.offer(channel, role, cb, n, n);
    core.collect(channel, cb);
    core.deliver(channel, role, cb, n);
    core.deliver_reserved(channel, cb, n);
    core.deliver_with_self(channel, cb, cb, n);
    core.fill_own_slot(channel, cb, cb, n);
    core.read_barrier();
    core.write_flush();
    core.write_barrier();
};

template <class Engine, class Cb, class Mode>
concept ComputeEngine = CoreEngine<Engine, Cb, Mode> &&
        requires(const Engine core, Engine moved, Cb cb, std::uint32_t n, detail::ScalerNeed need, MatmulShape step,
                 Anything body) {
    { core.dest_tiles() } -> std::same_as<std::uint32_t>;
    moved.move_to(detail::Site{});
    core.template lend_dest<Dest>(cb, body);
    core.acquire();
    core.hand_over();
    core.release();
    core.pack_init(cb);
    core.pack(n, cb, n);
    core.packer_adds(cb, true);
    core.template pack_rows_init<1, 1>(cb);
    core.template pack_rows<1, 1>(cb, n);
    core.pack_rows_uninit(cb, n);
    core.load_init(cb);
    core.load(cb, n, n);
    core.load_one(cb, n, n);
    core.load_exact(cb, n, n, n, n, NONE);
    core.tilize_init(cb, n, cb);
    core.tilize(cb, n, cb);
    core.tilize_uninit(cb, n, cb);
    core.transpose_init(cb);
    core.transpose(cb, n, n);
    core.template binary_init<Arithmetic::add, NONE>(cb, cb);
    core.template binary<Arithmetic::add, NONE>(cb, n, cb, n, n);
    core.binary_uninit(cb, cb);
    core.needs_scaler(cb, need);
    core.mask(cb, n, n, n, true);
    core.template reduce_init<SUM, REDUCE_ROW>(cb, cb, cb);
    core.template reduce<SUM, REDUCE_ROW>(cb, n, cb, n, n);
    core.row_maxima(cb, n, cb, n, true);
    core.template reduce_resume<SUM, REDUCE_ROW>(cb, cb);
    core.template reduce_uninit<SUM, REDUCE_ROW>(cb, cb, cb);
    core.matmul_init(cb, cb, step);
    core.matmul(cb, n, cb, n, n, step);
    core.matmul_uninit(cb, cb);
    core.template function_init<functions::Add>();
    core.template function<functions::Add>(n, n, detail::Slot{});
    core.template function<functions::AddNumber>(n, n, Number{});
    core.raw_function(n, n, body);
};
// clang-format on

static_assert(CoreEngine<detail::NativeCore, detail::PlainCb, detail::NativeHandle>);
static_assert(CoreEngine<detail::Recorder, detail::Probe, detail::Proving>);
static_assert(MovementEngine<detail::NativeMovement, detail::PlainCb, detail::NativeHandle>);
static_assert(MovementEngine<detail::MovementRecorder, detail::Probe, detail::Proving>);
static_assert(ComputeEngine<detail::NativeCompute, detail::PlainCb, detail::NativeHandle>);
static_assert(ComputeEngine<detail::SparingCompute, detail::PlainCb, detail::NativeHandle>);
static_assert(ComputeEngine<detail::ComputeRecorder, detail::Probe, detail::Proving>);
static_assert(!ComputeEngine<detail::MovementRecorder, detail::Probe, detail::Proving>);

}  // namespace
