// The vector unit's operations on all 32 lanes.

template <LaneOp Op>
void compute_lanes(Lanes& out, const Lanes& a, const Lanes& b, const Lanes& c) {
    // The result may be an operand, but only lane for lane.
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (u32 i = 0; i < lane_count; ++i) {
        out.at[i] = in_lane(Op, a.at[i], b.at[i], c.at[i]);
    }
}

template <LaneTest Test>
u32 test_lanes(const Lanes& a, const Lanes& b) {
    u32 mask = 0;
    for (u32 i = 0; i < lane_count; ++i) {
        const bool holds = Test == LaneTest::negative ? a.at[i] >= sign_bit
                           : Test == LaneTest::equal  ? a.at[i] == b.at[i]
                           : Test == LaneTest::less   ? rank_of(a.at[i]) < rank_of(b.at[i])
                                                      : static_cast<i32>(a.at[i]) < static_cast<i32>(b.at[i]);
        mask |= lane_bits[i] & (holds ? all_lanes : 0);
    }
    return mask;
}

inline void fill_lanes(Lanes& out, u32 value) {
    for (std::size_t i = 0; i < lane_count; i += lanes) {
        hn::StoreU(word(value), WordTag(), &out.at[i]);
    }
}

inline void merge_lanes(Lanes& out, const Lanes& from, u32 mask) {
    for (std::size_t i = 0; i < lane_count; i += lanes) {
        const auto taken = hn::TestBit(word(mask), hn::LoadU(WordTag(), &lane_bits[i]));
        hn::StoreU(hn::IfThenElse(taken, hn::LoadU(WordTag(), &from.at[i]), hn::LoadU(WordTag(), &out.at[i])),
                   WordTag(), &out.at[i]);
    }
}

inline void draw_lanes(Lanes& out, Lanes& generator) {
    out = generator;
    for (u32& state : generator.at) {
        state = next_random(state);
    }
}

template <std::size_t... Ops>
LaneMath lane_table(std::index_sequence<Ops...> /*all*/) {
    return {{compute_lanes<static_cast<LaneOp>(Ops)>...},
            {test_lanes<LaneTest::negative>, test_lanes<LaneTest::equal>, test_lanes<LaneTest::less>,
             test_lanes<LaneTest::less_integer>},
            fill_lanes,
            merge_lanes,
            draw_lanes};
}

inline LaneMath lane_table() { return lane_table(std::make_index_sequence<static_cast<std::size_t>(LaneOp::count)>()); }
