/* The GPU modules of select, partition, unique and run-length encoding. A tile holds its shared
 * memory for as long as its chain of instructions takes, so the usual calls have *plain* modules,
 * whose keys and values all have one known width. See arguments.h. */
#include "ops/select/gpu/listing.h"
#include "ops/select/gpu/packing.h"

LF_KERNEL(compact, LF_BLOCK, lf_compact_arguments) {
    if (arguments.cleared > 0)
        clear_board(&arguments);
    else if (PACKS)
        compact_by_packing(&arguments);
    else
        compact_by_list(&arguments);
}
