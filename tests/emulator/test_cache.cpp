// The kernel cache on disk. Every path here holds spaces, quotes, `$` and `#`.
#include "support.hpp"

#include <sluice/host/include_dir.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

namespace sluice::test {
namespace {

namespace fs = std::filesystem;

/// A kernel that prints the number in its header, and a compiler that notes each of its runs.
class Project {
public:
    Project() {
        fs::create_directories(folder / "first");
        fs::create_directories(folder / "second");
        std::ofstream(folder / "my kernel.cpp") << "#include \"api/debug/dprint.h\"\n#include \"number.h\"\n"
                                                   "void kernel_main() { DPRINT(\"{} {}\", number, TEXT); }\n";
        set_number(1);
        set_compiler("");
    }

    void set_number(int number, const char* where = "second/number.h") const {
        std::ofstream(folder / where) << "constexpr int number = " << number << ";\n";
    }

    /// `after` is shell text that runs when the compiler has ended.
    void set_compiler(const std::string& after) const {
        std::ofstream(folder / "after") << after << '\n';
        if (!fs::exists(folder / "cxx")) {
            std::ofstream(folder / "cxx") << "#!/bin/sh\nhere=$(dirname \"$0\")\nprintf x >>\"$here/runs\"\n"
                                             "${SLUICE_CXX:-c++} \"$@\" || exit\n. \"$here/after\"\n";
            fs::permissions(folder / "cxx", fs::perms::owner_all);
        }
    }

    std::string run(const KernelSpec& spec, const std::function<bool()>& interrupted = {}) const {
        std::ostringstream printed;
        const Device device = open_emulator(
            {.compiler = folder / "cxx", .cache_dir = folder / "cache", .interrupted = interrupted, .print = &printed});
        launch(device, {.kernels = {spec}});
        return printed.str();
    }

    std::string run(const std::function<bool()>& interrupted = {}) const {
        KernelSpec spec = kernel(Processor::reader, folder / "my kernel.cpp");
        spec.include_dirs = {folder / "first", folder / "second"};
        spec.defines = {{"TEXT", "\"$(x); 'y'\""}};
        return run(spec, interrupted);
    }

    std::size_t compilations() const { return text_of(folder / "runs").size(); }

    fs::path entry() const {
        return *std::find_if(fs::directory_iterator(folder / "cache"), fs::directory_iterator(),
                             [](const auto& file) { return file.path().extension() == ".kernel"; });
    }

    Folder folder;
};

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
/// A variable of the environment, for as long as this lives.
class Setting {
public:
    Setting(const char* name, const std::string& value) : name_(name) {
        if (const char* earlier = std::getenv(name)) {
            earlier_ = earlier;
        }
        setenv(name, value.c_str(), 1);
    }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() { earlier_ ? setenv(name_, earlier_->c_str(), 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> earlier_;
};
// NOLINTEND(concurrency-mt-unsafe)

std::string printing(int number) { return detail::concat("(0,0) reader: ", number, " $(x); 'y'\n"); }

TEST_CASE("a kernel compiles once, and again when a header changes") {
    const Project project;
    CHECK(project.run() == printing(1));
    CHECK(project.run() == printing(1));
    CHECK(project.compilations() == 1);

    const auto written = fs::last_write_time(project.folder / "second/number.h");
    project.set_number(2);
    fs::last_write_time(project.folder / "second/number.h", written);
    CHECK(project.run() == printing(2));

    project.set_number(3, "first/number.h");
    CHECK(project.run() == printing(3));
    project.set_number(4, "number.h");
    CHECK(project.run() == printing(4));
    CHECK(project.run() == printing(4));
    CHECK(project.compilations() == 4);
}

TEST_CASE("a header that changes during the compilation is not served stale") {
    const Project project;
    project.set_compiler("echo 'constexpr int number = 2;' >\"$here/second/number.h\"");
    CHECK(project.run() == printing(1));
    project.set_compiler("");
    CHECK(project.run() == printing(2));
}

TEST_CASE("a damaged entry heals") {
    const Project project;
    project.run();
    std::string flipped = text_of(project.entry());
    flipped[flipped.size() / 2] ^= 1;
    std::size_t expected = 1;
    for (const std::string& damage : {flipped, flipped.substr(0, 100), std::string()}) {
        std::ofstream(project.entry(), std::ios::binary) << damage;
        CHECK(project.run() == printing(1));
        CHECK(project.run() == printing(1));
        CHECK(project.compilations() == ++expected);
    }
}

TEST_CASE("a killed or interrupted compilation leaves nothing behind") {
    const Project project;
    project.set_compiler("kill -9 $$");
    CHECK_THROWS_WITH(project.run(), says("the compiler was killed"));
    project.set_compiler("sleep 100");
    CHECK_THROWS_WITH(project.run([] { return true; }), "interrupted");
    CHECK(fs::is_empty(project.folder / "cache/building"));

    // This is what a process leaves when it is killed itself.
    const fs::path left = project.folder / "cache/building/abcdef";
    fs::create_directory(left);
    fs::last_write_time(left, fs::last_write_time(left) - std::chrono::hours(2));
    project.set_compiler("");
    CHECK(project.run() == printing(1));
    CHECK(!fs::exists(left));
}

TEST_CASE("a cache that is deleted during a compilation costs only time") {
    const Project project;
    project.set_compiler("rm -r \"$here/cache\"; : >\"$here/after\"");
    CHECK(project.run() == printing(1));
    CHECK(project.compilations() == 2);

    fs::remove_all(project.folder / "cache");
    project.set_compiler("rm -r \"$here/cache\"");
    CHECK_THROWS_WITH(project.run(), says("deleted again and again") && !says("\n"));
}

TEST_CASE("a compiler that fails in silence is named, with how it ended") {
    const Project project;
    project.set_compiler("exit 3");
    CHECK_THROWS_WITH(project.run(), says("ended with status 3 and printed nothing") && says("cxx"));
    project.set_compiler("rm \"$here\"/cache/building/*/object");
    CHECK_THROWS_WITH(project.run(), says("ended with status 0, wrote no output file"));
}

TEST_CASE("a full disk is not blamed on the kernel") {
    const Project project;
    project.set_compiler("ln -s /dev/full \"$(echo \"$here\"/cache/building/*)/probe\"; exit 1");
    CHECK_THROWS_AS(project.run(), DeviceError);
    CHECK_THROWS_WITH(project.run(), says("No space left on device") && says("SLUICE_CACHE_DIR"));
}

TEST_CASE("Sluice's headers are precompiled, and then never served stale or damaged") {
    const Project project;
    fs::copy(include_dir(), project.folder / "include", fs::copy_options::recursive);
    const auto set_number = [&](int number) {
        std::ofstream(project.folder / "include/sluice/check/entry.hpp")
            << "#pragma once\n#include \"api/debug/dprint.h\"\n#define SLUICE_KERNEL(kernels, text) "
            << "void kernel_main() { DPRINT(\"" << number << " {}\", text); }\n";
    };
    const Setting moved("SLUICE_INCLUDE_DIR", project.folder / "include");
    std::uint32_t shape = 0;
    const auto run = [&] {
        return project.run(kernel(Processor::reader,
                                  "#include <sluice/check/entry.hpp>\nSLUICE_KERNEL(SluiceKernels, \"$(x); 'y'\")", {},
                                  {shape}));
    };
    set_number(1);
    for (shape = 1; shape <= 3; ++shape) {
        CHECK(run() == printing(1));
    }
    CHECK(project.compilations() == 4);

    const fs::path header = *fs::directory_iterator(project.folder / "cache/headers");
    fs::resize_file(header, fs::file_size(header) / 2);
    CHECK(run() == printing(1));
    CHECK(project.compilations() == 6);

    set_number(2);
    for (shape = 2; shape <= 5; ++shape) {
        CHECK(run() == printing(2));
    }
}

// ThreadSanitizer lets no thread start in a child of a process that has threads.
TEST_CASE("processes share a cache", "[fork]") {
    const Project project;
    std::vector<pid_t> children;
    for (int i = 0; i < 3; ++i) {
        children.push_back(fork());
        if (children.back() == 0) {
            _exit(project.run() == printing(1) && project.run() == printing(1) ? 0 : 1);
        }
    }
    for (const pid_t child : children) {
        int status = -1;
        waitpid(child, &status, 0);
        CHECK(status == 0);
    }
    const std::size_t compilations = project.compilations();
    CHECK(compilations <= 3);
    CHECK(project.run() == printing(1));
    CHECK(project.compilations() == compilations);
}

TEST_CASE("a missing compiler or an unusable cache is one clear line") {
    CHECK_THROWS_WITH(open_emulator({.compiler = "no-such-c++"}), says("no \"no-such-c++\"") && !says("\n"));
    const Project project;
    std::ofstream(project.folder / "cache") << "a file";
    CHECK_THROWS_WITH(project.run(), says("SLUICE_CACHE_DIR") && !says("\n"));
}

}  // namespace
}  // namespace sluice::test
