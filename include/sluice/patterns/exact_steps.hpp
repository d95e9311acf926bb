// The steps of an expression in exact precision, which the vector unit computes.
//
// A value with no columns, such as a row's mean, goes from step to step as a split tile. It thus keeps every bit even
// where no buffer can be `.exact()`.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/calls.hpp>
#include <sluice/patterns/row_movement.hpp>
#include <sluice/patterns/team_reduction.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::patterns {

/// `Cb` are the handles, `Numbers` the run-time floats, and `Role` the core's place in a team.
template <const Schedule& s, class... Functions>
class ExactSteps {
public:
    template <std::uint32_t I, bool LastBlock, class Cb, class Numbers, class Role>
    SLUICE_INLINE static constexpr void run(const Cb& cb, [[maybe_unused]] const Numbers& numbers,
                                            [[maybe_unused]] const Role& role) {
        constexpr Step step = s.steps.at[I];
        if constexpr (step.kind == Step::Kind::start_sum || step.kind == Step::Kind::start_max) {
            in_dest(buffer_at<step.total>(cb), 1, [](auto dest) {
                dest[0]
                    .fill(Number::from_bits(s.steps.at[I].kind == Step::Kind::start_max ? minus_infinity : 0))
                    .split();
            });
        } else if constexpr (step.kind >= Step::Kind::sum) {
            wait_for_operands<I>(cb);
            reduction<I, LastBlock>(cb, numbers, role);
        } else {
            constexpr TileShape shape = s.shape_of(step);
            using To = std::conditional_t<step.packs_sticks, OutputRowMajor<shape.cols>, OutputPerChunk>;
            wait_for_operands<I>(cb);
            exact::map<To, registers_of(step)>(buffer_at<step.out>(cb), shape, [cb, numbers](auto dest) SLUICE_INLINE {
                evaluate<I>(cb, numbers, dest);
                finish<I>(numbers)(dest[0]);
            });
        }
    }

private:
    using Call = Calls<s, Functions...>;

    static constexpr std::uint32_t registers_of(const Step& step) {
        std::uint32_t count = 1;
        for (std::uint32_t t = step.first_term; t < step.last_term; ++t) {
            count = integers::most(count, s.terms.at[t].slot + 1U);
        }
        return count;
    }

    static constexpr bool splits(const Step& step) {
        bool is_output = false;
        for (const End& end : s.frame.outputs) {
            is_output = is_output || end.buffer == step.out;
        }
        return !has_columns(step.extent) && !is_output;
    }

    /// The post-op, and the split of a result that needs one.
    template <std::uint32_t I, class Numbers>
    SLUICE_INLINE static constexpr auto finish(const Numbers& numbers) {
        return [post = Call::template post_of<I>(numbers)](auto tile) SLUICE_INLINE {
            post(tile);
            if constexpr (splits(s.steps.at[I])) {
                tile.split();
            }
        };
    }

    template <std::uint32_t I, class Cb>
    SLUICE_INLINE static constexpr void wait_for_operands(const Cb& cb) {
        for_indices<s.steps.at[I].first_term, s.steps.at[I].last_term>([&](auto t) SLUICE_INLINE {
            constexpr Term term = s.terms.at[t];
            if constexpr (term.kind != Term::Kind::apply) {
                wait(buffer_at<term.source>(cb), s.shape_of(term.extent, s.steps.at[I].whole_row).tiles());
            }
        });
    }

    template <std::uint32_t I, class Cb, class Numbers, class Registers>
    SLUICE_INLINE static constexpr void evaluate(const Cb& cb, const Numbers& numbers, const Registers& dest) {
        // What each register is as an operand, which depends on how it was filled.
        using Operand = decltype(dest.operand(0, cb.part));
        Operand operands[max_arity] = {};
        for_indices<s.steps.at[I].first_term, s.steps.at[I].last_term>([&](auto t) SLUICE_INLINE {
            constexpr Term term = s.terms.at[t];
            if constexpr (term.kind == Term::Kind::apply) {
                constexpr std::uint32_t arity = Call::template Function<term.source>::arity;
                apply<t>(numbers, dest[term.slot], operands, std::make_integer_sequence<std::uint32_t, arity - 1>{});
                operands[term.slot] = dest[term.slot];
            } else if constexpr (term.kind == Term::Kind::operand) {
                operands[term.slot] = dest.operand(term.slot, source<t>(cb), term.broadcast);
            } else {
                operands[term.slot] = dest.load(term.slot, source<t>(cb), term.broadcast);
            }
        });
    }

    template <std::uint32_t T, class Cb>
    SLUICE_INLINE static constexpr auto source(const Cb& cb) {
        if constexpr (s.terms.at[T].is_split) {
            return exact::joined(buffer_at<s.terms.at[T].source>(cb));
        } else {
            return buffer_at<s.terms.at[T].source>(cb);
        }
    }

    template <std::uint32_t T, class Numbers, class Tile, class Operands, std::uint32_t... Other>
    SLUICE_INLINE static constexpr void apply(const Numbers& numbers, const Tile& tile,
                                              [[maybe_unused]] const Operands& operands,
                                              std::integer_sequence<std::uint32_t, Other...> /*all*/) {
        Call::template call<s.terms.at[T].source>(numbers, tile, operands[s.terms.at[T].slot + 1 + Other]...);
    }

    /// Folds the split tile `index` of `buffer` into slot 0.
    template <ReduceOp Op, class Registers, class Cb, class Index>
    SLUICE_INLINE static constexpr void fold(const Registers& dest, const Cb& buffer, const Index& index) {
        using Function = std::conditional_t<Op == MAX, functions::MaxOrNan, functions::Add>;
        dest[0].apply(Function{}, dest.load_exact(1, buffer, index).join());
    }

    template <std::uint32_t I, bool LastBlock, class Cb, class Numbers, class Role>
    SLUICE_INLINE static constexpr void reduction(const Cb& cb, const Numbers& numbers,
                                                  [[maybe_unused]] const Role& role) {
        constexpr Step step = s.steps.at[I];
        constexpr ReduceOp op = step.kind == Step::Kind::max ? MAX : SUM;
        const auto out = buffer_at<step.out>(cb);
        const auto reduce_to = [=](auto to, TileShape real, auto post) SLUICE_INLINE {
            const auto body = [=](auto dest) SLUICE_INLINE {
                evaluate<I>(cb, numbers, dest);
                if constexpr (s.frame.has_any_width()) {
                    dest.pad(0, role.width, Number::from_bits(op == MAX ? minus_infinity : 0));
                }
            };
            if constexpr (s.steps.at[I].kind == Step::Kind::sum_of_squares) {
                exact::sum_squares<registers_of(s.steps.at[I])>(to, real, body, post);
            } else {
                exact::reduce_rows<op, registers_of(s.steps.at[I])>(to, real, body, post);
            }
        };
        [[maybe_unused]] const auto split = [](auto tile) SLUICE_INLINE { tile.split(); };
        if constexpr (s.frame.spreads()) {
            when(
                cb, role.is_last, [=]() SLUICE_INLINE { reduce_to(cb.part, s.frame.real_in_last_part(), split); },
                [=]() SLUICE_INLINE { reduce_to(cb.part, s.frame.held(), split); });
            when(cb, role.leads, [cb, numbers]() SLUICE_INLINE {
                in_dest(cb.total, 1, [&](auto dest) SLUICE_INLINE {
                    wait(cb.parts, s.frame.across);
                    dest.load_exact(0, cb.parts).join();
                    repeat(cb, s.frame.across - 1,
                           [cb, dest](auto i) SLUICE_INLINE { fold<op>(dest, cb.parts, i + 1); });
                    pop(cb.parts, s.frame.across);
                    finish<I>(numbers)(dest[0]);
                });
            });
            in_dest(out, 1, [&](auto dest) SLUICE_INLINE {
                wait(cb.shared, 1), dest.load_exact(0, cb.shared), pop(cb.shared, 1);
            });
        } else if constexpr (s.frame.streams) {
            const auto term = buffer_at<s.term>(cb);
            const auto total = buffer_at<step.total>(cb);
            reduce_to(term, LastBlock ? s.frame.real_in_last_block() : s.frame.block(), split);
            const auto to = buffer_at < LastBlock ? step.out : step.total > (cb);
            in_dest(to, 1, [&](auto dest) SLUICE_INLINE {
                wait(total, 1), wait(term, 1);
                dest.load_exact(0, total).join();
                fold<op>(dest, term, 0U);
                pop(total, 1), pop(term, 1);
                LastBlock ? finish<I>(numbers)(dest[0]) : split(dest[0]);
            });
        } else {
            reduce_to(out, s.frame.real(), finish<I>(numbers));
        }
    }
};

}  // namespace sluice::patterns
