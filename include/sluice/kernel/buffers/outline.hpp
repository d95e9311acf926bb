// What the host takes from an op's kernels when it is built. The kernels compile later, and check that it still holds.
#pragma once

#include <sluice/kernel/buffers/declare.hpp>
#include <sluice/kernel/buffers/ranges.hpp>

#include <cstdint>

namespace sluice::detail {

/// The compute config, then the pages, the page size and the properties of each buffer, and each argument's range.
struct Outline {
    std::uint32_t words[1 + 3 * max_buffers + 2 * max_argument_words];
    std::uint32_t size;
};

template <class Kernels>
constexpr Outline outline_of(const typename Kernels::Params& params) {
    const auto digits = [](auto... small) {
        std::uint32_t word = 0;
        ((word = word * 10 + static_cast<std::uint32_t>(small)), ...);
        return word;
    };
    const ComputeConfig config = compute_config_of<Kernels>(params);
    Outline outline{{digits(defers_counts<Kernels>, has_kernel<Kernels, Processor::reader>,
                            has_kernel<Kernels, Processor::compute>, has_kernel<Kernels, Processor::writer>,
                            config.fp32_dest, config.full_sync, config.fidelity, config.approximate)},
                    1};
    const BufferTable table = Kernels::buffers(params).sluice_table();
    for (std::uint32_t i = 0; i < table.count; ++i) {
        const Buffer& buffer = table.at[i];
        outline.words[outline.size++] = buffer.pages;
        outline.words[outline.size++] = buffer.page_bytes;
        outline.words[outline.size++] =
            digits(buffer.dtype, buffer.kind, buffer.is_constant, buffer.is_exact, buffer.is_recycled);
    }
    if constexpr (has_ranges<Kernels>) {
        for (const ValueRange range : ranges_of<Kernels>(params).of) {
            outline.words[outline.size++] = range.low;
            outline.words[outline.size++] = range.high;
        }
    }
    return outline;
}

constexpr bool same_text(const char* a, const char* b) {
    for (; *a != 0 && *a == *b; ++a, ++b) {
    }
    return *a == *b;
}

/// Otherwise the proof would be about other buffers than the host has allocated.
template <class Kernels>
constexpr bool is_as_built(const typename Kernels::Params& params, const char* buffers, const char* arguments,
                           const Outline& built) {
    const Outline now = outline_of<Kernels>(params);
    bool same = now.size == built.size && same_text(buffers, Kernels::sluice_buffer_names) &&
                same_text(arguments, argument_names<Kernels>.text);
    for (std::uint32_t i = 0; i < now.size; ++i) {
        same = same && now.words[i] == built.words[i];
    }
    return same;
}

}  // namespace sluice::detail
