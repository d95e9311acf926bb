// What kernels did that is untidy, or a race in TT-NN's own code, kept for one list at the end.
#pragma once

#include <sluice/emulator/reports/sites.hpp>
#include <sluice/kernel/rules.hpp>

#include <map>
#include <mutex>
#include <ostream>
#include <set>
#include <string>
#include <tuple>
#include <utility>

namespace sluice::detail::emu {

/// A rule is listed once for each line, however many cores and launches break it there.
class Findings {
public:
    /// `report` gives the text, and is called only for a new finding.
    template <class Report>
    void note(Rule rule, Site site, const Report& report) {
        const std::scoped_lock lock(mutex_);
        if (seen_.emplace(rule, site.file, site.line).second) {
            if (std::string& text = texts_[{concat(site), rule}]; text.empty()) {
                text = report();
            }
        }
    }

    bool is_first_warning(Site site) {
        const std::scoped_lock lock(mutex_);
        return seen_.emplace(Rule::none, site.file, site.line).second && warned_.insert(concat(site)).second;
    }

    void list(std::ostream& out) {
        const std::scoped_lock lock(mutex_);
        if (!texts_.empty()) {
            out << "sluice: " << texts_.size() << (texts_.size() == 1 ? " line is" : " lines are")
                << " untidy. That did no harm in this run, and would stop a strict one.\n";
        }
        for (const auto& [place, text] : std::exchange(texts_, {})) {
            out << text << '\n';
        }
        out.flush();
    }

private:
    std::mutex mutex_;
    std::set<std::tuple<Rule, const char*, u32>> seen_;
    std::map<std::pair<std::string, Rule>, std::string> texts_;
    std::set<std::string> warned_;
};

}  // namespace sluice::detail::emu
