# One program for each op.
add_custom_target(examples)

# The program is named after the op's `name`. <header> is under include/sluice/ops.
function(sluice_add_example name op header)
  sluice_add_op_program(${name} sluice::${op} sluice/ops/${header})
  # It only plans the call. Optimising it would double the time to build and gain nothing.
  target_compile_options(${name} PRIVATE -O0)
  add_dependencies(examples ${name})
endfunction()

foreach(family rows layout resize windows products)
  include(ops/${family}.cmake)
endforeach()

# The ops on the patterns, with which docs/writing-an-op.md starts. Each is built on request: ./dev run l2_normalize
foreach(example "swiglu Swiglu" "l2_normalize L2Normalize" "add_rms_norm AddRmsNorm")
  separate_arguments(example)
  list(POP_FRONT example name op)
  sluice_add_op_program(${name} ${op} ${name}/${name}.hpp)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(${name} PRIVATE -O0)
endforeach()
add_subdirectory(ladder)
