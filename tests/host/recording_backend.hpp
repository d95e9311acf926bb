// A backend that holds tensors and records programs, to test the host layer with no kernel compiled.
#pragma once

#include <sluice/host/device.hpp>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

namespace sluice::test {

struct Record {
    int compiled = 0;
    int live_tensors = 0;
    bool closed = false;
    bool fail_to_compile = false;
    std::string launched;                  ///< The name of the last program.
    std::vector<std::uint32_t> addresses;  ///< Of its tensors.
    std::vector<std::uint32_t> per_call;
    std::uint32_t free_l1 = 65536;
};

inline Chip small_chip() { return {Arch::wormhole, {1, 2, 3, 4}, {5, 6}, 65536}; }

class RecordingBackend : public detail::Backend {
public:
    explicit RecordingBackend(Record& record) : record_(record) {}
    ~RecordingBackend() override { record_.closed = true; }

    const Chip& chip() const override { return chip_; }
    std::uint32_t free_l1() const override { return record_.free_l1; }

    std::unique_ptr<detail::Storage> allocate(const TensorSpec& /*spec*/) override {
        return std::make_unique<Memory>(record_, next_address_ += 64);
    }

    std::unique_ptr<detail::Executable> compile(const Program& program) override {
        if (record_.fail_to_compile) {
            throw CompileError("the test asked for this");
        }
        ++record_.compiled;
        return std::make_unique<Compiled>(record_, program.name);
    }

private:
    struct Memory : detail::Storage {
        Memory(Record& to, std::uint32_t at) : record(to), start(at) { ++record.live_tensors; }
        ~Memory() override { --record.live_tensors; }
        std::uint32_t address() const override { return start; }
        void write(std::span<const std::byte> pages) override { bytes.assign(pages.begin(), pages.end()); }
        void read(std::span<std::byte> pages) override { std::copy(bytes.begin(), bytes.end(), pages.begin()); }

        Record& record;
        std::uint32_t start;
        std::vector<std::byte> bytes;
    };

    struct Compiled : detail::Executable {
        Compiled(Record& to, std::string program) : record(to), name(std::move(program)) {}
        void launch(std::span<detail::Storage* const> tensors, std::span<const std::uint32_t> per_call) override {
            record.per_call.assign(per_call.begin(), per_call.end());
            record.launched = name;
            record.addresses.clear();
            for (const detail::Storage* tensor : tensors) {
                record.addresses.push_back(tensor->address());
            }
        }

        Record& record;
        std::string name;
    };

    Record& record_;
    Chip chip_ = small_chip();
    std::uint32_t next_address_ = 0;
};

inline Device recording_device(Record& record) { return Device(std::make_unique<RecordingBackend>(record)); }

}  // namespace sluice::test
