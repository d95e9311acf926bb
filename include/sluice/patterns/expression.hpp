// What an op's arithmetic is written in. The functions are found through their arguments, so they need no `sluice::`.
#pragma once

#include <sluice/patterns/graph.hpp>

#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <vector>

// A use of such a conversion is one error, at the user's line, with this text. Compilers report a plain call twice.
#if __has_attribute(unavailable)
#define SLUICE_PATTERNS_REFUSED(why) __attribute__((unavailable("sluice: " why)))
#else
#define SLUICE_PATTERNS_REFUSED(why) = delete
#endif

namespace sluice::math {

/// A tensor in an expression: an input, or anything computed from one. `RowWise` gives the kind that `Reduces`.
template <bool Reduces>
struct Value {
    patterns::Graph* graph;
    patterns::NodeId id;

    explicit operator bool() const
        SLUICE_PATTERNS_REFUSED("a condition differs between elements. Fix: use where(condition, a, b)");
    // NOLINTNEXTLINE(google-explicit-constructor): a reduction asks for it
    operator Value<!Reduces>() const SLUICE_PATTERNS_REFUSED("Elementwise cannot reduce along a row. Fix: use RowWise");
};

}  // namespace sluice::math

namespace sluice::patterns {

template <class T>
inline constexpr bool is_value = false;
template <bool Reduces>
inline constexpr bool is_value<math::Value<Reduces>> = true;

/// Values and plain numbers, among which one at least is a value.
template <class... Terms>
concept Operands = (is_value<Terms> || ...) && ((is_value<Terms> || std::is_arithmetic_v<Terms>)&&...);

template <class First, class... Rest>
auto first_value(const First& first, const Rest&... rest) {
    if constexpr (is_value<First>) {
        return first;
    } else {
        return first_value(rest...);
    }
}

template <class Term>
NodeId node_of(Graph& graph, const Term& term) {
    if constexpr (is_value<Term>) {
        return term.id;
    } else {
        return graph.constant(static_cast<double>(term));
    }
}

/// The value that `make(graph, nodes...)` gives for the nodes of `terms`.
template <class Make, class... Terms>
auto made(const Make& make, const Terms&... terms) {
    auto value = first_value(terms...);
    const std::tuple nodes{node_of(*value.graph, terms)...};  // in order, whichever compiler this is
    value.id = std::apply([&](auto... each) { return std::invoke(make, *value.graph, each...); }, nodes);
    return value;
}

}  // namespace sluice::patterns

namespace sluice::math {

/// A vector function of your own, on its tiles and then its numbers. See `SLUICE_FUNCTION`.
template <class Function, patterns::Operands First, class... Rest>
requires(1 + sizeof...(Rest) == Function::arity + Function::numbers) First
    apply(Function /*function*/, First first, Rest... rest) {
    static_assert(Function::arity <= patterns::max_arity,
                  "sluice: a function in an expression takes at most four tiles");
    std::vector<patterns::NodeId> operands{first.id, patterns::node_of(*first.graph, rest)...};
    std::vector<NumberArgument> numbers;
    for (std::size_t i = Function::arity; i < operands.size(); ++i) {
        require(first.graph->is_constant(operands[i]), KernelType::of<Function>().name, " takes a number as argument ",
                i + 1, ", not a tensor");
        numbers.push_back((*first.graph)[operands[i]].numbers[0]);
    }
    operands.resize(Function::arity);
    return {first.graph, first.graph->template call<Function>(operands, numbers)};
}

#define SLUICE_PATTERNS_OF_ONE(name, Function)  \
    template <bool Reduces>                     \
    Value<Reduces> name(Value<Reduces> x) {     \
        return apply(functions::Function{}, x); \
    }
SLUICE_PATTERNS_OF_ONE(exp, Exp)
SLUICE_PATTERNS_OF_ONE(log, Log)
SLUICE_PATTERNS_OF_ONE(abs, Abs)
SLUICE_PATTERNS_OF_ONE(square, Square)
SLUICE_PATTERNS_OF_ONE(gelu, Gelu)
SLUICE_PATTERNS_OF_ONE(silu, Silu)
SLUICE_PATTERNS_OF_ONE(sigmoid, Sigmoid)
SLUICE_PATTERNS_OF_ONE(tanh, Tanh)
SLUICE_PATTERNS_OF_ONE(erf, Erf)
SLUICE_PATTERNS_OF_ONE(round_to_bfloat16, RoundToBfloat16)
#undef SLUICE_PATTERNS_OF_ONE

template <bool Reduces>
Value<Reduces> reciprocal(Value<Reduces> x) {
    return {x.graph, x.graph->reciprocal(x.id)};
}

template <bool Reduces>
Value<Reduces> sqrt(Value<Reduces> x) {
    return x.graph->is_exact() ? apply(functions::ExactSqrt{}, x) : apply(functions::Sqrt{}, x);
}

template <bool Reduces>
Value<Reduces> rsqrt(Value<Reduces> x) {
    return x.graph->is_exact() ? apply(functions::ExactRsqrt{}, x) : apply(functions::Rsqrt{}, x);
}

#define SLUICE_PATTERNS_OF_TWO(name, ...) \
    template <class A, class B>           \
    requires patterns::Operands<A, B>     \
    auto name(A a, B b) { return patterns::made(&patterns::Graph::__VA_ARGS__, a, b); }
SLUICE_PATTERNS_OF_TWO(operator+, add)
SLUICE_PATTERNS_OF_TWO(operator-, sub)
SLUICE_PATTERNS_OF_TWO(operator*, mul)
SLUICE_PATTERNS_OF_TWO(operator/, div)
SLUICE_PATTERNS_OF_TWO(max, either_way<functions::Max, functions::MaxNumber>)
SLUICE_PATTERNS_OF_TWO(min, either_way<functions::Min, functions::MinNumber>)
// A comparison gives one where it holds, and zero elsewhere.
SLUICE_PATTERNS_OF_TWO(operator<, either_way<functions::Lt, functions::LtNumber, functions::GtNumber>)
SLUICE_PATTERNS_OF_TWO(operator<=, either_way<functions::Le, functions::LeNumber, functions::GeNumber>)
SLUICE_PATTERNS_OF_TWO(operator>, either_way<functions::Gt, functions::GtNumber, functions::LtNumber>)
SLUICE_PATTERNS_OF_TWO(operator>=, either_way<functions::Ge, functions::GeNumber, functions::LeNumber>)
SLUICE_PATTERNS_OF_TWO(operator==, either_way<functions::Eq, functions::EqNumber>)
SLUICE_PATTERNS_OF_TWO(operator!=, either_way<functions::Ne, functions::NeNumber>)
#undef SLUICE_PATTERNS_OF_TWO

template <bool Reduces>
Value<Reduces> neg(Value<Reduces> x) {
    return x * -1;
}

template <bool Reduces>
Value<Reduces> operator-(Value<Reduces> x) {
    return neg(x);
}

template <bool Reduces>
Value<Reduces> relu(Value<Reduces> x) {
    return max(x, 0);
}

template <bool Reduces, class Low, class High>
Value<Reduces> clamp(Value<Reduces> x, Low low, High high) {
    return min(max(x, low), high);
}

/// A whole exponent from -1024 to 1024 multiplies, and takes any base. The others need a positive base.
template <bool Reduces>
Value<Reduces> pow(Value<Reduces> x, double exponent) {
    if (exponent != std::trunc(exponent) || std::abs(exponent) > 1024) {
        return apply(functions::Power{}, x, exponent);
    }
    if (exponent < 0) {
        return reciprocal(pow(x, -exponent));
    }
    const Number whole = Number::from_bits(static_cast<std::uint32_t>(exponent));
    return exponent == 2 ? square(x)
                         : Value<Reduces>{x.graph, x.graph->template call<functions::WholePower>({x.id}, {whole})};
}

/// `a` where `condition` is not zero, and `b` where it is. Either may be a number.
template <bool Reduces, class A, class B>
Value<Reduces> where(Value<Reduces> condition, A a, B b) {
    return apply(functions::Where{}, condition, a, b);
}

// Along each row. The result is one element wide, as with PyTorch's `keepdim=True`.
inline Value<true> sum(Value<true> x) { return {x.graph, x.graph->reduce(patterns::Node::Kind::sum, x.id)}; }
inline Value<true> max(Value<true> x) { return {x.graph, x.graph->reduce(patterns::Node::Kind::max, x.id)}; }
inline Value<true> min(Value<true> x) { return -max(-x); }
inline Value<true> mean(Value<true> x) { return {x.graph, x.graph->mean(x.id)}; }

}  // namespace sluice::math
