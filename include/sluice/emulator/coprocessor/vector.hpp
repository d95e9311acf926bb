// The vector unit's instructions, for kernels that issue them by hand. Code in SFPI calls `LaneMath` itself.
#pragma once

#include <sluice/emulator/coprocessor/tables.hpp>
#include <sluice/emulator/coprocessor/vector_moves.hpp>

#include <algorithm>
#include <array>

namespace sluice::detail::emu::stock {

/// What the constant registers hold after a reset, from the eighth on. The last holds twice each lane's number.
inline constexpr std::array<u32, 7> vector_constants{0x3f56594b, 0,          0x3f800000, 0xbf800000,
                                                     0x3b000000, 0xbf2cc4c7, 0xbeb08ff9};

class VectorInstruction {
public:
    explicit VectorInstruction(const Instruction& in)
        : in_(in),
          units_(in.units),
          math_(units_.math.lanes),
          all_(units_.registers.vectors),
          flags_(units_.registers.lanes),
          mode_(in(0, 4)),
          d_(all_[in(4, 4)]),
          c_(all_[in(8, 4)]) {}

    [[gnu::noinline]] void run() {
        switch (in_.opcode()) {
            case 0x70: {
                Lanes loaded = all_[in_(20, 4)];
                load_vector(in_, loaded);
                return set(in_(20, 4), loaded);
            }
            case 0x71: return load_immediate();
            case 0x72: return store_vector(in_, all_[in_(20, 4)]);
            case 0x73: return look_up(in_(20, 4), TableKind::bytes, in_.has(18), in_.has(19));
            case 0x74: return multiply_add(all(in_(8, 16) << 16U), d_, zero(), mode_ & 12U);
            case 0x75: return multiply_add(all(in_(8, 16) << 16U), one(), d_, mode_ & 14U);
            case 0x76: return set(of(bit(0) ? LaneOp::add_exponent : LaneOp::set_exponent, c_, immediate()));
            case 0x77: return set_and_test(of(LaneOp::exponent, c_, all(bit(0) ? 0 : 127)), bit(1));
            case 0x78: return set(of(LaneOp::blend, all(bit(0) ? 0 : least_normal), c_, all(mantissa_bits)));
            case 0x79:
                return set_and_test(
                    of(!bit(0) && bit(1) ? LaneOp::subtract : LaneOp::add, c_, bit(0) ? immediate() : d_), !bit(2));
            case 0x7a:
                return set(of(new_bit(1) ? LaneOp::shift_signed : LaneOp::shift, bit(0) && new_bit(2) ? c_ : d_,
                              bit(0) ? immediate() : c_));
            case 0x7b: return set_condition();
            case 0x7c: return move();
            case 0x7d: return set(of(bit(0) ? LaneOp::float_abs : LaneOp::integer_abs, c_, c_));
            case 0x7e: return set(of(LaneOp::bit_and, c_, new_bit(0) ? b() : d_));
            case 0x7f: return set(of(LaneOp::bit_or, c_, new_bit(0) ? b() : d_));
            case 0x80: return set(of(LaneOp::bit_xor, c_, all(~0U)));
            case 0x81: return count_zeros();
            case 0x82:
                return set(mode_ == 2 ? of(LaneOp::blend, c_, d_, all(exponent_bits))
                                      : of(LaneOp::set_exponent, c_, bit(0) ? immediate() : d_));
            case 0x83: return set(of(LaneOp::blend, c_, bit(0) ? all(in_(12, 12) << 11U) : d_, all(mantissa_bits)));
            case 0x84:
            case 0x85:
            case 0x86: return multiply_add(bit(2) ? chosen_by_lane() : all_[in_(16, 4)], b(), c_, mode_);
            case 0x87: return push_flags();
            case 0x88: return pop_flags();
            case 0x89: return set(of(LaneOp::blend, c_, bit(0) ? all(in_(12, 1) << 31U) : d_, all(sign_bit)));
            case 0x8a:
                flags_ = {!bit(3) || in_.has(13) ? all_lanes : 0, bit(1) ? in_.has(12) : flags_.used != bit(0)};
                return;
            case 0x8b: return complement_flags();
            case 0x8c: return transpose();
            case 0x8d: return set(of(LaneOp::bit_xor, c_, d_));
            case 0x8e: return round();
            case 0x8f: return;
            case 0x90:
                return set(of(new_bit(1) ? (bit(0) ? LaneOp::flip_sign_form : LaneOp::integer_abs) : LaneOp::to_float,
                              c_, c_));
            case 0x91: return configure();
            case 0x92: return swap();
            case 0x94: return shuffle();
            case 0x95: return look_up(in_(4, 4), wide_table_kind(), bit(2), bit(3));
            case 0x96: return compare(~test(LaneTest::less, c_, d_));
            case 0x97: return compare(test(LaneTest::less, c_, d_));
            case 0x98:
                require(mode_ <= 1 && in_(8, 4) == 9);
                return set(of(bit(0) ? LaneOp::high_product : LaneOp::low_product, all_[in_(16, 4)], b()));
            case 0x99: require(mode_ == 0); return set(of(LaneOp::reciprocal, c_, c_));
            default: in_.refuse("SFPLOADMACRO, which kernels leave out if DISABLE_SFPLOADMACRO is defined");
        }
    }

private:
    static constexpr u32 writable = 8;

    bool bit(u32 position) const { return bit_of(mode_, position); }
    bool new_bit(u32 position) const { return units_.blackhole && bit(position); }  ///< Wormhole ignores these.
    const Lanes& b() const { return all_[in_(12, 4)]; }
    const Lanes& zero() const { return all_[9]; }
    const Lanes& one() const { return all_[10]; }

    void require(bool covered) const {
        if (!covered) {
            in_.refuse("this mode of the vector unit");
        }
    }

    Lanes all(u32 value) const {
        Lanes out;
        math_.fill(out, value);
        return out;
    }

    Lanes immediate() const { return all(static_cast<u32>(static_cast<i32>(in_(12, 12) << 20U) >> 20)); }

    Lanes of(LaneOp op, const Lanes& a, const Lanes& b) const { return of(op, a, b, b); }
    Lanes of(LaneOp op, const Lanes& a, const Lanes& b, const Lanes& c) const {
        Lanes out;
        math_.compute[static_cast<u8>(op)](out, a, b, c);
        return out;
    }

    u32 test(LaneTest kind, const Lanes& a, const Lanes& b) const { return math_.test[static_cast<u8>(kind)](a, b); }

    void set(u32 index, const Lanes& value, u32 lanes = all_lanes) const {
        if (index < writable) {
            math_.merge(all_[index], value, flags_.enabled() & lanes);
        }
    }
    void set(const Lanes& value) const { set(in_(4, 4), value); }

    void set_flags(u32 flags) const { flags_.flags = (flags_.flags & ~flags_.enabled()) | (flags & flags_.enabled()); }

    /// The fourth bit of the mode inverts the flags.
    void set_and_test(const Lanes& value, bool sets_flags) const {
        set(value);
        const u32 flags = sets_flags ? test(LaneTest::negative, value, value) : flags_.flags;
        set_flags(bit(3) ? ~flags : flags);
    }

    /// The last writable register can name another for each lane.
    Lanes chosen_by_lane() const {
        Lanes out;
        for (u32 i = 0; i < lane_count; ++i) {
            out.at[i] = all_[all_[7].at[i] % 16].at[i];
        }
        return out;
    }

    void set_chosen_by_lane(const Lanes& value) const {
        const Lanes chosen = of(LaneOp::bit_and, all_[7], all(15));
        for (u32 index = 0; index < writable; ++index) {
            set(index, value, test(LaneTest::equal, chosen, all(index)));
        }
    }

    LaneOp fused() const { return units_.blackhole ? LaneOp::multiply_add : LaneOp::multiply_add_unsigned_zero; }

    void multiply_add(const Lanes& a, const Lanes& b, const Lanes& c, u32 mode) const {
        const auto negated = [&](const Lanes& value, u32 position) {
            return of(LaneOp::bit_xor, value, all(bit_of(mode, position) ? sign_bit : 0));
        };
        const bool negates = units_.blackhole && mode % 4 != 0;
        const Lanes result = negates ? of(fused(), negated(a, 0), b, negated(c, 1)) : of(fused(), a, b, c);
        bit_of(mode, 3) ? set_chosen_by_lane(result) : set(result);
    }

    void load_immediate() const {
        const u32 value = in_(0, 16);
        const u32 index = in_(20, 4);
        switch (in_(16, 4)) {
            case 0: return set(index, all(value << 16U));
            case 1: return set(index, all(from_float16(value)));
            case 2: return set(index, all(value));
            case 4: return set(index, all(static_cast<u32>(i32{static_cast<std::int16_t>(value)})));
            case 8: return set(index, of(LaneOp::blend, all_[index], all(value << 16U), all(bfloat16_bits)));
            case 10: return set(index, of(LaneOp::blend, all_[index], all(value), all(0xffff)));
            default: require(false);
        }
    }

    void set_condition() const {
        u32 flags = bit(1) ? ~test(LaneTest::equal, c_, zero()) : test(LaneTest::negative, c_, c_);
        flags = bit(0) ? (in_.has(12) ? all_lanes : 0) : bit(2) ? ~flags : flags;
        set_flags(flags_.used && !bit(3) ? flags : 0);
    }

    void compare(u32 holds) const {
        require(mode_ == 1 || mode_ == 8 || mode_ == 9);
        if (bit(3)) {
            Lanes result = zero();
            math_.merge(result, all(~0U), holds);
            set(result);
        }
        set_flags(bit(0) ? holds : flags_.flags);
    }

    void move() const {
        if (bit(3)) {
            require(in_(8, 4) == 9);
            Lanes random;
            math_.draw(random, units_.registers.generator);
            set(random);
        } else if (mode_ != 2) {
            set(of(LaneOp::bit_xor, c_, all(bit(0) ? sign_bit : 0)));
        } else if (in_(4, 4) < writable) {
            d_ = c_;
        }
    }

    void count_zeros() const {
        const Lanes value = of(LaneOp::bit_and, c_, all(bit(2) ? ~sign_bit : ~0U));
        set(of(LaneOp::leading_zeros, value, value));
        const u32 flags = bit(1) ? ~test(LaneTest::equal, value, zero()) : flags_.flags;
        set_flags(bit(3) ? ~flags : flags);
    }

    void push_flags() const {
        require(mode_ == 0 && units_.flag_stack.size() < 8);
        units_.flag_stack.push_back(flags_);
    }

    void pop_flags() const {
        require(mode_ == 0 && !units_.flag_stack.empty());
        flags_ = units_.flag_stack.back();
        units_.flag_stack.pop_back();
    }

    void complement_flags() const {
        const LaneFlags outer = units_.flag_stack.empty() ? LaneFlags{} : units_.flag_stack.back();
        flags_.flags = outer.used && flags_.used ? outer.flags & ~flags_.flags : 0;
    }

    /// Each group of four registers trades rows for registers.
    void transpose() const {
        std::array<Lanes, writable> turned;
        for (u32 index = 0; index < writable; ++index) {
            for (u32 row = 0; row < 4; ++row) {
                std::copy_n(&all_[index / 4 * 4 + row].at[index % 4 * 8], 8, &turned[index].at[row * 8]);
            }
        }
        for (u32 index = 0; index < writable; ++index) {
            set(index, turned[index]);
        }
    }

    void round() const {
        Lanes limit;
        math_.draw(limit, units_.registers.generator);
        limit = in_(21, 2) == 1 ? of(LaneOp::bit_and, limit, all(mantissa_bits))
                                : all(in_(21, 2) == 0 ? round_to_nearest : round_to_zero);
        constexpr std::array<u32, 8> operands{13, 16, 255, 127, 255, 127, 65535, 32767};
        const Lanes operand = all(operands[mode_ % 8]);
        if (mode_ % 8 < 2) {
            return set(of(LaneOp::round_float, c_, operand, limit));
        }
        if (mode_ % 8 != 4 && mode_ % 8 != 5) {
            return set(of(bit(0) ? LaneOp::to_signed : LaneOp::to_unsigned, c_, operand, limit));
        }
        const Lanes scaled = of(LaneOp::descale, c_, bit(3) ? all(in_(16, 5)) : b(), limit);
        const Lanes magnitude = of(LaneOp::minimum, of(LaneOp::bit_and, scaled, all(~sign_bit)), operand);
        set(of(LaneOp::blend, magnitude, scaled, all(bit(0) ? sign_bit : 0)));
    }

    /// The numbers below 11 belong to SFPLOADMACRO.
    void configure() const {
        const u32 target = in_(4, 4);
        if (target == 15) {
            const u32 value = bit(0) ? in_(8, 16) : all_[0].at[0];
            const u32 before = units_.lane_config;
            const std::array<u32, 4> results{value, before | value, before & value, before ^ value};
            units_.lane_config = results[in_(1, 2)];
            require(!bit(3) && (units_.lane_config & ~(swaps_indices | swaps_reversed | 2U)) == 0);
        } else if (target >= 11) {
            for (u32 i = 0; i < lane_count; ++i) {
                if (bit_of(flags_.enabled(), i % 8) && (!bit(3) || bit_of(in_(8, 16), i % 8 * 2))) {
                    d_.at[i] = bit(0) ? vector_constants[target - writable] : all_[0].at[i % 8];
                }
            }
        }
    }

    void swap() const {
        // For each mode, the lanes in which the first register gets the smaller value.
        constexpr std::array<u32, 10> smaller{0,    ~0U,    0xffff,   0xff00ff,   0xff0000ff,
                                              0xff, 0xff00, 0xff0000, 0xff000000, 0};
        require(mode_ < smaller.size());
        u32 lanes = ~(test(LaneTest::less, c_, d_) ^ smaller[mode_]);
        lanes = mode_ == 0 ? all_lanes : (units_.lane_config & swaps_reversed) != 0 ? ~lanes : lanes;
        const auto trade = [&](u32 first, u32 second) {
            const Lanes held = all_[first];
            set(first, all_[second], lanes);
            set(second, held, lanes);
        };
        trade(in_(4, 4), in_(8, 4));
        if ((units_.lane_config & swaps_indices) != 0) {
            trade(4 + in_(4, 2), 4 + in_(8, 2));
        }
    }

    void shuffle() const {
        require(mode_ <= 6);
        if (mode_ >= 5) {
            return set(of(LaneOp::shift, b(), mode_ == 5 ? c_ : immediate()));
        }
        Lanes moved = zero();
        for (u32 i = 0; i < lane_count && mode_ != 0; ++i) {
            if (mode_ == 1) {
                moved.at[i] = i + 8 < lane_count ? all_[0].at[i + 8] : 0;
            } else {
                moved.at[i] = i % 8 != 0 ? c_.at[i - 1] : mode_ == 4 ? 0 : c_.at[i + 7];
            }
        }
        for (u32 index = 0; index < 3 && mode_ < 3; ++index) {
            set(index, all_[index + 1]);
        }
        set(mode_ < 3 ? 3 : in_(4, 4), moved);
    }

    TableKind wide_table_kind() const {
        if (!bit(1)) {
            return TableKind::floats;
        }
        return bit(3) ? TableKind::halves : bit(0) ? TableKind::six_to_four : TableKind::six_to_three;
    }

    void look_up(u32 index, TableKind kind, bool keeps_sign, bool chooses_by_lane) const {
        const Lanes result = stock::look_up(math_, fused(), kind, all_[3], all_, all_ + 4, keeps_sign);
        chooses_by_lane ? set_chosen_by_lane(result) : set(index, result);
    }

    // Bits of the lanes' configuration.
    static constexpr u32 swaps_indices = 4;
    static constexpr u32 swaps_reversed = 0x100;

    const Instruction& in_;
    Units& units_;
    const LaneMath& math_;
    Lanes* all_;
    LaneFlags& flags_;
    u32 mode_;
    Lanes& d_;
    const Lanes& c_;
};

}  // namespace sluice::detail::emu::stock
