// Seeded random programs. Most start as a pipeline whose totals agree, which each kernel then loops over in its own
// way. Whether the result is safe is for the search to say.
#pragma once

#include "program.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace soundness {

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}
    Generator(const Generator&) = delete;
    Generator& operator=(const Generator&) = delete;
    virtual ~Generator() = default;

    Program make() {
        const unsigned family = below(100);
        if (family < 8) {
            noise();
        } else {
            pipeline();
            if (family < 20) {
                add_long_fuse();
            }
        }
        for (Kernel& kernel : program_.kernels) {
            restructure(kernel);
        }
        for (unsigned slips = family >= 20 && chance(45) ? 1 + below(2) : 0; slips != 0; --slips) {
            slip();
        }
        return with_lines();
    }

protected:
    using Kernels = std::array<Kernel, 3>;

    struct Link {
        unsigned from, to, unit;
    };

    // std::uniform_int_distribution differs between libraries.
    unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
    bool chance(unsigned percent) { return below(100) < percent; }

    Program with_lines() {
        unsigned line = 0;
        for (Kernel& kernel : program_.kernels) {
            for_each_node(kernel, [&](Kernel& nodes, std::size_t i) { nodes[i].line = ++line; });
        }
        return program_;
    }

    static Node loop(unsigned passes, Kernel body) { return {Call::loop, 0, passes, -1, std::move(body)}; }
    static Node over(int count, Kernel body) { return {Call::loop, 0, 0, count, std::move(body)}; }
    static void append(Kernel& to, const Kernel& more) { to.insert(to.end(), more.begin(), more.end()); }

    unsigned add_ring(unsigned capacity, bool constant = false) {
        program_.rings.push_back({capacity, constant});
        return static_cast<unsigned>(program_.rings.size() - 1);
    }

    unsigned divisor_of(unsigned number) {
        const unsigned guess = 1 + below(number);
        return number % guess == 0 ? guess : std::gcd(guess, number);
    }

    /// One end's calls for a single step of `pages` pages.
    Kernel step(unsigned kernel, unsigned b, unsigned pages, bool consumer) {
        const Call acquire = consumer ? Call::wait : Call::reserve;
        Kernel calls;
        if (chance(15)) {
            calls.push_back({acquire, b, 1 + below(pages)});
        }
        calls.push_back({acquire, b, pages + (!consumer && chance(8) && pages < program_.rings[b].capacity ? 1 : 0)});
        if (kernel == 1) {
            calls.push_back({consumer ? Call::load : Call::store, b, below(pages)});
        } else if (chance(70)) {
            calls.push_back({consumer ? Call::write : Call::read, b, below(pages)});
            calls.push_back({consumer ? Call::flush : Call::barrier});
        }
        const Call release = consumer ? Call::pop : Call::push;
        const unsigned piece = chance(15) ? divisor_of(pages) : pages;
        calls.push_back(piece == pages ? Node{release, b, pages} : loop(pages / piece, {{release, b, piece}}));
        return calls;
    }

    /// One end's calls for `pages` pages, in steps of its own choice.
    Kernel move(unsigned kernel, unsigned b, unsigned pages, bool consumer) {
        const unsigned unit = links_[b].unit;
        Kernel calls;
        if (unit > 1 && chance(15)) {
            const unsigned first = 1 + below(unit - 1);
            calls = step(kernel, b, first, consumer);
            append(calls, step(kernel, b, unit - first, consumer));
            return pages == unit ? calls : Kernel{loop(pages / unit, calls)};
        }
        const unsigned size = divisor_of(unit);
        calls = step(kernel, b, size, consumer);
        return pages == size ? calls : Kernel{loop(pages / size, calls)};
    }

    /// Some of the links move pages. Compute may hold an input while it makes an output, as helpers do.
    void add_transfers(Kernels& to) {
        Kernel held;
        for (unsigned b = 0; b < links_.size(); ++b) {
            const Link& link = links_[b];
            if (chance(65)) {
                const unsigned pages = link.unit * (link.from != link.to && chance(20) ? 1 + below(3) : 1);
                append(to[link.from], move(link.from, b, pages, false));
                Kernel taken = move(link.to, b, pages, true);
                if (link.to == 1 && taken.back().call == Call::pop && chance(50)) {
                    held.push_back(taken.back());
                    taken.pop_back();
                }
                append(to[link.to], taken);
            }
        }
        append(to[1], held);
    }

    /// `free` has a bit for each run-time count that no loop around this one goes by.
    virtual void add_stages(Kernels& to, unsigned depth, unsigned free, bool may_be_long) {
        for (unsigned stages = 1 + (chance(35) ? 1 : 0); stages != 0; --stages) {
            if (depth == 3 || chance(depth == 0 ? 10 : 50)) {
                add_transfers(to);
                continue;
            }
            const unsigned count = chance(70) ? depth % 2 : below(2);
            const bool at_run_time = (free >> count & 1U) != 0 && chance(70);
            const bool is_long = !at_run_time && may_be_long && chance(15);
            const unsigned passes = is_long ? 100 + below(100) : 2 + below(5);
            Kernels bodies;
            add_stages(bodies, depth + 1, at_run_time ? free & ~(1U << count) : free, may_be_long && !is_long);
            for (unsigned k = 0; k < 3; ++k) {
                if (!bodies[k].empty()) {
                    to[k].push_back(at_run_time ? over(static_cast<int>(count), bodies[k]) : loop(passes, bodies[k]));
                }
            }
        }
    }

    void add_link(unsigned from, unsigned to) {
        const unsigned unit = chance(30) ? 1 : 1 + below(6);
        links_.push_back({from, to, unit});
        add_ring(unit * (1 + below(3)));
    }

    void pipeline() {
        constexpr std::pair<unsigned, unsigned> extras[] = {{0, 1}, {1, 1}, {1, 1}, {0, 2}, {2, 1}, {1, 0}, {1, 2}};
        add_link(0, 1);
        for (unsigned more = below(3); more != 0; --more) {
            const auto [from, to] = extras[below(std::size(extras))];
            add_link(from, to);
        }
        add_link(1, 2);
        Kernels& kernels = program_.kernels;
        const unsigned ahead = chance(15) && program_.rings[0].capacity > links_[0].unit ? links_[0].unit : 0;
        if (ahead != 0) {
            kernels[0] = move(0, 0, ahead, false);
        }
        add_stages(kernels, 0, 3, true);
        if (ahead != 0) {
            append(kernels[1], move(1, 0, ahead, true));
        }
        if (chance(30)) {
            const unsigned pages = 1 + below(2);
            const unsigned b = add_ring(2, true);
            Kernel& writer = kernels[2 * below(2)];
            writer.insert(writer.begin(), {{Call::reserve, b, pages}, {Call::push, b, pages}});
            kernels[1].insert(kernels[1].begin(), {Call::wait, b, pages});
        }
    }

    /// Adds calls that hold for 100 passes or more, and then, most often, no longer.
    void add_long_fuse() {
        const unsigned passes = 100 + below(50);
        const int count = static_cast<int>(below(2));
        const bool fixed = chance(25);
        const unsigned fixed_passes = passes - 1 + below(4);
        const auto repeated = [&](const Kernel& body) { return fixed ? loop(fixed_passes, body) : over(count, body); };
        const unsigned kind = below(5);
        const unsigned size = kind == 0 ? 2 + below(3) : 1;
        const unsigned b = add_ring(passes * size + below(size), kind == 1);
        const Kernel gives{{Call::reserve, b, size}, {Call::push, b, size}};
        const Kernel takes{{Call::wait, b, size}, {Call::pop, b, size}};
        const unsigned producer = below(3);
        Kernel& from = program_.kernels[producer];
        Kernel& to = program_.kernels[kind == 2 ? producer : (producer + 1 + below(2)) % 3];
        if (kind == 3) {  // one reserve for all the pushes
            from.push_back({Call::reserve, b, passes});
        }
        from.push_back(repeated(kind == 3 ? Kernel{gives[1]} : gives));
        if (kind == 4) {  // the consumer first waits for a sign that comes after them all
            const unsigned sign = add_ring(1);
            append(from, {{Call::reserve, sign, 1}, {Call::push, sign, 1}});
            append(to, {{Call::wait, sign, 1}, {Call::pop, sign, 1}});
        }
        if (kind != 1) {
            to.push_back(repeated(takes));
        }
    }

    Kernel noise(unsigned kernel, unsigned depth) {
        Kernel nodes;
        for (unsigned left = 1 + below(3); left != 0; --left) {
            const unsigned b = below(links_.size());
            if (depth < 2 && chance(40)) {
                const Kernel body = noise(kernel, depth + 1);
                nodes.push_back(chance(50) ? over(static_cast<int>(depth), body) : loop(below(6), body));
            } else if (links_[b].from == kernel || links_[b].to == kernel) {
                const bool consumer = links_[b].from != kernel || (links_[b].to == kernel && chance(50));
                Kernel calls = step(kernel, b, 1 + below(program_.rings[b].capacity), consumer);
                if (chance(25)) {
                    calls.erase(calls.begin() + below(calls.size()));
                }
                append(nodes, calls);
            }
        }
        return nodes;
    }

    /// Calls with no plan behind them.
    void noise() {
        for (unsigned left = 1 + below(2); left != 0; --left) {
            add_link(below(3), below(3));
            program_.rings.back().constant = chance(50);
        }
        for (unsigned k = 0; k < 3; ++k) {
            program_.kernels[k] = noise(k, 0);
        }
    }

    /// Rewrites loops so that they make the same calls, though not always in the same order.
    void restructure(Kernel& nodes) {
        Kernel result;
        for (Node& node : nodes) {
            restructure(node.body);
            const unsigned how = node.call == Call::loop ? below(100) : 100;
            if (how < 40 && node.body.size() == 1 && node.body[0].call == Call::loop) {  // interchange
                std::swap(node.number, node.body[0].number);
                std::swap(node.count, node.body[0].count);
            } else if (how < 12 && node.count < 0 && node.number > 1) {  // peel a pass
                append(result, node.body);
                --node.number;
            } else if (how < 30 && node.count < 0 && node.number > 1) {  // in blocks, and the rest
                const unsigned block = 2 + below(node.number - 1);
                result.push_back(loop(node.number / block, {loop(block, node.body)}));
                node.number %= block;
            } else if (how < 10 && node.count >= 0 && node.body.size() > 1 && node.body.back().call == Call::loop) {
                const Node last = node.body.back();  // fission
                node.body.pop_back();
                result.push_back(node);
                node.body = {last};
            }
            result.push_back(node);
        }
        nodes = result;
    }

    /// One mistake, of the kind that people make.
    void slip() {
        Kernel& kernel = program_.kernels[below(3)];
        std::vector<std::pair<Kernel*, std::size_t>> places;
        for_each_node(kernel, [&](Kernel& nodes, std::size_t i) { places.emplace_back(&nodes, i); });
        const unsigned how = below(10);
        if (how == 0 || places.empty()) {
            unsigned& capacity = program_.rings[below(program_.rings.size())].capacity;
            capacity = std::max(1U, chance(50) ? capacity + 1 : capacity - 1);
            return;
        }
        const auto [nodes, i] = places[below(places.size())];
        const auto at = nodes->begin() + static_cast<std::ptrdiff_t>(i);
        const Node node = *at;
        if (how <= 2) {
            nodes->erase(at);
        } else if (how <= 4) {
            at->number = chance(50) || node.number == 0 ? node.number + 1 : node.number - 1;
            at->count = node.count < 0 ? -1 : 1 - node.count;
        } else if (how == 5) {
            nodes->insert(at, node);
        } else if (how == 6) {
            std::swap(*at, (*nodes)[(i + 1) % nodes->size()]);
        } else if (how == 7 && node.count < 0) {
            Kernel& other = program_.kernels[below(3)];
            other.push_back(node);
        } else {
            std::rotate(nodes->begin(), at, nodes->end());
        }
    }

    std::mt19937 random_;
    Program program_;
    std::vector<Link> links_;
};

}  // namespace soundness
