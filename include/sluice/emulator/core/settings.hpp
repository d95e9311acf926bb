// The compute engine's inits, formats and DEST handshake, and their rules.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/buffers.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

namespace sluice::detail::emu {

[[gnu::cold, gnu::noinline]] inline std::string describe(Mode mode) {
    constexpr std::array ops{"nothing", "a copy",       "a transpose",  "a broadcast", "an add",   "a sub",
                             "a mul",   "a SUM reduce", "a MAX reduce", "a matmul",    "a tilize", "a fast tilize"};
    constexpr std::array reduces{"", " of rows", " of columns", " to a scalar"};
    constexpr std::array broadcasts{"", " with a COL broadcast", " with a ROW broadcast", " with a SCALAR broadcast"};
    const auto part = static_cast<std::size_t>(mode.part);
    return concat(ops[static_cast<std::size_t>(mode.op)],
                  mode.op == Op::sum || mode.op == Op::max ? reduces[part] : broadcasts[part],
                  mode.reuse == Reuse::none ? "" : " that reuses DEST");
}

inline Format format_at(Port port, const Buffer& buffer) {
    return port == Port::pack ? stored(buffer.format) : buffer.format;
}

inline Format& setting_of(Kernel& kernel, Port port) {
    return kernel.core->tensix.formats[static_cast<std::size_t>(port)];
}

/// Kernels often configure for a CB that their branch of the program lacks, which is harmless until it is used.
inline Format format_of_index(Kernel& kernel, Port port, u32 index) {
    const bool exists = index < max_buffers && kernel.core->buffers[index].spec != nullptr;
    return exists ? format_at(port, kernel.core->buffers[index]) : Format{};
}

/// With `old_cb`, tt-metal does nothing if the two CBs' formats agree, whatever is really set.
inline void set_format(Kernel& kernel, Port port, u32 old_cb, u32 cb) {
    const Format format = format_of_index(kernel, port, cb);
    if (old_cb == no_buffer || format_of_index(kernel, port, old_cb) != format) {
        setting_of(kernel, port) = format;
    }
}

inline void start_up(Kernel& kernel, u32 a, u32 b, u32 out) {
    Tensix& tensix = kernel.core->tensix;
    tensix.started = true;
    tensix.tilize_width = 0;
    tensix.untilize_width = 0;
    tensix.mask = Part::whole;
    set_format(kernel, Port::src_a, no_buffer, a);
    set_format(kernel, Port::src_b, no_buffer, b);
    set_format(kernel, Port::pack, no_buffer, out);
}

inline void check_format(Kernel& kernel, Port port, const Buffer& buffer) {
    if (buffer.format.dtype == DataType::uint16) {
        fault(kernel, Rule::not_covered, buffer,
              " holds uint16, which the emulator covers only in readers and writers");
    }
    if (setting_of(kernel, port) == format_at(port, buffer)) {
        return;
    }
    constexpr std::array ports{"SrcA", "SrcB", "the packer"};
    constexpr std::array fixes{"reconfig_data_format_srca", "reconfig_data_format_srcb", "pack_reconfig_data_format"};
    const auto index = static_cast<std::size_t>(port);
    breach(kernel, Rule::stale_format, buffer, " holds ", format_name(format_at(port, buffer)), ", but ", ports[index],
           " is set for ", format_name(setting_of(kernel, port)), "; call ", fixes[index], " first");
}

inline void check_started(Kernel& kernel) {
    if (!kernel.core->tensix.started) {
        breach(kernel, Rule::wrong_init, "the compute engine is not started; call compute_kernel_hw_startup first");
    }
}

inline void init(Kernel& kernel, Mode mode, u32 width) {
    Tensix& tensix = kernel.core->tensix;
    tensix.mode = mode;
    tensix.mode_site = kernel.site;
    if (mode.op == Op::tilize || mode.op == Op::fast_tilize) {
        tensix.tilize_width = width;
    }
}

inline void end_tilize(Kernel& kernel) {
    Tensix& tensix = kernel.core->tensix;
    tensix.tilize_width = 0;
    if (tensix.mode.op == Op::tilize || tensix.mode.op == Op::fast_tilize) {
        init(kernel, {}, 0);
    }
}

[[gnu::always_inline]] inline void check_mode(Kernel& kernel, Mode mode) {
    const Tensix& tensix = kernel.core->tensix;
    check_started(kernel);
    if (tensix.mode.op != mode.op || tensix.mode.part != mode.part || tensix.mode.reuse != mode.reuse) {
        breach(kernel, Rule::wrong_init, describe(mode), " runs while the engine is set up for ", describe(tensix.mode),
               " (since ", tensix.mode_site, "); call its init first");
    }
    if (tensix.tilize_width != 0 && mode.op != Op::tilize && mode.op != Op::fast_tilize) {
        breach(kernel, Rule::wrong_init, describe(mode),
               " runs while the unpacker still tilizes; call tilize_uninit first");
    }
}

inline void keep_nans(Kernel& kernel, bool on) { kernel.core->tensix.keeps_nans = on; }

inline void set_packer(Kernel& kernel, PackSetting setting, u32 value) {
    Tensix& tensix = kernel.core->tensix;
    switch (setting) {
        case PackSetting::plain: tensix.untilize_width = 0; break;
        case PackSetting::untilize: tensix.untilize_width = value; break;
        case PackSetting::mask: tensix.mask = static_cast<Part>(value); break;
        case PackSetting::accumulate: tensix.accumulate = value != 0; break;
        case PackSetting::relu: tensix.relu = value; break;
    }
}

inline void dest_step(Kernel& kernel, DestStep step) {
    Tensix& tensix = kernel.core->tensix;
    const u32 tiles = tensix.config.dest_tiles();
    const u32 other_half = tensix.config.full_sync ? 0 : tiles;
    const auto expect = [&](bool holds, const char* problem) {
        if (!holds) {
            breach(kernel, Rule::dest_order, problem, "; the order is acquire, compute, commit, wait, pack, release");
        }
    };
    switch (step) {
        case DestStep::acquire:
            expect(!tensix.math_holds, "tile_regs_acquire comes again before tile_regs_commit");
            expect(tensix.committed < (tensix.config.full_sync ? 1U : 2U), "tile_regs_acquire finds no DEST released");
            tensix.math_holds = true;
            break;
        case DestStep::commit:
            expect(tensix.math_holds, "tile_regs_commit comes without tile_regs_acquire");
            tensix.math_holds = false;
            tensix.math_base ^= other_half;
            ++tensix.committed;
            break;
        case DestStep::wait:
            expect(tensix.committed != 0 || tensix.math_holds, "tile_regs_wait has nothing to wait for");
            tensix.pack_holds = true;
            break;
        case DestStep::release:
            expect(tensix.pack_holds, "tile_regs_release comes without tile_regs_wait");
            expect(tensix.committed != 0, "tile_regs_release comes without tile_regs_commit");
            tensix.pack_holds = false;
            tensix.live &= ~(((1U << tiles) - 1) << tensix.pack_base);
            tensix.reduced &= tensix.live;
            tensix.pack_base ^= other_half;
            if (--tensix.committed == 0 && !tensix.math_holds) {
                tensix.math_base = tensix.pack_base = 0;  // one half stays in the CPU's cache
                tensix.keeps_poison = false;
            }
            break;
    }
}

inline void check_dest_index(Kernel& kernel, u32 index) {
    const ComputeConfig& config = kernel.core->tensix.config;
    if (index >= config.dest_tiles()) {
        fault(kernel, Rule::dest_overflow, "DEST has no tile ", index, ": it holds ", config.dest_tiles(), " tiles of ",
              config.fp32_dest ? "float32" : "16 bits", " in ", config.full_sync ? "full" : "half",
              " sync; work in smaller blocks");
    }
}

/// Where math finds tile `index` of its section.
inline u32 math_slot(Kernel& kernel, u32 index) {
    check_dest_index(kernel, index);
    if (!kernel.core->tensix.math_holds) {
        breach(kernel, Rule::dest_order, "math uses DEST without holding it; call tile_regs_acquire first");
    }
    return kernel.core->tensix.math_base + index;
}

inline u32 pack_slot(Kernel& kernel, u32 index) {
    check_dest_index(kernel, index);
    if (!kernel.core->tensix.pack_holds) {
        breach(kernel, Rule::dest_order, "the packer reads DEST without holding it; call tile_regs_wait first");
    }
    return kernel.core->tensix.pack_base + index;
}

inline bool same_name(const char* a, const char* b) { return a == b || (a != nullptr && std::strcmp(a, b) == 0); }

[[gnu::cold, gnu::noinline]] inline bool had_init_by_name(const Tensix& tensix, const char* name) {
    return std::ranges::any_of(tensix.vector_inits, [&](const char* other) { return same_name(other, name); });
}

/// A name nearly always comes as the same pointer, which spares the comparison of its letters.
[[gnu::always_inline]] inline bool had_init(const Tensix& tensix, const char* name) {
    for (const char* other : tensix.vector_inits) {
        if (other == name) {
            return true;
        }
    }
    return had_init_by_name(tensix, name);
}

inline void vector_init(Kernel& kernel, VectorInit which) {
    Tensix& tensix = kernel.core->tensix;
    if (which.loads_constants) {
        tensix.constants = which.name;
    } else if (!had_init(tensix, which.name)) {
        tensix.vector_inits.push_back(which.name);
    }
}

[[gnu::cold, gnu::noinline]] inline void breach_vector_init(Kernel& kernel, VectorInit which) {
    const char* constants = which.loads_constants ? kernel.core->tensix.constants : nullptr;
    breach(kernel, Rule::wrong_init, "the vector unit is not set up for this op",
           constants != nullptr ? concat(": it holds the constants of ", constants) : "", "; call ", which.name,
           " first");
}

[[gnu::always_inline]] inline void check_vector_init(Kernel& kernel, VectorInit which) {
    const Tensix& tensix = kernel.core->tensix;
    if (which.loads_constants ? !same_name(tensix.constants, which.name) : !had_init(tensix, which.name)) {
        breach_vector_init(kernel, which);
    }
}

inline void end_compute(Kernel& kernel) {
    const Tensix& tensix = kernel.core->tensix;
    if (tensix.math_holds || tensix.pack_holds || tensix.committed != 0) {
        breach(kernel, Rule::dest_order, "the kernel returns without ",
               tensix.math_holds ? "tile_regs_commit" : "tile_regs_release");
    }
}

}  // namespace sluice::detail::emu
