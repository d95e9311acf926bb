// The device that drives tt-metal, on a card or a simulator. tt-metal runs in a worker process, so a program that
// includes this needs neither its headers nor its library.
#pragma once

#include <sluice/host/backend.hpp>
#include <sluice/host/device.hpp>
#include <sluice/host/error.hpp>
#include <sluice/metalium/protocol.hpp>
#include <sluice/metalium/requests.hpp>
#include <sluice/metalium/worker_process.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace sluice {

/// Each option that is left out is taken from the environment variable beside it.
struct MetaliumOptions {
    /// `SLUICE_SIMULATOR`, else `TT_METAL_SIMULATOR`. With none of the three, the device is a card.
    std::filesystem::path simulator{};
    std::uint32_t device_id = 0;  ///< Which card.
    /// `SLUICE_METALIUM_TIMEOUT` in seconds, else 20 s: the longest that a launch or a transfer may take.
    std::optional<std::chrono::duration<double>> timeout{};
    /// `SLUICE_METALIUM_LOG`: a file for all that tt-metal and the simulator print.
    std::filesystem::path log{};
    /// `SLUICE_METALIUM_WORKER`, else the one that was built with this program, else `sluice-metalium` on the `PATH`.
    std::filesystem::path worker{};
    /// Called on the waiting thread about every 50 ms. If it throws, the exception passes on, and the device is
    /// lost unless the thread was only waiting for another's call to end.
    std::function<void()> poll{};
};

namespace detail::metalium {

#ifdef SLUICE_METALIUM_WORKER
inline constexpr const char* built_worker = SLUICE_METALIUM_WORKER;
#else
inline constexpr const char* built_worker = "sluice-metalium";
#endif

inline constexpr Seconds default_timeout{20};

inline Seconds timeout_from_environment() {
    const std::string text = environment("SLUICE_METALIUM_TIMEOUT");
    char* end = nullptr;
    const Seconds timeout{std::strtod(text.c_str(), &end)};
    require(text.empty() || (*end == '\0' && timeout.count() > 0),
            "SLUICE_METALIUM_TIMEOUT must be a positive number of seconds, not \"", text, '"');
    return text.empty() ? default_timeout : timeout;
}

inline std::filesystem::path either(const std::filesystem::path& chosen, const std::string& otherwise) {
    return chosen.empty() ? std::filesystem::path(otherwise) : chosen;
}

/// The worker, with the time that it is given to answer.
class Session {
public:
    explicit Session(const MetaliumOptions& options)
        : timeout_(options.timeout.value_or(timeout_from_environment())),
          patience_to_open_(std::max({timeout_, timeout_from_environment(), default_timeout})),
          worker_(either(options.worker, environment("SLUICE_METALIUM_WORKER", built_worker)),
                  either(options.log, environment("SLUICE_METALIUM_LOG")), options.poll) {
        require(timeout_.count() > 0, "the time-out must be positive");
    }

    Json call(Call kind, const Json& request, const std::string& activity, std::span<const std::byte> in = {},
              std::span<std::byte> out = {}) {
        // A short time-out for kernels must not cut off the start-up, and the compiler does not wait for the device.
        constexpr double compiler_allowance = 10;
        const Seconds patience = kind == Call::open      ? patience_to_open_
                                 : kind == Call::compile ? patience_to_open_ * compiler_allowance
                                                         : timeout_;
        return worker_.call(kind, request, patience, activity, in, out);
    }

    /// For destructors. If this loses the device, the next call says so.
    void finish(Call kind, Handle handle) noexcept {
        try {
            call(kind, handle, "cleaning up");
        } catch (const std::exception&) {
            return;
        }
    }

    std::set<std::uint32_t> l1_tensors;  ///< Their addresses.

private:
    Seconds timeout_;
    Seconds patience_to_open_;
    WorkerProcess worker_;
};

class RemoteStorage final : public Storage {
public:
    RemoteStorage(Session& session, const TensorSpec& spec)
        : session_(session), in_l1_(spec.memory.buffer_type == BufferType::l1) {
        const Json reply = session.call(Call::allocate, serialise(request_for(spec)), concat("allocating ", spec));
        reply.at("handle").get_to(handle_);
        reply.at("address").get_to(address_);
        if (in_l1_) {
            session_.l1_tensors.insert(address_);
        }
    }
    RemoteStorage(const RemoteStorage&) = delete;
    RemoteStorage& operator=(const RemoteStorage&) = delete;
    ~RemoteStorage() override {
        if (in_l1_) {
            session_.l1_tensors.erase(address_);
        }
        session_.finish(Call::release, handle_);
    }

    Handle handle() const { return handle_; }
    std::uint32_t address() const override { return address_; }
    void write(std::span<const std::byte> pages) override {
        session_.call(Call::write, handle_, "writing a tensor", pages);
    }
    void read(std::span<std::byte> pages) override {
        session_.call(Call::read, handle_, "reading a tensor", {}, pages);
    }

private:
    Session& session_;
    bool in_l1_;
    Handle handle_ = 0;
    std::uint32_t address_ = 0;
};

class RemoteExecutable final : public Executable {
public:
    RemoteExecutable(Session& session, const Program& program)
        : session_(session),
          name_(program.name.empty() ? "a program" : program.name),
          handle_(session.call(Call::compile, serialise(request_for(program)), "compiling " + name_).get<Handle>()) {}
    RemoteExecutable(const RemoteExecutable&) = delete;
    RemoteExecutable& operator=(const RemoteExecutable&) = delete;
    ~RemoteExecutable() override { session_.finish(Call::release, handle_); }

    void launch(std::span<Storage* const> tensors, std::span<const std::uint32_t> per_call) override {
        std::vector<Handle> buffers;
        for (const Storage* tensor : tensors) {
            buffers.push_back(dynamic_cast<const RemoteStorage&>(*tensor).handle());
        }
        session_.call(
            Call::launch,
            {{"program", handle_}, {"buffers", buffers}, {"per_call", std::vector(per_call.begin(), per_call.end())}},
            "running " + name_);
    }

private:
    Session& session_;
    std::string name_;
    Handle handle_;
};

class RemoteBackend final : public Backend {
public:
    explicit RemoteBackend(const MetaliumOptions& options) : session_(options), poll_(options.poll) {
        const std::filesystem::path simulator =
            either(options.simulator, environment("SLUICE_SIMULATOR", environment("TT_METAL_SIMULATOR")));
        const Json reply = session_.call(
            Call::open,
            {{"version", protocol_version},
             {"simulator", simulator.empty() ? "" : std::filesystem::absolute(simulator).string()},
             {"device_id", options.device_id}},
            simulator.empty() ? "opening a card (for a simulator, set SLUICE_SIMULATOR)" : "opening the simulator");
        chip_.arch = reply.at("blackhole").get<bool>() ? Arch::blackhole : Arch::wormhole;
        reply.at("noc_x").get_to(chip_.noc_x);
        reply.at("noc_y").get_to(chip_.noc_y);
        reply.at("l1_bytes").get_to(chip_.l1_bytes);
        reply.at("l1_start").get_to(l1_start_);
        reply.at("dram_banks").get_to(chip_.dram_banks);
        const bool is_ttsim = simulator.extension() == ".so" || std::filesystem::exists(simulator / "libttsim.so");
        chip_.unpacks_to_dest = simulator.empty() || !is_ttsim || chip_.arch != Arch::wormhole;
    }
    RemoteBackend(const RemoteBackend&) = delete;
    RemoteBackend& operator=(const RemoteBackend&) = delete;
    ~RemoteBackend() override { session_.finish(Call::close, 0); }

    const Chip& chip() const override { return chip_; }
    std::uint32_t free_l1() const override {
        return session_.l1_tensors.empty() ? chip_.l1_bytes : *session_.l1_tensors.begin() - l1_start_;
    }
    std::unique_ptr<Storage> allocate(const TensorSpec& spec) override {
        return std::make_unique<RemoteStorage>(session_, spec);
    }
    std::unique_ptr<Executable> compile(const Program& program) override {
        return std::make_unique<RemoteExecutable>(session_, program);
    }
    void poll() const override {
        if (poll_) {
            poll_();
        }
    }

private:
    Session session_;
    std::function<void()> poll_;
    Chip chip_;
    std::uint32_t l1_start_ = 0;
};

}  // namespace detail::metalium

/// Opens a card, or starts a simulator that ends with the device. Throws `DeviceError` if it cannot.
/// After a death or a time-out every call on the device throws `DeviceError`, and a new one can be opened.
inline Device open_metalium(const MetaliumOptions& options = {}) {
    return Device(std::make_unique<detail::metalium::RemoteBackend>(options));
}

}  // namespace sluice
