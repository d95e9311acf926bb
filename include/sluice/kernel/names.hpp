// The one way to use Sluice's kernel names without `sluice::`.
#pragma once

/// Makes Sluice's kernel names usable without `sluice::`. Write it inside a namespace of your own or a function, never
/// at global scope. tt-metal puts some of the same names in the global scope, so `using namespace sluice` alone leaves
/// them ambiguous. These declarations hide tt-metal's.
#define SLUICE_USING_NAMES          \
    using namespace ::sluice;       \
    using ::sluice::SUM;            \
    using ::sluice::AVG;            \
    using ::sluice::MAX;            \
    using ::sluice::REDUCE_ROW;     \
    using ::sluice::REDUCE_COL;     \
    using ::sluice::REDUCE_SCALAR;  \
    using ::sluice::NONE;           \
    using ::sluice::ROW;            \
    using ::sluice::COL;            \
    using ::sluice::SCALAR;         \
    using ::sluice::TensorAccessor; \
    using ::sluice::TileShape;      \
    using ::sluice::Buffer;         \
    using ::sluice::Layout;         \
    using ::sluice::DataType;       \
    using ::sluice::Dest;           \
    using ::sluice::Number;         \
    using ::sluice::tilize;         \
    using ::sluice::untilize;       \
    using ::sluice::reduce;         \
    using ::sluice::add;            \
    using ::sluice::sub;            \
    using ::sluice::mul;            \
    using ::sluice::square;         \
    using ::sluice::copy;           \
    using ::sluice::matmul;         \
    using ::sluice::accumulate;     \
    using ::sluice::reserve;        \
    using ::sluice::push;           \
    using ::sluice::wait;           \
    using ::sluice::pop;            \
    using ::sluice::repeat;         \
    using ::sluice::produce;        \
    using ::sluice::consume;        \
    using ::sluice::transfer;       \
    using ::sluice::choose;         \
    using ::sluice::smaller
