// `fault_of`: the checker's result for an op's kernels, as a constant.
//
// A kernel that the checker cannot run makes the proof fail to be a constant expression. SFINAE detects that, but gives
// no reason. So the kernels are run again with one thing changed at a time, and bisection over their bodies finds the
// line.
#pragma once

#include <sluice/check/record.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// The run is a default argument, since clang would evaluate it twice in the result's type.
template <class Attempt, Problem Outcome = Attempt::run().problem>
std::integral_constant<Problem, Outcome> find_outcome(int /*preferred*/);
template <class Attempt>
std::integral_constant<Problem, Problem::not_constant> find_outcome(...);

/// The problem of the `Fault` that `Attempt::run()` gives, or `not_constant` if the compiler cannot evaluate that.
template <class Attempt>
inline constexpr Problem outcome_of = decltype(find_outcome<Attempt>(0))::value;

template <class Attempt>
inline constexpr bool is_constant = outcome_of<Attempt> != Problem::not_constant;

template <class Kernels, const typename Kernels::Params& Params>
struct PlainProof {
    static constexpr Fault run() { return prove<Kernels, Params>(); }
};

/// The first step in which two traces differ, as a fault.
constexpr Fault difference(const Trace& a, const Trace& b) {
    for (const Processor kernel : recording_order) {
        const auto k = static_cast<std::uint32_t>(kernel);
        for (std::uint32_t i = a.starts[k]; i < most(a.stops[k], b.stops[k]); ++i) {
            const Step& x = a.steps[i];
            const Step& y = b.steps[i];
            if (i >= least(a.stops[k], b.stops[k]) || x.verb != y.verb || x.buffer != y.buffer ||
                x.passes.expression != y.passes.expression || x.count != y.count || x.other != y.other ||
                !(x.content == y.content)) {
                return {Problem::address_decides, {(a.stops[k] < b.stops[k] ? b : a).party(k, i)}};
            }
        }
    }
    return a.expressions == b.expressions ? b.fault : Fault{Problem::address_decides};
}

/// The proof for a kernel that calls `TensorAccessor::local_address`. That gives a plain integer, which the checker
/// cannot track. So the kernel is recorded for four sets of addresses, and all must give the same trace. This is a
/// differential test, and no proof, that no address affects the steps.
template <class Kernels, const typename Kernels::Params& Params>
struct ProofWithAddresses {
    static constexpr Fault run() {
        constexpr Trial others[] = {{0x40, false}, {0x23450, true}, {0x16ffc0, false}};
        Recording first;
        record<Kernels, Params, Proving>(first, {0});
        for (const Trial& trial : others) {
            Recording next;
            record<Kernels, Params, Proving>(next, trial);
            if (const Fault fault = difference(first.trace, next.trace); fault && !first.trace.fault) {
                return next.trace.fault ? next.trace.fault : fault;
            }
        }
        return prove<Kernels, Params>({0});
    }
};

/// A diagnostic run, which records but does not prove. Its run-time values note where a kernel needs a concrete number.
/// With a limit of `Bodies`, it skips all later bodies, and returns the place of the first that it skipped.
template <class Kernels, const typename Kernels::Params& Params, std::uint32_t StandIn,
          std::uint32_t Bodies = Trial::all_bodies>
struct WatchedRun {
    static constexpr Fault run() {
        Recording recording;
        record<Kernels, Params, Watching>(recording, {StandIn, false, Bodies});
        return Bodies == Trial::all_bodies ? recording.trace.fault : Fault{Problem::none, {recording.first_skipped}};
    }
};

/// The body that the checker cannot run, by bisection: it can run the first `Low` bodies, and not the first `High`.
template <class Kernels, const typename Kernels::Params& Params, std::uint32_t Low = 0, std::uint32_t High = 256>
constexpr Party unrunnable_body() {
    constexpr std::uint32_t middle = (Low + High) / 2;
    if constexpr (middle == Low) {
        return WatchedRun<Kernels, Params, 0, Low>::run().parties[0];
    } else if constexpr (is_constant<WatchedRun<Kernels, Params, 0, middle>>) {
        return unrunnable_body<Kernels, Params, middle, High>();
    } else {
        return unrunnable_body<Kernels, Params, Low, middle>();
    }
}

/// The place of a fault that has no line of its own: where the op declares its buffers.
template <class Kernels>
constexpr Party declaration_of(std::uint8_t kernel) {
    return {kernel, nobody, Verb::end, Kernels::sluice_header, Kernels::sluice_line};
}

template <class Kernels>
constexpr Fault misdeclaration(Problem problem, Processor kernel) {
    return {problem, {declaration_of<Kernels>(static_cast<std::uint8_t>(kernel))}};
}

template <class Kernels, const typename Kernels::Params& Params>
constexpr Fault why_not_constant() {
    using Watch = WatchedRun<Kernels, Params, 0>;
    if constexpr (outcome_of<Watch> == Problem::none) {
        return {Problem::no_proof};  // The kernels ran, so the prover met the compiler's limit.
    } else if constexpr (is_constant<Watch>) {
        return Watch::run();
    } else if constexpr (!is_constant<WatchedRun<Kernels, Params, 0, 0>>) {
        return {Problem::buffers_not_constant};
    } else {
        Fault fault{Problem::not_constant, {unrunnable_body<Kernels, Params>()}};
        if (is_constant<WatchedRun<Kernels, Params, inert>>) {
            fault.problem = Problem::accessor_outside;
        } else if (fault.parties[0].line == 0) {
            fault.problem = Problem::kernel_not_constant;
        }
        if (fault.parties[0].line == 0) {
            fault.parties[0] = declaration_of<Kernels>(fault.parties[0].kernel);
        }
        return fault;
    }
}

template <class Kernels, const typename Kernels::Params& Params, Processor On>
constexpr Fault misdeclared_kernel() {
    if constexpr (!misdeclares_kernel<Kernels, On>) {
        return misdeclared_kernel < Kernels, Params,
               On == Processor::reader ? Processor::compute : Processor::writer > ();
    } else if constexpr (!lacks_static<Kernels, On>) {
        return misdeclaration<Kernels>(Problem::wrong_signature, On);
    } else if constexpr (is_proved<Kernels>) {
        return outcome_of<PlainProof<Kernels, Params>> == Problem::not_static
                   ? PlainProof<Kernels, Params>::run()
                   : misdeclaration<Kernels>(Problem::not_static, On);
    } else {
        return misdeclaration<Kernels>(Problem::not_static, On);
    }
}

template <class Kernels, const typename Kernels::Params& Params>
constexpr Fault find_fault() {
    if constexpr (misdeclares_config<Kernels>) {
        return misdeclaration<Kernels>(Problem::wrong_config, Processor::compute);
    } else if constexpr (misdeclares_a_kernel<Kernels>) {
        return misdeclared_kernel<Kernels, Params, Processor::reader>();
    } else if constexpr (!is_proved<Kernels>) {  // NOLINT(bugprone-branch-clone): it must not reach the next test
        return {};
    } else if constexpr (outcome_of<PlainProof<Kernels, Params>> == Problem::none) {
        return {};
    } else if constexpr (is_constant<PlainProof<Kernels, Params>>) {
        return PlainProof<Kernels, Params>::run();
    } else if constexpr (is_constant<ProofWithAddresses<Kernels, Params>>) {
        return ProofWithAddresses<Kernels, Params>::run();
    } else {
        return why_not_constant<Kernels, Params>();
    }
}

/// The kernels' first fault, or none. Those that opt out of the proof can have one only in their declarations.
template <class Kernels, const typename Kernels::Params& Params>
inline constexpr Fault fault_of = find_fault<Kernels, Params>();

}  // namespace sluice::detail
