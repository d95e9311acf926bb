# The ops that work along each row of a tensor.
sluice_add_example(centralize_w CentralizeW rows/centralize_w.hpp)
