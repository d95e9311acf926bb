// One call of an op on one of Sluice's devices, from the choice of its plan to its launches.
#pragma once

#include <sluice/host/device.hpp>
#include <sluice/host/launch.hpp>
#include <sluice/host/plan.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace sluice::detail {

inline std::vector<std::uint32_t> words_of(const std::vector<Number>& numbers) {
    std::vector<std::uint32_t> words(numbers.size());
    std::ranges::transform(numbers, words.begin(), bits_of);
    return words;
}

/// It has the device to itself while it lives, so the L1 that its plan counts on stays free.
class PreparedCall {
public:
    /// Takes a plan from the device's cache. If none there fits, `make(circumstances)` gives one, which is compiled.
    ///
    /// Only the allocator knows whether a new tensor in L1 will fill a gap or take room from the CBs. So those are
    /// allocated first, and a plan that no longer fits then gives way to a leaner one.
    template <class Make>
    PreparedCall(const Device& device, const CallKey& key, const std::vector<Number>& per_call, const Make& make)
        : device_(device), turn_(state_of(device)), per_call_(words_of(per_call)) {
        std::optional<Plan> plan;
        do {
            const std::uint32_t free_l1 = turn_.backend().free_l1();
            plan.reset();
            if (call_ = turn_.cache().find(key, free_l1); call_ == nullptr) {
                call_ = outline_of(plan.emplace(make(turn_.cache().circumstances(key, free_l1))));
            }
            allocate(BufferType::l1);
        } while (call_->l1_bytes > turn_.backend().free_l1());
        if (plan) {
            for (const Program& program : plan->programs()) {
                call_->programs.push_back(turn_.backend().compile(program));
            }
            turn_.cache().add(key, call_->l1_bytes, call_->programs.size(), call_);
        }
    }

    const CompiledCall& compiled() const { return *call_; }

    /// Launches the programs on the op's inputs, and returns its results.
    std::vector<Tensor> run(std::vector<Tensor> tensors) {
        allocate(BufferType::dram);
        for (const std::optional<Tensor>& tensor : allocated_) {
            tensors.push_back(tensor.value());
        }
        const std::vector<Storage*> storages = storages_on(device_, tensors);
        std::vector<Tensor> results;
        for (const std::uint32_t position : call_->results) {
            for (const Tensor& earlier : results) {
                require(&storage_of(earlier) != storages[position],
                        "one tensor was given for two arguments that are both written in place");
            }
            results.push_back(tensors[position]);
        }
        for (const auto& program : call_->programs) {
            program->launch(storages, per_call_);
        }
        return results;
    }

private:
    static std::shared_ptr<CompiledCall> outline_of(const Plan& plan) {
        return std::make_shared<CompiledCall>(
            CompiledCall{{plan.tensors().begin() + plan.inputs(), plan.tensors().end()},
                         plan.results(),
                         {},
                         plan.l1_bytes(),
                         plan.warning()});
    }

    /// It keeps the tensors that an earlier choice of plan has in common with this one.
    void allocate(BufferType type) {
        allocated_.resize(call_->tensors.size());
        for (std::size_t i = 0; i < allocated_.size(); ++i) {
            if (allocated_[i] && allocated_[i]->spec() != call_->tensors[i]) {
                allocated_[i].reset();
            }
            if (!allocated_[i] && call_->tensors[i].memory.buffer_type == type) {
                allocated_[i].emplace(device_, call_->tensors[i]);
            }
        }
    }

    Device device_;
    Turn turn_;
    std::vector<std::uint32_t> per_call_;
    std::shared_ptr<CompiledCall> call_;
    std::vector<std::optional<Tensor>> allocated_;
};

}  // namespace sluice::detail
