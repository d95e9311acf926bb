// Highway reads this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::emu::HWY_NAMESPACE {

#include <sluice/emulator/math/lanes.inc>

#include <sluice/emulator/math/formats.inc>
#include <sluice/emulator/math/matrix_unit.inc>
#include <sluice/emulator/math/vector_unit.inc>

inline TileMath table() {
    return {unpack, pack, tilize_bfloat16, untilize_bfloat16, transpose_faces, elementwise, reduce, matmul, vector};
}

}  // namespace sluice::detail::emu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
