// xtensor reads and writes the format. Its `load_npy` takes one element type in this machine's byte order and does not
// notice a short file, so the elements are read here.
#include "npy.hpp"

#include <sluice/host/error.hpp>

#include <unistd.h>
#include <boost/endian/conversion.hpp>
#include <xtensor/xadapt.hpp>
#include <xtensor/xnpy.hpp>
#include <xtl/xhalf_float.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <limits>
#include <map>
#include <string>
#include <system_error>
#include <utility>

namespace sluice::detail::cli {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

struct Header {
    std::string type;
    bool fortran_order = false;
    std::vector<std::size_t> shape;
};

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
    Header header;
    try {
        xt::detail::parse_header(text, header.type, &header.fortran_order, header.shape);
    } catch (const std::exception&) {
        require(false, path, " does not hold plain numbers, or has a damaged header: ",
                text.substr(0, std::min<std::size_t>(text.find_first_of("}\n"), 120)));
    }
    return header;
}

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

std::vector<float> to_row_major(const std::vector<float>& values, const std::vector<std::size_t>& shape) {
    std::vector<float> ordered(values.size());
    const auto array = xt::adapt<xt::layout_type::column_major>(values, shape);
    std::copy(array.begin<xt::layout_type::row_major>(), array.end<xt::layout_type::row_major>(), ordered.begin());
    return ordered;
}

bool is_stream(const fs::path& path) { return fs::exists(path) && !fs::is_regular_file(path); }

/// Returns why it failed, or nothing.
std::string write_file(const fs::path& path, const Array& array) {
    std::ofstream file(path, std::ios::binary);
    const std::vector<std::size_t> shape(array.shape.begin(), array.shape.end());
    xt::detail::dump_npy_stream(file, xt::adapt(array.values, shape));
    file.close();
    return file ? "" : last_error();
}

}  // namespace

Array load_npy(const fs::path& path) {
    static const std::map<std::string, std::vector<float> (*)(std::istream&, std::size_t, bool)> readers{
        {"f2", read_elements<xtl::half_float>}, {"f4", read_elements<float>},
        {"f8", read_elements<double>},          {"b1", read_elements<std::uint8_t>},
        {"i1", read_elements<std::int8_t>},     {"u1", read_elements<std::uint8_t>},
        {"i2", read_elements<std::int16_t>},    {"u2", read_elements<std::uint16_t>},
        {"i4", read_elements<std::int32_t>},    {"u4", read_elements<std::uint32_t>},
        {"i8", read_elements<std::int64_t>},    {"u8", read_elements<std::uint64_t>}};

    std::ifstream file(path, std::ios::binary);
    require(file.is_open(), "cannot read ", path, ": ", last_error());
    require(!fs::is_directory(path), "cannot read ", path, ": it is a directory");
    const Header header = read_header(file, path);
    const auto reader = readers.find(header.type.substr(1));
    require(reader != readers.end(), path, " holds ", header.type[1] == 'c' ? "complex numbers" : "elements",
            " of type ", header.type, "; save float16, float32, float64, integers or booleans");

    Array array;
    double count = 1;
    for (const std::size_t size : header.shape) {
        count *= static_cast<double>(size);
        array.shape.push_back(static_cast<std::uint32_t>(size));
    }
    require(count != 0, path, " holds an empty tensor: its shape is ", to_string(array.shape));
    require(count <= std::numeric_limits<std::uint32_t>::max(), path, " has ", count,
            " elements, and a tensor must stay under 4 GiB");
    const auto elements = static_cast<std::size_t>(count);
    const bool swap = header.type[0] == (std::endian::native == std::endian::little ? '>' : '<');
    array.values = reader->second(file, elements, swap);
    require(array.values.size() == elements, path, " is truncated: its shape ", to_string(array.shape), " has ",
            elements, " elements, and it holds ", array.values.size());
    if (header.fortran_order) {
        array.values = to_row_major(array.values, header.shape);
    }
    return array;
}

void check_writable(const fs::path& path) {
    require(path.has_filename() && !fs::is_directory(path), "cannot write ", path, ": it is a directory");
    const auto check = [&](const fs::path& place) {
        const bool writable = access(place.c_str(), W_OK) == 0;
        require(writable, "cannot write ", path, ": ", last_error());
    };
    if (fs::exists(path)) {
        check(path);
    }
    if (!is_stream(path)) {
        check(fs::weakly_canonical(fs::absolute(path)).parent_path() / ".");
    }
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
