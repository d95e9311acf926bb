// What the Metalium device's tests share.
#pragma once

#include <sluice/host/launch.hpp>
#include <sluice/metalium/metalium.hpp>

#include <support/catch.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

namespace sluice::test {

/// These tests are for a simulator, and leave a card alone.
inline std::filesystem::path chosen_simulator() {
    const std::string folder = detail::environment("SLUICE_SIMULATOR");
    if (folder.empty()) {
        std::cout << "skipped: no simulator is named; use `tools/stack.py run wolfpine`\n" << std::flush;
        std::_Exit(77);
    }
    return folder;
}

/// A temporary folder, with a name that a shell or a search path would get wrong.
class Folder {
public:
    Folder() {
        std::string name = std::filesystem::temp_directory_path() / "it's $a: (folder) XXXXXX";
        REQUIRE(::mkdtemp(name.data()) != nullptr);
        path_ = name;
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

    std::filesystem::path save(const std::string& name, const std::string& text) const {
        std::ofstream(path_ / name) << text;
        return path_ / name;
    }

private:
    std::filesystem::path path_;
};

inline constexpr CoreRange first_core{{0, 0}, {0, 0}};

/// A data-movement kernel whose `kernel_main` is `body`, with `arg(i)` for its run-time arguments.
inline KernelSpec raw_kernel(const std::string& body, Processor processor = Processor::reader) {
    return {.processor = processor,
            .cores = first_core,
            .source =
                "inline uint32_t arg(int i) { return get_arg_val<uint32_t>(i); }\n"
                "inline volatile uint32_t* l1(uint32_t at) { return reinterpret_cast<volatile uint32_t*>(at); }\n"
                "void kernel_main() {\n" +
                body + "\n}"};
}

}  // namespace sluice::test
