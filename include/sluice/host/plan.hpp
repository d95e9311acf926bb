// What an op makes of one call: the tensors that it needs and the programs to run. No device is involved.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/host/operand.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/run_options.hpp>
#include <sluice/host/sharding.hpp>
#include <sluice/host/splits.hpp>
#include <sluice/host/validate.hpp>
#include <sluice/kernel/movement/tensor_map.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sluice {

/// How an op trades digits for speed. As a field of an op, it is keyword-only in Python.
enum class Precision : std::uint8_t {
    exact,  ///< Float32 arithmetic on the vector unit, in which NaN and infinity spread.
    fast,   ///< The source registers cut each operand to TF32, and NaN and infinity may pass for large numbers.
};

constexpr const char* name_of(Precision precision) { return precision == Precision::exact ? "exact" : "fast"; }

/// What an op's `plan(Plan&)` fills in for one call. The op asks it about the chip, the cores and the free L1, declares
/// its results with `output`, and adds its programs with `add`. A plan holds only descriptions, so it is cached and
/// serves later calls with the same shapes and options.
class Plan {
public:
    /// An empty plan, which `make_plan` creates for an op. It throws `InvalidArgument` if `options` ask for cores that
    /// the chip lacks.
    Plan(Chip chip, RunOptions options, Circumstances circumstances = {})
        : chip_(std::move(chip)), options_(std::move(options)), circumstances_(std::move(circumstances)) {
        const CoreRangeSet allowed = options_.core_set.value_or(chip_.grid());
        require(!allowed.empty(), "the set of cores is empty");
        detail::check_on_chip(allowed, chip_);
        std::vector<CoreCoord> cores = allowed.cores();
        std::ranges::sort(cores, {}, [](CoreCoord core) { return std::pair(core.y, core.x); });
        require(options_.cores <= cores.size(), options_.core_set ? "the set" : "the chip", " has ", cores.size(),
                " cores, not ", options_.cores);
        cores.resize(options_.cores == 0 ? cores.size() : options_.cores);
        cores_ = CoreRangeSet::of(cores);
    }

    /// The chip that the programs will run on.
    const Chip& chip() const { return chip_; }

    /// The cores that the caller lets the op share its work among.
    const CoreRangeSet& cores() const { return cores_; }

    /// Whether a tensor of this description is sharded in L1, and only on cores that the op may use. Each core can then
    /// work on its own shard in place.
    bool can_follow_shards(const TensorSpec& spec) const {
        return spec.memory.is_sharded_in_l1() &&
               std::ranges::all_of(spec.paging().shard_cores, [&](CoreCoord core) { return may_use(core); });
    }

    /// Whether the size of this axis of an input changes from call to call, as a sequence's length does in decoding.
    /// Kernels should then take it at run time, and be compiled for `range_of(size)`. A negative axis counts from the
    /// end.
    ///
    /// For a tensor that is no input, an axis counts as varying if it has the same size as an input's axis that does.
    bool varies(const Operand& tensor, int axis) const {
        const std::optional<TensorAxis> found = axis_of(tensor, axis);
        return found && std::ranges::any_of(circumstances_.varying, [&](TensorAxis each) {
                   return tensor.is_input_
                              ? each == *found
                              : tensors_.at(each.tensor).shape.at(each.axis) == tensor.shape()[found->axis];
               });
    }

    /// A run-time argument, for kernels or for a pattern, that each call fills with element `index` of the op's
    /// `per_call()`.
    PerCall per_call(std::uint32_t index) const {
        if (index >= per_call_.size()) {
            throw Error(detail::concat("the plan of ", op_, " takes number ", index, " of its per_call(), which gives ",
                                       per_call_.size()));
        }
        return {index, per_call_[index]};
    }

    /// Declares a new tensor as the op's next result. It is placed as the caller's `memory_config` asks, or else like
    /// the first input.
    Operand output(Shape shape, DataType dtype, Layout layout) {
        const TensorSpec input = tensors_.at(0);
        const ShardSpec& shard = input.memory.shard;
        TensorSpec spec{std::move(shape), dtype, layout, options_.memory_config.value_or(input.memory)};
        if (!options_.memory_config && (spec.shape != input.shape || layout != input.layout)) {
            spec.memory.shard.height = spec.memory.shard.width = 0;
        }
        const bool beside_input = input.memory.is_sharded() && input.memory.buffer_type == spec.memory.buffer_type;
        const CoreRangeSet all = spec.memory.buffer_type == BufferType::dram ? chip_.dram_grid() : cores_;
        Operand result = scratch(detail::with_shards_resolved(spec, beside_input ? shard.cores : all));
        results_.push_back(result.index());
        return result;
    }

    /// Declares one of the op's inputs as its next result, for the kernels to overwrite.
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

    /// Declares a temporary tensor that lives only while the op runs, as for data that one program hands to the next.
    Operand scratch(TensorSpec spec) {
        require(spec.layout == Layout::tile || !format_of(spec.dtype).shares_exponent, "the plan of ", op_,
                " asks for a row-major scratch tensor, and ", name_of(spec.dtype), " needs the tile layout");
        Operand operand(std::move(spec));
        enter(operand);
        return operand;
    }

    /// The description that a kernel's `TensorAccessor` needs to find the operand's pages. Put it in the kernels'
    /// `Params`.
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
            map.home = dram ? TensorMap::Home::dram_shards : TensorMap::Home::shards;
            map.rows = paging.rows;
            map.shard_rows = paging.shard_rows;
            map.shard_columns = paging.shard_columns;
            for (const CoreCoord core : paging.shard_cores) {
                require(std::max(core.x, core.y) < TensorMap::max_side, "no shard can lie on core ", core);
                map.shard_cores[map.shards++] = static_cast<std::uint8_t>(core.x + core.y * TensorMap::max_side);
                if (!dram) {
                    map.noc_x[core.x] = static_cast<std::uint8_t>(chip_.noc_x[core.x]);
                    map.noc_y[core.y] = static_cast<std::uint8_t>(chip_.noc_y[core.y]);
                }
            }
        }
        return map;
    }

    /// The bytes of each core's L1 that are left for circular buffers, beside the plan's tensors so far and all others
    /// on the device. Declare the results first, and compare it with `l1_bytes_of`.
    std::uint32_t free_l1() const {
        std::uint64_t taken = 0;
        for (const TensorSpec& spec : tensors_) {
            if (spec.memory.buffer_type == BufferType::l1) {
                taken += detail::bank_bytes(spec, CoreRangeSet(chip_.grid()).size(), chip_);
            }
        }
        const auto left = static_cast<std::uint32_t>(chip_.l1_bytes - std::min<std::uint64_t>(taken, chip_.l1_bytes));
        return std::min(left, circumstances_.free_l1);
    }

    /// The precision in which this chip can compute on tensors of `dtype`. If that is not what was `asked`, it sets a
    /// `warning()` that names `op`.
    Precision precision_for(const char* op, Precision asked, DataType dtype) {
        if (asked == Precision::fast || dtype != DataType::float32 || chip_.unpacks_to_dest) {
            return asked;
        }
        warning_ = detail::concat(op, " cuts float32 to TF32 here, as with precision=\"fast\", since ttsim's ",
                                  "Wormhole cannot unpack to DEST. Ask for that precision to silence this.");
        return Precision::fast;
    }

    /// A warning for the op's caller, or an empty string.
    const std::string& warning() const { return warning_; }

    /// Appends a program. Programs run in the order in which they are added. It throws `InvalidArgument` if the program
    /// is malformed, does not fit L1, or uses a core outside the caller's `core_set`.
    void add(Program program) {
        detail::validate(program, chip_);
        require(detail::tensors_needed(program) <= tensors_.size(), "the program uses a tensor that the plan lacks");
        for (const KernelSpec& kernel : program.kernels) {
            for (const CoreCoord core : kernel.cores.cores()) {
                require(may_use(core), op_, " needs core ", core, ", which is not among the cores that it was given");
            }
        }
        const auto bytes = static_cast<std::uint32_t>(detail::buffer_bytes(program, chip_));
        require(bytes <= circumstances_.free_l1, op_, " needs ", bytes, " bytes of each core's L1, and tensors leave ",
                circumstances_.free_l1);
        l1_bytes_ = std::max(l1_bytes_, bytes);
        splits_.clear();
        programs_.push_back(std::move(program));
    }

    /// Declares one way in which the op can run on a mesh of several chips: each chip holds a part of these inputs, cut
    /// along these axes, and computes the same part of these results. With no such call, the op takes only tensors that
    /// are whole on every chip. A later `add` clears all such declarations, so call this last.
    void may_split(const std::vector<MeshCut>& cuts) { refuse_split(cuts, ""); }

    /// `may_split` for tensors that are all cut along one `axis`.
    void may_split(int axis, const std::vector<std::optional<Operand>>& tensors) {
        std::vector<MeshCut> cuts;
        cuts.reserve(tensors.size());
        for (const std::optional<Operand>& tensor : tensors) {
            cuts.push_back({tensor, axis});
        }
        may_split(cuts);
    }

    /// Declares that the op cannot run on a mesh whose inputs are cut in this way. The error then gives `advice`, in
    /// place of the usual advice to gather the inputs.
    void refuse_split(const std::vector<MeshCut>& cuts, std::string advice) {
        MeshSplit split{{}, std::move(advice)};
        for (const auto& [tensor, axis] : cuts) {
            if (tensor && tensor->shape() != tensors_.at(tensor->index()).shape) {
                return;  // a view's axes are not those of its tensor
            }
            if (const std::optional<TensorAxis> found = tensor ? axis_of(*tensor, axis) : std::nullopt) {
                split.cuts.push_back(*found);
            }
        }
        splits_.push_back(std::move(split));
    }

    /// All that `may_split` and `refuse_split` have declared since the last `add`.
    const std::vector<MeshSplit>& splits() const { return splits_; }

    /// The most bytes of a core's L1 that the circular buffers of any one program take.
    std::uint32_t l1_bytes() const { return l1_bytes_; }

    /// All tensors of the call: the inputs that were given, in the order of the op's fields, and then those to
    /// allocate.
    const std::vector<TensorSpec>& tensors() const { return tensors_; }
    /// The programs, in the order in which they run.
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
    friend Plan make_plan(Op op, const Chip& chip, const RunOptions& options, const Circumstances& circumstances);

    bool may_use(CoreCoord core) const { return !options_.core_set || options_.core_set->contains(core); }

    static std::optional<TensorAxis> axis_of(const Operand& tensor, int axis) {
        const auto rank = static_cast<int>(tensor.shape().size());
        if (axis < -rank || axis >= rank) {
            return std::nullopt;
        }
        return TensorAxis{tensor.index(), static_cast<std::uint32_t>((axis + rank) % rank)};
    }

    void enter(Operand& operand) {
        operand.spec().paging();
        detail::check_on_chip(operand.spec().memory, chip_);
        operand.index_ = static_cast<std::uint32_t>(tensors_.size());
        tensors_.push_back(operand.spec());
    }

    void enter_input(Operand& operand) {
        enter(operand);
        operand.is_input_ = true;
        ++inputs_;
    }

    /// A plan with no result is refused only when its results are asked for.
    void check_results(std::size_t declared, std::size_t most) const {
        if (!results_.empty() && (results_.size() < declared || results_.size() > most)) {
            throw Error(detail::concat("the plan of ", op_, " adds ", results_.size(),
                                       results_.size() == 1 ? " result" : " results", ", and the op declares ",
                                       declared,
                                       ". Fix: write `static constexpr std::size_t results = ", results_.size(),
                                       ";` in its struct. For a tensor that is no result, call scratch()."));
        }
        if (options_.memory_config && std::ranges::all_of(results_, [&](std::uint32_t at) { return at < inputs_; })) {
            for (const std::uint32_t at : results_) {
                require(detail::satisfies(tensors_[at].memory, *options_.memory_config), op_,
                        " writes in place, so memory_config cannot move its result, which is ", tensors_[at].memory);
            }
        }
    }

    Chip chip_;
    RunOptions options_;
    Circumstances circumstances_;
    const char* op_ = "the op";
    std::vector<Number> per_call_;
    CoreRangeSet cores_;
    std::vector<TensorSpec> tensors_;
    std::vector<Program> programs_;
    std::uint32_t inputs_ = 0;
    std::vector<std::uint32_t> results_;
    std::vector<MeshSplit> splits_;
    std::uint32_t l1_bytes_ = 0;
    std::string warning_;
};

/// Rounds a varying `size` up to the end of its bucket, so that one compiled kernel serves all sizes in the bucket. The
/// ends are the powers of two from 64, and past 1,024 also the points halfway between them. So 100 gives 128, and 1,100
/// gives 1,536.
constexpr std::uint32_t range_of(std::uint32_t size) {
    const std::uint64_t power = std::bit_ceil(std::max<std::uint64_t>(size, 64));
    const std::uint64_t end = power > 1024 && size <= power / 4 * 3 ? power / 4 * 3 : power;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(end, 0U - tile_side));
}

}  // namespace sluice
