// All that a kernel calls. It is C++17, and needs nothing but tt-metal's kernel headers.
#pragma once

#include <sluice/kernel/buffers/counts.hpp>
#include <sluice/kernel/buffers/declare.hpp>
#include <sluice/kernel/buffers/pages.hpp>
#include <sluice/kernel/buffers/ranges.hpp>
#include <sluice/kernel/channels/exchange.hpp>
#include <sluice/kernel/compute/dest.hpp>
#include <sluice/kernel/compute/eltwise.hpp>
#include <sluice/kernel/compute/exact.hpp>
#include <sluice/kernel/compute/fold.hpp>
#include <sluice/kernel/compute/matmul.hpp>
#include <sluice/kernel/compute/reduce.hpp>
#include <sluice/kernel/compute/squares.hpp>
#include <sluice/kernel/compute/tilize.hpp>
#include <sluice/kernel/compute/transpose.hpp>
#include <sluice/kernel/movement/blocks.hpp>
#include <sluice/kernel/movement/mask.hpp>
#include <sluice/kernel/movement/noc.hpp>
#include <sluice/kernel/movement/scaler.hpp>
#include <sluice/kernel/movement/tensor_accessor.hpp>
#include <sluice/kernel/movement/transfer.hpp>
#include <sluice/kernel/movement/transfer_tiles.hpp>
#include <sluice/kernel/names.hpp>
#include <sluice/kernel/repeat.hpp>
#include <sluice/kernel/values.hpp>
