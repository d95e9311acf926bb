// The opcodes of a trace's steps, and predicates that classify them.
#pragma once

#include <cstdint>

namespace sluice::detail {

enum class Verb : std::uint8_t {
    reserve,
    push,
    store,  ///< Writes reserved pages.
    fetch,  ///< The same by a NoC read, which is in flight until a read barrier.
    wait,
    pop,
    load,  ///< Reads waited pages.
    send,  ///< The same by a NoC write, which is in flight until a flush.
    read_barrier,
    flush,
    offer,  ///< This and the next two are the steps of a round on a channel.
    deliver,
    collect,
    loop,
    end,
};

/// Whether it matters to the consumer's end of a buffer.
constexpr bool by_consumer(Verb verb) {
    return verb == Verb::wait || verb == Verb::pop || verb == Verb::load || verb == Verb::send || verb == Verb::flush;
}

/// Whether it can block on the fill level of a buffer, or changes it.
constexpr bool moves_pages(Verb verb) {
    return verb == Verb::reserve || verb == Verb::push || verb == Verb::wait || verb == Verb::pop;
}

constexpr bool is_signal(Verb verb) { return verb == Verb::offer || verb == Verb::deliver || verb == Verb::collect; }

/// What a kernel does to a buffer or a channel in such a step, for messages.
constexpr const char* deed_of(Verb verb) {
    switch (verb) {
        case Verb::reserve: return "reserves";
        case Verb::push: return "pushes";
        case Verb::wait: return "waits on";
        case Verb::pop: return "pops";
        case Verb::deliver: return "sends on";
        case Verb::offer:
        case Verb::collect: return "receives on";
        default: return by_consumer(verb) ? "reads" : "writes";
    }
}

}  // namespace sluice::detail
