// Turns an op's kernels, their parameters and each core's arguments into a `Program`.
#pragma once

#include <sluice/host/argument_words.hpp>
#include <sluice/host/describe.hpp>
#include <sluice/host/include_dir.hpp>
#include <sluice/host/on_shard.hpp>
#include <sluice/host/plan.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/proof/launch_proof.hpp>
#include <sluice/host/proof/trace_compiler.hpp>
#include <sluice/host/reflect.hpp>
#include <sluice/kernel.hpp>
#include <sluice/kernel/buffers/misdeclared.hpp>
#include <sluice/kernel/buffers/outline.hpp>

#include <boost/core/demangle.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace sluice {

/// Names a C++ type, so that a generated kernel source can use it: a struct of kernels, or a vector function.
struct KernelType {
    std::string name;              ///< The type's fully qualified name.
    std::filesystem::path header;  ///< The header that defines it.

    /// Describes `T`, which must contain `SLUICE_BUFFERS` or `SLUICE_FUNCTION`.
    template <class T>
    static KernelType of() {
        return {boost::core::demangle(typeid(T).name()), T::sluice_header};
    }

    bool operator==(const KernelType&) const = default;
};

namespace detail {

/// Copies the fields of `value` to `bytes` one by one, so that padding stays zero and equal parameters look equal.
template <class T>
void store_fields(const T& value, std::byte* bytes) {
    const auto store = [&](const auto& part) {
        store_fields(part, bytes + (reinterpret_cast<const char*>(&part) - reinterpret_cast<const char*>(&value)));
    };
    if constexpr (std::is_scalar_v<T> || std::has_unique_object_representations_v<T>) {
        std::memcpy(bytes, &value, sizeof value);
    } else if constexpr (requires { std::begin(value); }) {
        std::for_each(std::begin(value), std::end(value), store);
    } else {
        for_each_field(value, [&](std::string_view, const auto& field) { store(field); });
    }
}

template <class Params>
std::vector<std::uint32_t> compile_time_arguments(const Params& params) {
    static_assert(holds_only_values<Params>, "sluice: Params reaches the device as bytes, so it cannot hold a pointer");
    std::vector<std::uint32_t> words(ceil_div(sizeof params, sizeof(std::uint32_t)));
    store_fields(params, reinterpret_cast<std::byte*>(words.data()));
    return words;
}

template <class Kernels>
std::string assertion_as_built(const typename Kernels::Params& params) {
    const Outline outline = outline_of<Kernels>(params);
    std::string words;
    for (std::uint32_t i = 0; i < outline.size; ++i) {
        words += std::to_string(outline.words[i]) + ',';
    }
    return concat("constexpr bool sluice_as_built = sluice::detail::is_as_built<SluiceKernels>(sluice_params, \"",
                  Kernels::sluice_buffer_names, "\", \"", argument_names<Kernels>.text, "\", {{", words, "}, ",
                  outline.size, "});\n",
                  "static_assert(sluice_as_built, \"sluice: the buffers, the arguments or the compute config of these "
                  "kernels \"\n"
                  "\"have changed since the program that runs them was built. Fix: rebuild it.\");\n");
}

/// The line that includes `header`. Its folder joins the kernel's include directories, unless it is Sluice's own.
inline std::string include_line(KernelSpec& kernel, std::filesystem::path header, const std::string& type) {
    // Sluice's own headers may have moved since this program was built.
    std::filesystem::path name = header.lexically_relative(include_dir_when_built());
    if (name.empty() || *name.begin() != "sluice") {
        header = std::filesystem::absolute(header);
        require(std::filesystem::exists(header), "the kernels of ", type, " compile at run time, and their header ",
                header, " is gone");
        if (std::ranges::count(kernel.include_dirs, header.parent_path()) == 0) {
            kernel.include_dirs.push_back(header.parent_path());
        }
        name = header.filename();
    }
    require(name.string().find_first_of("\"\n\r") == std::string::npos, "#include cannot name the header ", name);
    require(type.find_first_of("({") == std::string::npos, type, " needs a name that another file can use");
    return concat("#include \"", name.string(), "\"\n");
}

/// The three kernels share one source, which names the op's header and its struct.
inline KernelSpec kernel_source(const KernelType& kernels, const std::vector<KernelType>& template_arguments,
                                std::size_t params_size, const std::string& assertion) {
    KernelSpec kernel;
    kernel.include_dirs = {include_dir()};
    std::string includes = include_line(kernel, kernels.header, kernels.name);
    std::string type = kernels.name;
    for (const KernelType& argument : template_arguments) {
        const std::string line = include_line(kernel, argument.header, argument.name);
        includes += includes.find(line) == std::string::npos ? line : "";
        require(type.ends_with('>'), type, " is no template, so it cannot take ", argument.name);
        type.insert(type.size() - 1, (type.ends_with("<>") ? " ::" : ", ::") + argument.name);
    }
    kernel.source =
        concat(includes, "#include <sluice/check/entry.hpp>\n\n",  //
               "using SluiceKernels = ::", type, ";\n",
               "inline constexpr auto sluice_params = sluice::detail::compile_time_params<SluiceKernels::Params, ",
               params_size, ">();\n", assertion, "SLUICE_KERNEL(SluiceKernels, sluice_params)\n");
    if (std::getenv("SLUICE_STOCK_PACKER") != nullptr) {  // NOLINT(concurrency-mt-unsafe): nothing here sets any
        kernel.source.insert(0, "#define SLUICE_STOCK_PACKER\n");
    }
    return kernel;
}

/// A search for `SLUICE_UNPROVED` should find every op that opts out, and would miss one that only inherits it.
template <class Kernels, class Base>
void warn_if_inherited(void (Base::* /*marker*/)() const) {
    if constexpr (!std::is_same_v<Kernels, Base>) {
        static std::once_flag once;
        std::call_once(once, [] {
            std::cerr << concat("sluice: warning: ", boost::core::demangle(typeid(Kernels).name()),
                                " is not proved, since it inherits SLUICE_UNPROVED from ",
                                boost::core::demangle(typeid(Base).name()), " (", Base::sluice_unproved,
                                "). Fix: put that line only in the ops that need it.\n");
        });
    }
}

}  // namespace detail

/// Builds the `Program` for a struct of kernels, inside an op's `plan`. It generates the kernels' source, with the
/// proof in it, and declares the buffers that `Kernels::buffers(params)` asks for.
/// Example:
///     ProgramFactory<Kernels> factory({plan.map(input), plan.map(output)});
///     factory.on({0, 0}, {.input = input.address(), .output = output.address(), .tiles = 8});
///     plan.add(factory.program());
template <class Kernels>
class ProgramFactory {
    static_assert(!detail::misdeclares_kernel<Kernels, Processor::reader>,
                  "sluice [usage]: reader lacks `static`, or has another wrong signature. Fix: declare it as template "
                  "<const Params& p, class Cb, class Args> static constexpr void reader(Cb cb, Args args).");
    static_assert(!detail::misdeclares_kernel<Kernels, Processor::compute>,
                  "sluice [usage]: compute lacks `static`, or has another wrong signature. Fix: declare it as template "
                  "<const Params& p, class Cb, class Args> static constexpr void compute(Cb cb, Args args).");
    static_assert(!detail::misdeclares_kernel<Kernels, Processor::writer>,
                  "sluice [usage]: writer lacks `static`, or has another wrong signature. Fix: declare it as template "
                  "<const Params& p, class Cb, class Args> static constexpr void writer(Cb cb, Args args).");
    static_assert(!detail::misdeclares_config<Kernels>,
                  "sluice [usage]: compute_config cannot be called with the parameters, and so would be ignored. Fix: "
                  "declare it as static constexpr ComputeConfig compute_config(const Params& p), with no template.");

public:
    /// The kernels' compile-time parameters. Each distinct value is a compilation of its own.
    using Params = typename Kernels::Params;
    /// One core's run-time arguments, with a field for each name in `SLUICE_ARGUMENTS`.
    using Arguments = typename Kernels::template Arguments<Argument>;

    /// Starts a program for `params`, with no cores yet. If `Kernels` is a variadic template, the kernels are compiled
    /// with `template_arguments` added to its own. That lets a plan choose vector functions. They may not change
    /// `Params`, the buffers or the run-time arguments.
    explicit ProgramFactory(const Params& params, std::vector<KernelType> template_arguments = {})
        : params_(params), template_arguments_(std::move(template_arguments)) {}

    /// Adds `core` to the cores that run the kernels, with these arguments. It throws `InvalidArgument` if the core was
    /// added before, or an argument lies outside the range that the kernels declare for it.
    void on(CoreCoord core, const Arguments& arguments) {
        detail::WordTaker taker{detail::argument_names<Kernels>.text, channels_};
        arguments.sluice_each(taker);
        if constexpr (detail::has_ranges<Kernels>) {
            detail::check_ranges(core, taker.words, detail::ranges_of<Kernels>(params_).of, taker.names);
        }
        counts_per_call_ = counts_per_call_ || taker.counts_per_call;
        require(arguments_.emplace(core, std::move(taker.words)).second, "core ", core, " got its arguments twice");
    }

    /// Lays `buffer` over each core's shard of `tensor`, which must be sharded in L1. The kernels then use the shard in
    /// place: its pages need a push or a pop, but no transfer. The buffer must have the tensor's dtype and layout.
    void on_shard(typename Kernels::buffer buffer, const Operand& tensor) {
        require(tensor.spec().memory.is_sharded_in_l1(), "a buffer can lie only on a sharded tensor in L1, not on ",
                tensor);
        const auto index = static_cast<std::uint32_t>(buffer);
        const Buffer ring = Kernels::buffers(params_).sluice_table().at[index];
        const bool may_not_wrap = detail::check_on_shard(ring, tensor) && ring.is_recycled == 0;
        partial_shards_ |= may_not_wrap ? std::uint64_t{1} << index : 0;
        shards_[index] = tensor.index();
    }

    /// The finished program, for `Plan::add`. For kernels with channels or with `SLUICE_PROVED_AT_LAUNCH`, this also
    /// proves the launch, and throws a `CompileError` if it could hang. That runs the host's compiler, once for each
    /// `Params`.
    Program program() const {
        require(partial_shards_ == 0 || !counts_per_call_,
                "a buffer that covers only a part of its shard is proved for the launch's own arguments, so no integer "
                "among them can be set at each call");
        std::vector<CoreCoord> cores;
        for (const auto& entry : arguments_) {
            cores.push_back(entry.first);
        }
        std::sort(cores.begin(), cores.end(), [](auto a, auto b) { return a.y != b.y ? a.y < b.y : a.x < b.x; });
        const KernelType type = KernelType::of<Kernels>();
        Program program{.name = type.name + detail::describe(params_)};
        const CoreRangeSet all = CoreRangeSet::of(cores);
        std::map<CoreCoord, std::vector<Argument>> arguments = arguments_;
        for (const detail::Wiring& channel : channels_) {
            channel.write_words(channel.add_semaphores(program, all), arguments);
        }
        KernelSpec kernel = detail::kernel_source(
            type, template_arguments_, sizeof(Params),
            detail::assertion_as_built<Kernels>(params_) +
                detail::partial_shards_source(partial_shards_, arguments, detail::argument_names<Kernels>.words));
        if constexpr (!detail::is_proved<Kernels>) {
            detail::warn_if_inherited<Kernels>(&Kernels::sluice_unproved_in);
            kernel.source += detail::unproved_note;
        }
        kernel.cores = all;
        kernel.compile_args = detail::compile_time_arguments(params_);
        kernel.args = std::move(arguments);
        kernel.compute = detail::compute_config_of<Kernels>(params_);
        if constexpr (detail::is_proved<Kernels> && (detail::has_channels<Kernels> || detail::defers_counts<Kernels>)) {
            const auto stored = detail::TraceCompiler().trace_of(kernel, program.name);
            detail::prove_launch({stored->trace, channels_, kernel.args, !detail::defers_counts<Kernels>},
                                 Kernels::sluice_buffer_names, detail::argument_names<Kernels>.text);
        }

        add_kernel<Processor::reader>(program, kernel);
        add_kernel<Processor::compute>(program, kernel);
        add_kernel<Processor::writer>(program, kernel);
        const typename Kernels::Buffers buffers = Kernels::buffers(params_);
        std::uint32_t index = 0;
        detail::for_each_field(buffers, [&](std::string_view name, const Buffer& buffer) {
            const auto shard = shards_.find(index);
            if (buffer.pages != 0) {
                program.buffers.push_back({index, std::string(name), kernel.cores, buffer.dtype, buffer.page_bytes,
                                           buffer.pages, buffer.is_constant, buffer.is_exact,
                                           shard == shards_.end() ? std::nullopt : std::optional(shard->second),
                                           buffer.is_recycled != 0});
            }
            ++index;
        });
        return program;
    }

private:
    template <Processor On>
    static void add_kernel(Program& program, const KernelSpec& kernel) {
        if constexpr (detail::has_kernel<Kernels, On>) {
            program.kernels.push_back(kernel);
            program.kernels.back().processor = On;
        }
    }

    Params params_;
    std::vector<KernelType> template_arguments_;
    std::map<CoreCoord, std::vector<Argument>> arguments_;
    std::vector<detail::Wiring> channels_;
    std::map<std::uint32_t, std::uint32_t> shards_;
    std::uint64_t partial_shards_ = 0;  ///< A bit for each buffer that covers only the start of its shard.
    bool counts_per_call_ = false;
};

/// The bytes of L1 that an op's buffers take with these parameters, to compare with `Plan::free_l1`.
template <class Kernels>
std::uint64_t l1_bytes_of(const typename Kernels::Params& params) {
    std::uint64_t bytes = 0;
    for (const Buffer& buffer : Kernels::buffers(params).sluice_table().at) {
        bytes += detail::round_up(std::uint64_t{buffer.pages} * buffer.page_bytes, 64U);
    }
    return bytes;
}

}  // namespace sluice
