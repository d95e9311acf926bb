// `proves` in a host's compilation. With REFUSED defined, this must not compile.
#include <sluice/check/proves.hpp>
#include <sluice/kernel.hpp>

#include <cstdint>

namespace {

SLUICE_USING_NAMES;

struct CopyRows {
    struct Params {
        TensorMap input;
    };
    SLUICE_BUFFERS(rows);
    SLUICE_ARGUMENTS(input, output, blocks);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::row_major(4)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.blocks, [=](auto i) { read_sticks(cb.rows, tiles_in(p.input.width), input, i * 32); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> output(args.output);
        repeat(cb, args.blocks, [=](auto i) { write_sticks(cb.rows, tiles_in(p.input.width), output, i * 32); });
    }
};

// [proves]
constexpr CopyRows::Params narrow{TensorMap::in_dram(Layout::row_major, 64)};
static_assert(proves<CopyRows, narrow>);
// [/proves]

constexpr CopyRows::Params wide{TensorMap::in_dram(Layout::row_major, 256)};
static_assert(!proves<CopyRows, wide>);
constexpr bool wide_is_safe = proves<CopyRows, wide>;
static_assert(!wide_is_safe);

struct OptedOut : CopyRows {
    SLUICE_UNPROVED("to show that it then counts as unproved");
};
static_assert(!proves<OptedOut, narrow>);

#ifdef REFUSED
static_assert(proves<CopyRows, wide>);
#endif

}  // namespace
