// The engine that helpers run on under the checker, as far as all processors share it. It writes each step into the
// trace, and refuses at once what is wrong whatever the order of the steps.
#pragma once

#include <sluice/check/opaque.hpp>
#include <sluice/check/trace.hpp>
#include <sluice/check/units.hpp>
#include <sluice/kernel/repeat.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// How a run of the checker differs from the plain proof.
struct Trial {
    static constexpr std::uint32_t all_bodies = 0xffffffffU;

    std::uint32_t stand_in = unreadable;  ///< For a tensor's address.
    bool spreads = false;                 ///< Each argument has another stand-in.
    std::uint32_t bodies = all_bodies;    ///< It enters this many kernels and bodies of `repeat` and `in_dest`.
};

struct Recording {
    Trace trace = {};
    ComputeConfig config = {};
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

/// port/native.hpp says what each step means.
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

    constexpr void needs_apart_if(bool moves, Probe a, Probe b) const {
        refuse_if(moves && a.index == b.index, Problem::shared_operand, a);
    }

    template <class Count, class Body>
    constexpr void loop(const Count& count, const Body& body) const {
        const std::uint32_t outer = to_->pass;
        const Loop open = begin_loop(word_bounds(count));
        if (open.passes.high != 0) {
            to_->pass = static_cast<std::uint32_t>(open.passes.high - 1);
            body(std::uint32_t{to_->pass});
            end_loop(open);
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
                    call_pass(body,
                              Index(last + 1 == Bounds::unbounded ? Bounds{} : Bounds{0, last}, mode.watch(nobody)));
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
    struct Loop {
        Bounds passes;
        std::uint32_t head;
        Units before;

        constexpr bool is_folded() const { return passes.high > 1 || passes.low != passes.high; }
    };

    constexpr void check_count(std::int64_t count) const {
        refuse_if(count > INT32_MAX, Problem::wrapped_count, count);
    }

    constexpr Loop begin_loop(const Bounds& passes) const {
        Loop open{passes, 0, {}};
        if (open.is_folded()) {
            check_count(passes.low);
            open.head = to_->trace.open_loop(site_);
            open.before = to_->units.begin_loop();
        }
        return open;
    }

    constexpr void end_loop(const Loop& open) const {
        if (open.is_folded()) {
            refuse_unmet(to_->units.end_loop(open.before, open.passes.low == 0), {to_, nobody});
            if (open.passes.low != open.passes.high && open.passes.symbol == 0) {
                refuse_if(!to_->trace.drop_idle_body(open.head), Problem::derived_count);
            }
            to_->trace.close_loop(open.head, static_cast<std::uint32_t>(open.passes.high), open.passes.symbol);
        }
    }
};

constexpr Recorder Probe::core(Site site) const { return {recording, site}; }

}  // namespace sluice::detail
