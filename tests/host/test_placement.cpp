// Cores, work, pages, shards and the bytes of a page.
#include <support/catch.hpp>

#include <sluice/host/encoding.hpp>
#include <sluice/host/sharding.hpp>
#include <sluice/host/work_split.hpp>

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <set>

using namespace sluice;
using test::says;

namespace {

using Cores = std::vector<CoreCoord>;

constexpr CoreRange grid{{0, 0}, {7, 7}};
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

TensorSpec sharded(Shape shape, Placement placement, ShardSpec shard, Layout layout = Layout::row_major) {
    return {std::move(shape), DataType::float32, layout, {placement, BufferType::l1, std::move(shard)}};
}

std::vector<float> counting(const TensorSpec& spec) {
    std::vector<float> values(spec.elements());
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
}

std::vector<float> as_floats(const std::vector<std::byte>& bytes) {
    std::vector<float> values(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
}

}  // namespace

TEST_CASE("cores are counted along x or along y") {
    const CoreRangeSet set = CoreRange{{1, 2}, {3, 3}};
    CHECK(set.size() == 6);
    CHECK(set.cores() == Cores{{1, 2}, {2, 2}, {3, 2}, {1, 3}, {2, 3}, {3, 3}});
    CHECK(set.cores(Orientation::col_major) == Cores{{1, 2}, {1, 3}, {2, 2}, {2, 3}, {3, 2}, {3, 3}});
    CHECK(set.contains({3, 3}));
    CHECK_FALSE(set.contains({0, 2}));
}

TEST_CASE("a set of cores joins full rows and keeps any order") {
    Cores cores = CoreRangeSet(grid).cores();
    CHECK(CoreRangeSet::of(cores) == CoreRangeSet(grid));
    CHECK(CoreRangeSet::of({cores.begin(), cores.begin() + 19}).ranges() ==
          std::vector<CoreRange>{{{0, 0}, {7, 1}}, {{0, 2}, {2, 2}}});
    std::mt19937 random(1);
    for (int round = 0; round < 50; ++round) {
        std::shuffle(cores.begin(), cores.end(), random);
        REQUIRE(CoreRangeSet::of(cores).cores() == cores);
    }
}

TEST_CASE("a set of cores refuses overlaps and impossible ranges") {
    CoreRangeSet set = CoreRange{{0, 2}, {4, 2}};
    CHECK_THROWS_WITH(set.add({{2, 0}, {2, 4}}), says("core (2,2) is given twice"));
    CHECK_THROWS_WITH(set.add({{3, 3}, {2, 3}}), says("ends before it starts"));
    CHECK_THROWS_WITH(set.add({{0, 5}, {4000000000U, 5}}), says("no chip has"));
    CHECK(set.size() == 5);
}

TEST_CASE("work is split into two groups that differ by one unit") {
    const WorkSplit split = split_work_to_cores(grid, 130);
    CHECK(split.group_1.cores() == Cores{{0, 0}, {1, 0}});
    CHECK(split.group_2.size() == 62);
    CHECK(split.units_per_core_1 == 3);
    CHECK(split.units_per_core_2 == 2);
    CHECK(split_work_to_cores(grid, 128).group_2.empty());
    CHECK(split_work_to_cores(grid, 0).shares.empty());
    CHECK_THROWS_WITH(split_work_to_cores({}, 1), says("no cores"));
}

TEST_CASE("each unit of work goes to exactly one core") {
    const std::uint32_t units = GENERATE(1U, 5U, 63U, 64U, 65U, 1000U, 0xffffffffU);
    const WorkSplit split = split_work_to_cores(grid, units);
    CHECK(split.shares.size() == std::min(units, 64U));
    CHECK(split.group_1.size() + split.group_2.size() == split.shares.size());
    std::uint64_t next = 0;
    for (const Share& share : split.shares) {
        REQUIRE(share.first == next);
        REQUIRE(split.group_1.contains(share.core) != split.group_2.contains(share.core));
        REQUIRE(share.count == (split.group_1.contains(share.core) ? split.units_per_core_1 : split.units_per_core_2));
        next += share.count;
    }
    CHECK(next == units);
}

TEST_CASE("a page is a row, or a tile of one padded image") {
    const Paging rows = TensorSpec{{2, 3, 17}}.paging();
    CHECK(rows.pages() == 6);
    CHECK(rows.page_bytes == 34);
    CHECK(detail::page_stride(rows, BufferType::l1, {}) == 48);
    CHECK(detail::page_stride(TensorSpec{{3}}.paging(), BufferType::dram, {Arch::wormhole, {}, {}}) == 32);
    CHECK(detail::page_stride(TensorSpec{{3}}.paging(), BufferType::dram, {Arch::blackhole, {}, {}}) == 64);
    const Paging tiles = TensorSpec{{2, 33, 65}, DataType::bfloat8_b, Layout::tile}.paging();
    CHECK(tiles.rows == 4);
    CHECK(tiles.columns == 3);
    CHECK(tiles.page_bytes == 1088);
    CHECK(TensorSpec{}.paging().bytes() == 2);
}

TEST_CASE("a tensor that no device could hold is refused") {
    CHECK_THROWS_WITH((TensorSpec{{4, 0}}.paging()), says("empty: its shape is [4, 0]"));
    CHECK_THROWS_WITH((TensorSpec{{65536, 32768}}.paging()), says("under 4 GiB"));
    CHECK_THROWS_WITH((TensorSpec{{65536, 65536, 65536, 65536}}.paging()), says("under 4 GiB"));
    CHECK_THROWS_WITH((TensorSpec{{1U << 21U, 1, 1}, DataType::bfloat16, Layout::tile}.paging()), says("under 4 GiB"));
    CHECK_THROWS_WITH((TensorSpec{{32, 32}, DataType::bfloat8_b}.paging()), says("needs the tile layout"));
}

TEST_CASE("shards go to cores in the order of their orientation") {
    const auto cores_of = [](Placement placement, ShardSpec shard) {
        return sharded({4, 24}, placement, std::move(shard)).paging().shard_cores;
    };
    CHECK(cores_of(Placement::height, {grid, 3, 24}) == Cores{{0, 0}, {1, 0}});
    CHECK(cores_of(Placement::width, {grid, 4, 16, Orientation::col_major}) == Cores{{0, 0}, {0, 1}});
    CHECK(cores_of(Placement::block, {grid, 2, 8}) == Cores{{0, 0}, {1, 0}, {2, 0}, {0, 1}, {1, 1}, {2, 1}});
    CHECK(cores_of(Placement::block, {grid, 2, 8, Orientation::col_major}) ==
          Cores{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}});
}

TEST_CASE("shards that cannot hold the tensor are refused with the numbers") {
    const auto page = [](Placement placement, ShardSpec shard, Layout layout = Layout::row_major) {
        return sharded({130, 64}, placement, std::move(shard), layout).paging();
    };
    CHECK_THROWS_WITH(page(Placement::height, {grid, 2, 64}), says("need 65 cores, and it has 64"));
    CHECK_THROWS_WITH(page(Placement::height, {grid, 8, 32}), says("32 wide and the tensor 64"));
    CHECK_THROWS_WITH(page(Placement::width, {grid, 128, 8}), says("128 high and the tensor 130"));
    CHECK_THROWS_WITH(page(Placement::block, {grid, 16, 8}), says("need 8x9 cores, and it has 8x8"));
    CHECK_THROWS_WITH(page(Placement::height, {grid, 0, 64}), says("is empty"));
    CHECK_THROWS_WITH(page(Placement::height, {grid, 48, 64}, Layout::tile), says("whole 32x32 tiles"));
}

TEST_CASE("create_sharded_memory_config finds the smallest shards") {
    const auto sides = [](const MemoryConfig& memory) { return Shape{memory.shard.height, memory.shard.width}; };
    const MemoryConfig uneven = create_sharded_memory_config({13, 13, 128}, grid, Placement::height);
    CHECK(sides(uneven) == Shape{3, 128});
    CHECK(TensorSpec{{13, 13, 128}, DataType::bfloat16, Layout::row_major, uneven}.paging().shard_cores.size() == 57);
    CHECK(sides(create_sharded_memory_config({5, 1000}, grid, Placement::width)) == Shape{5, 16});
    const CoreRange wide{{0, 0}, {3, 1}};
    CHECK(sides(create_sharded_memory_config({256, 256}, wide, Placement::block)) == Shape{128, 64});
    CHECK(sides(create_sharded_memory_config({256, 256}, wide, Placement::block, Orientation::col_major)) ==
          Shape{64, 128});
    CHECK(sides(create_sharded_memory_config({3, 33, 40}, wide, Placement::height, Orientation::row_major,
                                             Layout::tile)) == Shape{32, 64});
    CHECK_THROWS_WITH(create_sharded_memory_config({4, 4}, grid, Placement::interleaved), says("height, width or"));
    CHECK_THROWS_WITH(create_sharded_memory_config({4, 4}, {}, Placement::height), says("at least one core"));
}

TEST_CASE("any shape fits the shards made for it, and comes back from their pages") {
    std::mt19937 random(2);
    const auto up_to = [&](std::uint32_t most) { return static_cast<std::uint32_t>(random() % most) + 1; };
    for (int round = 0; round < 200; ++round) {
        TensorSpec spec{{up_to(3), up_to(70), up_to(100)}, DataType::float32, static_cast<Layout>(up_to(2) - 1)};
        spec.memory = create_sharded_memory_config(spec.shape, CoreRange{{1, 1}, {up_to(7), up_to(7)}},
                                                   static_cast<Placement>(up_to(3)),
                                                   static_cast<Orientation>(up_to(2) - 1), spec.layout);
        INFO(spec);
        const Cores cores = spec.paging().shard_cores;
        REQUIRE(std::set(cores.begin(), cores.end()).size() == cores.size());
        REQUIRE(std::all_of(cores.begin(), cores.end(),
                            [&](CoreCoord core) { return spec.memory.shard.cores.contains(core); }));
        REQUIRE(detail::decode(spec, detail::encode(spec, counting(spec), not_a_number)) == counting(spec));
    }
}

TEST_CASE("a tile is four faces, and its padding is what the caller gave") {
    const TensorSpec spec{{20, 40}, DataType::float32, Layout::tile};
    const std::vector<float> pages = as_floats(detail::encode(spec, counting(spec), -1));
    REQUIRE(pages.size() == 2048);
    CHECK(pages[15] == 15);
    CHECK(pages[16] == 40);
    CHECK(pages[256] == 16);
    CHECK(pages[512] == 16 * 40);
    CHECK(pages[768] == 16 * 40 + 16);
    CHECK(pages[1024] == 32);
    CHECK(std::count(pages.begin(), pages.end(), -1.0F) == 2048 - 20 * 40);
    CHECK_THROWS_WITH(detail::encode(spec, std::vector<float>(3), 0), says("has 800 elements, not 3"));
}

TEST_CASE("bfloat16 rounds to nearest, ties to even") {
    const auto rounded = [](std::uint32_t bits) { return detail::to_bfloat16(std::bit_cast<float>(bits)); };
    CHECK(rounded(0x3f807fff) == 0x3f80);
    CHECK(rounded(0x3f808000) == 0x3f80);
    CHECK(rounded(0x3f818000) == 0x3f82);
    CHECK(rounded(0x3f808001) == 0x3f81);
    CHECK(rounded(0x80000000) == 0x8000);
    CHECK(rounded(0x7f7fffff) == 0x7f80);
    CHECK(std::isnan(detail::from_bfloat16(rounded(0x7f800001))));
    CHECK(std::isnan(detail::from_bfloat16(rounded(0xffffffff))));
}

TEST_CASE("bfloat8_b keeps seven bits under the exponent that 16 elements share") {
    const TensorSpec spec{{1, 20}, DataType::bfloat8_b, Layout::tile};
    std::vector<float> values(20, 0.25F);
    values[0] = 64;
    values[1] = -3;
    values[2] = 127.9F;
    const std::vector<std::byte> page = detail::encode(spec, values, not_a_number);
    CHECK(page[0] == std::byte{127 + 6});
    CHECK(page[64 + 1] == std::byte{0x83});
    const std::vector<float> back = detail::decode(spec, page);
    CHECK(std::vector(back.begin(), back.begin() + 4) == std::vector<float>{64, -3, 127, 0});
    CHECK(back[19] == 0.25F);  // beside padding, which must not take its exponent
}

TEST_CASE("bfloat4_b keeps three bits, with the first of two elements in the low half of a byte") {
    const TensorSpec spec{{1, 4}, DataType::bfloat4_b, Layout::tile};
    const std::vector<std::byte> page = detail::encode(spec, std::vector<float>{4, -3, 7.9F, -0.4F}, not_a_number);
    CHECK(page.size() == 576);
    CHECK(page[0] == std::byte{127 + 2});
    CHECK(page[64] == std::byte{0xb4});
    CHECK(page[65] == std::byte{0x07});
    CHECK(detail::decode(spec, page) == std::vector<float>{4, -3, 7, 0});
}

TEST_CASE("each row of the table of formats belongs to its dtype, and only floats are encoded") {
    const std::vector<float> values{1, -1.5F, 0.25F};
    for (const DataTypeFormat& format : dtype_formats) {
        CHECK(&format_of(format.dtype) == &format);
        const TensorSpec spec{{3}, format.dtype, Layout::tile};
        if (format.is_float) {
            CHECK(detail::decode(spec, detail::encode(spec, values, 0)) == values);
        } else {
            CHECK_THROWS_WITH(detail::encode(spec, values, 0), says(std::string(format.name) + " is written as bytes"));
        }
    }
}
