// The form in which a program travels to the Metalium worker and to Python.
#include <support/catch.hpp>

#include <sluice/host/describe.hpp>
#include <sluice/host/serialise.hpp>

#include <array>

using namespace sluice;
using Json = nlohmann::json;

namespace {

struct Older {
    std::vector<SemaphoreSpec> semaphores;
};

struct Newer {
    std::vector<SemaphoreSpec> semaphores;
    std::optional<std::array<float, 2>> range;
    std::map<std::string, Layout> layouts;
};

template <class To, class From>
To sent(const From& value) {
    return detail::deserialise<To>(Json::from_msgpack(Json::to_msgpack(detail::serialise(value))));
}

}  // namespace

TEST_CASE("a program arrives as it was sent") {
    const CoreRangeSet cores = CoreRangeSet::of({{3, 1}, {0, 0}, {1, 0}});
    Argument address = Argument::address_of(2);
    address.value = 0xFFFFFFFF;
    const KernelSpec kernel{.processor = Processor::writer,
                            .cores = cores,
                            .source = "text",
                            .compile_args = {1, 2},
                            .defines = {{"A", "1"}},
                            .include_dirs = {"/not \xFF UTF-8", "relative"},
                            .args = {{{3, 1}, {7, address}}},
                            .compute = {.full_sync = true, .fidelity = Fidelity::hifi2}};
    const CircularBufferSpec buffer{5, "in", cores, DataType::uint32, 64, 2, true, false, 0};
    const auto program = sent<Program>(Program{"name", {kernel}, {buffer, {}}, {{cores, 9}}});

    const KernelSpec& arrived = program.kernels.at(0);
    CHECK(program.name == "name");
    CHECK(arrived.processor == Processor::writer);
    CHECK(arrived.cores == cores);
    CHECK(arrived.file.empty());
    CHECK(arrived.source == kernel.source);
    CHECK(arrived.compile_args == kernel.compile_args);
    CHECK(arrived.defines == kernel.defines);
    CHECK(arrived.include_dirs == std::vector{kernel.include_dirs[0], std::filesystem::absolute("relative")});
    CHECK(arrived.args == kernel.args);
    CHECK(detail::describe(arrived.compute) == detail::describe(kernel.compute));
    CHECK(detail::describe(program.buffers) == detail::describe(std::vector{buffer, CircularBufferSpec{}}));
    CHECK(program.semaphores.at(0).initial_value == 9);
}

TEST_CASE("a new field travels with no further code, and a side that lacks it notices") {
    const Newer newer{{}, {{0.5F, 2}}, {{"in", Layout::tile}}};
    CHECK(detail::serialise(newer).dump() == R"({"layouts":{"in":"tile"},"range":[0.5,2.0],"semaphores":[]})");
    CHECK(sent<Newer>(newer).range == newer.range);
    CHECK(sent<Newer>(newer).layouts == newer.layouts);
    CHECK_THROWS_WITH(sent<Older>(newer), test::says("different versions"));
}
