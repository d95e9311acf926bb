// The simulator starts and ends with the device, and its death or a hang is an error.
#include "support.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <string>
#include <thread>

namespace sluice::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

template <class Condition>
bool soon(Condition condition) {
    for (int tries = 0; tries < 1200 && !condition(); ++tries) {
        std::this_thread::sleep_for(50ms);
    }
    return condition();
}

/// A simulator's folder whose run.sh notes its process and then runs `command`.
class Simulator {
public:
    explicit Simulator(const std::string& command = "exec \"$SLUICE_SIMULATOR/run.sh\"") {
        fs::copy(chosen_simulator() / "soc_descriptor.yaml", folder_.path());
        fs::permissions(folder_.save("run.sh", "#!/bin/sh\necho $$ >\"$(dirname \"$0\")/pid\"\n" + command + '\n'),
                        fs::perms::owner_all);
    }

    const fs::path& path() const { return folder_.path(); }

    pid_t pid() const {
        pid_t pid = 0;
        std::ifstream(path() / "pid") >> pid;
        return pid;
    }

    /// A process that has ended has no program, even before it is reaped.
    bool running() const { return pid() != 0 && fs::exists(fs::path("/proc") / std::to_string(pid()) / "exe"); }

private:
    Folder folder_;
};

const TensorSpec small{{1, 16}};

TEST_CASE("a missing worker or simulator is named in one line", "[lifetime]") {
    const Folder empty;
    CHECK_THROWS_WITH(open_metalium({.worker = empty.path() / "absent"}),
                      says("absent") && says("tools/stack.py") && !says("\n"));
    CHECK_THROWS_WITH(open_metalium({.simulator = empty.path()}), says("has no run.sh") && !says("\n"));
    CHECK_THROWS_AS(open_metalium({.simulator = empty.path(), .timeout = 0s}), InvalidArgument);
}

TEST_CASE("a simulator that cannot start is reported with its last words", "[lifetime]") {
    const Simulator simulator("echo out of order; exit 3");
    CHECK_THROWS_WITH(open_metalium({.simulator = simulator.path()}),
                      says("died") && says("out of order") && says("status 3"));
}

TEST_CASE("an exception from `poll` ends the wait and the simulator", "[lifetime]") {
    const Simulator simulator("exec sleep 600");
    const auto interrupt = [&] {
        if (simulator.running()) {
            throw std::logic_error("enough");
        }
    };
    CHECK_THROWS_AS(open_metalium({.simulator = simulator.path(), .poll = interrupt}), std::logic_error);
    CHECK(soon([&] { return !simulator.running(); }));
}

TEST_CASE("the simulator ends when the host is killed", "[lifetime]") {
    const Simulator simulator("exec sleep 600");
    const pid_t host = ::fork();
    if (host == 0) {
        try {
            open_metalium({.simulator = simulator.path()});
        } catch (const Error&) {
            ::_exit(1);
        }
        ::_exit(0);
    }
    CHECK(soon([&] { return simulator.running(); }));
    ::kill(host, SIGKILL);
    ::waitpid(host, nullptr, 0);
    CHECK(soon([&] { return !simulator.running(); }));
}

TEST_CASE("the simulator's death is an error, and its device's end is its end", "[lifetime]") {
    const Simulator simulator;
    const bool killed = GENERATE(true, false);
    {
        const Device device = open_metalium({.simulator = simulator.path()});
        const Tensor tensor(device, small);
        REQUIRE(simulator.running());
        if (killed) {
            ::kill(simulator.pid(), SIGKILL);
            CHECK_THROWS_WITH(tensor.to_vector(), says("died while reading") && says("signal 9"));
        }
    }
    CHECK(soon([&] { return !simulator.running(); }));
}

TEST_CASE("a kernel that hangs times out, and loses the device", "[lifetime]") {
    const Simulator simulator;
    const Device device = open_metalium({.simulator = simulator.path(), .timeout = 2s});
    const Program stuck{.name = "stuck",
                        .kernels = {raw_kernel("cb_wait_front(0, 1);")},
                        .buffers = {{.cores = first_core, .page_bytes = 32, .pages = 1}}};
    CHECK_THROWS_WITH(launch(device, stuck), says("timed out after 2 s while running stuck"));
    CHECK(soon([&] { return !simulator.running(); }));
    CHECK_THROWS_AS(Tensor(device, small), DeviceError);
}

}  // namespace
}  // namespace sluice::test
