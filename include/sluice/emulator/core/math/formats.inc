// The unpacker and the packer.

using HalfTag = hn::Rebind<std::uint16_t, FloatTag>;

inline constexpr std::size_t face_rows = tile_size / face_width;

inline void unpack_blocks(const std::byte* from, u32 element_bits, float* to) {
    unpack_block_rows(from, from + face_rows, element_bits, face_rows, to);
}

// For sizes that it knows, g++ would make these two into string instructions, which start slowly.
inline void copy(const std::byte* from, std::size_t bytes, float* to) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < bytes / sizeof(float); i += lanes) {
        store(load(reinterpret_cast<const float*>(from) + i), to + i);
    }
}

inline void fill(float* tile, float value) {
#pragma GCC unroll 64
    for (std::size_t i = 0; i < tile_size; i += lanes) {
        store(splat(value), tile + i);
    }
}

HWY_INLINE Floats load_halves(const std::byte* tile, std::size_t i) {
    const auto halves = hn::LoadU(HalfTag(), reinterpret_cast<const std::uint16_t*>(tile) + i);
    return floats(hn::ShiftLeft<16>(hn::PromoteTo(WordTag(), halves)));
}

inline void widen(Source from, float* to) {
    if (from.is_bfloat16()) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < tile_size; i += lanes) {
            store(load_halves(from.tile, i), to + i);
        }
    } else {
        for (std::size_t i = 0; i < tile_size; i += lanes) {
            store(keep(load(reinterpret_cast<const float*>(from.tile) + i), from.mask), to + i);
        }
    }
}

/// Each NaN becomes an infinity, unless its upper half is that of `spared`.
inline void saturate_nans(float* tile, u32 spared) {
    for (std::size_t i = 0; i < tile_size; i += lanes) {
        const Floats value = load(tile + i);
        const auto differs = hn::RebindMask(FloatTag(), hn::Ne(hn::ShiftRight<16>(bits(value)), word(spared >> 16U)));
        store(hn::IfThenElse(hn::And(hn::IsNaN(value), differs), keep(value, sign_bit | exponent_bits), value),
              tile + i);
    }
}

inline void pack_blocks(const float* from, u32 element_bits, std::byte* to, bool rounds_twice) {
    pack_block_rows(from, element_bits, face_rows, to, to + face_rows, rounds_twice);
}

/// What the packer makes of a bfloat16 with this magnitude and the sign of `value`: a NaN becomes an infinity, and a
/// denormal or a negative zero becomes zero.
template <class Tag, class Halves = hn::Vec<Tag>>
HWY_INLINE Halves as_packed(Tag tag, Halves value, Halves magnitude) {
    return hn::IfThenElseZero(hn::Gt(magnitude, hn::Set(tag, 0x7f)),
                              hn::OrAnd(hn::Min(magnitude, hn::Set(tag, 0x7f80)), value, hn::SignBit(tag)));
}

/// The top bit of `rest` rounds `value` away from zero.
template <class Tag, class Halves = hn::Vec<Tag>>
HWY_INLINE Halves rounded(Tag tag, Halves value, Halves rest) {
    return as_packed(tag, value, hn::SaturatedSub(hn::And(value, hn::Set(tag, 0x7fff)), hn::ShiftRight<15>(rest)));
}

/// Packs a vector from `first` and then one from `second`.
HWY_INLINE void pack_pair(const float* first, const float* second, std::byte* to) {
    auto* halves = reinterpret_cast<std::int16_t*>(to);
#if HWY_TARGET == HWY_SCALAR
    const hn::CappedTag<std::int16_t, 1> tag;
    for (const u32 value : {std::bit_cast<u32>(*first), std::bit_cast<u32>(*second)}) {
        const auto upper = hn::Set(tag, static_cast<std::int16_t>(value >> 16U));
        hn::StoreU(rounded(tag, upper, hn::Set(tag, static_cast<std::int16_t>(value))), tag, halves++);
    }
#else
    const hn::Repartition<std::int16_t, FloatTag> tag;
    const auto low = hn::BitCast(tag, load(first));
    const auto high = hn::BitCast(tag, load(second));
    hn::StoreU(rounded(tag, hn::ConcatOdd(tag, high, low), hn::ConcatEven(tag, high, low)), tag, halves);
#endif
}

inline void pack(const float* from, DataType dtype, std::byte* to) {
    switch (dtype) {
        case DataType::bfloat16:
#pragma GCC unroll 2
            for (std::size_t i = 0; i < tile_size; i += 2 * lanes) {
                pack_pair(from + i, from + i + lanes, to + 2 * i);
            }
            break;
        case DataType::float32:
        case DataType::uint32:
        case DataType::int32:
            copy(reinterpret_cast<const std::byte*>(from), tile_size * sizeof(float), reinterpret_cast<float*>(to));
            break;
        case DataType::bfloat8_b:
        case DataType::bfloat4_b: pack_blocks(from, format_of(dtype).bits, to, true); break;
        case DataType::uint16: __builtin_trap();  // check_format refuses it
    }
}

inline void pack_bfloat16_rows(const float* from, std::byte* to, std::size_t stride) {
    for (std::size_t half = 0; half < 2; ++half, from += face_size) {
        for (std::size_t row = 0; row < face_width; ++row, from += face_width, to += stride) {
            for (std::size_t i = 0; i < 2 * face_width; i += 2 * lanes) {
                pack_pair(from + place_in_tile(0, i), from + place_in_tile(0, i + lanes), to + 2 * i);
            }
        }
    }
}

template <std::size_t Count = face_width>
HWY_INLINE void move_row(const std::byte* from, std::byte* to) {
    const hn::CappedTag<std::int16_t, Count> tag;
    for (std::size_t i = 0; i < Count; i += hn::MaxLanes(tag)) {
        const auto value = hn::LoadU(tag, reinterpret_cast<const std::int16_t*>(from) + i);
        hn::StoreU(as_packed(tag, value, hn::And(value, hn::Set(tag, 0x7fff))), tag,
                   reinterpret_cast<std::int16_t*>(to) + i);
    }
}

inline void move_bfloat16(const std::byte* from, std::byte* to) { move_row<tile_size>(from, to); }

inline void tilize_bfloat16(const std::byte* from, std::size_t stride, std::byte* to) {
    for (std::size_t half = 0; half < 2; ++half, to += face_size * 2) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < face_width; ++row, from += stride, to += face_width * 2) {
            move_row(from, to);
            move_row(from + face_width * 2, to + face_size * 2);
        }
    }
}

inline void tilize_and_widen(const std::byte* from, std::size_t stride, float* to) {
    for (std::size_t half = 0; half < 2; ++half, to += face_size) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < face_width; ++row, from += stride, to += face_width) {
            for (std::size_t i = 0; i < 2 * face_width; i += lanes) {
                store(load_halves(from, i), to + place_in_tile(0, i));
            }
        }
    }
}

inline void untilize_bfloat16(const std::byte* from, std::byte* to, std::size_t stride) {
    for (std::size_t half = 0; half < 2; ++half, from += face_size * 2) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < face_width; ++row, to += stride, from += face_width * 2) {
            move_row(from, to);
            move_row(from + face_size * 2, to + face_width * 2);
        }
    }
}

inline void transpose_faces(const float* from, float* to) {
    for (std::size_t row = 0; row < face_rows; row += lanes) {
        std::array<Floats, face_width> vectors;
#pragma GCC unroll 16
        for (std::size_t i = 0; i < face_width; ++i) {
            vectors[i] = load(from + row * face_width + i * lanes);
        }
        deinterleave(vectors);
#pragma GCC unroll 16
        for (std::size_t i = 0; i < face_width; ++i) {
            store(vectors[i], to + row / face_width * face_size + i * face_width + row % face_width);
        }
    }
}
