// scaled_dot_product_attention: for each query, a mean of the values that is weighted by its likeness to their keys.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/products/attention_plan.hpp>
#include <sluice/ops/products/operands.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>

namespace sluice {

struct ScaledDotProductAttention {
    static constexpr const char* name = "scaled_dot_product_attention";
    static constexpr const char* doc = R"(Flash attention, as `torch.nn.functional.scaled_dot_product_attention`.

The tensors are [..., heads, length, width]. `attn_mask` is added to the scores, and an array of booleans hides the
places where it is false. With `key_count`, only that many keys and values count, as in a cache that is not yet full.
`fidelity` is that of `matmul`. `dropout_p` must be zero.

>>> import torch, sluice
>>> q, v = torch.zeros(2, 4, dtype=torch.bfloat16), torch.tensor([[1.0, 2.0], [3.0, 6.0]])
>>> sluice.scaled_dot_product_attention(q, q, v, is_causal=True).tolist()
[[1.0, 2.0], [2.0, 4.0]]
)";

    Operand query;
    Operand key;
    Operand value;
    std::optional<Operand> attn_mask{};
    bool is_causal = false;
    std::optional<double> scale{};
    bool enable_gqa = false;
    std::optional<std::int64_t> key_count{};
    std::optional<std::string> fidelity{};
    double dropout_p = 0;

    static constexpr bool is_tiled(std::string_view /*field*/) { return true; }
    static constexpr bool is_mask(std::string_view field) { return field == "attn_mask"; }

    void plan(Plan& plan) const {
        using namespace ops::products;
        check_tensors();
        Shape batch = common_batch();
        const std::uint32_t keys = count_keys();
        check_mask(joined(batch, {query.spec().height(), keys}));
        const Operand result = plan.output(joined(batch, {query.spec().height(), value.spec().width()}),
                                           query.spec().dtype, query.spec().layout);
        Shape rows = joined(batch_of(query.shape()), {query.spec().height()});
        if (const std::uint32_t group = heads_to_a_tile(); group > 1) {
            batch.back() = rows[rows.size() - 2] /= group;
            rows.back() *= group;
        }
        const Operand q = tiled_input(plan, query, joined(rows, {query.spec().width()}));
        const Operand k = tiled_input(plan, key, key.shape());
        const Operand v = tiled_input(plan, value, value.shape());
        const Operand mask = attn_mask ? tiled_input(plan, *attn_mask, attn_mask->shape()) : q;
        const Operand output = tiles_for(plan, result, joined(batch, {rows.back(), value.spec().width()}));

        // A positive scale changes no maximum, so with no mask to add it can wait for the exponential.
        const double factor = scale.value_or(1 / std::sqrt(query.spec().width()));
        const bool scales_scores = attn_mask || factor < smallest_late_scale;
        const AttentionKernels::Params params{.q = stack_map(name, plan, q, batch),
                                              .k = stack_map(name, plan, k, batch),
                                              .v = stack_map(name, plan, v, batch),
                                              .mask = of_any_width(stack_map(name, plan, mask, batch)),
                                              .output = plan.map(output),
                                              .block = {},
                                              .masked = {},
                                              .edged = {},
                                              .mask_block = {},
                                              .team = 1,
                                              .mask_kind = mask_kind(keys),
                                              .causal = is_causal,
                                              .scales_scores = scales_scores,
                                              .fidelity = fidelity_of(name, fidelity, plan.chip().matmul_fidelity())};
        AttentionPlan::Arguments arguments{};
        arguments.q = stack_of(q, rows.back());
        arguments.k = stack_of(k, keys);
        arguments.v = stack_of(v, keys);
        arguments.mask = stack_of(mask, mask.spec().height());
        arguments.mask.width = std::min(mask.spec().width(), keys);
        arguments.output = output.address();
        arguments.scale = static_cast<float>(factor);
        arguments.to_base_2 = static_cast<float>((scales_scores ? 1 : factor) * std::numbers::log2e);
        const bool decodes = !is_causal && query.spec().height() <= tile_side;
        plan.add(
            AttentionPlan(name, plan, params, arguments, attn_mask.has_value(), decodes, count_of(batch)).program());
        deliver(plan, output, result);
        for (int back = 3; back <= std::ssize(result.shape()); ++back) {
            plan.may_split(-back, {query, key, value, attn_mask, result});
        }
        if (!is_causal) {
            plan.may_split(-2, {query, attn_mask, result});
        }
        plan.may_split(-1, {value, result});
    }

private:
    /// Below it, a hidden score times the scale might not be far enough below the others.
    static constexpr double smallest_late_scale = 1e-20;

    static std::uint32_t heads_of(const Operand& tensor) {
        return tensor.shape().size() < 3 ? 1 : tensor.shape()[tensor.shape().size() - 3];
    }

    std::string shapes() const {
        return "query " + shape_text(query.shape()) + ", key " + shape_text(key.shape()) + " and value " +
               shape_text(value.shape());
    }

    void check_tensors() const {
        require_floats(name, "query", query);
        require_floats(name, "key", key);
        require_floats(name, "value", value);
        require(std::min({query.shape().size(), key.shape().size(), value.shape().size()}) >= 2, name,
                " needs tensors of at least two dimensions, and got ", shapes());
        require(query.spec().width() == key.spec().width(), name, " got ", shapes(), ": a query has ",
                query.spec().width(), " elements, and a key ", key.spec().width());
        require(key.spec().height() == value.spec().height(), name, " got ", shapes(), ": there are ",
                key.spec().height(), " keys and ", value.spec().height(), " values");
        require(std::abs(scale.value_or(1)) <= std::numeric_limits<float>::max() / 2, name,
                " needs a finite scale, not ", scale.value_or(1));
        require(dropout_p == 0, name, " has no dropout, so dropout_p must be 0, not ", dropout_p);
    }

    Shape common_batch() const {
        using namespace ops::products;
        std::optional<Shape> batch = batch_of(query.shape());
        for (const Operand* tensor : {&key, &value}) {
            Shape own = batch_of(tensor->shape());
            const bool divides = heads_of(query) % heads_of(*tensor) == 0;
            require(divides || !enable_gqa, name, " got ", shapes(), ": ", heads_of(*tensor),
                    " heads do not divide the ", heads_of(query), " of the query");
            if (enable_gqa && !own.empty()) {
                own.back() = heads_of(query);
            }
            batch = broadcast_shapes(*batch, own);
            require(batch.has_value(), name, " got ", shapes(), ", whose batches and heads do not broadcast",
                    divides && heads_of(query) != heads_of(*tensor) && !enable_gqa
                        ? ". For grouped heads, set enable_gqa"
                        : "");
        }
        return *batch;
    }

    std::uint32_t count_keys() const {
        const std::int64_t held = key.spec().height();
        const std::int64_t count = key_count.value_or(held);
        require(count >= 1 && count <= held, name, " needs a key_count from 1 to the ", held, " keys, not ", count);
        return static_cast<std::uint32_t>(count);
    }

    /// With a `key_count`, the mask may also be as wide as all the keys.
    void check_mask(const Shape& scores) const {
        if (attn_mask) {
            require(format_of(attn_mask->spec().dtype).is_float, name,
                    " adds attn_mask to the scores, so on a device it ", "must hold floating-point numbers, not ",
                    name_of(attn_mask->spec().dtype));
            Shape shape = attn_mask->shape();
            if (attn_mask->spec().width() == key.spec().height() && !shape.empty()) {
                shape.back() = scores.back();
            }
            require(broadcast_shapes(shape, scores) == scores, name,
                    " needs an attn_mask that broadcasts to the scores' shape ", shape_text(scores), ", not ",
                    shape_text(attn_mask->shape()));
        }
    }

    Broadcast mask_kind(std::uint32_t keys) const {
        const bool has_rows = attn_mask && attn_mask->spec().height() > 1;
        const bool has_columns = !attn_mask || attn_mask->spec().width() >= keys;
        return has_columns ? (has_rows ? NONE : ROW) : (has_rows ? COL : SCALAR);
    }

    /// In decoding, the queries of the heads that share their keys become the rows of one tile. That reads the keys
    /// and multiplies by them once, and not once for each head.
    std::uint32_t heads_to_a_tile() const {
        const std::uint32_t shared = std::max(heads_of(key), heads_of(value));
        const std::uint32_t group = heads_of(query) / shared;
        const bool alike = !is_causal && shared % std::min(heads_of(key), heads_of(value)) == 0 &&
                           (!attn_mask || (attn_mask->spec().height() == 1 && heads_of(*attn_mask) == 1));
        return alike && group > 1 && query.spec().height() < tile_side ? group : 1;
    }

    /// A mask grows with each token, and the kernels take its width at run time.
    static ops::products::StackMap of_any_width(ops::products::StackMap map) {
        map.width = 0;
        map.columns = map.is_interleaved() ? 0 : map.columns;
        return map;
    }
};

inline Tensor scaled_dot_product_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                                           const std::optional<Tensor>& attn_mask = {}, bool is_causal = false,
                                           std::optional<double> scale = {}, bool enable_gqa = false,
                                           const RunOptions& options = {}) {
    return run(ScaledDotProductAttention{query, key, value, attn_mask, is_causal, scale, enable_gqa}, options);
}

}  // namespace sluice
