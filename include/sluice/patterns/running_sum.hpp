// A sum over many blocks that loses nothing on the way.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sluice {

/// Adds up tiles that come one at a time in `term`. A tile that comes back from L1 is cut to TF32, so a plain running
/// total would sink a little with each term. This one is two tiles in `total`: what survives the cut, and what the cut
/// took. `cut` is room for the work. All three hold float32, `total` two tiles and the others one.
template <class Term, class Cut, class Total>
struct RunningSum {
    Term term;
    Cut cut;
    Total total;

    /// Pushes a total of zero.
    SLUICE_INLINE constexpr void start() const {
        in_dest(total, 2, [](auto dest) {
            dest[0].fill(0.0F);
            dest[1].fill(0.0F);
        });
    }

    /// Pops a term, and adds it to the total.
    SLUICE_INLINE constexpr void add() const {
        in_dest(cut, 1, [this](auto dest) SLUICE_INLINE { this->load_sum(dest, 0); });
        in_dest(total, 2, [this](auto dest) SLUICE_INLINE {
            wait(cut, 1);
            this->load_sum(dest, 1).sub(dest.load(0, cut));
            pop(cut, 1);
            pop(term, 1);
            pop(total, 2);
        });
    }

    /// Pops the last term and the total, and pushes their sum to `out` after `post`.
    template <class Out, class Post>
    SLUICE_INLINE constexpr void finish(Out out, const Post& post) const {
        in_dest(out, 1, [&](auto dest) SLUICE_INLINE {
            post(load_sum(dest, 0));
            pop(term, 1);
            pop(total, 2);
        });
    }

    /// Adds the total so far and the next term, in `slot` and with the help of the one after it.
    template <class Registers>
    SLUICE_INLINE constexpr auto load_sum(Registers dest, std::uint32_t slot) const {
        wait(total, 2);
        wait(term, 1);
        const auto sum = dest.load(slot, total, 1).add(dest.load(slot + 1, term));
        return sum.add(dest.load(slot + 1, total, 0));
    }
};

template <class Term, class Cut, class Total>
RunningSum(Term, Cut, Total) -> RunningSum<Term, Cut, Total>;

/// What turns a row's sum into a mean that is broadcast next. A source register will cut the mean toward zero, so this
/// adds just under half of the last place that it keeps: the cut then rounds, and the mean of equal values is that
/// value.
constexpr float mean_factor(std::uint32_t width) { return (1 + 0x3p-13F) / static_cast<float>(width); }

}  // namespace sluice
