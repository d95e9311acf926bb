// The cards of a run. Each has its own memory, and they take turns on the same threads.
#pragma once

#include <sluice/emulator/stock/card.hpp>

#include <deque>
#include <optional>

namespace sluice::detail::emu::stock {

class Mesh {
public:
    /// A card that is alone has no number, so that reports do not name it.
    explicit Mesh(Session& session) {
        for (u32 chip = 0; chip < session.chips; ++chip) {
            cards_.emplace_back(session, scheduler_, session.chips > 1 ? std::optional(chip) : std::nullopt);
        }
    }

    Card& card(u32 chip) { return cards_.at(chip); }

private:
    Scheduler scheduler_;
    std::deque<Card> cards_;
};

}  // namespace sluice::detail::emu::stock
