# The emulator's benchmark. compare.py runs it beside the peers.
find_package(benchmark REQUIRED)
_sluice_add_cli()
add_executable(bench_emulator EXCLUDE_FROM_ALL emulator.cpp)
target_include_directories(bench_emulator PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(bench_emulator PRIVATE sluice_cli sluice::emulator benchmark::benchmark)
target_compile_options(bench_emulator PRIVATE -O0) # as in the example programs: it only plans the call
