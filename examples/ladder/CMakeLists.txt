# The steps of docs/writing-an-op.md. Each is built on request: ./dev run scale_rows
foreach(step "1_copy copy_tiles Copy" "2_scaled_exp scaled_exp ScaledExp" "3_add_bias add_bias AddBias"
             "4_subtract_max subtract_max SubtractMax" "5_scale_rows scale_rows ScaleRows"
             "6_grid_matmul grid_matmul GridMatmul")
  separate_arguments(step)
  list(POP_FRONT step folder name op)
  sluice_add_op_program(${name} ladder::${op} ${folder}/op.hpp)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
  target_compile_options(${name} PRIVATE -O0)
endforeach()
