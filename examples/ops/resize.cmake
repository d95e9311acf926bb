# The ops that resample images and volumes.
