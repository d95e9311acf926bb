// The packers, which bring rows from DEST to L1. Wormhole has four, and Blackhole one that reads up to four rows.
#pragma once

#include <sluice/emulator/coprocessor/counters.hpp>
#include <sluice/emulator/coprocessor/sync.hpp>
#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/stock/pages.hpp>

#include <algorithm>
#include <array>

namespace sluice::detail::emu::stock {

/// One PACR.
class Pack {
public:
    explicit Pack(const Instruction& in) : in_(in), units_(in.units), channels_(in.thread.addresses[packers]) {}

    [[gnu::noinline]] void run() {
        if (in_(2, 2) != 0 || in_.has(7) || in_(13, 2) != 0 || in_(18, 6) != 0 ||
            units_.get(config::rounds_at_random) != 0) {
            in_.refuse("this mode of the packer");
        }
        if (units_.semaphores[dest_semaphore].value == 0 && !in_.has(1) && !in_.has(12)) {
            locate(in_.kernel);
            breach(in_.kernel, Rule::dest_order, "DEST is packed before it is committed; call tile_regs_wait first");
        }
        const u32 chosen = units_.blackhole ? 1 : std::max(in_(8, 4), 1U);
        for (u32 index = 0; index < units_.packer.size(); ++index) {
            if (bit_of(chosen, index)) {
                run_packer(index);
            }
        }
        units_.packing = in_(0, 2) == 0;
        const u32 step = in_.own(own::pack_step, in_(15, 2));
        for (u32 side = 0; side < 2; ++side) {
            const u32 y = bits_of(step, 6 * side, 6);
            step_counter(channels_[side].counters[1], bits_of(y, 0, 4), bit_of(y, 4), bit_of(y, 5));
            step_counter(channels_[side].counters[2], bits_of(step, 12 + 2 * side, 1), false,
                         bit_of(step, 13 + 2 * side));
        }
    }

private:
    static constexpr u32 most_rows = 64;

    Packing packing(u32 words) const {
        const Packing how{units_.code(config::pack_input_format, words),
                          units_.code(config::pack_output_format, words),
                          units_.get(config::packs_unrounded) == 0,
                          units_.get(config::packs_unsigned) != 0,
                          units_.get(config::pack_accumulates, words) != 0,
                          units_.get(config::relu_mode) & 3U,
                          units_.get(config::relu_threshold),
                          units_.get(config::pack_has_exponent_threshold, words) *
                              units_.get(config::pack_exponent_threshold, words)};
        const auto is_integer = [](Code code) {
            return code == Code::int32 || code == Code::uint16 || code == Code::int8;
        };
        const bool reads_wide = units_.get(config::packs_wide_dest) != 0;
        if (element_bits(how.middle) == 0 || element_bits(how.output) == 0 ||
            ((is_integer(how.middle) || is_integer(how.output)) && how.middle != how.output) ||
            (!reads_wide && (how.middle == Code::int32 || how.middle == Code::int8)) ||
            (how.accumulates && how.output != Code::float32 && how.output != Code::bfloat16)) {
            in_.refuse("packing ", code_name(how.middle), " from a ", reads_wide ? 32 : 16, "-bit DEST as ",
                       code_name(how.output), how.accumulates ? ", with accumulation" : "");
        }
        return how;
    }

    void start(u32 index, const Packing& how) const {
        const u32 words = config::packer_words(index);
        u32 address = units_.get(config::pack_address, words) + 1;
        // The top bit of the first packer's address makes the others relative to it.
        if (const u32 first = units_.get(config::pack_address) + 1; index != 0 && first >= sign_bit) {
            address += first;
        }
        const Channel& to = channels_[1];
        const u32 offset = units_.get(config::pack_output_base) + to.y() * units_.get(config::pack_output_y_stride) +
                           to.z() * units_.get(config::pack_output_z_stride) +
                           to.w() * units_.get(config::pack_output_w_stride);
        address += units_.blackhole ? offset / 16 : offset & ~15U;
        const u32 exponents = element_bits(how.output) <= 8 ? units_.get(config::pack_exponent_size, words) : 0;
        units_.packer[index] = {(address + exponents) * 16, address * 16};
    }

    /// Reads DEST, and gives the number of rows.
    u32 gather(u32 index, const Packing& how, u32 width, Row* rows) const {
        const Channel& from = channels_[0];
        const u32 bytes = from.y() * units_.get(config::pack_y_stride) + from.z() * units_.get(config::pack_z_stride) +
                          from.w() * units_.get(config::pack_w_stride);
        const u32 element = bytes >> (element_bits(how.middle) / 16);
        if (element % face_width != 0 || from.x() != 0 || width > (units_.blackhole ? 1 : most_rows) * face_width) {
            in_.refuse("a pack that does not take DEST row by row");
        }
        const u32 first = element / face_width + units_.get(config::pack_dest_offset, index);
        const bool wide = units_.get(config::packs_wide_dest) != 0;
        const bool raw = how.middle == Code::uint16;
        const View view = wide ? (raw ? View::raw_wide : View::float32) : (raw ? View::raw_narrow : View::bfloat16);
        const u32 taken = in_(8, 4) == 0 ? 15 : in_(8, 4);
        u32 count = 0;
        if (!units_.blackhole || (taken == 15 && !in_.has(17))) {
            count = units_.blackhole ? 4 : ceil_div(width, 16U);
            units_.math.load(units_.dest, first, count, view, 0, rows);
        } else {
            for (u32 i = 0; i < 4; ++i) {
                if (bit_of(taken, i)) {
                    units_.math.load(units_.dest, first + (in_.has(17) ? 16 * i : i), 1, view, 0, &rows[count++]);
                }
            }
        }
        for (u32 i = 0; view == View::raw_wide && i < count * face_width; ++i) {
            rows[i / face_width][i % face_width] >>= 16U;
        }
        return count;
    }

    /// A reduce keeps only some columns of some rows of each face.
    void mask_edges(u32 index, Row* rows, u32 count, u32 width) const {
        Packer& packer = units_.packer[index];
        const u32 masks = units_.get(config::edge_rows, bits_of(units_.get(config::edge_sets), 2 * index, 2));
        const u32 blank = units_.get(config::edge_is_infinity) != 0 ? sign_bit | exponent_bits : 0;
        for (u32 row = 0; row < count; ++row) {
            const u32 mask = units_.get(config::edge_mask, bits_of(masks, packer.row % 16 * 2, 2));
            for (u32 i = 0; mask != 0xffff && i < face_width; ++i) {
                rows[row][i] = bit_of(mask, i) ? rows[row][i] : blank;
            }
            packer.column += std::min(width, 16U);
            if (packer.column >= face_width) {
                packer.column -= face_width;
                packer.row = packer.row + 1 == units_.get(config::pack_face_rows, index) ? 0 : packer.row + 1;
            }
        }
    }

    void run_packer(u32 index) const {
        const Packing how = packing(config::packer_words(index));
        if (!units_.packing) {
            start(index, how);
        }
        Packer& packer = units_.packer[index];
        if (const u32 width = channels_[1].x() + 1 - channels_[0].x(); !in_.has(1)) {
            alignas(64) std::array<Row, most_rows> rows;
            const u32 count = gather(index, how, width, rows.data());
            if (in_.has(12)) {
                std::fill_n(rows.data(), count, Row{});
            }
            units_.math.convert(rows.data(), count, how);
            mask_edges(index, rows.data(), count, width);
            if (units_.blackhole && width != face_width) {
                std::for_each_n(rows.data(), count, [&](const Row& row) { write(packer, how, &row, width); });
            } else {
                write(packer, how, rows.data(), units_.blackhole ? count * 16 : width);
            }
        }
        // The last write is filled up to 16 bytes.
        for (const u32 end : {packer.data, is_block(how.output) ? packer.exponents : 0}) {
            if (in_(0, 2) != 0 && end % 16 != 0) {
                std::fill_n(in_.kernel.core->l1 + end % window_bytes, 16 - end % 16, std::byte{0});
            }
        }
    }

    void write(Packer& packer, const Packing& how, const Row* rows, u32 elements) const {
        if (is_block(how.output) && elements % face_width != 0) {
            in_.refuse("packing part of a row of a block float");
        }
        const u32 bytes = elements * element_bits(how.output) / 8;
        units_.math.pack(rows, elements, how, bytes_to_pack(in_.kernel, packer.data, bytes, how.output),
                         in_.kernel.core->l1 + packer.exponents % window_bytes);
        packer.data += bytes;
        packer.exponents += elements / face_width;
    }

    const Instruction& in_;
    Units& units_;
    std::array<Channel, 2>& channels_;
};

}  // namespace sluice::detail::emu::stock
