// The two unpackers, which bring rows from L1 to SrcA, SrcB or DEST.
#pragma once

#include <sluice/emulator/coprocessor/counters.hpp>
#include <sluice/emulator/stock/pages.hpp>

#include <algorithm>
#include <array>

namespace sluice::detail::emu::stock {

/// One UNPACR.
class Unpack {
public:
    explicit Unpack(const Instruction& in)
        : in_(in),
          units_(in.units),
          which_(in(23, 1)),
          words_(config::unpacker_words(units_.blackhole, which_)),
          // Wormhole's libraries write zeros to SrcA in any context, only to reset the unpacker.
          context_((bits_of(in.own(own::unpack_contexts), 8 * which_, 4) + in(10, 3)) % (in.has(4) ? 2 : 8)),
          channels_(in.thread.addresses[which_]),
          input_(units_.code(config::tile_format, words_)),
          output_(units_.code(config::unpack_output_format, words_)),
          to_dest_(which_ == 0 && bit_of(get(config::unpacks_to_dest), context_)) {}

    void run() {
        check_covered();
        Source& source = units_.sources[which_];
        const u32 count = channels_[1].x() + 1 - channels_[0].x();
        u32 target = first_target();
        if (!to_dest_ && count % face_width == 0 && target % face_width == 0 && get(config::unpack_transposes) == 0 &&
            target / face_width + count / face_width <= source_rows) {
            fetch(0, count, &source.banks[source.written][target / face_width]);
        } else {
            alignas(64) std::array<Row, source_rows> rows;
            constexpr u32 most = source_rows * face_width;
            for (u32 done = 0; done < count; done += most, target += most) {
                fetch(done, std::min(most, count - done), rows.data());
                to_dest_ ? put_in_dest(rows.data(), std::min(most, count - done), target)
                         : put_in_source(rows.data(), std::min(most, count - done), target);
            }
        }
        for (u32 i = 0; i < 4; ++i) {
            channels_[i / 2].counters[2 - i % 2].value += in_(15 + 2 * i, 2);
        }
        if (in_.has(6)) {
            hand_to_matrix_unit(units_, which_);
        }
    }

private:
    [[gnu::always_inline]] u32 get(const Field& field, u32 further = 0) const {
        return units_.get(field, words_ + further);
    }

    void check_covered() const {
        if (in_(1, 3) != 0 || in_.has(5) || !in_.has(7) || in_(8, 2) != 0 || in_.has(13) || context_ > 1 ||
            get(config::unpack_rarities) != 0 || get(config::unpack_forces_exponent) != 0 ||
            get(config::unpack_moves_on) != 0 || channels_[1].x() < channels_[0].x() ||
            (which_ == 0 && !to_dest_ && in_.own(own::rows_follow_address) == 0)) {
            in_.refuse("this mode of the unpacker");
        }
        const bool narrows = input_ == Code::float32 && (output_ == Code::tf32 || output_ == Code::bfloat16);
        const bool too_wide = !to_dest_ && !in_.has(4) && (output_ == Code::float32 || output_ == Code::int32);
        if (element_bits(input_) == 0 || (input_ != output_ && !narrows) || too_wide ||
            (to_dest_ && input_ == Code::int8)) {
            in_.refuse("unpacking ", code_name(input_), " as ", code_name(output_), " to ",
                       to_dest_ ? "DEST" : "a source register");
        }
    }

    /// In elements. SrcA's addresses start with four rows that are not there.
    u32 first_target() const {
        const Channel& to = channels_[1];
        const u32 bytes = to.y() * units_.get(config::unpack_y_stride, 2 * which_) +
                          to.z() * units_.get(config::unpack_z_stride, 2 * which_) +
                          to.w() * units_.get(config::unpack_w_stride, 2 * which_);
        const u32 counted = bytes >> (element_bits(output_) / 16);
        if (which_ == 1) {
            return counted;
        }
        const bool adds = to_dest_ || units_.get(config::unpack_adds_target) != 0;
        return (adds ? counted : 0) + bits_of(get(config::unpack_targets), 16 * context_, 16) - 4 * face_width;
    }

    /// Converts `count` elements, from the `skipped`th of this instruction's on, into whole rows.
    void fetch(u32 skipped, u32 count, Row* to) const {
        if (in_.has(4)) {
            std::fill_n(to, ceil_div(count, 16U), Row{});
            return;
        }
        const Channel& from = channels_[0];
        const u32 width = which_ == 0 ? bits_of(get(config::unpack_widths), 16 * context_, 16) : get(config::tile_x);
        const u32 height = get(config::tile_y);
        const u32 depth = std::max(get(config::tile_z), 1U);
        const u32 first = ((from.w() * depth + from.z()) * height + from.y()) * width + from.x();
        const u32 tile = (get(config::unpack_address, context_) + get(config::unpack_offset, context_) + 1) * 16;
        const u32 bits = element_bits(input_);
        const u32 exponent_bytes = is_block(input_) ? round_up(ceil_div(width * height * depth, 16U), 16U) : 0;
        const u32 data = tile + exponent_bytes + first * bits / 8;
        // A tilize reads pieces of rows that lie apart.
        const bool tilizes = get(config::unpack_tilizes) != 0;
        const u32 piece = !tilizes ? count : units_.blackhole && bits > 8 ? 32 : 16;
        const u32 stride = get(config::unpack_row_stride) * 16;
        if ((!tilizes && which_ == 0 && bits_of(stride, 4 + 4 * context_, 4) != 0) ||
            (is_block(input_) && (first % face_width != 0 || tilizes))) {
            in_.refuse("an unpack that starts inside a row");
        }
        Code output = to_dest_ && output_ == Code::tf32 ? Code::float32 : output_;
        if (input_ == Code::int8 && bit_of(units_.get(config::unsigned_sources), which_)) {
            output = Code::uint16;
        }
        const u32 start = data + (tilizes ? skipped / piece * stride : skipped * bits / 8);
        const u32 bytes = (ceil_div(count, piece) - 1) * stride + std::min(piece, count) * bits / 8;
        const std::byte* l1 = bytes_to_unpack(in_.kernel, start, bytes, input_);
        const std::byte* exponents = l1 - (start - tile) + (first + skipped) / face_width;
        for (u32 done = 0; done < count; done += piece, l1 += stride) {
            if (races::Checker* races = in_.kernel.core->races; races != nullptr) [[unlikely]] {
                races->compute_rows(in_.kernel, races::Act::unpack, l1, std::min(piece, count - done) * bits / 8);
            }
            units_.math.unpack(l1, exponents, input_, output, ceil_div(std::min(piece, count - done), 16U),
                               to + done / face_width);
        }
    }

    void put_in_source(const Row* rows, u32 count, u32 target) const {
        Source& source = units_.sources[which_];
        auto& bank = source.banks[source.written];
        const bool transposes = which_ == 0 && get(config::unpack_transposes) != 0;
        for (u32 i = 0; i < count; ++i) {
            const u32 row = (target + i) / face_width % source_rows;
            const u32 column = (target + i) % face_width;
            (transposes ? bank[row - row % face_width + column][row % face_width] : bank[row][column]) =
                rows[i / face_width][i % face_width];
        }
    }

    void put_in_dest(const Row* rows, u32 count, u32 target) const {
        if (count % face_width != 0 || target % face_width != 0) {
            in_.refuse("an unpack of part of a row to DEST");
        }
        const u32 row = target / face_width % (in_.own(own::rows_follow_address) != 0 ? 16 : Dest::rows);
        units_.math.store(units_.dest, row, count / face_width,
                          element_bits(output_) == 32 ? View::float32 : View::bfloat16, rows);
    }

    const Instruction& in_;
    Units& units_;
    u32 which_;
    u32 words_;
    u32 context_;
    std::array<Channel, 2>& channels_;
    Code input_;
    Code output_;
    bool to_dest_;
};

inline void unpack(const Instruction& in) {
    // The chip reads its settings only once the bank is free.
    wait_until_free(in, in(23, 1), in.units.sources[in(23, 1)].written);
    Unpack(in).run();
}

/// UNPACR_NOP, which clears a bank or hands it over.
inline void unpack_nothing(const Instruction& in) {
    const u32 which = in(23, 1);
    const bool blackhole = in.units.blackhole;
    Source& source = in.units.sources[which];
    const bool hands_over = blackhole ? in(8, 4) != 0 : in(0, 3) == 7 || in.has(6);
    if (in(0, 2) == 1) {
        if (blackhole && in.has(3)) {
            in.refuse("a source register that is cleared to one");
        }
        wait_until_free(in, which, in.has(blackhole ? 5 : 4) ? source.written : source.read);
        Row row;
        row.fill(in.has(2) && which == 0 ? tf32_bits : 0);
        source.banks[source.written].fill(row);
        if (in.has(blackhole ? 4 : 3)) {
            source.banks[source.written ^ 1U].fill(row);
        }
    } else if (in(0, 2) != 2 && !hands_over) {
        in.refuse("the unpackers' messages to the NoC overlay");
    }
    if (hands_over) {
        wait_until_free(in, which, source.written);
        hand_to_matrix_unit(in.units, which);
    }
}

/// SETDVALID
inline void set_valid(const Instruction& in) {
    for (u32 which = 0; which < 2; ++which) {
        if (in.has(which)) {
            wait_until_free(in, which, in.units.sources[which].written);
            hand_to_matrix_unit(in.units, which);
        }
    }
}

}  // namespace sluice::detail::emu::stock
