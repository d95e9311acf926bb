/* Handshake<Link>, in a ring of three cores that all call `shift`. */
#define CORES 3
#define PLACES 2
#define ROUNDS 3
#include "noc.pml"

#define NEXT ((me + 1) % CORES)
#define BEFORE ((me + CORES - 1) % CORES)

proctype Kernel(byte me) {
    byte round, place;
    for (round : 1 .. ROUNDS) {
        reserve((round + me) % PLACES);
        add_offer(BEFORE, (round + me) % PLACES);
        core[me].source = 10 * me + round;
        wait_for_offers(1, place);
        write_then_signal(NEXT, place);
        clear_late();
        take_arrivals(1);
        push((round + me) % PLACES, 10 * BEFORE + round)
    }
}

init {
    atomic { run Interface(0); run Interface(1); run Interface(2); run Kernel(0); run Kernel(1); run Kernel(2) }
}
