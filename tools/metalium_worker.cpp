// sluice-metalium: the process in which `open_metalium` runs tt-metal. It alone links libtt_metal.
#include <sluice/metalium/worker/server.hpp>

#include <cstddef>

#if __has_include(<tt-metalium/mesh_workload.hpp>)
#include <sluice/metalium/worker/unit_mesh.hpp>
using Driver = sluice::detail::metalium::UnitMesh;
#else
#include <sluice/metalium/worker/single_device.hpp>
using Driver = sluice::detail::metalium::SingleDevice;
#endif

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the host reports what the log then says
    return sluice::detail::metalium::worker_main<Driver>({argv, static_cast<std::size_t>(argc)}, SLUICE_METAL_HOME);
}
