# The ops that change a tensor's placement, layout or format.
sluice_add_example(to_layout ToLayout layout/to_layout.hpp)
sluice_add_example(to_memory_config ToMemoryConfig layout/to_memory_config.hpp)
