/* The NoC, as far as the handshakes use it. A core's requests leave its interface, and land later.
 *
 * - A write reads its source when it leaves, and not when it is issued. A flush waits for that, and a barrier for its
 *   landing. Neither waits for an increment.
 * - A multicast lands on each core at a time of its own.
 * - Nothing orders two requests, with one exception: a core's multicasts land on each other core in the order in which
 *   they left, since they share a virtual channel and a path.
 * - With BLACKHOLE, a word can leave before data that was issued earlier, as the two have command buffers of their own.
 *
 * The pages of a round are one value. A model defines CORES, and the PLACES in a core's target buffer.
 */

#define ONE_OFFER 16 /* An offer's address lies below this. */

mtype = { to_page, to_ready, to_arrived };

typedef Places { byte at[PLACES] };

typedef Core {
    Places target;
    Places open; /* Those that are reserved. A write that lands elsewhere would destroy pages in use. */
    byte source;
    byte ready;
    byte arrived;
    byte unsent;
    byte unlanded;
    /* Its multicasts that have yet to leave: the kind, a bit for each destination, and the place. */
    chan data = [2] of { mtype, byte, byte };
    chan words = [2] of { mtype, byte, byte };
    /* Multicasts on their way to it: from whom, the kind, the place and the value. */
    chan incoming = [4] of { byte, mtype, byte, byte };
    /* Its write to one core, before and after it has left, and its increment of each kind. */
    chan write = [1] of { byte, byte };
    chan written = [1] of { byte, byte, byte };
    chan offer = [1] of { byte, byte };
    chan signal = [1] of { byte }
};
Core core[CORES];

inline land(where, what, spot, content) {
    if
    :: what == to_page -> assert(core[where].open.at[spot]); core[where].target.at[spot] = content
    :: what == to_ready -> core[where].ready = content
    :: what == to_arrived -> core[where].arrived = content
    fi
}

inline leave() {
    value = (kind == to_page -> core[me].source : (kind == to_ready -> core[me].ready : core[me].arrived));
    for (other : 0 .. CORES - 1) {
        if
        :: cores & (1 << other) -> core[other].incoming ! me, kind, place, value; core[me].unlanded++
        :: else
        fi
    };
    core[me].unsent--
}

inline forget() { kind = 0; cores = 0; place = 0; value = 0; other = 0 }

proctype Interface(byte me) {
    mtype kind;
    byte cores, place, value, other;
end:
    do
    :: atomic { core[me].data ? kind, cores, place -> leave(); forget() }
    :: atomic { core[me].words ? kind, cores, place -> leave(); forget() }
    :: atomic {
           core[me].incoming ? other, kind, place, value ->
           land(me, kind, place, value); core[other].unlanded--; forget()
       }
    :: atomic {
           core[me].write ? other, place ->
           core[me].written ! other, place, core[me].source; core[me].unlanded++; core[me].unsent--; forget()
       }
    :: atomic {
           core[me].written ? other, place, value ->
           land(other, to_page, place, value); core[me].unlanded--; forget()
       }
    :: atomic { core[me].offer ? other, value -> core[other].ready = core[other].ready + value; forget() }
    :: atomic { core[me].signal ? other -> core[other].arrived++; forget() }
    od
}

/* The calls of kernel/port/signals.hpp, and of Route in kernel/channels/handshake.hpp, on the core `me`. */

inline flush() { core[me].unsent == 0 }
inline barrier() { core[me].unsent == 0 && core[me].unlanded == 0 }

inline multicast(cores, place) { atomic { core[me].data ! to_page, cores, place; core[me].unsent++ } }

inline multicast_word(kind, cores) {
#ifdef BLACKHOLE
    atomic { core[me].words ! kind, cores, 0; core[me].unsent++ }
#else
    atomic { core[me].data ! kind, cores, 0; core[me].unsent++ }
#endif
}

inline add_offer(hub, address) { core[me].offer ! hub, ONE_OFFER + address }

/* The wait and the load are steps of their own. */
inline wait_for_offers(offers, address) {
    core[me].ready >= (offers) * ONE_OFFER;
    address = core[me].ready % ONE_OFFER
}

/* With LATE_CLEAR this happens only after the signal, in clear_late. */
inline clear_offers() {
#ifdef LATE_CLEAR
    skip
#else
    core[me].ready = 0
#endif
}

inline take_arrivals(arrivals) {
    core[me].arrived >= arrivals;
    core[me].arrived = 0
}

inline write_then_signal(to, place) {
    atomic { core[me].write ! to, place; core[me].unsent++ };
    clear_offers();
#ifdef NO_BARRIER_BEFORE_SIGNAL
    flush();
#else
    barrier();
#endif
    core[me].signal ! to
}

/* What the kernel does around a round. It pushes the pages, and they are then in use until it reserves them again. */

inline reserve(place) { atomic { core[me].open.at[place] = 1; core[me].target.at[place] = 0 } }
inline push(place, expected) { atomic { assert(core[me].target.at[place] == expected); core[me].open.at[place] = 0 } }

inline clear_late() {
#ifdef LATE_CLEAR
    core[me].ready = 0
#else
    skip
#endif
}
