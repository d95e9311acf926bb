// A launch for people to look at: as a description, a graph and a timeline.
#pragma once

#include <sluice/emulator/noc/regions.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <ostream>
#include <set>
#include <string>
#include <vector>

namespace sluice::detail::emu {

/// What all threads noted, put together.
struct Record {
    LaunchStats stats;
    std::vector<Event> events;
    std::set<Flow> flows;

    void add(const Ledger& ledger) {
        stats.dram_bytes_read += ledger.stats.dram_bytes_read;
        stats.dram_bytes_written += ledger.stats.dram_bytes_written;
        stats.noc_bytes_read += ledger.stats.noc_bytes_read;
        stats.noc_bytes_written += ledger.stats.noc_bytes_written;
        stats.busy_cores += ledger.stats.busy_cores;
        events.insert(events.end(), ledger.events.begin(), ledger.events.end());
        flows.insert(ledger.flows.begin(), ledger.flows.end());
    }

    /// The kernels that did `kind` to `thing`.
    std::string who(Flow::Kind kind, std::size_t thing) const {
        std::string names;
        for (const Flow& flow : flows) {
            if (flow.kind == kind && flow.thing == thing) {
                names += concat(names.empty() ? "" : " and ", name_of(flow.processor));
            }
        }
        return names.empty() ? "nobody" : names;
    }
};

inline std::string short_name(const CircularBufferSpec& buffer) {
    return buffer.name.empty() ? concat("CB ", buffer.index) : buffer.name;
}

inline std::string title_of(const Program& program) { return program.name.empty() ? "program" : program.name; }

inline void explain(std::ostream& out, const Launch& launch, const Record& record) {
    const Program& program = launch.plan.program;
    const Memory& memory = launch.memory;
    out << title_of(program) << (launch.plan.chip ? ", a " : " on ") << name_of(memory.chip.arch) << ": "
        << launch.plan.active.size() << " of " << memory.cores() << " cores, " << record.stats.busy_cores << " busy\n";
    const bool is_own = launch.plan.firmware.knows_tensors;
    std::set<std::string> named;
    for (const KernelSpec& kernel : program.kernels) {
        // Compute's three threads are one kernel to its author.
        const std::string line =
            concat("  ", name_of(kernel.processor), is_own ? "" : " " + kernel.file.string(), " on ", kernel.cores);
        if (!named.insert(line).second) {
            continue;
        }
        out << line;
        if (kernel.processor == Processor::compute) {
            constexpr std::array fidelities{"LoFi", "HiFi2", "HiFi3", "HiFi4"};
            out << ", DEST of " << kernel.compute.dest_tiles() << (kernel.compute.fp32_dest ? " float32" : " 16-bit")
                << " tiles, " << fidelities[static_cast<std::size_t>(kernel.compute.fidelity)];
        }
        out << '\n';
    }
    for (std::size_t i = 0; i < launch.tensors.size(); ++i) {
        out << "  tensor " << i << ": " << launch.tensor(i).spec() << '\n';
    }
    for (std::size_t i = 0; i < program.buffers.size(); ++i) {
        const CircularBufferSpec& buffer = program.buffers[i];
        out << "  " << label_of(buffer) << ": " << buffer.pages << " x " << buffer.page_bytes << " B of "
            << (is_own ? name_of(buffer.dtype) : launch.plan.format_names[i]) << ", "
            << record.who(Flow::Kind::pushes, i) << " -> " << record.who(Flow::Kind::pops, i)
            << (buffer.constant ? ", constant" : "") << (buffer.tensor ? concat(", on tensor ", *buffer.tensor) : "")
            << '\n';
    }
    const Range space = memory.l1_tensors.space();
    out << "  L1 of a core: " << std::max(launch.plan.buffers_end, space.begin) - space.begin << " B of CBs"
        << (is_own ? concat(" and ", space.end - memory.l1_tensors.lowest(), " B of tensors") : "") << ", out of "
        << memory.chip.l1_bytes << " B\n"
        << "  NoC: " << record.stats.noc_bytes_read << " B read, " << record.stats.noc_bytes_written << " B written\n"
        << "  DRAM: " << record.stats.dram_bytes_read << " B read, " << record.stats.dram_bytes_written
        << " B written\n";
}

/// The names of the nodes start with `prefix`.
inline void draw_parts(std::ostream& out, const Launch& launch, const Record& record, const std::string& prefix) {
    const Program& program = launch.plan.program;
    for (const KernelSpec& kernel : program.kernels) {
        out << "  " << prefix << name_of(kernel.processor)
            << " [shape=box, style=\"rounded,filled\", fillcolor=\"#d6e6f7\""
            << (prefix.empty() ? "" : concat(", label=", std::quoted(kernel.file.string()))) << "];\n";
    }
    for (std::size_t i = 0; i < launch.tensors.size(); ++i) {
        const TensorSpec& spec = launch.tensor(i).spec();
        out << "  tensor" << i << " [shape=cylinder, label="
            << std::quoted(concat("tensor ", i, '\n', shape_text(spec.shape), '\n', name_of(spec.memory.buffer_type)))
            << "];\n";
    }
    for (std::size_t i = 0; i < program.buffers.size(); ++i) {
        const CircularBufferSpec& buffer = program.buffers[i];
        out << "  " << prefix << "cb" << i << " [shape=box, style=filled, fillcolor=\"#fdf0d0\", label="
            << std::quoted(concat(short_name(buffer), '\n', buffer.pages, " x ", buffer.page_bytes, " B")) << "];\n";
        if (buffer.tensor) {
            out << "  cb" << i << " -> tensor" << *buffer.tensor << " [style=dashed, dir=none];\n";
        }
    }
    for (const Flow& flow : record.flows) {
        const bool of_buffer = flow.kind == Flow::Kind::pushes || flow.kind == Flow::Kind::pops;
        const bool outward = flow.kind == Flow::Kind::pushes || flow.kind == Flow::Kind::writes;
        const std::string thing = concat(prefix, of_buffer ? "cb" : "tensor", flow.thing);
        const std::string kernel = prefix + name_of(flow.processor);
        // A CB from a kernel to itself stands beside it.
        const bool loops =
            of_buffer && record.who(Flow::Kind::pushes, flow.thing) == record.who(Flow::Kind::pops, flow.thing);
        if (loops && outward) {
            out << "  { rank=same; " << kernel << " -> " << thing << " [dir=both]; }\n";
        } else if (!loops) {
            out << "  " << (outward ? kernel : thing) << " -> " << (outward ? thing : kernel) << ";\n";
        }
    }
}

inline constexpr const char* graph_style = "  rankdir=LR;\n  node [fontname=Helvetica, fontsize=11];\n";

inline void draw(std::ostream& out, const Launch& launch, const Record& record) {
    out << "digraph " << std::quoted(title_of(launch.plan.program)) << " {\n" << graph_style;
    draw_parts(out, launch, record, "");
    out << "}\n";
}

inline std::string why_it_stopped(const Event& event) {
    switch (event.status) {
        case Status::reserving: return "until " + short_name(*event.buffer) + " is full";
        case Status::waiting: return "until it needs " + short_name(*event.buffer);
        case Status::yielding:
        case Status::watching: return "until a semaphore";
        case Status::stalled: return "until it needs another compute thread";
        case Status::polling: return "until it polls";
        default: return "to its end";
    }
}

inline constexpr const char* timeline_opening = "{\"traceEvents\":[\n";
inline constexpr const char* timeline_closing = "\n]}\n";

/// Chrome's trace format: a process for each core, a thread for each kernel and a counter for each CB.
class Timeline {
public:
    /// `start` is when the launch began, in nanoseconds.
    void add(std::ostream& out, const Launch& launch, const Record& record, u64 start) {
        const std::string chip = launch.plan.chip ? concat("chip ", *launch.plan.chip, ", ") : "";
        const u32 first = launch.plan.chip.value_or(0) * launch.memory.cores();
        for (const u32 core : launch.plan.active) {
            if (named_.emplace(first + core, most_kernels).second) {
                emit(out, "M", "process_name", first + core, {},
                     with("name", concat(chip, "core ", launch.memory.coord_of(core))));
            }
            for (u32 role = 0; role < most_kernels; ++role) {
                if (launch.plan.cores[core].kernels[role].spec != nullptr &&
                    named_.emplace(first + core, role).second) {
                    emit(out, "M", "thread_name", first + core, role,
                         with("name", launch.plan.firmware.roles[role].name));
                }
            }
        }
        for (const Event& event : record.events) {
            const bool is_level = event.status == Status::absent;
            nlohmann::json fields = is_level ? with("pages", event.level) : with("line", concat(event.site));
            fields["ts"] = static_cast<double>(start + event.begin) / 1000;
            if (!is_level) {
                fields["dur"] = static_cast<double>(event.end - event.begin) / 1000;
                fields["cat"] = title_of(launch.plan.program);
            }
            emit(out, is_level ? "C" : "X", is_level ? short_name(*event.buffer) : why_it_stopped(event),
                 first + event.core, event.role, std::move(fields));
        }
    }

private:
    static nlohmann::json with(const char* key, nlohmann::json value) {
        nlohmann::json event;
        event["args"][key] = std::move(value);
        return event;
    }

    void emit(std::ostream& out, const char* phase, const std::string& name, u32 core, u32 role, nlohmann::json event) {
        event["ph"] = phase;
        event["name"] = name;
        event["pid"] = core + 1;
        event["tid"] = (core + 1) * 10 + role;
        out << std::exchange(separator_, ",\n") << event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }

    const char* separator_ = "";
    std::set<std::pair<u32, u32>> named_;
};

inline void write_timeline(std::ostream& out, const Launch& launch, const Record& record) {
    Timeline().add(out << timeline_opening, launch, record, 0);
    out << timeline_closing;
}

inline void save(const std::filesystem::path& file, void (*contents)(std::ostream&, const Launch&, const Record&),
                 const Launch& launch, const Record& record) {
    if (file.empty()) {
        return;
    }
    std::ofstream out(file);
    contents(out, launch, record);
    out.close();
    require(out.good(), "cannot write ", file);
}

}  // namespace sluice::detail::emu
