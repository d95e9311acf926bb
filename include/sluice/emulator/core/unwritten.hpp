// Finds pages that are pushed and then read, though nothing wrote them.
//
// Packs and reads tell which pages they write. A store through a pointer tells nothing, so it must show in the page:
// a fresh one is no longer all poison, and one that has come round has lost the mark that its pop left in its first
// word. The word is put back if the mark is still there, so a page that is only partly rewritten keeps its old data.
// The report waits for a read, since a page that only carries a signal needs no data.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/state.hpp>

#include <algorithm>
#include <cstring>

namespace sluice::detail::emu {

inline constexpr u32 free_mark = 0x7fd57fe3;  ///< NaNs, as poison is.

/// A pack or a read writes these bytes of `buffer`.
[[gnu::always_inline]] inline void note_written(Buffer& buffer, u64 offset, u64 bytes) {
    if (buffer.last_written.holds(offset, bytes)) {
        return;
    }
    const u32 first = static_cast<u32>(offset) / buffer.by_page;
    const u32 end = static_cast<u32>(offset + bytes - 1) / buffer.by_page + 1;
    buffer.last_written = {u64{first} * buffer.page_bytes, u64{end} * buffer.page_bytes};
    for (u32 page = first; page < std::min(end, buffer.pages) && !buffer.states.empty(); ++page) {
        PageState& state = buffer.states[page];
        state.written = true;
        state.pushed_unwritten.file = nullptr;
    }
}

/// Whether a store through a pointer, or a write from another core, may have reached the page.
[[gnu::noinline]] inline bool may_be_stored_to(const Kernel& kernel, Buffer& buffer, u32 page) {
    const std::byte* data = buffer.page(page);
    if (buffer.states[page].used) {
        return kernel.processor == Processor::compute ? buffer.unmarkable : !buffer.states[page].marked;
    }
    if (buffer.page_bytes % sizeof(u32) != 0 || word_in(data) != poison_word) {
        return true;
    }
    const bool changed = std::memcmp(data, data + sizeof(u32), buffer.page_bytes - sizeof(u32)) != 0;
    buffer.unmarkable = buffer.unmarkable || changed;
    return changed;
}

inline void note_pushed(Kernel& kernel, Buffer& buffer, u32 pages) {
    for (u32 page = buffer.back.position; page < buffer.back.position + pages && !buffer.states.empty(); ++page) {
        PageState& state = buffer.states[page];
        if (state.marked && word_in(buffer.page(page)) == free_mark) {
            std::memcpy(buffer.page(page), &state.first_word, sizeof(u32));
        } else if (state.marked) {
            state.written = true;
        }
        state.written = state.written || buffer.padded || may_be_stored_to(kernel, buffer, page);
        state.pushed_unwritten = state.written ? Site{} : kernel.site;
        if (!state.written) {
            buffer.had_unwritten = kernel.core->had_unwritten = true;
        }
    }
    buffer.padded = false;
}

/// Compute's pages get no mark, since the packer may add to what they hold.
inline void note_popped(Buffer& buffer, u32 pages) {
    if (buffer.states.empty() || buffer.spec->recycled || buffer.back.owner == nullptr) {
        return;
    }
    buffer.last_written = {};
    const bool marks =
        buffer.back.owner->processor != Processor::compute && !buffer.unmarkable && buffer.page_bytes >= sizeof(u32);
    for (u32 page = buffer.front.position; page < buffer.front.position + pages; ++page) {
        buffer.states[page] = {.used = true, .marked = marks};
        if (marks) {
            buffer.states[page].first_word = word_in(buffer.page(page));
            std::memcpy(buffer.page(page), &free_mark, sizeof free_mark);
        }
    }
}

inline void allow_padding(Kernel& kernel, u32 index) { kernel.core->buffers[index % max_buffers].padded = true; }

/// Some of these bytes of `buffer` must have been written. The others may be padding, as in a short block of rows.
[[gnu::noinline]] inline void check_written(Kernel& kernel, const Buffer& buffer, u64 offset, u64 bytes,
                                            Rule rule = Rule::unwritten) {
    const auto page_at = [&](u64 page) {
        return buffer.states.begin() + static_cast<std::ptrdiff_t>(std::min<u64>(page, buffer.pages));
    };
    const auto first = page_at(offset / buffer.page_bytes);
    const auto end = page_at(ceil_div(offset + bytes, buffer.page_bytes));
    if (first < end &&
        std::all_of(first, end, [](const PageState& page) { return page.pushed_unwritten.file != nullptr; })) {
        breach(kernel, rule, "page ", offset / buffer.page_bytes, " of ", buffer, " is read, but was never written",
               first->used ? " since its last pop" : "", ": ", *buffer.back.owner, " pushes it at ",
               first->pushed_unwritten, "; write it before that",
               first->used ? ", or declare the buffer recycled if its old contents are meant" : "");
    }
}

/// The same for the source of a transfer.
inline void check_source_written(Kernel& kernel, const std::byte* from, u32 bytes) {
    for (std::size_t i = 0; kernel.core->had_unwritten && i < kernel.core->used.size(); ++i) {
        const Buffer& buffer = *kernel.core->used[i];
        if (buffer.had_unwritten && overlap(from, 1, buffer.data, buffer.bytes())) {
            check_written(kernel, buffer, static_cast<u64>(from - buffer.data), bytes);
        }
    }
}

}  // namespace sluice::detail::emu
