// Reads a core's mailbox for the runtime. It is compiled on the user's machine, as the layout changes between releases.
#include <sluice/emulator/stock/abi.hpp>

#include "hostdev/dev_msgs.h"
#include "tt-metalium/circular_buffer_constants.h"

#include <cstddef>

extern "C" [[gnu::visibility("default")]] void sluice_enter(sluice::detail::emu::stock::Message* message) {
    using namespace sluice::detail::emu::stock;
    message->signal_offset = MEM_MAILBOX_BASE + offsetof(mailboxes_t, go_messages) + offsetof(go_msg_t, signal);
    message->start_signal = RUN_MSG_INIT;
    message->go_signal = RUN_MSG_GO;
    if (message->l1 == nullptr) {
        return;
    }
    const auto& mailbox = *reinterpret_cast<const mailboxes_t*>(message->l1 + MEM_MAILBOX_BASE);
    const kernel_config_msg_t& config = mailbox.launch[mailbox.launch_msg_rd_ptr].kernel_config;
    const uint32_t base = config.kernel_config_base[ProgrammableCoreType::TENSIX];
    for (uint32_t slot = 0; slot < processor_slots; ++slot) {
        message->texts[slot] = (config.enables >> slot) % 2 != 0 ? base + config.kernel_text_offset[slot] : 0;
    }
    message->buffers = config.local_cb_mask;
    message->buffers_offset = base + config.local_cb_offset;
    message->free_offset = mailbox.core_info.l1_unreserved_start;
    message->has_remote_buffers = config.enables != 0 && config.min_remote_cb_start_index < NUM_CIRCULAR_BUFFERS;
}
