// The brute-force judge of a launch. It unrolls every core's kernels, pairs the rounds of each sender and receiver by
// their numbers, and tries the schedules. It shares no code with the checker.
#pragma once

#include "generate_cores.hpp"
#include "search.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace soundness {

class LaunchSearch {
public:
    explicit LaunchSearch(const Launch& launch) : launch_(launch) {
        for (const Counts& counts : launch.cores) {
            const Search core(launch.program, counts);
            const Findings& own = core.findings();
            for (const Findings::Break& broken : own.breaks) {
                rules_.insert(std::get<0>(broken));
            }
            for (std::size_t b = 0; b < own.pushed.size(); ++b) {
                note(own.left_over || own.needed[b] > own.pushed[b], "imbalance");
            }
            for (unsigned k = 0; k < 3; ++k) {
                calls_.push_back(core.calls_of(k));
            }
        }
        for (unsigned c = 0; c < launch.channels.size(); ++c) {
            add_edges(c);
        }
        for (unsigned kernel = 0; kernel < calls_.size(); ++kernel) {
            for (const Search::Made& made : calls_[kernel]) {
                note_round(kernel, made);
            }
        }
        std::for_each(edges_.begin(), edges_.end(), [&](const Edge& edge) { compare_rounds(edge); });
    }

    /// The rules that are broken. It tries every schedule, unless that takes over `budget` states, and then four.
    std::set<std::string> run(std::size_t budget) {
        const State start{std::vector<unsigned>(calls_.size()),
                          std::vector<int>(launch_.cores.size() * launch_.program.rings.size()),
                          std::vector<int>(2 * edges_.size())};
        std::set<std::vector<unsigned>> seen{start.at};
        std::vector<State> open{start};
        while (!open.empty() && seen.size() <= budget) {
            const State state = open.back();
            open.pop_back();
            bool moved = false;
            for (unsigned kernel = 0; kernel < calls_.size(); ++kernel) {
                if (State next = state; move(next, kernel)) {
                    moved = true;
                    if (seen.insert(next.at).second) {
                        open.push_back(next);
                    }
                }
            }
            note(!moved && !has_ended(state), "deadlock");
        }
        every_schedule_ = open.empty();
        for (unsigned seed = 1; seed <= 4 && !every_schedule_; ++seed) {
            follow(start, seed);
        }
        return rules_;
    }

    bool tried_every_schedule() const { return every_schedule_; }

private:
    struct Edge {
        unsigned channel, from, to;
    };

    struct State {
        std::vector<unsigned> at;
        std::vector<int> fill;
        std::vector<int> pending;  ///< For each edge, its offers and its deliveries that have not been taken.
    };

    using End = std::pair<unsigned, unsigned>;  // a channel and a core

    void note(bool broken, const char* rule) {
        if (broken) {
            rules_.insert(rule);
        }
    }

    void add_edges(unsigned c) {
        const Channel& channel = launch_.channels[c];
        for (const auto& [hub, members] : channel.groups) {
            for (const unsigned core : members) {
                if (core != hub || channel.kind == Kind::link) {
                    edges_.push_back(channel.kind == Kind::gather ? Edge{c, core, hub} : Edge{c, hub, core});
                }
            }
            senders_[{c, hub}] = channel.kind == Kind::gather ? members.size() : 1;
        }
    }

    void note_round(unsigned kernel, const Search::Made& made) {
        const Node& node = *made.node;
        if (node.call != Call::offer && node.call != Call::deliver) {
            return;
        }
        const End end{node.name, kernel / 3};
        const bool offers = node.call == Call::offer;
        const Counts& counts = launch_.cores[kernel / 3];
        const bool has_role = counts[sends_word(node.name) + (offers ? 1 : 0)] != 0;
        const bool has_other = counts[sends_word(node.name) + (offers ? 0 : 1)] != 0;
        const Kind kind = launch_.channels[node.name].kind;
        note(!has_role || (kind != Kind::link && has_other != node.both), "channel");
        note(offers && kind == Kind::gather && senders_[end] > node.slots, "channel");
        note(owners_.try_emplace({node.name, offers}, kernel % 3).first->second != kernel % 3, "two-owners");
        (offers ? offered_ : delivered_)[end].push_back(made);
    }

    void compare_rounds(const Edge& edge) {
        const auto& sent = delivered_[{edge.channel, edge.from}];
        const auto& taken = offered_[{edge.channel, edge.to}];
        const Edge& first = *std::find_if(edges_.begin(), edges_.end(), [&](const Edge& other) {
            return other.channel == edge.channel && other.from == edge.from;
        });
        const auto& beside = offered_[{edge.channel, first.to}];
        note(sent.size() != taken.size(), "imbalance");
        for (std::size_t i = 0; i < std::min({sent.size(), taken.size(), beside.size()}); ++i) {
            note(sent[i].node->number != taken[i].node->number || taken[i].page != beside[i].page, "channel");
        }
    }

    bool has_ended(const State& state) const {
        return std::equal(state.at.begin(), state.at.end(), calls_.begin(),
                          [](auto at, auto& calls) { return at == calls.size(); });
    }

    bool signal(State& state, unsigned core, const Node& node) const {
        std::vector<std::size_t> own;
        for (std::size_t e = 0; e < edges_.size(); ++e) {
            if (edges_[e].channel == node.name &&
                (node.call == Call::deliver ? edges_[e].from : edges_[e].to) == core) {
                own.push_back(2 * e);
            }
        }
        const auto is_ready = [&](std::size_t e) {
            return state.pending[e + (node.call == Call::collect ? 1 : 0)] > 0;
        };
        if (node.call != Call::offer && !std::all_of(own.begin(), own.end(), is_ready)) {
            return false;
        }
        for (const std::size_t e : own) {
            state.pending[e] += node.call == Call::offer ? 1 : (node.call == Call::deliver ? -1 : 0);
            state.pending[e + 1] += node.call == Call::deliver ? 1 : (node.call == Call::collect ? -1 : 0);
        }
        return true;
    }

    bool move(State& state, unsigned kernel) const {
        if (state.at[kernel] == calls_[kernel].size()) {
            return false;
        }
        const Node& node = *calls_[kernel][state.at[kernel]].node;
        int& fill = state.fill[kernel / 3 * launch_.program.rings.size() + node.buffer];
        const auto pages = static_cast<int>(node.number);
        if (node.call >= Call::offer     ? !signal(state, kernel / 3, node)
            : node.call == Call::reserve ? fill + pages > static_cast<int>(launch_.program.rings[node.buffer].capacity)
                                         : node.call == Call::wait && fill < pages) {
            return false;
        }
        fill += node.call == Call::push ? pages : (node.call == Call::pop ? -pages : 0);
        ++state.at[kernel];
        return true;
    }

    void follow(State state, unsigned seed) {
        std::minstd_rand random(seed);
        for (bool moved = true; moved;) {
            moved = false;
            const std::size_t first = random();
            for (std::size_t i = 0; i < calls_.size(); ++i) {
                const auto kernel = static_cast<unsigned>((first + i) % calls_.size());
                for (unsigned left = 1U << random() % (2 * seed); left != 0 && move(state, kernel); --left) {
                    moved = true;
                }
            }
        }
        note(!has_ended(state), "deadlock");
    }

    const Launch& launch_;
    std::vector<std::vector<Search::Made>> calls_;
    std::vector<Edge> edges_;
    std::map<End, std::size_t> senders_;
    std::map<std::pair<unsigned, bool>, unsigned> owners_;
    std::map<End, std::vector<Search::Made>> offered_, delivered_;
    std::set<std::string> rules_;
    bool every_schedule_ = false;
};

}  // namespace soundness
