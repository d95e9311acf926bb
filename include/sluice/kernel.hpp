// All that a kernel calls. It is C++17, and needs nothing but tt-metal's kernel headers.
#pragma once

#include <sluice/kernel/declare.hpp>
#include <sluice/kernel/dest.hpp>
#include <sluice/kernel/eltwise.hpp>
#include <sluice/kernel/matmul.hpp>
#include <sluice/kernel/names.hpp>
#include <sluice/kernel/noc.hpp>
#include <sluice/kernel/pages.hpp>
#include <sluice/kernel/reduce.hpp>
#include <sluice/kernel/repeat.hpp>
#include <sluice/kernel/scaler.hpp>
#include <sluice/kernel/squares.hpp>
#include <sluice/kernel/tensor_accessor.hpp>
#include <sluice/kernel/tilize.hpp>
#include <sluice/kernel/transfer.hpp>
#include <sluice/kernel/transfer_tiles.hpp>
