// Seeded random pipelines whose counts are expressions, with branches, ranges, and loops that depend on an index.
#pragma once

#include "generate.hpp"
#include "totals.hpp"

#include <utility>
#include <vector>

namespace soundness {

class TermGenerator : protected Generator {
public:
    using Generator::Generator;

    Program make_with_terms() {
        for (Range& range : program_.ranges) {
            const unsigned highs[] = {1, 4, 12, 1000, 1000, 30000, 30000, ~0U};
            range.high = highs[below(std::size(highs))];
            range.low = range.high == 1 || chance(50) ? 0 : 1 + below(2);
        }
        pipeline();
        for (Kernel& kernel : program_.kernels) {
            rewrite(kernel);
        }
        for (unsigned slips = chance(50) ? 1 + below(2) : 0; slips != 0; --slips) {
            chance(50) ? slip() : slip_in_term();
        }
        return with_lines();
    }

protected:
    Node counted(const Term& count, Kernel body, unsigned name = 0) {
        return {.body = std::move(body), .term = count, .name = name == 0 ? ++names_ : name};
    }

    static Node when(const Term& condition, Kernel body, Kernel otherwise = {}) {
        return {.call = Call::when, .body = std::move(body), .term = condition, .otherwise = std::move(otherwise)};
    }

    Term argument() { return {'v', below(2)}; }

private:
    struct Open {
        Term index;
        Term count;
    };

    Term count() {
        const Term v = argument();
        const Term small = 2 + below(3);
        if (!open_.empty() && chance(40)) {
            const auto [i, outer] = open_[below(open_.size())];
            const Term choices[] = {
                i + 1, i, outer - i, v + i, i % small + 1, {'s', {i + 1, v}}, {'?', {is_equal(i, 0), v, small}}};
            return choices[below(std::size(choices))];
        }
        const Term w = argument();
        const Term choices[] = {v,
                                v,
                                v,
                                small,
                                small + 7,
                                v + 1,
                                v - program_.ranges[v.number].low,
                                v + w,
                                v * w,
                                v * small,
                                v / small,
                                v % small,
                                (v + small - 1) / small,
                                {'s', {v, w}},
                                {'s', {v, small}},
                                {'g', {v, 1}},
                                {'r', {v, 1}},
                                {'&', {v, 3}},
                                {'l', {v, 1}},
                                {'^', {v, w}},
                                {'|', {v, 1}},
                                {'s', {v - 1, small}},
                                {'?', {condition(), v, w}}};
        return choices[below(std::size(choices))];
    }

    Term condition() {
        const Term v = argument();
        if (!open_.empty() && chance(70)) {
            const auto [i, outer] = open_.back();
            const Term choices[] = {is_equal(i, 0),
                                    is_equal(i + 1, outer),
                                    is_less(i + 1, outer),
                                    i % 2,
                                    is_equal(i % 3, 1),
                                    is_less(i, v),
                                    {'a', {i, is_less(i, v)}},
                                    {'o', {is_equal(i, 0), is_equal(i + 1, outer)}},
                                    is_equal(i, open_[0].index)};
            return choices[below(std::size(choices))];
        }
        const Term choices[] = {
            v, v, is_less(2, v), is_equal(v, 3), v % 2, is_less({'v', 0U}, {'v', 1U}), is_less(v - 1, 2)};
        return choices[below(std::size(choices))];
    }

    static Kernel gives(unsigned b) { return {{Call::reserve, b, 1}, {Call::store, b, 0}, {Call::push, b, 1}}; }
    static Kernel takes(unsigned b) { return {{Call::wait, b, 1}, {Call::load, b, 0}, {Call::pop, b, 1}}; }

    static Kernel joined(Kernel first, const Kernel& second) {
        append(first, second);
        return first;
    }

    /// Adds to compute's loop what real kernels carry from pass to pass: a sum, two buffers in turn, or a whole row.
    Kernel carrying(const Term& passes, Kernel body, unsigned name) {
        const Term i('i', name);
        const unsigned how = below(12);
        if (how > 2) {
            return {counted(passes, body, name)};
        }
        const unsigned a = add_ring(how == 2 ? 12 : 1 + below(2));
        if (how == 0) {
            append(body, {when(is_equal(i, 0), {}, takes(a)), when(is_less(i + 1, passes), gives(a))});
            return {counted(passes, body, name)};
        }
        if (how == 1) {
            const unsigned b = add_ring(1);
            body.push_back(when(i % 2, joined(takes(b), gives(a)), joined(takes(a), gives(b))));
            return joined(gives(a), {counted(passes, body, name), when(passes % 2, takes(b), takes(a))});
        }
        return {counted(passes, joined(body, gives(a)), name), counted(passes, takes(a))};
    }

    void add_stages(Kernels& to, unsigned depth, unsigned free, bool may_be_long) override {
        for (unsigned stages = 1 + (chance(25) ? 1 : 0); stages != 0; --stages) {
            Kernels bodies;
            if (depth == 3 || (depth != 0 && chance(25 + 25 * depth))) {
                add_transfers(to);
            } else if (chance(depth == 0 ? 15 : 35)) {
                const Term test = condition();
                Kernels others;
                add_stages(bodies, depth + 1, free, may_be_long);
                if (chance(50)) {
                    add_transfers(others);
                }
                for (unsigned k = 0; k < 3; ++k) {
                    to[k].push_back(when(test, bodies[k], others[k]));
                }
            } else {
                const Term passes = count();
                const unsigned name = ++names_;
                open_.push_back({{'i', name}, passes});
                add_stages(bodies, depth + 1, free, may_be_long);
                open_.pop_back();
                for (unsigned k = 0; k < 3; ++k) {
                    append(to[k],
                           k == 1 ? carrying(passes, bodies[k], name) : Kernel{counted(passes, bodies[k], name)});
                }
            }
        }
    }

    static Kernel at_pass(Kernel body, unsigned loop, const Term& index) {
        for_each_node(body, [&](Kernel& nodes, std::size_t i) {
            if (nodes[i].term) {
                nodes[i].term->replace_index(loop, index);
            }
        });
        return body;
    }

    /// Another way to make a loop's passes. Some are right only while nothing wraps.
    Kernel rewritten_loop(const Node& node) {
        const Term passes = *node.term;
        const Term i('i', node.name);
        const unsigned how = below(100);
        const auto from = [&](const Term& first, const Term& count) {
            return counted(count, at_pass(node.body, node.name, first + i), node.name);
        };
        const bool is_nest = node.body.size() == 1 && node.body[0].call == Call::loop && node.body[0].term &&
                             !uses_index(node.body, node.name) && !uses_index(node.body[0].body, node.body[0].name);
        if (is_nest && how < 30) {
            const Node& inner = node.body[0];
            return {how < 20 ? counted(passes * *inner.term, inner.body)
                             : counted(*inner.term, {counted(passes, inner.body)})};
        }
        if (passes.op == '+' && how < 25) {
            return {counted(passes.operands[0], node.body, node.name), from(passes.operands[0], passes.operands[1])};
        }
        if ((passes.op == '+' || passes.op == '*' || passes.op == 's') && how < 50) {
            return {counted({passes.op, {passes.operands[1], passes.operands[0]}}, node.body, node.name)};
        }
        if (how >= 96) {
            const Term block = 2 + 2 * below(2);
            const unsigned name = ++names_;
            return {counted(passes / block, {from(Term('i', name) * block, block)}, name),
                    from(passes / block * block, passes % block)};
        }
        if (how >= 92) {
            return {when(passes, joined(at_pass(node.body, node.name, 0), {from(1, passes - 1)}))};
        }
        if (how >= 88) {
            const Term test = chance(50) ? is_equal(i, 0) : i % 2;
            return {counted(passes, {when(test, node.body, node.body)}, node.name)};
        }
        return {how >= 85 ? when(is_less(0, passes), {node}) : node};
    }

    void rewrite(Kernel& nodes) {
        Kernel result;
        for (Node& node : nodes) {
            rewrite(node.body);
            rewrite(node.otherwise);
            if (node.call == Call::when && chance(20)) {
                const Term fails = is_equal(*node.term, 0);
                append(result,
                       chance(50) ? Kernel{when(fails, node.otherwise, node.body)}
                                  : Kernel{counted({'?', {*node.term, 1, 0}}, node.body), when(fails, node.otherwise)});
            } else {
                append(result, node.call == Call::loop && node.term ? rewritten_loop(node) : Kernel{node});
            }
        }
        nodes = result;
    }

    /// Puts one part of a count or a condition off by one, or replaces it. A divisor or a shift stays as it is.
    void slip_in_term() {
        std::vector<Term*> terms;
        for_each_node(program_.kernels[below(3)], [&](Kernel& nodes, std::size_t i) {
            if (nodes[i].term) {
                terms.push_back(&*nodes[i].term);
            }
        });
        if (terms.empty()) {
            return;
        }
        Term* term = terms[below(terms.size())];
        while (!term->operands.empty() && chance(50)) {
            const bool keeps_second = term->op == '/' || term->op == '%' || term->op == 'l' || term->op == 'r';
            term = &term->operands[keeps_second ? 0 : below(term->operands.size())];
        }
        const Term choices[] = {
            *term + 1, *term - 1, argument(), {'s', {*term, 5 + below(200)}}, *term * 65536 / 65536};
        *term = choices[below(std::size(choices))];
    }

    std::vector<Open> open_;
    unsigned names_ = 0;
};

}  // namespace soundness
