// Block floats: rows of 16 elements that share an exponent. An element of fewer than 8 bits is the top of a
// bfloat8_b's.

inline void unpack_block_rows(const std::byte* exponents, const std::byte* packed, u32 element_bits, std::size_t rows,
                              float* to) {
    for (std::size_t row = 0; row < rows; ++row, packed += std::size_t{2} * element_bits, to += face_width) {
        const auto* elements = reinterpret_cast<const u8*>(packed);
        std::array<u8, face_width> whole;
        if (element_bits < 8) {
            for (std::size_t i = 0, bit = 0; i < face_width; ++i, bit += element_bits) {
                whole[i] = static_cast<u8>(u32{elements[bit / 8]} >> (bit % 8) << (8 - element_bits));
            }
            elements = whole.data();
        }
        const Floats scale = finite(floats(word(std::to_integer<u32>(exponents[row]) << 23U)));
        for (std::size_t i = 0; i < face_width; i += lanes) {
            const Words element = hn::PromoteTo(WordTag(), hn::LoadU(hn::Rebind<u8, FloatTag>(), elements + i));
            const Floats steps = hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), hn::And(element, word(0x7f))));
            const Words magnitude = bits(hn::Mul(hn::Mul(steps, splat(0x1p-6F)), scale));
            // No packer writes a negative zero, which stands for minus infinity.
            const Words infinity = hn::IfThenElseZero(hn::Eq(element, word(0x80)), word(exponent_bits));
            store(floats(hn::OrAnd(hn::Or(magnitude, infinity), hn::ShiftLeft<24>(element), word(sign_bit))), to + i);
        }
    }
}

inline void pack_block_rows(const float* from, u32 element_bits, std::size_t rows, std::byte* exponents,
                            std::byte* packed, bool rounds_twice) {
    std::fill_n(packed, rows * 2 * element_bits, std::byte{0});
    for (std::size_t row = 0; row < rows; ++row, from += face_width, packed += std::size_t{2} * element_bits) {
        std::array<u32, face_width> halves{};
        u32 largest = 0;
        for (std::size_t i = 0; i < face_width; ++i) {
            const u32 magnitude = std::min(std::bit_cast<u32>(from[i]) & ~sign_bit, exponent_bits);
            halves[i] = rounds_twice ? ((magnitude >> 16U) + 1) & ~1U : magnitude >> 16U;
            largest = std::max(largest, halves[i] >> 7U);
        }
        exponents[row] = static_cast<std::byte>(largest);
        std::array<u8, face_width> elements{};
        for (std::size_t i = 0; i < face_width; ++i) {
            const u32 shift = std::min(largest - (halves[i] >> 7U), 8U);
            const u32 steps = halves[i] < 128 ? 0 : std::min(((((halves[i] & 127U) | 128U) >> shift) + 1) >> 1U, 127U);
            const u32 kept = steps >> (8 - element_bits);
            const u32 sign = kept != 0 ? std::bit_cast<u32>(from[i]) >> 31U << (element_bits - 1) : 0;
            elements[i] = static_cast<u8>(kept | sign);
        }
        if (element_bits == 8) {
            std::memcpy(packed, elements.data(), elements.size());
        }
        for (std::size_t i = 0, bit = 0; element_bits < 8 && i < face_width; ++i, bit += element_bits) {
            packed[bit / 8] |= static_cast<std::byte>(elements[i] << (bit % 8));
        }
    }
}
