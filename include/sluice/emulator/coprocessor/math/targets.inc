// Highway reads this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::emu::stock::HWY_NAMESPACE {

#include <sluice/emulator/core/math/lanes.inc>

#include <sluice/emulator/core/math/blocks.inc>
#include <sluice/emulator/core/math/sums.inc>

#include <sluice/emulator/coprocessor/math/matrix.inc>
#include <sluice/emulator/coprocessor/math/moves.inc>
#include <sluice/emulator/coprocessor/math/vector.inc>

inline RowMath table() {
    return {load_rows, store_rows,  load_lanes,    store_lanes,       unpack_rows,  convert_rows, pack_rows,
            cut_rows,  find_scales, multiply_rows, multiply_elements, add_elements, take_maximum, lane_table()};
}

}  // namespace sluice::detail::emu::stock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
