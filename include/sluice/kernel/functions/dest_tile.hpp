// A tile while it is in DEST, and the vector functions that change it there.
#pragma once

#include <sluice/kernel/functions/built_in.hpp>
#include <sluice/kernel/functions/forms.hpp>
#include <sluice/kernel/functions/number.hpp>
#include <sluice/kernel/repeat.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// A tile in DEST, the register file that holds results before they are packed. Each method changes the tile in place,
/// element by element, and returns it, so calls chain. In a post-op, one `DestTile` may stand for a whole chunk.
/// Buffers: no method touches one.
/// Cost: a method is one vector function: one init a call, and one run on the vector unit a tile. `clamp` is two.
/// Example: copy(cb.x, cb.out, shape, [](auto x) { x.add(1e-6F).rsqrt(); });
template <class Core>
class DestTile {
public:
    constexpr DestTile(Core core, std::uint32_t slot, std::uint32_t count = 1)
        : core_(core), slot_(slot), count_(count) {}

    // NOLINTNEXTLINE(google-explicit-constructor): as an operand of another tile's function
    SLUICE_INLINE constexpr operator detail::Slot() const { return {slot_}; }

    /// The same tile, for when only its column 0 counts, or each row holds one value. The usual functions of a row's
    /// statistic then compute a quarter of the tile. Other columns become unspecified, unless they were equal. The
    /// post-op of a reduce along rows does not need it.
    SLUICE_INLINE constexpr auto per_row() const {
        return DestTile<detail::PartEngine<Core, detail::Part::each_row>>({core_}, slot_, count_);
    }

    // Functions of the tile alone. The root of a negative number is unspecified. `gelu` is the exact form, with `erf`.
    SLUICE_INLINE constexpr DestTile exp() const { return apply(functions::Exp{}); }
    SLUICE_INLINE constexpr DestTile log() const { return apply(functions::Log{}); }
    SLUICE_INLINE constexpr DestTile reciprocal() const { return apply(functions::Reciprocal{}); }
    SLUICE_INLINE constexpr DestTile sqrt() const { return apply(functions::Sqrt{}); }
    SLUICE_INLINE constexpr DestTile rsqrt() const { return apply(functions::Rsqrt{}); }
    SLUICE_INLINE constexpr DestTile abs() const { return apply(functions::Abs{}); }
    SLUICE_INLINE constexpr DestTile square() const { return apply(functions::Square{}); }
    SLUICE_INLINE constexpr DestTile gelu() const { return apply(functions::Gelu{}); }
    SLUICE_INLINE constexpr DestTile silu() const { return apply(functions::Silu{}); }
    SLUICE_INLINE constexpr DestTile sigmoid() const { return apply(functions::Sigmoid{}); }
    SLUICE_INLINE constexpr DestTile tanh() const { return apply(functions::Tanh{}); }
    SLUICE_INLINE constexpr DestTile erf() const { return apply(functions::Erf{}); }
    SLUICE_INLINE constexpr DestTile relu() const { return max(0.0F); }
    SLUICE_INLINE constexpr DestTile neg() const { return mul(-1.0F); }

    // With a number. A comparison gives one where it holds, and zero elsewhere.
    SLUICE_INLINE constexpr DestTile add(Number n) const { return apply(functions::AddNumber{}, n); }
    SLUICE_INLINE constexpr DestTile mul(Number n) const { return apply(functions::MulNumber{}, n); }
    SLUICE_INLINE constexpr DestTile max(Number n) const { return apply(functions::MaxNumber{}, n); }
    SLUICE_INLINE constexpr DestTile min(Number n) const { return apply(functions::MinNumber{}, n); }
    SLUICE_INLINE constexpr DestTile lt(Number n) const { return apply(functions::LtNumber{}, n); }
    SLUICE_INLINE constexpr DestTile le(Number n) const { return apply(functions::LeNumber{}, n); }
    SLUICE_INLINE constexpr DestTile gt(Number n) const { return apply(functions::GtNumber{}, n); }
    SLUICE_INLINE constexpr DestTile ge(Number n) const { return apply(functions::GeNumber{}, n); }
    SLUICE_INLINE constexpr DestTile eq(Number n) const { return apply(functions::EqNumber{}, n); }
    SLUICE_INLINE constexpr DestTile ne(Number n) const { return apply(functions::NeNumber{}, n); }
    SLUICE_INLINE constexpr DestTile fill(Number n) const { return apply(functions::Fill{}, n); }
    SLUICE_INLINE constexpr DestTile clamp(Number low, Number high) const { return max(low).min(high); }

    /// Computes `2^(n * x)`, within 0.5% in a float32 DEST and at under half the cost of `exp`. `n * x` must stay below
    /// 127. For `exp(s * x)`, pass `s * log2(e)`.
    SLUICE_INLINE constexpr DestTile fast_exp2(Number n) const { return apply(functions::FastExp2{}, n); }

    /// Multiplies by `1 / divisor`. For a divisor that comes at run time, pass its reciprocal from the host to `mul`.
    SLUICE_INLINE constexpr DestTile div(float divisor) const { return mul(1 / divisor); }

    /// Raises each element to `exponent`. A whole exponent from 0 to 1024 is done by multiplication, and takes any
    /// base. Other exponents need a positive base.
    SLUICE_INLINE constexpr DestTile power(float exponent) const {
        const auto whole = static_cast<std::uint32_t>(exponent >= 0 && exponent <= 1024 ? exponent : 0);
        return static_cast<float>(whole) == exponent ? apply(functions::WholePower{}, Number::from_bits(whole))
                                                     : apply(functions::Power{}, exponent);
    }

    // With another tile of DEST, in DEST's own precision.
    SLUICE_INLINE constexpr DestTile add(detail::Slot other) const { return apply(functions::Add{}, other); }
    SLUICE_INLINE constexpr DestTile sub(detail::Slot other) const { return apply(functions::Sub{}, other); }
    SLUICE_INLINE constexpr DestTile mul(detail::Slot other) const { return apply(functions::Mul{}, other); }
    SLUICE_INLINE constexpr DestTile div(detail::Slot other) const { return apply(functions::Div{}, other); }
    SLUICE_INLINE constexpr DestTile max(detail::Slot other) const { return apply(functions::Max{}, other); }
    SLUICE_INLINE constexpr DestTile min(detail::Slot other) const { return apply(functions::Min{}, other); }
    SLUICE_INLINE constexpr DestTile lt(detail::Slot other) const { return apply(functions::Lt{}, other); }
    SLUICE_INLINE constexpr DestTile le(detail::Slot other) const { return apply(functions::Le{}, other); }
    SLUICE_INLINE constexpr DestTile gt(detail::Slot other) const { return apply(functions::Gt{}, other); }
    SLUICE_INLINE constexpr DestTile ge(detail::Slot other) const { return apply(functions::Ge{}, other); }
    SLUICE_INLINE constexpr DestTile eq(detail::Slot other) const { return apply(functions::Eq{}, other); }
    SLUICE_INLINE constexpr DestTile ne(detail::Slot other) const { return apply(functions::Ne{}, other); }

    /// Becomes `if_true` where it is not zero, and `if_false` where it is.
    SLUICE_INLINE constexpr DestTile where(detail::Slot if_true, detail::Slot if_false) const {
        return apply(functions::Where{}, if_true, if_false);
    }

    /// Encodes a float32 tile so that it loses nothing on its way through a float32 buffer that is not `.exact()`.
    /// Loading from such a buffer cuts off the low 13 bits, so this moves them to where they are spared. Each row must
    /// hold one value in all its columns, as `exact::reduce_rows` leaves it.
    /// Example: x.div(100.0F).split();
    SLUICE_INLINE constexpr DestTile split() const { return apply(functions::Split{}); }
    /// Undoes `split` after `load_exact`, and so restores every bit.
    SLUICE_INLINE constexpr DestTile join() const { return apply(functions::Join{}); }

    /// Applies a vector function to this tile. `operands` are its further tiles and then its numbers. See
    /// `SLUICE_FUNCTION`.
    /// Example: x.apply(functions::MaxNumber{}, 0.5F);
    template <class Function, class... Operands, std::enable_if_t<detail::is_vector_function<Function>, int> = 0>
    SLUICE_INLINE constexpr DestTile apply(Function /*function*/, const Operands&... operands) const {
        constexpr std::uint32_t tiles = (1U + ... + (std::is_convertible_v<Operands, detail::Slot> ? 1U : 0U));
        static_assert(tiles == Function::arity && 1 + sizeof...(Operands) == tiles + Function::numbers,
                      "sluice: this vector function takes other counts of tiles and numbers: see its SLUICE_FUNCTION");
        using Forms = detail::Broadcasting<Function>;
        if constexpr (Forms::exists) {
            const detail::Slot other{operand(operands)...};
            if (other.index > slot_ && (other.is_row || other.step == 0)) {
                return other.is_row ? run<typename Forms::Row>(other) : run<typename Forms::Column>(other);
            }
        }
        (spread(operand(operands)), ...);
        return run<Function>(operand(operands)...);
    }

    /// Calls `raw(index)` with each tile's slot in DEST, for tt-metal's own calls on the vector unit. `raw` makes its
    /// own init. In an op's header, wrap the calls in `SLUICE_ON_COMPUTE`.
    /// Example: x.apply([]([[maybe_unused]] auto index) { SLUICE_ON_COMPUTE(gelu_tile_init(); gelu_tile(index);) });
    template <class Raw, std::enable_if_t<!detail::is_vector_function<Raw>, int> = 0>
    SLUICE_INLINE constexpr DestTile apply(const Raw& raw) const {
        core_.raw_function(slot_, count_, raw);
        return *this;
    }

private:
    template <class Function, class... Operands>
    SLUICE_INLINE constexpr DestTile run(Operands... operands) const {
        detail::run_function<Function>(core_, slot_, count_, operands...);
        return *this;
    }

    SLUICE_INLINE constexpr void spread(detail::Slot other) const {
        if (other.is_row) {
            DestTile(core_, other.index, count_).template run<functions::SpreadRow>();
        }
    }
    SLUICE_INLINE static constexpr void spread(Number /*number*/) {}

    SLUICE_INLINE static constexpr detail::Slot operand(detail::Slot tile) { return tile; }
    SLUICE_INLINE static constexpr Number operand(Number number) { return number; }

    Core core_;
    std::uint32_t slot_;
    std::uint32_t count_;
};

}  // namespace sluice
