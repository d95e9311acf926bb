// The plan of every pattern: it checks the tensors, shares the work among cores, and fits the blocks to L1.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/layout/transfer.hpp>
#include <sluice/patterns/broadcast.hpp>
#include <sluice/patterns/row_movement.hpp>
#include <sluice/patterns/spread.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace sluice::patterns {

using integers::ceil_div;
using integers::round_up;

struct Input {
    Operand tensor;
    bool is_weight = false;  ///< It is one row, which sets neither the shape nor the format of the results.
};

struct Output {
    Extent extent = Extent::full;
    std::optional<Operand> place{};  ///< Where it goes, if it is no new result of the op.
    bool has_safe_padding = true;    ///< The padding of its tiles is no larger than the elements beside it.
};

class RowPlan {
public:
    /// `places` are the tensors that some results go into.
    RowPlan(Plan& plan, const char* op, std::vector<Input> inputs, const std::vector<Operand>& places)
        : plan_(plan),
          op_(op),
          inputs_(std::move(inputs)),
          shape_(common_shape()),
          broadcasting_(shape_, tensors_with_rows(places)) {
        require(inputs_.size() <= max_inputs, op, " has ", inputs_.size(), " tensors, and a pattern takes ",
                max_inputs);
        p_.width = size_at(shape_, 0);
        broadcasting_.describe(op, p_);
        std::size_t with_rows = 0;
        for (const Input& input : inputs_) {
            End& end = p_.inputs.at[p_.inputs.count++];
            end.extent =
                input.tensor.spec().width() == p_.width || is_folded(input) ? Extent::per_column : Extent::scalar;
            end.is_vector = is_one_row(input) && end.extent == Extent::per_column;
            if (!is_one_row(input)) {
                end.extent = end.extent | (broadcasting_.has_rows(with_rows) ? Extent::per_row : Extent::scalar);
                broadcasting_.describe(with_rows++, end);
            }
        }
        first_output_ = with_rows;
    }

    std::uint32_t width() const { return size_at(shape_, 0); }

    /// Makes the kernels serve a whole range of widths, if the width changes from call to call and the tensors allow.
    bool serve_any_width() {
        const auto varies = [this](const Input& input) {
            return input.tensor.spec().width() == width() && plan_.varies(input.tensor, -1);
        };
        const auto has_own_cuts = [](const Input& input) {
            return input.tensor.spec().memory.is_sharded() || is_folded(input);
        };
        any_width_ = std::ranges::any_of(inputs_, varies) && std::ranges::none_of(inputs_, has_own_cuts);
        p_.width = any_width_ ? range_of(width()) : width();
        return any_width_;
    }

    Extent extent_of(std::uint32_t input) const { return p_.inputs.at[input].extent; }

    /// How the rows would be spread over cores, if the op reduces them.
    std::optional<Spread> spread() const {
        const bool own = broadcasting_.is_flat() && first().shape == shape_;
        if (auto shards = own && plan_.can_follow_shards(first()) ? spread_over_shards(first()) : std::nullopt) {
            return shards;
        }
        return follows_shards() ? std::nullopt
                                : spread_over_idle_cores(plan_.cores(), share_rows(), tiles_in(p_.width), dest_tiles);
    }

    /// Adds the results and the program, and returns the results. `fit(params)` gives the bytes of L1 that the buffers
    /// take with these blocks, or nothing if it cannot work so. `make(share)` then gives the program for the last
    /// blocks that `fit` was asked about, where `share(on)` calls `on(core, traffic)` for each core.
    template <class Fit, class Make>
    std::vector<Operand> add(const std::vector<Output>& outputs, bool reduces, const Fit& fit, const Make& make) {
        require(outputs.size() <= max_outputs, op_, " has ", outputs.size(), " results, and a pattern gives ",
                max_outputs);
        std::vector<Operand> results;
        results.reserve(outputs.size());
        for (const Output& output : outputs) {
            results.push_back(result_for(output));
        }
        if (std::ranges::any_of(results, [](const Operand& result) { return result.spec().memory.is_sharded(); })) {
            any_width_ = false;
            p_.width = width();
        }
        const bool is_whole_op = plan_.programs().empty();
        std::vector<std::optional<Operand>> tensors(results.begin(), results.end());
        std::vector<Operand> written;
        for (const Output& output : outputs) {
            const Operand& result = results[written.size()];
            // Where 16 elements share an exponent, large padding would cost its neighbours their digits.
            const bool spoils = format_of(result.spec().dtype).shares_exponent && result.spec().width() % 16 != 0 &&
                                !output.has_safe_padding;
            written.push_back(spoils ? plan_.scratch({result.shape(), DataType::bfloat16, Layout::tile})
                                     : reachable(result));
            End& end = p_.outputs.at[p_.outputs.count++] = {map_of(written.back(), output.extent), output.extent};
            broadcasting_.describe(first_output_, end);
            traffic_.outputs[written.size() - 1] = written.back().address();
        }
        for (std::size_t i = 0; i < inputs_.size(); ++i) {
            tensors.emplace_back(inputs_[i].tensor);
            const Operand source = reachable(inputs_[i].tensor);
            copy_if_apart(std::exchange(inputs_[i].tensor, source), source);
            p_.inputs.at[i].map = is_folded(inputs_[i]) ? folded_map(source) : map_of(source, p_.inputs.at[i].extent);
            traffic_.inputs[i] = source.address();
        }
        traffic_.width = width();
        p_.reduces = reduces;
        choose_blocks(fit);
        plan_.add(make([this](const auto& on) { this->share(on); }));
        for (std::size_t i = 0; i < results.size(); ++i) {
            copy_if_apart(written[i], results[i]);
        }
        for (int back = reduces ? 2 : 1; is_whole_op && back <= std::ssize(shape_); ++back) {
            plan_.may_split(-back, tensors);
        }
        return results;
    }

private:
    static constexpr std::uint32_t dest_tiles = ComputeConfig{.fp32_dest = true}.dest_tiles();
    static constexpr std::uint32_t enough_tiles = 32;  // for a helper's set-up to cost little beside its work

    const TensorSpec& first() const { return inputs_.at(0).tensor.spec(); }

    /// A weight in TT-NN's form of [1, 1, W / 32, 32], whose rows follow each other.
    static bool is_folded(const Input& input) { return input.is_weight && input.tensor.spec().rows() > 1; }

    TensorMap folded_map(const Operand& weight) const {
        TensorMap map = plan_.map(weight);
        map.width = width();
        map.columns = weight.spec().height();
        return map;
    }

    TensorMap map_of(const Operand& tensor, Extent extent) const {
        return any_width_ && has_columns(extent) ? plan_.map(tensor).up_to(p_.width) : plan_.map(tensor);
    }

    Shape common_shape() const {
        Shape shape;
        for (const Input& input : inputs_) {
            const std::optional<Shape> both = input.is_weight ? shape : broadcast_shapes(shape, input.tensor.shape());
            require(both.has_value(), op_, " cannot broadcast the shapes ", shape_text(shape), " and ",
                    shape_text(input.tensor.shape()));
            shape = *both;
        }
        return shape;
    }

    bool is_one_row(const Input& input) const {
        return input.is_weight || (input.tensor.spec().rows() == 1 && TensorSpec{shape_}.rows() > 1);
    }

    std::vector<TensorSpec> tensors_with_rows(const std::vector<Operand>& places) const {
        std::vector<TensorSpec> tensors;
        for (const Input& input : inputs_) {
            if (!is_one_row(input)) {
                tensors.push_back(input.tensor.spec());
            }
        }
        tensors.push_back({.shape = shape_, .layout = first().layout});
        for (const Operand& place : places) {
            tensors.push_back({.shape = shape_, .layout = place.spec().layout});
        }
        return tensors;
    }

    Operand result_for(const Output& output) {
        Shape shape = shape_;
        if (!has_columns(output.extent)) {
            shape.back() = 1;
        }
        if (output.place) {
            require(output.place->shape() == shape, op_, " cannot write a result of shape ", shape_text(shape),
                    " into a tensor of shape ", shape_text(output.place->shape()));
            return output.place->index() < plan_.inputs() ? plan_.output_in_place(*output.place) : *output.place;
        }
        // As in PyTorch, float32 wins over a narrower format, unless that tensor has no dimensions.
        const bool wide = std::ranges::any_of(inputs_, [](const Input& input) {
            return !input.is_weight && input.tensor.spec().dtype == DataType::float32 && !input.tensor.shape().empty();
        });
        return plan_.output(shape, wide ? DataType::float32 : first().dtype, first().layout);
    }

    /// `tensor`, or a stand-in in DRAM if shards cut its rows where the NoC cannot join them.
    Operand reachable(const Operand& tensor) {
        return plan_.map(tensor).has_aligned_cuts() ? tensor : plan_.scratch({tensor.shape(), tensor.spec().dtype});
    }

    void copy_if_apart(const Operand& from, const Operand& to) {
        if (from.index() != to.index()) {
            add_transfer(plan_, from, to);
        }
    }

    /// What `Work` counts rows in: how many make a row of tiles, and how many there are.
    std::uint32_t rows_in_tile() const {
        return broadcasting_.is_flat() && first().layout == Layout::row_major ? tile_side : 1;
    }
    std::uint32_t all_rows() const {
        return broadcasting_.is_flat() ? TensorSpec{shape_, first().dtype, first().layout}.paging().rows
                                       : broadcasting_.bands();
    }

    /// A shard of whole rows is its own core's work.
    bool follows_shards() const {
        return broadcasting_.is_flat() && first().memory.placement == Placement::height && !is_one_row(inputs_[0]) &&
               plan_.can_follow_shards(first());
    }

    /// Each core's rows: its own shard, or an even share of the rows of tiles.
    std::vector<Share> share_rows() const {
        if (follows_shards()) {
            const auto shards = shard_shares(first());
            return {shards.begin(), shards.end()};
        }
        std::vector<Share> shares = split_work_to_cores(plan_.cores(), ceil_div(all_rows(), rows_in_tile())).shares;
        for (Share& share : shares) {
            share.first *= rows_in_tile();
            share.count = std::min(share.count * rows_in_tile(), all_rows() - share.first);
        }
        return shares;
    }

    template <class On>
    void share(const On& on) {
        if (p_.spreads()) {
            const std::vector<Share> shares = spread().value().shares;
            for (std::uint32_t i = 0; i < shares.size(); ++i) {
                traffic_.work = {.first_row = shares[i].first,
                                 .rows = shares[i].count,
                                 .first_pass = i % p_.across,
                                 .passes = ceil_div(shares[i].count, rows_in_tile())};
                on(shares[i].core, traffic_);
            }
            return;
        }
        if (p_.across > 1 && !follows_shards()) {
            for (const Share& share :
                 split_work_to_cores(plan_.cores(), ceil_div(all_rows(), rows_in_tile()) * p_.across).shares) {
                traffic_.work = {.first_row = 0U, .rows = all_rows(), .first_pass = share.first, .passes = share.count};
                on(share.core, traffic_);
            }
            return;
        }
        for (const Share& share : share_rows()) {
            traffic_.work = {.first_row = share.first,
                             .rows = share.count,
                             .first_pass = 0U,
                             .passes = ceil_div(share.count, p_.rows * rows_in_tile()) * p_.across};
            on(share.core, traffic_);
        }
    }

    RowParams with_blocks(std::uint32_t rows, std::uint32_t cols, bool streams) const {
        RowParams p = p_;
        p.rows = rows;
        p.cols = cols;
        (p.reduces ? p.blocks : p.across) = ceil_div(tiles_in(p.width), cols);
        p.streams = streams && p.reduces;
        return p;
    }

    /// A core's part of a spread row is one block, or is gathered.
    std::vector<RowParams> spread_blockings() const {
        const std::optional<Spread> teams = p_.reduces ? spread() : std::nullopt;
        std::vector<RowParams> ways;
        for (std::uint32_t cols = teams ? teams->tiles : 0; cols != 0; --cols) {
            if (cols == teams->tiles || (cols <= enough_tiles && cols % dest_tiles == 0 && teams->tiles % cols == 0)) {
                RowParams& way = ways.emplace_back(p_);
                way.cols = cols;
                way.blocks = teams->tiles / cols;
                way.across = teams->parts;
            }
        }
        return ways;
    }

    /// The ways to cut rows into blocks, fastest first.
    std::vector<RowParams> blockings() const {
        const std::uint32_t width = tiles_in(p_.width);
        const std::vector<Share> shares = share_rows();
        const std::uint32_t tile_rows = ceil_div(shares.front().count, rows_in_tile());
        std::vector<RowParams> ways = spread_blockings();
        // A last pass that is not full does the work of a full one.
        for (const std::uint32_t rows : {4U, 2U}) {
            if (broadcasting_.is_flat() && rows * width <= enough_tiles &&
                (tile_rows % rows == 0 || tile_rows > 4 * rows)) {
                ways.push_back(with_blocks(rows, width, false));
            }
        }
        // With no reduction, cores that have no rows of their own take parts of the others'.
        const auto parts = static_cast<std::uint32_t>(follows_shards() ? 1 : plan_.cores().size() / shares.size());
        const std::uint32_t widest =
            p_.reduces ? width : std::min(enough_tiles, round_up(ceil_div(width, parts), dest_tiles));
        // The packer untilizes in equal steps, so a wide row is padded until they fill DEST.
        if (width <= widest) {
            ways.push_back(with_blocks(1, width > enough_tiles / 2 ? round_up(width, dest_tiles) : width, false));
        }
        for (const bool streams : {false, true}) {
            for (std::uint32_t cols = enough_tiles; cols >= dest_tiles; cols /= 2) {
                // A streamed block's sum is cut to TF32, which leaves that of equal values whole only for a power of
                // two.
                if (cols < width && cols <= widest) {
                    const std::uint32_t even = round_up(ceil_div(width, ceil_div(width, cols)), dest_tiles);
                    ways.push_back(with_blocks(1, streams ? cols : even, streams));
                    if (cols == enough_tiles && ways.back().gathers()) {
                        ways.push_back(ways.back());
                        ways[ways.size() - 2].vector_depth = ways.back().blocks;
                    }
                }
            }
        }
        ways.push_back(with_blocks(1, std::min(width, dest_tiles), width > dest_tiles));
        ways.back().depth = ways.back().vector_depth = 1;
        return ways;
    }

    template <class Fit>
    void choose_blocks(const Fit& fit) {
        std::optional<std::uint64_t> bytes;
        for (const RowParams& way : blockings()) {
            bytes = fit(way);
            if (bytes && *bytes <= plan_.free_l1()) {
                p_ = way;
                return;
            }
        }
        require(false, op_, " needs ", bytes.value(), " bytes of each core's L1, and tensors leave ", plan_.free_l1());
    }

    Plan& plan_;
    const char* op_;
    std::vector<Input> inputs_;
    Shape shape_;
    Broadcasting broadcasting_;
    std::size_t first_output_ = 0;  ///< Its place among the tensors of `broadcasting_`.
    bool any_width_ = false;
    RowParams p_;
    Traffic::Arguments<Argument> traffic_{};
};

}  // namespace sluice::patterns
