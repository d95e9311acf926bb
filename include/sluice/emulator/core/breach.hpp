// What becomes of a launch when a kernel breaks a rule: it stops, or goes on with a note.
#pragma once

#include <sluice/emulator/core/state.hpp>

#include <algorithm>
#include <string>

namespace sluice::detail::emu {

template <class... Parts>
[[gnu::cold, gnu::noinline]] KernelFault report_at(const Kernel& kernel, Site site, Rule rule, const Parts&... parts) {
    const std::string& program = kernel.core->launch->plan.program.name;
    return {rule, concat(parts..., "\n  in the ", kernel, " kernel", program.empty() ? "" : " of ", program,
                         ", on core ", kernel.core->coord(), ", at ", site)};
}

/// Stops the launch at the call that `kernel` is in, which the emulator cannot carry out.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fault(const Kernel& kernel, Rule rule, const Parts&... parts) {
    throw report_at(kernel, kernel.site, rule, parts...);
}

inline bool is_allowed(const Kernel& kernel, Rule rule) {
    return std::ranges::count(kernel.core->launch->options.allow, rule) != 0;
}

/// Stops the launch, unless the user has allowed `rule`. The caller must be able to go on.
template <class... Parts>
[[gnu::cold, gnu::noinline]] void breach_at(const Kernel& kernel, Site site, Rule rule, const Parts&... parts) {
    if (!is_allowed(kernel, rule)) {
        throw report_at(kernel, site, rule, parts...);
    }
}

template <class... Parts>
void breach(const Kernel& kernel, Rule rule, const Parts&... parts) {
    breach_at(kernel, kernel.site, rule, parts...);
}

/// The same for what neither hangs nor corrupts. It stops only a strict launch, and is otherwise noted.
template <class... Parts>
[[gnu::cold, gnu::noinline]] void untidy_at(const Kernel& kernel, Site site, Rule rule, const Parts&... parts) {
    if (Launch& launch = *kernel.core->launch; launch.options.strict || is_allowed(kernel, rule)) {
        breach_at(kernel, site, rule, parts...);
    } else {
        launch.findings.note(rule, site, [&] { return std::string(report_at(kernel, site, rule, parts...).what()); });
    }
}

template <class... Parts>
void untidy(const Kernel& kernel, Rule rule, const Parts&... parts) {
    untidy_at(kernel, kernel.site, rule, parts...);
}

/// A breach if it `does_harm`.
template <class... Parts>
void breach_or_untidy(bool does_harm, const Kernel& kernel, Site site, Rule rule, const Parts&... parts) {
    const std::string text = concat(parts...);
    does_harm ? breach_at(kernel, site, rule, text) : untidy_at(kernel, site, rule, text);
}

}  // namespace sluice::detail::emu
