// A typestate analysis of one end of one buffer, the producer's or the consumer's. It checks the rules that depend on
// one kernel's order of calls alone: reserve before push, wait before pop, no step across the ring's end, and no page
// handed on while a transfer still uses it.
#pragma once

#include <sluice/check/counts/polynomial.hpp>
#include <sluice/check/stretch.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// Interprets one kernel's steps on one end of a buffer. With concrete arguments `at` it is exact, on a recorded trace,
/// and accelerates loops by skipping ahead and by cycle detection.
///
/// Without `at` it is an abstract interpretation of a derived trace, which covers all trip counts at once. The pages
/// held are a lower bound, the ring position is a congruence class, and long loops are widened to a fixed point. That
/// over-approximates, so it may see a fault that no arguments really cause.
class EndCheck {
public:
    constexpr EndCheck(const Trace& trace, std::uint32_t buffer, bool consumer, Valuation* at)
        : trace_(trace),
          at_(at),
          buffer_(only(buffer)),
          consumer_(consumer),
          kernel_(trace.owners[buffer][consumer ? 1 : 0] - 1U),
          capacity_(trace.buffers.at[buffer].pages),
          now_{0, none, 0, capacity_} {}

    constexpr Fault run() {
        walk(trace_.starts[kernel_], trace_.stops[kernel_]);
        if (!consumer_ && now_.in_flight != none) {
            fail(Problem::read_at_exit, last_transfer_, 0, 0);
        }
        return fault_;
    }

    /// Whether it keeps the rules, and even its reserves or waits stay short of the ring's end, which no rule asks.
    constexpr bool never_asks_past_end() {
        asks_within_ring_ = true;
        return !run();
    }

private:
    static constexpr std::uint32_t none = 0xffffffffU;
    static constexpr std::uint32_t max_passes = 2000;

    struct State {
        std::uint32_t held;       ///< Pages reserved, or waited for.
        std::uint32_t in_flight;  ///< The lowest of them that a transfer is still using.
        /// The pointer is at `position` plus any multiple of `ring`. That divides the capacity, and a step fits all
        /// of those places just if it fits a ring of this size.
        std::uint32_t position;
        std::uint32_t ring;
    };

    /// How much further on the steps of a pass could have been. It lets the passes that only move along be skipped.
    struct Margin {
        std::uint32_t to_ring_end = none;
        std::uint32_t held = none;
        bool wrapped = false;
        bool acquired = false;
    };

    constexpr void fail(Problem problem, std::uint32_t step, std::int64_t first, std::int64_t second) {
        if (!fault_) {
            fault_.problem = at_ != nullptr && at_->work_left == 0 ? Problem::no_proof : problem;
            fault_.parties[0] = trace_.party(kernel_, step);
            fault_.numbers[0] = first;
            fault_.numbers[1] = second;
            fault_.numbers[2] = capacity_;
        }
    }

    constexpr void walk(std::uint32_t from, std::uint32_t to) {
        for (std::uint32_t i = from; i < to; ++i) {
            const Step& step = trace_.steps[i];
            if ((step.uses & buffer_) != 0 && fault_.problem == Problem::none) {
                if (step.verb != Verb::loop) {
                    take(i);
                } else if (at_ != nullptr) {
                    for_each_stretch(trace_, i, *at_, [&](std::uint32_t count) {
                        passes(i, count);
                        return !fault_;
                    });
                } else if (step.passes.symbol == 0) {
                    passes(i, step.count);
                } else {
                    any_passes(i);
                }
            }
            if (step.verb == Verb::loop) {
                i = step.other;
            }
        }
    }

    constexpr void take(std::uint32_t index) {
        const Step& step = trace_.steps[index];
        const std::uint32_t pages = step.count;
        if (step.consumer != consumer_) {
            return;
        }
        if (step.buffer == nobody) {
            now_.in_flight = none;
            return;
        }
        const bool acquires = step.verb == Verb::reserve || step.verb == Verb::wait;
        if (pages > now_.held) {
            if (!acquires) {
                return fail(consumer_ ? Problem::unwaited : Problem::unreserved, index, pages, now_.held);
            }
            now_.held = pages;
            margin_.acquired = true;
        }
        margin_.held = least(margin_.held, now_.held - pages);
        if (acquires && !asks_within_ring_) {
            return;
        }
        if (now_.position + pages > now_.ring) {
            return fail(Problem::ring_end, index, pages, now_.position);
        }
        margin_.to_ring_end = least(margin_.to_ring_end, now_.ring - now_.position - pages);
        if (step.verb == Verb::fetch || step.verb == Verb::send) {
            now_.in_flight = least(now_.in_flight, step.other);
            last_transfer_ = index;
        } else if (step.verb == Verb::push || step.verb == Verb::pop) {
            release(index, pages);
        }
    }

    constexpr void release(std::uint32_t index, std::uint32_t pages) {
        if (now_.in_flight < pages) {
            return fail(consumer_ ? Problem::pop_before_flush : Problem::push_before_barrier, index, 0, 0);
        }
        now_.in_flight -= now_.in_flight == none ? 0 : pages;
        now_.held -= pages;
        now_.position += pages;
        if (now_.position == now_.ring) {
            now_.position = 0;
            margin_.wrapped = true;
        }
    }

    constexpr bool one_pass(std::uint32_t loop) {
        walk(loop + 1, trace_.steps[loop].other);
        if (at_ != nullptr ? at_->work_left == 0 || --at_->work_left == 0 : ++passes_ > max_passes) {
            fail(Problem::no_proof, loop, 0, 0);
        }
        return !fault_;
    }

    static constexpr bool same(const State& a, const State& b) {
        return a.held == b.held && a.in_flight == b.in_flight && a.position == b.position && a.ring == b.ring;
    }

    constexpr void passes(std::uint32_t loop, std::uint32_t count) {
        Margin all = margin_;
        State mark{};  // the state after some pass that wrapped, to tell when they start to recur
        std::uint32_t marked_at = 0;
        for (std::uint32_t done = 0; done < count;) {
            const State before = now_;
            margin_ = {};
            if (!one_pass(loop)) {
                return;
            }
            ++done;
            if (same(before, now_)) {
                done = count;
            } else if (!margin_.wrapped) {
                done += skip_along(before, count - done);
            } else if (marked_at != 0 && same(mark, now_)) {
                done = count - (count - done) % (done - marked_at);
            } else if (done >= std::uint64_t{marked_at} * 2) {
                mark = now_;
                marked_at = done;
            }
            all = {least(all.to_ring_end, margin_.to_ring_end), least(all.held, margin_.held),
                   all.wrapped || margin_.wrapped, all.acquired || margin_.acquired};
        }
        margin_ = all;
    }

    /// After a pass that only moved the pointer on, skips up to `limit` more like it, and returns how many.
    constexpr std::uint32_t skip_along(const State& before, std::uint32_t limit) {
        const std::uint32_t stride = now_.position - before.position;
        const bool drains = now_.held != before.held;
        if (stride == 0 || now_.in_flight != before.in_flight || margin_.to_ring_end == 0 ||
            (drains && margin_.acquired)) {
            return 0;
        }
        const std::uint32_t skipped =
            least(limit, least(margin_.to_ring_end - 1, drains ? margin_.held : none) / stride);
        now_.position += skipped * stride;
        margin_.to_ring_end -= skipped * stride;
        if (drains) {
            now_.held -= skipped * stride;
            margin_.held -= skipped * stride;
        }
        return skipped;
    }

    /// The join of the abstract domain: makes the state cover `other` too.
    constexpr void join(const State& other) {
        const std::uint32_t moved = most(now_.position, other.position) - least(now_.position, other.position);
        now_.ring = gcd(gcd(now_.ring, other.ring), moved);
        now_.position %= now_.ring;
        now_.held = least(now_.held, other.held);
        now_.in_flight = least(now_.in_flight, other.in_flight);
    }

    /// Widens the state until it covers what any number of passes leaves.
    constexpr void any_passes(std::uint32_t loop) {
        const Step& step = trace_.steps[loop];
        const bool is_short = step.count <= capacity_ || step.count == step.passes.fewest;
        const std::uint32_t certain = is_short ? step.passes.fewest : least(step.passes.fewest, 1U);
        passes(loop, certain);
        if (is_short && certain != step.count) {
            // From pass to pass the pointer moves alike, and the rest only grows or only shrinks.
            const State fewest = now_;
            passes(loop, 1);
            const State next = now_;
            passes(loop, step.count - certain - 1);
            join(fewest);
            join(next);
        }
        for (std::uint32_t round = 0; !is_short; ++round) {
            const State before = now_;
            if (!one_pass(loop)) {
                return;
            }
            now_.held = now_.held < before.held && round >= 16 ? 0 : now_.held;
            join(before);
            if (same(before, now_)) {
                break;
            }
        }
        margin_.wrapped = true;  // so that no loop around this one takes its passes for mere moves along
    }

    const Trace& trace_;
    Valuation* at_;
    BufferSet buffer_;
    bool consumer_;
    bool asks_within_ring_ = false;
    std::uint32_t kernel_;
    std::uint32_t capacity_;
    State now_;
    Margin margin_ = {};
    std::uint32_t passes_ = 0;
    std::uint32_t last_transfer_ = 0;
    Fault fault_ = {};
};

}  // namespace sluice::detail
