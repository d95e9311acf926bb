// Ops on the patterns: the examples, and one that takes any expression as text.
#pragma once

#include "../../examples/add_rms_norm/add_rms_norm.hpp"
#include "../../examples/l2_normalize/l2_normalize.hpp"
#include "../../examples/swiglu/swiglu.hpp"
#include "expressions_kernels.hpp"

#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

namespace expressions {

/// Works through words in postfix order, as tests/python/harness/postfix.py does with PyTorch.
template <class Value>
class Postfix {
public:
    Postfix(const std::string& text, std::vector<Value> inputs) : inputs_(std::move(inputs)) {
        std::istringstream words(text);
        for (std::string word; words >> word;) {
            const Value result = meaning_of(word);
            stack_.push_back(result);
        }
    }

    Value operator[](std::size_t result) const { return stack_.at(result); }

private:
    Value pop() {
        const Value top = stack_.at(stack_.size() - 1);
        stack_.pop_back();
        return top;
    }

    Value meaning_of(const std::string& word) {
        // clang-format off
#define ONE(name) {#name, [](Value x) { return name(x); }}
#define TWO(name, ...) {name, [](Value a, Value b) { return __VA_ARGS__; }}
        static const std::map<std::string, Value (*)(Value)> of_one{
            ONE(exp), ONE(log), ONE(reciprocal), ONE(sqrt), ONE(rsqrt), ONE(abs), ONE(square), ONE(gelu), ONE(silu),
            ONE(sigmoid), ONE(tanh), ONE(erf), ONE(relu), ONE(neg),
            {"cube", [](Value x) { return pow(x, 3); }}, {"pow-2", [](Value x) { return pow(x, -2); }},
            {"pow0.75", [](Value x) { return pow(x, 0.75); }}, {"clamp", [](Value x) { return clamp(x, -0.5, 1); }},
            {"own", [](Value x) { return apply(CappedRelu{}, x, 0.25); }}};
        static const std::map<std::string, Value (*)(Value, Value)> of_two{
            TWO("+", a + b), TWO("-", a - b), TWO("*", a * b), TWO("/", a / b), TWO("<", a < b), TWO("<=", a <= b),
            TWO(">", a > b), TWO(">=", a >= b), TWO("==", a == b), TWO("!=", a != b), TWO("maximum", max(a, b)),
            TWO("minimum", min(a, b))};
        // clang-format on
        if constexpr (std::is_same_v<Value, sluice::math::Value<true>>) {
            static const std::map<std::string, Value (*)(Value)> along{ONE(sum), ONE(mean), ONE(max), ONE(min)};
            if (along.contains(word)) {
                return along.at(word)(pop());
            }
        }
#undef ONE
#undef TWO
        if (of_one.contains(word)) {
            return of_one.at(word)(pop());
        }
        if (of_two.contains(word) || word == "where") {
            const Value b = pop();
            const Value a = pop();
            return word == "where" ? where(pop(), a, b) : of_two.at(word)(a, b);
        }
        const std::size_t input = std::string("xyz").find(word);
        return input != std::string::npos ? inputs_.at(input)
                                          : Value{inputs_[0].graph, inputs_[0].graph->constant(std::stod(word))};
    }

    std::vector<Value> inputs_;
    std::vector<Value> stack_;
};

template <std::size_t Results>
struct Evaluate {
    static constexpr const char* name = Results == 1 ? "evaluate" : "evaluate_three";
    static constexpr const char* doc = "The values that the postfix `text` leaves. It names the tensors x, y and z.";
    static constexpr std::size_t results = Results;

    sluice::Operand input;
    sluice::Required<std::string> text;
    std::optional<sluice::Operand> y{};
    std::optional<sluice::Operand> z{};
    bool rows = false;      ///< On `RowWise`.
    bool in_place = false;  ///< The first result goes into the input.
    sluice::Precision precision = sluice::Precision::exact;

    void plan(sluice::Plan& plan) const {
        rows ? plan_on(sluice::RowWise(plan, name, precision)) : plan_on(sluice::Elementwise(plan, name, precision));
    }

    template <class Pattern>
    void plan_on(Pattern pattern) const {
        const auto math = [this](auto x, auto... more) {
            const Postfix<decltype(x)> values(*text, {x, more...});
            if constexpr (Results == 1) {
                return values[0];
            } else {
                return std::tuple(values[0], values[1], values[2]);
            }
        };
        if (in_place) {
            pattern.into(0, input);
        }
        if (z) {
            pattern.compute(math, input, y.value(), *z);
        } else {
            y ? pattern.compute(math, input, *y) : pattern.compute(math, input);
        }
    }
};

struct Members {
    static constexpr const char* name = "members";
    static constexpr const char* doc = "Returns a tile for each of `count` members of DestTile, on three tiles.";

    sluice::Operand input;
    std::int64_t first = 0;
    std::int64_t count = 1;
    bool fp32_dest = true;

    void plan(sluice::Plan& plan) const {
        const auto tiles = static_cast<std::uint32_t>(count);
        const Operand output = plan.output({tiles, 32, 32}, DataType::float32, Layout::tile);
        ProgramFactory<MemberKernels> factory(
            {plan.map(input), plan.map(output), static_cast<std::uint32_t>(first), tiles, fp32_dest});
        factory.on({0, 0}, {.tensors = {input.address(), output.address()},
                            .bounds = {.low = -0.5, .high = 0.75},
                            .pages = {{{0U, tiles}}}});
        plan.add(factory.program());
    }
};

struct Transposes {
    static constexpr const char* name = "transposes";
    static constexpr const char* doc = "Returns the transpose of `b`, and `input` times that.";
    static constexpr std::size_t results = 2;

    sluice::Operand input;
    sluice::Operand b;
    Layout layout = Layout::tile;

    void plan(sluice::Plan& plan) const {
        const std::uint32_t rows = input.spec().height();
        const std::uint32_t inner = input.spec().width();
        const std::uint32_t cols = b.spec().height();
        const Operand turned = plan.output({inner, cols}, DataType::bfloat16, layout);
        const Operand product = plan.output({rows, cols}, DataType::bfloat16, Layout::tile);
        const MatmulShape shape{tiles_in(rows), tiles_in(inner), tiles_in(cols)};
        ProgramFactory<TransposeKernels> factory(
            {plan.map(input), plan.map(b), plan.map(turned), plan.map(product), shape});
        factory.on({0, 0}, {input.address(), b.address(), turned.address(), product.address()});
        plan.add(factory.program());
    }
};

struct WithNumbers {
    static constexpr const char* name = "with_numbers";
    static constexpr const char* doc = "Uses two numbers that each call sets, in each place where a number may stand.";

    sluice::Operand input;
    double a = 0;
    double b = 0;
    sluice::Precision precision = sluice::Precision::exact;

    static constexpr bool is_per_call(std::string_view field) { return field == "a" || field == "b"; }
    std::vector<sluice::Number> per_call() const { return {static_cast<float>(a), static_cast<float>(b)}; }

    void plan(sluice::Plan& plan) const {
        const auto math = [](auto x, auto first, auto second) {
            return where(x > first, (x - first) / second, first * x + second * second - first) +
                   sum(min(second, x)) / 32;
        };
        sluice::RowWise(plan, name, precision).compute(math, input, plan.per_call(0), plan.per_call(1));
    }
};

using Ops =
    std::tuple<WithNumbers, ::Swiglu, ::L2Normalize, ::AddRmsNorm, Evaluate<1>, Evaluate<3>, Members, Transposes>;

}  // namespace expressions
