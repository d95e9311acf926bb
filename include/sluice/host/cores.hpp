// Sets of cores, in tt-metal's logical coordinates.
#pragma once

#include <sluice/host/error.hpp>

#include <algorithm>
#include <compare>
#include <cstdint>
#include <ostream>
#include <vector>

namespace sluice {

struct CoreCoord {
    std::uint32_t x = 0;
    std::uint32_t y = 0;

    auto operator<=>(const CoreCoord&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
    friend std::ostream& operator<<(std::ostream& out, CoreCoord core) {
        return out << '(' << core.x << ',' << core.y << ')';
    }
};

/// A rectangle of cores. Both corners belong to it.
struct CoreRange {
    CoreCoord start;
    CoreCoord end;

    std::uint32_t width() const { return end.x - start.x + 1; }
    std::uint32_t height() const { return end.y - start.y + 1; }
    bool contains(CoreCoord core) const {
        return start.x <= core.x && core.x <= end.x && start.y <= core.y && core.y <= end.y;
    }
    bool operator==(const CoreRange&) const = default;
};

/// The order in which cores are counted: along x first, or along y first.
enum class Orientation : std::uint8_t { row_major, col_major };

/// Rectangles that do not overlap. Their order is kept, since it decides which core gets which shard.
class CoreRangeSet {
public:
    CoreRangeSet() = default;
    CoreRangeSet(CoreRange range) { add(range); }  // NOLINT(google-explicit-constructor): a range is a set

    /// The given cores, in that order when counted along x.
    static CoreRangeSet of(const std::vector<CoreCoord>& cores) {
        std::vector<CoreRange> rows;
        for (const CoreCoord core : cores) {
            if (!rows.empty() && rows.back().end.y == core.y && rows.back().end.x + 1 == core.x) {
                rows.back().end = core;
            } else {
                rows.push_back({core, core});
            }
        }
        CoreRangeSet set;
        for (const CoreRange& row : rows) {
            set.add(row);
            set.join_last_row();
        }
        return set;
    }

    void add(CoreRange range) {
        constexpr std::uint32_t side_limit = 64;  // a NoC coordinate has six bits
        require(range.start.x <= range.end.x && range.start.y <= range.end.y, "the core range from ", range.start,
                " to ", range.end, " ends before it starts");
        require(range.end.x < side_limit && range.end.y < side_limit, "no chip has a core ", range.end);
        for (const CoreRange& other : ranges_) {
            const CoreCoord corner{std::max(range.start.x, other.start.x), std::max(range.start.y, other.start.y)};
            require(!range.contains(corner) || !other.contains(corner), "core ", corner, " is given twice");
        }
        ranges_.push_back(range);
    }

    const std::vector<CoreRange>& ranges() const { return ranges_; }

    std::vector<CoreCoord> cores(Orientation orientation = Orientation::row_major) const {
        std::vector<CoreCoord> all;
        for (const CoreRange& range : ranges_) {
            const std::uint32_t width = range.width();
            const std::uint32_t height = range.height();
            for (std::uint32_t i = 0; i < width * height; ++i) {
                all.push_back(orientation == Orientation::row_major
                                  ? CoreCoord{range.start.x + i % width, range.start.y + i / width}
                                  : CoreCoord{range.start.x + i / height, range.start.y + i % height});
            }
        }
        return all;
    }

    std::uint32_t size() const {
        std::uint32_t count = 0;
        for (const CoreRange& range : ranges_) {
            count += range.width() * range.height();
        }
        return count;
    }

    bool empty() const { return ranges_.empty(); }
    bool contains(CoreCoord core) const {
        return std::any_of(ranges_.begin(), ranges_.end(),
                           [=](const CoreRange& range) { return range.contains(core); });
    }
    bool operator==(const CoreRangeSet&) const = default;

    friend std::ostream& operator<<(std::ostream& out, const CoreRangeSet& set) {
        out << '{';
        for (const CoreRange& range : set.ranges_) {
            out << (&range == set.ranges_.data() ? "" : " ") << range.start << '-' << range.end;
        }
        return out << '}';
    }

private:
    void join_last_row() {
        if (ranges_.size() < 2) {
            return;
        }
        const CoreRange row = ranges_.back();
        CoreRange& above = ranges_[ranges_.size() - 2];
        if (above.start.x == row.start.x && above.end.x == row.end.x && above.end.y + 1 == row.start.y) {
            above.end = row.end;
            ranges_.pop_back();
        }
    }

    std::vector<CoreRange> ranges_;
};

}  // namespace sluice
