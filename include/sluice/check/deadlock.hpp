// Deadlock diagnosis: finds the cause of a stuck run in its wait-for graph.
#pragma once

#include <sluice/check/one_core.hpp>

#include <cstdint>

namespace sluice::detail {

/// Follows the wait-for edges from a blocked kernel to a cycle, or to a kernel that waits for one that has ended.
/// Kernels that merely wait on those are victims, and are not blamed. `blocker(kernel)` gives the kernel that a blocked
/// one waits for, or `no_kernel`. `party(kernel)` is called for each kernel of the cause in turn, and gives its place.
template <class World, class Blocker, class Name>
constexpr Fault deadlock(const World& world, const Flow<World>& run, const Blocker& blocker, const Name& party) {
    std::uint32_t root = 0;
    while (run.has_ended(root)) {
        ++root;
    }
    for (std::uint32_t hop = 0; hop < 2 * world.kernels() && blocker(root) != no_kernel; ++hop) {
        root = blocker(root);
    }
    const std::uint32_t next = blocker(root);
    const std::uint32_t buffer = world.first_buffer(root) + run.step_of(root).buffer;
    Fault fault{next == no_kernel ? Problem::never_freed : (next == root ? Problem::waits_for_itself : Problem::cycle)};
    fault.numbers[0] = run.now.levels[buffer].fill;
    fault.numbers[1] = world.capacity(buffer);
    std::uint32_t kernel = root;
    for (std::uint32_t i = 0; i == 0 || (kernel != root && kernel != no_kernel); ++i) {
        const Party place = party(kernel);
        if (i < max_parties) {
            fault.parties[i] = place;
        }
        kernel = blocker(kernel);
    }
    return fault;
}

}  // namespace sluice::detail
