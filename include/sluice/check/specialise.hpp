// Derives, from a recorded trace, the trace that is proved for all arguments. It slices the trace down to the steps
// that matter to one claim, and leaves out those on channels. Each trip count becomes a polynomial, simplified under
// the path condition where its loop stands. Loops are split, unrolled and forked as the refinements say.
#pragma once

#include <sluice/check/counts/normal_form.hpp>
#include <sluice/check/refinements.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// One proof obligation on some buffers: that an end keeps its rules, that the kernels terminate (`flow`), or that each
/// read finds the right contents.
struct Claim {
    enum class Kind : std::uint8_t { producer_end, consumer_end, flow, contents };

    Kind kind = Kind::contents;
    BufferSet buffers = ~BufferSet{0};

    constexpr bool is_of_end() const { return kind == Kind::producer_end || kind == Kind::consumer_end; }
};

/// Writes the derived form of `source` to `out`, by partial evaluation under the assumptions in `algebra`.
class Specialiser {
public:
    constexpr Specialiser(const Trace& source, Algebra& algebra, const Refinements& refinements, Trace& out)
        : source_(source), algebra_(algebra), refinements_(refinements), out_(out) {}

    /// Keeps the steps that matter to `claim`, and says whether the result fits.
    constexpr bool run(const Claim& claim) {
        claim_ = claim;
        out_.derive_from(source_);
        for (const Processor kernel : recording_order) {
            const auto k = static_cast<std::uint32_t>(kernel);
            out_.begin_kernel(k);
            if (!claim.is_of_end() ||
                source_.owners[first_in(claim.buffers)][claim.kind == Claim::Kind::consumer_end ? 1 : 0] == k + 1) {
                copy(source_.starts[k], source_.stops[k]);
            }
        }
        return !has_failed();
    }

private:
    static constexpr std::uint32_t max_splits = 200;

    /// Some passes of the loop at `head`: `count` times `stride` of them, from the pass `first` on.
    struct Segment {
        std::uint32_t head;
        Polynomial count;
        Polynomial first;
        std::int64_t stride;
    };

    constexpr bool has_failed() const { return out_.fault || algebra_.has_failed() || splits_ > max_splits; }
    constexpr NormalForm normal() { return {source_.expressions, algebra_, indices_}; }

    constexpr void copy(std::uint32_t from, std::uint32_t to) {
        for (std::uint32_t i = from; i < to; ++i) {
            const Step& step = source_.steps[i];
            places_[i] = out_.size;
            const bool matters =
                (step.uses & claim_.buffers & (claim_.kind == Claim::Kind::flow ? step.flows : step.uses)) != 0;
            if (matters && step.verb == Verb::loop) {
                copy_loop(i);
            } else if (matters &&
                       (!claim_.is_of_end() || step.consumer == (claim_.kind == Claim::Kind::consumer_end))) {
                out_.append(step);
                if (step.verb == Verb::push) {
                    out_.steps[out_.size - 1].other = places_[step.other];
                }
            }
            i = step.verb == Verb::loop ? step.other : i;
        }
    }

    constexpr void copy_loop(std::uint32_t head) {
        const Step& loop = source_.steps[head];
        if (has_failed()) {
            return;
        }
        if (loop.passes.expression != 0) {
            copy_segment({head, normal().of(loop.passes.expression), {}, 1});
        } else if (loop.passes.index != 0) {
            copy_segment({head, Polynomial::of(loop.count), {}, 1});
        } else {
            const std::uint32_t opened = out_.open_loop({loop.file, loop.line});
            copy(head + 1, loop.other);
            out_.close_loop(opened, loop.count, {}, 0);
        }
    }

    /// Calls `body()` in a loop of `count` passes, which may take it that there is one.
    template <class Body>
    constexpr void in_loop(std::uint32_t head, const Polynomial& count, std::uint32_t index, const Body& body) {
        const auto within_word = [](std::int64_t n) {
            return static_cast<std::uint32_t>(least(most<std::int64_t>(n, 0), Bounds::unbounded));
        };
        const std::uint32_t fewest = most(within_word(algebra_.lowest(count)), algebra_.holds(count - 1) ? 1U : 0U);
        const std::uint32_t passes = most(within_word(algebra_.highest(count)), fewest);
        if (passes == 0 || algebra_.holds(-count)) {
            return;
        }
        if (passes == 1 && fewest == 1) {
            return body();
        }
        const Symbol symbol = algebra_.keep(count);
        const std::uint64_t own_bit = algebra_.atom(index).own_bit;
        const std::uint32_t opened = out_.open_loop({source_.steps[head].file, source_.steps[head].line});
        const Algebra::Mark mark = algebra_.mark();
        algebra_.assume(count - 1);
        if (index != 0) {
            algebra_.assume(count - 1 - Polynomial::of(1, index));
        }
        open_indices_ |= own_bit;
        body();
        open_indices_ &= ~own_bit;
        algebra_.forget(mark);
        const Passes all{0, 0, symbol, static_cast<std::uint8_t>(index), fewest, algebra_.indices_of(count), false};
        if (out_.close_loop(opened, passes, all, own_bit) && fewest == passes && out_.steps[opened].passes.index == 0) {
            out_.steps[opened].passes.symbol = 0;
        }
    }

    /// Calls `body()` in one arm where `p` is not negative, and in another where it is.
    template <class Body>
    constexpr void in_both_arms(std::uint32_t head, const Polynomial& p, const Body& body) {
        const Polynomial truth = normal().not_negative(p);
        ++splits_;
        in_loop(head, truth, 0, body);
        in_loop(head, -truth + 1, 0, body);
    }

    constexpr bool applies(const Refinement& it, std::uint32_t index, std::uint64_t usable) const {
        return it.index == index && (algebra_.indices_of(algebra_[it.where]) & ~usable) == 0 && !has_failed();
    }

    constexpr void copy_segment(const Segment& segment) {
        const Polynomial count = settled(algebra_, segment.count);
        std::uint32_t index = 0;
        if (algebra_.highest(count) > 1 && (source_.steps[segment.head].passes.index != 0 || refinements_.size != 0)) {
            const Symbol symbol = algebra_.keep(count);
            for (std::uint32_t number = 0; index == 0 || (algebra_.atom(index).own_bit & open_indices_) != 0;
                 ++number) {
                index = algebra_.index_for(symbol, number);
                if (has_failed()) {
                    return;
                }
            }
        }
        for (std::uint32_t r = 0; r < refinements_.size; ++r) {
            const Refinement& it = refinements_.at[r];
            if (it.kind != Refinement::Kind::fork && applies(it, index, open_indices_)) {
                const Segment all{segment.head, count, segment.first, segment.stride};
                const Polynomial where = settled(algebra_, algebra_[it.where]);
                if (it.kind == Refinement::Kind::cut ? cut(all, where) : unroll(all, where.constant())) {
                    return;
                }
            }
        }
        in_loop(segment.head, count, index, [&] { copy_pass(segment, index, 0); });
    }

    constexpr bool cut(const Segment& segment, const Polynomial& at) {
        const Polynomial rest = segment.count - at;
        if (algebra_.holds(-at) || algebra_.holds(-rest)) {
            return false;
        }
        if (algebra_.holds(at) && algebra_.holds(rest)) {
            ++splits_;
            copy_segment({segment.head, at, segment.first, segment.stride});
            copy_segment({segment.head, rest, segment.first + at * segment.stride, segment.stride});
        } else {
            in_both_arms(segment.head, algebra_.holds(rest) ? at : rest, [&] { copy_segment(segment); });
        }
        return true;
    }

    constexpr bool unroll(const Segment& segment, std::int64_t times) {
        const Polynomial blocks = normal().divided(Operator::quotient, segment.count, times);
        if (segment.stride * times > Refinements::most_unrolled && blocks.size != 0) {
            return false;
        }
        const Polynomial extra = normal().divided(Operator::remainder, segment.count, times);
        ++splits_;
        copy_segment({segment.head, blocks, segment.first, segment.stride * times});
        for (std::int64_t i = 0; i + 1 < times; ++i) {
            const Polynomial first = segment.first + (blocks * times + i) * segment.stride;
            copy_segment({segment.head, normal().not_negative(extra - (i + 1)), first, segment.stride});
        }
        return true;
    }

    /// Copies the body, with the forks from `next_fork` on.
    constexpr void copy_pass(const Segment& segment, std::uint32_t index, std::uint32_t next_fork) {
        for (std::uint32_t r = next_fork; r < refinements_.size; ++r) {
            const Refinement& it = refinements_.at[r];
            if (it.kind == Refinement::Kind::fork && applies(it, index, open_indices_)) {
                return in_both_arms(segment.head, settled(algebra_, algebra_[it.where]),
                                    [&] { copy_pass(segment, index, r + 1); });
            }
        }
        const Step& loop = source_.steps[segment.head];
        for (std::int64_t i = 0; i < segment.stride; ++i) {
            if (loop.passes.index != 0) {
                indices_[loop.passes.depth] =
                    algebra_.keep(segment.first + Polynomial::of(index == 0 ? 0 : segment.stride, index) + i);
            }
            copy(segment.head + 1, loop.other);
        }
    }

    const Trace& source_;
    Algebra& algebra_;
    const Refinements& refinements_;
    Trace& out_;
    Claim claim_ = {};
    Symbol indices_[max_depth] = {};        ///< The index of each open loop of the source.
    std::uint64_t open_indices_ = 0;        ///< A bit for each index of an open loop of the result.
    std::uint32_t places_[max_steps] = {};  ///< Where each step of the source went last.
    std::uint32_t splits_ = 0;
};

}  // namespace sluice::detail
