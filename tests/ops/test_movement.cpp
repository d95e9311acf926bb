// The ops that only move data: their C++ functions, and the traffic that the emulator counts for them.
#include <support/catch.hpp>
#include <support/device.hpp>

#include <sluice/emulator/stats.hpp>
#include <sluice/ops/layout.hpp>
#include <sluice/ops/layout/reshape.hpp>
#include <sluice/ops/resize.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

using namespace sluice;
using test::emulator;
using test::says;

namespace {

std::vector<float> counting(std::size_t count) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
}

Tensor volume(const Shape& shape, const MemoryConfig& memory = {}) {
    const TensorSpec spec{shape, DataType::float32, Layout::row_major, memory};
    return {emulator(), spec, counting(spec.elements())};
}

}  // namespace

TEST_CASE("a tensor goes through shards and tiles, and comes back") {
    const Device& device = emulator();
    const std::vector<float> values = counting(std::size_t{2} * 50 * 24);
    // [tensor]
    const Tensor x(device, {.shape = {2, 50, 24}, .dtype = DataType::float32}, values);
    const CoreRange cores{{0, 0}, {3, 1}};
    const Tensor sharded = to_memory_config(x, create_sharded_memory_config(x.shape(), cores, Placement::height));
    const Tensor tiles = to_layout(sharded, Layout::tile, {.memory_config = MemoryConfig{}});
    const std::vector<float> back = tiles.to_vector();
    // [/tensor]
    CHECK(sharded.spec().memory.shard == ShardSpec{cores, 13, 24});
    CHECK(tiles.spec() == TensorSpec{x.shape(), DataType::float32, Layout::tile});
    CHECK(back == values);
}

TEST_CASE("a copy to or from shards crosses the NoC once") {
    const Tensor x = volume({100, 16});
    const Tensor sharded = to_memory_config(x, {Placement::height, BufferType::l1});
    CHECK(last_launch_stats(emulator()).noc_bytes_read == 6400);
    CHECK(last_launch_stats(emulator()).noc_bytes_written == 0);
    CHECK(to_memory_config(sharded, {}).to_vector() == x.to_vector());
    CHECK(last_launch_stats(emulator()).noc_bytes_read == 0);
    CHECK(last_launch_stats(emulator()).noc_bytes_written == 6400);
}

TEST_CASE("the resizes take one scale, several, or sizes") {
    const Tensor x = volume({1, 1, 2, 3, 1});
    // [resize]
    const Tensor doubled = upsample3d(x, 2);
    const Tensor wider = upsample3d(x, {1, 1, 2}, {.cores = 4});
    const Tensor sized = interpolate(x, {.size = {1, 3, 2}});
    const Tensor scaled = interpolate(x, {.scale_factor = {1, 0.5, 1.5}});
    // [/resize]
    CHECK(doubled.shape() == Shape{1, 2, 4, 6, 1});
    CHECK(wider.to_vector() == std::vector<float>{0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5});
    CHECK(sized.to_vector() == std::vector<float>{0, 1, 0, 1, 3, 4});
    CHECK(scaled.to_vector() == std::vector<float>{0, 0, 1, 2});
    CHECK_THROWS_WITH(interpolate(x, {}), says("either size or scale_factor"));
}

TEST_CASE("an interleaved upsample reads each input stick from DRAM once") {
    const Tensor x = volume({2, 3, 7, GENERATE(5U, 37U), 1});  // by sticks, and by lines
    const double scale = GENERATE(2.0, 2.5);
    const Tensor y = upsample3d(x, scale);
    CHECK(last_launch_stats(emulator()).dram_bytes_read == x.spec().elements() * sizeof(float));
}

TEST_CASE("a sharded upsample moves no DRAM bytes, and each output stick once") {
    const Shape shape{1, 3, 5, 7, 4};
    const Tensor x = volume(shape, create_sharded_memory_config(shape, CoreRange{{0, 0}, {1, 1}}, Placement::height));
    const Tensor y = upsample3d(x, 2);
    const LaunchStats stats = last_launch_stats(emulator());
    CHECK(stats.dram_bytes_read + stats.dram_bytes_written + stats.noc_bytes_written == 0);
    CHECK(stats.noc_bytes_read == y.spec().elements() * sizeof(float));

    const Plan plan = make_plan(Upsample3d{x, std::vector{2.0}}, emulator().chip(), {});
    CHECK(plan.tensors().size() == 2);
    REQUIRE(plan.programs().size() == 1);
    CHECK(plan.programs().front().buffers.empty());
}

namespace {

struct TransferTo {
    static constexpr const char* name = "transfer_to";
    Operand input;
    std::uint32_t width = 0;
    DataType dtype = DataType::bfloat16;

    void plan(Plan& plan) const { add_transfer(plan, input, plan.output({4, width}, dtype, Layout::tile)); }
};

struct Reshape {
    static constexpr const char* name = "reshape";
    Operand input;
    TensorSpec to;

    void plan(Plan& plan) const { add_reshape(plan, input, plan.output(to.shape, to.dtype, to.layout)); }
};

}  // namespace

TEST_CASE("add_transfer refuses tensors that do not match") {
    const auto planned = [](std::uint32_t width, DataType dtype) {
        return make_plan(TransferTo{TensorSpec{{4, 8}}, width, dtype}, emulator().chip(), {});
    };
    CHECK(planned(8, DataType::bfloat16).programs().size() == 1);
    CHECK_THROWS_WITH(planned(9, DataType::bfloat16), says("of shape [4, 8] into one of shape [4, 9]"));
    CHECK_THROWS_WITH(planned(8, DataType::uint16), says("cannot convert bfloat16 to uint16"));
}

TEST_CASE("add_reshape refuses tensors that do not match") {
    const auto planned = [](const TensorSpec& to) {
        return make_plan(Reshape{TensorSpec{{4, 8}}, to}, emulator().chip(), {});
    };
    CHECK(planned({{2, 16}}).programs().size() == 1);
    CHECK_THROWS_WITH(planned({{2, 17}}), says("of shape [4, 8] into one of shape [2, 17]"));
    CHECK_THROWS_WITH(planned({{32}, DataType::uint16}), says("add_reshape cannot convert bfloat16 to uint16"));
}

TEST_CASE("freed memory is used again") {
    const TensorSpec spec{
        {64, 64}, DataType::bfloat16, Layout::tile, {.buffer_type = GENERATE(BufferType::dram, BufferType::l1)}};
    std::optional<Tensor> first(std::in_place, emulator(), spec);
    const Tensor second(emulator(), spec);
    const std::uint32_t address = first->address();
    CHECK(second.address() != address);
    first.reset();
    CHECK(Tensor(emulator(), spec).address() == address);
}
