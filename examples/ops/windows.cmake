# The sliding-window ops: pooling and convolution.
