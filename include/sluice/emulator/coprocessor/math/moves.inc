// Rows on their way into and out of DEST and L1.

template <class Element>
HWY_INLINE Element element_at(const std::byte* from, std::size_t i) {
    Element element;
    std::memcpy(&element, from + i * sizeof element, sizeof element);
    return element;
}

HWY_INLINE Words masked(Words value, u32 mask) { return hn::And(value, word(mask)); }

// A cell has a bfloat16's order of bits. The chip's has the mantissa above the exponent, which a raw view sees.

HWY_INLINE Words raw_of(Words cell) {
    return hn::OrAnd(hn::OrAnd(masked(cell, 0x8000), hn::ShiftLeft<8>(cell), word(0x7f00)), hn::ShiftRight<7>(cell),
                     word(0xff));
}

HWY_INLINE Words cell_of(Words raw) {
    return hn::OrAnd(hn::OrAnd(masked(raw, 0x8000), hn::ShiftRight<8>(raw), word(0x7f)), hn::ShiftLeft<7>(raw),
                     word(0x7f80));
}

template <View Seen>
HWY_INLINE Words joined(Words high, Words low) {
    if constexpr (Seen == View::raw_narrow) {
        return raw_of(high);
    }
    const Words top = hn::ShiftLeft<16>(Seen == View::raw_wide ? raw_of(high) : high);
    return is_wide(Seen) ? hn::Or(top, raw_of(low)) : top;
}

template <View Seen>
HWY_INLINE Words high_cell(Words value) {
    if constexpr (Seen == View::raw_narrow) {
        return cell_of(value);
    }
    return Seen == View::raw_wide ? cell_of(hn::ShiftRight<16>(value)) : hn::ShiftRight<16>(value);
}

using CellTag = hn::Rebind<std::uint16_t, WordTag>;

HWY_INLINE Words load_cells(const std::uint16_t* from) { return hn::PromoteTo(WordTag(), hn::LoadU(CellTag(), from)); }
HWY_INLINE void store_cells(Words cells, std::uint16_t* to) {
    hn::StoreU(hn::TruncateTo(CellTag(), cells), CellTag(), to);
}
HWY_INLINE Words load_words(const void* from) { return hn::LoadU(WordTag(), static_cast<const u32*>(from)); }
HWY_INLINE void store_words(Words value, void* to) { hn::StoreU(value, WordTag(), static_cast<u32*>(to)); }

/// Calls `visit` with the view as a constant.
template <class Visit>
HWY_INLINE void with_view(View view, const Visit& visit) {
    switch (view) {
        case View::bfloat16: return visit.template operator()<View::bfloat16>();
        case View::raw_narrow: return visit.template operator()<View::raw_narrow>();
        case View::float32: return visit.template operator()<View::float32>();
        case View::raw_wide: return visit.template operator()<View::raw_wide>();
    }
}

inline void load_rows(const Dest& dest, u32 first, u32 count, View view, u32 cleared, Row* to) {
    with_view(view, [&]<View Seen>() HWY_ATTR {
        for (u32 row = 0; row < count; ++row) {
            const u32 place = Dest::place(first + row, is_wide(Seen));
            const auto& high = dest.cells[place];
            const auto& low = dest.cells[is_wide(Seen) ? place + Dest::to_low_half : place];
            for (std::size_t i = 0; i < face_width; i += lanes) {
                store_words(
                    dest.defined[place] ? joined<Seen>(load_cells(&high[i]), load_cells(&low[i])) : word(cleared),
                    &to[row][i]);
            }
        }
    });
}

inline void store_rows(Dest& dest, u32 first, u32 count, View view, const Row* from) {
    with_view(view, [&]<View Seen>() HWY_ATTR {
        for (u32 row = 0; row < count; ++row) {
            const u32 place = Dest::place(first + row, is_wide(Seen));
            for (std::size_t i = 0; i < face_width; i += lanes) {
                const Words value = load_words(&from[row][i]);
                store_cells(high_cell<Seen>(value), &dest.cells[place][i]);
                if constexpr (is_wide(Seen)) {
                    store_cells(cell_of(value), &dest.cells[place + Dest::to_low_half][i]);
                }
            }
            dest.defined[place] = true;
        }
    });
}

// Four narrow rows are 32 words, and each holds one lane's even and odd column.

inline void load_lanes(const Dest& dest, u32 address, View view, Lanes& to) {
    with_view(view, [&]<View Seen>() HWY_ATTR {
        const u32 place = Dest::place(address & ~3U, is_wide(Seen));
        const int shift = bit_of(address, 1) ? 16 : 0;
        const std::uint16_t* high = dest.cells[place].data();
        const std::uint16_t* low = dest.cells[is_wide(Seen) ? place + Dest::to_low_half : place].data();
        for (std::size_t i = 0; i < lane_count; i += lanes) {
            store_words(joined<Seen>(masked(hn::ShiftRightSame(load_words(high + 2 * i), shift), 0xffff),
                                     masked(hn::ShiftRightSame(load_words(low + 2 * i), shift), 0xffff)),
                        &to.at[i]);
        }
        for (std::size_t row = 0; row < 4; ++row) {
            if (!dest.defined[place + row]) [[unlikely]] {
                std::fill_n(&to.at[row * 8], 8, 0);
            }
        }
    });
}

inline void store_lanes(Dest& dest, u32 address, View view, const Lanes& from, u32 mask) {
    with_view(view, [&]<View Seen>() HWY_ATTR {
        const u32 place = Dest::place(address & ~3U, is_wide(Seen));
        const int shift = bit_of(address, 1) ? 16 : 0;
        for (u32 half = 0; half < (is_wide(Seen) ? 2 : 1); ++half) {
            std::uint16_t* cells = dest.cells[place + half * Dest::to_low_half].data();
            for (std::size_t i = 0; i < lane_count; i += lanes) {
                const Words value = load_words(&from.at[i]);
                const Words taken =
                    hn::IfThenElseZero(hn::TestBit(word(mask), load_words(&lane_bits[i])), word(0xffffU << shift));
                const Words kept = hn::AndNot(taken, load_words(cells + 2 * i));
                store_words(
                    hn::OrAnd(kept, hn::ShiftLeftSame(half == 0 ? high_cell<Seen>(value) : cell_of(value), shift),
                              taken),
                    cells + 2 * i);
            }
        }
        for (u32 row = 0; row < 4; ++row) {
            dest.defined[place + row] = dest.defined[place + row] || bits_of(mask, row * 8, 8) != 0;
        }
    });
}

template <class Element, class Convert>
HWY_INLINE void unpack_each(const std::byte* HWY_RESTRICT from, u32 rows, Row* HWY_RESTRICT to,
                            const Convert& convert) {
    for (std::size_t row = 0; row < rows; ++row) {
#pragma GCC unroll 1
        for (std::size_t i = 0; i < face_width; ++i) {
            to[row][i] = convert(element_at<Element>(from, row * face_width + i));
        }
    }
}

/// An `output` of `Code::uint16` for 8-bit integers means that they have no sign.
inline void unpack_rows(const std::byte* from, const std::byte* exponents, Code input, Code output, u32 rows, Row* to) {
    if (is_block(input)) {
        unpack_block_rows(exponents, from, element_bits(input), rows, floats_in(*to));
    } else if (input == Code::bfloat16) {
        for (std::size_t i = 0; i < rows * face_width; i += lanes) {
            store_words(hn::ShiftLeft<16>(load_cells(reinterpret_cast<const std::uint16_t*>(from) + i)),
                        to->data() + i);
        }
    } else if (input == Code::uint16) {
        unpack_each<std::uint16_t>(from, rows, to, [](u32 value) { return Dest::value_of(value); });
    } else if (input == Code::int8) {
        const u32 sign = output == Code::int8 ? 0x80 : 0;
        unpack_each<u8>(from, rows, to, [sign](u32 value) {
            return (value & sign) << 24U | ((value & ~sign) == 0 ? 0 : 16U << 23U | (value & ~sign) << 13U);
        });
    } else if (output == Code::bfloat16) {
        unpack_each<u32>(from, rows, to, [](u32 value) { return without_denormal(value) & bfloat16_bits; });
    } else {
        const u32 mask = output == Code::tf32 ? tf32_bits : ~0U;
        unpack_each<u32>(from, rows, to, [mask](u32 value) { return value & mask; });
    }
}

template <class Convert>
HWY_INLINE void change_each(Row* rows, u32 count, const Convert& convert) {
    for (u32 row = 0; row < count; ++row) {
#pragma GCC unroll 1
        for (u32& value : rows[row]) {
            value = convert(value);
        }
    }
}

inline void cut_rows(const Row* from, u32 count, u32 mask, bool keeps_denormals, Row* to) {
    const Words needed = word(keeps_denormals ? ~0U : exponent_bits);
    for (std::size_t i = 0; i < count * face_width; i += lanes) {
        const Words value = bits(load(floats_in(*from) + i));
        store(floats(hn::IfThenZeroElse(hn::Eq(hn::And(value, needed), word(0)), hn::And(value, word(mask)))),
              floats_in(*to) + i);
    }
}

inline void convert_rows(Row* rows, u32 count, const Packing& how) {
    if (how.middle == Code::int8) {
        const bool is_unsigned = how.is_unsigned;
        change_each(rows, count, [is_unsigned](u32 value) {
            const u32 magnitude = std::min(value & ~sign_bit, is_unsigned ? 255U : 127U);
            return is_unsigned ? (value >= sign_bit ? 0 : magnitude) : (value & sign_bit) >> 24U | magnitude;
        });
    } else if (how.middle == Code::bfloat16 || how.middle == Code::tf32 || is_block(how.middle)) {
        // A NaN becomes an infinity, and a denormal or a negative zero becomes zero.
        const u32 last = how.middle == Code::tf32 ? 0x2000 : is_block(how.middle) ? 0x20000 : 0x10000;
        const u32 half = how.rounds ? last / 2 : 0;
        change_each(rows, count, [last, half](u32 value) {
            const u32 magnitude = (std::min(value & ~sign_bit, exponent_bits) + half) & ~(last - 1);
            return magnitude < least_normal ? 0 : magnitude | (value & sign_bit);
        });
    }
    const u32 threshold = how.threshold << 16U;
    if (how.relu == 3) {
        change_each(rows, count, [threshold](u32 value) { return value >= sign_bit ? 0 : std::min(value, threshold); });
    } else if (how.relu != 0) {
        const u32 limit = how.relu == 2 ? threshold : 0;
        change_each(rows, count, [limit](u32 value) { return value >= sign_bit || value <= limit ? 0 : value; });
    }
    if (const u32 least = how.least_exponent << 23U; least != 0) {
        change_each(rows, count, [least](u32 value) { return (value & exponent_bits) < least ? 0 : value; });
    }
}

template <class Element, class Convert>
HWY_INLINE void pack_each(const Row* HWY_RESTRICT rows, u32 count, std::byte* HWY_RESTRICT to, const Convert& convert) {
    const u32* values = rows->data();
    for (std::size_t i = 0; i < count; ++i) {
        const auto element = static_cast<Element>(convert(values[i], element_at<Element>(to, i)));
        std::memcpy(to + i * sizeof element, &element, sizeof element);
    }
}

inline void pack_rows(const Row* rows, u32 count, const Packing& how, std::byte* to, std::byte* exponents) {
    const auto sum = [](u32 a, u32 b) { return canonical(std::bit_cast<float>(a) + std::bit_cast<float>(b)); };
    const auto as_it_is = [](u32 value, u32) { return value; };
    if (is_block(how.output)) {
        pack_block_rows(floats_in(*rows), element_bits(how.output), count / face_width, exponents, to, false);
    } else if (how.output == Code::bfloat16 && how.accumulates) {
        pack_each<std::uint16_t>(rows, count, to, [sum](u32 value, u32 before) {
            const u32 total = sum(value & bfloat16_bits, before << 16U);
            return (total + 0x7fff + (total >> 16U & 1U)) >> 16U;
        });
    } else if (how.output == Code::bfloat16) {
        pack_each<std::uint16_t>(rows, count, to, [](u32 value, u32) { return value >> 16U; });
    } else if (how.output == Code::uint16) {
        pack_each<std::uint16_t>(rows, count, to, as_it_is);
    } else if (how.output == Code::int8) {
        pack_each<u8>(rows, count, to, as_it_is);
    } else if (how.accumulates) {
        pack_each<u32>(rows, count, to, sum);
    } else {
        pack_each<u32>(rows, count, to, as_it_is);
    }
}
