// What must hold of a buffer that lies on a tensor's shard.
#pragma once

#include <sluice/host/plan.hpp>
#include <sluice/kernel/buffers/buffer.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sluice::detail {

/// A buffer that lies on a shard must take its bytes for what they are. Returns whether it covers only their start.
inline bool check_on_shard(const Buffer& buffer, const Operand& tensor) {
    const TensorSpec& spec = tensor.spec();
    const Paging paging = spec.paging();
    if (buffer.feeds_compute()) {
        const bool tiles = buffer.kind == Buffer::Kind::tiles;
        require(buffer.dtype == spec.dtype && tiles == (spec.layout == Layout::tile), "sluice [",
                name_of(buffer.dtype == spec.dtype ? Rule::layout : Rule::page_unit), "]: a buffer of ",
                name_of(buffer.dtype), tiles ? " tiles" : " rows", " cannot lie on ", tensor,
                "; give it the tensor's dtype and layout");
        require(tiles || paging.page_width % tile_side == 0, "sluice [", name_of(Rule::page_unit),
                "]: a row-major buffer cannot lie on ", tensor, ", whose shards are not a whole number of tiles wide");
    } else if (buffer.kind == Buffer::Kind::sticks) {
        const std::uint32_t stride = round_up(paging.page_bytes, Chip::l1_alignment);
        require(buffer.page_bytes == stride, "sluice [", name_of(Rule::page_unit), "]: sticks of ", buffer.page_bytes,
                " bytes cannot lie on ", tensor, ", whose pages are ", stride, " bytes apart");
    }
    return std::uint64_t{buffer.pages} * buffer.page_bytes < shard_bytes(paging);
}

/// Tells the checker which buffers may not wrap, and the arguments to check that for: see `PartialShards`.
inline std::string partial_shards_source(std::uint64_t buffers, const std::map<CoreCoord, std::vector<Argument>>& cores,
                                         std::uint32_t words) {
    if (buffers == 0 || cores.empty()) {
        return "";
    }
    std::string rows;
    for (const auto& entry : cores) {
        rows += '{';
        for (std::uint32_t i = 0; i < words; ++i) {
            rows += std::to_string(entry.second[i].value) + ',';
        }
        rows += "},";
    }
    return concat("template <> struct sluice::detail::PartialShards<SluiceKernels> {\n",
                  "static constexpr std::uint64_t buffers = ", buffers, "ULL;\n",
                  "static constexpr std::uint32_t arguments[][", words, "] = {", rows, "};\n};\n");
}

}  // namespace sluice::detail
