// Computes which pushes of a buffer can reach each of its reads, for all arguments: reaching definitions through a
// FIFO.
//
// Pages leave in the order in which they came, whatever the schedule. So this follows the producer's steps and the
// consumer's side by side, and keeps the queue between them run-length encoded by content. Loops that mix contents, or
// whose count arrives at run time, are passed by induction: both ends make a pass, and must leave the queue as it was.
#pragma once

#include <sluice/check/counts/polynomial.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// Reports each pair of a read and a push that may reach it to a `Visitor`. That has `content_of(push)` and
/// `meet(read, push, in_step)`, which take positions in the trace. `in_step` says that the read starts at the start of
/// a group of pages, such as a row-major block.
template <class Visitor>
class Pairing {
public:
    constexpr Pairing(const Trace& trace, std::uint32_t buffer, Visitor& visitor)
        : trace_(trace), visitor_(visitor), buffer_(buffer) {}

    /// Where the two ends' loops do not line up, every read is taken to meet every push.
    constexpr void run() {
        Span pushes = span_of(0);
        if (!take(pushes, span_of(1))) {
            pair_all(span_of(0), span_of(1));
        }
    }

private:
    static constexpr std::uint32_t max_runs = 32;
    static constexpr std::uint32_t max_passes = 2000;
    static constexpr std::uint64_t max_run_pages = std::uint64_t{1} << 32U;

    struct Span {
        std::uint32_t from;
        std::uint32_t to;
    };

    struct Run {
        std::uint32_t push;
        std::uint64_t pages;
    };

    struct Queue {
        Run runs[max_runs];
        std::uint32_t size;
    };

    /// What one pass over some steps pushes, or pops.
    struct Amount {
        std::uint64_t pages = 0;
        std::uint32_t first = 0;  ///< The first such step.
        bool fixed = true;        ///< No run-time count has a say.
        bool uniform = true;      ///< All pushes hold the same.
    };

    constexpr Span span_of(std::uint32_t end) const {
        const std::uint32_t owner = trace_.owners[buffer_][end];
        return owner == 0 ? Span{0, 0} : Span{trace_.starts[owner - 1], trace_.stops[owner - 1]};
    }

    constexpr Span body_of(std::uint32_t loop) const { return {loop + 1, trace_.steps[loop].other}; }
    constexpr bool is(std::uint32_t step, Verb verb) const {
        return trace_.steps[step].verb == verb && trace_.steps[step].buffer == buffer_;
    }
    constexpr bool reads(std::uint32_t step) const { return is(step, Verb::load) || is(step, Verb::send); }
    constexpr bool alike(std::uint32_t a, std::uint32_t b) const {
        return visitor_.content_of(a) == visitor_.content_of(b);
    }

    constexpr Amount amount(Span span, Verb verb) const {
        Amount all;
        for (std::uint32_t i = span.from; i < span.to; i = trace_.after(i)) {
            const Step& step = trace_.steps[i];
            if ((step.flows & only(buffer_)) == 0) {
                continue;
            }
            const Amount part =
                step.verb == Verb::loop ? amount(body_of(i), verb) : Amount{step.verb == verb ? 1U : 0U, i};
            if (part.pages != 0) {
                all.first = all.pages == 0 ? part.first : all.first;
                all.pages += part.pages * step.count;
                all.fixed = all.fixed && part.fixed && step.passes.symbol == 0 && all.pages < max_run_pages;
                all.uniform = all.uniform && part.uniform && (verb == Verb::pop || alike(all.first, part.first));
                all.pages = all.fixed ? all.pages : 1;
            }
        }
        return all;
    }

    constexpr bool add_run(std::uint32_t push, std::uint64_t pages) {
        if (now_.size != 0 && alike(now_.runs[now_.size - 1].push, push)) {
            now_.runs[now_.size - 1].pages += pages;
        } else if (now_.size < max_runs) {
            now_.runs[now_.size++] = {push, pages};
        } else {
            return false;
        }
        return true;
    }

    /// Makes the producer's steps, up to a loop that is not one run of a fixed length.
    constexpr bool supply(Span& pushes) {
        for (; pushes.from < pushes.to; pushes.from = trace_.after(pushes.from)) {
            if ((trace_.steps[pushes.from].flows & only(buffer_)) != 0) {
                const Amount next = amount({pushes.from, pushes.from + 1}, Verb::push);
                if (!next.fixed || !next.uniform || (next.pages != 0 && !add_run(next.first, next.pages))) {
                    return false;
                }
            }
        }
        return true;
    }

    constexpr std::uint64_t pages_held() const {
        std::uint64_t pages = 0;
        for (std::uint32_t i = 0; i < now_.size; ++i) {
            pages += now_.runs[i].pages;
        }
        return pages;
    }

    /// Makes the producer's steps, with every pass of its constant loops, until `pages` are there or it can go no
    /// further.
    constexpr bool unroll(Span& pushes, std::uint64_t pages) {
        while (!supply(pushes) && pages_held() < pages) {
            const Step& loop = trace_.steps[pushes.from];
            if (loop.verb != Verb::loop || !amount({pushes.from, pushes.from + 1}, Verb::push).fixed) {
                break;
            }
            for (std::uint32_t pass = 0; pass < loop.count; ++pass) {
                Span body = body_of(pushes.from);
                if (!unroll(body, max_run_pages) || body.from != body.to) {
                    return false;
                }
            }
            pushes.from = loop.other + 1;
        }
        return true;
    }

    /// Makes the consumer's steps, and says whether it could follow them.
    constexpr bool take(Span& pushes, Span steps) {
        for (std::uint32_t i = steps.from; i < steps.to; i = trace_.after(i)) {
            const Step& step = trace_.steps[i];
            if ((step.uses & only(buffer_)) == 0) {
                continue;
            }
            if (step.verb == Verb::loop && !take_loop(pushes, i)) {
                return false;
            }
            if (step.verb == Verb::pop || reads(i)) {
                if (!unroll(pushes, step.count) || pages_held() < step.count) {
                    return false;
                }
                step.verb == Verb::pop ? drop(step.count) : visit(i);
            }
        }
        return true;
    }

    constexpr bool take_loop(Span& pushes, std::uint32_t head) {
        const Step& loop = trace_.steps[head];
        const Amount pass = amount(body_of(head), Verb::pop);
        if (pass.pages == 0) {
            return take(pushes, body_of(head));
        }
        const bool fixed = pass.fixed && loop.passes.symbol == 0;
        if (!unroll(pushes, 0)) {
            return false;
        }
        if ((!fixed || pages_held() < pass.pages * loop.count) && pushes.from < pushes.to) {
            const Step& other = trace_.steps[pushes.from];
            if (other.verb == Verb::loop && other.passes.symbol == loop.passes.symbol && other.count == loop.count &&
                other.passes.index == loop.passes.index) {
                return take_together(pushes, head);
            }
        }
        for (std::uint32_t left = loop.count; fixed && left != 0; --left) {
            const bool in_one_run = now_.size != 0 && now_.runs[0].pages > capacity() + 2 * pass.pages;
            if (++passes_ > max_passes || !take(pushes, body_of(head))) {
                return false;
            }
            // The passes that stay inside this run meet just what that one did.
            if (in_one_run && pass.pages % visitor_.content_of(now_.runs[0].push).group() == 0) {
                const auto same = static_cast<std::uint32_t>(
                    least<std::uint64_t>(left - 1, (now_.runs[0].pages - capacity()) / pass.pages - 1));
                drop(same * pass.pages);
                left -= same;
            }
        }
        return fixed;
    }

    constexpr bool take_together(Span& pushes, std::uint32_t head) {
        const Step& loop = trace_.steps[head];
        for (std::uint32_t left = loop.count; left != 0; --left) {
            const Queue before = now_;
            Span body = body_of(pushes.from);
            if (++passes_ > max_passes || !take(body, body_of(head)) || !unroll(body, max_run_pages) ||
                body.from != body.to) {
                return false;
            }
            if (recurs(before)) {
                break;
            }
            if (loop.passes.symbol != 0) {
                return false;
            }
        }
        pushes.from = trace_.after(pushes.from);
        return true;
    }

    constexpr bool recurs(const Queue& before) const {
        bool same = before.size == now_.size;
        for (std::uint32_t i = 0; same && i < now_.size; ++i) {
            same = before.runs[i].pages == now_.runs[i].pages && alike(before.runs[i].push, now_.runs[i].push);
        }
        return same;
    }

    constexpr std::uint32_t capacity() const { return trace_.buffers.at[buffer_].pages; }

    constexpr void drop(std::uint64_t pages) {
        while (pages != 0) {
            const std::uint64_t taken = least(pages, now_.runs[0].pages);
            pages -= taken;
            if ((now_.runs[0].pages -= taken) == 0) {
                for (std::uint32_t i = 1; i < now_.size; ++i) {
                    now_.runs[i - 1] = now_.runs[i];
                }
                --now_.size;
            }
        }
    }

    /// Runs end with a whole group, so a read is in step if it starts a whole number of groups before that.
    constexpr void visit(std::uint32_t read) {
        const Step& step = trace_.steps[read];
        std::uint64_t start = 0;
        for (std::uint32_t i = 0; start < step.count; start += now_.runs[i++].pages) {
            const std::uint64_t end = start + now_.runs[i].pages;
            if (end > step.other) {
                const std::uint32_t push = now_.runs[i].push;
                visitor_.meet(read, push, (end - step.other) % visitor_.content_of(push).group() == 0);
            }
        }
    }

    /// Groups stay in step here only if every push and every pop is a whole number of them.
    constexpr void pair_all(Span pushes, Span steps) {
        std::uint32_t unit = 0;
        for (std::uint32_t i = 0; i < trace_.size; ++i) {
            unit = is(i, Verb::push) || is(i, Verb::pop) ? gcd(unit, trace_.steps[i].count) : unit;
        }
        for (std::uint32_t push = pushes.from; push < pushes.to; ++push) {
            for (std::uint32_t read = steps.from; is(push, Verb::push) && read < steps.to; ++read) {
                if (reads(read)) {
                    visitor_.meet(read, push, unit % visitor_.content_of(push).group() == 0);
                }
            }
        }
    }

    const Trace& trace_;
    Visitor& visitor_;
    std::uint32_t buffer_;
    Queue now_ = {};
    std::uint32_t passes_ = 0;
};

}  // namespace sluice::detail
