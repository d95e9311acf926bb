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

/// A kernel did not compile. The message holds the compiler's output.
struct CompileError : Error {
    using Error::Error;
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
