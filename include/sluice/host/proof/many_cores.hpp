// The model of a launch for `Flow`: cores that channels join, each with its real arguments.
//
// Beside its buffers, a core has two counters for each channel, which model its two semaphores: the offers that it has
// got, and the deliveries. A step waits for its counter to reach the number of cores at the other end, and no other
// kernel can take from it. So no step can disable another, the system is determinate like a Kahn process network, and
// one schedule decides whether it deadlocks.
#pragma once

#include <sluice/check/one_core.hpp>
#include <sluice/host/channels/wiring.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sluice::detail {

/// A core, with the values of the arguments that its trip counts depend on.
struct LaunchedCore {
    CoreCoord place;
    Valuation at;
};

inline Party party_on(const LaunchedCore& core, Party party) {
    party.x = static_cast<std::uint8_t>(core.place.x);
    party.y = static_cast<std::uint8_t>(core.place.y);
    return party;
}

inline std::uint32_t channel_of(const std::vector<Wiring>& channels, const Step& step) {
    const auto is_its = [&](const Wiring& wiring) { return wiring.first_word() == step.signal.channel; };
    return static_cast<std::uint32_t>(std::ranges::find_if(channels, is_its) - channels.begin());
}

/// The `World` for one connected component of cores. At each delivery it also checks that both ends agree on the number
/// and format of the pages, and that a multicast lands at the same address on all its receivers.
class ManyCores {
public:
    using Run = Flow<ManyCores>;
    template <class T>
    using PerKernel = std::vector<T>;
    template <class T>
    using PerBuffer = std::vector<T>;
    static constexpr bool tags_add_pages = false;  // A tag is the page at which the next push starts.
    static constexpr std::uint64_t max_turns = std::uint64_t{1} << 25U;

    /// `cores` are in order, and no channel leads out of them.
    ManyCores(const Trace& trace, const std::vector<Wiring>& channels, std::vector<LaunchedCore> cores)
        : trace_(trace),
          channels_(channels),
          cores_(std::move(cores)),
          stride_(trace.buffers.count + 2 * static_cast<std::uint32_t>(channels.size())),
          rounds_left_(max_turns / kernels()),
          stepwise_(trace.size) {
        const auto numbers = [&](const std::vector<CoreCoord>& places) {
            std::vector<std::uint32_t> found;
            found.reserve(places.size());
            for (const CoreCoord place : places) {
                found.push_back(static_cast<std::uint32_t>(
                    std::ranges::lower_bound(cores_, place, {}, &LaunchedCore::place) - cores_.begin()));
            }
            return found;
        };
        for (const LaunchedCore& core : cores_) {
            at_.resize(at_.size() + kernel_count, core.at);
            for (const Wiring& wiring : channels) {
                ends_.push_back(
                    {numbers(wiring.end_on(core.place).targets), numbers(wiring.end_on(core.place).sources)});
            }
            for (std::uint32_t b = 0; b < stride_; ++b) {
                capacities_.push_back(b < trace.buffers.count ? trace.buffers.at[b].pages : Buffer::max_pages);
            }
        }
        find_stepwise_loops();
    }

    /// What was wrong with a round, if the run gave up for that.
    const Fault& fault() const { return fault_; }

    const Trace& trace() const { return trace_; }
    std::uint32_t kernels() const { return static_cast<std::uint32_t>(cores_.size()) * kernel_count; }
    std::uint32_t buffers() const { return static_cast<std::uint32_t>(capacities_.size()); }
    std::uint32_t first_buffer(std::uint32_t kernel) const { return kernel / kernel_count * stride_; }
    std::int64_t capacity(std::uint32_t buffer) const { return capacities_[buffer]; }
    Valuation& valuation(std::uint32_t kernel) { return at_[kernel]; }
    bool goes_stepwise(std::uint32_t head) const { return stepwise_[head] != 0; }
    static bool unstick(const Run& /*run*/) { return false; }
    void end_round(const Run& /*run*/) { --rounds_left_; }

    bool allows_round() const {
        return rounds_left_ != 0 && !fault_ && std::ranges::all_of(at_, [](auto& at) { return at.work_left != 0; });
    }

    template <class State>
    void make_room(State& state) const {
        state.at.resize(kernels());
        state.levels.resize(buffers());
    }

    Frame begin_loop(std::uint32_t kernel, const Step& loop) const {
        return begin_recorded_loop(trace_, loop, at_[kernel]);
    }

    bool take_passes(std::uint32_t kernel, std::uint32_t head, Frame& frame) {
        return take_stretch(trace_, head, frame, at_[kernel]);
    }

    template <class Flow>
    bool take_step(Flow& run, std::uint32_t kernel, const Step& step) {
        if (is_signal(step.verb)) {
            return take_signal(run, kernel, step);
        }
        const std::uint32_t buffer = first_buffer(kernel) + step.buffer;
        if (!run.move_pages(buffer, step)) {
            return false;
        }
        if (step.verb == Verb::push && (landing_ & step.flows) != 0) {
            run.now.levels[buffer].tag = (run.now.levels[buffer].tag + step.count) % capacities_[buffer];
        }
        return true;
    }

    const LaunchedCore& core_of(std::uint32_t kernel) const { return cores_[kernel / kernel_count]; }

    Party party(std::uint32_t kernel, const Step& step) const {
        return party_on(core_of(kernel), Trace::party(kernel % kernel_count, step));
    }

    /// The kernel for which a blocked one waits. All cores of a group make as many rounds, so one is left at a channel.
    template <class Flow>
    std::uint32_t blocker(const Flow& run, std::uint32_t kernel) {
        const Step& step = run.step_of(kernel);
        if (!is_signal(step.verb)) {
            return other_end(trace_, run, kernel);
        }
        const std::uint32_t channel = channel_of(channels_, step);
        const bool sends = step.verb == Verb::deliver;
        const End& end = end_of(kernel / kernel_count, channel);
        const std::vector<std::uint32_t>& others = sends ? end.targets : end.sources;
        const auto late = std::ranges::find_if(others, [&](std::uint32_t core) {
            return sends ? !end_of(core, channel).is_open : run.now.levels[offers(core, channel)].fill != 0;
        });
        return (late == others.end() ? others[0] : *late) * kernel_count +
               kernel_with(sends ? Verb::offer : Verb::deliver, step.signal.channel);
    }

private:
    struct End {
        std::vector<std::uint32_t> targets;
        std::vector<std::uint32_t> sources;
        const Step* offer = nullptr;  ///< Its last,
        bool is_open = false;         ///< which no delivery has followed.
    };

    End& end_of(std::uint32_t core, std::uint32_t channel) { return ends_[core * channels_.size() + channel]; }
    std::uint32_t offers(std::uint32_t core, std::uint32_t channel) const {
        return core * stride_ + trace_.buffers.count + 2 * channel;
    }
    std::uint32_t deliveries(std::uint32_t core, std::uint32_t channel) const { return offers(core, channel) + 1; }

    std::uint32_t kernel_with(Verb verb, std::uint8_t channel) const {
        const auto makes_it = [&](const Step& step) { return step.verb == verb && step.signal.channel == channel; };
        std::uint32_t k = 0;
        while (k + 1 < kernel_count &&
               std::none_of(trace_.steps + trace_.starts[k], trace_.steps + trace_.stops[k], makes_it)) {
            ++k;
        }
        return k;
    }

    /// Those with steps on a channel, or with pushes to a buffer in which a multicast lands.
    void find_stepwise_loops() {
        for (std::uint32_t i = 0; i < trace_.size; ++i) {
            const Step& step = trace_.steps[i];
            if (is_signal(step.verb) && channels_[channel_of(channels_, step)].kind() == ChannelKind::multicast) {
                const std::uint32_t buffer = step.verb == Verb::deliver ? step.other : step.buffer;
                landing_ |= buffer == nobody ? 0 : only(buffer);
            }
        }
        const auto needs_care = [&](const Step& step) {
            return is_signal(step.verb) || (step.verb == Verb::push && (landing_ & step.flows) != 0);
        };
        for (std::uint32_t i = 0; i < trace_.size; ++i) {
            const Step& step = trace_.steps[i];
            stepwise_[i] = step.verb == Verb::loop && std::any_of(&step, trace_.steps + step.other, needs_care) ? 1 : 0;
        }
    }

    template <class Flow>
    bool take_signal(Flow& run, std::uint32_t kernel, const Step& step) {
        const std::uint32_t core = kernel / kernel_count;
        const std::uint32_t channel = channel_of(channels_, step);
        End& end = end_of(core, channel);
        if (step.verb == Verb::offer) {
            end.offer = &step;
            end.is_open = true;
            for (const std::uint32_t source : end.sources) {
                run.meet(offers(source, channel), {1, 0, 1});
            }
            return true;
        }
        const bool sends = step.verb == Verb::deliver;
        const std::uint32_t counter = sends ? offers(core, channel) : deliveries(core, channel);
        const auto needed = static_cast<std::int64_t>((sends ? end.targets : end.sources).size());
        if (run.now.levels[counter].fill < needed) {
            return false;
        }
        run.meet(counter, {-needed, needed, 0});
        for (std::size_t i = 0; sends && i < end.targets.size(); ++i) {
            check_round(run, kernel, step, end.targets[0], end.targets[i]);
            end_of(end.targets[i], channel).is_open = false;
            run.meet(deliveries(end.targets[i], channel), {1, 0, 1});
        }
        return true;
    }

    /// Whether what `kernel` delivers suits the offer of `target`. The core `first` gives a multicast its address.
    template <class Flow>
    void check_round(const Flow& run, std::uint32_t kernel, const Step& step, std::uint32_t first,
                     std::uint32_t target) {
        const std::uint32_t channel = channel_of(channels_, step);
        const Step& offer = *end_of(target, channel).offer;
        const Step& first_offer = *end_of(first, channel).offer;
        const auto receiver = [&](std::uint32_t core, const Step& at) {
            return party(core * kernel_count + kernel_with(Verb::offer, step.signal.channel), at);
        };
        const auto page = [&](std::uint32_t core, std::uint32_t buffer) {
            return run.now.levels[core * stride_ + buffer].tag;
        };
        const Buffer& from = trace_.buffers.at[step.buffer];
        const Buffer& to = trace_.buffers.at[offer.buffer];
        const std::uint32_t landing = page(first, first_offer.buffer);
        if (fault_) {
            return;
        }
        if (step.count != offer.count) {
            fault_ = {Problem::pages_differ, {party(kernel, step), receiver(target, offer)}, {step.count, offer.count}};
        } else if (!has_same_pages(from, to)) {
            fault_ = {Problem::formats_differ,
                      {receiver(target, offer), party(kernel, step)},
                      {from.page_bytes, to.page_bytes}};
        } else if (offer.buffer != first_offer.buffer || page(target, offer.buffer) != landing) {
            fault_ = {Problem::places_differ,
                      {receiver(target, offer), receiver(first, first_offer)},
                      {page(target, offer.buffer), landing}};
        } else if (step.other != nobody &&
                   (step.other != offer.buffer || page(kernel / kernel_count, step.other) != landing)) {
            fault_ = {Problem::places_differ,
                      {party(kernel, step), receiver(first, first_offer)},
                      {page(kernel / kernel_count, step.other), landing}};
        }
    }

    const Trace& trace_;
    const std::vector<Wiring>& channels_;
    std::vector<LaunchedCore> cores_;
    std::uint32_t stride_;  ///< The buffers and the counters of one core.
    std::uint64_t rounds_left_;
    std::vector<std::uint8_t> stepwise_;
    std::vector<Valuation> at_;
    std::vector<End> ends_;
    std::vector<std::uint32_t> capacities_;
    BufferSet landing_ = 0;
    Fault fault_;
};

}  // namespace sluice::detail
