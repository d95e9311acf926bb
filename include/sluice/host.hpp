// All that a factory or a caller of ops needs, but for a device: see emulator/emulator.hpp and metalium/metalium.hpp.
#pragma once

#include <sluice/check/proves.hpp>
#include <sluice/host/factory.hpp>
#include <sluice/host/launch.hpp>
#include <sluice/host/op.hpp>
#include <sluice/host/sharding.hpp>
#include <sluice/host/work_split.hpp>
