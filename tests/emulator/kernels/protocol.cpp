// Faulty and legal uses of CBs and the NoC, for all three processors. Run-time argument 0 chooses the case, and 1 is
// the address of 64 tiles in DRAM. A line that a report must name ends in its case's name.
#include "cases.hpp"

#ifdef COMPILE_FOR_TRISC
#include "protocol_compute.hpp"
#elif defined(COMPILE_FOR_NCRISC)
#include "protocol_reader.hpp"
#else
#include "protocol_writer.hpp"
#endif

void kernel_main() { run(static_cast<Case>(get_arg_val<uint32_t>(0))); }
