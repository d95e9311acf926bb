// The checker runs only the last pass of a helper's own loops. This holds its verdict against a search over every pass,
// on seeded random uses of the helpers: test_sound_helpers [PROGRAMS].
#include "judge.hpp"

#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace soundness {
namespace {

SLUICE_USING_NAMES;

/// The checker's engine, which can also make every pass, as the device does.
struct Engine : detail::ComputeRecorder {
    bool unrolls;

    template <class Body>
    void loop(std::uint32_t count, const Body& body) const {
        run_loop(count, body);
    }
    template <class Body>
    void chunks(std::uint32_t count, std::uint32_t size, const Body& body) const {
        run_chunks(count, size, body);
    }

    void run_loop(std::uint32_t count, const std::function<void(std::uint32_t)>& body) const {
        unrolls ? detail::NativeCore::loop(count, body) : Recorder::loop(count, body);
    }
    void run_chunks(std::uint32_t count, std::uint32_t size,
                    const std::function<void(std::uint32_t, std::uint32_t)>& body) const {
        unrolls ? detail::NativeCore::chunks(count, size, body) : Recorder::chunks(count, size, body);
    }
};

struct Cb : detail::Probe {
    bool unrolls;
    Engine compute(detail::Site site) const { return {{recording, site}, unrolls}; }
};

struct Use {
    std::string name;
    std::function<void(Cb a, Cb b, Cb out, TileShape shape)> call;
    bool row_major = false;  ///< The output is.
};

template <class... Types, class Visit>
void for_each_type(const Visit& visit) {
    (visit(Types{}), ...);
}

template <Broadcast Kind, class A, class B, class Out>
Use addition() {
    return {"add", [](Cb a, Cb b, Cb out, TileShape shape) { add<Kind, A, B, Out>(a, b, out, shape); }};
}

template <ReduceAxis Axis, ReduceMode... Modes>
void add_reduces(std::vector<Use>& uses) {
    (uses.push_back(
         {"reduce", [](Cb a, Cb b, Cb out, TileShape shape) { reduce<MAX, Axis, Modes>(a, b, out, shape); }}),
     ...);
}

std::vector<Use> all_uses() {
    std::vector<Use> uses;
    for_each_type<WaitPerTile, WaitPerChunk, WaitUpfront, WaitCallerManaged>([&]<class Wait>(Wait) {
        for_each_type<PopPerTile, PopPerChunk, PopAtEnd, PopNever>([&]<class Pop>(Pop) {
            using Policy = InputPolicy<Wait, Pop>;
            uses.push_back({"copy", [](Cb a, Cb, Cb out, TileShape shape) { copy<Policy>(a, out, shape); }});
            uses.push_back({"matmul", [](Cb a, Cb b, Cb out, TileShape shape) {
                                matmul<Policy>(a, b, out, {shape.rows, 2, shape.cols});
                            }});
            uses.push_back({"transposed matmul", [](Cb a, Cb b, Cb out, TileShape shape) {
                                matmul<Policy>(a, b, out, MatmulShape{shape.rows, 2, shape.cols}.with_b_transposed());
                            }});
            uses.push_back({"transpose", [](Cb a, Cb, Cb out, TileShape shape) { transpose<Policy>(a, out, shape); }});
            uses.push_back(addition<NONE, Policy, Streaming, OutputPerChunk>());
            uses.push_back(addition<ROW, StreamingBatched, Policy, OutputBulk>());
            uses.push_back(addition<COL, Streaming, Policy, OutputPerTile>());
        });
    });
    uses.push_back(addition<SCALAR, Streaming, Consumed, OutputPerTile>());
    add_reduces<REDUCE_ROW, STREAMING, STREAMING_BATCHED, PRELOADED, PERSISTENT>(uses);
    add_reduces<REDUCE_COL, STREAMING, STREAMING_BATCHED, PRELOADED, PERSISTENT>(uses);
    add_reduces<REDUCE_SCALAR, STREAMING, STREAMING_BATCHED, PRELOADED, PERSISTENT>(uses);
    const auto blocks = [](Cb a, Cb b, Cb out, TileShape shape) {
        mul<COL, InputPolicy<WaitPerChunk, PopAtEnd>, Consumed, OutputRowMajor<3>>(a, b, out, shape);
    };
    uses.push_back({"mul to blocks", blocks, true});
    uses.push_back({"untilize", [](Cb a, Cb, Cb out, TileShape shape) { untilize<10>(a, out, shape.rows); }, true});
    return uses;
}

std::unique_ptr<detail::Recording> recording_for(const Use& use, const Program& program) {
    auto recording = soundness::recording_for(program);
    recording->trace.buffers.at[2].kind = use.row_major ? Buffer::Kind::row_major : Buffer::Kind::tiles;
    return recording;
}

Call call_of(detail::Verb verb) {
    switch (verb) {
        case detail::Verb::reserve: return Call::reserve;
        case detail::Verb::push: return Call::push;
        case detail::Verb::wait: return Call::wait;
        case detail::Verb::pop: return Call::pop;
        default: return verb == detail::Verb::load ? Call::load : Call::store;
    }
}

/// The calls of one unrolled use, or none if the helper refuses it outright.
Kernel unrolled(const Use& use, TileShape shape) {
    const auto recording = recording_for(use, {std::vector<Ring>(3, {64}), {}});
    const auto cb = [&](std::uint32_t index) { return Cb{{recording.get(), index}, true}; };
    use.call(cb(0), cb(1), cb(2), shape);
    Kernel calls;
    for (std::uint32_t i = 0; i < recording->trace.size && !recording->trace.fault; ++i) {
        const detail::Step& step = recording->trace.steps[i];
        calls.push_back({call_of(step.verb), step.buffer, step.flows != 0 ? step.count : step.count - 1});
    }
    return calls;
}

/// Returns the checker's verdict and the search's.
std::string trial(const Use& use, std::mt19937& random) {
    const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
    const TileShape shape = TileShape::grid(1 + below(3), 1 + below(18));
    const Kernel calls = unrolled(use, shape);
    if (calls.empty()) {
        return "refused outright";
    }
    // Each buffer gets as many pages as the helper touches, and a caller that most often does its part.
    unsigned moved[3] = {};
    unsigned touched[3] = {};
    bool waited[3] = {};
    for (const Node& call : calls) {
        const bool accesses = call.call == Call::load || call.call == Call::store;
        touched[call.buffer] = std::max(touched[call.buffer], moved[call.buffer] + (accesses ? call.number + 1 : 0));
        moved[call.buffer] += call.call == Call::push || call.call == Call::pop ? call.number : 0;
        waited[call.buffer] |= call.call == Call::wait;
    }
    Program program;
    Kernel before, after;
    for (unsigned b = 0; b < 3; ++b) {
        const unsigned sizes[] = {touched[b], touched[b], 2 * touched[b], touched[b] + 1, shape.cols, 1 + below(16)};
        program.rings.push_back({std::max(1U, sizes[below(6)])});
        if (b < 2 && touched[b] != 0 && !waited[b]) {
            before.push_back({Call::wait, b, touched[b] - (below(10) == 0 ? 1 : 0)});
        }
        after.push_back({Call::pop, b, b < 2 ? touched[b] - moved[b] : 0});
    }
    const unsigned order = below(3);  // one operand first, or the two in turn
    for (unsigned sent[2] = {}; sent[0] < touched[0] || sent[1] < touched[1];) {
        const unsigned wanted = order < 2 ? order : (sent[1] * touched[0] <= sent[0] * touched[1] ? 1 : 0);
        const unsigned b = sent[wanted] < touched[wanted] ? wanted : 1 - wanted;
        program.kernels[0].insert(program.kernels[0].end(), {{Call::reserve, b, 1}, {Call::push, b, 1}});
        ++sent[b];
    }
    program.kernels[2] = {{Call::loop, 0, moved[2], -1, {{Call::wait, 2, 1}, {Call::pop, 2, 1}}}};
    for (const Kernel& part : {before, calls, after}) {
        program.kernels[1].insert(program.kernels[1].end(), part.begin(), part.end());
    }
    for (Kernel& kernel : program.kernels) {
        kernel = {{Call::loop, 0, 0, 0, kernel}};
    }

    const auto recording = recording_for(use, program);
    for (const unsigned k : {0, 2}) {
        recording->trace.begin_kernel(k);
        Performer(recording.get()).perform(program.kernels[k]);
    }
    recording->trace.begin_kernel(1);
    const auto cb = [&](std::uint32_t index) { return Cb{{recording.get(), index}, false}; };
    cb(0).core({}).loop(argument(0), [&](std::uint32_t /*last*/) {
        Performer(recording.get()).perform(before);
        use.call(cb(0), cb(1), cb(2), shape);
        Performer(recording.get()).perform(after);
    });
    const bool refused = static_cast<bool>(detail::Prover(recording->trace).verdict());
    const bool faulty = Search(program, {1, 0}).run(2000).faulty() || Search(program, {40, 0}).run(0).faulty();
    return std::string(faulty ? "faulty, " : "safe, ") + (refused ? "refused" : "accepted");
}

}  // namespace
}  // namespace soundness

int main(int argc, char** argv) {
    const auto programs = static_cast<unsigned>(argc > 1 ? std::stoul(argv[1]) : 1000);
    const std::vector<soundness::Use> uses = soundness::all_uses();
    std::map<std::string, unsigned> tally;
    for (unsigned seed = 0; seed < programs; ++seed) {
        std::mt19937 random(seed);
        const soundness::Use& use = uses[seed % uses.size()];
        const std::string verdicts = soundness::trial(use, random);
        ++tally[verdicts];
        if (verdicts == "faulty, accepted") {
            std::cout << "seed " << seed << ", " << use.name << ": " << verdicts << '\n';
        }
    }
    for (const auto& [verdicts, number] : tally) {
        std::cout << number << "  " << verdicts << '\n';
    }
    const bool mixed = 5 * std::min(tally["safe, accepted"], tally["faulty, refused"]) >= programs;
    return mixed && tally["faulty, accepted"] == 0 && 20 * tally["safe, refused"] <= tally["safe, accepted"] ? 0 : 1;
}
