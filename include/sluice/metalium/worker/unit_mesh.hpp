// Current tt-metal: a MeshDevice of one chip, through its command queue.
#pragma once

#include <sluice/metalium/protocol.hpp>
#include <sluice/metalium/worker/translate.hpp>

#include <tt-metalium/distributed.hpp>
#include <tt-metalium/mesh_buffer.hpp>
#include <tt-metalium/mesh_command_queue.hpp>
#include <tt-metalium/mesh_device.hpp>
#include <tt-metalium/mesh_workload.hpp>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace sluice::detail::metalium {

namespace mesh = metal::distributed;

class UnitMesh {
public:
    using Buffer = std::shared_ptr<mesh::MeshBuffer>;
    using Workload = mesh::MeshWorkload;
    static constexpr bool loads_simulators = true;  ///< A simulator may be a library, as ttsim is.

    explicit UnitMesh(int id) : device_(mesh::MeshDevice::create_unit_mesh(id)) {}

    mesh::MeshDevice& device() const { return *device_; }
    void close() const { device_->close(); }

    Buffer allocate(const BufferRequest& request, std::uint64_t size, std::uint64_t page_size) const {
        mesh::DeviceLocalBufferConfig local;
        local.page_size = page_size;
        local.buffer_type = buffer_type_of(request);
        if (layout_of(request) != metal::TensorMemoryLayout::INTERLEAVED) {
            local.sharding_args = metal::BufferShardingArgs(shards_of(request), layout_of(request));
        }
        return mesh::MeshBuffer::create(mesh::ReplicatedBufferConfig{size}, local, device_.get());
    }

    static const metal::Buffer& on_chip(const Buffer& buffer) { return *buffer->get_reference_buffer(); }
    void write(const Buffer& buffer, std::vector<std::uint8_t>& bytes) const {
        device_->mesh_command_queue().enqueue_write_mesh_buffer(buffer, bytes.data(), true);
    }
    void read(const Buffer& buffer, std::vector<std::uint8_t>& bytes) const {
        device_->mesh_command_queue().enqueue_read_mesh_buffer(bytes.data(), buffer, true);
    }

    /// The stable API has no call that only compiles, so that happens in the first launch.
    Workload compile(metal::Program program) const {
        Workload workload;
        workload.add_program(mesh::MeshCoordinateRange(device_->shape()), std::move(program));
        return workload;
    }

    static metal::Program& program_of(Workload& workload) { return workload.get_programs().begin()->second; }
    void launch(Workload& workload) const { mesh::EnqueueMeshWorkload(device_->mesh_command_queue(), workload, true); }

private:
    std::shared_ptr<mesh::MeshDevice> device_;
};

}  // namespace sluice::detail::metalium
