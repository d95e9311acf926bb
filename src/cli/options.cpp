// Declares the shared options and the op's own to CLI11.
#include "options.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>

namespace sluice::detail::cli {
namespace {

const std::vector<Layout> layouts{Layout::row_major, Layout::tile};
// A program reads and writes its tensors as floats.
const std::vector<DataType> dtypes = [] {
    std::vector<DataType> floats;
    for (const DataTypeFormat& format : dtype_formats) {
        if (format.is_float) {
            floats.push_back(format.dtype);
        }
    }
    return floats;
}();
const std::vector<Placement> placements{Placement::interleaved, Placement::height, Placement::width, Placement::block};

template <class Enum, class Store>
CLI::Option* add_choice(CLI::App& app, const std::string& name, const std::vector<Enum>& choices, const Store& store) {
    std::vector<std::string> names;
    names.reserve(choices.size());
    for (const Enum choice : choices) {
        names.emplace_back(name_of(choice));
    }
    const auto chosen = [=](const std::string& text) {
        store(choices[static_cast<std::size_t>(std::find(names.begin(), names.end(), text) - names.begin())]);
    };
    return app.add_option_function<std::string>(name, chosen)->check(CLI::IsMember(names))->type_name("");
}

template <class T>
auto into(T& place) {
    return [&place](const auto& value) { place = value; };
}

/// CLI11 would read a leading zero as octal, an empty text as zero, and a number out of range as the nearest in it.
std::string check_integer(std::string& text) {
    const int base = text.find_first_of("xX") == std::string::npos ? 10 : 16;
    char* end = nullptr;
    errno = 0;
    const std::int64_t number = std::strtoll(text.c_str(), &end, base);
    if (errno == ERANGE) {
        return text + " does not fit in 64 bits";
    }
    if (text.empty() || *end != '\0') {
        return concat(std::quoted(text), " is not a whole number");
    }
    text = std::to_string(number);
    return "";
}

std::string check_real(const std::string& text) {
    errno = 0;
    const bool overflows = std::isinf(std::strtod(text.c_str(), nullptr)) && errno == ERANGE;
    return overflows ? text + " is too large for a float" : (text.empty() ? "\"\" is not a number" : "");
}

/// `T` is a number or a vector of them.
template <class T, class Store>
CLI::Option* add_number(CLI::App& app, const std::string& name, const Store& store) {
    CLI::Option* option = app.add_option_function<T>(name, store);
    if constexpr (!std::is_arithmetic_v<T>) {
        option->delimiter(',');
    }
    constexpr bool real = std::is_same_v<T, double> || std::is_same_v<T, std::vector<double>>;
    return option->transform(real ? CLI::Validator(check_real, "") : CLI::Validator(check_integer, ""));
}

std::uint32_t to_count(const std::string& option, std::int64_t number) {
    require(number > 0, option, " must be positive, not ", number);
    require(number <= std::numeric_limits<std::uint32_t>::max(), option, " is too large: ", number);
    return static_cast<std::uint32_t>(number);
}

CLI::Option* add_count(CLI::App& app, const std::string& name, std::uint32_t& count) {
    return add_number<std::int64_t>(app, name, [name, &count](std::int64_t n) { count = to_count(name, n); })
        ->type_name("N");
}

CLI::Option* add_shape(CLI::App& app, const std::string& name, Shape& shape) {
    const auto store = [name, &shape](const std::vector<std::int64_t>& sizes) {
        for (const std::int64_t size : sizes) {
            require(size != 0, name, " has a size of 0, so it would be empty");
            shape.push_back(to_count(name, size));
        }
    };
    return add_number<std::vector<std::int64_t>>(app, name, store);
}

void add_shared(CLI::App& app, Options& options) {
    CLI::Option* input = app.add_option_function<std::string>("--input", into(options.input));
    input->type_name("X.npy")->description("The input; images and volumes are channel-last");
    add_shape(app, "--shape", options.shape)->excludes(input)->description("A seeded random input, as in 2,64,128");
    const auto add_output = [&options](const std::string& path) { options.outputs.emplace_back(path); };
    app.add_option_function<std::string>("--output", add_output, "Where to save a result, as float32; once for each")
        ->trigger_on_parse()
        ->type_name("Y.npy");
    app.add_option("--device", options.device, "Default emulator")
        ->check(CLI::IsMember({"emulator", "metalium"}))
        ->type_name("");
    add_choice<Arch>(app, "--arch", {Arch::wormhole, Arch::blackhole}, into(options.arch))
        ->description("The emulated chip; default wormhole");
    add_choice(app, "--dtype", dtypes, into(options.dtype))->description("On the device; default bfloat16");
    add_choice(app, "--layout", layouts, into(options.layout))
        ->description(concat("On the device; default ", name_of(options.layout)));
    add_choice(app, "--memory", placements, into(options.memory))
        ->description("The input's placement; default interleaved in DRAM");
    add_shape(app, "--shard-shape", options.shard_shape)->description("H,W; default the smallest that fits the cores");
    add_count(app, "--cores", options.cores)->description("Default all");
    add_choice(app, "--output-memory", placements, into(options.output_memory))
        ->description("The output's placement; default like the input");
    add_count(app, "--repeat", options.repeat)->description("Time N runs, without compilation and host transfers");
    app.add_flag("--explain", options.explain, "Print the program: cores, CBs, L1 use, NoC and DRAM bytes");
    app.add_option_function<std::string>("--trace", into(options.trace), "Save a timeline that Perfetto opens")
        ->type_name("FILE.json");
    app.add_option_function<std::string>("--graph", into(options.graph), "Save the dataflow, for Graphviz")
        ->type_name("FILE.dot");
}

/// These come after the op's own options, since an op that has a `--seed` must keep it.
void add_races(CLI::App& app, Options& options) {
    const auto names = [&](const std::string& name) {
        return concat(app.get_option_no_throw("--" + name) == nullptr ? concat("--", name, ',') : "", "--emulator-",
                      name);
    };
    app.add_flag(names("races"), options.races, "Name any two accesses that nothing orders");
    const auto store = [&options](std::int64_t seed) {
        require(seed >= 0, "the emulator's seed must not be negative: ", seed);
        options.seed = seed;
    };
    add_number<std::int64_t>(app, names("seed"), store)
        ->type_name("N")
        ->description("Vary the order of kernels and transfers, repeatably");
}

/// `scale_factor` is `scale-factor`. A name that a shared option has gets a prefix.
std::string option_name(const CLI::App& app, const Field& field) {
    std::string name(field.name);
    std::replace(name.begin(), name.end(), '_', '-');
    if (name == "layout" || name == "dtype") {
        return "output-" + name;
    }
    return app.get_option_no_throw("--" + name) == nullptr ? name : "op-" + name;
}

CLI::Option* add_field(CLI::App& app, const Field& field, Options& options) {
    const std::string bare = option_name(app, field);
    const std::string name = "--" + bare;
    const auto assign = [&field](const auto& value) { field.assign(field.field, &value); };
    switch (field.kind) {
        case Kind::tensor: {
            const auto note = [&](const std::string& path) { options.tensors.emplace_back(&field, path); };
            return app.add_option_function<std::string>(name, note)->type_name("FILE.npy");
        }
        case Kind::flag: {
            const auto set = [=](std::int64_t votes) { assign(votes > 0); };
            return app.add_flag_function(name + ",!--no-" + bare, set)->take_last();
        }
        case Kind::integer: return add_number<std::int64_t>(app, name, assign);
        case Kind::real: return add_number<double>(app, name, assign);
        case Kind::text: return app.add_option_function<std::string>(name, assign);
        case Kind::layout: return add_choice(app, name, layouts, assign);
        case Kind::dtype: return add_choice(app, name, dtypes, assign);
        case Kind::precision: return add_choice<Precision>(app, name, {Precision::exact, Precision::fast}, assign);
        case Kind::integers: return add_number<std::vector<std::int64_t>>(app, name, assign);
        default: return add_number<std::vector<double>>(app, name, assign);
    }
}

/// `--weight` gets `--weight-layout`, unless a field of the op has that name.
void add_tensor_layout(CLI::App& app, const Field& field, CLI::Option* tensor, Options& options) {
    const std::string name = tensor->get_name() + "-layout";
    if (app.get_option_no_throw(name) == nullptr) {
        add_choice(app, name, layouts, [&field, &options](Layout layout) { options.tensor_layouts[&field] = layout; })
            ->needs(tensor)
            ->group(tensor->get_group())
            ->description(concat("Default ", name_of(default_layout(field))));
    }
}

}  // namespace

std::optional<Options> parse_options(const OpProgram& program, int argc, const char* const* argv) {
    Options options;
    options.layout = default_layout(program.fields.front());
    const std::string doc = program.doc;
    CLI::App app(doc.substr(0, doc.find("\n>>>")), program.name);  // without its example in Python
    app.get_formatter()->column_width(44);
    add_shared(app, options);
    std::vector<std::pair<const Field*, CLI::Option*>> tensors;
    std::vector<std::pair<const Field*, CLI::Option*>> epsilons;
    for (std::size_t i = 1; i < program.fields.size(); ++i) {
        const Field& field = program.fields[i];
        CLI::Option* option = add_field(app, field, options)->required(field.required);
        option->group(concat("Options of ", program.name));
        if (!field.fallback.empty() && field.fallback != "none" && field.fallback != "[]") {
            option->description("Default " + field.fallback);
        }
        if (field.kind == Kind::tensor) {
            tensors.emplace_back(&field, option);
        } else if (field.arrival.epsilon) {
            epsilons.emplace_back(&field, option);
        }
    }
    for (const auto& [field, option] : tensors) {
        add_tensor_layout(app, *field, option, options);
    }
    add_races(app, options);
    try {
        app.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
        std::cout << app.help();
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw InvalidArgument(error.what());
    }
    for (const auto& [field, option] : epsilons) {
        if (option->empty()) {
            options.missing_epsilons.push_back(field);
        }
    }
    require(options.input || !options.shape.empty(), "give --input X.npy or --shape 2,64,128; --help lists the rest");
    require(options.outputs.size() <= program.results, "--output was given ", options.outputs.size(), " times, and ",
            program.name, " has ", program.results, program.results == 1 ? " result" : " results");
    require(options.shard_shape.empty() || options.shard_shape.size() == 2, "--shard-shape takes a height and a width");
    require(options.shard_shape.empty() || options.memory != Placement::interleaved,
            "--shard-shape needs --memory height, width or block");
    return options;
}

}  // namespace sluice::detail::cli
