// Counts the outcomes of a sweep, and holds them against its targets.
#pragma once

#include <iomanip>
#include <iostream>
#include <map>
#include <string>

namespace soundness {

class Tally {
public:
    unsigned& operator[](const std::string& name) { return numbers_[name]; }

    template <class Subject>
    void complain(unsigned seed, const Subject& subject, const std::string& what) {
        std::cout << "seed " << seed << ": " << what << '\n' << subject;
        sound_ = false;
    }

    void require(bool holds, const std::string& otherwise) {
        std::cout << (holds ? "" : otherwise + '\n');
        sound_ = sound_ && holds;
    }

    /// Prints the numbers, and gives the program's exit status.
    int report() const {
        for (const auto& [name, number] : numbers_) {
            if (number != 0) {
                std::cout << std::setw(8) << number << "  " << name << '\n';
            }
        }
        return sound_ ? 0 : 1;
    }

private:
    std::map<std::string, unsigned> numbers_;
    bool sound_ = true;
};

/// Calls `trial(seed)` for the programs that the command line asks for: [PROGRAMS [FIRST_SEED]]. It gives their number.
template <class Trial>
unsigned for_each_seed(int argc, char** argv, const Trial& trial) {
    const auto programs = static_cast<unsigned>(argc > 1 ? std::stoul(argv[1]) : 1000);
    const auto first = static_cast<unsigned>(argc > 2 ? std::stoul(argv[2]) : 0);
    for (unsigned seed = first; seed < first + programs; ++seed) {
        trial(seed);
    }
    return programs;
}

}  // namespace soundness
