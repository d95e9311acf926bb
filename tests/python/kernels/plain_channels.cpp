// What tests/ops/channel_probes_kernels.hpp does, as one plain kernel.
#include <sluice/kernel.hpp>

#include <cstdint>
#include <type_traits>

namespace plain {

SLUICE_USING_NAMES;

constexpr std::uint32_t kind = get_compile_time_arg_val(0);
constexpr std::uint32_t pages = get_compile_time_arg_val(1), slots = get_compile_time_arg_val(2);
constexpr std::uint32_t own = 0, got = 1, bytes = 2048;
using Chosen = std::conditional_t<kind == 0, Multicast, std::conditional_t<kind == 1, Link, Gather>>;
constexpr TensorMap input_map = TensorMap::in_dram(Layout::tile, pages* tile_side);
constexpr TensorMap output_map = TensorMap::in_dram(Layout::tile, pages* slots* tile_side);

template <class Kind>
void pass(const Channel<Kind>& channel) {
    if (!channel.receives()) {
        if (channel.sends()) {
            send(channel, own, pages);
        }
        produce(got, pages * slots, [](auto address) { l1::start_zeroing(address, pages * slots * bytes); });
    } else if constexpr (std::is_same_v<Kind, Gather>) {
        channel.sends() ? gather(channel, own, got, pages, slots) : receive(channel, got, pages, slots);
    } else if constexpr (std::is_same_v<Kind, Link>) {
        channel.sends() ? shift(channel, own, got, pages) : receive(channel, got, pages);
    } else {
        multicast(channel, own, got, pages);
    }
}

inline void run() {
    const TensorAccessor<input_map> input(get_arg_val<std::uint32_t>(0));
    const TensorAccessor<output_map> output(get_arg_val<std::uint32_t>(1));
    const auto first_round = get_arg_val<std::uint32_t>(2);
    const auto rounds = get_arg_val<std::uint32_t>(3);
    const auto channel = Channel<Chosen>::at(4);
    for (std::uint32_t round = first_round; round < first_round + rounds; ++round) {
        if (channel.sends()) {
            read_pages(own, pages, input, round * pages);
        }
        pass(channel);
        write_pages(got, pages * slots, output, round * pages * slots);
    }
}

}  // namespace plain

void kernel_main() { plain::run(); }
