// How a plan says which cores a channel joins.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/host/cores.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/validate.hpp>
#include <sluice/kernel/channels/channel.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

namespace sluice {
namespace detail {

enum class ChannelKind : std::uint8_t { multicast, link, gather };

/// A gather's hub receives, and any other sends.
struct Group {
    CoreCoord hub;
    std::vector<CoreCoord> members;  ///< At the other end. The hub may be among them.

    bool operator==(const Group&) const = default;
};

struct GroupList {
    ChannelKind kind = ChannelKind::multicast;
    Chip chip{};
    std::vector<Group> groups{};
};

}  // namespace detail

/// The groups of cores on one channel, of the `Kind` that the kernels declare. A plan gives it to each core as that
/// channel's argument. A core lies in at most one group, except that on a `Link` it may send in one and receive in
/// another.
template <class Kind>
class Groups {
public:
    /// No groups, and none can be added.
    Groups() = default;
    explicit Groups(const Chip& chip) : list_(std::make_shared<detail::GroupList>(detail::GroupList{kind, chip})) {}

    /// A multicast to cores of any shape, among which the sender may be.
    Groups& add(CoreCoord sender, const CoreRangeSet& receivers) requires std::is_same_v<Kind, Multicast> {
        return add_group(sender, receivers);
    }

    /// One link of a chain or a ring.
    Groups& add(CoreCoord sender, CoreCoord receiver) requires std::is_same_v<Kind, Link> {
        return add_group(sender, CoreRange{receiver, receiver});
    }

    /// A gather, whose slots follow the order of `senders.cores()`. The receiver may be among them.
    Groups& add(const CoreRangeSet& senders, CoreCoord receiver) requires std::is_same_v<Kind, Gather> {
        return add_group(receiver, senders);
    }

    friend std::shared_ptr<const detail::GroupList> list_of(const Groups& groups) { return groups.list_; }

private:
    static constexpr detail::ChannelKind kind =
        std::is_same_v<Kind, Multicast>
            ? detail::ChannelKind::multicast
            : (std::is_same_v<Kind, Link> ? detail::ChannelKind::link : detail::ChannelKind::gather);

    Groups& add_group(CoreCoord hub, const CoreRangeSet& members) {
        require(list_ != nullptr, "a channel's groups need the chip: make them with Groups(plan.chip())");
        require(!members.empty(), "the group of core ", hub, " has no core at its other end");
        detail::check_on_chip(CoreRange{hub, hub}, list_->chip);
        detail::check_on_chip(members, list_->chip);
        if (list_.use_count() != 1) {  // Copies share the list until one of them changes.
            list_ = std::make_shared<detail::GroupList>(*list_);
        }
        list_->groups.push_back({hub, members.cores()});
        return *this;
    }

    std::shared_ptr<detail::GroupList> list_{};
};

template <class Kind>
struct detail::ChannelField<Kind, Argument> {
    using Type = Groups<Kind>;
};

}  // namespace sluice
