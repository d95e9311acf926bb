// A compiled kernel in memory.
#pragma once

#include <sluice/emulator/core/abi.hpp>
#include <sluice/emulator/noc/memory.hpp>
#include <sluice/emulator/system.hpp>

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sluice::detail::emu {

/// One loaded copy of a kernel. A thread has its own, and swaps the globals when it turns to another core.
class Instance {
public:
    explicit Instance(std::shared_ptr<const std::string> compiled) : object(std::move(compiled)) {
        const MemoryFile file("sluice-kernel", *object);
        // The loader takes a path that it has seen for the same library, and descriptors are reused. So the path is
        // spelled with one step for each bit of this object's address.
        std::string path = concat("/proc/", getpid(), "/fd/");
        for (auto bits = reinterpret_cast<std::uintptr_t>(this); bits != 0; bits >>= 1U) {
            path += (bits & 1U) != 0 ? "./" : "/";
        }
        handle_.reset(dlopen((path + std::to_string(file.descriptor())).c_str(), RTLD_NOW | RTLD_LOCAL));
        if (!handle_) {
            const std::string reason = dlerror();  // NOLINT(concurrency-mt-unsafe): it is per thread in glibc
            throw CompileError("a kernel did not link" + reason.substr(std::min(reason.find(": "), reason.size())));
        }
        entry = reinterpret_cast<decltype(entry)>(dlsym(handle_.get(), "sluice_enter"));
        link_map* map = nullptr;
        dlinfo(handle_.get(), RTLD_DI_LINKMAP, static_cast<void*>(&map));
        base = map->l_addr;
        find_segments();
        initial.assign(globals.begin(), globals.end());
        ++loaded;
    }
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance() {
        std::memcpy(globals.data(), initial.data(), initial.size());
        --loaded;
    }

    /// Each copy takes about five of the 65,530 mappings that Linux gives a process, so their number must be bounded.
    static bool are_too_many() { return loaded > 2048; }

    void (*entry)(const void* link) = nullptr;
    std::shared_ptr<const std::string> object;
    u64 base = 0;  ///< Where the object's address 0 lies.
    Range code;
    std::span<std::byte> globals;
    std::vector<std::byte> initial;
    std::unordered_map<u64, Site> sites;  ///< By a hash of the call stack.
    Kernel* owner = nullptr;              ///< The unfinished kernel whose globals are in place.

private:
    struct Close {
        void operator()(void* handle) const { dlclose(handle); }
    };

    void find_segments() {
        Elf64_Ehdr header;
        std::memcpy(&header, object->data(), sizeof header);
        for (std::size_t i = 0; i < header.e_phnum; ++i) {
            Elf64_Phdr segment;
            std::memcpy(&segment, object->data() + header.e_phoff + i * sizeof segment, sizeof segment);
            const u64 begin = base + segment.p_vaddr;
            if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
                code = {begin, begin + segment.p_memsz};
            } else if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
                globals = {reinterpret_cast<std::byte*>(begin), segment.p_memsz};  // NOLINT(performance-no-int-to-ptr)
            }
        }
    }

    static inline std::atomic<int> loaded{0};

    std::unique_ptr<void, Close> handle_;
};

class Module {
public:
    Module(std::string object, unsigned threads)
        : object_(std::make_shared<const std::string>(std::move(object))), instances_(threads) {
        instance(0);
    }

    Instance& instance(unsigned thread) {
        if (!instances_[thread]) {
            instances_[thread] = std::make_unique<Instance>(object_);
        }
        return *instances_[thread];
    }

    /// Between launches. The next one loads what it needs again.
    void unload() {
        for (std::unique_ptr<Instance>& copy : instances_) {
            copy.reset();
        }
    }

private:
    std::shared_ptr<const std::string> object_;
    std::vector<std::unique_ptr<Instance>> instances_;
};

}  // namespace sluice::detail::emu
