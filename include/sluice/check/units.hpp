// A forward dataflow analysis of the compute units' configuration, made while a kernel is recorded. It tracks the last
// init, the formats, and which slots of DEST hold a tile. It works like constant propagation: each bit is known or
// uncertain, and the two arms of a branch are joined.
//
// A loop's body is recorded once. What it relies on from before the loop must therefore be a loop invariant, which
// still holds at the body's end. What a loop changes is uncertain afterwards if it may make no pass at all.
#pragma once

#include <cstdint>

namespace sluice::detail {

/// The abstract state of that analysis, with all settings packed into the bits of one word.
class Units {
public:
    using Bits = std::uint64_t;

    /// Some settings with their values. Each setting is a few bits of one word.
    struct Settings {
        Bits mask;
        Bits value;

        constexpr Settings operator|(Settings other) const { return {mask | other.mask, value | other.value}; }
    };

    enum Packing : std::uint8_t { whole_tiles, reduced_tiles, rows };

    static constexpr Settings loaded(Bits slots) { return {slots, slots}; }
    static constexpr Settings none_loaded() { return {0xffff, 0}; }
    /// What the unpackers and the matrix unit are set up for. Zero is nothing.
    static constexpr Settings step(Bits code) { return {Bits{0xff} << 16U, code << 16U}; }
    static constexpr Settings packing(Packing way) { return {Bits{3} << 24U, Bits{way} << 24U}; }
    /// The width of the blocks that are tilized or untilized. Zero is none.
    static constexpr Settings block(Bits width) { return {Bits{0xffff} << 26U, (width & 0xffffU) << 26U}; }
    // The formats, as one more than `format_tag`.
    static constexpr Settings source_a(Bits format) { return {Bits{0x1f} << 42U, format << 42U}; }
    static constexpr Settings source_b(Bits format) { return {Bits{0x1f} << 47U, format << 47U}; }
    static constexpr Settings packer(Bits format) { return {Bits{0x1f} << 52U, format << 52U}; }

    static constexpr Bits slot_bits = 0xffff;
    static constexpr Bits format_bits = Bits{0x7fff} << 42U;

    constexpr void set(Settings settings) {
        value_ = (value_ & ~settings.mask) | settings.value;
        uncertain_ &= ~settings.mask;
        set_ |= settings.mask;
    }

    /// Relies on `settings`, and returns the bits in which they may not hold.
    constexpr Bits unmet(Settings settings) {
        relied_ |= settings.mask & ~set_;
        return ((value_ ^ settings.value) | uncertain_) & settings.mask;
    }

    constexpr bool has(Settings settings) const { return (value_ & settings.mask) == settings.value; }

    /// Returns what `end_loop` needs.
    constexpr Units begin_loop() {
        const Units before = *this;
        relied_ = set_ = 0;
        return before;
    }

    /// Returns the bits that the next pass would find unmet.
    constexpr Bits end_loop(const Units& before, bool may_be_skipped) {
        const Bits changed = value_ ^ before.value_;
        const Bits lost = (changed | uncertain_) & relied_;
        relied_ = before.relied_ | (relied_ & ~before.set_);
        set_ = before.set_ | (may_be_skipped ? 0 : set_);
        uncertain_ |= may_be_skipped ? changed | before.uncertain_ : 0;
        return lost;
    }

    /// Makes this what holds after a branch, whose other arm left `other`.
    constexpr void join(const Units& other) {
        uncertain_ |= other.uncertain_ | (value_ ^ other.value_);
        relied_ |= other.relied_;
        set_ &= other.set_;
    }

private:
    Bits value_ = 0;
    Bits uncertain_ = 0;
    Bits relied_ = 0;  ///< Since the innermost loop began, before it set them itself.
    Bits set_ = 0;
};

}  // namespace sluice::detail
