// The formats that the source registers and the packer are set to, so that a helper changes only those that differ.
#pragma once

#include <sluice/kernel/port/port.hpp>

#include <cstdint>

#if SLUICE_COMPUTE_KERNEL

namespace sluice::detail {

struct Formats {
    std::uint8_t source_a;
    std::uint8_t source_b;
    std::uint8_t packer;
};

/// Kept up only where an op mixes formats, and on each processor only for the units that it drives.
inline Formats formats_now;

// The inits that still hold, for the steps that work on a single tile. A kernel that never asks loses the stores too.
enum class Loading : std::uint8_t { no, plainly, by_move, to_dest };
inline Loading ready_to_load;
inline const char* ready_function;  ///< The address of a vector function's `mark_of`, or null.

template <class Function>
inline constexpr char mark_of = 0;

SLUICE_INLINE inline void forget_inits() {
    ready_to_load = Loading::no;
    ready_function = nullptr;
}

/// Lives through one init or uninit. These make the compiler forget all that is in memory, so this holds the formats
/// meanwhile and then stores them again. The next helper's comparisons then fold, and with them each needless change.
template <class Handle>
class Setup {
public:
    SLUICE_INLINE Setup() {
        if constexpr (Handle::tracks_formats) {
            copy(formats_now, held_);
        }
    }
    SLUICE_INLINE ~Setup() {
        if constexpr (Handle::tracks_formats) {
            copy(held_, formats_now);
        }
    }
    Setup(const Setup&) = delete;
    Setup& operator=(const Setup&) = delete;

    /// For the start-up, which sets all three.
    template <class In, class Out>
    SLUICE_INLINE void assume(In in, Out out) {
        forget_inits();
        in.switches(held_.source_a);
        in.switches(held_.source_b);
        out.switches(held_.packer);
    }

    /// Each init of the unpacker and the matrix unit calls this.
    template <class Cb>
    SLUICE_INLINE void source_a(Cb cb) {
        forget_inits();
        if (cb.switches(held_.source_a)) {
            port::format_a(cb.id());
        }
    }
    template <class Cb>
    SLUICE_INLINE void source_b(Cb cb) {
        if (cb.switches(held_.source_b)) {
            port::format_b(cb.id());
        }
    }
    template <class Cb>
    SLUICE_INLINE void packer(Cb cb) {
        if (cb.switches(held_.packer)) {
            port::format_output(cb.id());
        }
    }

private:
    SLUICE_INLINE static void copy(const Formats& from, Formats& to) {
        UNPACK((to.source_a = from.source_a, to.source_b = from.source_b));
        MATH((to.source_a = from.source_a, to.source_b = from.source_b));
        PACK((to.packer = from.packer));
    }

    Formats held_ = {};
};

}  // namespace sluice::detail

#endif
