# The ops that work along each row of a tensor.
sluice_add_example(centralize_w CentralizeW rows/centralize_w.hpp)
sluice_add_example(row_variance RowVariance rows/row_variance.hpp)
sluice_add_example(layer_norm LayerNorm rows/layer_norm.hpp)
sluice_add_example(rms_norm RmsNorm rows/rms_norm.hpp)
sluice_add_example(softmax Softmax rows/softmax.hpp)
