# The ops that resample images and volumes.
sluice_add_example(upsample3d Upsample3d resize/upsample3d.hpp)
sluice_add_example(interpolate Interpolate resize/interpolate.hpp)
