// The state of a running launch: its cores, their kernels and their buffers.
#pragma once

#include <sluice/emulator/core/fiber.hpp>
#include <sluice/emulator/core/lookahead.hpp>
#include <sluice/emulator/core/plan.hpp>
#include <sluice/emulator/core/spin.hpp>
#include <sluice/emulator/core/tensix.hpp>
#include <sluice/emulator/noc/storage.hpp>
#include <sluice/emulator/options.hpp>
#include <sluice/emulator/reports/findings.hpp>
#include <sluice/emulator/stats.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <exception>
#include <ios>
#include <memory>
#include <mutex>
#include <ostream>
#include <random>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace sluice::detail::emu {

namespace stock {
struct Units;
}
namespace races {
class Checker;
}

struct Hex {
    u64 value;

    friend std::ostream& operator<<(std::ostream& out, Hex hex) {
        return out << "0x" << std::hex << hex.value << std::dec;
    }
};

inline std::string label_of_word(const Plan& plan, u64 offset) {
    const u64 index = (offset - semaphores_offset) / semaphore_bytes;
    return index < plan.program.semaphores.size() ? concat("semaphore ", index) : concat("the word at ", Hex{offset});
}

inline std::string label_of(const CircularBufferSpec& spec) {
    return spec.name.empty() ? concat("CB ", spec.index) : concat("CB '", spec.name, "' (", spec.index, ')');
}

inline std::string counted(u64 count, const char* noun) { return concat(count, ' ', noun, count == 1 ? "" : "s"); }

/// One side of a CB: the back that is reserved and pushed, or the front that is waited for and popped.
struct End {
    Kernel* owner = nullptr;
    u32 position = 0;  ///< In pages.
    u32 granted = 0;   ///< The pages from there on that are reserved, or waited for.
    u64 moved = 0;     ///< All pages pushed, or popped.
    Site last{};       ///< The last push or pop.
    Site asked{};      ///< The last reserve or wait.
};

/// Whether a page of a CB has been written since it was last free. core/unwritten.hpp keeps it.
struct PageState {
    bool written = false;
    bool used = false;    ///< It has been popped before, and so holds old data and not poison.
    bool marked = false;  ///< A mark stands in its first word, in place of `first_word`.
    u32 first_word = 0;
    Site pushed_unwritten{};  ///< Empty for a page that is free, or that was written.
};

struct Buffer {
    const CircularBufferSpec* spec = nullptr;
    std::byte* data = nullptr;
    u32 offset = 0;  ///< In L1.
    u32 page_bytes = 0;
    Divisor by_page;
    u32 pages = 0;
    Format format;
    bool guarded = false;
    bool lent = false;     ///< DEST may have borrowed some of its tiles.
    bool exposed = false;  ///< A kernel knows its address.
    bool tilized = false;  ///< A tilize has read it.
    End back;
    End front;
    u32 packed = 0;                 ///< The tiles packed in order since the last push.
    u32 filled = 0;                 ///< The bytes read into it since the last push.
    u32 last_filled = 0;            ///< The same for the last push, for each of its pages.
    std::vector<Part> parts;        ///< For each page, the part that a reduce filled. Empty until a reduce packs here.
    std::vector<PageState> states;  ///< Empty for a CB on a tensor.
    Range last_written;             ///< The bytes of some pages that `states` already has as written.
    bool had_unwritten = false;
    bool padded = false;      ///< The next push may have pages that nothing wrote.
    bool unmarkable = false;  ///< Its producer stores to pages in a way that a mark would miss.

    u32 level() const { return static_cast<u32>(back.moved - front.moved); }
    u32 bytes() const { return pages * page_bytes; }
    std::byte* page(u32 position) const { return data + std::size_t{position} * page_bytes; }

    friend std::ostream& operator<<(std::ostream& out, const Buffer& buffer) { return out << label_of(*buffer.spec); }
};

struct Read {
    const std::byte* from;
    std::byte* to;
    u32 bytes;
    u32 line_and_id;  ///< The transaction id has the low four bits.
    const char* file;

    Site site() const { return {file, line_and_id >> 4U}; }
};

struct Write {
    enum class Kind : u8 { dram, l1, set, add };

    const std::byte* from;  ///< Null once the kernel knows that the source is free again.
    std::byte* to;
    u32 bytes;
    u32 value;  ///< The word to set or add, or where the data is in `Noc::staged` once it is `copied`.
    Site site;
    Kind kind;
    u8 channel;
    u8 id;
    u8 node;  ///< The core that it goes to. All of DRAM is one more.
    bool signal : 1;
    bool posted : 1;
    bool multicast : 1;
    bool copied : 1;
    bool leaving : 1;  ///< This and the next are for `hasten`.
    bool due : 1;
    bool landed;
};

/// The transfers that one kernel has in flight on one NoC.
struct Noc {
    Core* core = nullptr;
    std::vector<Read> reads;
    std::vector<Write> writes;
    std::vector<Write>
        landing;  ///< The last writes that a flush landed early. On the chip they may be in flight still.
    std::vector<std::byte> staged;
    Range read_into;          ///< Host addresses that cover where `reads` go,
    Range written_into;       ///< and where the writes since the last barrier go.
    std::size_t flushed = 0;  ///< So many of `writes` have left their source.
    bool streaming = false;   ///< More was flushed than the chip could hold in flight.
    bool mixed = false;       ///< Among `writes` is an increment or a posted write.
    Site unacknowledged{};    ///< A write that has had no barrier.
    Site unanswered_set{};    ///< Signals that have had neither a barrier nor an answer.
    Site unanswered_add{};

    /// Keeps the memory of its lists.
    void reset(Core& owner) {
        core = &owner;
        reads.clear();
        writes.clear();
        landing.clear();
        staged.clear();
        read_into = written_into = {};
        flushed = 0;
        streaming = mixed = false;
        unacknowledged = unanswered_set = unanswered_add = {};
    }
};

/// A kernel that is `yielding` goes on once no other can.
enum class Status : u8 { absent, ready, reserving, waiting, watching, stalled, polling, yielding, ended };

struct Kernel {
    Core* core = nullptr;
    Processor processor = Processor::reader;
    u8 role = 0;
    const char* name = "";
    Status status = Status::absent;
    Site site{};  ///< The call that it is in, or made last.
    Buffer* blocked_on = nullptr;
    const u32* word = nullptr;  ///< The semaphore that it watches.
    u32 wanted = 0;
    bool at_least = false;
    const u32* counter = nullptr;  ///< If it is set, the kernel is blocked until that is no longer `count`.
    u32 count = 0;
    const char* stall = "";       ///< What a stalled kernel waits for,
    Rule stall_rule{};            ///< and the rule that it breaks if that never comes.
    const void* frame = nullptr;  ///< The stack frame of the call that it is in, if `site` is still to be worked out.
    bool started = false;
    bool has_polled = false;  ///< Since it last set a semaphore.
    bool is_watched = false;  ///< For races, or under a seed.
    u32 sloth = 1;            ///< Under a seed it takes one of so many turns,
    u32 lag = 1;              ///< and one of its transfers lands in one of so many.
    Spin spin;
    std::array<Noc, 2> nocs;
    Range near_read;  ///< The last regions that its transfers were checked against.
    Range near_write;
    DramRegion dram_read;
    DramRegion dram_write;
    Range far;
    Buffer* filling = nullptr;  ///< The CB of `near_read`.
    Instance* instance = nullptr;
    Link link;
    std::vector<std::byte> globals;
    std::string printed;
    int crash_signal = 0;  ///< What it crashed with. A signal handler may not build the report.
    u64 crash_address = 0;
    Fiber fiber;

    friend std::ostream& operator<<(std::ostream& out, const Kernel& kernel) { return out << kernel.name; }
};

inline bool is_wanted(const Kernel& kernel, u32 value) {
    return kernel.at_least ? value >= kernel.wanted : value == kernel.wanted;
}

/// What has happened to a semaphore, so that a hang on it can be explained.
struct WordNotes {
    struct Loss {
        Site site;
        u32 value = 0;
    };

    Site signal;          ///< The last from a transfer.
    bool counts = false;  ///< It is incremented.
    u32 expected = 0;     ///< What its core last set it to, or waited for.
    int unused_sets = 0;  ///< Transfers that set it, less the waits that passed.
    Loss erased;          ///< Its own core set it while it held something else.
    Loss overwritten;     ///< A transfer set it while it was not zero.
};

/// A stretch in which a kernel ran, or a CB's new level.
struct Event {
    u64 begin;  ///< In nanoseconds from the launch.
    u64 end;
    u32 core;
    u8 role;
    Status status;  ///< How the stretch ended; `absent` for a level.
    const CircularBufferSpec* buffer;
    u32 level;
    Site site;
};

/// A kind of traffic that the launch had. `thing` is a CB's position in the program, or a tensor's in the launch.
struct Flow {
    enum class Kind : u8 { pushes, pops, reads, writes };

    Processor processor;
    Kind kind;
    std::size_t thing;

    auto operator<=>(const Flow&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
};

/// What one thread notes during a launch.
struct alignas(64) Ledger {
    std::atomic<u64> progress{0};  ///< Grows with each push, pop, write and return. The watchdog reads it.
    LaunchStats stats;
    std::vector<Event> events;
    std::set<Flow> flows;
    std::unordered_map<const void*, WordNotes> words;

    /// A timeline keeps only the start of a long launch, since no viewer opens more.
    void note(const Event& event) {
        constexpr std::size_t most_events = 250'000;
        if (events.size() < most_events) {
            events.push_back(event);
        }
    }

    void advance() { progress.store(progress.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }
};

struct Launch {
    Launch(const Plan& planned, Memory& chip, const EmulatorOptions& chosen, Findings& found,
           std::span<Storage* const> given)
        : plan(planned), memory(chip), options(chosen), findings(found), tensors(given), seats(chip.cores()) {
        for (u32 window = chip.cores(); window-- > 0;) {
            free_windows.push_back(window);
        }
        if (options.seed) {
            random = std::make_unique<std::mt19937_64>(*options.seed);
        }
    }

    const TensorStorage& tensor(std::size_t index) const { return *static_cast<const TensorStorage*>(tensors[index]); }

    u32 offset_of(const BufferPlan& buffer) const {
        return buffer.spec->tensor ? tensor(*buffer.spec->tensor).address() : buffer.offset + buffer.rank * guard;
    }

    /// The window that holds a core's L1. Its CBs are poisoned and its semaphores set when it is first asked for.
    u32 window_of(u32 core) {
        const std::scoped_lock lock(seats[core].mutex);
        return seat(core);
    }

    /// The same, for a core that reaches another or is reached. It keeps its window until the launch ends.
    u32 shared_window_of(u32 core) {
        if (!seats[core].shared.load(std::memory_order_acquire)) {
            const std::scoped_lock lock(seats[core].mutex);
            seat(core);
            seats[core].shared.store(true, std::memory_order_release);
        }
        return seats[core].window;
    }

    /// A core that has ended with no word to or from another hands its window on, while that is in the CPU's cache.
    /// Not so with semaphores, as another core may yet come to read one.
    void give_up_window(u32 core) {
        const std::scoped_lock lock(seats[core].mutex);
        if (windows_are_alike && plan.program.semaphores.empty() &&
            !seats[core].shared.load(std::memory_order_relaxed)) {
            const std::scoped_lock listing(mutex);
            free_windows.push_back(std::exchange(seats[core].window, no_window));
        }
    }

    u64 now() const { return static_cast<u64>((std::chrono::steady_clock::now() - start).count()); }

    /// Ends the launch with `problem`. Cores before `core` go on, so that of several faults the same one is shown.
    void fail(u32 core, const std::exception_ptr& problem) {
        const std::scoped_lock lock(mutex);
        if (!error || core < limit) {
            error = problem;
            limit = core;
        }
    }

    bool failed() const { return limit.load(std::memory_order_relaxed) != no_limit; }

    static constexpr u32 no_window = ~0U;

    struct Seat {
        u32 window = no_window;
        std::atomic<bool> shared{false};
        std::mutex mutex;
    };

    static constexpr u32 no_limit = ~0U;

    const Plan& plan;
    Memory& memory;
    const EmulatorOptions& options;
    Findings& findings;
    std::span<Storage* const> tensors;
    std::span<const u32> per_call;
    races::Checker* races = nullptr;
    std::unique_ptr<std::mt19937_64> random;  ///< Under a seed.
    u32 guard = 0;
    bool tracing = !options.trace.empty();
    bool charting = false;  ///< It notes which kernels use which CBs and tensors.
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    std::vector<Seat> seats;
    std::vector<u32> free_windows;
    /// L1 holds no tensor.
    bool windows_are_alike = plan.firmware.knows_tensors && memory.l1_tensors.lowest() == memory.l1_tensors.space().end;
    std::atomic<u32> limit{no_limit};  ///< Cores from this one on must stop.
    std::mutex mutex;
    std::exception_ptr error;
    alignas(64) std::atomic<u32> next{0};  ///< The next of `plan.active` to start.

private:
    [[gnu::noinline]] u32 seat(u32 core) {
        u32& window = seats[core].window;
        if (window != no_window) {
            return window;
        }
        window = core;
        if (!plan.firmware.knows_tensors) {
            return window;
        }
        if (windows_are_alike) {
            const std::scoped_lock lock(mutex);
            window = free_windows.back();
            free_windows.pop_back();
        }
        for (const BufferPlan& buffer : plan.cores[core].buffers) {
            if (!buffer.spec->tensor) {
                const u32 bytes = round_up(buffer.spec->pages * buffer.spec->page_bytes, memory.chip.dram_alignment());
                poison(memory.l1.at(window, offset_of(buffer)), bytes + guard);
            }
        }
        for (const u32 index : plan.cores[core].semaphores) {
            std::memcpy(memory.l1.at(window, semaphores_offset + index * semaphore_bytes),
                        &plan.program.semaphores[index].initial_value, sizeof(u32));
        }
        return window;
    }
};

/// A core while it runs. A thread reuses these, so that stacks and DEST stay in its cache.
struct Core {
    explicit Core(std::span<const Role> roles) : kernels(roles.size()) {
        for (std::size_t i = 0; i < roles.size(); ++i) {
            kernels[i].core = this;
            kernels[i].processor = roles[i].processor;
            kernels[i].role = static_cast<u8>(i);
            kernels[i].name = roles[i].name;
        }
    }

    Launch* launch = nullptr;
    Memory* memory = nullptr;
    Ledger* ledger = nullptr;
    races::Checker* races = nullptr;
    u32 index = 0;
    u32 window = 0;  ///< The address of its L1.
    std::byte* l1 = nullptr;
    bool busy = false;
    bool had_unwritten = false;  ///< One of its CBs has.
    Lookahead reading;
    Lookahead writing;
    std::vector<Kernel> kernels;
    std::array<Buffer, max_buffers> buffers;
    std::vector<Buffer*> used;
    Tensix tensix;
    std::shared_ptr<stock::Units> units;  ///< They take the place of `tensix` under tt-metal's own kernel API.

    CoreCoord coord() const { return memory->coord_of(index); }

    void look_ahead() {
        reading.step();
        writing.step();
    }
};

inline bool overlap(const std::byte* a, std::size_t a_bytes, const std::byte* b, std::size_t b_bytes) {
    return a < b + b_bytes && b < a + a_bytes;
}

/// Lets other kernels run until the scheduler finds that `kernel` can go on.
inline void block(Kernel& kernel, Status status) {
    kernel.status = status;
    kernel.fiber.suspend();
}

/// The same, until another kernel of the core changes `counter`.
inline void block_on(Kernel& kernel, Status status, const u32& counter) {
    kernel.counter = &counter;
    kernel.count = counter;
    block(kernel, status);
    kernel.counter = nullptr;
}

}  // namespace sluice::detail::emu
