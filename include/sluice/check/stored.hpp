// Serialises a recorded trace at compile time, as bytes with no pointer in them. The host reads them back from an
// object file for the proof of a launch: see host/proof/trace_compiler.hpp.
#pragma once

#include <sluice/check/verdict.hpp>
#include <sluice/kernel/buffers/outline.hpp>

#include <cstdint>

namespace sluice::detail {

/// A trace in which indices into a string table replace the pointers to file names.
struct StoredTrace {
    static constexpr std::uint32_t max_files = 16;
    static constexpr std::uint32_t max_path = 1024;

    /// What the host looks for. It also shows that both sides have the same layout.
    struct Marker {
        char text[16] = {'s', 'l', 'u', 'i', 'c', 'e', 1, 't', 'r', 'a', 'c', 'e', 2, 3, 4, 5};
        std::uint64_t trace_bytes = sizeof(Trace);
    };

    Marker marker = {};
    Trace trace = {};  ///< No step has a file.
    std::uint8_t file_of[max_steps] =
        {};  ///< Each step's place in `files`. The last is empty, for all that do not fit.
    char files[max_files + 1][max_path] = {};
};

template <class Kernels, const typename Kernels::Params& Params>
constexpr StoredTrace stored_trace() {
    Recording recording;
    if constexpr (!fault_of<Kernels, Params>) {
        record<Kernels, Params, Proving>(recording, {0});
    }
    StoredTrace stored{{}, recording.trace};
    for (std::uint32_t i = 0; i < stored.trace.size; ++i) {
        const char* const path = stored.trace.steps[i].file;
        std::uint8_t file = 0;
        while (file < StoredTrace::max_files && stored.files[file][0] != 0 && !same_text(stored.files[file], path)) {
            ++file;
        }
        const bool is_new = file < StoredTrace::max_files && stored.files[file][0] == 0;
        for (std::uint32_t at = 0; is_new && at + 1 < StoredTrace::max_path && path[at] != 0; ++at) {
            stored.files[file][at] = path[at];
        }
        stored.file_of[i] = file;
        stored.trace.steps[i].file = nullptr;
    }
    return stored;
}

}  // namespace sluice::detail
