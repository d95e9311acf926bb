# The ops that multiply matrices.
sluice_add_example(matmul Matmul products/matmul.hpp)
sluice_add_example(linear Linear products/linear.hpp)
sluice_add_example(scaled_dot_product_attention ScaledDotProductAttention products/attention.hpp)
