// What an op makes of one call: the tensors that it needs and the programs to run. No device is involved.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/sharding.hpp>
#include <sluice/host/tensor.hpp>
#include <sluice/host/validate.hpp>
#include <sluice/kernel/movement/tensor_map.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

namespace sluice {

/// A tensor as an op sees it: a description, and an address that kernels get at launch.
class Operand {
public:
    Operand() = default;
    // NOLINTBEGIN(google-explicit-constructor): a call of an op takes either as it is
    Operand(const Tensor& tensor) : tensor_(tensor) {}
    Operand(TensorSpec spec) : spec_(std::move(spec)) {}
    // NOLINTEND(google-explicit-constructor)

    const TensorSpec& spec() const { return tensor_ ? tensor_->spec() : spec_; }
    const Shape& shape() const { return spec().shape; }

    /// The position among the plan's tensors.
    std::uint32_t index() const { return index_; }
    Argument address() const { return Argument::address_of(index_); }

    /// The same tensor under another shape, if that has the same rows in the same pages.
    std::optional<Operand> viewed_as(Shape shape) const {
        Operand view(TensorSpec{std::move(shape), spec().dtype, spec().layout, spec().memory});
        view.index_ = index_;
        const TensorSpec& other = view.spec_;
        const bool pads_alike = spec().layout == Layout::row_major || other.height() == spec().height() ||
                                (other.height() % tile_side == 0 && spec().height() % tile_side == 0);
        return pads_alike && other.width() == spec().width() && other.rows() == spec().rows() ? std::optional(view)
                                                                                              : std::nullopt;
    }

    friend std::ostream& operator<<(std::ostream& out, const Operand& operand) { return out << operand.spec(); }

private:
    friend class Plan;
    friend const std::optional<Tensor>& tensor_of(const Operand& operand) { return operand.tensor_; }

    TensorSpec spec_;
    std::optional<Tensor> tensor_;
    std::uint32_t index_ = 0;
    bool is_input_ = false;
};

/// Throws `InvalidArgument` unless the tensor that `op` calls `name` holds floating-point numbers.
inline void require_floats(const char* op, const char* name, const Operand& tensor) {
    const DataType dtype = tensor.spec().dtype;
    require(format_of(dtype).is_float, op, " needs a floating-point ", name, ", not ", name_of(dtype));
}

/// How an op trades digits for speed. As a field of an op, it is keyword-only in Python.
enum class Precision : std::uint8_t {
    exact,  ///< Float32 arithmetic on the vector unit, in which NaN and infinity spread.
    fast,   ///< The source registers cut each operand to TF32, and NaN and infinity may pass for large numbers.
};

constexpr const char* name_of(Precision precision) { return precision == Precision::exact ? "exact" : "fast"; }

/// The options that every op takes.
struct RunOptions {
    /// The placement of each new result. Shards with no shape get the smallest that fits, and with no cores the
    /// input's, or all. The default is the input's kind of placement.
    std::optional<MemoryConfig> memory_config{};
    /// At most this many cores share the work; zero means all. Work that follows shards ignores it.
    std::uint32_t cores = 0;
};

class Plan {
public:
    Plan(Chip chip, RunOptions options) : chip_(std::move(chip)), options_(std::move(options)) {
        std::vector<CoreCoord> cores = CoreRangeSet(chip_.grid()).cores();
        require(options_.cores <= cores.size(), "the chip has ", cores.size(), " cores, not ", options_.cores);
        cores.resize(options_.cores == 0 ? cores.size() : options_.cores);
        cores_ = CoreRangeSet::of(cores);
    }

    const Chip& chip() const { return chip_; }

    /// The cores that the caller lets the op share its work among.
    const CoreRangeSet& cores() const { return cores_; }

    /// Adds a new tensor as the op's next result, placed as the caller asked, or else like the first input.
    Operand output(Shape shape, DataType dtype, Layout layout) {
        const TensorSpec input = tensors_.at(0);
        const ShardSpec& shard = input.memory.shard;
        TensorSpec spec{std::move(shape), dtype, layout, options_.memory_config.value_or(input.memory)};
        if (!options_.memory_config && (spec.shape != input.shape || layout != input.layout)) {
            spec.memory.shard.height = spec.memory.shard.width = 0;
        }
        Operand result = scratch(detail::with_shards_resolved(spec, input.memory.is_sharded() ? shard.cores : cores_));
        results_.push_back(result.index());
        return result;
    }

    /// Adds one of the op's inputs as its next result, for the kernels to overwrite.
    Operand output_in_place(const Operand& input) {
        if (!input.is_input_ || input.index() >= inputs_) {
            throw Error("output_in_place() takes one of the op's inputs. Fix: for a new tensor, call output().");
        }
        if (std::ranges::find(results_, input.index()) != results_.end()) {
            throw Error(detail::concat("output_in_place() got input ", input.index(),
                                       " twice, and a tensor holds one result. Fix: call output() for the other."));
        }
        results_.push_back(input.index());
        return input;
    }

    /// Adds a tensor that lives only while the op runs.
    Operand scratch(TensorSpec spec) {
        Operand operand(std::move(spec));
        enter(operand);
        return operand;
    }

    /// What a kernel's `TensorAccessor` needs to find the operand's pages.
    TensorMap map(const Operand& operand) const {
        const TensorSpec& spec = operand.spec();
        const Paging paging = spec.paging();
        const bool dram = spec.memory.buffer_type == BufferType::dram;
        TensorMap map;
        map.home = dram ? TensorMap::Home::dram : TensorMap::Home::l1;
        map.dtype = spec.dtype;
        map.layout = spec.layout;
        map.alignment = static_cast<std::uint8_t>(dram ? chip_.dram_alignment() : Chip::l1_alignment);
        map.width = spec.width();
        map.page_bytes = paging.page_bytes;
        map.page_stride = detail::page_stride(paging, spec.memory.buffer_type, chip_);
        map.columns = paging.columns;
        if (spec.memory.is_sharded()) {
            require(paging.shard_cores.size() <= TensorMap::max_shards, "a tensor has at most ", TensorMap::max_shards,
                    " shards, not ", paging.shard_cores.size());
            map.home = TensorMap::Home::shards;
            map.rows = paging.rows;
            map.shard_rows = paging.shard_rows;
            map.shard_columns = paging.shard_columns;
            for (const CoreCoord core : paging.shard_cores) {
                require(std::max(core.x, core.y) < TensorMap::max_side, "no shard can lie on core ", core);
                map.shard_cores[map.shards++] = static_cast<std::uint8_t>(core.x + core.y * TensorMap::max_side);
                map.noc_x[core.x] = static_cast<std::uint8_t>(chip_.noc_x[core.x]);
                map.noc_y[core.y] = static_cast<std::uint8_t>(chip_.noc_y[core.y]);
            }
        }
        return map;
    }

    /// The bytes of a core's L1 that the plan's tensors leave for CBs, if no other tensor is in L1.
    std::uint32_t free_l1() const {
        std::uint64_t taken = 0;
        for (const TensorSpec& spec : tensors_) {
            if (spec.memory.buffer_type == BufferType::l1) {
                taken += detail::bank_bytes(spec, CoreRangeSet(chip_.grid()).size(), chip_);
            }
        }
        return static_cast<std::uint32_t>(chip_.l1_bytes - std::min<std::uint64_t>(taken, chip_.l1_bytes));
    }

    /// The precision in which this chip can compute on tensors of `dtype`. If that is not what was `asked`, it warns.
    Precision precision_for(const char* op, Precision asked, DataType dtype) {
        if (asked == Precision::fast || dtype != DataType::float32 || chip_.unpacks_to_dest) {
            return asked;
        }
        warning_ = detail::concat(op, " cuts float32 to TF32 here, as with precision=\"fast\", since ttsim's ",
                                  "Wormhole cannot unpack to DEST. Ask for that precision to silence this.");
        return Precision::fast;
    }

    /// What the caller should be told about this call, or nothing.
    const std::string& warning() const { return warning_; }

    /// Programs run in the order in which they are added.
    void add(Program program) {
        detail::validate(program, chip_);
        require(detail::tensors_needed(program) <= tensors_.size(), "the program uses a tensor that the plan lacks");
        programs_.push_back(std::move(program));
    }

    /// The inputs that were given, in the order of the op's fields, and then the tensors to allocate.
    const std::vector<TensorSpec>& tensors() const { return tensors_; }
    const std::vector<Program>& programs() const { return programs_; }

    /// How many of `tensors()` are inputs.
    std::uint32_t inputs() const { return inputs_; }

    /// The results' positions in `tensors()`, in order. One that is below `inputs()` is written in place.
    const std::vector<std::uint32_t>& results() const {
        if (results_.empty()) {
            throw Error("the op's plan() never called output()");
        }
        return results_;
    }

    /// The first result's position in `tensors()`.
    std::uint32_t result() const { return results().front(); }

private:
    template <class Op>
    friend Plan make_plan(Op op, const Chip& chip, const RunOptions& options);

    void enter(Operand& operand) {
        operand.spec().paging();
        detail::check_on_chip(operand.spec().memory.shard.cores, chip_);
        operand.index_ = static_cast<std::uint32_t>(tensors_.size());
        tensors_.push_back(operand.spec());
    }

    void enter_input(Operand& operand) {
        enter(operand);
        operand.is_input_ = true;
        ++inputs_;
    }

    /// A plan with no result is refused only when its results are asked for.
    void check_results(const char* op, std::size_t declared, std::size_t most) const {
        if (!results_.empty() && (results_.size() < declared || results_.size() > most)) {
            throw Error(detail::concat("the plan of ", op, " adds ", results_.size(),
                                       results_.size() == 1 ? " result" : " results", ", and the op declares ",
                                       declared,
                                       ". Fix: write `static constexpr std::size_t results = ", results_.size(),
                                       ";` in its struct. For a tensor that is no result, call scratch()."));
        }
        if (options_.memory_config && std::ranges::all_of(results_, [&](std::uint32_t at) { return at < inputs_; })) {
            for (const std::uint32_t at : results_) {
                require(detail::satisfies(tensors_[at].memory, *options_.memory_config), op,
                        " writes in place, so memory_config cannot move its result, which is ", tensors_[at].memory);
            }
        }
    }

    Chip chip_;
    RunOptions options_;
    CoreRangeSet cores_;
    std::vector<TensorSpec> tensors_;
    std::vector<Program> programs_;
    std::uint32_t inputs_ = 0;
    std::vector<std::uint32_t> results_;
    std::string warning_;
};

}  // namespace sluice
