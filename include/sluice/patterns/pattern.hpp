// `Elementwise` and `RowWise`, which plan an op from its expression.
#pragma once

#include <sluice/host.hpp>
#include <sluice/patterns/expression.hpp>
#include <sluice/patterns/expression_kernels.hpp>
#include <sluice/patterns/padding.hpp>
#include <sluice/patterns/row_kernels.hpp>
#include <sluice/patterns/row_plan.hpp>
#include <sluice/patterns/schedule.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace sluice {

/// An operand that holds one number for each column, as a norm's weight does. It has the input's width and one row, and
/// has no say in the results' shape or format. TT-NN's row-major form of [1, 1, W / 32, 32] counts as one row. If the
/// caller gave none, the expression gets the number `absent`.
struct RowVector {
    const char* name;
    std::optional<Operand> tensor;
    double absent = 0;
};

/// An operand that the caller may leave out, and that broadcasts as any `Operand` does. With no tensor, the expression
/// gets the number `absent`.
struct OptionalOperand {
    std::optional<Operand> tensor{};
    double absent = 0;
};

/// How reports name a pattern's blocks.
inline std::ostream& operator<<(std::ostream& out, const RowParams& p) {
    return out << p.rows << " by " << p.cols << " tiles at a time" << (p.streams ? ", streamed" : "")
               << (p.spreads() ? ", each row on " + std::to_string(p.across) + " cores" : "");
}

namespace patterns {

inline std::ostream& operator<<(std::ostream& out, const Schedule& schedule) { return out << schedule.frame; }

// They reach the device as they lie in memory, so no byte of them may be padding.
static_assert(std::has_unique_object_representations_v<Schedule>);

template <class Given>
inline constexpr bool is_number = std::is_arithmetic_v<Given> || std::is_same_v<Given, PerCall>;

template <class Given>
inline constexpr bool may_be_absent = std::is_same_v<Given, RowVector> || std::is_same_v<Given, OptionalOperand>;

template <class Given>
concept IsOperand = is_number<Given> || may_be_absent<Given> || std::is_convertible_v<Given, Operand>;

/// What the expression gets for an argument of `compute`.
template <bool Reduces, class Given>
using Parameter = std::conditional_t<std::is_arithmetic_v<Given>, double, math::Value<Reduces>>;

template <class T>
concept Results = is_value<T> || is_value<std::tuple_element_t<0, T>>;

template <bool Reduces, class Math, class... Given>
concept Fits = (IsOperand<Given> && ...) && Results<std::invoke_result_t<const Math&, Parameter<Reduces, Given>...>>;

/// What anything else becomes, with an error.
struct WrongExpression {
    WrongExpression(...) SLUICE_PATTERNS_REFUSED(  // NOLINT(google-explicit-constructor)
        "the expression must take one `auto` for each tensor and number after it, and return a value or a tuple of "
        "them");
};

struct WrongOperand {
    WrongOperand(...) SLUICE_PATTERNS_REFUSED(  // NOLINT(google-explicit-constructor)
        "an operand must be a tensor or a number. Fix: pass an optional tensor as OptionalOperand{tensor, absent}, and "
        "a Required field as *field");
};

inline constexpr RowParams any_params{};

template <class Kernels, std::uint32_t Count = 0>
constexpr std::uint8_t count_sweeps() {
    if constexpr (requires { Kernels::template sweep<any_params>(0, 0, Sweep<Count>{}); }) {
        return count_sweeps<Kernels, Count + 1>();
    } else {
        static_assert(Count >= 1 && Count <= 8, "sluice: RowKernels needs from one to eight sweeps, from Sweep<0> on");
        return Count;
    }
}

/// Tells the reader and the writer of hand-written kernels their buffers and their sweeps.
template <class Kernels>
RowParams with_buffers_of(RowParams p) {
    p.sweeps = p.streams ? count_sweeps<Kernels>() : (p.gathers() ? 2 : 1);
    p.scaler = static_cast<std::uint8_t>(Kernels::buffer::scaler);
    for (std::uint32_t i = 0; i < p.inputs.count; ++i) {
        End& end = p.inputs.at[i];
        end.buffer = static_cast<std::uint8_t>(Kernels::inputs[i]);
        end.sweeps = p.gathers() ? (end.extent == Extent::full ? 1 : 2) : 0xff;
    }
    for (std::uint32_t i = 0; i < p.outputs.count; ++i) {
        p.outputs.at[i].buffer = static_cast<std::uint8_t>(Kernels::outputs[i]);
    }
    return p;
}

template <bool Reduces>
class Pattern {
public:
    /// `op` is the op's name, for messages.
    Pattern(Plan& plan, const char* op, Precision precision = Precision::exact)
        : plan_(plan), op_(op), asked_(precision) {}

    /// Writes the expression's result number `result` into `tensor`. If that is one of the op's inputs, it becomes a
    /// result that is written in place. Any other tensor, such as a scratch one, does not become a result.
    Pattern& into(std::size_t result, const Operand& tensor) {
        require_floats(op_, "result", tensor);
        places_[result] = tensor;
        return *this;
    }

    /// Adds the results of `math` and the program that computes them. Each further argument is an `Operand`, an
    /// `OptionalOperand`, a `RowVector`, a number or a `PerCall`, and `math` takes one parameter for each. It returns a
    /// value, or a tuple of them.
    template <class Math, class... Given>
    requires Fits<Reduces, Math, Given...> std::vector<Operand> compute(const Math& math, const Given&... given) {
        RowPlan rows = gather(given...);
        const bool any_width = rows.serve_any_width();
        const Precision taken = plan_.precision_for(op_, asked_, widest(false));
        // Only the exact helpers can reduce a row whose width arrives at run time.
        Graph graph(rows.width(), Reduces && any_width ? Precision::exact : taken, any_width);
        std::uint32_t next = 0;
        const std::tuple<Parameter<Reduces, Given>...> terms{term_for(given, graph, rows, next)...};
        const auto returned = std::apply(math, terms);
        if constexpr (is_value<std::remove_const_t<decltype(returned)>>) {
            return add(rows, graph, {returned.id});
        } else {
            return add(rows, graph, std::apply([](auto... each) { return std::vector<NodeId>{each.id...}; }, returned));
        }
    }

    template <class... Given>
    std::vector<Operand> compute(std::conditional_t<(IsOperand<Given> && ...), WrongExpression, WrongOperand> /*math*/,
                                 const Given&... /*given*/) {
        return {};
    }

    /// The same for a compute kernel that is written in helpers, in a struct that derives from `RowKernels`. Each
    /// output has the inputs' common shape. Such a kernel always gets whole rows.
    template <class Kernels, class... Given>
    requires Reduces std::vector<Operand> compute_with(const Given&... given) {
        RowPlan rows = gather(given...);
        require(inputs_.size() == std::size(Kernels::inputs), op_, " has ", inputs_.size(),
                " tensors, and its kernels name buffers for ", std::size(Kernels::inputs));
        typename ProgramFactory<Kernels>::Arguments arguments{};
        static_assert((0U + ... + is_number<Given>) <= 4, "sluice: RowKernels takes at most four numbers");
        std::size_t numbers = 0;
        (keep_if_number(given, arguments.numbers, numbers), ...);
        RowParams chosen;
        const auto fit = [&](const RowParams& way) {
            return way.spreads() ? std::nullopt
                                 : std::optional(l1_bytes_of<Kernels>(chosen = with_buffers_of<Kernels>(way)));
        };
        const auto make = [&](const auto& share) {
            ProgramFactory<Kernels> factory(chosen);
            share([&](CoreCoord core, const auto& traffic) { factory.on(core, {traffic, arguments.numbers}); });
            return named(factory.program());
        };
        return rows.add(outputs(std::size(Kernels::outputs)), true, fit, make);
    }

    /// Whether an expression on `input` would spread each of its rows over several cores.
    bool spreads(const Operand& input) requires Reduces { return gather(input).spread().has_value(); }

private:
    template <class... Given>
    RowPlan gather(const Given&... given) {
        static_assert(std::is_same_v<std::tuple_element_t<0, std::tuple<Given...>>, Operand>,
                      "sluice: a pattern's first operand is a tensor");
        inputs_.clear();
        (take(given), ...);
        require(!Reduces || !inputs_[0].tensor.shape().empty(), op_,
                " needs an input with at least one dimension, not a scalar");
        std::vector<Operand> places;
        for (const auto& entry : places_) {
            places.push_back(entry.second);
        }
        RowPlan rows(plan_, op_, inputs_, places);
        (check_width(given, rows.width()), ...);
        return rows;
    }

    template <class Given>
    void take(const Given& given) {
        if constexpr (std::is_same_v<Given, RowVector>) {
            if (given.tensor) {
                require_floats(op_, given.name, *given.tensor);
                inputs_.push_back({*given.tensor, true});
            }
        } else if constexpr (std::is_same_v<Given, OptionalOperand>) {
            if (given.tensor) {
                take(*given.tensor);
            }
        } else if constexpr (!is_number<Given>) {
            require_floats(op_, "input", given);
            inputs_.push_back({given});
        }
    }

    template <class Given>
    void check_width([[maybe_unused]] const Given& given, [[maybe_unused]] std::uint32_t width) const {
        if constexpr (std::is_same_v<Given, RowVector>) {
            const TensorSpec spec = given.tensor ? given.tensor->spec() : TensorSpec{{width}};
            const bool is_folded = spec == TensorSpec{{1, 1, tiles_in(width), tile_side},
                                                      spec.dtype,
                                                      Layout::row_major,
                                                      {Placement::interleaved, spec.memory.buffer_type}} &&
                                   width % tile_side == 0;
            require(is_folded || (!spec.shape.empty() && spec.width() == width && spec.rows() == 1), op_, " needs a ",
                    given.name, " of shape [", width, "] for rows of that length, not ", shape_text(spec.shape));
        }
    }

    template <class Given>
    static Parameter<Reduces, Given> term_for(const Given& given, Graph& graph, const RowPlan& rows,
                                              std::uint32_t& next) {
        if constexpr (std::is_arithmetic_v<Given>) {
            return static_cast<double>(given);
        } else if constexpr (std::is_same_v<Given, PerCall>) {
            return {&graph, graph.per_call(given)};
        } else {
            if constexpr (may_be_absent<Given>) {
                if (!given.tensor) {
                    return {&graph, graph.constant(given.absent)};
                }
            }
            const std::uint32_t index = next++;
            return {&graph, graph.input(index, rows.extent_of(index))};
        }
    }

    template <class Given, class Numbers>
    static void keep_if_number([[maybe_unused]] const Given& given, Numbers& numbers, std::size_t& count) {
        if constexpr (std::is_arithmetic_v<Given>) {
            numbers[count++] = static_cast<float>(given);
        } else if constexpr (std::is_same_v<Given, PerCall>) {
            numbers[count++] = given;
        }
    }

    /// Float32 if any tensor is, and else bfloat16.
    DataType widest(bool with_weights) const {
        const auto is_wide = [](const Operand& tensor) { return tensor.spec().dtype == DataType::float32; };
        const auto counts = [&](const Input& input) {
            return is_wide(input.tensor) && (with_weights || !input.is_weight);
        };
        const bool wide = std::ranges::any_of(inputs_, counts) ||
                          std::ranges::any_of(places_, [&](const auto& entry) { return is_wide(entry.second); });
        return wide ? DataType::float32 : DataType::bfloat16;
    }

    std::vector<Output> outputs(std::size_t count) const {
        std::vector<Output> all(count);
        for (const auto& [result, place] : places_) {
            require(result < count, op_, " has no result number ", result, " to write into a tensor");
            all[result].place = place;
        }
        return all;
    }

    Program named(Program program) const {
        program.name = op_ + program.name.substr(program.name.find('('));
        return program;
    }

    template <class Kernels, class Sharing>
    Program program_of(const Scheduler& chosen, const Sharing& share) const {
        ProgramFactory<Kernels> factory(chosen.schedule, chosen.functions);
        typename ProgramFactory<Kernels>::Arguments arguments{};
        std::ranges::copy(chosen.numbers, &arguments.numbers[0]);
        if constexpr (std::is_same_v<Kernels, TeamKernels<>>) {
            arguments.inward = Groups<Gather>(plan_.chip());
            arguments.outward = Groups<Multicast>(plan_.chip());
            std::vector<CoreCoord> team;
            share([&](CoreCoord core, const auto& /*traffic*/) {
                team.push_back(core);
                if (team.size() == chosen.schedule.frame.across) {
                    arguments.inward.add(CoreRangeSet::of(team), team.front());
                    arguments.outward.add(team.front(), CoreRangeSet::of(team));
                    team.clear();
                }
            });
        }
        share([&](CoreCoord core, const auto& traffic) {
            arguments.traffic = traffic;
            factory.on(core, arguments);
        });
        return factory.program();
    }

    std::vector<Operand> add(RowPlan& rows, Graph& graph, std::vector<NodeId> results) const {
        std::vector<Output> all = outputs(results.size());
        for (std::size_t i = 0; i < results.size(); ++i) {
            all[i].extent = !Reduces || has_columns(graph[results[i]].extent) ? Extent::full : Extent::per_row;
            results[i] = graph.widened(results[i], all[i].extent);
            all[i].has_safe_padding = has_safe_padding(graph, results[i], inputs_);
        }
        const Tasks tasks(graph, results);
        std::optional<Tasks> lean_tasks;
        std::optional<Order> order;
        std::optional<Scheduler> chosen;
        const auto fit_with = [&](const Tasks& cut, const RowParams& way) -> std::optional<std::uint64_t> {
            if (!order.emplace(graph, cut, results, way, !places_.empty()).is_possible) {
                return std::nullopt;
            }
            Schedule& schedule = chosen.emplace(graph, cut, *order).schedule;
            schedule.has_exact_buffers =
                graph.is_exact() && widest(true) == DataType::float32 && plan_.chip().unpacks_to_dest;
            return l1_bytes_of<ExpressionKernels<>>(schedule);
        };
        // A row that streams computes its values again as well, and is also read again.
        const auto fit = [&](const RowParams& way) {
            const std::optional<std::uint64_t> bytes = fit_with(tasks, way);
            const bool retries = graph.is_exact() && way.gathers() && bytes > plan_.free_l1();
            return retries ? fit_with(lean_tasks.emplace(graph, results, /*saves_room=*/true), way) : bytes;
        };
        const auto make = [&](const auto& share) {
            Program program = named(chosen->schedule.frame.spreads() ? program_of<TeamKernels<>>(*chosen, share)
                                                                     : program_of<ExpressionKernels<>>(*chosen, share));
            for (CircularBufferSpec& buffer : program.buffers) {
                buffer.name =
                    buffer.index < chosen->buffer_names.size() ? chosen->buffer_names[buffer.index] : buffer.name;
            }
            return program;
        };
        return rows.add(all, tasks.deepest() != 0, fit, make);
    }

    Plan& plan_;
    const char* op_;
    Precision asked_;
    std::vector<Input> inputs_;
    std::map<std::size_t, Operand> places_;
};

}  // namespace patterns

/// Plans an op that works element by element, on tensors that broadcast as in PyTorch, and on numbers:
///
///     Elementwise(plan, name).compute([](auto gate, auto up) { return silu(gate) * up; }, gate, up);
struct Elementwise : patterns::Pattern<false> {
    using Pattern::Pattern;
};

/// The same for an op that also takes sums, means and maxima along each row:
///
///     RowWise(plan, name).compute([](auto x) { return x - mean(x); }, input);
struct RowWise : patterns::Pattern<true> {
    using Pattern::Pattern;
};

}  // namespace sluice
