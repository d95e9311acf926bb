// The matrix unit: products, sums and maximums of the source registers, and moves between them and DEST.
#pragma once

#include <sluice/emulator/coprocessor/counters.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace sluice::detail::emu::stock {

/// The format in which the matrix unit takes a source. Blackhole goes by what the unpacker put in the bank
/// `implied_by`.
[[gnu::always_inline]] inline Code source_format(const Instruction& in, u32 which, u32 implied_by) {
    const Units& units = in.units;
    Code code = units.code(which == 0 ? config::format_a : config::format_b);
    if (units.blackhole && in.own(own::no_implied_format, which) == 0) {
        code = units.sources[implied_by].formats[units.sources[implied_by].read];
    } else if (which == 0 && units.get(config::forces_format_a) != 0) {
        code = units.code(config::forced_format_a);
    }
    if (element_bits(code) == 0) {
        in.refuse("arithmetic in ", code_name(code));
    }
    return code;
}

inline u32 source_mask(const Instruction& in, u32 which) {
    return source_format(in, which, which) == Code::tf32 ? tf32_bits : bfloat16_bits;
}

inline bool dest_is_wide(const Units& units) {
    return units.get(config::wide_dest) != 0 || units.get(config::integer_math) != 0;
}

/// `count` rows of the bank that the matrix unit has, from a multiple of `alignment` on.
inline Row* source_rows_at(const Instruction& in, u32 which, u32 offset, u32 alignment, u32 count) {
    Source& source = in.units.sources[which];
    const u32 row = source_row(in, which, offset) & ~(alignment - 1);
    if (row + count > source_rows) {
        in.refuse("rows past the end of a source register");
    }
    return &source.banks[source.read][row];
}

/// What the matrix unit does with small integers. They have 10 bits and a sign, and DEST holds sign and magnitude.
class IntegerMath {
public:
    explicit IntegerMath(const MatrixStep& step) : step_(step) {}

    [[gnu::noinline]] void multiply_rows() const {
        update(true, [&](u32 row, u32 column) {
            std::int64_t sum = 0;
            for (u32 k = 0; k < face_width; ++k) {
                sum += product(step_.a[k][column], step_.b[row][k]);
            }
            return sum;
        });
    }

    void multiply_elements() const {
        update(true, [&](u32 row, u32 column) { return product(step_.a[row][column], step_.b[row][column]); });
    }

    void add_elements(bool subtracts, bool accumulates) const {
        update(accumulates, [&](u32 row, u32 column) {
            return number(step_.a[row][column], 0x3ff) + (subtracts ? -1 : 1) * number(step_.b[row][column], 0x3ff);
        });
    }

private:
    static std::int64_t number(u32 element, u32 bits) {
        const std::int64_t magnitude = (element & exponent_bits) == 0 ? 0 : element >> 13U & bits;
        return element >= sign_bit ? -magnitude : magnitude;
    }

    std::int64_t product(u32 a, u32 b) const {
        return number(a, bit_of(step_.phase, 0) ? 0x1f : 0xe0) * number(b, bit_of(step_.phase, 1) ? 0xf : 0x3f0);
    }

    template <class Term>
    void update(bool accumulates, const Term& term) const {
        for (u32 row = 0; row < step_.rows; ++row) {
            for (u32 column = 0; column < face_width; ++column) {
                u32& cell = step_.dest[row][column];
                const std::int64_t before = accumulates ? cell & ~sign_bit : 0;
                const std::int64_t sum = (cell >= sign_bit ? -before : before) + term(row, column);
                cell = (sum < 0 ? sign_bit : 0) | static_cast<u32>(std::min<std::int64_t>(std::abs(sum), ~sign_bit));
            }
        }
    }

    const MatrixStep& step_;
};

/// Calls `compute` with the operands of an instruction that takes `a_rows` of SrcA and changes `rows` of DEST.
template <class Compute>
void with_operands(const Instruction& in, u32 a_rows, u32 rows, u32 cleared, const Compute& compute) {
    source_to_read(in, 0);
    source_to_read(in, 1);
    Units& units = in.units;
    const bool wide = dest_is_wide(units);
    const View view = wide ? View::float32 : View::bfloat16;
    const u32 row = dest_row(in, in(0, 10)) & ~(rows - 1);
    alignas(64) std::array<Row, 8> dest;
    units.math.load(units.dest, row, rows, view, cleared, dest.data());
    compute(MatrixStep{source_rows_at(in, 0, 0, 8, a_rows), source_rows_at(in, 1, 0, 8, 8), dest.data(), rows,
                       source_mask(in, 0), source_mask(in, 1), (in.thread.phase + in.own(own::first_phase)) % 4, wide},
            units.get(config::integer_math) != 0);
    units.math.store(units.dest, row, rows, view, dest.data());
    free_sources(in);
}

/// MVMUL and GAPOOL. Most of a model's instructions are these.
[[gnu::flatten]] inline void multiply_matrices(const Instruction& in, bool pools) {
    if (pools ? in.has(14) : in.has(19)) {
        in.refuse("this mode of the matrix unit");
    }
    with_operands(in, 16, pools ? 4 : 8, 0, [&](const MatrixStep& step, bool of_integers) {
        if (of_integers) {
            return IntegerMath(step).multiply_rows();
        }
        Units& units = in.units;
        const u32 index = source_row(in, 0) / 8 * 8 + source_row(in, 1) / 8;
        if (pools || (units.known_scales >> index) % 2 == 0) {
            units.math.find_scales(step, units.scales[index]);
            units.known_scales = pools ? 0 : units.known_scales | u64{1} << index;
        }
        units.math.multiply_rows(step, units.scales[index]);
    });
    pools ? step_rows(in, in(15, 3)) : step_rows(in);
}

/// GMPOOL
inline void pool_maximum(const Instruction& in) {
    with_operands(in, 16, 4, ~0U, [&](const MatrixStep& step, bool of_integers) {
        if (in.has(14) || of_integers) {
            in.refuse("a maximum of integers, or with its index, in the matrix unit");
        }
        in.units.math.take_maximum(step);
        std::fill_n(step.dest + 1, 3, Row{});
    });
    step_rows(in, in(15, 3));
}

/// ELWMUL, ELWADD and ELWSUB
inline void combine_elements(const Instruction& in, Op op) {
    with_operands(in, 8, 8, 0, [&](MatrixStep step, bool of_integers) {
        alignas(64) std::array<Row, 8> spread;
        if (in(19, 2) != 0) {
            const Row* one_row = source_rows_at(in, 1, 0, 1, 1);
            for (u32 row = 0; row < spread.size(); ++row) {
                spread[row] = in.has(20) ? *one_row : step.b[row];
                if (in.has(19)) {
                    spread[row].fill(u32{spread[row][0]});
                }
            }
            step.b = spread.data();
        }
        if (op == Op::mul) {
            of_integers ? IntegerMath(step).multiply_elements() : in.units.math.multiply_elements(step);
        } else if (of_integers) {
            IntegerMath(step).add_elements(op == Op::sub, in.has(21));
        } else if (step.phase != 0) {
            in.refuse("a sum in a later phase of fidelity");
        } else {
            in.units.math.add_elements(step, op == Op::sub, in.has(21));
        }
    });
    step_rows(in);
}

/// MOVA2D and MOVB2D
inline void move_to_dest(const Instruction& in, u32 which) {
    source_to_read(in, which);
    Units& units = in.units;
    const u32 mode = which == 0 ? in(12, 2) : in(units.blackhole ? 11 : 12, 3);
    const bool one_row = which == 1 && bit_of(mode, 1);
    const u32 count = bit_of(mode, 1) ? 8 : bit_of(mode, 2) ? 4 : 1;
    const Row* from = source_rows_at(in, which, in(17, 6), one_row ? 1 : count, one_row ? 1 : count);
    alignas(64) std::array<Row, 8> rows;
    units.math.cut(from, one_row ? 1 : count, which == 0 ? tf32_bits : source_mask(in, 1),
                   units.get(config::keeps_denormals) != 0, rows.data());
    for (u32 row = 0; which == 1 && row < count; ++row) {
        rows[row] = rows[one_row ? 0 : row];
        if (bit_of(mode, 0)) {
            rows[row].fill(u32{rows[row][0]});
        }
    }
    const u32 row = dest_row(in, in(0, 10)) & ~(count - 1);
    const Code format = source_format(in, 0, which);
    if (format == Code::int8 || (format == Code::tf32 && in.has(23))) {
        in.refuse("this move of ", code_name(format), " to DEST");
    }
    if (in.has(23)) {
        // The low halves of wide rows.
        const u32 place = Dest::place(row, true);
        for (u32 i = 0; i < count; ++i) {
            if (!std::exchange(units.dest.defined[place + i], true)) {
                units.dest.cells[place + i] = {};
            }
        }
        units.math.store(units.dest, place + Dest::to_low_half, count, View::bfloat16, rows.data());
    } else {
        units.math.store(units.dest, row, count, format == Code::tf32 ? View::float32 : View::bfloat16, rows.data());
    }
    step_rows(in);
}

/// MOVD2A and MOVD2B
inline void move_from_dest(const Instruction& in, u32 which) {
    Units& units = in.units;
    const u32 count = in.has(13) ? 4 : 1;
    const bool wide = dest_is_wide(units);
    const Code format = source_format(in, 0, which);
    if (format == Code::int8 || (in.has(23) && (!wide || format == Code::tf32))) {
        in.refuse("this move of ", code_name(format), " from DEST");
    }
    Row* rows = source_rows_at(in, which, in(17, 6), count, count);
    const View view = !wide ? View::bfloat16 : in.has(23) ? View::raw_wide : View::float32;
    units.math.load(units.dest, dest_row(in, in(0, 10)) & ~(count - 1), count, view, 0, rows);
    for (u32 i = 0; i < count * face_width; ++i) {
        u32& value = rows[i / face_width][i % face_width];
        value = in.has(23) ? Dest::value_of(value) : value & (format == Code::tf32 ? tf32_bits : bfloat16_bits);
    }
    step_rows(in);
}

/// MOVB2A
inline void move_b_to_a(const Instruction& in) {
    source_to_read(in, 1);
    const u32 count = in.has(13) ? 4 : 1;
    in.units.math.cut(source_rows_at(in, 1, in(0, 6), count, count), count, tf32_bits,
                      in.units.get(config::keeps_denormals) != 0, source_rows_at(in, 0, in(17, 6), count, count));
    step_rows(in);
}

/// TRNSPSRCB turns the second face of SrcB.
inline void transpose_b(const Instruction& in) {
    Source& source = source_to_read(in, 1);
    Row* face = &source.banks[source.read][face_width];
    for (u32 row = 1; row < face_width; ++row) {
        for (u32 column = 0; column < row; ++column) {
            std::swap(face[row][column], face[column][row]);
        }
    }
}

/// SHIFTXB
inline void shift_b(const Instruction& in) {
    source_to_read(in, 1);
    Row& row = *source_rows_at(in, 1, in(0, 6), 1, 1);
    std::rotate(row.begin(), row.begin() + 1, row.end());
    row.back() = in.has(10) ? 0 : row.back();
    step_rows(in);
}

/// ZEROSRC
inline void clear_sources(const Instruction& in) {
    for (u32 which = 0; which < 2; ++which) {
        Source& source = in.units.sources[which];
        Row row;
        row.fill(which == 0 && in.has(4) ? tf32_bits : 0);
        for (u32 bank = 0; bank < 2 && in.has(which); ++bank) {
            if (in.has(2) || bank == (in.has(3) ? source.read : source.written)) {
                source.banks[bank].fill(row);
            }
        }
    }
}

/// ZEROACC marks one row, 16 rows, half of DEST or all of it as cleared.
inline void clear_dest(const Instruction& in) {
    Units& units = in.units;
    auto& defined = units.dest.defined;
    const u32 extent = in(19, 2);
    if (extent >= 2) {
        const u32 count = extent == 2 ? Dest::rows / 2 : Dest::rows;
        std::fill_n(&defined[extent == 2 && in.has(0) ? count : 0], count, false);
        return;
    }
    if (extent == 0) {
        defined[Dest::place(dest_row(in, in(0, 10)), dest_is_wide(units))] = false;
    } else {
        const bool wide = in.has(21) || (units.blackhole && in.has(18));
        const bool relative = units.blackhole && units.get(config::clears_absolute_tiles) == 0;
        const bool upper = relative && dest_row(in, 0) >= (wide ? 256 : 512);
        const u32 first = in(0, 8) * 16 + (upper ? (wide ? 256 : 512) : 0);
        for (u32 row = first; row < first + 16 && row < (wide ? Dest::rows / 2 : Dest::rows); ++row) {
            defined[Dest::place(row, wide)] = units.blackhole && in.has(17);
        }
    }
    step_rows(in);
}

}  // namespace sluice::detail::emu::stock
