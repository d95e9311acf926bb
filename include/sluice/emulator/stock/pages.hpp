// Which bytes of L1 the unpackers may read and the packers may write.
//
// They know only addresses. CBs may share their memory, so it is enough that one of those at an address allows it.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/stock/buffers.hpp>

namespace sluice::detail::emu::stock {

/// From the best to the worst.
enum class Standing : u8 { granted, unasked, wrong_format, taken, outside };

/// Gives the best standing that `judge` finds among the CBs at `offset`, and that CB.
template <class Judge>
std::pair<Standing, Buffer*> best_standing(Kernel& kernel, u32 offset, u32 bytes, Code code, const Judge& judge) {
    if (offset + bytes > kernel.core->memory->l1_tensors.space().end + 4096) {
        locate(kernel);
        fault(kernel, Rule::out_of_bounds, "a tile at address ", Hex{offset}, " is past the end of L1");
    }
    std::pair<Standing, Buffer*> best{Standing::outside, nullptr};
    for (Buffer* buffer : kernel.core->used) {
        if (offset - buffer->offset >= buffer->bytes() ||
            kernel.core->units->rings.interfaces[kernel.role] == nullptr) {
            continue;
        }
        const Ring ring(kernel, *buffer);
        Standing standing = judge(ring);
        if (standing < Standing::wrong_format &&
            element_bits(code) != element_bits(static_cast<Code>(ring.state.format % 16))) {
            standing = Standing::wrong_format;
        }
        if (standing == Standing::granted) {
            return {standing, buffer};
        }
        best = standing < best.first ? std::pair(standing, buffer) : best;
    }
    return best;
}

inline void breach_format(Kernel& kernel, const Buffer& buffer, const char* unit, Code code, const char* cure) {
    breach(kernel, Rule::stale_format, buffer, " holds ",
           data_format_name(kernel.core->units->rings.rings[buffer.spec->index].format), ", but the ", unit,
           " is set up for ", code_name(code), "; call ", cure, " first");
}

inline const std::byte* bytes_to_unpack(Kernel& kernel, u32 address, u32 bytes, Code code) {
    const u32 offset = address % window_bytes;
    const auto [standing, buffer] = best_standing(kernel, offset, bytes, code, [&](const Ring& ring) {
        const u32 distance = ring.distance(ring.front(), offset);
        if (distance < ring.waited() * ring.page_bytes() || ring.state.given) {
            return Standing::granted;
        }
        return distance < ring.level() * ring.page_bytes() ? Standing::unasked : Standing::taken;
    });
    if (standing == Standing::wrong_format) {
        locate(kernel);
        breach_format(kernel, *buffer, "unpacker", code, "reconfig_data_format");
    } else if (standing == Standing::unasked || standing == Standing::taken) {
        const Ring ring(kernel, *buffer);
        breach_or_untidy(standing == Standing::taken, kernel, site_of(kernel), Rule::use_without_wait, "page ",
                         ring.distance(ring.front(), offset) / ring.page_bytes(), " of ", *buffer, " is read with ",
                         ring.waited(), " waited for and ", ring.level(), " there; call cb_wait_front first");
    }
    return kernel.core->l1 + offset;
}

inline std::byte* bytes_to_pack(Kernel& kernel, u32 address, u32 bytes, Code code) {
    const u32 offset = address % window_bytes;
    const auto [standing, buffer] = best_standing(kernel, offset, bytes, code, [&](const Ring& ring) {
        const u32 distance = ring.distance(ring.back(), offset);
        if (distance < ring.reserved() * ring.page_bytes() || ring.state.given) {
            return Standing::granted;
        }
        // Compute may change in place what it has pushed to itself.
        const Kernel* consumer = ring.buffer.front.owner;
        const bool is_own = consumer == nullptr || consumer->processor == Processor::compute;
        return distance < ring.room() * ring.page_bytes() || is_own ? Standing::unasked : Standing::taken;
    });
    if (standing == Standing::wrong_format) {
        locate(kernel);
        breach_format(kernel, *buffer, "packer", code, "pack_reconfig_data_format");
    } else if (standing == Standing::unasked || standing == Standing::taken) {
        const Ring ring(kernel, *buffer);
        breach_or_untidy(standing == Standing::taken, kernel, site_of(kernel), Rule::push_without_reserve, "page ",
                         ring.distance(ring.back(), offset) / ring.page_bytes(), " of ", *buffer, " is packed with ",
                         ring.reserved(), " reserved and ", ring.room(), " free; call cb_reserve_back first");
    }
    if (kernel.core->races != nullptr) [[unlikely]] {
        kernel.core->races->compute_rows(kernel, races::Act::pack, kernel.core->l1 + offset, bytes);
    }
    return kernel.core->l1 + offset;
}

}  // namespace sluice::detail::emu::stock
