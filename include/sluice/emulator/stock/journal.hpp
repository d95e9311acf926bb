// The description, the graph and the timeline of a whole run, which has many launches.
#pragma once

#include <sluice/emulator/reports/observe.hpp>

#include <chrono>
#include <fstream>
#include <set>
#include <string>

namespace sluice::detail::emu::stock {

/// A file that is whole after each addition, so that it also serves a run that crashes.
class GrowingFile {
public:
    GrowingFile(const std::filesystem::path& path, const std::string& opening, const char* closing)
        : path_(path), closing_(closing) {
        if (!path.empty()) {
            file_.open(path);
            add([&](std::ostream& out) { out << opening; });
        }
    }

    template <class Write>
    void add(const Write& write) {
        if (!path_.empty()) {
            write(file_);
            const std::streampos end = file_.tellp();
            require((file_ << closing_ << std::flush).seekp(end).good(), "cannot write ", path_);
        }
    }

private:
    std::filesystem::path path_;
    const char* closing_;
    std::ofstream file_;
};

class Journal {
public:
    explicit Journal(const EmulatorOptions& options)
        : options_(options),
          graph_(options.graph, concat("digraph run {\n", graph_style), "}\n"),
          trace_(options.trace, timeline_opening, timeline_closing) {}

    /// Whether `plan` is to be described or drawn, which happens once for each set of kernels.
    bool is_new(const Plan& plan) {
        std::set<const Module*> kernels;
        if (options_.explain == nullptr && options_.graph.empty()) {
            return false;
        }
        for (const u32 core : plan.active) {
            for (const KernelPlan& kernel : plan.cores[core].kernels) {
                kernels.insert(kernel.module);
            }
        }
        return seen_.insert(kernels).second;
    }

    void add(const Launch& launch, const Record& record, bool is_new) {
        if (is_new && options_.explain != nullptr) {
            explain(*options_.explain, launch, record);
        }
        if (is_new) {
            graph_.add([&](std::ostream& out) {
                out << "  subgraph cluster" << seen_.size()
                    << " {\n  label=" << std::quoted(title_of(launch.plan.program)) << ";\n";
                draw_parts(out, launch, record, concat('p', seen_.size(), '_'));
                out << "  }\n";
            });
        }
        // No viewer opens more.
        constexpr std::size_t most_events = 1'000'000;
        if (events_ < most_events) {
            trace_.add([&](std::ostream& out) { timeline_.add(out, launch, record, elapsed_); });
            events_ += record.events.size();
            elapsed_ += launch.now();
        }
    }

private:
    const EmulatorOptions& options_;
    GrowingFile graph_;
    GrowingFile trace_;
    Timeline timeline_;
    std::set<std::set<const Module*>> seen_;
    std::size_t events_ = 0;
    u64 elapsed_ = 0;  ///< In launches alone, so that the timeline has no gaps for compiling.
};

}  // namespace sluice::detail::emu::stock
