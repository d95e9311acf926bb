// A tensor's placement, as tt-metal's host writes it into the compile-time arguments.
#pragma once

/// The arguments are flags and the aligned page size. A sharded tensor adds its rank, its number of banks, its shape
/// and its shard's in pages, and the banks' NoC coordinates, two to a word.
template <size_t Offset, size_t CommonOffset = 0>
struct TensorAccessorArgs {
    static constexpr uint32_t flags = get_compile_time_arg_val(Offset);
    static_assert(flags < 4, "the emulator's TensorAccessorArgs must all be compile-time arguments");

    static constexpr bool is_sharded = (flags & 1U) != 0;
    static constexpr bool is_dram = (flags & 2U) != 0;
    static constexpr uint32_t AlignedPageSize = get_compile_time_arg_val(Offset + 1);
    static constexpr uint32_t RankCT = is_sharded ? kernel_compile_time_args[Offset + 2] : 0;
    static constexpr uint32_t NumBanksCT = is_sharded ? kernel_compile_time_args[Offset + 3] : 0;
    static_assert(NumBanksCT <= 0xffff, "the emulator's TensorAccessor deals shards to banks in turn only");

    static constexpr uint32_t tensor_side(uint32_t i) { return kernel_compile_time_args[Offset + 4 + i]; }
    static constexpr uint32_t shard_side(uint32_t i) { return tensor_side(RankCT + i); }
    static constexpr uint32_t bank_xy(uint32_t bank) {
        return shard_side(RankCT + bank / 2) >> (bank % 2 * 16) & 0xffffU;
    }

    static constexpr uint32_t get_aligned_page_size() { return AlignedPageSize; }
    static constexpr uint32_t num_compile_time_args() { return is_sharded ? 4 + 2 * RankCT + (NumBanksCT + 1) / 2 : 2; }
    static constexpr uint32_t next_compile_time_args_offset() { return Offset + num_compile_time_args(); }
    static constexpr uint32_t num_common_runtime_args() { return 0; }
    static constexpr uint32_t next_common_runtime_args_offset() { return CommonOffset; }
};

namespace tensor_accessor {

/// A `Program` has no common arguments, so the address is among the kernel's own run-time arguments.
template <uint32_t Offset, uint32_t AddressByteOffset>
struct TensorBindingToken {
    using args_t = TensorAccessorArgs<Offset>;
    static constexpr args_t args{};
};

}  // namespace tensor_accessor
