// Words what the race check finds, and decides whether it stops the launch.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/state.hpp>
#include <sluice/emulator/races/word.hpp>

#include <algorithm>
#include <exception>
#include <mutex>
#include <set>
#include <string>
#include <tuple>

namespace sluice::detail::emu::races {

inline constexpr u32 in_dram = ~0U;

/// Bytes of a core's L1, or those of the host that hold some of DRAM.
struct Place {
    u32 core = in_dram;
    Range bytes;
};

class Reporter {
public:
    explicit Reporter(Launch& launch) : launch_(launch) {}

    /// `weak_wait` is the last wait of the later thread, if it could pass without some signal.
    [[gnu::cold]] void race(const Step& earlier, const Step& later, Place place, Site weak_wait) {
        report(Rule::race, earlier.site, later.site, [&] {
            return concat(name(later), " races with ", name(earlier), "; ", cure(earlier, later, place, weak_wait),
                          both(earlier, later, place));
        });
    }

    [[gnu::cold]] void unneeded(const Wait& wait, const Need& need, const Step& rival, Place word) {
        report(Rule::race, need.earlier->site, need.later->site, [&] {
            return concat(name(*need.later), " races with ", name(*need.earlier), ", since the wait at ", wait.site,
                          " can pass on the signal of core ", coord(rival.thread), " at ", rival.site,
                          " instead; wait for all the signals, or give each sender a semaphore of its own",
                          both(*need.earlier, *need.later, word));
        });
    }

    [[gnu::cold]] void erased(const Word::Signal& first, const Word::Signal& second, Place word) {
        // The one to blame is a set, and of two sets the one that the word's own core makes.
        const bool is_second = !second.adds() && (first.adds() || first.step->lane != nullptr);
        const Word::Signal& eraser = is_second ? second : first;
        const Step& lost = *(is_second ? first : second).step;
        report(Rule::lost_signal, lost.site, eraser.step->site, [&] {
            const bool is_in_flight = first.step->lane != nullptr && first.step->was_started_by(second.step->clock);
            return concat(name(*eraser.step), " sets a word to ", eraser.value, " and can so erase ", name(lost),
                          ", since nothing orders the two; ",
                          is_in_flight ? barrier_cure(*first.step)
                                       : "let the sender wait for word that the set is done, or count with increments "
                                         "and never set",
                          both(*first.step, *second.step, word));
        });
    }

    [[gnu::cold]] void missed(const Wait& wait, const Word::Signal& spoiler, Place word) {
        report(Rule::lost_signal, wait.site, spoiler.step->site, [&] {
            return concat("the wait for ", wait.wanted, " at ", wait.site,
                          " can miss its signal: ", name(*spoiler.step), " changes the word to ", spoiler.value,
                          ", and nothing makes that come after the wait; let its sender wait for an answer first",
                          wait.at_least ? "" : ", or use noc_semaphore_wait_min on a count that only grows", "\n  on ",
                          describe(word), "\n  the wait is in ", who(wait.thread), line_of(*spoiler.step));
        });
    }

    [[gnu::cold]] void stale(const Step& load, const Step& signal, Place word) {
        report(Rule::stale_read, load.site, load.site, [&] {
            return concat("the poll at ", load.site, " can read Blackhole's cache for ever, and never see ",
                          name(signal), "; call invalidate_l1_cache in the loop", both(signal, load, word));
        });
    }

    [[gnu::cold]] void poisoned(const Step& read, Place source, const Step& write, std::size_t tensor, u64 element) {
        report(Rule::poison, read.site, write.site, [&] {
            return concat(name(read), " takes memory that nothing wrote, and such a value reaches element ", element,
                          " of tensor ", tensor, " through ", name(write), "; write those bytes first, or mask them",
                          both(read, write, source));
        });
    }

private:
    /// A fault of TT-NN's own is only listed, or nobody could check a kernel that runs after one of its ops.
    template <class Text>
    void report(Rule rule, Site first, Site second, const Text& text) {
        const std::scoped_lock lock(mutex_);
        if (launch_.failed() || std::ranges::count(launch_.options.allow, rule) != 0 ||
            !reported_.emplace(rule, first.file, first.line, second.file, second.line).second) {
            return;
        }
        const std::string& program = launch_.plan.program.name;
        const auto fault = [&] { return KernelFault(rule, concat(text(), program.empty() ? "" : "\n  in ", program)); };
        if (!launch_.options.strict && is_stock(first) && is_stock(second)) {
            launch_.findings.note(rule, second, [&] { return std::string(fault().what()); });
        } else {
            launch_.fail(0, std::make_exception_ptr(fault()));
        }
    }

    bool is_stock(Site site) const {
        return std::ranges::any_of(launch_.plan.stock_folders,
                                   [&](const std::string& folder) { return concat(site).starts_with(folder); });
    }

    CoreCoord coord(u32 thread) const { return launch_.memory.coord_of(core_of(thread)); }

    std::string who(u32 thread) const {
        return concat("the ", name_of(static_cast<Processor>(thread % processors)), " kernel on core ", coord(thread));
    }

    static const char* noun(const Step& step) {
        switch (step.act) {
            case Act::load: return "load";
            case Act::store: return "store";
            case Act::unpack: return "unpack";
            case Act::pack: return "pack";
            case Act::fetch:
            case Act::fill: return "NoC read";
            case Act::add: return "increment";
            default: return step.route.signal ? "signal" : step.route.cast != Cast::one ? "multicast" : "NoC write";
        }
    }

    static std::string name(const Step& step) { return concat("the ", noun(step), " at ", step.site); }

    std::string line_of(const Step& step) const {
        return concat("\n  the ", noun(step), changes_memory(step.act) ? " writes" : " reads", " there, for ",
                      who(step.thread));
    }

    std::string both(const Step& earlier, const Step& later, Place place) const {
        return concat("\n  on ", describe(place), line_of(earlier), line_of(later));
    }

    const BufferPlan* buffer_at(Place place) const {
        const BufferPlan* found = nullptr;
        for (std::size_t i = 0; place.core != in_dram && i < launch_.plan.cores[place.core].buffers.size(); ++i) {
            const BufferPlan& buffer = launch_.plan.cores[place.core].buffers[i];
            const bool holds =
                place.bytes.begin - launch_.offset_of(buffer) < u64{buffer.spec->pages} * buffer.spec->page_bytes;
            found = holds && found == nullptr ? &buffer : found;
        }
        return found;
    }

    std::string describe(Place place) const {
        const std::string size = counted(place.bytes.end - place.bytes.begin, "byte");
        for (std::size_t i = 0; place.core == in_dram && i < launch_.tensors.size(); ++i) {
            const TensorStorage& tensor = launch_.tensor(i);
            for (u32 page = 0; !tensor.in_l1() && page < tensor.paging().pages(); ++page) {
                if (place.bytes.begin - number_of(tensor.place_of(page)) < tensor.stride()) {
                    return concat(size, " of page ", page, " of tensor ", i, ", in DRAM");
                }
            }
        }
        if (place.core == in_dram) {
            return size + " of DRAM";
        }
        const BufferPlan* buffer = buffer_at(place);
        return concat(buffer != nullptr ? concat(size, " from byte ", place.bytes.begin - launch_.offset_of(*buffer),
                                                 " of ", label_of(*buffer->spec))
                      : place.bytes.end - place.bytes.begin == sizeof(u32)
                          ? label_of_word(launch_.plan, place.bytes.begin)
                          : concat(size, " at ", Hex{place.bytes.begin}),
                      ", on core ", launch_.memory.coord_of(place.core));
    }

    static std::string barrier_cure(const Step& transfer) {
        const bool is_read = transfer.act == Act::fetch || transfer.act == Act::fill;
        if (!is_read && transfer.act != Act::send && transfer.route.posted) {
            return concat("a posted ", noun(transfer), " has no barrier, so wait for a signal that follows it on the ",
                          "same channel");
        }
        return concat("call ",
                      is_read                     ? "noc_async_read_barrier"
                      : transfer.act == Act::add  ? "noc_async_atomic_barrier"
                      : transfer.act == Act::land ? "noc_async_write_barrier"
                      : transfer.route.posted     ? "noc_async_posted_writes_flushed"
                                                  : "noc_async_writes_flushed",
                      " after the ", noun(transfer));
    }

    std::string cure(const Step& earlier, const Step& later, Place place, Site weak_wait) const {
        if (earlier.was_started_by(later.clock)) {
            return concat("that may still be in flight, so ", barrier_cure(earlier));
        }
        const bool is_local = core_of(earlier.thread) == core_of(later.thread);
        return concat("no wait orders the two, so ",
                      is_local && buffer_at(place) != nullptr
                          ? "hand the page over with cb_push_back and cb_wait_front, and back with cb_pop_front and "
                            "cb_reserve_back"
                          : "signal after the one that should be first, and call noc_semaphore_wait before the other",
                      is_local || weak_wait.file == nullptr
                          ? ""
                          : concat(". The wait at ", weak_wait, " can pass without such a signal"));
    }

    Launch& launch_;
    std::mutex mutex_;
    std::set<std::tuple<Rule, const char*, u32, const char*, u32>> reported_;
};

}  // namespace sluice::detail::emu::races
