// tt-metal 0.59: one IDevice, in slow dispatch.
#pragma once

#include <sluice/metalium/protocol.hpp>
#include <sluice/metalium/worker/translate.hpp>

#include <tt-metalium/allocator.hpp>
#include <tt-metalium/device.hpp>
#include <tt-metalium/host_api.hpp>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

// The header that declares these includes one that the package lacks.
// NOLINTBEGIN(readability-identifier-naming)
namespace tt::tt_metal::detail {
void WriteToBuffer(Buffer& buffer, tt::stl::Span<const uint8_t> host_buffer);
void ReadFromBuffer(Buffer& buffer, uint8_t* host_buffer, bool shard_order);
void CompileProgram(IDevice* device, Program& program, bool force_slow_dispatch);
void LaunchProgram(IDevice* device, Program& program, bool wait_until_cores_done, bool force_slow_dispatch);
}  // namespace tt::tt_metal::detail
// NOLINTEND(readability-identifier-naming)

namespace sluice::detail::metalium {

class SingleDevice {
public:
    using Buffer = std::shared_ptr<metal::Buffer>;
    using Workload = metal::Program;
    static constexpr bool loads_simulators = false;  ///< A simulator is a folder, never a library.

    explicit SingleDevice(int id) {
        ::setenv("TT_METAL_SLOW_DISPATCH_MODE", "1", 1);  // NOLINT(concurrency-mt-unsafe)
        device_ = metal::CreateDevice(id);
    }

    metal::IDevice& device() const { return *device_; }
    void close() const { metal::CloseDevice(device_); }

    Buffer allocate(const BufferRequest& request, std::uint64_t size, std::uint64_t page_size) const {
        if (layout_of(request) == metal::TensorMemoryLayout::INTERLEAVED) {
            return metal::CreateBuffer(metal::BufferConfig{device_, size, page_size, buffer_type_of(request)});
        }
        return metal::CreateBuffer(metal::ShardedBufferConfig{device_, size, page_size, buffer_type_of(request),
                                                              layout_of(request), shards_of(request)});
    }

    static const metal::Buffer& on_chip(const Buffer& buffer) { return *buffer; }
    static void write(const Buffer& buffer, std::vector<std::uint8_t>& bytes) {
        metal::detail::WriteToBuffer(*buffer, {bytes.data(), bytes.size()});
    }
    static void read(const Buffer& buffer, std::vector<std::uint8_t>& bytes) {
        metal::detail::ReadFromBuffer(*buffer, bytes.data(), false);
    }

    Workload compile(metal::Program program) const {
        metal::detail::CompileProgram(device_, program, false);
        return program;
    }

    static metal::Program& program_of(Workload& workload) { return workload; }
    void launch(Workload& workload) const { metal::detail::LaunchProgram(device_, workload, true, false); }

private:
    metal::IDevice* device_ = nullptr;
};

}  // namespace sluice::detail::metalium
