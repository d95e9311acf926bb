// Seeded random launches: up to nine cores, joined by up to three channels of any kind and with any groups.
#pragma once

#include "generate_terms.hpp"

#include <algorithm>
#include <numeric>
#include <ostream>
#include <vector>

namespace soundness {

enum class Kind : std::uint8_t { multicast, link, gather };

struct Channel {
    Kind kind = Kind::multicast;
    std::vector<std::pair<unsigned, std::vector<unsigned>>> groups;  ///< Each has a hub, and its members.
};

struct Launch {
    Program program;
    std::vector<Channel> channels;
    std::vector<Counts> cores;  ///< Their arguments, with the roles that the groups give them.
};

inline std::ostream& operator<<(std::ostream& out, const Launch& launch) {
    for (const Channel& channel : launch.channels) {
        out << "a channel of kind " << static_cast<int>(channel.kind) << ':';
        for (const auto& [hub, members] : channel.groups) {
            out << ' ' << hub << " with";
            std::for_each(members.begin(), members.end(), [&](unsigned core) { out << ' ' << core; });
            out << ';';
        }
        out << '\n';
    }
    for (const Counts& counts : launch.cores) {
        out << "a core with n = " << counts[0] << " and m = " << counts[1] << '\n';
    }
    return out << launch.program;
}

class LaunchGenerator : TermGenerator {
public:
    using TermGenerator::TermGenerator;

    Launch make_launch() {
        launch_.cores.assign(1 + below(9), {chance(10) ? 40 + below(60) : below(6), 1 + below(3)});
        program_.ranges = {Range{0, 1000}, Range{0, 1000}};
        for (unsigned left = 1 + below(3); left != 0; --left) {
            add_channel();
        }
        for (unsigned stages = 1 + below(2); stages != 0; --stages) {
            add_stage();
        }
        if (chance(10)) {
            ++launch_.cores[below(launch_.cores.size())][below(2)];
        }
        if (chance(12)) {
            slip();
        }
        launch_.program = with_lines();
        return launch_;
    }

private:
    /// A channel's kernel, its buffers and their other ends.
    struct Use {
        unsigned mover, source, target, pages, slots, maker, taker;
    };

    void add_group(Channel& channel, unsigned hub, const std::vector<unsigned>& members) {
        const unsigned word = sends_word(static_cast<unsigned>(uses_.size()));
        const unsigned hub_word = word + (channel.kind == Kind::gather ? 1 : 0);
        channel.groups.emplace_back(hub, members);
        launch_.cores[hub][hub_word] = 1;
        for (const unsigned core : members) {
            launch_.cores[core][2 * word + 1 - hub_word] = 1;
        }
    }

    void add_channel() {
        Channel channel{static_cast<Kind>(below(3)), {}};
        std::vector<unsigned> rest(launch_.cores.size());
        std::iota(rest.begin(), rest.end(), 0);
        for (std::size_t i = 1; i < rest.size(); ++i) {
            std::swap(rest[i], rest[below(i + 1)]);
        }
        std::size_t largest = 1;
        while (!rest.empty() && (channel.groups.empty() || chance(85))) {
            std::vector<unsigned> cores(rest.end() - 1 - below(rest.size()), rest.end());
            rest.resize(rest.size() - cores.size());
            largest = std::max(largest, cores.size());
            const bool closed = cores.size() == 1 || chance(60);
            if (channel.kind == Kind::link) {
                for (std::size_t i = closed ? 0 : 1; i < cores.size(); ++i) {
                    add_group(channel, cores[i], {cores[(i + cores.size() - 1) % cores.size()]});
                }
            } else {
                add_group(channel, cores[0], {cores.begin() + (closed ? 0 : 1), cores.end()});
            }
        }
        const unsigned pages = 1 + below(2);
        const auto slots =
            static_cast<unsigned>(channel.kind == Kind::gather ? largest - (largest > 1 && chance(4) ? 1 : 0) : 1);
        const unsigned mover = 2 * below(2);
        uses_.push_back({mover, add_ring(pages * (1 + below(3))), add_ring(pages * slots * (1 + below(3))), pages,
                         slots, chance(50) ? mover : below(3), chance(70) ? 1 : below(3)});
        launch_.channels.push_back(channel);
    }

    static Kernel makes(unsigned b, unsigned pages) { return {{Call::reserve, b, pages}, {Call::push, b, pages}}; }
    static Kernel uses(unsigned b, unsigned pages) { return {{Call::wait, b, pages}, {Call::pop, b, pages}}; }

    /// One round in every role, with the calls of Sluice's helpers. A ring may also send before it receives.
    Kernel round(unsigned c) {
        const auto [mover, source, target, pages, slots, maker, taker] = uses_[c];
        const auto signal = [&, slots = slots](Call call, unsigned b, unsigned count, bool both) {
            return Node{.call = call,
                        .buffer = b,
                        .number = count,
                        .name = c,
                        .both = both,
                        .slots = call == Call::offer ? slots : 1};
        };
        const Node wait{Call::wait, source, pages};
        const Node pop{Call::pop, source, pages};
        const Node reserve{Call::reserve, target, pages * slots};
        const Node push{Call::push, target, pages * slots};
        const Node collect = signal(Call::collect, target, 0, false);
        const Node offer = signal(Call::offer, target, pages, false);
        const Node deliver = signal(Call::deliver, source, chance(2) ? 1 : pages, false);
        const Kernel send{wait, deliver, pop};
        const Kernel receive{reserve, offer, collect, push};
        Kernel both{reserve, offer, wait, deliver, pop, collect, push};
        if (launch_.channels[c].kind == Kind::multicast) {
            both = {reserve, wait, signal(Call::deliver, source, pages, true), pop, push};
        } else if (launch_.channels[c].kind == Kind::gather) {
            both = {wait, reserve, signal(Call::offer, target, pages, true), collect, push, pop};
        } else if (chance(25)) {
            both = send;
            both.insert(chance(50) ? both.end() : both.begin(), receive.begin(), receive.end());
        }
        const Term sends('v', sends_word(c));
        const Term receives('v', sends_word(c) + 1);
        return {when(sends, {when(receives, both, send)}, chance(4) ? receive : Kernel{when(receives, receive)})};
    }

    /// Each kernel's part in one round.
    Kernels exchange(unsigned c) {
        const Use& use = uses_[c];
        Kernels kernels;
        kernels[use.maker].push_back(when({'v', sends_word(c)}, makes(use.source, use.pages)));
        append(kernels[use.mover], round(c));
        kernels[use.taker].push_back(when({'v', sends_word(c) + 1}, uses(use.target, use.pages * use.slots)));
        if (chance(3)) {  // This moves the buffer's pointer on some cores only.
            const Term some('v', sends_word(below(uses_.size())));
            kernels[use.mover].push_back(when(some, makes(use.target, use.pages * use.slots)));
            kernels[use.taker].push_back(when(some, uses(use.target, use.pages * use.slots)));
        }
        return kernels;
    }

    /// A loop over two exchanges. A kernel may take them in the other order, on some cores, or in two loops.
    void add_stage() {
        const unsigned c = below(uses_.size());
        const Kernels first = exchange(c);
        const Kernels second = exchange((c + 1) % static_cast<unsigned>(uses_.size()));
        const unsigned name = 100 + below(1000);
        const Term i('i', name);
        const Term inner[] = {1, 1, 1, 2, {'v', 1U}, i % 2, is_equal(i, 0), {'s', {i + 1, 3}}};
        const Term& passes = inner[below(std::size(inner))];
        for (unsigned k = 0; k < 3; ++k) {
            const auto in_loops = [&](const Kernel& body) { return counted({'v', 0U}, {counted(passes, body)}, name); };
            Kernel in_order = first[k];
            append(in_order, second[k]);
            Kernel reversed = second[k];
            append(reversed, first[k]);
            const unsigned how = below(100);
            append(program_.kernels[k], how < 5    ? Kernel{in_loops(first[k]), in_loops(second[k])}
                                        : how < 10 ? Kernel{in_loops({when({'v', sends_word(c)}, in_order, reversed)})}
                                                   : Kernel{in_loops(how < 14 ? reversed : in_order)});
        }
    }

    Launch launch_;
    std::vector<Use> uses_;
};

}  // namespace soundness
