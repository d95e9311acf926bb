// xtensor writes the format. Its `load_npy` takes only one order of the header's keys and one element type in this
// machine's byte order, and does not notice a short file. So files are read here.
#include "npy.hpp"

#include "outputs.hpp"

#include <sluice/host/error.hpp>

#include <unistd.h>
#include <boost/endian/conversion.hpp>
#include <xtensor/xadapt.hpp>
#include <xtensor/xnpy.hpp>
#include <xtl/xhalf_float.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cstdint>
#include <fstream>
#include <limits>
#include <map>
#include <optional>
#include <regex>
#include <string>
#include <system_error>
#include <utility>

namespace sluice::detail::cli {
namespace {

namespace fs = std::filesystem;

struct Header {
    std::string type;
    bool fortran_order = false;
    std::vector<double> shape;  ///< Doubles, so that no size wraps.
};

/// The header is a Python dictionary, so its keys come in any order and with either kind of quotes.
std::optional<Header> parse_header(std::string text) {
    std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
    std::replace(text.begin(), text.end(), '"', '\'');
    static const std::regex type_key(R"('descr':'([<>|=]?)([\w\[\]]+)')");
    static const std::regex order_key("'fortran_order':(True|False)");
    static const std::regex shape_key(R"('shape':\(((?:\d+L?,)*(?:\d+L?)?)\))");
    static const std::regex number(R"(\d+)");
    std::smatch type;
    std::smatch order;
    std::smatch shape;
    if (text.size() > 2048 || !std::regex_search(text, type, type_key) || !std::regex_search(text, order, order_key) ||
        !std::regex_search(text, shape, shape_key)) {
        return std::nullopt;
    }
    Header header{(type[1].length() == 0 ? "=" : type.str(1)) + type.str(2), order[1] == "True", {}};
    for (std::sregex_iterator size(shape[1].first, shape[1].second, number), end; size != end; ++size) {
        header.shape.push_back(std::strtod(size->str().c_str(), nullptr));
    }
    return header;
}

Header read_header(std::istream& file, const fs::path& path) {
    const int first = file.peek();
    require(first != std::istream::traits_type::eof(), path, " is empty");
    unsigned char major = 0;
    unsigned char minor = 0;
    try {
        xt::detail::read_magic(file, &major, &minor);
    } catch (const std::runtime_error&) {
        require(first != 0x93 || !file.eof(), path, " is truncated: it ends in its header");
        require(false, path, " is not a .npy file", first == 'P' ? "; take the array out of a .npz or .pt first" : "");
    }
    require(major >= 1 && major <= 3, path, " has version ", int{major}, " of the .npy format, and 1 to 3 are known");
    std::array<unsigned char, 4> length_bytes{};
    file.read(reinterpret_cast<char*>(length_bytes.data()), major == 1 ? 2 : 4);
    const std::uint32_t length = boost::endian::load_little_u32(length_bytes.data());
    require(length != 0 || !file, path, " has a damaged header");
    require(length <= 1U << 20U, path, " has a damaged header");
    std::string text(length, '\0');
    require(file.read(text.data(), length).good(), path, " is truncated: it ends in its header");
    const std::optional<Header> header = parse_header(text);
    require(header.has_value(), path, " does not hold plain numbers, or has a damaged header: ",
            text.substr(0, std::min<std::size_t>(text.find_first_of("}\n"), 120)));
    return *header;
}

struct Bfloat16 {
    std::uint16_t bits;

    explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

/// Memory grows with what the file really holds, whatever its header claims.
template <class T>
std::vector<float> read_elements(std::istream& file, std::size_t count, bool swap) {
    std::vector<float> values;
    std::vector<std::array<char, sizeof(T)>> chunk(std::size_t{1} << 14U);
    while (values.size() < count && file) {
        const std::size_t wanted = std::min(chunk.size(), count - values.size());
        file.read(chunk.front().data(), static_cast<std::streamsize>(wanted * sizeof(T)));
        const std::size_t got = static_cast<std::size_t>(file.gcount()) / sizeof(T);
        for (std::size_t i = 0; i < got; ++i) {
            if (swap) {
                std::reverse(chunk[i].begin(), chunk[i].end());
            }
            values.push_back(static_cast<float>(std::bit_cast<T>(chunk[i])));
        }
    }
    return values;
}

struct ElementType {
    std::size_t bytes;
    std::vector<float> (*read)(std::istream&, std::size_t, bool);
};

template <class T>
constexpr ElementType element{sizeof(T), read_elements<T>};

/// NumPy has no bfloat16 of its own, and saves that of ml_dtypes and JAX as two bytes of no type.
const std::map<std::string, ElementType> element_types{
    {"f2", element<xtl::half_float>}, {"f4", element<float>},          {"f8", element<double>},
    {"V2", element<Bfloat16>},        {"bfloat16", element<Bfloat16>}, {"b1", element<std::uint8_t>},
    {"i1", element<std::int8_t>},     {"u1", element<std::uint8_t>},   {"i2", element<std::int16_t>},
    {"u2", element<std::uint16_t>},   {"i4", element<std::int32_t>},   {"u4", element<std::uint32_t>},
    {"i8", element<std::int64_t>},    {"u8", element<std::uint64_t>}};

std::vector<float> to_row_major(const std::vector<float>& values, const std::vector<std::size_t>& shape) {
    std::vector<float> ordered(values.size());
    const auto array = xt::adapt<xt::layout_type::column_major>(values, shape);
    std::copy(array.begin<xt::layout_type::row_major>(), array.end<xt::layout_type::row_major>(), ordered.begin());
    return ordered;
}

/// Returns why it failed, or nothing.
std::string write_file(const fs::path& path, const Array& array) {
    std::ofstream file(path, std::ios::binary);
    const std::vector<std::size_t> shape(array.shape.begin(), array.shape.end());
    std::visit([&](const auto& values) { xt::detail::dump_npy_stream(file, xt::adapt(values, shape)); }, array.values);
    file.close();
    return file ? "" : last_error();
}

}  // namespace

NpyReader::NpyReader(fs::path path) : path_(std::move(path)), file_(path_, std::ios::binary) {
    require(file_.is_open(), "cannot read ", path_, ": ", last_error());
    require(!fs::is_directory(path_), "cannot read ", path_, ": it is a directory");
    const Header header = read_header(file_, path_);
    type_ = header.type;
    fortran_order_ = header.fortran_order;
    const auto type = element_types.find(type_.substr(1));
    require(type != element_types.end(), path_, " holds ", type_[1] == 'c' ? "complex numbers" : "elements",
            " of type ", type_, "; save float16, bfloat16, float32, float64, integers or booleans");
    constexpr double most = std::numeric_limits<std::uint32_t>::max();
    double count = 1;
    for (const double size : header.shape) {
        count *= size;
        shape_.push_back(static_cast<std::uint32_t>(std::min(size, most)));
    }
    require(count != 0, path_, " holds an empty tensor: its shape is ", shape_text(shape_));
    require(count <= most, path_, " has ", count, " elements, and a tensor must stay under 4 GiB");
    elements_ = static_cast<std::size_t>(count);
    if (fs::is_regular_file(path_)) {
        require_elements((fs::file_size(path_) - static_cast<std::size_t>(file_.tellg())) / type->second.bytes);
    }
}

void NpyReader::require_elements(std::size_t held) const {
    require(held >= elements_, path_, " is truncated: its shape ", shape_text(shape_), " has ", elements_,
            " elements, and it holds ", held);
}

std::vector<float> NpyReader::values() {
    const bool swap = type_[0] == (std::endian::native == std::endian::little ? '>' : '<');
    std::vector<float> values = element_types.at(type_.substr(1)).read(file_, elements_, swap);
    require_elements(values.size());
    return fortran_order_ ? to_row_major(values, {shape_.begin(), shape_.end()}) : std::move(values);
}

void save_npy(const fs::path& path, const Array& array) {
    if (is_stream(path)) {
        const std::string failure = write_file(path, array);
        require(failure.empty(), "cannot write ", path, ": ", failure);
        return;
    }
    const fs::path target = fs::weakly_canonical(fs::absolute(path));  // a link stays a link
    const fs::path draft = target.parent_path() / concat(".sluice-", getpid(), ".npy");
    std::string failure = write_file(draft, array);
    std::error_code error;
    if (failure.empty()) {
        if (fs::exists(target)) {
            fs::permissions(draft, fs::status(target).permissions(), error);
        }
        fs::rename(draft, target, error);
        failure = error ? error.message() : "";
    }
    fs::remove(draft, error);
    require(failure.empty(), "cannot write ", path, ": ", failure);
}

}  // namespace sluice::detail::cli
