// The library that tt-metal loads in place of a simulator under `sluice run`. It has the C interface of ttsim.
#include <sluice/emulator/stock/mesh.hpp>

#include <nlohmann/json.hpp>

#include <atomic>
#include <csignal>
#include <iostream>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace {

using namespace sluice;
using namespace sluice::detail;
using namespace sluice::detail::emu;

/// Lets Ctrl-C end a launch while this lives. The program's own handler still gets the signal.
class Interruption {
public:
    Interruption() {
        sigaction(SIGINT, nullptr, &earlier);
        if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN && (earlier.sa_flags & SA_SIGINFO) == 0) {
            struct sigaction own = earlier;
            own.sa_handler = [](int number) {
                seen = true;
                earlier.sa_handler(number);
            };
            sigaction(SIGINT, &own, nullptr);
        }
    }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption() {
        sigaction(SIGINT, &earlier, nullptr);
        seen = false;
    }

    static inline std::atomic<bool> seen{false};

private:
    static inline struct sigaction earlier {};
};

/// python/sluice/_run/environment.py writes the settings.
std::unique_ptr<stock::Session> open_session() {
    const std::string text = environment("SLUICE_RUN");
    require(!text.empty(), "this library serves only programs that `sluice run` starts");
    const auto settings = nlohmann::json::parse(text);
    const auto path = [&](const char* variable) { return std::filesystem::path(environment(variable)); };
    EmulatorOptions options;
    options.arch = settings.at("arch") == "wormhole" ? Arch::wormhole : Arch::blackhole;
    options.threads = settings.at("threads");
    options.compiler = "g++";
    options.interrupted = [] { return Interruption::seen.load(); };
    options.explain = settings.at("explain") ? &std::cerr : nullptr;
    options.trace = path("SLUICE_RUN_TRACE");
    options.graph = path("SLUICE_RUN_GRAPH");
    options.strict = settings.at("strict");
    options.races = settings.at("races");
    if (!settings.at("seed").is_null()) {
        options.seed = settings.at("seed").get<std::uint64_t>();
    }
    for (const int rule : settings.at("allow")) {
        options.allow.push_back(static_cast<Rule>(rule));
    }
    return std::make_unique<stock::Session>(options, settings.at("chips"), path("TT_METAL_RUNTIME_ROOT"),
                                            path("SLUICE_RUN_HEADERS"), settings.at("refusal"));
}

struct State {
    std::mutex mutex;
    std::unique_ptr<stock::Session> session = open_session();
    std::vector<stock::Bus> buses{session->chips, stock::Bus(session->options.arch)};
    std::unique_ptr<stock::Mesh> mesh;
    std::string message;

    /// A look at one chip must not run another, since a second thread may be halfway through starting its cores.
    void finish(u32 chip) const {
        if (mesh && mesh->card(chip).is_started()) {
            const Interruption interruption;
            mesh->card(chip).finish();
        }
    }

    void finish() const {
        for (u32 chip = 0; chip < session->chips; ++chip) {
            finish(chip);
        }
    }
};

std::atomic<State*> opened{nullptr};

/// It is never destroyed, since tt-metal closes its devices while the process exits.
State& state() {
    static State* const made = opened = new State;
    return *made;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void libttsim_init() {
    const std::scoped_lock lock(state().mutex);
    state().mesh = std::make_unique<stock::Mesh>(*state().session);
}

void libttsim_exit() {
    const std::scoped_lock lock(state().mutex);
    state().finish();
    state().mesh.reset();
}

// Slow dispatch moves nothing by DMA, and launches run when the host looks, not by the clock.
void libttsim_set_pci_dma_mem_callbacks(void* /*read*/, void* /*write*/) {}
void libttsim_clock(u32 /*cycles*/) {}

u32 libttsim_pci_config_rd32(u32 function, u32 offset) {
    const u32 chip = function / 8;  // a device on the bus has eight functions
    return function % 8 == 0 && chip < state().buses.size() ? state().buses[chip].identity(chip, offset) : ~0U;
}

void libttsim_pci_mem_rd_bytes(u64 address, void* to, u32 bytes) {
    const std::scoped_lock lock(state().mutex);
    const auto chip = static_cast<u32>(address / stock::Bus::card_bytes);
    state().finish(chip);
    const std::optional<stock::Aim> aim = state().buses.at(chip).aim(address % stock::Bus::card_bytes);
    aim ? state().mesh->card(chip).read(*aim, static_cast<std::byte*>(to), bytes) : void(std::memset(to, 0, bytes));
}

void libttsim_pci_mem_wr_bytes(u64 address, const void* from, u32 bytes) {
    const std::scoped_lock lock(state().mutex);
    const auto chip = static_cast<u32>(address / stock::Bus::card_bytes);
    stock::Bus& bus = state().buses.at(chip);
    const std::optional<stock::Aim> aim = bus.aim(address % stock::Bus::card_bytes);
    aim ? state().mesh->card(chip).write(*aim, static_cast<const std::byte*>(from), bytes)
        : bus.configure(address % stock::Bus::card_bytes, from, bytes);
}

// These two name no chip. The driver needs them to be there, but reaches a Wormhole or a Blackhole through the bus.
void libttsim_tile_rd_bytes(u32 x, u32 y, u64 address, void* to, u32 bytes) {
    const std::scoped_lock lock(state().mutex);
    state().finish(0);
    state().mesh->card(0).read({{{x, y}, {x, y}}, address}, static_cast<std::byte*>(to), bytes);
}

void libttsim_tile_wr_bytes(u32 x, u32 y, u64 address, const void* from, u32 bytes) {
    const std::scoped_lock lock(state().mutex);
    state().mesh->card(0).write({{{x, y}, {x, y}}, address}, static_cast<const std::byte*>(from), bytes);
}

/// Runs what has been launched. It gives null, or the report of the first launch that failed since the last call.
/// `kind` is then its rule's number, or zero if a kernel did not compile, or -1.
const char* sluice_finish(int* kind) {
    if (opened == nullptr) {
        return nullptr;
    }
    const std::scoped_lock lock(state().mutex);
    state().finish();
    try {
        if (const std::exception_ptr error = std::exchange(state().session->error, nullptr)) {
            std::rethrow_exception(error);
        }
        return nullptr;
    } catch (const std::exception& error) {
        const auto* fault = dynamic_cast<const KernelFault*>(&error);
        *kind = fault != nullptr                                       ? static_cast<int>(fault->rule())
                : dynamic_cast<const CompileError*>(&error) != nullptr ? 0
                                                                       : -1;
        return (state().message = error.what()).c_str();
    }
}

void sluice_list_findings() {
    if (opened != nullptr) {
        stock::Session& session = *state().session;
        session.findings.list(std::cerr);
        if (session.options.races && session.launches != 0) {
            std::cerr << "sluice: the race check ran on " << session.launches
                      << (session.launches == 1 ? " launch\n" : " launches\n");
        }
    }
}

}  // extern "C"
#pragma GCC visibility pop
