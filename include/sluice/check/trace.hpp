// What a core's kernels do to their buffers, with loops left folded. The proof works on this alone.
#pragma once

#include <sluice/check/content.hpp>
#include <sluice/check/verb.hpp>
#include <sluice/kernel/buffers/declare.hpp>
#include <sluice/kernel/problem.hpp>

#include <cstdint>

namespace sluice::detail {

inline constexpr std::uint32_t kernel_count = processor_count;
inline constexpr std::uint32_t max_parties = 4;  // the places that one message names
inline constexpr std::uint32_t max_steps = 2048;
inline constexpr std::uint32_t max_depth = 10;
inline constexpr std::uint32_t max_symbols = 8;  // run-time arguments that count passes
inline constexpr std::uint8_t nobody = 0xff;

constexpr std::uint32_t gcd(std::uint32_t a, std::uint32_t b) { return b == 0 ? a : gcd(b, a % b); }

/// A bit for each buffer.
using BufferSet = std::uint64_t;
static_assert(max_buffers <= 8 * sizeof(BufferSet));
constexpr BufferSet only(std::uint32_t buffer) { return BufferSet{1} << buffer; }
constexpr std::uint32_t first_in(BufferSet buffers) { return static_cast<std::uint32_t>(__builtin_ctzll(buffers)); }

struct Step {
    Verb verb;
    std::uint8_t buffer;  ///< `nobody` for a barrier or a loop.
    bool consumer;        ///< It matters to the consumer's end, and not to the producer's.
    std::uint8_t symbol;  ///< For a loop over a run-time count, one more than its place in `Trace::symbols`.
    std::uint32_t count;  ///< Pages, or passes. For an access, one more than its highest page.
    /// For an access, its lowest page. For a loop, where its `end` is, and the other way round. For a push of
    /// compute's, the first step that worked on its tiles.
    std::uint32_t other;
    BufferSet uses;   ///< The buffers that it matters to. For a loop, those of its body.
    BufferSet flows;  ///< Those of them on which it reserves, pushes, waits or pops.
    bool has_symbol;  ///< For a loop, whether it or one inside it has a run-time count and such traffic.
    const char* file;
    std::uint32_t line;
    Content content;  ///< What a push hands on, or what an access needs.
};

/// A value for each run-time count.
struct Counts {
    std::uint32_t of[max_symbols];
};

/// A kernel at one call on one buffer.
struct Party {
    std::uint8_t kernel = nobody;
    std::uint8_t buffer = nobody;
    Verb verb = Verb::end;
    const char* file = "";
    std::uint32_t line = 0;
};

struct Fault {
    Problem problem = Problem::none;
    Party parties[max_parties] = {Party{}, Party{}, Party{}, Party{}};  ///< The one to blame comes first.
    std::int64_t numbers[3] = {};                                       ///< messages.inc names them for each problem.
    std::uint8_t argument = nobody;                                     ///< The one whose value a kernel needed.
    std::uint32_t witnesses = 0;  ///< How many run-time counts have the values in `counts` when it happens.
    Counts counts = {};
    std::uint8_t symbols[max_symbols] = {};  ///< Which arguments those are.

    constexpr explicit operator bool() const { return problem != Problem::none; }
};

/// Loops with nothing between them can change places. With the run-time counts outermost, and in one order, kernels
/// that nest them differently still line up.
enum class Nesting : std::uint8_t { as_written, later_outside, earlier_outside };

struct Trace {
    Nesting nesting = Nesting::as_written;
    BufferTable buffers = {};
    Step steps[max_steps] = {};
    std::uint32_t size = 0;
    std::uint32_t starts[kernel_count] = {};
    std::uint32_t stops[kernel_count] = {};
    std::uint8_t kernel = 0;                   ///< The one being recorded.
    std::uint8_t owners[max_buffers][2] = {};  ///< One more than the kernel at each end, or zero.
    BufferSet read_as[4] = {};  ///< For each kind of `Content`, a bit for each buffer with a read that needs some.
    BufferSet mixed = 0;  ///< A bit for each buffer whose pushes, reads and pops are not all of whole, equal groups.
    std::uint32_t symbol_count = 0;
    std::uint8_t symbols[max_symbols] = {};  ///< The places of the run-time counts among the arguments.
    Fault fault = {};                        ///< The first that showed while recording.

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

    /// For a fault with no place of its own. The next call takes the blame, or else the last.
    constexpr void refuse_nearby(Problem problem, Site otherwise) {
        if (!fault) {
            refuse(problem, nobody,
                   size == starts[kernel] ? otherwise : Site(steps[size - 1].file, steps[size - 1].line));
            blames_next_ = true;
        }
    }

    /// A kernel needed a run-time value.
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
        append({verb, static_cast<std::uint8_t>(buffer), consumer, 0, count, other, own, flows ? own : 0, false,
                site.file, site.line, content});
    }

    constexpr void add_barrier(Verb verb, Site site) {
        append({verb, nobody, by_consumer(verb), 0, 0, 0, ~BufferSet{0}, 0, false, site.file, site.line, {}});
    }

    /// Returns what `close_loop` needs.
    constexpr std::uint32_t open_loop(Site site) {
        if (++depth_ > max_depth) {
            refuse(Problem::too_long, nobody, site);
        }
        append({Verb::loop, nobody, false, 0, 0, 0, 0, 0, false, site.file, site.line, {}});
        return size - 1;
    }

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

    /// Ends a loop of `count` passes or, if `argument` is not zero, of as many as argument `argument - 1` says.
    constexpr void close_loop(std::uint32_t head, std::uint32_t count, std::uint32_t argument) {
        --depth_;
        if (fault) {
            return;
        }
        if (size == head + 1) {
            stops[kernel] = size = head;
            return;
        }
        const Site site(steps[head].file, steps[head].line);
        steps[head].count = count;
        steps[head].symbol = argument == 0 ? 0 : symbol_for(argument - 1, site);
        steps[head].other = size;
        append({Verb::end, nobody, false, 0, 0, head, 0, 0, false, site.file, site.line, {}});
        if (!fault) {
            order_nest(head);
        }
    }

    constexpr Party party(std::uint32_t in_kernel, std::uint32_t step) const {
        return {static_cast<std::uint8_t>(in_kernel), steps[step].buffer, steps[step].verb, steps[step].file,
                steps[step].line};
    }

    /// For a step on a buffer.
    constexpr Party party(std::uint32_t step) const {
        return party(owners[steps[step].buffer][steps[step].consumer ? 1 : 0] - 1U, step);
    }

    constexpr std::uint32_t first_step_on(std::uint32_t buffer, bool consumer) const {
        std::uint32_t i = 0;
        while (steps[i].buffer != buffer || steps[i].consumer != consumer) {
            ++i;
        }
        return i;
    }

    /// The step after `step`, which for a loop is the one after its end.
    constexpr std::uint32_t after(std::uint32_t step) const {
        return (steps[step].verb == Verb::loop ? steps[step].other : step) + 1;
    }

    constexpr std::uint32_t passes(const Step& loop, const Counts& counts) const {
        return loop.symbol == 0 ? loop.count : counts.of[loop.symbol - 1];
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

    constexpr void append(const Step& step) {
        if (size == max_steps) {
            refuse(Problem::too_long, nobody, Site(step.file, step.line));
        } else {
            steps[size] = step;
            stops[kernel] = ++size;
        }
    }

    constexpr std::uint8_t symbol_for(std::uint32_t argument, Site site) {
        std::uint32_t i = 0;
        while (i < symbol_count && symbols[i] != argument) {
            ++i;
        }
        if (i == max_symbols) {
            refuse(Problem::too_long, nobody, site);
            return 0;
        }
        symbols[i] = static_cast<std::uint8_t>(argument);
        symbol_count = most(symbol_count, i + 1);
        return static_cast<std::uint8_t>(i + 1);
    }

    constexpr bool belongs_outside(std::uint32_t symbol, std::uint32_t other) const {
        return nesting == Nesting::later_outside
                   ? symbol > other
                   : nesting == Nesting::earlier_outside && symbol != 0 && (other == 0 || symbol < other);
    }

    /// Orders the loops that start at `head`, and sums up their bodies.
    constexpr void order_nest(std::uint32_t head) {
        Step& outer = steps[head];
        Step& inner = steps[head + 1];
        if (inner.verb == Verb::loop && inner.other + 1 == outer.other && belongs_outside(inner.symbol, outer.symbol)) {
            const Step was = outer;
            outer.symbol = inner.symbol;
            outer.count = inner.count;
            inner.symbol = was.symbol;
            inner.count = was.count;
            order_nest(head + 1);
        }
        outer.has_symbol = false;
        for (std::uint32_t i = head + 1; i < outer.other; i = after(i)) {
            outer.uses |= steps[i].uses;
            outer.flows |= steps[i].flows;
            outer.has_symbol = outer.has_symbol || steps[i].has_symbol;
        }
        outer.has_symbol = outer.has_symbol || (outer.symbol != 0 && outer.flows != 0);
    }

    Content first_content_[max_buffers] = {};
    BufferSet seen_ = 0;  ///< A bit for each of those that is set.
    std::uint32_t depth_ = 0;
    bool blames_next_ = false;
};

}  // namespace sluice::detail
