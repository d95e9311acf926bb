// Launches the fuzzer's program on the emulator: test_fuzz_runner FOLDER.
//
// FOLDER/job.json has the chip, the tensors and the program. A tensor with the file FOLDER/<position> starts with its
// floats. Each other one is written to such a file afterwards. A fault is printed, and the status is then 1.
#include <sluice/host/launch.hpp>
#include <sluice/host/serialise.hpp>
#include <support/device.hpp>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

using namespace sluice;

// Integer tensors take only bytes. Their pages are laid out as float32's are, so this converts each word.
template <class From, class To>
std::vector<std::byte> converted(std::vector<std::byte> pages) {
    for (std::size_t i = 0; i < pages.size(); i += sizeof(From)) {
        From word{};
        std::memcpy(&word, &pages[i], sizeof word);
        const auto other = static_cast<To>(word);
        std::memcpy(&pages[i], &other, sizeof other);
    }
    return pages;
}

TensorSpec as_floats(TensorSpec spec) {
    spec.dtype = spec.dtype == DataType::uint32 ? DataType::float32 : spec.dtype;
    return spec;
}

void fill(Tensor& tensor, const std::vector<float>& values) {
    const std::vector<std::byte> pages = detail::encode(as_floats(tensor.spec()), values, 0);
    tensor.write_pages(tensor.spec().dtype == DataType::uint32 ? converted<float, std::uint32_t>(pages) : pages);
}

std::vector<float> values_of(const Tensor& tensor) {
    const std::vector<std::byte> pages = tensor.read_pages();
    return detail::decode(as_floats(tensor.spec()),
                          tensor.spec().dtype == DataType::uint32 ? converted<std::uint32_t, float>(pages) : pages);
}

}  // namespace

int main(int argc, char** argv) try {
    using detail::deserialise;
    require(argc == 2, "it takes a folder");
    const std::filesystem::path folder = argv[1];
    const nlohmann::json job = nlohmann::json::parse(std::ifstream(folder / "job.json"));
    const Device device = test::fresh_emulator(deserialise<Arch>(job.at("arch")));
    std::vector<Tensor> tensors;
    for (const nlohmann::json& tensor : job.at("tensors")) {
        const TensorSpec spec{deserialise<Shape>(tensor.at(0)), deserialise<DataType>(tensor.at(1)),
                              deserialise<Layout>(tensor.at(2))};
        std::vector<float> values(spec.elements());
        std::ifstream file(folder / std::to_string(tensors.size()), std::ios::binary);
        file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size() * sizeof(float)));
        tensors.emplace_back(device, spec);
        if (file) {
            fill(tensors.back(), values);
        }
    }
    launch(device, deserialise<Program>(job.at("program")), tensors);
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        if (const std::filesystem::path file = folder / std::to_string(i); !std::filesystem::exists(file)) {
            const std::vector<float> values = values_of(tensors[i]);
            std::ofstream(file, std::ios::binary)
                .write(reinterpret_cast<const char*>(values.data()),
                       static_cast<std::streamsize>(values.size() * sizeof(float)));
        }
    }
} catch (const sluice::KernelFault& fault) {
    std::cout << fault.what() << '\n';
    return 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
