// Counts and conditions as plain trees, which the search evaluates on words and the checker on its own values.
#pragma once

#include <cstdint>
#include <ostream>
#include <utility>
#include <vector>

namespace soundness {

/// Its `op` is C++'s for the arithmetic and for `<`, `&`, `|` and `^`. `=` compares, `l` and `r` shift, `a` and `o` are
/// `&&` and `||`, `s` and `g` give the smaller and the greater, and `?` chooses. The leaves are a constant `c`, an
/// argument `v`, and the index `i` of the loop with that `number`.
struct Term {
    char op = 'c';
    unsigned number = 0;
    std::vector<Term> operands = {};

    Term(unsigned constant = 0) : number(constant) {}  // NOLINT(google-explicit-constructor): to write `n + 1`
    Term(char leaf, unsigned which) : op(leaf), number(which) {}
    Term(char operation, std::vector<Term> parts) : op(operation), operands(std::move(parts)) {}

    bool uses_index(unsigned loop) const {
        bool uses = op == 'i' && number == loop;
        for (const Term& part : operands) {
            uses = uses || part.uses_index(loop);
        }
        return uses;
    }

    void replace_index(unsigned loop, const Term& value) {
        if (op == 'i' && number == loop) {
            *this = value;
            return;
        }
        for (Term& part : operands) {
            part.replace_index(loop, value);
        }
    }
};

inline Term operator+(const Term& a, const Term& b) { return {'+', {a, b}}; }
inline Term operator-(const Term& a, const Term& b) { return {'-', {a, b}}; }
inline Term operator*(const Term& a, const Term& b) { return {'*', {a, b}}; }
inline Term operator/(const Term& a, const Term& b) { return {'/', {a, b}}; }
inline Term operator%(const Term& a, const Term& b) { return {'%', {a, b}}; }
inline Term is_less(const Term& a, const Term& b) { return {'<', {a, b}}; }
inline Term is_equal(const Term& a, const Term& b) { return {'=', {a, b}}; }

/// `leaf(term)` gives a leaf's value, and `arithmetic` has `smaller`, `larger`, `choose` and `word` for that type.
template <class Value, class Leaf, class Arithmetic>
Value evaluate(const Term& term, const Leaf& leaf, const Arithmetic& arithmetic) {
    if (term.operands.empty()) {
        return leaf(term);
    }
    const auto a = evaluate<Value>(term.operands[0], leaf, arithmetic);
    const auto b = evaluate<Value>(term.operands[1], leaf, arithmetic);
    switch (term.op) {
        case '+': return a + b;
        case '-': return a - b;
        case '*': return a * b;
        case '/': return a / b;
        case '%': return a % b;
        case '&': return a & b;
        case '|': return a | b;
        case '^': return a ^ b;
        case 'l': return a << b;
        case 'r': return a >> b;
        case '<': return arithmetic.word(a < b);
        case '=': return arithmetic.word(a == b);
        case 'a': return arithmetic.word(a && b);
        case 'o': return arithmetic.word(a || b);
        case 's': return arithmetic.smaller(a, b);
        case 'g': return arithmetic.larger(a, b);
        default: return arithmetic.choose(a, b, evaluate<Value>(term.operands[2], leaf, arithmetic));
    }
}

inline std::ostream& operator<<(std::ostream& out, const Term& term) {
    if (term.operands.empty()) {
        return (term.op == 'c' ? out : out << term.op) << term.number;
    }
    out << '(' << term.operands[0] << ' ' << term.op << ' ' << term.operands[1];
    return (term.operands.size() == 3 ? out << " : " << term.operands[2] : out) << ')';
}

}  // namespace soundness
