// Projects a derived trace onto some of its buffers, and normalises the loops that remain. Loop coalescing turns a
// perfect nest into one loop over the product of the counts. Neighbouring loops with the same body are rerolled into
// one over the sum. So kernels that nest, block or peel their loops differently come out alike.
#pragma once

#include <sluice/check/counts/algebra.hpp>
#include <sluice/check/counts/settle.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

constexpr Polynomial count_of(const Algebra& algebra, const Step& loop) {
    return loop.passes.symbol == 0 ? Polynomial::of(loop.count) : algebra[loop.passes.symbol];
}

/// `each` times `count`. An arm leaves it as it is if it would be zero anyway where the arm is not taken.
constexpr Polynomial repeated(Algebra& algebra, const Polynomial& each, const Polynomial& count) {
    if (count.is_constant() || each.is_constant() || algebra.highest(count) != 1) {
        return each * count;
    }
    const Algebra::Mark mark = algebra.mark();
    algebra.assume(-count);
    const bool is_idle_guard = algebra.is_zero(settled(algebra, each));
    algebra.forget(mark);
    return is_idle_guard ? each : each * count;
}

/// Writes to `out` the reserves, pushes, waits and pops that `source` makes on `buffers`, in as few loops as `merge`
/// allows.
class Projection {
public:
    /// Merging can also hide how the kernels' loops line up, so less of it is worth a try.
    enum class Merge : std::uint8_t { nests_and_neighbours, nests, nothing };

    constexpr Projection(const Trace& source, Algebra& algebra, BufferSet buffers, Merge merge, Trace& out)
        : source_(source), algebra_(algebra), buffers_(buffers), merge_(merge), out_(out) {}

    constexpr void run() {
        out_.derive_from(source_);
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            out_.begin_kernel(k);
            copy(source_.starts[k], source_.stops[k]);
        }
    }

private:
    static constexpr std::uint32_t none = max_steps;

    constexpr void copy(std::uint32_t from, std::uint32_t to) {
        std::uint32_t floor = out_.size;  // Only single steps lie between here and the end.
        std::uint32_t last = none;        // The loop that ends there, if its passes are alike.
        for (std::uint32_t i = from; i < to; i = source_.after(i)) {
            const Step& step = source_.steps[i];
            if ((step.flows & buffers_) == 0) {
                continue;
            }
            std::uint32_t head = out_.size;
            if (step.verb != Verb::loop) {
                out_.append(step);
                if (last != none && out_.size - floor == body_size(last) && is_body(last, floor) &&
                    add_passes(last, Polynomial::of(1))) {
                    shorten(floor);
                }
                continue;
            }
            copy_loop(i);
            const bool joins_neighbours = merge_ == Merge::nests_and_neighbours && out_.steps[head].passes.index == 0;
            if (joins_neighbours) {
                while (head - floor >= body_size(head) && is_body(head, head - body_size(head)) &&
                       add_passes(head, Polynomial::of(1))) {
                    head = move(head, head - body_size(head), out_.size - head);
                }
                if (last != none && head == floor && body_size(last) == body_size(head) && is_body(last, head + 1) &&
                    add_passes(last, count_of(algebra_, out_.steps[head]))) {
                    shorten(head);
                    head = last;
                }
            }
            last = joins_neighbours ? head : none;
            floor = out_.size;
        }
    }

    constexpr void copy_loop(std::uint32_t from) {
        const Step& loop = source_.steps[from];
        const Polynomial count = count_of(algebra_, loop);
        const std::uint32_t head = out_.open_loop({loop.file, loop.line});
        copy(from + 1, loop.other);
        const Passes passes{0, 0, 0, loop.passes.index, 0, algebra_.indices_of(count), false};
        out_.close_loop(head, 0, passes, algebra_.atom(loop.passes.index).own_bit);
        set_count(head, count);
        const Step& inner = out_.steps[head + 1];
        if (merge_ != Merge::nothing && out_.steps[head].passes.index == 0 && inner.verb == Verb::loop &&
            inner.other + 2 == out_.size && inner.passes.index == 0 &&
            set_count(head + 1, repeated(algebra_, count_of(algebra_, inner), count))) {
            move(head + 1, head, out_.size - head - 2);
        }
    }

    constexpr bool set_count(std::uint32_t head, const Polynomial& count) {
        Step& loop = out_.steps[head];
        const bool is_constant = count.is_constant() && count.constant() <= Bounds::unbounded && count.constant() >= 0;
        if (!count.is_lost) {
            loop.count = static_cast<std::uint32_t>(is_constant ? count.constant() : Bounds::unbounded);
            loop.passes.fewest = is_constant ? loop.count : 0;
            loop.passes.symbol = is_constant && loop.passes.index == 0 ? 0 : algebra_.keep(count);
            loop.passes.indices = algebra_.indices_of(count);
            for (std::uint32_t i = head + 1; i < loop.other; i = out_.after(i)) {
                loop.passes.indices |= out_.steps[i].passes.indices & ~algebra_.atom(loop.passes.index).own_bit;
            }
        }
        return !count.is_lost;
    }

    constexpr bool add_passes(std::uint32_t head, const Polynomial& more) {
        return set_count(head, simplest(algebra_, count_of(algebra_, out_.steps[head]) + more));
    }

    constexpr std::uint32_t body_size(std::uint32_t head) const { return out_.steps[head].other - head - 1; }

    /// Whether the steps from `from` on are the same as the body of the loop at `head`.
    constexpr bool is_body(std::uint32_t head, std::uint32_t from) const {
        bool same = true;
        for (std::uint32_t i = 0; same && i < body_size(head); ++i) {
            const Step& a = out_.steps[head + 1 + i];
            const Step& b = out_.steps[from + i];
            same = a.verb == b.verb && a.buffer == b.buffer && a.count == b.count &&
                   a.passes.symbol == b.passes.symbol && a.passes.index == b.passes.index;
        }
        return same;
    }

    /// Moves whole loops down to `to`, where they then end the trace.
    constexpr std::uint32_t move(std::uint32_t from, std::uint32_t to, std::uint32_t steps) {
        for (std::uint32_t i = 0; i < steps; ++i) {
            Step& step = out_.steps[to + i] = out_.steps[from + i];
            step.other -= step.buffer == nobody ? from - to : 0;
        }
        shorten(to + steps);
        return to;
    }

    constexpr void shorten(std::uint32_t size) { out_.stops[out_.kernel] = out_.size = size; }

    const Trace& source_;
    Algebra& algebra_;
    BufferSet buffers_;
    Merge merge_;
    Trace& out_;
};

}  // namespace sluice::detail
