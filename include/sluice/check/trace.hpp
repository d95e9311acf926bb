// The trace: the checker's intermediate representation of one core's three kernels. It keeps their effects on buffers
// and channels, with loops left folded and their counts symbolic, and drops all else. Every later analysis reads only
// this.
#pragma once

#include <sluice/check/counts/expressions.hpp>
#include <sluice/check/fault.hpp>
#include <sluice/check/step.hpp>

#include <cstdint>

namespace sluice::detail {

inline constexpr std::uint32_t kernel_count = processor_count;
inline constexpr std::uint32_t max_steps = 2048;

/// Compute comes last, so that it takes the blame for an end of a buffer that a reader or a writer has.
inline constexpr Processor recording_order[kernel_count] = {Processor::reader, Processor::writer, Processor::compute};

/// A flat array of steps, in which kernel `k` has those from `starts[k]` up to `stops[k]`. A loop's body lies between a
/// `loop` step and its `end`. Adding a step also checks the rules that need no analysis: a buffer has one producer and
/// one consumer, and no call exceeds its capacity.
struct Trace {
    BufferTable buffers = {};
    Step steps[max_steps] = {};
    std::uint32_t size = 0;
    std::uint32_t starts[kernel_count] = {};
    std::uint32_t stops[kernel_count] = {};
    std::uint8_t kernel = 0;                   ///< The one being recorded.
    std::uint8_t owners[max_buffers][2] = {};  ///< One more than the kernel at each end, or zero.
    BufferSet read_as[4] = {};  ///< For each kind of `Content`, a bit for each buffer with a read that needs some.
    BufferSet mixed = 0;  ///< A bit for each buffer whose pushes, reads and pops are not all of whole, equal groups.
    Expressions expressions = {};
    Fault fault = {};  ///< The first that showed while recording.

    /// Empties this trace, to be filled with another form of the steps of `source`.
    constexpr void derive_from(const Trace& source) {
        buffers = source.buffers;
        for (std::uint32_t b = 0; b < buffers.count; ++b) {
            owners[b][0] = source.owners[b][0];
            owners[b][1] = source.owners[b][1];
        }
        for (std::uint32_t kind = 0; kind <= Content::tile; ++kind) {
            read_as[kind] = source.read_as[kind];
        }
        mixed = source.mixed;
        size = 0;
        fault.problem = Problem::none;
    }

    constexpr void begin_kernel(std::uint32_t index) {
        kernel = static_cast<std::uint8_t>(index);
        starts[kernel] = stops[kernel] = size;
        blames_next_ = false;
    }

    constexpr void refuse(Problem problem, std::uint32_t buffer, Site site, std::int64_t first_number = 0,
                          std::int64_t second_number = 0) {
        if (!fault) {
            fault.problem = problem;
            fault.parties[0] = {kernel, static_cast<std::uint8_t>(buffer), Verb::end, site.file, site.line};
            fault.numbers[0] = first_number;
            fault.numbers[1] = second_number;
        }
    }

    /// Records a fault that has no source line of its own. The kernel's next call supplies the line, or else its last.
    constexpr void refuse_nearby(Problem problem, Site otherwise) {
        if (!fault) {
            refuse(problem, nobody,
                   size == starts[kernel] ? otherwise : Site(steps[size - 1].file, steps[size - 1].line));
            blames_next_ = true;
        }
    }

    /// Records that a kernel needed the concrete number of a run-time value, as a plain `if` does.
    constexpr void refuse_decision(std::uint8_t argument) {
        if (!fault) {
            refuse_nearby(Problem::run_time_decision, Site("", 0));
            fault.argument = argument;
        }
    }

    /// Records a verb on `count` pages, or an access to the pages from `other` up to `count`.
    constexpr void add(Verb verb, std::uint32_t buffer, std::uint32_t count, Site site, std::uint32_t other = 0,
                       Content content = {}) {
        if (fault) {
            if (blames_next_) {
                fault.parties[0] = {kernel, static_cast<std::uint8_t>(buffer), verb, site.file, site.line};
                blames_next_ = false;
            }
            return;
        }
        const bool consumer = by_consumer(verb);
        std::uint8_t& owner = owners[buffer][consumer ? 1 : 0];
        if (owner != 0 && owner != kernel + 1) {
            // Compute is recorded last, so a buffer that lacks its other end by now was meant the other way round.
            const bool swapped =
                kernel == static_cast<std::uint8_t>(Processor::compute) && owners[buffer][consumer ? 0 : 1] == 0;
            refuse(swapped ? Problem::swapped : (consumer ? Problem::two_consumers : Problem::two_producers), buffer,
                   site);
            fault.parties[1] = party(owner - 1U, first_step_on(buffer, consumer));
        }
        owner = static_cast<std::uint8_t>(kernel + 1);
        const bool flows = moves_pages(verb);
        const std::uint32_t capacity = buffers.at[buffer].pages;
        if (capacity == 0 || (flows && count > capacity)) {
            refuse(capacity == 0 ? Problem::undeclared : Problem::over_capacity, buffer, site, count, capacity);
        }
        if (verb == Verb::push || verb == Verb::pop || content.kind() != Content::unknown) {
            note_content(verb, buffer, count, content);
        }
        const BufferSet own = only(buffer);
        append({verb,
                static_cast<std::uint8_t>(buffer),
                consumer,
                count,
                other,
                own,
                flows ? own : 0,
                site.file,
                site.line,
                content,
                {},
                {}});
    }

    constexpr void add_signal(Verb verb, Signal signal, std::uint32_t buffer, std::uint32_t pages, std::uint32_t other,
                              Site site) {
        const Step step{verb,         static_cast<std::uint8_t>(buffer),
                        false,        pages,
                        other,        0,
                        only(buffer), site.file,
                        site.line,    {},
                        {},           signal};
        for (std::uint32_t k = 0; k < kernel_count && !fault; ++k) {
            for (std::uint32_t i = starts[k]; k != kernel && i < stops[k] && !fault; ++i) {
                if (steps[i].verb == verb && steps[i].signal.channel == signal.channel) {
                    fault = {Problem::two_on_channel, {party(kernel, step), party(k, i)}};
                }
            }
        }
        append(step);
    }

    constexpr void add_barrier(Verb verb, Site site) {
        append({verb, nobody, by_consumer(verb), 0, 0, ~BufferSet{0}, 0, site.file, site.line, {}, {}, {}});
    }

    /// Returns what `close_loop` needs.
    constexpr std::uint32_t open_loop(Site site) {
        if (++depth_ > max_depth) {
            refuse(Problem::too_long, nobody, site);
        }
        append({Verb::loop, nobody, false, 0, 0, 0, 0, site.file, site.line, {}, {}, {}});
        return size - 1;
    }

    /// How many loops are open.
    constexpr std::uint32_t depth() const { return depth_; }

    /// Forgets the body of the open loop if it holds only barriers, which the proof can do without.
    constexpr bool drop_idle_body(std::uint32_t head) {
        for (std::uint32_t i = head + 1; i < size; ++i) {
            if (steps[i].buffer != nobody) {
                return false;
            }
        }
        size = head + 1;
        return true;
    }

    /// Ends a loop, and says whether it has a body and so stays. `passes.index` is kept only if a count inside depends
    /// on `own_index`, which is a bit as in `passes.indices`.
    constexpr bool close_loop(std::uint32_t head, std::uint32_t count, const Passes& passes, std::uint64_t own_index) {
        --depth_;
        if (fault || size == head + 1) {
            stops[kernel] = size = fault ? size : head;
            return false;
        }
        Step& loop = steps[head];
        loop.count = count;
        loop.other = size;
        loop.passes = passes;
        for (std::uint32_t i = head + 1; i < size; ++i) {
            const Step& step = steps[i];
            loop.uses |= step.uses;
            loop.flows |= step.flows;
            if (step.verb == Verb::loop) {
                loop.passes.indices |= step.passes.indices;
                loop.passes.holds_symbol |= step.passes.holds_symbol || (step.passes.symbol != 0 && step.flows != 0);
                i = step.other;
            }
        }
        loop.passes.index = (loop.passes.indices & own_index) != 0 ? passes.index : 0;
        loop.passes.indices &= ~own_index;
        append({Verb::end, nobody, false, 0, head, 0, 0, loop.file, loop.line, {}, {}, {}});
        return !fault;
    }

    constexpr void append(const Step& step) {
        if (size == max_steps) {
            refuse(Problem::too_long, nobody, Site(step.file, step.line));
        } else {
            steps[size] = step;
            stops[kernel] = ++size;
        }
    }

    static constexpr Party party(std::uint32_t in_kernel, const Step& step) {
        return {static_cast<std::uint8_t>(in_kernel),
                step.buffer,
                step.verb,
                step.file,
                step.line,
                is_signal(step.verb) ? step.signal.channel : nobody};
    }

    constexpr Party party(std::uint32_t in_kernel, std::uint32_t step) const { return party(in_kernel, steps[step]); }

    /// For a step on a buffer.
    constexpr Party party(std::uint32_t step) const {
        return party(owners[steps[step].buffer][steps[step].consumer ? 1 : 0] - 1U, step);
    }

    constexpr std::uint32_t first_step_on(std::uint32_t buffer, bool consumer) const {
        std::uint32_t i = 0;
        while (steps[i].buffer != buffer || steps[i].consumer != consumer || is_signal(steps[i].verb)) {
            ++i;
        }
        return i;
    }

    /// The step after `step`, which for a loop is the one after its end.
    constexpr std::uint32_t after(std::uint32_t step) const {
        return (steps[step].verb == Verb::loop ? steps[step].other : step) + 1;
    }

private:
    constexpr void note_content(Verb verb, std::uint32_t buffer, std::uint32_t count, Content content) {
        const BufferSet bit = only(buffer);
        const bool reads = verb != Verb::push && verb != Verb::pop;
        if (reads && content.kind() == Content::tile) {
            read_as[Content::tile] |= content.needed() != 0 ? bit : 0;
            return;
        }
        read_as[content.kind()] |= reads ? bit : 0;
        first_content_[buffer] = (seen_ & bit) != 0 ? first_content_[buffer] : content;
        seen_ |= bit;
        const bool alike =
            verb == Verb::pop ? count % first_content_[buffer].group() == 0 : content == first_content_[buffer];
        mixed |= alike ? 0 : bit;
    }

    Content first_content_[max_buffers] = {};
    BufferSet seen_ = 0;  ///< A bit for each of those that is set.
    std::uint32_t depth_ = 0;
    bool blames_next_ = false;
};

}  // namespace sluice::detail
