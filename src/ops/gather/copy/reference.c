/* The scalar code that defines a batched copy. */
#include "backend/context.h"
#include "ops/gather/copy/plan.h"

#include <string.h>

lf_status lf_copy_reference(lf_context *context, const lf_copy_plan *plan) {
    bool sound = true;
    for (int64_t number = 0; number < plan->ranges && !context->dry_run; number++) {
        lf_copy_range range = lf_copy_range_at(plan, number);
        bool good = lf_copy_range_is_good(plan, range);
        sound &= good;
        for (int64_t row = 0; good && plan->row_bytes > 0 && row < range.length; row++)
            memcpy(plan->output.data + (range.to + row) * plan->output.stride,
                   plan->input.data + (range.from + row) * plan->input.stride,
                   (size_t)plan->row_bytes);
    }
    return sound ? LF_OK : lf_copy_explain(plan);
}
