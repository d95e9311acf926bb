// Turns a place in a kernel into a file and a line.
//
// Sluice's own kernel API passes the caller's line with each call. tt-metal's does not, so there a site is a recorded
// call stack, which addr2line reads from the kernel's debug information if a report needs it.
#pragma once

#include <sluice/emulator/core/abi.hpp>
#include <sluice/emulator/system.hpp>
#include <sluice/host/process.hpp>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <ios>
#include <map>
#include <memory>
#include <mutex>
#include <ostream>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace sluice::detail::emu {

/// The call stacks that kernels have made calls from, for as long as the process lives.
class CallStacks {
public:
    static CallStacks& all() {
        static auto* const stacks = new CallStacks;  // reports are still written while the process exits
        return *stacks;
    }

    /// A call stack with no line of the kernel's author's.
    static constexpr const char* library_line = "a line of the kernel API's";

    static bool holds(Site site) { return site.file == &marker; }

    /// `places` are addresses in the shared object `object`, the innermost first.
    Site add(const std::shared_ptr<const std::string>& object, const std::vector<u32>& places) {
        const std::scoped_lock lock(mutex_);
        const auto [found, is_new] = numbers_.try_emplace({object.get(), places}, static_cast<u32>(stacks_.size()));
        if (is_new) {
            stacks_.push_back({object, places, ""});
        }
        return {&marker, found->second};
    }

    std::string describe(Site site) {
        const std::scoped_lock lock(mutex_);
        Stack& stack = stacks_[site.line];
        if (stack.text.empty()) {
            stack.text = authors_lines(all_lines(stack));
        }
        return stack.text;
    }

private:
    struct Stack {
        std::shared_ptr<const std::string> object;
        std::vector<u32> places;
        std::string text;
    };

    /// A line for each call, inlined ones included.
    static std::string all_lines(const Stack& stack) try {
        const MemoryFile object("sluice-kernel", *stack.object);
        const MemoryFile output("sluice-lines", "");
        std::vector<std::string> command{"addr2line", "--inlines", "--exe=/proc/self/fd/3"};
        for (const u32 place : stack.places) {
            command.push_back(concat(std::hex, place));
        }
        Process process(command, {{STDOUT_FILENO, output.descriptor()}, {3, object.descriptor()}});
        while (!process.ended()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        return read_file(output.path());
    } catch (const std::exception&) {
        return "";
    }

    /// The innermost line of the kernel's own file, and the innermost outside the kernel API if that is another.
    static std::string authors_lines(const std::string& all) {
        std::vector<std::pair<std::string, std::string>> found;
        std::istringstream lines(all);
        for (std::string line; std::getline(lines, line);) {
            line = line.substr(0, line.find(" (discriminator"));
            const std::string file = line.substr(0, line.rfind(':'));
            const auto libraries = {"/tt_metal/hw/",   "/tt_metal/tt-llk/", "/sluice/emulator/",
                                    "/sluice/kernel/", "/sluice/check/",    "/include/c++/"};
            if (!file.starts_with("??") && std::ranges::none_of(libraries, [&](const char* folder) {
                    return file.find(folder) != std::string::npos;
                })) {
                std::error_code code;
                const std::filesystem::path real = std::filesystem::canonical(file, code);
                const std::string name = std::filesystem::path(file).filename();  // a source given as text is <reader>
                found.emplace_back(name.starts_with('<') ? name
                                   : code                ? file
                                                         : real.string(),
                                   line.substr(file.size()));
            }
        }
        if (found.empty()) {
            return all.empty() ? "a line that addr2line (from binutils) would have named" : library_line;
        }
        const auto own = std::ranges::find(found, found.back().first, &decltype(found)::value_type::first);
        const std::string innermost =
            std::filesystem::path(found.front().first).filename().string() + found.front().second;
        return own->first + own->second + (own == found.begin() ? "" : concat(" (in ", innermost, ')'));
    }

    static constexpr char marker = '\0';

    std::mutex mutex_;
    std::map<std::pair<const std::string*, std::vector<u32>>, u32> numbers_;
    std::deque<Stack> stacks_;
};

inline std::ostream& operator<<(std::ostream& out, Site site) {
    if (CallStacks::holds(site)) {
        return out << CallStacks::all().describe(site);
    }
    return site.file == nullptr ? out << "its start" : out << site.file << ':' << site.line;
}

}  // namespace sluice::detail::emu
