#include "backend/launch.h"
#include "core/arithmetic.h"
#include "ops/sort/gpu/short/short.h"
#include "ops/sort/gpu/short/tuning.h"

static const char *const kernel_names[] = {"sort_short"};
static lf_module module = {"sort_short_keys_u64", kernel_names};

static int64_t blocks_of(const lf_sort_plan *plan) {
    return plan->line_count * lf_divide_up(plan->along.length, LF_SHORT_KEYS);
}

/* Blocks write while others still read, so nothing may be in place. */
bool lf_short_takes(const lf_processor *processor, const lf_sort_plan *plan) {
    return !plan->segments.offsets && plan->keys != plan->sorted_keys &&
           (!plan->values || plan->values != plan->sorted_values) &&
           plan->value_size <= LF_SHORT_WIDEST && plan->along.length >= LF_SHORTEST &&
           plan->along.length <= LF_SHORT_BYTES / LF_MAXIMUM(plan->key_size, 4) &&
           blocks_of(plan) <= processor->info.units * LF_SHORT_BLOCKS;
}

lf_status lf_short_sort(lf_context *context, const lf_sort_plan *plan) {
    return lf_launch(context, &module, 0, (lf_grid){blocks_of(plan), LF_SHORT_THREADS}, plan,
                     sizeof *plan);
}
