// The two cards that `sluice run` stands in for: an n150 and a p150, with their NoC coordinates translated.
#pragma once

#include <sluice/emulator/noc/memory.hpp>

#include <vector>

namespace sluice::detail::emu::stock {

/// They have the cores that tt-metal keeps for dispatch too.
inline Floor card_of(Arch arch) {
    Floor floor = floor_of(arch);
    if (arch == Arch::blackhole) {
        floor.chip.noc_x.push_back(noc_x_of(true, grid_width(true)));
        for (u32 bank = 0; bank < floor.banks.size(); ++bank) {
            const CoreCoord first{17 + bank / 4, 12 + bank % 4 * 3};
            floor.banks[bank] = {first, {first.x, first.y + 1}, {first.x, first.y + 2}};
        }
        return floor;
    }
    floor.chip.noc_y.push_back(noc_y_of(false, grid_height(false)));
    floor.bank_bytes *= 2;  // tt-metal sees each channel as two banks
    floor.banks = {{{0, 0}, {0, 1}, {0, 11}}, {{0, 5}, {0, 6}, {0, 7}}, {{5, 0}, {5, 1}, {5, 11}},
                   {{5, 2}, {5, 9}, {5, 10}}, {{5, 3}, {5, 4}, {5, 8}}, {{5, 5}, {5, 6}, {5, 7}}};
    // Wormhole does not translate these, and NoC 1 counts from the far corner.
    for (std::vector<CoreCoord>& places : floor.banks) {
        for (std::size_t i = 0; i < 3; ++i) {
            places.push_back({9 - places[i].x, 11 - places[i].y});
        }
    }
    return floor;
}

}  // namespace sluice::detail::emu::stock
