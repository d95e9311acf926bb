// A program: kernels, circular buffers and arguments, as a plain value that any device runs.
#pragma once

#include <sluice/host/cores.hpp>
#include <sluice/kernel/format.hpp>
#include <sluice/kernel/functions/number.hpp>
#include <sluice/kernel/processor.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

/// One of the numbers that each call of an op sets anew, with no new plan. `Plan::per_call` gives it.
class PerCall {
    friend class Plan;
    friend struct Argument;
    friend struct NumberArgument;

    PerCall(std::uint32_t index, Number first) : index_(index), first_(first) {}

    std::uint32_t index_;
    Number first_;  ///< Its value in the call that was planned.
};

/// What a plan gives for an argument that is declared as a `Number`.
struct NumberArgument : Number {
    std::optional<std::uint32_t> per_call;

    // NOLINTBEGIN(google-explicit-constructor): a plan gives any of them as it is
    NumberArgument() = default;
    NumberArgument(float value) : Number(value) {}
    NumberArgument(Number number) : Number(number) {}
    NumberArgument(PerCall number) : Number(number.first_), per_call(number.index_) {}
    // NOLINTEND(google-explicit-constructor)

    bool operator==(const NumberArgument& other) const {
        return per_call == other.per_call && (per_call || detail::bits_of(*this) == detail::bits_of(other));
    }
};

/// A run-time argument: a number, or the address of one of the tensors that the program is run on.
/// Addresses are filled in at each launch, so one program serves all tensors of the same description.
struct Argument {
    std::uint32_t value = 0;                ///< The number, or an offset from the address.
    std::optional<std::uint32_t> tensor;    ///< A position in the list of tensors.
    std::optional<std::uint32_t> per_call;  ///< Later calls replace `value` by this one of their numbers.

    Argument() = default;
    Argument(PerCall number)  // NOLINT(google-explicit-constructor): the kernel gets its bits
        : value(detail::bits_of(number.first_)), per_call(number.index_) {}
    Argument(std::uint32_t number) : value(number) {}  // NOLINT(google-explicit-constructor): most are numbers

    static Argument address_of(std::uint32_t tensor) {
        Argument argument;
        argument.tensor = tensor;
        return argument;
    }

    bool operator==(const Argument&) const = default;
};

struct KernelSpec {
    Processor processor = Processor::reader;
    CoreRangeSet cores{};
    std::filesystem::path file{};  ///< The kernel's source file. Give this or `source`.
    std::string source{};          ///< The kernel's source text.
    std::vector<std::uint32_t> compile_args{};
    std::map<std::string, std::string> defines{};
    std::vector<std::filesystem::path> include_dirs{};
    std::map<CoreCoord, std::vector<Argument>> args{};
    ComputeConfig compute{};  ///< Only for `Processor::compute`.
};

namespace detail {

/// The line that marks the generated source of an op that opts out of the proof.
inline constexpr const char* unproved_note = "// SLUICE_UNPROVED\n";

}  // namespace detail

struct CircularBufferSpec {
    std::uint32_t index = 0;
    std::string name{};  ///< For reports.
    CoreRangeSet cores{};
    DataType dtype = DataType::bfloat16;
    std::uint32_t page_bytes = 0;
    std::uint32_t pages = 0;
    bool constant = false;                  ///< Its pages may stay unpopped at the end.
    bool unpack_to_dest = false;            ///< Float32 tiles go to DEST whole, past the 19-bit source registers.
    std::optional<std::uint32_t> tensor{};  ///< It lies on this sharded tensor's shard, and takes no L1 of its own.
    bool recycled = false;                  ///< A page may be pushed again with its old contents, unwritten.
};

/// Semaphores are numbered by their position in the program.
struct SemaphoreSpec {
    CoreRangeSet cores{};
    std::uint32_t initial_value = 0;
};

struct Program {
    std::string name{};
    std::vector<KernelSpec> kernels{};
    std::vector<CircularBufferSpec> buffers{};
    std::vector<SemaphoreSpec> semaphores{};
};

}  // namespace sluice
