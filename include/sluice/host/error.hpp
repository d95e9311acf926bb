// The exceptions that Sluice throws.
#pragma once

#include <sluice/kernel/rules.hpp>

#include <sstream>
#include <stdexcept>
#include <string>

namespace sluice {

/// The base of all of them.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A shape, an option or a placement that cannot be used. The message is one line.
struct InvalidArgument : Error {
    using Error::Error;
};

namespace detail {

/// Puts the first of Sluice's own messages among a compiler's errors ahead of `output`, which holds them.
inline std::string with_refusal_first(const std::string& output) {
    std::istringstream lines(output);
    std::string refusal;
    for (std::string line; std::getline(lines, line);) {
        if (refusal.empty()) {
            const std::size_t start = line.find("sluice [", line.find("error"));
            refusal = start == std::string::npos ? "" : line.substr(start, line.find_last_not_of('"') + 1 - start);
        } else if (line.starts_with("    ") && line.size() > 4 && line[4] >= 'A' && line[4] <= 'Z') {
            refusal += '\n' + line;
        } else {
            break;
        }
    }
    return refusal.empty() || output.starts_with(refusal) ? output : refusal + "\n\n" + output;
}

}  // namespace detail

/// A kernel did not compile. The message starts with the checker's, if it gave one, and holds the compiler's output.
struct CompileError : Error {
    explicit CompileError(const std::string& output) : Error(detail::with_refusal_first(output)) {}
};

/// The device could not be opened, ran out of memory, died or timed out.
struct DeviceError : Error {
    using Error::Error;
};

/// The emulator stopped a kernel that broke a rule. The device stays usable.
class KernelFault : public Error {
public:
    KernelFault(Rule rule, const std::string& report)
        : Error("sluice [" + std::string(name_of(rule)) + "]: " + report), rule_(rule) {}

    Rule rule() const { return rule_; }

private:
    Rule rule_;
};

namespace detail {

template <class... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

}  // namespace detail

/// Throws `InvalidArgument` unless `condition` holds. The message is `parts`, streamed one after another.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
    if (!condition) {
        throw InvalidArgument(detail::concat(parts...));
    }
}

}  // namespace sluice
