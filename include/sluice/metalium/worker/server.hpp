// Answers the host's calls. `Driver` is the part that differs between the generations of tt-metal.
#pragma once

#include <sluice/metalium/protocol.hpp>
#include <sluice/metalium/worker/lifetime.hpp>
#include <sluice/metalium/worker/sources.hpp>
#include <sluice/metalium/worker/translate.hpp>

#include <tt-metalium/allocator.hpp>
#include <tt-metalium/device.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace sluice::detail::metalium {

template <class Driver>
class Server {
public:
    /// `home` is the TT_METAL_HOME that belongs to the linked library; if empty, the environment's stays.
    Server(std::filesystem::path scratch, std::filesystem::path home)
        : scratch_(std::move(scratch)), home_(std::move(home)), sources_(scratch_ / "kernels") {}

    void serve_one(const Channel& host) {
        const Json message = host.receive();
        const auto kind = message.at(0).get<Call>();
        std::vector<std::uint8_t> pages;
        Json reply;
        try {
            reply = Json::array({Outcome::done, answer(kind, message.at(1), host, pages)});
        } catch (const std::exception& error) {
            pages.clear();
            const bool in_compiler = std::strstr(error.what(), "Failed to generate binaries") != nullptr ||
                                     std::strstr(error.what(), "build failed") != nullptr;
            reply = Json::array(
                {in_compiler ? Outcome::compile_error : Outcome::device_error, cause_of(error, in_compiler)});
        }
        host.send(reply);
        host.send_bytes(std::as_bytes(std::span(pages)));
    }

private:
    static constexpr bool search_by_environment = !TakesIncludePaths<metal::ComputeConfig>;

    /// tt-metal moves whole words, so its pages are ours padded to the distance at which it lays them anyway.
    struct PagedBuffer {
        typename Driver::Buffer buffer;
        std::size_t pages;
        std::size_t page_bytes;
        std::size_t stride;
    };

    struct CompiledProgram {
        Program request;
        std::vector<metal::KernelHandle> kernels;
        std::vector<metal::CBHandle> buffers;
        typename Driver::Workload workload;
    };

    /// tt-metal's message without its own source line and backtrace.
    static std::string cause_of(const std::exception& error, bool keep_lines) {
        std::string text = error.what();
        text = text.substr(0, text.find("\nbacktrace:"));
        if (const std::size_t info = text.find("\ninfo:\n"); info != std::string::npos) {
            text = text.substr(info + std::strlen("\ninfo:\n"));
        }
        if (!keep_lines) {
            std::replace(text.begin(), text.end(), '\n', ' ');
        }
        return text;
    }

    Json answer(Call kind, const Json& request, const Channel& host, std::vector<std::uint8_t>& pages) {
        switch (kind) {
            case Call::open: return open(request);
            case Call::allocate: return allocate(deserialise<BufferRequest>(request));
            case Call::compile: return compile(deserialise<Program>(request));
            case Call::write: write(buffers_.at(request.get<Handle>()), host); break;
            case Call::read: pages = read(buffers_.at(request.get<Handle>())); break;
            case Call::launch:
                launch(programs_.at(request.at("program").get<Handle>()),
                       request.at("buffers").get<std::vector<Handle>>(),
                       request.at("per_call").get<std::vector<std::uint32_t>>());
                break;
            case Call::release:
                buffers_.erase(request.get<Handle>());
                programs_.erase(request.get<Handle>());
                break;
            case Call::close: driver_->close(); break;
        }
        return {};
    }

    // NOLINTBEGIN(concurrency-mt-unsafe): tt-metal has started no thread yet
    void set_environment(const std::filesystem::path& simulator) const {
        if (!home_.empty()) {  // by a path that is safe in tt-metal's shell commands
            std::filesystem::create_symlink(home_, scratch_ / "home");
            ::setenv("TT_METAL_HOME", (scratch_ / "home").c_str(), 1);
            ::setenv("TT_METAL_RUNTIME_ROOT", (scratch_ / "home").c_str(), 1);
        }
        std::filesystem::create_directory(scratch_ / "cache");
        ::setenv("TT_METAL_CACHE", (scratch_ / "cache").c_str(), 1);
        ::setenv("TT_METAL_INSPECTOR", "0", 0);
        ::setenv("USER", (scratch_.filename() / "socket").c_str(), 1);  // 0.59 names its socket /tmp/$USER...
        for (const char* host_headers : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
            ::unsetenv(host_headers);
        }
        ::unsetenv("TT_METAL_SIMULATOR");
        if (!simulator.empty()) {
            const bool library = Driver::loads_simulators && std::filesystem::is_regular_file(simulator);
            for (const char* file : {"run.sh", "soc_descriptor.yaml"}) {
                if (!library && !std::filesystem::exists(simulator / file)) {
                    throw std::runtime_error(simulator.string() + " is not a simulator's folder: it has no " + file);
                }
            }
            ::setenv("TT_METAL_SIMULATOR", (library ? simulator : supervised(simulator, scratch_)).c_str(), 1);
            ::setenv("TT_METAL_SLOW_DISPATCH_MODE", "1", 1);
        }
    }
    // NOLINTEND(concurrency-mt-unsafe)

    Json open(const Json& request) {
        if (request.at("version") != protocol_version) {
            throw std::runtime_error("the worker was built from another version of Sluice");
        }
        set_environment(request.at("simulator").get<std::string>());
        driver_ = std::make_unique<Driver>(request.at("device_id").get<int>());
        const auto& device = driver_->device();
        const MetalCore grid = device.compute_with_storage_grid_size();
        const auto l1_start = device.allocator()->get_base_allocator_addr(metal::HalMemType::L1);
        Json chip{{"blackhole", device.arch() == tt::ARCH::BLACKHOLE},
                  {"l1_start", l1_start},
                  {"l1_bytes", device.l1_size_per_core() - l1_start},
                  {"dram_banks", device.allocator()->get_num_banks(metal::BufferType::DRAM)}};
        for (std::size_t x = 0; x < grid.x; ++x) {
            chip["noc_x"].push_back(device.worker_core_from_logical_core({x, 0}).x);
        }
        for (std::size_t y = 0; y < grid.y; ++y) {
            chip["noc_y"].push_back(device.worker_core_from_logical_core({0, y}).y);
        }
        return chip;
    }

    Json allocate(const BufferRequest& request) {
        const std::size_t pages = std::size_t{request.pages[0]} * request.pages[1];
        const std::size_t stride = round_up(std::size_t{request.page_bytes},
                                            driver_->device().allocator()->get_alignment(buffer_type_of(request)));
        const typename Driver::Buffer buffer = driver_->allocate(request, pages * stride, stride);
        buffers_.emplace(++last_handle_, PagedBuffer{buffer, pages, request.page_bytes, stride});
        return {{"handle", last_handle_}, {"address", buffer->address()}};
    }

    void write(const PagedBuffer& to, const Channel& host) {
        std::vector<std::uint8_t> bytes(to.pages * to.stride);
        host.receive_bytes(std::as_writable_bytes(std::span(bytes).first(to.pages * to.page_bytes)));
        for (std::size_t page = to.pages; page-- > 0;) {
            std::uint8_t* start = &bytes[page * to.stride];
            std::memmove(start, &bytes[page * to.page_bytes], to.page_bytes);
            std::memset(start + to.page_bytes, 0xFF, to.stride - to.page_bytes);  // NaN, so that no one relies on it
        }
        driver_->write(to.buffer, bytes);
    }

    std::vector<std::uint8_t> read(const PagedBuffer& from) {
        std::vector<std::uint8_t> bytes(from.pages * from.stride);
        driver_->read(from.buffer, bytes);
        for (std::size_t page = 0; page < from.pages; ++page) {
            std::memmove(&bytes[page * from.page_bytes], &bytes[page * from.stride], from.page_bytes);
        }
        bytes.resize(from.pages * from.page_bytes);
        return bytes;
    }

    /// `files` has an empty name for each kernel that is to be left out.
    CompiledProgram build(const Program& request, const std::vector<std::string>& files) try {
        metal::Program program = metal::CreateProgram();
        std::vector<metal::CBHandle> buffers;
        std::vector<metal::KernelHandle> kernels;
        for (const CircularBufferSpec& buffer : request.buffers) {
            buffers.push_back(metal::CreateCircularBuffer(program, cores_of(buffer.cores), config_of(buffer)));
        }
        for (std::size_t i = 0; i < files.size(); ++i) {
            if (!files[i].empty()) {
                kernels.push_back(add_kernel(program, request.kernels[i], files[i], request.buffers));
                if (search_by_environment) {
                    Sources::search(request.kernels[i].include_dirs);
                }
            }
        }
        add_semaphores(program, request.semaphores);
        return {request, kernels, buffers, driver_->compile(std::move(program))};
    } catch (const std::exception&) {
        sources_.forget(files);
        throw;
    }

    Json compile(Program request) {
        for (KernelSpec& kernel : request.kernels) {
            sources_.make_plain(kernel);
        }
        const std::vector<KernelSpec>& kernels = request.kernels;
        const bool same_search = std::all_of(kernels.begin(), kernels.end(), [&](const KernelSpec& kernel) {
            return kernel.include_dirs == kernels.front().include_dirs;
        });
        std::vector<std::string> files;
        for (const KernelSpec& kernel : kernels) {
            std::vector<std::string> alone(files.size());
            files.push_back(sources_.stage(kernel, request.buffers));
            if (search_by_environment &&
                !same_search) {  // one search path serves a whole program, so fill tt-metal's cache kernel by kernel
                alone.push_back(files.back());
                build(request, alone);
            }
        }
        programs_.emplace(++last_handle_, build(request, files));
        return last_handle_;
    }

    void launch(CompiledProgram& compiled, const std::vector<Handle>& tensors,
                const std::vector<std::uint32_t>& per_call) {
        const auto tensor = [&](std::uint32_t position) { return buffers_.at(tensors.at(position)).buffer; };
        metal::Program& program = Driver::program_of(compiled.workload);
        for (std::size_t i = 0; i < compiled.kernels.size(); ++i) {
            for (const auto& [core, args] : compiled.request.kernels[i].args) {
                std::vector<std::uint32_t> values;
                for (const auto& [planned, position, number] : args) {
                    const std::uint32_t value = number && !per_call.empty() ? per_call.at(*number) : planned;
                    values.push_back(position ? value + tensor(*position)->address() : value);
                }
                metal::SetRuntimeArgs(program, compiled.kernels[i], MetalCore(core.x, core.y), values);
            }
        }
        for (std::size_t i = 0; i < compiled.buffers.size(); ++i) {
            if (const auto position = compiled.request.buffers[i].tensor) {
                metal::UpdateDynamicCircularBufferAddress(program, compiled.buffers[i],
                                                          Driver::on_chip(tensor(*position)));
            }
        }
        if (!compiled.kernels.empty()) {
            driver_->launch(compiled.workload);
        }
    }

    std::filesystem::path scratch_;
    std::filesystem::path home_;
    Sources sources_;
    std::unique_ptr<Driver> driver_;
    std::map<Handle, PagedBuffer> buffers_;
    std::map<Handle, CompiledProgram> programs_;
    Handle last_handle_ = 0;
};

/// The whole of the worker. It does not end by itself: the host ends it, or `end_with_host` does.
template <class Driver>
int worker_main(std::span<char*> arguments, const std::filesystem::path& home) {
    if (const char* script = std::getenv(supervised_script)) {  // NOLINT(concurrency-mt-unsafe)
        supervise_simulator(script);
    }
    int type = 0;
    socklen_t size = sizeof type;
    if (arguments.size() != 2 || ::getsockopt(worker_socket, SOL_SOCKET, SO_TYPE, &type, &size) != 0) {
        std::cerr << "This program is started by sluice::open_metalium, not by hand.\n";
        return 2;
    }
    end_with_host(arguments[1]);
    Server<Driver> server(arguments[1], home);
    try {
        for (const Channel host(worker_socket);;) {
            server.serve_one(host);
            static_cast<void>(std::fflush(stdout));
        }
    } catch (const Channel::Closed&) {
        for (;;) {
            ::pause();
        }
    }
}

}  // namespace sluice::detail::metalium
