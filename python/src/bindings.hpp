// What the parts of sluice._core share. Descriptions cross to Python as plain tuples, which _types.py names.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <sluice/host/tensor.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "gil.hpp"

namespace sluice::detail::python {

/// A device or a tensor that Python owns. Freeing one may wait for tt-metal, so other threads run meanwhile.
template <class T>
class Held {
public:
    explicit Held(T value) : value_(std::move(value)) {}
    Held(Held&& other) noexcept : value_(std::exchange(other.value_, std::nullopt)) {}
    ~Held() {
        if (value_) {
            const Unlocked unlocked;
            value_.reset();
        }
    }

    T& operator*() { return *value_; }
    T* operator->() { return &*value_; }

private:
    std::optional<T> value_;
};

/// The enumerator from zero to `last` that has this name.
template <class Enum>
Enum named(nb::handle name, Enum last) {
    const auto text = nb::cast<std::string_view>(name);
    for (int value = 0; value <= static_cast<int>(last); ++value) {
        if (text == name_of(static_cast<Enum>(value))) {
            return static_cast<Enum>(value);
        }
    }
    throw InvalidArgument(concat("nothing is called ", text));
}

inline DataType to_dtype(nb::handle name) { return named(name, dtype_formats[dtype_count - 1].dtype); }

inline CoreRangeSet to_cores(nb::handle ranges) {
    CoreRangeSet cores;
    for (const auto& [start, end] : nb::cast<std::vector<std::array<std::array<std::uint32_t, 2>, 2>>>(ranges)) {
        cores.add({{start[0], start[1]}, {end[0], end[1]}});
    }
    return cores;
}

inline MemoryConfig to_memory(nb::handle memory) {
    const auto shape = nb::cast<std::optional<std::array<std::uint32_t, 2>>>(memory[3]);
    const bool by_rows = nb::cast<std::string_view>(memory[4]) == "row_major";
    return {named(memory[0], Placement::block),
            named(memory[1], BufferType::l1),
            {to_cores(memory[2]), shape ? (*shape)[0] : 0, shape ? (*shape)[1] : 0,
             by_rows ? Orientation::row_major : Orientation::col_major}};
}

inline TensorSpec to_spec(nb::handle spec) {
    return {nb::cast<Shape>(spec[0]), to_dtype(spec[1]), named(spec[2], Layout::tile), to_memory(spec[3])};
}

inline nb::tuple from(const CoreRangeSet& cores) {
    nb::list ranges;
    for (const auto& [start, end] : cores.ranges()) {
        ranges.append(nb::make_tuple(nb::make_tuple(start.x, start.y), nb::make_tuple(end.x, end.y)));
    }
    return nb::tuple(ranges);
}

inline nb::tuple from(const MemoryConfig& memory) {
    const ShardSpec& shard = memory.shard;
    return nb::make_tuple(name_of(memory.placement), name_of(memory.buffer_type), from(shard.cores),
                          memory.is_sharded() ? nb::object(nb::make_tuple(shard.height, shard.width)) : nb::none(),
                          shard.orientation == Orientation::row_major ? "row_major" : "col_major");
}

inline nb::tuple from(const TensorSpec& spec) {
    return nb::make_tuple(nb::tuple(nb::cast(spec.shape)), name_of(spec.dtype), name_of(spec.layout),
                          from(spec.memory));
}

}  // namespace sluice::detail::python
