// The profiler's marks, which do nothing here.
#pragma once

#define DeviceZoneScopedN(name)
