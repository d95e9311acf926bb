// SFPI's names for DEST, and for the vector unit's own registers.
#pragma once

#include "vectors.h"

namespace sfpi {

enum class DataLayout {
    None = -1,
    Default,
    FSrcB,
    F32,
    F16a,
    F16b,
    I32,
    U32,
    U16,
    U8,
    SM32,
    SM16,
    SM8,
    M32,
    LO16,
    HI16
};
enum class LRegs : unsigned char { LReg0, LReg1, LReg2, LReg3, LReg4, LReg5, LReg6, LReg7, LRegCount };

namespace impl_ {

template <class Type, class Base>
inline constexpr bool is_a = std::is_base_of_v<Base, std::remove_cvref_t<Type>>;

/// What gives a vector when it is read. `Held` is its type, or void if the reader chooses.
template <class Held>
struct Holder {
    using held = Held;
};

template <class Type>
constexpr DataLayout usual_layout() {
    using enum DataLayout;
    if (is_a<Type, vFloat>) {
        return is_a<Type, vFloat16a> ? F16a : is_a<Type, vFloat16b> ? F16b : FSrcB;
    }
    if (is_a<Type, vUInt>) {
        return is_a<Type, vUInt16> ? U16 : U32;
    }
    return is_a<Type, vSMag16> ? SM16 : is_a<Type, vInt> && on_blackhole ? I32 : SM32;
}

/// 32 values of DEST.
template <DataLayout Chosen = DataLayout::Default>
class DestSlot : public Holder<void> {
public:
    constexpr DestSlot(int row, int step) : row_(row), step_(step) {}

    template <DataLayout Other = DataLayout::Default>
    constexpr auto mode(int step = -1) const {
        return DestSlot < Other == DataLayout::Default ? Chosen : Other > (row_, step < 0 ? step_ : step);
    }

    template <Vector Type>
    operator Type() const {
        Lanes lanes;
        SLUICE_CALL(load, instruction<Type>(0x70), lanes);
        return Type(flips<Type> ? of(LaneOp::flip_sign_form, lanes) : lanes);
    }

    template <Vector Type>
    void operator=(const Type& value) const {
        SLUICE_CALL(store, instruction<Type>(0x72),
                    flips<Type> ? of(LaneOp::flip_sign_form, value.get()) : value.get());
    }

    void operator=(float value) const { *this = vFloat(value); }

    template <class Other>
    requires Vector<typename Other::held>
    void operator=(const Other& other) const { *this = other.operator typename Other::held(); }

private:
    template <class Type>
    static constexpr DataLayout layout = Chosen == DataLayout::Default ? usual_layout<Type>() : Chosen;

    /// The register has the other form of sign than DEST. Wormhole converts 32 bits as it loads and stores.
    template <class Type>
    static constexpr bool differs =
        is_a<Type, vInt> ? layout<Type> == DataLayout::SM32 || layout<Type> == DataLayout::SM16
                         : is_a<Type, vSMag>&& layout<Type> == DataLayout::I32;
    template <class Type>
    static constexpr bool flips = differs<Type> && (on_blackhole || layout<Type> == DataLayout::SM16);

    template <class Type>
    u32 instruction(u32 opcode) const {
        // SFPLOAD's number for each layout.
        constexpr u32 formats[] = {0, 0, 3, 1, 2, 4, 4, 6, 5, 4, 8, 5, 4, 9, 7};
        constexpr u32 format = differs<Type> && !flips<Type> ? 12 : formats[static_cast<int>(layout<Type>)];
        return opcode << 24U | format << 16U | step_ << (on_blackhole ? 13 : 14) | row_ % 1024;
    }

    u32 row_;
    u32 step_;
};

struct DestFile {
    /// tt-metal keeps the last step for standing still.
    constexpr DestSlot<> operator[](int index) const { return {2 * index, on_blackhole ? 7 : 3}; }
    void operator+=(int count) const { sluice_host::issue(0x38000000U | (2 * count & 15) << 14U); }
    void operator++() const { *this += 1; }
    void operator++(int) const { *this += 1; }
};

struct Register : Holder<void> {
    const Register& operator=(const Register& other) const {
        return registers().vectors[index] = registers().vectors[other.index], *this;
    }
    const Lanes& operator=(const vVal& value) const { return registers().vectors[index] = value.get(); }

    template <Vector Type>
    operator Type() const {
        return Type(registers().vectors[index]);
    }

    void in_use() const {}

    u32 index;
};

struct RegisterFile {
    Register operator[](LRegs which) const { return {{}, static_cast<u32>(which)}; }
};

/// Each of its four rows takes the first row of a value.
template <class Type, u32 Index>
struct Constant : Holder<Type> {
    operator Type() const { return Type(registers().vectors[Index]); }

    void operator=(const Type& value) const {
        for (u32 lane = 0; lane < sluice_host::lane_count; ++lane) {
            registers().vectors[Index].at[lane] = value.get().at[lane % 8];
        }
    }

    template <class Scalar>
    requires(!Vector<Scalar>) void operator=(const Scalar& value) const { *this = Type(value); }
};

}  // namespace impl_

inline constexpr impl_::DestFile dst_reg;
inline constexpr impl_::RegisterFile l_reg;
inline constexpr impl_::Constant<vFloat, 12> vConstFloatPrgm0;
inline constexpr impl_::Constant<vFloat, 13> vConstFloatPrgm1;
inline constexpr impl_::Constant<vFloat, 14> vConstFloatPrgm2;
inline constexpr impl_::Constant<vInt, 12> vConstIntPrgm0;
inline constexpr impl_::Constant<vInt, 13> vConstIntPrgm1;
inline constexpr impl_::Constant<vInt, 14> vConstIntPrgm2;
inline constexpr impl_::Constant<vInt, 15> vConstTileId;

}  // namespace sfpi
