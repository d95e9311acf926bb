// The rules that a kernel can break. The checker, the emulator and docs/rules.md share these names.
#pragma once

#include <cstdint>

namespace sluice {

/// The category of a fault. A report names it in brackets, as in `sluice [deadlock]`.
enum class Rule : std::uint8_t {
    none,
    deadlock,
    imbalance,
    over_capacity,
    push_without_reserve,
    use_without_wait,
    ring_end,
    two_owners,
    page_unit,
    layout,
    scaler,
    broadcast,
    policy,
    missing_barrier,
    dest_overflow,
    l1_budget,
    undecidable,
    wrong_init,
    stale_format,
    dest_order,
    noc_alignment,
    out_of_bounds,
    buffer_overlap,
    unset_argument,
    endless_spin,
    failed_assert,
    unwritten,
    usage,
    crash,
    not_covered,
    race,
    lost_signal,
    stale_read,
    poison,
    noc_state,
    lone_multicast,
    channel,
};

namespace detail {
inline constexpr Rule last_rule = Rule::channel;
}

constexpr const char* name_of(Rule rule) {
    switch (rule) {
        case Rule::none: return "none";
        case Rule::deadlock: return "deadlock";
        case Rule::imbalance: return "imbalance";
        case Rule::over_capacity: return "over-capacity";
        case Rule::push_without_reserve: return "push-without-reserve";
        case Rule::use_without_wait: return "use-without-wait";
        case Rule::ring_end: return "ring-end";
        case Rule::two_owners: return "two-owners";
        case Rule::page_unit: return "page-unit";
        case Rule::layout: return "layout";
        case Rule::scaler: return "scaler";
        case Rule::broadcast: return "broadcast";
        case Rule::policy: return "policy";
        case Rule::missing_barrier: return "missing-barrier";
        case Rule::dest_overflow: return "dest-overflow";
        case Rule::l1_budget: return "l1-budget";
        case Rule::undecidable: return "undecidable";
        case Rule::wrong_init: return "wrong-init";
        case Rule::stale_format: return "stale-format";
        case Rule::dest_order: return "dest-order";
        case Rule::noc_alignment: return "noc-alignment";
        case Rule::out_of_bounds: return "out-of-bounds";
        case Rule::buffer_overlap: return "buffer-overlap";
        case Rule::unset_argument: return "unset-argument";
        case Rule::endless_spin: return "endless-spin";
        case Rule::failed_assert: return "failed-assert";
        case Rule::unwritten: return "unwritten";
        case Rule::usage: return "usage";
        case Rule::crash: return "crash";
        case Rule::not_covered: return "not-covered";
        case Rule::race: return "race";
        case Rule::lost_signal: return "lost-signal";
        case Rule::stale_read: return "stale-read";
        case Rule::poison: return "poison";
        case Rule::noc_state: return "noc-state";
        case Rule::lone_multicast: return "lone-multicast";
        case Rule::channel: return "channel";
    }
    return "";
}

}  // namespace sluice
