// Copies a row-major tensor into one whose rows have another length.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace matrices {

SLUICE_USING_NAMES;

// [kernels]
struct ReshapeKernels {
    struct Params {
        TensorMap from;
        TensorMap to;
    };

    SLUICE_BUFFERS(old_row, new_row);
    SLUICE_ARGUMENTS(from, to, first, count);  // This core makes `count` rows of `to`.

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.old_row = Buffer::scratch(p.from.page_stride);
        cb.new_row = Buffer::scratch(p.to.page_stride);
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::from> from(args.from);
        const TensorAccessor<p, &Params::to> to(args.to);
        const auto old_row = scratch_address(cb.old_row);
        const auto new_row = scratch_address(cb.new_row);
        transfer(cb, [=] {  // Ordinary C++. It copies 16 bits at a time, since a transfer would need alignment.
            constexpr std::uint32_t old_size = p.from.row_bytes() / 2;
            constexpr std::uint32_t new_size = p.to.row_bytes() / 2;
            for (const std::uint32_t row : to.pages(args.first, args.count)) {
                for (std::uint32_t i = 0, at = row * new_size; i < new_size; ++i, ++at) {
                    if (i == 0 || at % old_size == 0) {
                        from.read(at / old_size, old_row);
                        l1::read_barrier();
                    }
                    l1::pointer<std::uint16_t>(new_row)[i] = l1::pointer<std::uint16_t>(old_row)[at % old_size];
                }
                to.write(row, new_row);
                l1::write_flush();
            }
        });
    }
};
// [/kernels]

}  // namespace matrices
