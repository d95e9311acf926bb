// to_memory_config: the same tensor in another place.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/layout/transfer.hpp>

#include <cstdint>

namespace sluice {

struct ToMemoryConfig {
    static constexpr const char* name = "to_memory_config";
    static constexpr const char* doc = R"(Copies a tensor, bit for bit, to the place that `memory_config` gives.

>>> tensor = sluice.Tensor(np.ones((6, 8)))
>>> sharded = sluice.to_memory_config(tensor, sluice.MemoryConfig("height", cores=(2, 1)))
>>> sharded.memory_config.shard_shape
(3, 8)
)";

    Operand input;

    void plan(Plan& plan) const { ops::layout::add_copy_of(plan, input, input.spec().dtype, input.spec().layout); }
};

/// At most `cores` cores share the work; zero means all.
inline Tensor to_memory_config(const Tensor& input, const MemoryConfig& memory_config, std::uint32_t cores = 0) {
    return run(ToMemoryConfig{input}, {memory_config, cores});
}

}  // namespace sluice
