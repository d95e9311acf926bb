// An expression as the list of helper calls that computes it. schedule.hpp makes it, and expression_kernels.hpp runs
// it.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/row_params.hpp>

#include <cstdint>

namespace sluice::patterns {

inline constexpr std::uint32_t max_numbers = 16;
inline constexpr std::uint32_t max_arity = 4;  // the tiles that a float32 DEST holds
inline constexpr std::uint32_t minus_infinity = 0xff800000;

/// What a step does with the tiles of an operand.
enum class Taking : std::uint8_t { keeps, consumes, streams };

struct Use {
    std::uint8_t buffer = no_buffer;  ///< With none, the operand is a number.
    Extent extent = Extent::full;
    Taking taking = Taking::keeps;
    std::uint8_t number = 0;
};

/// A vector function: its place among the kernels' template arguments, and that of its first number.
struct Call {
    std::uint8_t function = 0;
    std::uint8_t number = 0;
};

/// One piece of a formula. In exact precision, a step's formula takes the place of its operands.
struct Term {
    /// As `exact::Registers` has them. A function takes its further tiles from the registers after its own.
    enum class Kind : std::uint8_t { load, operand, apply };

    Kind kind = Kind::load;
    std::uint8_t source = 0;  ///< A buffer, or a place among the calls.
    std::uint8_t slot = 0;    ///< The register.
    Extent extent = Extent::full;
    Broadcast broadcast = NONE;
    bool is_split = false;
};

struct Step {
    enum class Kind : std::uint8_t {
        tilize,
        wait,
        pop,
        copy,
        square,
        add,
        sub,
        mul,
        in_dest,  ///< Loads each operand to DEST, tile by tile. The first call takes them all, if there are several.
        start_sum,
        start_max,
        sum,
        sum_of_squares,
        max
    };

    Kind kind = Kind::copy;
    Extent extent = Extent::full;  ///< Of the tiles that it works on.
    bool whole_row = false;        ///< It works on all that compute holds, and not on one block.
    Broadcast broadcast = NONE;
    std::uint8_t operands = 0;
    std::uint8_t out = no_buffer;
    bool packs_sticks = false;
    std::uint8_t total = no_buffer;  ///< For a sum over sweeps.
    std::uint8_t first_call = 0;     ///< The calls from here up to `last_call` are its post-op.
    std::uint8_t last_call = 0;
    std::uint8_t first_term = 0;
    std::uint8_t last_term = 0;
    Use in[max_arity] = {};
};

/// Steps that run once in a pass, or once for each block.
struct Phase {
    enum class Kind : std::uint8_t { once, each_block, reduces_blocks };

    Kind kind = Kind::once;
    std::uint8_t first_step = 0;
    std::uint8_t last_step = 0;
    std::uint8_t spare = 0;
};

struct Schedule {
    RowParams frame;
    Few<Buffer, 24> buffers{};
    Few<Step, 40> steps{};
    Few<Call, 48> calls{};
    Few<Term, 80> terms{};
    Few<Phase, 18> phases{};
    // Buffers that steps share.
    std::uint8_t zeros = no_buffer;
    std::uint8_t squares = no_buffer;
    std::uint8_t term = no_buffer;
    std::uint8_t cut = no_buffer;
    bool is_exact = false;
    bool has_exact_buffers = false;   ///< Float32 tiles go past the source registers.
    bool has_rough_products = false;  ///< Each has a factor that is only good to bfloat16.
    std::uint8_t spare = 0;

    constexpr std::uint32_t reductions() const {
        std::uint32_t count = 0;
        for (const Step& step : steps) {
            count += step.kind >= Step::Kind::sum ? 1 : 0;
        }
        return count;
    }

    constexpr TileShape shape_of(Extent extent, bool whole_row) const {
        return whole_row && extent == Extent::full ? frame.held() : frame.block_of(extent);
    }
    constexpr TileShape shape_of(const Step& step) const { return shape_of(step.extent, step.whole_row); }
};

}  // namespace sluice::patterns
