// The table through which kernels reach the runtime.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/entry.hpp>
#include <sluice/emulator/core/pack.hpp>

namespace sluice::detail::emu {

inline void unset_argument(Kernel& kernel, u32 index) {
    breach(kernel, Rule::unset_argument, "run-time argument ", index, " is read, but this core was given ",
           kernel.link.argument_count);
}

inline constexpr Calls calls{
    .unset_argument = Entry<unset_argument>::call,
    .failed_assert = Entry<failed_assert>::call,
    .dropped_call = Entry<dropped_call>::call,
    .print = Entry<print>::call,
    .poll = Entry<poll_l1, Errand::invalidates>::call,
    .touch = Entry<touch>::quickly,
    .reserve = Entry<reserve>::call,
    .push = Entry<push>::call,
    .wait = Entry<wait>::call,
    .pop = Entry<pop>::call,
    .can_reserve = Entry<can_reserve>::call,
    .can_wait = Entry<can_wait>::call,
    .write_address = Entry<expose<write_address>, Errand::asks>::call,
    .read_address = Entry<expose<read_address>, Errand::asks>::call,
    .page_bytes = Entry<page_bytes, Errand::asks>::call,
    .capacity = Entry<capacity, Errand::asks>::call,
    .allow_padding = Entry<allow_padding>::call,
    .read = Entry<read>::call,
    .write = Entry<write>::call,
    .write_word = Entry<write_word>::call,
    .barrier = Entry<barrier>::call,
    .semaphore = Entry<semaphore, Errand::asks>::call,
    .wait_for_word = Entry<wait_for_word>::call,
    .set_word = Entry<set_word>::call,
    .undone_state = Entry<undone_state>::call,
    .id_left_set = Entry<id_left_set>::call,
    .start_up = Entry<start_up>::call,
    .set_format = Entry<set_format>::call,
    .init = Entry<init>::call,
    .end_tilize = Entry<end_tilize>::call,
    .keep_nans = Entry<keep_nans>::call,
    .set_packer = Entry<set_packer>::call,
    .dest_step = Entry<dest_step>::call,
    .math = Entry<math>::call,
    .tilize = Entry<tilize>::call,
    .untilize = Entry<untilize>::call,
    .pack = Entry<pack>::call,
    .vector_init = Entry<vector_init>::call,
    .vector = Entry<vector_step>::call,
    .dest_tile = Entry<dest_tile>::call,
    .dest_operand = Entry<dest_operand>::call,
};

}  // namespace sluice::detail::emu
