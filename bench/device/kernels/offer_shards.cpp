// A reader for CBs 0 and 1 when they lie on shards: it pushes all their pages at once, so no one waits.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    cb_push_back(0, get_arg_val<uint32_t>(0));
    if (const uint32_t pages = get_arg_val<uint32_t>(1)) {
        cb_push_back(1, pages);
    }
}
