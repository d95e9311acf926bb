// The model of a single core for `Flow`, and its instance for concrete arguments. Steps on channels never block in this
// model, since the proof of each launch checks those.
#pragma once

#include <sluice/check/flow.hpp>
#include <sluice/check/stretch.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// What the two worlds of one core have in common: `GivenCounts` with concrete trip counts, and `Induction` with
/// symbolic ones.
class OneCore {
public:
    template <class T>
    using PerKernel = T[kernel_count];
    template <class T>
    using PerBuffer = T[max_buffers];

    constexpr OneCore(const Trace& trace, std::uint32_t& rounds_left) : trace_(trace), rounds_left_(rounds_left) {}

    constexpr const Trace& trace() const { return trace_; }
    static constexpr std::uint32_t kernels() { return kernel_count; }
    constexpr std::uint32_t buffers() const { return trace_.buffers.count; }
    static constexpr std::uint32_t first_buffer(std::uint32_t /*kernel*/) { return 0; }
    constexpr std::int64_t capacity(std::uint32_t buffer) const { return trace_.buffers.at[buffer].pages; }

    template <class State>
    static constexpr void make_room(State& /*state*/) {}

    /// Makes a step that is no loop, unless it blocks.
    template <class Run>
    static constexpr bool take_step(Run& run, std::uint32_t /*kernel*/, const Step& step) {
        return run.move_pages(step.buffer, step);
    }

protected:
    const Trace& trace_;
    std::uint32_t& rounds_left_;
};

/// Moves the next stretch of a recorded loop from `more`, which here is a number of passes, to `left`.
constexpr bool take_stretch(const Trace& trace, std::uint32_t head, Frame& frame, Valuation& at) {
    frame.left = begin_stretch(trace, head, passes_of(trace, trace.steps[head], at) - frame.more, frame.more, at);
    frame.more -= frame.left;
    return frame.left != 0;
}

constexpr Frame begin_recorded_loop(const Trace& trace, const Step& loop, const Valuation& at) {
    const std::uint32_t passes = passes_of(trace, loop, at);
    return loop.passes.index == 0 ? Frame{passes, 0} : Frame{0, passes};
}

/// The world for concrete execution: a recorded trace at given arguments, where the run is exact.
class GivenCounts : public OneCore {
public:
    static constexpr bool tags_add_pages = false;

    constexpr GivenCounts(const Trace& trace, const Valuation& at, std::uint32_t& rounds_left)
        : OneCore(trace, rounds_left), at_{at, at, at} {}

    constexpr bool allows_round() const {
        return rounds_left_ != 0 && at_[0].work_left != 0 && at_[1].work_left != 0 && at_[2].work_left != 0;
    }

    constexpr Valuation& valuation(std::uint32_t kernel) { return at_[kernel]; }

    constexpr Frame begin_loop(std::uint32_t kernel, const Step& loop) const {
        return begin_recorded_loop(trace_, loop, at_[kernel]);
    }

    /// Gives a kernel that stands between two passes some more, if it can.
    constexpr bool take_passes(std::uint32_t kernel, std::uint32_t head, Frame& frame) {
        return take_stretch(trace_, head, frame, at_[kernel]);
    }

    /// Whether the passes of a loop must be made step by step.
    static constexpr bool goes_stepwise(std::uint32_t /*head*/) { return false; }

    /// A last chance to move when no kernel can.
    static constexpr bool unstick(const Flow<GivenCounts>& /*run*/) { return false; }

    constexpr void end_round(const Flow<GivenCounts>& /*run*/) { --rounds_left_; }

private:
    Valuation at_[kernel_count];
};

/// The kernel at the other end of the buffer on which `kernel` is blocked, or `no_kernel` if there is none left.
inline constexpr std::uint32_t no_kernel = 0xffffffffU;
template <class World>
constexpr std::uint32_t other_end(const Trace& trace, const Flow<World>& run, std::uint32_t kernel) {
    const Step& step = run.step_of(kernel);
    const std::uint32_t owner = trace.owners[step.buffer][step.consumer ? 0 : 1];
    const std::uint32_t other = kernel - kernel % kernel_count + owner - 1;
    return owner == 0 || run.has_ended(other) ? no_kernel : other;
}

}  // namespace sluice::detail
