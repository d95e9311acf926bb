// SFPI's comparisons, and the branches that enable some lanes.
#pragma once

#include "operators.h"

namespace sfpi {

struct vBool {
    explicit vBool(impl_::u32 true_lanes) : lanes(true_lanes) {}

    template <impl_::Vector Type>
    vBool(const Type& value) : lanes(~impl_::test(impl_::LaneTest::equal, value.get(), impl_::all(0))) {}

    impl_::u32 lanes;
};

inline vBool operator&&(vBool a, vBool b) { return vBool(a.lanes & b.lanes); }
inline vBool operator||(vBool a, vBool b) { return vBool(a.lanes | b.lanes); }
inline vBool operator!(vBool a) { return vBool(~a.lanes); }

/// A promise that the difference of two integers does not overflow.
inline vBool nearby(vBool a) { return a; }

namespace impl_ {

/// Floats are compared by their bits: minus zero is less than zero, and a NaN lies beyond the infinity of its sign.
template <class A, class B>
u32 compare(bool for_order, const A& a, const B& b) {
    if constexpr (Floats<A, B> || either<A, B, vSMag>) {
        using Type = std::conditional_t<Floats<A, B>, vFloat, vSMag>;
        return test(for_order ? LaneTest::less : LaneTest::equal, operand<Type>(a).get(), operand<Type>(b).get());
    } else {
        const u32 bias = either<A, B, vInt> ? 0 : sign_bit;
        return test(for_order ? LaneTest::less_integer : LaneTest::equal,
                    of(LaneOp::bit_xor, operand<Sum<A, B>>(a).get(), bias),
                    of(LaneOp::bit_xor, operand<Sum<A, B>>(b).get(), bias));
    }
}

#define SLUICE_COMPARING(op, lanes) \
    template <class A, class B>     \
    requires Operands<A, B> vBool operator op(const A& a, const B& b) { return vBool(lanes); }
SLUICE_COMPARING(==, compare(false, a, b))
SLUICE_COMPARING(!=, ~compare(false, a, b))
SLUICE_COMPARING(<, compare(true, a, b))
SLUICE_COMPARING(>, compare(true, b, a))
SLUICE_COMPARING(<=, ~compare(true, b, a))
SLUICE_COMPARING(>=, ~compare(true, a, b))
#undef SLUICE_COMPARING

class Branches {
public:
    Branches() = default;
    Branches(const Branches&) = delete;
    ~Branches() { registers().lanes = before_; }

    void narrow(vBool condition) {
        const u32 taken = registers().lanes.enabled() & condition.lanes;
        registers().lanes = {taken, true};
        left_ &= ~taken;
    }

    void turn() const { registers().lanes = {left_, true}; }

private:
    sluice_host::LaneFlags before_ = registers().lanes;
    u32 left_ = before_.enabled();
};

inline Lanes mask_of_greater(const Lanes& a, const Lanes& b, u32 /*mode*/) {
    Lanes out = all(0);
    sluice_host::start.lanes->merge(out, all(~0U), test(LaneTest::less, b, a));
    return out;
}

}  // namespace impl_
}  // namespace sfpi

#define __builtin_rvtt_sfpgt ::sfpi::impl_::mask_of_greater

// clang-format off
#define v_block { ::sfpi::impl_::Branches sluice_branches;
#define v_and(condition) sluice_branches.narrow(condition);
#define v_endblock }
#define v_if(condition) v_block v_and(condition) {
#define v_else } sluice_branches.turn(); {
#define v_elseif(condition) } sluice_branches.turn(); v_and(condition) {
#define v_endif } }
// clang-format on
