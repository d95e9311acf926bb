// What the fuzzer's ops share. Each derives from `Common`.
#pragma once

#include <sluice/check/entry.hpp>
#include <sluice/patterns/running_sum.hpp>

#include <cstdint>

namespace fuzz {

SLUICE_USING_NAMES;

template <Layout Form, DataType Type>
inline constexpr TensorMap map_of = TensorMap::in_dram(Form, Form == Layout::tile ? 128 : 384, Type);
template <Layout Form, DataType Type>
using Accessor = TensorAccessor<map_of<Form, Type>>;

/// Where a tensor's address is among the inputs, or the outputs.
constexpr std::uint32_t place(Layout layout, DataType dtype) {
    return (layout == Layout::tile ? 0 : 4) + static_cast<std::uint32_t>(dtype);
}

/// The buffer as it is after its dtype was set by hand.
constexpr Buffer retyped(Buffer buffer, DataType dtype) {
    buffer.dtype = dtype;
    return buffer;
}

inline constexpr std::uint32_t table[] = {2, 0, 3};

template <bool Fp32Dest, bool FullSync>
struct Common {
    struct Params {};
    SLUICE_BUFFERS(b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12, b13, b14, b15, b16, b17, b18, b19);
    SLUICE_ARGUMENTS(op, n, m, first_page, first_block, (std::uint32_t[8])inputs, (std::uint32_t[8])outputs);

    static constexpr Arguments<ValueRange> ranges(const Params& /*p*/) {
        Arguments<ValueRange> range;
        range.n = range.m = ValueRange::at_most(100'000);
        return range;
    }

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {Fp32Dest, FullSync}; }
};

}  // namespace fuzz
