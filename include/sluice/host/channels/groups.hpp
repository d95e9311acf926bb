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

/// One group of a channel. Its hub is the single core at one end: a gather's receiver, or else the sender.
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

/// Says which cores one channel joins, as a list of groups. `Kind` is the channel's kind in `SLUICE_ARGUMENTS`. A plan
/// gives the same list to each core as that channel's argument, and the factory works out the core's role. A core lies
/// in at most one group, except that on a `Link` it may send in one and receive in another.
/// Example:
///     Groups<Multicast> row(plan.chip());
///     row.add({0, 0}, CoreRange{{0, 0}, {3, 0}});
template <class Kind>
class Groups {
public:
    /// A list with no groups, for a channel that is not used. It knows no chip, so `add` throws.
    Groups() = default;
    /// An empty list, to which groups of this chip's cores can be added.
    explicit Groups(const Chip& chip) : list_(std::make_shared<detail::GroupList>(detail::GroupList{kind, chip})) {}

    /// Adds a multicast group: `sender` sends to all `receivers`, which may have any shape and may include it.
    Groups& add(CoreCoord sender, const CoreRangeSet& receivers) requires std::is_same_v<Kind, Multicast> {
        return add_group(sender, receivers);
    }

    /// Adds one link of a chain or a ring, from `sender` to `receiver`.
    Groups& add(CoreCoord sender, CoreCoord receiver) requires std::is_same_v<Kind, Link> {
        return add_group(sender, CoreRange{receiver, receiver});
    }

    /// Adds a gather group: all `senders` send to `receiver`, which may be one of them. The slots in its buffer follow
    /// the order of `senders.cores()`.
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
