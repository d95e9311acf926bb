// Sparse multivariate polynomials with integer coefficients, which are the normal form of a trip count. Their variables
// are the atoms of an `Algebra`.
#pragma once

#include <sluice/kernel/integers.hpp>

#include <cstdint>

namespace sluice::detail {

/// A product of up to four atoms, each a byte, in ascending order from the low end. Zero is the empty product.
using Monomial = std::uint32_t;

/// `whole` without the atoms of `part`, or `indivisible`.
inline constexpr Monomial indivisible = 0xffffffffU;
constexpr Monomial without(Monomial whole, Monomial part) {
    Monomial rest = 0;
    for (std::uint32_t shift = 0; whole != 0; whole >>= 8U) {
        if ((whole & 255U) == (part & 255U)) {
            part >>= 8U;
        } else {
            rest |= (whole & 255U) << shift;
            shift += 8;
        }
    }
    return part == 0 ? rest : indivisible;
}

struct Term {
    std::int64_t factor;
    Monomial atoms;
};

/// A sum of terms, sorted by monomial with the constant first. That form is canonical, so equal polynomials compare
/// equal.
///
/// Like the other types of which a proof has large arrays, it has no default values: clang would work out each element.
struct Polynomial {
    static constexpr std::uint32_t capacity = 12;
    static constexpr std::int64_t largest_factor = std::int64_t{1} << 56U;

    std::uint32_t size;
    Term terms[capacity];
    bool is_lost;  ///< It has too many terms, or too large a one, and nothing follows from it.

    static constexpr Polynomial of(std::int64_t factor, Monomial atoms = 0) {
        return {factor == 0 ? 0U : 1U, {Term{factor, atoms}}, false};
    }

    constexpr bool is_constant() const { return !is_lost && (size == 0 || (size == 1 && terms[0].atoms == 0)); }
    constexpr std::int64_t constant() const { return size != 0 && terms[0].atoms == 0 ? terms[0].factor : 0; }

    /// The term with the most atoms, of a polynomial that is not zero.
    constexpr const Term& leading() const { return terms[size - 1]; }

    constexpr void add(std::int64_t factor, Monomial atoms) {
        is_lost = is_lost || factor > largest_factor || factor < -largest_factor;
        if (factor == 0 || is_lost) {
            return;
        }
        std::uint32_t at = size;
        while (at != 0 && terms[at - 1].atoms > atoms) {
            --at;
        }
        if (at != 0 && terms[at - 1].atoms == atoms) {
            factor = terms[at - 1].factor += factor;
            is_lost = factor > largest_factor || factor < -largest_factor;
            for (size -= factor == 0 ? 1 : 0; factor == 0 && at <= size; ++at) {
                terms[at - 1] = terms[at];
            }
        } else if (size == capacity) {
            is_lost = true;
        } else {
            for (std::uint32_t i = size++; i > at; --i) {
                terms[i] = terms[i - 1];
            }
            terms[at] = {factor, atoms};
        }
    }

    /// Adds `other` times one term.
    constexpr void add(const Polynomial& other, std::int64_t factor, Monomial atoms = 0) {
        is_lost = is_lost || other.is_lost;
        for (std::uint32_t i = 0; i < other.size; ++i) {
            std::int64_t scaled = 0;
            const Monomial both = atoms == 0 ? other.terms[i].atoms : merged(other.terms[i].atoms, atoms);
            if (__builtin_mul_overflow(other.terms[i].factor, factor, &scaled) || scaled > largest_factor ||
                scaled < -largest_factor || both == indivisible) {
                is_lost = true;
            } else {
                add(scaled, both);
            }
        }
    }

    constexpr bool operator==(const Polynomial& other) const {
        bool same = size == other.size && !is_lost && !other.is_lost;
        for (std::uint32_t i = 0; same && i < size; ++i) {
            same = terms[i].factor == other.terms[i].factor && terms[i].atoms == other.terms[i].atoms;
        }
        return same;
    }

private:
    static constexpr Monomial merged(Monomial a, Monomial b) {
        Monomial both = 0;
        for (std::uint32_t shift = 0; a != 0 || b != 0; shift += 8) {
            if (shift == 32) {
                return indivisible;
            }
            Monomial& next = b == 0 || (a != 0 && (a & 255U) < (b & 255U)) ? a : b;
            both |= (next & 255U) << shift;
            next >>= 8U;
        }
        return both;
    }
};

constexpr Polynomial operator+(Polynomial a, const Polynomial& b) {
    a.add(b, 1);
    return a;
}

constexpr Polynomial operator-(Polynomial a, const Polynomial& b) {
    a.add(b, -1);
    return a;
}

constexpr Polynomial operator+(Polynomial a, std::int64_t b) {
    a.add(b, Monomial{0});
    return a;
}

constexpr Polynomial operator-(Polynomial a, std::int64_t b) { return a.add(-b, Monomial{0}), a; }

constexpr Polynomial operator*(const Polynomial& a, std::int64_t b) {
    Polynomial product{};
    product.add(a, b);
    return product;
}

constexpr Polynomial operator-(Polynomial a) {
    for (std::uint32_t i = 0; i < a.size; ++i) {
        a.terms[i].factor = -a.terms[i].factor;
    }
    return a;
}

constexpr Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial product{};
    product.is_lost = a.is_lost || b.is_lost;
    for (std::uint32_t i = 0; i < b.size; ++i) {
        product.add(a, b.terms[i].factor, b.terms[i].atoms);
    }
    return product;
}

/// Division that rounds down, by a positive number.
constexpr std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

constexpr std::int64_t magnitude(std::int64_t a) { return a < 0 ? -a : a; }

template <class T>
constexpr T gcd(T a, std::common_type_t<T> b) {
    return b == 0 ? a : gcd(b, a % b);
}

/// How often the leading term of `unit` goes into each term of `p`.
constexpr Polynomial times_in(const Polynomial& p, const Polynomial& unit) {
    const Term& leading = unit.leading();
    Polynomial times{};
    for (std::uint32_t i = 0; i < p.size; ++i) {
        if (const Monomial atoms = without(p.terms[i].atoms, leading.atoms); atoms != indivisible) {
            times.add(p.terms[i].factor / leading.factor, atoms);
        }
    }
    return times;
}

/// A polynomial with the smallest factors that is negative at just the same integers as `p`.
constexpr Polynomial in_lowest_terms(Polynomial p) {
    std::int64_t common = 0;
    for (std::uint32_t i = 0; i < p.size && common != 1; ++i) {
        common = p.terms[i].atoms == 0 ? common : gcd(common, magnitude(p.terms[i].factor));
    }
    if (common > 1) {
        const std::int64_t constant = p.constant();
        p.add(-constant, Monomial{0});
        for (std::uint32_t i = 0; i < p.size; ++i) {
            p.terms[i].factor /= common;
        }
        p.add(floor_div(constant, common), Monomial{0});
    }
    return p;
}

}  // namespace sluice::detail
