// The brute-force judge. It unrolls the kernels for given counts, numbers every page, and tries the schedules. It
// shares no code with the checker, and does not take it on trust that the schedule makes no difference.
#pragma once

#include "program.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace soundness {

struct Findings {
    using Break = std::tuple<std::string, unsigned, unsigned>;  // a rule, a buffer and a line

    std::set<Break> breaks;   ///< What a kernel's own calls break, up to the first for each end of a buffer.
    std::set<Break> blocked;  ///< Where kernels stand when some schedule leaves none able to move.
    bool ends = false;        ///< Some schedule runs all three to their end.
    bool left_over = false;
    bool every_schedule = true;
    std::vector<std::int64_t> pushed, popped, needed;

    bool faulty() const { return !breaks.empty() || !blocked.empty() || left_over; }
};

/// The values of terms, at given arguments and inside given passes. An index outside its loop is zero.
struct Values {
    Counts counts;
    std::map<unsigned, unsigned> indices = {};
    bool has_wrapped = false;  ///< Some term would have had another value in 64 bits.

    static unsigned word(bool truth) { return truth ? 1 : 0; }
    static auto smaller(auto a, auto b) { return std::min(a, b); }
    static auto larger(auto a, auto b) { return std::max(a, b); }
    static auto choose(auto condition, auto a, auto b) { return condition != 0 ? a : b; }

    /// A loop's passes, or a condition.
    unsigned of(const Node& node) {
        const auto leaf = [&](const Term& it) {
            return it.op == 'c' ? it.number : (it.op == 'v' ? counts.at(it.number) : indices[it.number]);
        };
        if (!node.term) {
            return node.count < 0 ? node.number : counts.at(node.count);
        }
        const auto value = evaluate<unsigned>(*node.term, leaf, *this);
        has_wrapped = has_wrapped || value != evaluate<std::uint64_t>(*node.term, leaf, *this);
        return value;
    }
};

/// The kernels make more calls than the search can unroll.
struct TooLong {
    bool after_wrap;
};

class Search {
public:
    /// A call that can block, or that ends another's wait. For an offer, `page` is where its pages start in the ring.
    struct Made {
        const Node* node;
        std::int64_t page;
    };

    Search(const Program& program, const Counts& counts, std::size_t max_passes = 100'000'000)
        : program_(program), values_{counts}, max_passes_(max_passes) {
        const std::size_t rings = program.rings.size();
        found_.pushed = found_.popped = found_.needed = std::vector<std::int64_t>(rings);
        owners_.resize(2 * rings);
        for (unsigned k = 0; k < 3; ++k) {
            ends_.assign(2 * rings, {});
            unroll(k, program.kernels[k]);
            for (unsigned b = 0; b < rings; ++b) {
                if (!ends_[2 * b].in_flight.empty()) {
                    note(ends_[2 * b], "missing-barrier", b, ends_[2 * b].last_transfer);
                }
            }
        }
        for (unsigned b = 0; b < rings; ++b) {
            found_.left_over |= found_.pushed[b] > found_.popped[b] && !program.rings[b].constant;
        }
    }

    /// Tries every schedule, unless that takes over `budget` states, and then three: forwards, backwards and at random.
    Findings run(std::size_t budget) {
        if (calls_[0].size() + calls_[1].size() + calls_[2].size() > budget / 8 || !explore(budget)) {
            found_.every_schedule = false;
            std::minstd_rand random(values_.counts[0] + 1);
            follow({0, 1, 2}, [] { return ~0U; });
            follow({2, 1, 0}, [] { return 1U; });
            follow({1, 0, 2}, [&] { return 1U << random() % 6; });
        }
        return found_;
    }

    /// For a search of several cores: what each kernel does, and what was found without trying a schedule.
    const std::vector<Made>& calls_of(unsigned kernel) const { return made_[kernel]; }
    const Findings& findings() const { return found_; }

private:
    struct End {
        std::int64_t first = 0;    // the number of the page at the pointer
        std::int64_t granted = 0;  // one more than that of the last page reserved or waited for
        std::vector<std::int64_t> in_flight;
        unsigned last_transfer = 0;
        bool broken = false;
    };

    void note(End& end, const char* rule, unsigned buffer, unsigned line) {
        if (!end.broken) {
            found_.breaks.emplace(rule, buffer, line);
        }
        end.broken = true;
    }

    void unroll(unsigned kernel, const Kernel& nodes) {
        for (const Node& node : nodes) {
            if (node.call == Call::loop) {
                const unsigned passes = values_.of(node);
                if ((passes_ += passes) > max_passes_) {
                    throw TooLong{values_.has_wrapped};
                }
                for (unsigned i = 0; i < passes; ++i) {
                    values_.indices[node.name] = i;
                    unroll(kernel, node.body);
                }
                values_.indices[node.name] = 0;
            } else if (node.call == Call::when) {
                unroll(kernel, values_.of(node) != 0 ? node.body : node.otherwise);
            } else if (node.call >= Call::offer) {
                const Call access = node.call == Call::offer ? Call::store : Call::load;
                if (node.call != Call::collect) {
                    take(kernel, {access, node.buffer, node.number * node.slots - 1, -1, {}, node.line});
                }
                made_[kernel].push_back({&node, ends_[2 * node.buffer].first % program_.rings[node.buffer].capacity});
            } else if (node.call >= Call::barrier) {
                for (std::size_t end = node.call == Call::flush ? 1 : 0; end < ends_.size(); end += 2) {
                    ends_[end].in_flight.clear();
                }
            } else {
                take(kernel, node);
            }
        }
    }

    void take(unsigned kernel, const Node& node) {
        const unsigned b = node.buffer;
        const bool consumer = by_consumer(node.call);
        const bool acquires = node.call == Call::reserve || node.call == Call::wait;
        const bool releases = node.call == Call::push || node.call == Call::pop;
        const std::int64_t capacity = program_.rings[b].capacity;
        const std::int64_t reach = acquires || releases ? node.number : node.number + 1;
        End& end = ends_[2 * b + (consumer ? 1 : 0)];
        if (reach == 0) {
            return;
        }
        unsigned& owners = owners_[2 * b + (consumer ? 1 : 0)];
        if ((owners & ~(1U << kernel)) != 0 && (owners & 1U << kernel) == 0) {
            found_.breaks.emplace("two-owners", b, 0);
        }
        owners |= 1U << kernel;
        if ((acquires || releases) && reach > capacity) {
            found_.breaks.emplace("over-capacity", b, node.line);
        }
        if (consumer && (acquires || releases)) {
            found_.needed[b] = std::max(found_.needed[b], end.first + reach);
        }
        if (acquires) {
            end.granted = std::max(end.granted, end.first + reach);
        } else if (end.first + reach > end.granted) {
            note(end, consumer ? "use-without-wait" : "push-without-reserve", b, node.line);
        } else if (end.first % capacity + reach > capacity) {
            note(end, "ring-end", b, node.line);
        }
        if (node.call == Call::read || node.call == Call::write) {
            end.in_flight.push_back(end.first + node.number);
            end.last_transfer = node.line;
        }
        if (releases) {
            end.first += reach;
            (consumer ? found_.popped : found_.pushed)[b] += reach;
            if (std::any_of(end.in_flight.begin(), end.in_flight.end(), [&](auto page) { return page < end.first; })) {
                note(end, "missing-barrier", b, node.line);
                end.in_flight.clear();
            }
        }
        if (acquires || releases) {
            calls_[kernel].push_back(&node);
            made_[kernel].push_back({&node, 0});
        }
    }

    void restart() {
        at_ = {};
        fill_.assign(program_.rings.size(), 0);
    }

    /// As on the chip, only a reserve and a wait block.
    bool can_move(unsigned kernel) const {
        if (at_[kernel] == calls_[kernel].size()) {
            return false;
        }
        const Node& node = *calls_[kernel][at_[kernel]];
        const std::int64_t fill = fill_[node.buffer];
        return node.call == Call::reserve ? fill + node.number <= program_.rings[node.buffer].capacity
                                          : node.call != Call::wait || fill >= node.number;
    }

    void shift(const Node& node, std::int64_t sign) {
        fill_[node.buffer] += sign * node.number * (node.call == Call::push ? 1 : node.call == Call::pop ? -1 : 0);
    }

    void note_standstill() {
        bool ended = true;
        for (unsigned k = 0; k < 3; ++k) {
            if (at_[k] != calls_[k].size()) {
                found_.blocked.emplace("deadlock", calls_[k][at_[k]]->buffer, calls_[k][at_[k]]->line);
                ended = false;
            }
        }
        found_.ends |= ended;
    }

    bool is_new_state() {
        const std::uint64_t state = 1 + (at_[0] << 42U | at_[1] << 21U | at_[2]);
        std::size_t slot = (state * 0x9e3779b97f4a7c15U >> 32U) % seen_.size();
        while (seen_[slot] != 0 && seen_[slot] != state) {
            slot = slot + 1 == seen_.size() ? 0 : slot + 1;
        }
        return std::exchange(seen_[slot], state) == 0;
    }

    bool explore(std::size_t budget) {
        budget_ = std::min(budget, (calls_[0].size() + 1) * (calls_[1].size() + 1) * (calls_[2].size() + 1));
        seen_.resize(2 * budget_ + 2);
        restart();
        return explore();
    }

    bool explore() {
        if (!is_new_state()) {
            return true;
        }
        bool moved = false;
        bool within_budget = ++states_ <= budget_;
        for (unsigned k = 0; k < 3 && within_budget; ++k) {
            if (can_move(k)) {
                moved = true;
                shift(*calls_[k][at_[k]++], 1);
                within_budget = explore();
                shift(*calls_[k][--at_[k]], -1);
            }
        }
        if (!moved && within_budget) {
            note_standstill();
        }
        return within_budget;
    }

    /// The kernels take turns in this order, each for `turn()` calls or until it blocks.
    template <class Turn>
    void follow(const std::array<unsigned, 3>& order, const Turn& turn) {
        restart();
        for (bool moved = true; moved;) {
            moved = false;
            for (const unsigned k : order) {
                for (unsigned left = turn(); left != 0 && can_move(k); --left) {
                    shift(*calls_[k][at_[k]++], 1);
                    moved = true;
                }
            }
        }
        note_standstill();
    }

    const Program& program_;
    Values values_;
    std::size_t max_passes_;
    std::size_t passes_ = 0;
    Findings found_;
    std::vector<End> ends_;
    std::vector<unsigned> owners_;
    std::array<std::vector<const Node*>, 3> calls_;
    std::array<std::vector<Made>, 3> made_;
    std::array<std::uint64_t, 3> at_ = {};
    std::vector<std::int64_t> fill_;
    std::vector<std::uint64_t> seen_;  // a hash table, since a standard one takes most of the time
    std::size_t states_ = 0;
    std::size_t budget_ = 0;
};

}  // namespace soundness
