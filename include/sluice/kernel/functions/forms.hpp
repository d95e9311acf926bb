// The quicker forms of the built-in vector functions, which helpers pick where they know more of a tile.
#pragma once

#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/functions/built_in.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// Quicker forms of a function, for an operand that comes later in DEST and is a broadcast: one whose rows each hold
/// one value, or one whose row 0 stands for all.
template <class Function>
struct Broadcasting {
    static constexpr bool exists = false;
};

#define SLUICE_DETAIL_BROADCASTING(Name)                  \
    namespace port {                                      \
    struct Name##Column;                                  \
    struct Name##Row;                                     \
    }                                                     \
    template <>                                           \
    struct Broadcasting<functions::Name> {                \
        static constexpr bool exists = true;              \
        using Column = BuiltIn<port::Name##Column, 2, 0>; \
        using Row = BuiltIn<port::Name##Row, 2, 0>;       \
    }
SLUICE_DETAIL_BROADCASTING(Add);
SLUICE_DETAIL_BROADCASTING(Sub);
SLUICE_DETAIL_BROADCASTING(Mul);
#undef SLUICE_DETAIL_BROADCASTING

/// The part of a tile that a function has to compute.
enum class Part : std::uint8_t {
    all,
    each_row,     ///< One value of each row. Any further tile comes later in DEST.
    first_vector  ///< The 32 values that `CollectColumn` has brought together.
};

/// `Form` computes at least that part.
template <class Function, Part Needed>
struct OnPart {
    using Form = Function;
};

// NOLINTBEGIN(bugprone-macro-parentheses): they declare types
#define SLUICE_DETAIL_ON_PART(Name, part, Port)                                             \
    namespace port {                                                                        \
    struct Port;                                                                            \
    }                                                                                       \
    template <>                                                                             \
    struct OnPart<functions::Name, Part::part> {                                            \
        using Form = BuiltIn<port::Port, functions::Name::arity, functions::Name::numbers>; \
    }
#define SLUICE_DETAIL_ON_PARTS(Name, Program)                \
    SLUICE_DETAIL_ON_PART(Name, each_row, Program##EachRow); \
    SLUICE_DETAIL_ON_PART(Name, first_vector, Program##FirstVector)
// NOLINTEND(bugprone-macro-parentheses)
SLUICE_DETAIL_ON_PARTS(AddNumber, AddNumber);
SLUICE_DETAIL_ON_PARTS(MulNumber, MulNumber);
SLUICE_DETAIL_ON_PARTS(MaxNumber, MaxNumber);
SLUICE_DETAIL_ON_PARTS(DivNumber, DivNumber);
SLUICE_DETAIL_ON_PARTS(Reciprocal, ExactReciprocal);
SLUICE_DETAIL_ON_PARTS(ExactReciprocal, ExactReciprocal);
SLUICE_DETAIL_ON_PARTS(Sqrt, ExactSqrt);
SLUICE_DETAIL_ON_PARTS(ExactSqrt, ExactSqrt);
SLUICE_DETAIL_ON_PARTS(Rsqrt, ExactRsqrt);
SLUICE_DETAIL_ON_PARTS(ExactRsqrt, ExactRsqrt);
SLUICE_DETAIL_ON_PARTS(Log, Log);
SLUICE_DETAIL_ON_PARTS(FastExp2, FastExp2);
SLUICE_DETAIL_ON_PART(Add, each_row, AddEachRow);
SLUICE_DETAIL_ON_PART(Max, each_row, MaxEachRow);
#undef SLUICE_DETAIL_ON_PARTS
#undef SLUICE_DETAIL_ON_PART

namespace port {
struct CollectColumn;
struct RestoreColumn;
}  // namespace port

/// Between these two, column 0 of a tile lies in its first vector.
using CollectColumn = BuiltIn<port::CollectColumn, 1, 0>;
using RestoreColumn = BuiltIn<port::RestoreColumn, 1, 0>;

template <class Function, class Core, class... Operands>
SLUICE_INLINE constexpr void run_function(Core core, std::uint32_t slot, std::uint32_t count, Operands... operands) {
    core.template function_init<Function>();
    core.template function<Function>(slot, count, operands...);
}

/// An engine for a `DestTile` of which only a part counts. It runs each function in its form for that part. Any other
/// function finds each element in its usual place.
template <class Core, Part Needed>
struct PartEngine {
    Core core;

    /// `function` makes the init, once it knows the form.
    template <class Function>
    SLUICE_INLINE constexpr void function_init() const {}

    template <class Function, class... Operands>
    SLUICE_INLINE constexpr void function(std::uint32_t slot, std::uint32_t count, Operands... operands) const {
        using Form = typename OnPart<Function, Needed>::Form;
        if constexpr (std::is_same_v<Form, Function>) {
            if_collected<RestoreColumn>(slot, count);
            run_function<Function>(core, slot, count, operands...);
            if_collected<CollectColumn>(slot, count);
        } else if constexpr (Function::arity == 1) {
            run_function<Form>(core, slot, count, operands...);
        } else {
            Slot{operands...}.index > slot ? run_function<Form>(core, slot, count, operands...)
                                           : run_function<Function>(core, slot, count, operands...);
        }
    }

    template <class Raw>
    SLUICE_INLINE constexpr void raw_function(std::uint32_t slot, std::uint32_t count, const Raw& raw) const {
        if_collected<RestoreColumn>(slot, count);
        core.raw_function(slot, count, raw);
        if_collected<CollectColumn>(slot, count);
    }

    template <class Function>
    SLUICE_INLINE constexpr void if_collected([[maybe_unused]] std::uint32_t slot,
                                              [[maybe_unused]] std::uint32_t count) const {
        if constexpr (Needed == Part::first_vector) {
            run_function<Function>(core, slot, count);
        }
    }
};

namespace port {
struct AddToSubtotals;
struct AddSquaresToSubtotals;
struct RaiseSubtotals;
struct SumOfSubtotals;
struct MaxOfSubtotals;
}  // namespace port

/// The two functions of an exact reduce. `Take` folds a tile into a later one that holds subtotals, and `Finish` fills
/// each row of an earlier one with the total of those.
template <class TakePort, class FinishPort, std::uint32_t Neutral>
struct RowFold {
    using Take = BuiltIn<TakePort, 2, 0>;
    using Finish = BuiltIn<FinishPort, 2, 0>;
    static constexpr std::uint32_t neutral = Neutral;  ///< The bits of the float that changes no total.
};
using RowSums = RowFold<port::AddToSubtotals, port::SumOfSubtotals, 0>;
using RowSquares = RowFold<port::AddSquaresToSubtotals, port::SumOfSubtotals, 0>;
using RowMaxima = RowFold<port::RaiseSubtotals, port::MaxOfSubtotals, 0xff800000U>;

}  // namespace sluice::detail
