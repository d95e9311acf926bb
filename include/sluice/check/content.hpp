// An abstract domain for what pages hold beyond their format: row-major blocks, a reduce's scaler, or tiles of which
// only a part is valid. A push in the trace carries what it provides, and a read what it requires.
#pragma once

#include <sluice/kernel/movement/scaler.hpp>

#include <cstdint>

namespace sluice::detail {

/// Which elements of a tile are "hollow", that is, hold nothing of use. A row reduce fills only column 0, and a column
/// reduce or `read_vector` only row 0.
enum Hollow : std::uint8_t { hollow_nowhere = 0, hollow_past_column_0 = 1, hollow_past_row_0 = 2, hollow_both = 3 };

/// One abstract value: what a push provides or a read requires. It is packed into one word, since a trace has thousands
/// and constant evaluation pays for each member.
class Content {
public:
    enum Kind : std::uint8_t { unknown, block, scaler, tile };

    constexpr Content() = default;

    /// Row-major blocks of `width` pages.
    static constexpr Content of_blocks(std::uint32_t width) { return {block, width & 0xffffU}; }

    static constexpr Content of_scaler(ScalerNeed need) {
        const std::uint32_t mask = need.tiles() == 1 ? 0 : need.real * 4 + static_cast<std::uint32_t>(need.axis);
        return {scaler, static_cast<std::uint32_t>(__builtin_ctz(need.divisor)) << 8U | mask};
    }

    /// Tiles that compute has packed, or that hold a vector.
    static constexpr Content of_tiles(unsigned hollow = hollow_nowhere) { return {tile, hollow}; }

    /// A read whose tile becomes part of a result, which is hollow where it is and also in `hollowed`.
    static constexpr Content operand(unsigned hollowed = hollow_nowhere, bool transposed = false) {
        return {tile, hollowed | flows | (transposed ? turns : 0)};
    }

    /// A read for a broadcast, of a tile that must not be hollow in `needed`.
    static constexpr Content broadcast(unsigned needed) { return {tile, needed << 4U}; }

    constexpr Kind kind() const { return static_cast<Kind>(bits_ >> 16U); }
    constexpr bool operator==(Content other) const { return bits_ == other.bits_; }

    /// The pages that belong together. A read must start where such a group does.
    constexpr std::uint32_t group() const {
        return kind() == block ? bits_ & 0xffffU : (kind() == scaler && (bits_ & 0xffU) != 0 ? 2 : 1);
    }

    constexpr unsigned hollow() const { return kind() == tile ? bits_ & hollow_both : 0; }
    constexpr unsigned needed() const { return kind() == tile ? bits_ >> 4U & hollow_both : 0; }

    /// For a read: where the result is hollow, if the tile that it read is so in `seen`.
    constexpr unsigned passes_on(unsigned seen) const {
        const unsigned turned = (bits_ & turns) != 0 ? (seen >> 1U | seen << 1U) & hollow_both : seen;
        return kind() == tile && (bits_ & flows) != 0 ? turned | hollow() : 0;
    }

    /// For a read of blocks or of a scaler: whether pages that hold `held` will do. Those that ordinary code wrote are
    /// the author's own business, unless a reduce counts on a mask or a divisor.
    constexpr bool is_met_by(Content held) const {
        if (kind() == block) {
            return held.kind() != block || held == *this;
        }
        const std::uint32_t given = held.kind() == scaler ? held.bits_ & 0xffffU : 0;
        return (bits_ & 0xffffU) == (group() == 1 ? given & 0xff00U : given);
    }

private:
    static constexpr std::uint32_t flows = 4;
    static constexpr std::uint32_t turns = 8;

    constexpr Content(Kind kind, std::uint32_t detail) : bits_(std::uint32_t{kind} << 16U | detail) {}

    std::uint32_t bits_ = 0;
};

}  // namespace sluice::detail
