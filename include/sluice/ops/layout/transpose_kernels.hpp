// The kernels that transpose matrices which lie anywhere in a tensor's elements. No element passes the compute unit, so
// every bit arrives.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/integers.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::ops::layout {

SLUICE_USING_NAMES;

/// Both tensors are row-major, with a row in each page, and count only as their elements in order. The reader turns
/// each block by loads and stores, and the writer lays its rows out for the NoC in the same way.
struct TransposeKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    static constexpr std::uint32_t block_elements = 4096;

    SLUICE_BUFFERS(blocks, reader_stage, writer_stage);
    SLUICE_ARGUMENTS(input, output, rows, cols, block_rows, block_cols, first_block, blocks);

    static constexpr Buffers buffers(const Params& p) {
        const std::uint32_t element = element_bytes(p.input.dtype);
        const Buffer stage = Buffer::scratch(batch_elements * element + (batch_pages + 1) * widest_alignment);
        return {Buffer::sticks(2, block_elements * element), stage, stage};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        const auto stage = scratch_address(cb.reader_stage);
        repeat(cb, args.blocks, [=](auto i) {
            produce(cb.blocks, 1, [=](auto to) {
                const Block block(args, args.first_block + i);
                volatile Element<p>* const turned = l1::pointer<Element<p>>(to);
                std::uint32_t row = 0;
                std::uint32_t col = 0;
                const auto take = [&](std::uint64_t /*place*/, std::uint32_t at, std::uint32_t count) {
                    volatile Element<p>* const from = l1::pointer<Element<p>>(at);
                    for (std::uint32_t k = 0; k < count; ++k) {
                        turned[col * block.rows + row] = Element<p>{from[k]};
                        if (++col == block.cols) {
                            col = 0, ++row;
                        }
                    }
                };
                const std::uint32_t first = block.matrix + block.top * args.cols + block.left;
                for_batches<p.input.width>(first, block.rows, block.cols, args.cols, [&](auto start, auto count) {
                    for_pieces(input, start, count, stage, [](std::uint64_t place, std::uint32_t at, std::uint32_t n) {
                        l1::start_read(place, at, n * sizeof(Element<p>));
                    });
                    l1::read_barrier();
                    for_pieces(input, start, count, stage, take);
                });
                // Stores to L1 are posted. Reading the last one back keeps a push or a transfer from overtaking them.
                [[maybe_unused]] const Element<p> landed = turned[block.rows * block.cols - 1];
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        const auto stage = scratch_address(cb.writer_stage);
        repeat(cb, args.blocks, [=](auto i) {
            consume(cb.blocks, 1, [=](auto from) {
                const Block block(args, args.first_block + i);
                volatile Element<p>* next = l1::pointer<Element<p>>(from);
                const auto give = [&](std::uint64_t place, std::uint32_t at, std::uint32_t count) {
                    volatile Element<p>* const to = l1::pointer<Element<p>>(at);
                    for (std::uint32_t k = 0; k < count; ++k) {
                        to[k] = Element<p>{*next++};
                    }
                    [[maybe_unused]] const Element<p> landed = to[count - 1];
                    l1::start_write(at, place, count * sizeof(Element<p>));
                };
                const std::uint32_t first = block.matrix + block.left * args.rows + block.top;
                for_batches<p.output.width>(first, block.cols, block.rows, args.rows, [&](auto start, auto count) {
                    for_pieces(output, start, count, stage, give);
                    l1::write_flush();
                });
            });
        });
    }

private:
    // What one barrier waits for at most.
    static constexpr std::uint32_t batch_elements = 512;
    static constexpr std::uint32_t batch_pages = 32;
    static constexpr std::uint32_t widest_alignment = 64;

    template <const Params& p>
    using Element = std::conditional_t<element_bytes(p.input.dtype) == 2, std::uint16_t, std::uint32_t>;

    /// A rectangle of one of the input's matrices, whose first element is `matrix`.
    struct Block {
        std::uint32_t matrix, top, left, rows, cols;

        template <class Args>
        Block(const Args& args, std::uint32_t index) {
            const std::uint32_t height = args.rows;
            const std::uint32_t width = args.cols;
            const std::uint32_t across = ceil_div(width, std::uint32_t{args.block_cols});
            const std::uint32_t down = ceil_div(height, std::uint32_t{args.block_rows});
            matrix = index / across / down * height * width;
            top = index / across % down * std::uint32_t{args.block_rows};
            left = index % across * std::uint32_t{args.block_cols};
            rows = least(height - top, std::uint32_t{args.block_rows});
            cols = least(width - left, std::uint32_t{args.block_cols});
        }
    };

    /// Cuts `runs` runs of `length` elements, which start `stride` apart, into batches: `visit(first, count)`.
    template <std::uint32_t Width, class Visit>
    static void for_batches(std::uint32_t first, std::uint32_t runs, std::uint32_t length, std::uint32_t stride,
                            const Visit& visit) {
        constexpr std::uint32_t batch = least(batch_elements, least(Width, batch_elements) * batch_pages);
        if (length == stride) {
            length *= runs, runs = 1;
        }
        for (; runs != 0; --runs, first += stride) {
            for (std::uint32_t done = 0; done < length; done += batch) {
                visit(first + done, least(length - done, batch));
            }
        }
    }

    /// Calls `visit(NoC address, L1 address, elements)` for the part of a batch in each page. The two addresses agree
    /// as the NoC needs them to.
    template <class Tensor, class Visit>
    static void for_pieces(const Tensor& tensor, std::uint32_t first, std::uint32_t count, std::uint32_t stage,
                           const Visit& visit) {
        constexpr std::uint32_t element = element_bytes(Tensor::map.dtype);
        std::uint32_t page = first / Tensor::map.width;
        for (std::uint32_t col = first % Tensor::map.width; count != 0; ++page, col = 0) {
            const std::uint32_t size = least(count, Tensor::map.width - col);
            const std::uint64_t place = tensor.noc_address(page, col * element);
            stage += (static_cast<std::uint32_t>(place) - stage) % Tensor::map.alignment;
            visit(place, stage, size);
            stage += size * element, count -= size;
        }
    }
};

}  // namespace sluice::ops::layout
