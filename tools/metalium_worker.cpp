// sluice-metalium: the process in which `open_metalium` runs tt-metal. It alone links libtt_metal.
#include <sluice/metalium/worker/server.hpp>
#include <sluice/metalium/worker/single_device.hpp>

#include <cstddef>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the host reports what the log then says
    using namespace sluice::detail::metalium;  // NOLINT(google-build-using-namespace)
    return worker_main<SingleDevice>({argv, static_cast<std::size_t>(argc)}, SLUICE_METAL_HOME);
}
