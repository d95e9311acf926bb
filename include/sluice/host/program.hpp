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

/// Stands for a number that each call of an op sets anew, with no new plan, such as a scale factor. Get it from
/// `Plan::per_call`, and pass it as a run-time argument.
class PerCall {
    friend class Plan;
    friend struct Argument;
    friend struct NumberArgument;

    PerCall(std::uint32_t index, Number first) : index_(index), first_(first) {}

    std::uint32_t index_;
    Number first_;  ///< Its value in the call that was planned.
};

/// What a plan gives for a run-time argument that is declared as a `Number`: a fixed float, or a `PerCall`.
struct NumberArgument : Number {
    std::optional<std::uint32_t> per_call;  ///< If set, each call supplies the value, from this place in `per_call()`.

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
    /// The number itself, or if `tensor` is set, an offset in bytes from that tensor's address.
    std::uint32_t value = 0;
    /// If set, the argument is the address of the tensor at this position in the launch's list of tensors.
    std::optional<std::uint32_t> tensor;
    /// If set, each call replaces `value` by the number at this position in the op's `per_call()`.
    std::optional<std::uint32_t> per_call;

    Argument() = default;
    Argument(PerCall number)  // NOLINT(google-explicit-constructor): the kernel gets its bits
        : value(detail::bits_of(number.first_)), per_call(number.index_) {}
    Argument(std::uint32_t number) : value(number) {}  // NOLINT(google-explicit-constructor): most are numbers

    /// The address of the tensor at position `tensor` in the launch's list. In a plan, use `Operand::address()`.
    static Argument address_of(std::uint32_t tensor) {
        Argument argument;
        argument.tensor = tensor;
        return argument;
    }

    bool operator==(const Argument&) const = default;
};

/// One kernel of a program: its source, the cores that run it, and its arguments. The device compiles it.
struct KernelSpec {
    Processor processor = Processor::reader;  ///< Whether it is the reader, compute or the writer.
    CoreRangeSet cores{};          ///< The cores that run it. A core has at most one kernel for each processor.
    std::filesystem::path file{};  ///< The kernel's source file. Give this or `source`.
    std::string source{};          ///< The kernel's source text.
    /// Constants that are compiled in, and that the kernel reads with `get_compile_time_arg_val`.
    std::vector<std::uint32_t> compile_args{};
    /// Preprocessor macros for its compilation, as names and values.
    std::map<std::string, std::string> defines{};
    /// Further folders in which its `#include` lines are looked up.
    std::vector<std::filesystem::path> include_dirs{};
    /// Each core's run-time arguments, at most 256, which the kernel reads with `get_arg_val`.
    std::map<CoreCoord, std::vector<Argument>> args{};
    ComputeConfig compute{};  ///< DEST's mode and the fidelity. Only `Processor::compute` uses it.
};

namespace detail {

/// The line that marks the generated source of an op that opts out of the proof.
inline constexpr const char* unproved_note = "// SLUICE_UNPROVED\n";

}  // namespace detail

/// One circular buffer (CB): a ring of pages in a core's L1 memory, through which one kernel feeds another.
struct CircularBufferSpec {
    std::uint32_t index = 0;  ///< The number by which kernels name it: below 32 on Wormhole, and 64 on Blackhole.
    std::string name{};       ///< What error reports call it.
    CoreRangeSet cores{};     ///< The cores that have it, all at the same address.
    DataType dtype = DataType::bfloat16;  ///< The format in which compute reads and writes its pages.
    std::uint32_t page_bytes = 0;         ///< The size of a page, the unit that kernels push and pop.
    std::uint32_t pages = 0;              ///< Its capacity, at most 65,535.
    /// Whether pages may stay unpopped when the kernels end, as with `Buffer::constant()`.
    bool constant = false;
    /// Whether float32 tiles reach DEST with every bit, past the 19-bit source registers, as with `Buffer::exact()`.
    bool unpack_to_dest = false;
    /// If set, the buffer takes no L1 of its own. It lies on the core's shard of the tensor at this position in the
    /// launch's list.
    std::optional<std::uint32_t> tensor{};
    /// Whether a page may be pushed again unwritten, with its old contents, as with `Buffer::recycled()`.
    bool recycled = false;
};

/// A word in L1 through which cores signal each other. Kernels name it by its position in `Program::semaphores`.
struct SemaphoreSpec {
    CoreRangeSet cores{};             ///< The cores that each have a copy of it.
    std::uint32_t initial_value = 0;  ///< Its value when a launch starts.
};

/// All that one launch runs on the chip. `ProgramFactory` builds one from an op's kernels, or you can fill one in by
/// hand.
struct Program {
    std::string name{};                         ///< What error reports call it.
    std::vector<KernelSpec> kernels{};          ///< They run concurrently.
    std::vector<CircularBufferSpec> buffers{};  ///< Those without a `tensor` are laid out in L1 in this order.
    std::vector<SemaphoreSpec> semaphores{};    ///< At most 8.
};

}  // namespace sluice
