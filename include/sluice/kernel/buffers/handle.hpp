// The handles by which helpers know buffers in a real kernel.
#pragma once

#include <sluice/kernel/buffers/declare.hpp>
#include <sluice/kernel/port/native.hpp>
#include <sluice/kernel/port/native_compute.hpp>
#include <sluice/kernel/problem.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// Empty members can share their address only if they share no base, so each of an op's handles has its own `Index`.
template <std::uint32_t Index>
struct NativeHandleFor {
    using IsHandle = void;

    SLUICE_INLINE static NativeCore core(Site site) {
        port::called_from(site);
        return {};
    }

    template <class Engine = NativeCompute>
    SLUICE_INLINE static constexpr Engine compute(Site site) {
        static_assert(SLUICE_COMPUTE_KERNEL || never<Engine>, "sluice: only the compute kernel can call this helper");
        port::called_from(site);
        return {};
    }

    template <class Engine = NativeMovement>
    SLUICE_INLINE static constexpr Engine movement(Site site) {
        static_assert(SLUICE_MOVEMENT_KERNEL || never<Engine>,
                      "sluice: only a reader or a writer can call this helper");
        port::called_from(site);
        return {};
    }
};

using NativeHandle = NativeHandleFor<max_buffers>;

/// A CB of a plain `kernel_main()`, known only by its index.
struct PlainCb : NativeHandle {
    static constexpr bool is_declared = false;
    static constexpr bool is_proved = false;
    static constexpr bool tracks_formats = false;

    constexpr explicit PlainCb(std::uint32_t index) : index_(index) {}
    constexpr std::uint32_t id() const { return index_; }

#if SLUICE_COMPUTE_KERNEL
    /// Raw calls may have run since the last helper, so the formats that it left cannot be trusted.
    template <class Tag>
    static constexpr bool switches(Tag& /*current*/) {
        return !port::one_format<Tag>;
    }
#endif
    std::uint32_t page_bytes() const { return port::page_bytes(index_); }

private:
    std::uint32_t index_;
};

constexpr std::uint8_t format_tag(const Buffer& buffer) {
    return static_cast<std::uint8_t>(static_cast<unsigned>(buffer.dtype) * 2 + (buffer.is_exact ? 1 : 0));
}

/// The first buffer that compute could use, or `max_buffers`.
constexpr std::uint32_t first_for_compute(const BufferTable& table) {
    for (std::uint32_t i = 0; i < table.count; ++i) {
        if (table.at[i].feeds_compute()) {
            return i;
        }
    }
    return max_buffers;
}

constexpr bool mixes_formats(const BufferTable& table) {
    for (std::uint32_t i = 0; i < table.count; ++i) {
        if (table.at[i].feeds_compute() && format_tag(table.at[i]) != format_tag(table.at[first_for_compute(table)])) {
            return true;
        }
    }
    return false;
}

/// An op's kernels on the device, with its parameters fixed.
template <class Kernels, const typename Kernels::Params& Params>
struct OnDevice : NativeHandle {
    static constexpr BufferTable table = Kernels::buffers(Params).sluice_table();
    static constexpr bool mixed = mixes_formats(table);

    template <std::uint32_t Index>
    struct Handle : NativeHandleFor<Index> {
        static constexpr bool is_declared = true;
        static constexpr bool is_proved = detail::is_proved<Kernels>;
        static constexpr bool tracks_formats = mixed;

        static constexpr std::uint32_t id() { return Index; }
        static constexpr std::uint32_t page_bytes() { return bytes; }

        /// Whether a unit that is set to the format `current` must change to read or write this buffer.
        SLUICE_INLINE static bool switches([[maybe_unused]] std::uint8_t& current) {
            if constexpr (mixed) {
                const bool differs = current != tag;
                current = tag;
                return differs;
            } else {
                return false;
            }
        }

    private:
        static constexpr std::uint32_t bytes = table.at[Index].page_bytes;
        static constexpr std::uint8_t tag = format_tag(table.at[Index]);
    };

    template <std::uint32_t Index>
    static constexpr Handle<Index> sibling() {
        return {};
    }
};

template <class T, class = void>
inline constexpr bool is_handle = false;
template <class T>
inline constexpr bool is_handle<T, typename T::IsHandle> = true;

template <class T, class = void>
inline constexpr bool is_dataflow_buffer = false;
template <class T>
inline constexpr bool is_dataflow_buffer<T, std::void_t<decltype(&T::get_id)>> = true;

/// Helpers take an op's handle, a CB index, or tt-metal's `DataflowBuffer` or `CircularBuffer`.
template <class T>
SLUICE_INLINE constexpr auto handle(const T& buffer) {
    if constexpr (is_handle<T>) {
        return buffer;
    } else if constexpr (std::is_enum_v<T> || std::is_convertible_v<T, std::uint32_t>) {
        return PlainCb(static_cast<std::uint32_t>(buffer));
    } else if constexpr (is_dataflow_buffer<T>) {
        return PlainCb(buffer.get_id());
    } else {
        return PlainCb(buffer.get_cb_id());
    }
}

}  // namespace sluice::detail

namespace sluice {

/// The handle of the buffer at place `Index` of an op's `SLUICE_BUFFERS`, for kernels that choose buffers by `Params`.
/// It touches no buffer and costs nothing at run time.
/// Example: wait(buffer_at<0>(cb), 1);
template <std::uint32_t Index, class Handles>
SLUICE_INLINE constexpr auto buffer_at(const Handles& cb) {
    static_assert(Index < detail::max_buffers, "sluice: an op has at most 64 buffers");
    return cb.sluice_mode.template sibling<Index>();
}

}  // namespace sluice
