// SFPI's names for the replay buffer.
#pragma once

namespace lltt {

enum ExecBool : bool { NoExec, Exec };

constexpr unsigned replay_insn(unsigned start, unsigned length) { return 0x04000000U + start * 0x4000 + length * 0x10; }

inline void replay(unsigned start, unsigned length) { sluice_host::issue(replay_insn(start, length)); }

template <ExecBool Runs = NoExec>
void record(unsigned start, unsigned length) {
    sluice_host::issue(replay_insn(start, length) + (Runs ? 3 : 1));
}

}  // namespace lltt
