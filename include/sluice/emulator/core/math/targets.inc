// Highway reads this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::emu::HWY_NAMESPACE {

#include <sluice/emulator/core/math/lanes.inc>

#include <sluice/emulator/core/math/blocks.inc>
#include <sluice/emulator/core/math/sums.inc>

#include <sluice/emulator/core/math/formats.inc>
#include <sluice/emulator/core/math/matrix_unit.inc>
#include <sluice/emulator/core/math/quick.inc>
#include <sluice/emulator/core/math/vector_unit.inc>

inline TileMath table() {
    return {copy,
            fill,
            widen,
            saturate_nans,
            unpack_blocks,
            pack,
            pack_blocks,
            pack_bfloat16_rows,
            move_bfloat16,
            tilize_bfloat16,
            tilize_and_widen,
            untilize_bfloat16,
            transpose_faces,
            elementwise,
            reduce,
            matmul,
            vector_table(std::make_index_sequence<vector_ops>()),
            narrow_to_bfloat16,
            quick_elementwise,
            quick_reduce};
}

}  // namespace sluice::detail::emu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
