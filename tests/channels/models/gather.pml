/* Handshake<Gather>. Core 0 receives from cores 1 and 2 in one rectangle, and from core 3 in another. */
#define CORES 4
#define SENDERS 3
#define PLACES 6
#define ROUNDS 3
#include "noc.pml"

#define FIRST (round % 2 * SENDERS)

proctype Receiver(byte me) {
    byte round;
    for (round : 1 .. ROUNDS) {
        atomic { reserve(FIRST); reserve(FIRST + 1); reserve(FIRST + 2) };
        core[me].ready = ONE_OFFER + FIRST;
        multicast_word(to_ready, 6);
        multicast_word(to_ready, 8);
        take_arrivals(SENDERS);
        atomic { push(FIRST, 10 + round); push(FIRST + 1, 20 + round); push(FIRST + 2, 30 + round) }
    }
}

proctype Sender(byte me) {
    byte round, place;
    for (round : 1 .. ROUNDS) {
        core[me].source = 10 * me + round;
        wait_for_offers(1, place);
        write_then_signal(0, place + me - 1);
        clear_late()
    }
}

init {
    atomic {
        run Interface(0); run Interface(1); run Interface(2); run Interface(3);
        run Receiver(0); run Sender(1); run Sender(2); run Sender(3)
    }
}
