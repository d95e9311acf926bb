// Symbolic execution of the helpers. Each helper is written against an engine: on the device that makes tt-metal's
// calls, and under the checker it is a recorder, which appends each step to the trace. This file has the part that all
// processors share. It refuses at once what is wrong whatever the order of the steps, such as a buffer of the wrong
// kind.
#pragma once

#include <sluice/check/counts/opaque.hpp>
#include <sluice/check/trace.hpp>
#include <sluice/check/units.hpp>
#include <sluice/kernel/repeat.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// The settings of one run of the kernels. The defaults give the plain proof, and verdict.hpp varies them to find why a
/// kernel could not be run.
struct Trial {
    static constexpr std::uint32_t all_bodies = 0xffffffffU;

    std::uint32_t stand_in = unreadable;  ///< For a tensor's address.
    bool spreads = false;                 ///< Each argument has another stand-in.
    std::uint32_t bodies = all_bodies;    ///< It enters this many kernels and bodies of `repeat` and `in_dest`.
};

/// The state of the symbolic execution: the trace so far, and the abstract state of the compute units.
struct Recording {
    Trace trace = {};
    ComputeConfig config = {};
    ValueRange ranges[max_argument_words] = {};
    Trial trial = {};
    bool watched = false;         ///< This run only looks for the place where a run-time value decides.
    Party first_skipped = {};     ///< The first body that `trial` left out. A kernel's has no line.
    Content content = {};         ///< Of the next push or drain.
    std::uint32_t made_from = 0;  ///< The first step that worked on the tiles of the next push.
    std::uint8_t scratch_owners[max_buffers] = {};  ///< One more than the kernel that took each buffer's address.
    Units units = {};
    bool dest_taken = false;
    std::uint32_t acquired_at = 0;    ///< The step at which DEST was taken.
    std::uint32_t float_slots = 0;    ///< A bit for each slot that is known to hold floats,
    std::uint32_t integer_slots = 0;  ///< or integers.
    bool reduced = false;             ///< DEST holds the results of a reduce.
    std::uint32_t pass = 0;           ///< The index of the innermost loop of a helper's own.

    /// Whether to run the body that begins at `site`.
    constexpr bool enters(Site site) {
        if (trial.bodies == 0 && first_skipped.kernel == nobody) {
            first_skipped = {trace.kernel, nobody, Verb::end, site.file, site.line};
        }
        return trial.bodies != 0 && trial.bodies-- != 0;
    }
};

class Recorder;
class MovementRecorder;
class ComputeRecorder;

/// The checker's handle on a buffer.
struct Probe {
    using IsHandle = void;
    static constexpr bool is_declared = true;

    Recording* recording;
    std::uint32_t index;

    constexpr Recorder core(Site site) const;
    constexpr ComputeRecorder compute(Site site) const;
    constexpr MovementRecorder movement(Site site) const;
    template <std::uint32_t Index>
    constexpr Probe sibling() const {
        return {recording, Index};
    }
    constexpr std::uint32_t id() const { return index; }
    constexpr const Buffer& buffer() const { return recording->trace.buffers.at[index]; }
    constexpr std::uint32_t page_bytes() const { return buffer().page_bytes; }

    constexpr std::uint32_t stand_in(std::uint8_t argument) const {
        return recording->trial.stand_in + (recording->trial.spreads ? argument * 0x1234U : 0);
    }
};

/// What stands for the core itself among an op's handles, in the proof and in the run that watches for a decision.
struct Proving : Probe {
    template <std::uint32_t Index>
    using Handle = Probe;
    constexpr Unwatched watch(std::uint8_t argument) const { return {stand_in(argument)}; }
};

struct Watching : Probe {
    template <std::uint32_t Index>
    using Handle = Probe;
    constexpr Watched watch(std::uint8_t argument) const { return {stand_in(argument), &recording->trace, argument}; }
};

/// Whether `Body` is a lambda whose parameter is no `auto`.
template <class Body, class = void>
inline constexpr bool has_typed_parameter = false;
template <class Body>
inline constexpr bool has_typed_parameter<Body, std::void_t<decltype(&Body::operator())>> =
    std::is_invocable_v<const Body&, std::uint32_t>;

/// The checker's engine. It runs a loop's body once for all passes and takes both arms of a symbolic branch, so the
/// paths are merged and never enumerated. kernel/port/native.hpp says what each step means.
class Recorder {
public:
    constexpr Recorder(Recording* recording, Site site) : to_(recording), site_(site) {}

    constexpr void refuse_if(bool wrong, Problem problem, Probe cb, std::int64_t first_number = 0,
                             std::int64_t second_number = 0) const {
        if (wrong) {
            to_->trace.refuse(problem, cb.index, site_, first_number, second_number);
        }
    }

    constexpr void refuse_if(bool wrong, Problem problem, std::int64_t first_number = 0,
                             std::int64_t second_number = 0) const {
        if (wrong) {
            to_->trace.refuse(problem, nobody, site_, first_number, second_number);
        }
    }

    template <Problem Found>
    constexpr void forbid(Probe cb) const {
        refuse_if(Found != Problem::none, Found, cb);
    }

    /// Only handles hold a pointer.
    template <class Body>
    constexpr void needs_no_handle() const {
        refuse_if(!holds_only_values<Body> && !to_->watched, Problem::captures_handle);
    }

    constexpr void reserve(Probe cb, std::uint32_t pages) const { add(Verb::reserve, cb, pages); }
    constexpr void wait(Probe cb, std::uint32_t pages) const { add(Verb::wait, cb, pages); }
    constexpr void pop(Probe cb, std::uint32_t pages) const { add(Verb::pop, cb, pages); }
    constexpr void push(Probe cb, std::uint32_t pages) const {
        add(Verb::push, cb, pages, to_->made_from, take_content());
    }

    constexpr void needs_waited(Probe cb, std::uint32_t pages) const { add(Verb::load, cb, pages); }

    template <class Count>
    constexpr void needs_some(const Count& tiles, Probe cb) const {
        refuse_if(word_bounds(tiles).low == 0, Problem::may_be_empty, cb);
    }

    constexpr void needs_apart_if(bool moves, Probe a, Probe b) const {
        refuse_if(moves && a.index == b.index, Problem::shared_operand, a);
    }

    template <class Count, class Body>
    constexpr void loop(const Count& count, const Body& body) const {
        const std::uint32_t outer = to_->pass;
        const Bounds passes = word_bounds(count);
        if (passes.high != 0) {
            to_->pass = static_cast<std::uint32_t>(passes.high - 1);
            if (passes.low == 1 && passes.high == 1) {
                body(0U);
            } else {
                check_count(passes.low);
                const std::uint32_t head = to_->trace.open_loop(site_);
                const Units before = to_->units.begin_loop();
                body(std::uint32_t{to_->pass});
                refuse_unmet(to_->units.end_loop(before, passes.low == 0), {to_, nobody});
                close_loop(head, count);
            }
        }
        to_->pass = outer;
    }

    template <class Body>
    constexpr void chunks(std::uint32_t count, std::uint32_t size, const Body& body) const {
        if (count != 0) {
            check_count(count);
            loop(count / size, [&](std::uint32_t last) { body(last * size, size); });
            if (count % size != 0) {
                body(count - count % size, count % size);
            }
        }
    }

    /// Each body is recorded at the furthest place that it can have.
    template <class Cols, class Body>
    constexpr void chunks(const RunTimeRow<Cols>& row, std::uint32_t size, const Body& body) const {
        const auto cols = Opaque(word_bounds(row.cols), {}, formula_of(row.cols));
        const auto widest = static_cast<std::uint32_t>(least<std::int64_t>(bounds_of(cols).high, INT32_MAX));
        loop(cols / size, [&](std::uint32_t /*last*/) { body(widest - size, size); });
        loop(cols % size, [&](std::uint32_t /*last*/) { body(widest - 1, 1); });
    }

    template <class Condition, class Then, class Otherwise>
    constexpr void branch(const Condition& condition, const Then& then, const Otherwise& otherwise) const {
        if constexpr (!is_opaque<Condition>) {
            condition ? then() : otherwise();
        } else if (const auto fails = condition == 0; bounds_of(fails).is_one_value()) {
            bounds_of(fails).low == 0 ? then() : otherwise();
        } else {
            const Units before = to_->units;
            const std::uint32_t first = to_->trace.open_loop(site_);
            then();
            close_loop(first, fails == 0);
            const Units after = to_->units;
            const std::uint32_t floats = to_->float_slots;
            const std::uint32_t integers = to_->integer_slots;
            to_->units = before;
            const std::uint32_t second = to_->trace.open_loop(site_);
            otherwise();
            close_loop(second, fails);
            to_->units.join(after);
            to_->float_slots |= floats;
            to_->integer_slots |= integers;
        }
    }

    template <class Body>
    constexpr void arm(const Body& body) const {
        refuse_if(!std::is_standard_layout_v<Body>, Problem::captures_reference);
        if constexpr (!std::is_invocable_v<const Body&>) {
            refuse_if(true, Problem::mutable_body);
        } else if (to_->enters(site_)) {
            call_afresh(body);
        }
    }

    template <class Table, class Index, class Mode>
    constexpr auto lookup(const Table& table, const Index& index, const Mode& mode) const {
        constexpr auto size = static_cast<std::uint32_t>(sizeof table / sizeof table[0]);
        const Bounds place = bounds_of(index);
        refuse_if(place.low < 0 || place.high >= size, Problem::past_table, place.high, size);
        using Value = RunTimeValue<decltype(mode.watch(nobody))>;
        if constexpr (is_opaque<std::decay_t<decltype(table[0])>>) {
            Value entry = table[size - 1];
            for (std::uint32_t i = size - 1; i-- != 0;) {
                entry = entry.choice_of(index == i, table[i], entry);
            }
            return entry;
        } else {
            Bounds all{Bounds::unbounded, 0};
            for (std::uint32_t i = 0; i < size; ++i) {
                const std::int64_t entry = static_cast<std::uint32_t>(table[i]);
                all = {least(all.low, entry), most(all.high, entry)};
            }
            Expressions& expressions = to_->trace.expressions;
            const std::uint8_t at = expressions.add(formula_of(index), to_->ranges);
            return Value(all, mode.watch(nobody), recorded(expressions.add_lookup(table, size, at)));
        }
    }

    constexpr Opaque load_count(Probe cb) const {
        add(Verb::load, cb, 1);
        return count_in(cb);
    }

    template <class Count, class Body, class Mode>
    constexpr void repeat(const Count& count, const Body& body, const Mode& mode) const {
        using Index = RunTimeValue<decltype(mode.watch(nobody))>;
        // The real kernel refuses any pointer or reference. This finds the common case, and says it in fewer lines.
        refuse_if(!std::is_standard_layout_v<Body>, Problem::captures_reference);
        if constexpr (has_typed_parameter<Body>) {
            refuse_if(!is_none(count), Problem::typed_index);
        } else if constexpr (is_pass<Body, Index>) {
            loop(count, [&](std::uint32_t last) {
                if (to_->enters(site_)) {
                    const std::uint32_t depth = least(to_->trace.depth() - 1, max_depth - 1);
                    call_pass(body, Index(last + 1 == Bounds::unbounded ? Bounds{} : Bounds{0, last},
                                          mode.watch(nobody), Formula::leaf(Operator::index, depth)));
                }
            });
        } else {
            refuse_if(true, Problem::mutable_body);
        }
    }

protected:
    constexpr void add(Verb verb, Probe cb, std::uint32_t count, std::uint32_t other = 0, Content content = {}) const {
        refuse_if(to_->scratch_owners[cb.index] != 0, Problem::scratch_flows, cb);
        to_->trace.add(verb, cb.index, count, site_, other, content);
    }

    /// Records an access to `pages` pages from `first` on, which may arrive at run time.
    constexpr void access(Verb verb, Probe cb, const Bounds& first, std::uint32_t pages, Content content = {}) const {
        const bool bounded = first.low >= 0 && first.high < Bounds::unbounded;
        refuse_if(!bounded, Problem::unbounded_index, cb);
        add(verb, cb, static_cast<std::uint32_t>(first.high) + pages, static_cast<std::uint32_t>(first.low), content);
    }

    /// The count that goes through `cb` in this pass of the open loops.
    constexpr Opaque count_in(Probe cb) const {
        refuse_if(cb.buffer().kind != Buffer::Kind::counts, Problem::not_counts, cb);
        const std::uint32_t depth = least(to_->trace.depth(), max_depth);
        return {{}, {}, recorded(to_->trace.expressions.add_data(cb.index, depth))};
    }

    constexpr Content take_content() const {
        const Content content = to_->content;
        to_->content = {};
        return content;
    }

    /// The pages must be of this kind, and hold a tile each. With `exactly` they have no room to spare.
    constexpr void needs(Buffer::Kind kind, Probe cb, bool exactly) const {
        const Buffer& buffer = cb.buffer();
        const std::uint32_t bytes = tile_bytes(buffer.dtype);
        if (buffer.kind != kind || buffer.page_bytes != bytes || buffer.pages == 0) {
            refuse_if(buffer.pages == 0, Problem::undeclared, cb);
            refuse_if(!buffer.feeds_compute() || (exactly && buffer.page_bytes != bytes) || buffer.page_bytes < bytes,
                      Problem::wrong_page, cb, bytes, buffer.page_bytes);
            refuse_if(buffer.kind != kind,
                      kind == Buffer::Kind::tiles ? Problem::needs_tiles : Problem::needs_row_major, cb);
        }
        if (kind == Buffer::Kind::row_major) {
            refuse_if(format_of(buffer.dtype).shares_exponent, Problem::blocks_in_rows, cb);
        }
    }

    /// `bits` are settings that a step needs, and that may not hold.
    constexpr void refuse_unmet(Units::Bits bits, Probe cb) const {
        if (bits != 0) {
            refuse_if((bits & ~(Units::slot_bits | Units::format_bits)) != 0, Problem::wrong_init, cb);
            refuse_if((bits & Units::format_bits) != 0, Problem::stale_format, cb);
            refuse_if(true, Problem::unloaded, __builtin_ctzll(bits));
        }
    }

    Recording* to_;
    Site site_;

private:
    static constexpr Formula recorded(std::uint8_t expression) {
        return expression == 0 ? Formula{} : Formula::leaf(Operator::recorded, expression);
    }

    constexpr void check_count(std::int64_t count) const {
        refuse_if(count > INT32_MAX, Problem::wrapped_count, count);
    }

    template <class Count>
    constexpr void close_loop(std::uint32_t head, const Count& count) const {
        Trace& trace = to_->trace;
        const Bounds bounds = word_bounds(count);
        const auto depth = static_cast<std::uint8_t>(least(trace.depth(), max_depth) - 1);
        Passes passes{0, depth, 0, 1, 0, 0, false};
        if (!bounds.is_one_value() && trace.size != head + 1) {
            passes.expression = trace.expressions.add(formula_of(count), to_->ranges);
            passes.indices = trace.expressions[passes.expression].indices;
            trace.expressions.use(passes.expression);
            refuse_if(passes.expression == 0 && !trace.drop_idle_body(head), Problem::unknown_count);
        }
        trace.close_loop(head, static_cast<std::uint32_t>(bounds.high), passes, 1U << depth);
        // A push after the loop cannot tell one pass from another.
        to_->made_from = least(to_->made_from, head);
        to_->acquired_at = least(to_->acquired_at, head);
    }
};

constexpr Recorder Probe::core(Site site) const { return {recording, site}; }

}  // namespace sluice::detail
