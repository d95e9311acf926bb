/* Handshake<Multicast>. Core 0 sends to cores 1 and 2 in one rectangle, and to core 3 in another. With WITH_SELF it
 * lies in the first, and gets the pages too. */
#define CORES 4
#define PLACES 2
#define ROUNDS 3
#include "noc.pml"

inline signal_after_data(group) {
#if defined(BLACKHOLE) && !defined(NO_FLUSH_BEFORE_WORD)
    flush();
#endif
    multicast_word(to_arrived, group)
}

proctype Sender(byte me) {
    byte round, place;
    for (round : 1 .. ROUNDS) {
        core[me].source = round;
#ifdef WITH_SELF
        reserve(round % PLACES);
#endif
        wait_for_offers(CORES - 1, place);
#ifdef WITH_SELF
        multicast(7, place);
#else
        multicast(6, place);
#endif
        clear_offers();
        core[me].arrived = 1;
        signal_after_data(6);
        multicast(8, place);
        signal_after_data(8);
#ifdef WITH_SELF
        barrier();
        push(round % PLACES, round);
#elif !defined(BLACKHOLE) && !defined(NO_FLUSH_AT_END)
        flush();
#endif
        clear_late()
    }
}

proctype Receiver(byte me) {
    byte round, place;
    for (round : 1 .. ROUNDS) {
        reserve(round % PLACES);
        place = (me == 1 -> round % PLACES : 0);
        add_offer(0, place);
        take_arrivals(1);
        push(round % PLACES, round)
    }
}

init {
    atomic {
        run Interface(0); run Interface(1); run Interface(2); run Interface(3);
        run Sender(0); run Receiver(1); run Receiver(2); run Receiver(3)
    }
}
