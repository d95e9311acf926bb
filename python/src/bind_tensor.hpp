// Devices and tensors, and the copies between an array and a tensor's pages.
#pragma once

#include <nanobind/ndarray.h>
#include <sluice/emulator/emulator.hpp>
#include <sluice/host/encoding.hpp>
#include <sluice/host/sharding.hpp>
#include <sluice/metalium/metalium.hpp>

#include <algorithm>
#include <cstring>
#include <span>

#include "bindings.hpp"

namespace sluice::detail::python {

inline bool pages_are_rows(const TensorSpec& spec, const Paging& paging) {
    return spec.layout == Layout::row_major && std::uint64_t{paging.columns} * paging.page_width == spec.width();
}

/// Calls `copy(byte in the pages, byte in the array, bytes)` for all that is no padding.
template <class Copy>
void for_each_byte_run(const TensorSpec& spec, const Paging& paging, const Copy& copy) {
    const std::size_t size = element_bytes(spec.dtype);
    for (std::uint32_t page = 0; page < paging.pages(); ++page) {
        for_each_run(spec, paging, page, [&](std::size_t in_page, std::size_t in_array, std::size_t length) {
            copy(std::size_t{page} * paging.page_bytes + in_page * size, in_array * size, length * size);
        });
    }
}

/// An array holds the elements in the tensor's own format, but as float32 where they share exponents.
inline void check_array(const TensorSpec& spec, std::size_t bytes) {
    const std::size_t size = format_of(spec.dtype).shares_exponent ? sizeof(float) : element_bytes(spec.dtype);
    require(bytes == spec.elements() * size, "an array of ", bytes, " bytes does not match the tensor ", spec);
}

inline void upload(Tensor& tensor, std::span<const std::byte> array, float padding) {
    const TensorSpec& spec = tensor.spec();
    const Paging paging = spec.paging();
    check_array(spec, array.size());
    if (format_of(spec.dtype).shares_exponent) {
        return tensor.write_pages(
            encode(spec, {reinterpret_cast<const float*>(array.data()), spec.elements()}, padding));
    }
    if (pages_are_rows(spec, paging)) {
        return tensor.write_pages(array);
    }
    std::vector<std::byte> pages(paging.bytes());
    const std::vector<float> blank(std::size_t{paging.page_height} * paging.page_width, padding);
    for (std::size_t at = 0; format_of(spec.dtype).is_float && at < pages.size(); at += paging.page_bytes) {
        encode_page(spec.dtype, blank, &pages[at]);
    }
    for_each_byte_run(spec, paging, [&](std::size_t in_pages, std::size_t in_array, std::size_t bytes) {
        std::memcpy(&pages[in_pages], &array[in_array], bytes);
    });
    tensor.write_pages(pages);
}

inline void download(const Tensor& tensor, std::span<std::byte> array) {
    const TensorSpec& spec = tensor.spec();
    const Paging paging = spec.paging();
    check_array(spec, array.size());
    if (format_of(spec.dtype).shares_exponent) {
        std::memcpy(array.data(), tensor.to_vector().data(), array.size());
    } else if (pages_are_rows(spec, paging)) {
        const Turn turn(state_of(tensor.device()));
        storage_of(tensor).read(array);
    } else {
        const std::vector<std::byte> pages = tensor.read_pages();
        for_each_byte_run(spec, paging, [&](std::size_t in_pages, std::size_t in_array, std::size_t bytes) {
            std::memcpy(&array[in_array], &pages[in_pages], bytes);
        });
    }
}

/// Either device looks for Python's interrupts while it works.
inline Device open_device(const std::string& kind, EmulatorOptions options) {
    options.interrupted = [] {
        check_for_interrupt();
        return false;
    };
    return kind == "metalium" ? open_metalium({.poll = check_for_interrupt}) : open_emulator(std::move(options));
}

inline void bind_tensor(nb::module_& module) {
    nb::class_<Held<Device>>(module, "Device")
        .def(
            "__init__",
            [](Held<Device>* self, const std::string& kind, nb::handle arch, bool strict, const nb::list& allowed,
               bool races, nb::handle seed) {
                EmulatorOptions options{.arch = named(arch, Arch::blackhole), .strict = strict, .races = races};
                for (const nb::handle rule : allowed) {
                    options.allow.push_back(named(rule, last_rule));
                }
                if (!seed.is_none()) {
                    options.seed = nb::cast<std::uint64_t>(seed);
                }
                new (self) Held(without_gil([&] { return open_device(kind, options); }));
            },
            nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
        .def("arch", [](Held<Device>& self) { return name_of(self->chip().arch); })
        .def("grid",
             [](Held<Device>& self) { return nb::make_tuple(self->chip().noc_x.size(), self->chip().noc_y.size()); })
        .def("program_cache_size",
             [](Held<Device>& self) { return without_gil([&] { return self->program_cache_size(); }); });

    nb::class_<Held<Tensor>>(module, "Tensor")
        .def("__init__",
             [](Held<Tensor>* self, Held<Device>& device, nb::handle described) {
                 const TensorSpec open = to_spec(described);
                 const Chip& chip = device->chip();
                 const TensorSpec spec = with_shards_resolved(
                     open, open.memory.buffer_type == BufferType::l1 ? chip.grid() : chip.dram_grid());
                 new (self) Held(without_gil([&] { return Tensor(*device, spec); }));
             })
        .def("write",
             [](Held<Tensor>& self, const nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>& array, float padding) {
                 const std::span bytes(static_cast<const std::byte*>(array.data()), array.nbytes());
                 without_gil([&] { upload(*self, bytes, padding); });
             })
        .def("spec", [](Held<Tensor>& self) { return from(self->spec()); })
        .def(
            "read",
            [](Held<Tensor>& self, const nb::ndarray<nb::c_contig, nb::device::cpu>& array) {
                without_gil([&] { download(*self, {static_cast<std::byte*>(array.data()), array.nbytes()}); });
            },
            nb::arg("array").noconvert());

    nb::list formats;
    for (const DataTypeFormat& format : dtype_formats) {
        formats.append(nb::make_tuple(format.name, format.bits, format.is_float, format.shares_exponent));
    }
    module.attr("formats") = formats;
    nb::list rules;
    for (int rule = 1; rule <= static_cast<int>(last_rule); ++rule) {
        rules.append(name_of(static_cast<Rule>(rule)));
    }
    module.attr("rules") = rules;
    module.def("resolve", [](nb::handle described) {
        const TensorSpec spec = to_spec(described);
        require(!spec.memory.shard.cores.empty(), "a sharded memory config needs at least one core");
        return from(with_shards_resolved(spec, {}).memory);
    });
    module.def("page_bytes", [](nb::handle spec) { return to_spec(spec).paging().page_bytes; });
}

}  // namespace sluice::detail::python
