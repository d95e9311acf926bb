// The card that tt-metal drives under `sluice run`: it holds memory, and runs the cores that have had their go signal.
#pragma once

#include <sluice/emulator/core/scheduler.hpp>
#include <sluice/emulator/stock/bus.hpp>
#include <sluice/emulator/stock/floor.hpp>
#include <sluice/emulator/stock/journal.hpp>
#include <sluice/emulator/stock/launch.hpp>

#include <exception>
#include <memory>
#include <optional>
#include <set>
#include <utility>

namespace sluice::detail::emu::stock {

/// What outlives a card, as a program may open and close one many times.
struct Session {
    Session(EmulatorOptions chosen, u32 cards, const std::filesystem::path& root, const std::filesystem::path& headers,
            const std::string& refusal)
        : options(with_threads(std::move(chosen))),
          chips(cards),
          kernels(options, root, headers),
          mailbox(kernels.mailbox_reader(refusal)),
          journal(options),
          stock_folders{std::filesystem::canonical(root) / "",
                        std::filesystem::canonical(root / "__init__.py").remove_filename(), CallStacks::library_line} {}

    EmulatorOptions options;
    u32 chips;
    Kernels kernels;
    Module mailbox;
    Findings findings;
    Journal journal;
    std::vector<std::string> stock_folders;  ///< The root, and the wheel that it links to.
    std::exception_ptr error;                ///< The first that nobody has been told of.
    u64 launches = 0;
};

class Card {
public:
    Card(Session& session, Scheduler& scheduler, std::optional<u32> chip)
        : session_(session), scheduler_(scheduler), chip_(chip), memory_(card_of(session.options.arch), false) {
        memory_.dram.claim_everything(static_cast<u32>(memory_.dram_tensors.space().end));
        session.mailbox.instance(0).entry(&layout_);
    }

    void write(const Aim& aim, const std::byte* from, u32 bytes) {
        for (u32 y = aim.nodes.start.y; y <= aim.nodes.end.y; ++y) {
            for (u32 x = aim.nodes.start.x; x <= aim.nodes.end.x; ++x) {
                const u32 node = node_at({x, y});
                if (node < Memory::first_bank ? started_.contains(node) : node != Memory::nothing) {
                    finish();
                }
                if (std::byte* to = place(node, aim.address, bytes); to != nullptr) {
                    std::memcpy(to, from, bytes);
                    if (node < Memory::first_bank && is_signal(aim.address, bytes)) {
                        take_signal(node);
                    }
                }
            }
        }
    }

    /// What is neither L1 nor DRAM reads as zeros, which to the host means that it is idle. Call `finish` first.
    void read(const Aim& aim, std::byte* to, u32 bytes) {
        const u32 node = node_at(aim.nodes.end);
        const std::byte* from = place(node, aim.address, bytes);
        from != nullptr ? std::memcpy(to, from, bytes) : std::memset(to, 0, bytes);
        // tt-metal does not recover from an exception while it polls, but no result of a failed launch may get out.
        const bool is_data = node >= Memory::first_bank || aim.address >= memory_.l1_tensors.space().begin;
        if (session_.error && from != nullptr && is_data) {
            std::rethrow_exception(std::exchange(session_.error, nullptr));
        }
    }

    bool is_started() const { return !started_.empty(); }

    /// The host starts the cores of a launch one by one, and has started them all before it looks at any.
    void finish() {
        if (started_.empty()) {
            return;
        }
        const std::set<u32> cores = std::exchange(started_, {});
        try {
            if (!session_.error) {
                run(cores);
            }
        } catch (...) {
            session_.error = std::current_exception();
        }
        for (const u32 core : cores) {
            *memory_.l1.at(core, layout_.signal_offset) = {};
        }
    }

private:
    u32 node_at(CoreCoord coord) const { return memory_.nodes[coord.y << noc_side_bits | coord.x]; }
    bool is_signal(u64 address, u32 bytes) const {
        return Range{address, address + bytes}.meets(layout_.signal_offset, 1);
    }

    std::byte* place(u32 node, u64 address, u32 bytes) const {
        if (node < Memory::first_bank) {
            return address + bytes <= memory_.l1_tensors.space().end ? memory_.l1.at(node, address) : nullptr;
        }
        const u64 bank_bytes = memory_.dram_tensors.space().end;
        return node != Memory::nothing && address + bytes <= bank_bytes
                   ? memory_.dram.pages_at(0) + (node - Memory::first_bank) * bank_bytes + address
                   : nullptr;
    }

    /// There is no firmware to start, so that signal is answered at once.
    void take_signal(u32 core) {
        std::byte& signal = *memory_.l1.at(core, layout_.signal_offset);
        if (signal == std::byte{layout_.go_signal}) {
            started_.insert(core);
        } else if (signal == std::byte{layout_.start_signal}) {
            signal = {};
        }
    }

    void run(const std::set<u32>& cores) {
        Plan plan(firmware, memory_);
        plan.stock_folders = session_.stock_folders;
        plan.chip = chip_;
        LaunchReader(memory_, session_.mailbox.instance(0), cores, chip_).fill(plan, session_.kernels);
        Launch launch(plan, memory_, session_.options, session_.findings, {});
        ++session_.launches;
        const bool is_new = session_.journal.is_new(plan);
        launch.charting = is_new;
        session_.journal.add(launch, scheduler_.run(launch), is_new);
        if (launch.error) {
            std::rethrow_exception(launch.error);
        }
    }

    Session& session_;
    Scheduler& scheduler_;
    std::optional<u32> chip_;
    Memory memory_;
    Message layout_{};
    std::set<u32> started_;
};

}  // namespace sluice::detail::emu::stock
