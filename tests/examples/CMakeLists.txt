sluice_add_op_program(echo_op Echo echo.hpp)
target_compile_options(echo_op PRIVATE -O0)
sluice_add_pytest(examples .)
