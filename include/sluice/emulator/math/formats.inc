// The unpacker and the packer.

using HalfTag = hn::Rebind<std::uint16_t, FloatTag>;

inline constexpr std::size_t face_rows = tile_size / face_width;

inline void unpack_bfloat8(const std::byte* from, float* to) {
    const auto* bytes = reinterpret_cast<const u8*>(from);
    for (std::size_t i = 0; i < tile_size; i += lanes) {
        const Words element = hn::PromoteTo(WordTag(), hn::LoadU(hn::Rebind<u8, FloatTag>(), bytes + face_rows + i));
        const Floats steps = hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), hn::And(element, word(0x7f))));
        const Floats scale = floats(word(u32{bytes[i / face_width]} << 23U));
        const Floats magnitude = hn::Mul(hn::Mul(steps, splat(0x1p-6F)), finite(scale));
        store(floats(hn::Or(bits(magnitude), hn::And(hn::ShiftLeft<24>(element), word(sign_bit)))), to + i);
    }
}

inline void unpack(const std::byte* from, Format format, bool fp32_dest, float* to) {
    if (format == Format::bfloat16) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < tile_size; i += lanes) {
            const auto halves = hn::LoadU(HalfTag(), reinterpret_cast<const std::uint16_t*>(from) + i);
            store(floats(hn::ShiftLeft<16>(hn::PromoteTo(WordTag(), halves))), to + i);
        }
    } else if (format == Format::bfloat8_b) {
        unpack_bfloat8(from, to);
    } else {
        // A source register holds 19 bits, and only a bfloat16 when DEST does.
        const u32 mask = format != Format::float32 ? ~0U : (fp32_dest ? tf32_bits : bfloat16_bits);
        for (std::size_t i = 0; i < tile_size; i += lanes) {
            store(keep(load(reinterpret_cast<const float*>(from) + i), mask), to + i);
        }
    }
}

inline void pack_bfloat8(const float* from, std::byte* to) {
    for (std::size_t row = 0; row < face_rows; ++row) {
        std::array<u32, face_width> rounded{};
        u32 largest = 0;
        for (std::size_t i = 0; i < face_width; ++i) {
            const u32 magnitude = std::min(std::bit_cast<u32>(from[row * face_width + i]) & ~sign_bit, exponent_bits);
            rounded[i] = ((magnitude >> 16U) + 1) >> 1U;  // an exponent and six bits
            largest = std::max(largest, rounded[i] >> 6U);
        }
        to[row] = static_cast<std::byte>(largest);
        for (std::size_t i = 0; i < face_width; ++i) {
            const u32 shift = std::min(largest - (rounded[i] >> 6U), 8U);
            const u32 steps = rounded[i] < 64 ? 0 : ((((rounded[i] & 63U) | 64U) << 1U >> shift) + 1) >> 1U;
            const u32 sign = steps != 0 ? std::bit_cast<u32>(from[row * face_width + i]) >> 31U << 7U : 0;
            to[face_rows + row * face_width + i] = static_cast<std::byte>(steps | sign);
        }
    }
}

/// Rounds half away from zero. A NaN becomes an infinity, and a denormal or a negative zero becomes zero.
HWY_INLINE Words packed_bfloat16(Floats value) {
    const Words magnitude =
        hn::Add(hn::Min(hn::AndNot(word(sign_bit), bits(value)), word(exponent_bits)), word(0x8000));
    const auto normal =
        hn::RebindMask(WordTag(), hn::Gt(hn::BitCast(IntTag(), magnitude), hn::Set(IntTag(), 0x7fffff)));
    return hn::IfThenElseZero(normal, hn::OrAnd(magnitude, bits(value), word(sign_bit)));
}

inline void pack(const float* from, Format format, std::byte* to) {
    if (format == Format::bfloat16) {
        auto* halves = reinterpret_cast<std::uint16_t*>(to);
#if HWY_TARGET == HWY_SCALAR
        for (std::size_t i = 0; i < tile_size; ++i) {
            halves[i] = static_cast<std::uint16_t>(hn::GetLane(packed_bfloat16(load(from + i))) >> 16U);
        }
#else
        const hn::Repartition<std::uint16_t, FloatTag> both;
#pragma GCC unroll 2
        for (std::size_t i = 0; i < tile_size; i += 2 * lanes) {
            hn::StoreU(hn::ConcatOdd(both, hn::BitCast(both, packed_bfloat16(load(from + i + lanes))),
                                     hn::BitCast(both, packed_bfloat16(load(from + i)))),
                       both, halves + i);
        }
#endif
    } else if (format == Format::bfloat8_b) {
        pack_bfloat8(from, to);
    } else {
        std::memcpy(to, from, tile_size * sizeof(float));
    }
}

/// One face row, changed as `packed_bfloat16` changes it.
HWY_INLINE void move_row(const std::byte* from, std::byte* to) {
    const hn::CappedTag<std::int16_t, face_width> tag;
    for (std::size_t i = 0; i < face_width; i += hn::MaxLanes(tag)) {
        const auto value = hn::LoadU(tag, reinterpret_cast<const std::int16_t*>(from) + i);
        const auto magnitude = hn::Min(hn::And(value, hn::Set(tag, 0x7fff)), hn::Set(tag, 0x7f80));
        hn::StoreU(
            hn::IfThenElseZero(hn::Gt(magnitude, hn::Set(tag, 0x7f)), hn::OrAnd(magnitude, value, hn::SignBit(tag))),
            tag, reinterpret_cast<std::int16_t*>(to) + i);
    }
}

inline void tilize_bfloat16(const std::byte* from, std::size_t stride, std::byte* to) {
    for (std::size_t half = 0; half < 2; ++half, to += face_size * 2) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < face_width; ++row, from += stride, to += face_width * 2) {
            move_row(from, to);
            move_row(from + face_width * 2, to + face_size * 2);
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
