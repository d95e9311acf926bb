// The one way to use Sluice's kernel names without `sluice::`.
#pragma once

/// Write it inside a namespace of your own or a function, never at global scope. tt-metal puts some of these names in
/// the global scope, so `using namespace sluice` alone leaves them ambiguous. The declarations hide tt-metal's.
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
    using ::sluice::Dest;           \
    using ::sluice::wait
