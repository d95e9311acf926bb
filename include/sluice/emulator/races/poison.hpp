// Follows poison from the read that first finds it to a tensor's elements.
//
// Poison is a NaN with bits of its own. Transfers keep them, arithmetic hands them on, and under the race check so does
// the packer. So the value itself says whether it came from poison, and the steps only need to say from where.
#pragma once

#include <sluice/emulator/races/dram.hpp>
#include <sluice/emulator/races/reporter.hpp>
#include <sluice/host/encoding.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

namespace sluice::detail::emu::races {

class Poison {
public:
    /// Nothing is traced where nothing is poisoned, or where the user's own data has poison's bits.
    explicit Poison(const Launch& launch) : launch_(launch), is_traced_(launch.plan.firmware.knows_tensors) {
        for (std::size_t i = 0; i < launch.tensors.size(); ++i) {
            is_traced_ = is_traced_ && !launch.tensor(i).may_hold_look_alikes;
            if (const TensorStorage& tensor = launch.tensor(i);
                !tensor.in_l1() && std::exchange(tensor.has_no_poison, false)) {
                clean_.push_back(bytes_of(tensor));
            }
        }
        for (std::size_t i = 0; i < launch.tensors.size() && !is_traced_; ++i) {
            launch.tensor(i).may_hold_look_alikes = true;
        }
    }

    /// Whether this byte of DRAM is known to have held no poison when the launch began.
    bool was_clean(u64 place) const {
        return std::ranges::any_of(clean_, [&](Range range) { return range.meets(place, 1); });
    }

    /// Where the first poison lies in these bytes, or else their number.
    u64 find(const std::byte* data, u64 bytes) const { return is_traced_ ? find_poison(data, bytes) : bytes; }

    /// Gives the number of a read that has found poison.
    u32 note(const StepRef& read, Place place) {
        const std::scoped_lock lock(mutex_);
        const auto [found, is_new] = numbers_.try_emplace({read->site.file, read->site.line, read->thread, read->act},
                                                          static_cast<u32>(reads_.size() + 1));
        if (is_new) {
            reads_.emplace_back(read, place);
        }
        return found->second;
    }

    /// At the launch's end. `last_write(place)` gives what wrote a byte of a tensor, or null.
    template <class LastWrite>
    void check_tensors(Reporter& reporter, DramAccesses& dram, const LastWrite& last_write) const {
        for (std::size_t i = 0; i < launch_.tensors.size(); ++i) {
            const TensorStorage& tensor = launch_.tensor(i);
            if (!tensor.in_l1() && !dram.meets_a_write(bytes_of(tensor), false)) {
                tensor.has_no_poison = was_clean(bytes_of(tensor).begin);
                continue;
            }
            const bool has_elements = !reads_.empty() && !format_of(tensor.spec().dtype).shares_exponent;
            for (u32 page = 0; has_elements && page < tensor.paging().pages() && !launch_.failed(); ++page) {
                if (find(tensor.place_of(page), tensor.paging().page_bytes) < tensor.paging().page_bytes) {
                    check_page(reporter, i, page, last_write);
                }
            }
        }
    }

private:
    static Range bytes_of(const TensorStorage& tensor) {
        const u64 begin = number_of(tensor.in_dram().data());
        return {begin, begin + tensor.in_dram().size()};
    }

    template <class LastWrite>
    void check_page(Reporter& reporter, std::size_t index, u32 page, const LastWrite& last_write) const {
        const TensorStorage& tensor = launch_.tensor(index);
        const std::size_t size = element_bytes(tensor.spec().dtype);
        const bool is_float = format_of(tensor.spec().dtype).is_float;
        for_each_run(tensor.spec(), tensor.paging(), page, [&](u64 in_page, u64 in_array, u64 length) {
            for (u64 i = find(tensor.place_of(page) + in_page * size, length * size) / size; i < length; ++i) {
                const std::byte* element = tensor.place_of(page) + (in_page + i) * size;
                if (find(element + size - 2, 2) != 0 || (!is_float && find(element, 2) != 0)) {
                    continue;
                }
                if (const Step* write = last_write(place_of(tensor, element)); write != nullptr && write->poison != 0) {
                    const auto& [read, source] = reads_[write->poison - 1];
                    return reporter.poisoned(*read, source, *write, index, in_array + i);
                }
            }
        });
    }

    Place place_of(const TensorStorage& tensor, const std::byte* at) const {
        const u64 in_l1 = number_of(at) - number_of(launch_.memory.l1.at(0, 0));
        return tensor.in_l1() ? Place{static_cast<u32>(in_l1 / window_bytes), {in_l1 % window_bytes, 0}}
                              : Place{in_dram, {number_of(at), 0}};
    }

    const Launch& launch_;
    bool is_traced_;
    std::vector<Range> clean_;
    std::mutex mutex_;
    std::vector<std::pair<StepRef, Place>> reads_;
    std::map<std::tuple<const char*, u32, u32, Act>, u32> numbers_;
};

}  // namespace sluice::detail::emu::races
