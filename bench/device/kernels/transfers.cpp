// Each helper for data movement alone in a plain kernel, between DRAM and `rows` rows of 8 tiles in CB 0. The define
// CASE names the function to run.
#include <sluice/kernel.hpp>

#include <cstdint>

namespace cases {

SLUICE_USING_NAMES;

constexpr std::uint32_t cb = 0, width = 8;

constexpr TensorMap in_dram(Layout layout, std::uint32_t page_bytes, std::uint32_t columns) {
    return {TensorMap::Home::dram, DataType::bfloat16, layout, 64, width * tile_side, page_bytes, page_bytes, columns};
}
constexpr TensorMap sticks = in_dram(Layout::row_major, width* tile_side * 2, 1);
constexpr TensorMap tiles = in_dram(Layout::tile, 2048, width);

inline void sticks_in(std::uint32_t address, std::uint32_t row) {
    read_sticks(cb, width, TensorAccessor<sticks>(address), row * tile_side);
}
inline void sticks_out(std::uint32_t address, std::uint32_t row) {
    write_sticks(cb, width, TensorAccessor<sticks>(address), row * tile_side);
}
inline void pages_in(std::uint32_t address, std::uint32_t row) {
    read_pages(cb, width, TensorAccessor<tiles>(address), row * width);
}
inline void pages_out(std::uint32_t address, std::uint32_t row) {
    write_pages(cb, width, TensorAccessor<tiles>(address), row * width);
}
inline void scaler_in(std::uint32_t /*address*/, std::uint32_t /*row*/) {
    write_scaler<SUM, REDUCE_ROW>(cb, TileShape::row(width));
}

}  // namespace cases

void kernel_main() {
    const auto rows = get_arg_val<std::uint32_t>(0);
    const auto address = get_arg_val<std::uint32_t>(1);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cases::CASE(address, row);
    }
}
