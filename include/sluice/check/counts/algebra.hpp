// A small prover for polynomial inequalities over the integers, which is sound but incomplete. It shows `p >= 0` by
// interval analysis, and failing that by subtracting multiples of known inequalities, as a bounded form of
// Fourier-Motzkin elimination. Nothing here wraps at 32 bits: normal_form.hpp has dealt with that.
#pragma once

#include <sluice/check/counts/atom.hpp>
#include <sluice/check/counts/polynomial.hpp>

#include <cstdint>

namespace sluice::detail {

/// The context of a proof. It hash-conses polynomials and interns atoms, so equal ones share a number. It also holds a
/// stack of assumptions, the path condition: `assume` adds one and propagates bounds, and `forget` backtracks to a
/// `mark`.
class Algebra {
public:
    static constexpr std::int64_t vast = std::int64_t{1} << 59U;  ///< As a bound, it stands for none.

    static constexpr std::uint32_t max_polynomials = 1023;

    /// What `forget` goes back to.
    struct Mark {
        std::uint32_t changes;
        std::uint32_t assumptions;
        std::uint32_t version;
    };

    /// Whether a table has overflowed, or a polynomial was lost that had to be kept. No proof then holds.
    constexpr bool has_failed() const { return failed_; }

    constexpr bool has_quotient() const { return has_quotient_; }

    constexpr const Polynomial& operator[](Symbol symbol) const { return polynomials_[symbol]; }
    constexpr const Atom& atom(std::uint32_t id) const { return atoms_[id & 255U]; }

    /// Interns a polynomial, and returns its number.
    constexpr Symbol keep(const Polynomial& polynomial) {
        if (polynomial.size == 0 && !polynomial.is_lost) {
            return 0;
        }
        const Term& last = polynomial.terms[polynomial.size == 0 ? 0 : polynomial.size - 1];
        Symbol& chain =
            chains_[(last.atoms * 7 + static_cast<std::uint32_t>(last.factor * 3 + polynomial.terms[0].factor)) % 61];
        for (Symbol id = chain; id != 0; id = earlier_[id]) {
            if (polynomials_[id] == polynomial) {
                return id;
            }
        }
        if (polynomial.is_lost || polynomial_count_ == max_polynomials) {
            failed_ = true;
            return 0;
        }
        polynomials_[++polynomial_count_] = polynomial;
        earlier_[polynomial_count_] = chain;
        return chain = static_cast<Symbol>(polynomial_count_);
    }

    /// The number of the atom with this definition. A new one takes its bounds from it.
    constexpr std::uint32_t find(const Definition& definition) {
        Atom added{definition, 0, 0, 0, 0, {}, 0};
        for (std::uint32_t id = 1; id <= atom_count_; ++id) {
            const Atom& old = atoms_[id];
            if (old.number == added.number && old.operands[0] == added.operands[0] && old.kind == added.kind &&
                old.op == added.op && old.operands[1] == added.operands[1] && old.operands[2] == added.operands[2]) {
                return id;
            }
        }
        if (atom_count_ == max_atoms || (added.kind == Atom::Kind::index && index_count_ == 64)) {
            failed_ = true;
            return atom_count_;
        }
        for (const Symbol operand : added.operands) {
            added.indices |= indices_of(polynomials_[operand]);
        }
        if (added.kind == Atom::Kind::index) {
            added.own_bit = std::uint64_t{1} << index_count_++;
            added.indices |= added.own_bit;
        } else if (added.kind == Atom::Kind::total) {
            added.indices = (added.indices | atoms_[added.number].indices) & ~atoms_[added.number].own_bit;
        }
        added.low_now = added.low;
        added.high_now = added.high;
        atoms_[++atom_count_] = added;
        return atom_count_;
    }

    /// The index of a loop of `count` passes. Loops that are open at once need different `number`s.
    constexpr std::uint32_t index_for(Symbol count, std::uint32_t number) {
        const Polynomial last = polynomials_[count] - 1;
        const std::int64_t high = most<std::int64_t>(highest(last, true), 0);
        const std::uint32_t id = find({Atom::Kind::index, {}, {count, 0, 0}, number, 0, high});
        define(id, last - Polynomial::of(1, id));
        return id;
    }

    /// It has facts only if `p` is nowhere negative, not even where its loop makes no pass.
    constexpr std::uint32_t quotient_or_remainder(Operator op, const Polynomial& p, std::int64_t divisor) {
        const std::int64_t low = most<std::int64_t>(lowest(p, 1, true), 0);
        const std::int64_t high = most(highest(p, true), low);
        const bool divides = op == Operator::quotient;
        has_quotient_ = true;
        const std::uint32_t id = find({Atom::Kind::operation,
                                       op,
                                       {keep(p), keep(Polynomial::of(divisor)), 0},
                                       0,
                                       divides ? low / divisor : 0,
                                       divides ? (high == vast ? high : high / divisor) : divisor - 1});
        if (lowest(p, 1, true) >= 0) {
            const Polynomial left = p - Polynomial::of(divides ? divisor : 1, id);
            define(id, left, divides ? -left + (divisor - 1) : Polynomial{});
        }
        return id;
    }

    /// Gives an atom facts that hold wherever it is used.
    constexpr void define(std::uint32_t id, const Polynomial& first, const Polynomial& second = {}) {
        if (atoms_[id].facts[0] == 0 && !first.is_lost && !second.is_lost && !failed_) {
            atoms_[id].facts[0] = keep(first);
            atoms_[id].facts[1] = keep(second);
        }
    }

    constexpr std::uint64_t indices_of(const Polynomial& p) const {
        std::uint64_t indices = 0;
        for (std::uint32_t i = 0; i < p.size; ++i) {
            for (Monomial rest = p.terms[i].atoms; rest != 0; rest >>= 8U) {
                indices |= atoms_[rest & 255U].indices;
            }
        }
        return indices;
    }

    /// A bound by interval arithmetic, under what is assumed or `anywhere`: on `p` from below if `sign` is 1, and on
    /// `-p` if it is -1.
    constexpr std::int64_t lowest(const Polynomial& p, std::int64_t sign = 1, bool anywhere = false,
                                  std::uint32_t but_term = Polynomial::capacity) const {
        // A proof spends the most here, and compilers count each call, so this makes none.
        std::int64_t sum = 0;
        for (std::uint32_t i = 0; i < p.size; ++i) {
            const std::int64_t factor = i == but_term ? 0 : p.terms[i].factor * sign;
            std::int64_t size = factor < 0 ? -factor : factor;
            for (Monomial rest = p.terms[i].atoms; rest != 0; rest >>= 8U) {
                const Atom& it = atoms_[rest & 255U];
                const std::int64_t bound =
                    factor > 0 ? (anywhere ? it.low : it.low_now) : (anywhere ? it.high : it.high_now);
                size = bound != 0 && size >= vast / bound ? vast : size * bound;
            }
            sum = sum == -vast || (factor < 0 && size == vast) ? -vast : sum + (factor < 0 ? -size : size);
        }
        return p.is_lost || sum < -vast ? -vast : (sum < vast ? sum : vast - 1);
    }

    constexpr std::int64_t highest(const Polynomial& p, bool anywhere = false) const {
        return -lowest(p, -1, anywhere);
    }

    /// Whether `p` can be shown never to be negative.
    constexpr bool holds(const Polynomial& p) const {
        std::uint32_t tries = max_tries;
        return lowest(p) >= 0 || (p.size > 1 && lowest(p, -1) <= 0 && holds_by_facts(in_lowest_terms(p), 3, tries));
    }

    constexpr bool is_zero(const Polynomial& p) const { return !p.is_lost && (p.size == 0 || (holds(-p) && holds(p))); }

    /// Whether the sign of `p` is undecided: neither `p >= 0` nor `p < 0` can be shown.
    constexpr bool is_open(const Polynomial& p) const { return !holds(p) && !holds(-p - 1); }

    constexpr Mark mark() const { return {change_count_, assumption_count_, version_}; }

    /// Identifies the present set of assumptions, for caches: equal versions mean equal assumptions.
    constexpr std::uint32_t version() const { return version_; }

    constexpr void forget(const Mark& mark) {
        version_ = mark.version;
        for (assumption_count_ = mark.assumptions; change_count_ != mark.changes;) {
            const Change& change = changes_[--change_count_];
            atoms_[change.atom].low_now = change.low;
            atoms_[change.atom].high_now = change.high;
            atoms_[change.atom].modulus = change.modulus;
        }
    }

    /// Takes `p` not to be negative, until `forget`. What does not fit the tables is left out, which is sound.
    constexpr void assume(const Polynomial& p) {
        if (p.is_lost || lowest(p) >= 0) {
            return;
        }
        version_ = ++versions_;
        const std::uint32_t changes = change_count_;
        const std::uint32_t earlier = assumption_count_;
        narrow_by(p);
        for (std::uint32_t i = 0; i < earlier && change_count_ != changes; ++i) {
            narrow_by(polynomials_[assumed_[i]]);
        }
        if (lowest(p) < 0 && assumption_count_ < max_assumptions) {
            const Symbol kept = keep(in_lowest_terms(p));
            assumed_[assumption_count_++] = kept;
        }
    }

    /// Whether what is assumed is seen to contradict itself.
    constexpr bool is_absurd() const {
        bool absurd = false;
        for (std::uint32_t i = 0; i < assumption_count_ && !absurd; ++i) {
            absurd = highest(polynomials_[assumed_[i]]) < 0;
        }
        return absurd;
    }

    /// Until `forget`, rewrites atom `id` as `modulus * blocks + extra`, with two new atoms for its quotient and its
    /// remainder. What is known of `id` passes to those.
    constexpr void divide(std::uint32_t id, std::uint32_t modulus) {
        if (!note_change(id)) {
            return;
        }
        atoms_[id].modulus = modulus;
        const Polynomial whole = blocks_and_extra(id);
        const Polynomial rest = whole - Polynomial::of(1, id);
        assume(whole - atoms_[id].low_now);
        assume(-whole + atoms_[id].high_now);
        if (atoms_[id].indices == 0) {  // An assumption could carry the facts of an index out of its loop.
            assume(rest);
            assume(-rest);
        }
        define(part_of(id, Atom::Kind::blocks), as_divided(polynomials_[atoms_[id].facts[0]]),
               as_divided(polynomials_[atoms_[id].facts[1]]));
    }

    /// An atom as it is to be used in a polynomial.
    constexpr Polynomial value_of(std::uint32_t id) {
        const Atom& it = atoms_[id];
        if (it.low_now == it.high_now) {
            return Polynomial::of(it.low_now);
        }
        return it.modulus == 0 ? Polynomial::of(1, id) : blocks_and_extra(id);
    }

private:
    static constexpr std::uint32_t max_atoms = 254;
    static constexpr std::uint32_t max_changes = 128;
    static constexpr std::uint32_t max_assumptions = 32;
    static constexpr std::uint32_t max_tries = 24;

    struct Change {
        std::uint32_t atom;
        std::int64_t low;
        std::int64_t high;
        std::uint32_t modulus;
    };

    constexpr std::uint32_t part_of(std::uint32_t id, Atom::Kind part) {
        const std::int64_t size = atoms_[id].modulus;
        const bool of_blocks = part == Atom::Kind::blocks;
        return find({part,
                     {},
                     {keep(Polynomial::of(1, id)), keep(Polynomial::of(size)), 0},
                     id,
                     of_blocks ? atoms_[id].low / size : 0,
                     of_blocks ? atoms_[id].high / size : least(atoms_[id].high, size - 1)});
    }

    constexpr Polynomial blocks_and_extra(std::uint32_t id) {
        const std::uint32_t blocks = part_of(id, Atom::Kind::blocks);
        const std::uint32_t extra = part_of(id, Atom::Kind::extra);
        return failed_ ? Polynomial{} : value_of(blocks) * atoms_[id].modulus + value_of(extra);
    }

    /// `p`, with each divided atom as its blocks and its extra. It relies on no assumption, since facts outlast those.
    constexpr Polynomial as_divided(const Polynomial& p) {
        Polynomial sum{};
        for (std::uint32_t i = 0; i < p.size; ++i) {
            Polynomial product = Polynomial::of(p.terms[i].factor);
            for (Monomial rest = p.terms[i].atoms; rest != 0; rest >>= 8U) {
                const std::uint32_t id = rest & 255U;
                const std::int64_t size = atoms_[id].modulus;
                product = product * (size == 0 ? Polynomial::of(1, id)
                                               : Polynomial::of(size, part_of(id, Atom::Kind::blocks)) +
                                                     Polynomial::of(1, part_of(id, Atom::Kind::extra)));
            }
            sum.add(product, 1);
        }
        return sum;
    }

    constexpr bool note_change(std::uint32_t id) {
        if (change_count_ == max_changes) {
            return false;
        }
        changes_[change_count_++] = {id, atoms_[id].low_now, atoms_[id].high_now, atoms_[id].modulus};
        return true;
    }

    /// Narrows the bounds of each atom of `p` to what the others leave it, if `p` is not negative.
    constexpr void narrow_by(const Polynomial& p) {
        for (std::uint32_t i = 0; i < p.size; ++i) {
            const Term term = p.terms[i];
            const std::int64_t others = term.atoms == 0 ? vast : -lowest(p, -1, false, i);
            if (others == vast) {
                continue;
            }
            if (term.atoms <= 255) {
                term.factor > 0 ? narrow(term.atoms, -floor_div(others, term.factor), vast)
                                : narrow(term.atoms, 0, floor_div(others, -term.factor));
            }
            for (Monomial rest = term.atoms; term.atoms > 255 && term.factor > 0 && others < 0 && rest != 0;
                 rest >>= 8U) {
                narrow(rest & 255U, 1, vast);
            }
        }
    }

    /// Bounds that contradict each other come from a case that cannot occur, and are simply not used.
    constexpr void narrow(std::uint32_t id, std::int64_t low, std::int64_t high) {
        Atom& it = atoms_[id];
        low = most(low, it.low_now);
        high = least(high, it.high_now);
        if (low > high || (low == it.low_now && high == it.high_now) || !note_change(id)) {
            return;
        }
        it.low_now = low;
        it.high_now = high;
        const Polynomial operand = polynomials_[it.operands[0]];
        if (it.kind == Atom::Kind::not_negative) {
            assume(low == 1 ? operand : -operand - 1);
        } else if (it.kind == Atom::Kind::zero && low == 1) {
            assume(operand);
            assume(-operand);
        }
    }

    /// Takes multiples of known facts from `p`, each of which cancels a term, until intervals show the rest.
    constexpr bool holds_by_facts(const Polynomial& p, std::uint32_t depth, std::uint32_t& tries) const {
        for (const std::int64_t sign : signs) {
            for (std::uint32_t i = p.size; i-- != 0 && p.terms[i].atoms != 0 && tries != 0;) {
                if ((p.terms[i].factor < 0) == (sign < 0) && holds_without(p, p.terms[i], depth, tries)) {
                    return true;
                }
            }
        }
        return false;
    }

    constexpr bool holds_without(const Polynomial& p, const Term& term, std::uint32_t depth,
                                 std::uint32_t& tries) const {
        for (std::uint32_t i = assumption_count_; i-- != 0;) {
            if (follows_from(polynomials_[assumed_[i]], p, term, depth, tries)) {
                return true;
            }
        }
        for (Monomial rest = term.atoms; rest != 0; rest >>= 8U) {
            const Atom& it = atoms_[rest & 255U];
            for (const Symbol fact : it.facts) {
                if (fact != 0 && follows_from(polynomials_[fact], p, term, depth, tries)) {
                    return true;
                }
            }
            if (term.atoms > 255 && (term.factor > 0 ? it.low_now > 0 : it.high_now < Bounds::unbounded)) {
                const Polynomial alone = Polynomial::of(1, rest & 255U);
                if (follows_from(term.factor > 0 ? alone - it.low_now : -alone + it.high_now, p, term, depth, tries)) {
                    return true;
                }
            }
        }
        return false;
    }

    /// For integers, `p` is not negative just if `k * p + k - 1` is not.
    constexpr bool follows_from(const Polynomial& fact, const Polynomial& p, const Term& term, std::uint32_t depth,
                                std::uint32_t& tries) const {
        for (std::uint32_t i = fact.size; i-- != 0 && fact.terms[i].atoms != 0 && tries != 0;) {
            const Term& part = fact.terms[i];
            const Monomial rest =
                (part.factor < 0) == (term.factor < 0) ? without(term.atoms, part.atoms) : indivisible;
            if (rest != indivisible) {
                --tries;
                const std::int64_t common = gcd(magnitude(part.factor), magnitude(term.factor));
                const std::int64_t scale = magnitude(part.factor) / common;
                Polynomial next = scale == 1 ? p : p * scale + (scale - 1);
                next.add(fact, -magnitude(term.factor) / common, rest);
                return lowest(next) >= 0 ||
                       (depth != 1 && lowest(next, -1) <= 0 && holds_by_facts(next, depth - 1, tries));
            }
        }
        return false;
    }

    static constexpr std::int64_t signs[] = {-1, 1};

    Atom atoms_[max_atoms + 2] = {};
    Polynomial polynomials_[max_polynomials + 1] = {};
    Symbol chains_[61] = {};                    ///< A hash table of them: the last with each hash,
    Symbol earlier_[max_polynomials + 1] = {};  ///< and for each the one before it.
    Change changes_[max_changes] = {};
    Symbol assumed_[max_assumptions] = {};
    std::uint32_t atom_count_ = 0;
    std::uint32_t index_count_ = 0;
    std::uint32_t polynomial_count_ = 0;
    std::uint32_t change_count_ = 0;
    std::uint32_t assumption_count_ = 0;
    std::uint32_t version_ = 1;
    std::uint32_t versions_ = 1;
    bool has_quotient_ = false;
    bool failed_ = false;
};

}  // namespace sluice::detail
