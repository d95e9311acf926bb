// Says why kernels cannot move, or why a CB is not empty at the end.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/noc/regions.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace sluice::detail::emu {

struct Diagnosis {
    Rule rule = Rule::deadlock;
    std::string cause;
    int depth = 0;  ///< A cause with a greater depth explains those with a lesser one.
};

/// Pages of a tile's size were pushed one for each shorter read, and the consumer takes them for rows of tiles.
inline bool pushed_by_the_stick(const Buffer& buffer) {
    return buffer.tilized && buffer.page_bytes == tile_bytes(buffer.format.dtype) && buffer.last_filled != 0 &&
           buffer.last_filled != buffer.page_bytes;
}

inline std::string wrong_unit(const Buffer& buffer) {
    return concat(buffer, " has pages of one tile (", buffer.page_bytes, " bytes), but ", *buffer.back.owner,
                  " pushes one for each ", buffer.last_filled, " bytes that it reads (at ", buffer.back.last,
                  "); push once for each tile's worth of rows");
}

/// The rule for a core whose kernels have all returned.
inline void check_leftovers(Core& core) {
    for (const Buffer* buffer : core.used) {
        if (buffer->back.moved <= buffer->front.moved || buffer->spec->constant || buffer->spec->tensor) {
            continue;
        }
        if (pushed_by_the_stick(*buffer)) {
            breach_at(*buffer->back.owner, buffer->back.last, Rule::page_unit, wrong_unit(*buffer));
        }
        const End& front = buffer->front;
        untidy_at(*buffer->back.owner, buffer->back.last, Rule::imbalance, *buffer, " ends with ",
                  counted(buffer->level(), "page"), " left: ", buffer->back.moved, " pushed and ", front.moved,
                  " popped", front.owner == nullptr ? "" : concat(" (", *front.owner, " takes it at ", front.last, ')'),
                  "; pop what is pushed, or declare the CB constant");
    }
}

inline bool is_blocked_on_buffer(const Kernel& kernel) {
    return kernel.status == Status::waiting || kernel.status == Status::reserving;
}

/// The kernel at the other end of the CB that `kernel` is blocked on, if one has used that end.
inline const Kernel* peer_of(const Kernel& kernel) {
    return (kernel.status == Status::waiting ? kernel.blocked_on->back : kernel.blocked_on->front).owner;
}

/// Whether one of compute's three threads is held up by a data mover's CB, and not by the other two.
inline bool waits_for_others(const Kernel& kernel) {
    return is_blocked_on_buffer(kernel) &&
           (peer_of(kernel) == nullptr || peer_of(kernel)->processor != kernel.processor);
}

inline std::string describe_state(const Kernel& kernel) {
    if (is_blocked_on_buffer(kernel)) {
        const Buffer& buffer = *kernel.blocked_on;
        return concat(kernel.site, ": ", kernel.status == Status::waiting ? "cb_wait_front" : "cb_reserve_back", " of ",
                      counted(kernel.wanted, "page"), " on ", buffer, ", which holds ", buffer.level(), " of ",
                      buffer.pages);
    }
    if (kernel.status == Status::watching) {
        return concat(kernel.site, ": noc_semaphore_wait", kernel.at_least ? "_min" : "", " for ", kernel.wanted,
                      " on ", label_of_word(kernel.core->launch->plan, number_of(kernel.word) % window_bytes),
                      ", which holds ", *kernel.word);
    }
    if (kernel.status == Status::stalled) {
        return concat(kernel.site, ": waits for ", kernel.stall);
    }
    return kernel.status == Status::ended ? "has returned" : concat("spins after ", kernel.site);
}

inline Diagnosis diagnose_starved(const Kernel& kernel) {
    const Buffer& buffer = *kernel.blocked_on;
    const Kernel* producer = peer_of(kernel);
    const std::string need = concat(kernel, " waits at ", kernel.site, " for ", counted(kernel.wanted, "page"), " of ",
                                    buffer, " and is ", kernel.wanted - buffer.level(), " short");
    if (producer != nullptr && producer->status == Status::ended) {
        return {Rule::deadlock, concat(need, ": ", *producer, " has returned after pushing ", buffer.back.moved), 4};
    }
    if (producer != nullptr && producer->processor == kernel.processor && !waits_for_others(*producer)) {
        return {Rule::deadlock, concat(need, ", but it is itself the producer"), 5};
    }
    if (producer == nullptr) {
        return {Rule::deadlock, concat(need, ": no kernel has pushed to it"), 2};
    }
    return {Rule::deadlock, concat(need, ": ", *producer, " has pushed ", buffer.back.moved, " and is blocked itself"),
            producer->status == Status::reserving ? 3 : 0};
}

inline Diagnosis diagnose_full(const Kernel& kernel) {
    const Buffer& buffer = *kernel.blocked_on;
    const Kernel* consumer = peer_of(kernel);
    if (pushed_by_the_stick(buffer)) {
        return {Rule::page_unit, wrong_unit(buffer), 7};
    }
    const std::string need = concat(kernel, " finds no room at ", kernel.site, " in ", buffer, ", which ",
                                    buffer.front.moved == 0 ? "is never popped" : "is not popped enough", " (",
                                    buffer.back.moved, " pushed, ", buffer.front.moved, " popped)");
    const std::string unpopped = buffer.front.asked.file != nullptr && buffer.front.granted != 0
                                     ? concat(". No cb_pop_front follows the cb_wait_front at ", buffer.front.asked)
                                     : "";
    if (consumer == &kernel) {
        return {Rule::deadlock, concat(need, ": it is itself the consumer, so it must pop first"), 6};
    }
    if (consumer != nullptr && consumer->status == Status::ended) {
        return {Rule::deadlock, concat(need, ": ", *consumer, " has returned", unpopped), 5};
    }
    if (consumer != nullptr && consumer->processor == kernel.processor && !waits_for_others(*consumer)) {
        return {Rule::deadlock, need + unpopped, 6};
    }
    return {Rule::deadlock, need + unpopped, consumer == nullptr ? 1 : unpopped.empty() ? 0 : 2};
}

/// Each thread has notes on the semaphore that `kernel` watches.
inline Diagnosis diagnose_watching(const Kernel& kernel, const std::vector<const Ledger*>& ledgers) {
    WordNotes all;
    for (const Ledger* ledger : ledgers) {
        if (const auto found = ledger->words.find(kernel.word); found != ledger->words.end()) {
            const WordNotes& notes = found->second;
            all.signal = notes.signal.file != nullptr ? notes.signal : all.signal;
            all.counts = all.counts || notes.counts;
            all.unused_sets += notes.unused_sets;
            all.erased = notes.erased.site.file != nullptr ? notes.erased : all.erased;
            all.overwritten = notes.overwritten.site.file != nullptr ? notes.overwritten : all.overwritten;
        }
    }
    const auto lost = [&](const auto&... how) {
        return Diagnosis{
            Rule::lost_signal,
            concat(kernel, " waits for a signal that was lost: ", how..., ". The wait is at ", describe_state(kernel)),
            9};
    };
    if (all.signal.file != nullptr && all.erased.site.file != nullptr) {
        return lost("the set at ", all.erased.site, " erased the ", all.erased.value, " that the signal from ",
                    all.signal, " had left, which no wait had used up");
    }
    if (all.unused_sets > 0 && all.overwritten.site.file != nullptr && is_wanted(kernel, all.overwritten.value)) {
        return lost("the signal from ", all.overwritten.site, " erased the ", all.overwritten.value,
                    " of an earlier one, which no wait had used up");
    }
    if (all.counts && !kernel.at_least && *kernel.word > kernel.wanted) {
        return lost("the increment from ", all.signal, " took the count past it");
    }
    return {Rule::deadlock, concat(kernel, " waits for a signal that no kernel sends, at ", describe_state(kernel)), 3};
}

/// Of the core's blocked kernels, the one whose trouble does not come from another's.
inline Diagnosis diagnose(const Core& core, const std::vector<const Ledger*>& ledgers) {
    Diagnosis best{Rule::deadlock, "", -1};
    const Kernel* root = nullptr;
    for (const Kernel& kernel : core.kernels) {
        Diagnosis found{Rule::deadlock, "", -1};
        if (is_blocked_on_buffer(kernel)) {
            found = kernel.status == Status::waiting ? diagnose_starved(kernel) : diagnose_full(kernel);
        } else if (kernel.status == Status::watching) {
            found = diagnose_watching(kernel, ledgers);
        } else if (kernel.status == Status::stalled) {
            // A compute thread mostly stalls because another is blocked on a CB.
            const bool follows = std::ranges::any_of(core.kernels, [](const Kernel& other) {
                return other.processor == Processor::compute && is_blocked_on_buffer(other);
            });
            found = {kernel.stall_rule,
                     concat(kernel, " waits for ", kernel.stall, ", which never comes, at ", kernel.site),
                     follows                                 ? 0
                     : kernel.stall_rule == Rule::dest_order ? 7
                                                             : 6};
        } else if (kernel.status == Status::polling || kernel.status == Status::ready) {
            found = {Rule::endless_spin,
                     concat(kernel, " has run for ", core.launch->options.watchdog.count(),
                            " ms with no push, pop or write, after ", kernel.site),
                     8};
        }
        if (found.depth > best.depth) {
            best = std::move(found);
            root = &kernel;
        }
    }
    if (root != nullptr && root->status == Status::waiting && best.depth <= 3) {
        for (const Kernel& other : core.kernels) {
            const bool feeds = peer_of(*root) == &other || peer_of(*root) == nullptr;
            if (other.status == Status::reserving && feeds) {
                best.cause += concat(". That makes a cycle: ", other, " cannot go on until ", *other.blocked_on,
                                     " is popped; push ", *root->blocked_on, " in full before filling that");
                break;
            }
        }
    }
    // A core that only waits for a signal is most likely the victim of another.
    best.depth = root != nullptr && root->status == Status::watching && best.rule == Rule::deadlock ? -1 : best.depth;
    return best;
}

/// The report on `cores`, which have not ended. Cores in the same state share a paragraph.
inline KernelFault hang_report(std::vector<const Core*> cores, const std::vector<const Ledger*>& ledgers) {
    std::sort(cores.begin(), cores.end(), [](const Core* a, const Core* b) { return a->index < b->index; });
    std::vector<std::pair<std::string, std::vector<CoreCoord>>> groups;
    Diagnosis root{Rule::deadlock, "", -2};
    CoreCoord where;
    for (const Core* core : cores) {
        std::string states;
        for (const Kernel& kernel : core->kernels) {
            states += kernel.status == Status::absent ? "" : concat("\n    ", kernel, ": ", describe_state(kernel));
        }
        auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& g) { return g.first == states; });
        if (group == groups.end()) {
            group = groups.insert(group, {states, {}});
        }
        group->second.push_back(core->coord());
        if (Diagnosis found = diagnose(*core, ledgers); found.depth > root.depth) {
            root = std::move(found);
            where = core->coord();
        }
    }
    const std::string& program = cores.front()->launch->plan.program.name;
    std::string text = concat(root.cause, "\n  on core ", where, program.empty() ? "" : " of ", program);
    for (const auto& [states, members] : groups) {
        text += members.size() == 1 ? concat("\n  core ", members.front(), ':', states)
                                    : concat("\n  ", members.size(), " cores ", CoreRangeSet::of(members), ':', states);
    }
    return {root.rule, text};
}

}  // namespace sluice::detail::emu
