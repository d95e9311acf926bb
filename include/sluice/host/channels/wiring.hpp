// Turns the groups of a channel into each core's role and peers, and encodes those as run-time arguments.
#pragma once

#include <sluice/host/channels/groups.hpp>
#include <sluice/host/program.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sluice {
namespace detail {

/// One core's place on one channel.
struct ChannelEnd {
    bool sends = false;
    bool receives = false;
    std::vector<CoreCoord> targets{};  ///< The cores that it sends to over the NoC,
    std::vector<CoreCoord> sources{};  ///< and those that it receives from.
    std::uint32_t slot = 0;            ///< Of a gather's sender.
};

/// One channel of one program. It checks that the groups do not overlap, allocates the channel's semaphores, and writes
/// each core's `RouteWords`.
class Wiring {
public:
    /// `name` is for messages. The channel takes the arguments from `first_word` on.
    Wiring(std::string name, std::uint32_t first_word) : name_(std::move(name)), first_word_(first_word) {}

    /// Cores may be given the same groups, or only their own.
    void add(const std::shared_ptr<const GroupList>& list) {
        if (list == nullptr || list == last_) {
            return;
        }
        last_ = list;
        for (const Group& group : list->groups) {
            if (std::ranges::find(groups_, group) == groups_.end()) {
                add(group);
            }
        }
    }

    ChannelKind kind() const { return last_ == nullptr ? ChannelKind::multicast : last_->kind; }
    std::uint32_t first_word() const { return first_word_; }

    const ChannelEnd& end_on(CoreCoord core) const {
        static const ChannelEnd outside;
        const auto found = ends_.find(core);
        return found == ends_.end() ? outside : found->second;
    }

    /// Gives the channel two semaphores on the `cores` that run kernels, and returns the first.
    std::uint32_t add_semaphores(Program& program, const CoreRangeSet& cores) const {
        for (const auto& entry : ends_) {
            require(cores.contains(entry.first), "core ", entry.first, " lies in a group of ", name_,
                    ", and runs no kernel");
        }
        const auto semaphore = static_cast<std::uint32_t>(program.semaphores.size());
        require(semaphore + 2 <= max_semaphores, name_, " needs two semaphores, and a program has at most ",
                max_semaphores);
        program.semaphores.resize(semaphore + 2, {cores});
        return semaphore;
    }

    /// Writes each core's words over the zeros that stand for them, and appends any further rectangles.
    void write_words(std::uint32_t semaphore, std::map<CoreCoord, std::vector<Argument>>& arguments) const {
        for (auto& [core, words] : arguments) {
            write_words(core, semaphore, words);
        }
    }

private:
    void add(const Group& group) {
        groups_.push_back(group);
        const bool gathers = kind() == ChannelKind::gather;
        const auto take = [&](CoreCoord core, bool sends) -> ChannelEnd& {
            ChannelEnd& end = ends_[core];
            const bool other_role =
                (sends ? end.receives : end.sends) && kind() != ChannelKind::link && core != group.hub;
            require(!(sends ? end.sends : end.receives) && !other_role, "core ", core, " lies in two groups of ", name_,
                    ": give it a second channel");
            (sends ? end.sends : end.receives) = true;
            return end;
        };
        require(kind() == ChannelKind::link || !ends_.contains(group.hub), "core ", group.hub,
                " lies in two groups of ", name_, ": give it a second channel");
        ChannelEnd& hub = take(group.hub, !gathers);
        std::uint32_t slot = 0;
        for (const CoreCoord core : group.members) {
            ChannelEnd& member = take(core, gathers);
            member.slot = slot++;
            if (core != group.hub || kind() == ChannelKind::link) {
                (gathers ? hub.sources : hub.targets).push_back(core);
                (gathers ? member.targets : member.sources).push_back(group.hub);
            }
        }
    }

    Rectangle rectangle(const CoreRange& range, std::uint32_t others) const {
        const Chip& chip = last_->chip;
        return Rectangle::of(chip.noc_x[range.start.x], chip.noc_y[range.start.y], chip.noc_x[range.end.x],
                             chip.noc_y[range.end.y], others);
    }

    /// Few rectangles that cover the spokes. They may also cover the hub, which a multicast leaves out, and that one
    /// comes first.
    static std::vector<CoreRange> cover(CoreCoord hub, std::vector<CoreCoord> spokes) {
        const auto by_rows = [&] {
            std::ranges::sort(spokes, [](auto a, auto b) { return a.y != b.y ? a.y < b.y : a.x < b.x; });
            return CoreRangeSet::of(spokes).ranges();
        };
        const std::vector<CoreRange> without = by_rows();
        spokes.push_back(hub);
        std::vector<CoreRange> with = by_rows();
        std::stable_partition(with.begin(), with.end(), [&](const CoreRange& range) { return range.contains(hub); });
        return with.size() <= without.size() && with.front().start != with.front().end ? with : without;
    }

    void write_words(CoreCoord core, std::uint32_t semaphore, std::vector<Argument>& words) const {
        const ChannelEnd& end = end_on(core);
        const bool gathers = kind() == ChannelKind::gather;
        const std::vector<CoreCoord>& spokes = gathers ? end.sources : end.targets;
        const std::vector<CoreCoord>& hubs = gathers ? end.targets : end.sources;
        RouteWords route{semaphore, {}, static_cast<std::uint32_t>(spokes.size()), {}, 0, gathers ? end.slot : 0};
        if (!hubs.empty()) {
            route.hub = rectangle({hubs[0], hubs[0]}, 1);
            route.rank = kind() == ChannelKind::multicast && end_on(hubs[0]).targets[0] == core ? 1 : route.rank;
        }
        if (kind() == ChannelKind::link && !spokes.empty()) {
            route.first = rectangle({spokes[0], spokes[0]}, 1);
        } else if (!spokes.empty()) {
            std::vector<Argument> all;
            for (const CoreRange& range : cover(core, spokes)) {
                route.rank = !gathers && range.contains(core) ? 1 : route.rank;
                all.emplace_back(
                    rectangle(range, range.width() * range.height() - (range.contains(core) ? 1 : 0)).word);
            }
            route.first = {all[0].value};
            if (all.size() > 1) {
                route.more = static_cast<std::uint32_t>(words.size());
                words.insert(words.end(), all.begin() + 1, all.end());
                words.emplace_back(0);
            }
        }
        std::ranges::copy(std::initializer_list<std::uint32_t>{end.sends, end.receives, route.semaphore, route.hub.word,
                                                               route.spokes, route.first.word, route.more, route.rank},
                          words.begin() + first_word_);
    }

    std::string name_;
    std::uint32_t first_word_;
    std::shared_ptr<const GroupList> last_;
    std::vector<Group> groups_;
    std::map<CoreCoord, ChannelEnd> ends_;
};

}  // namespace detail

/// Gives the kernels of a hand-built program their channels, by adding semaphores and run-time arguments. Each kernel
/// opens the first channel with `Channel<Kind>::at(first)`, and each further one `channel_words` arguments later. Set
/// the kernels' own arguments beforehand; they must end before `first`. Nothing proves such kernels.
/// Example: add_channels(program, 4, row);
template <class... Kinds>
void add_channels(Program& program, std::uint32_t first, const Groups<Kinds>&... channels) {
    Program wired = program;
    std::vector<CoreCoord> cores;
    require(first <= detail::max_run_time_arguments, "no kernel has a run-time argument ", first);
    for (KernelSpec& kernel : wired.kernels) {
        for (const CoreCoord core : kernel.cores.cores()) {
            std::vector<Argument>& words = kernel.args[core];
            require(words.size() <= first, "the ", name_of(kernel.processor), " kernel has ", words.size(),
                    " run-time arguments, so its channels cannot start at ", first);
            words.resize(first + sizeof...(Kinds) * channel_words);
            if (std::ranges::find(cores, core) == cores.end()) {
                cores.push_back(core);
            }
        }
    }
    std::uint32_t count = 0;
    for (const auto& list : {list_of(channels)...}) {
        detail::Wiring wiring(detail::concat("channel ", count), first + count * channel_words);
        wiring.add(list);
        const std::uint32_t semaphore = wiring.add_semaphores(wired, CoreRangeSet::of(cores));
        for (KernelSpec& kernel : wired.kernels) {
            wiring.write_words(semaphore, kernel.args);
        }
        ++count;
    }
    program = std::move(wired);
}

}  // namespace sluice
