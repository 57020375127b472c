/* The references, which go an item at a time. */
#include "backend/context.h"
#include "backend/cpu/pool.h"
#include "ops/sequence/plan.h"
#include "ops/sequence/subtract.h"

#include <string.h>

/* Each item is read before its result is written, so the output may be the input. */
static void subtract_lines(void *given, int32_t) {
    const lf_difference_plan *plan = given;
    const int64_t *strides = plan->along.strides;
    uint32_t size = lf_item_size(plan->type);
    for (int64_t line = 0; line < plan->line_count; line++) {
        lf_offsets at = lf_axes_locate(&plan->lines, line);
        uint64_t neighbour = 0;
        for (int64_t step = 0; step < plan->count.capacity; step++) {
            int64_t i = plan->right ? plan->count.capacity - 1 - step : step;
            int64_t place = i - (plan->trimmed && !plan->right);
            uint64_t item =
                lf_load_bits(plan->input + at.of[LF_INPUT] + i * strides[LF_INPUT], size);
            if (step > 0 || !plan->trimmed)
                lf_store_bits(plan->output + at.of[LF_OUTPUT] + place * strides[LF_OUTPUT], size,
                              step > 0 ? lf_subtract(plan->type, item, neighbour) : item);
            neighbour = item;
        }
    }
}

lf_status lf_difference_reference(lf_context *context, const lf_difference_plan *plan) {
    if (!context->dry_run) /* the pool sets the float mode */
        lf_pool_run(1, true, subtract_lines, (void *)plan);
    return LF_OK;
}

static bool passes(const lf_find_plan *plan, int64_t index) {
    if (plan->bits)
        return lf_flag_at(&(lf_flags){(uint8_t *)plan->items.data, 1, plan->first_bit, true},
                          index);
    uint64_t item = lf_load_bits(plan->items.data + index * plan->items.stride, plan->size);
    return lf_arc_passes(&plan->arc, item, plan->size);
}

lf_status lf_find_reference(lf_context *context, const lf_find_plan *plan, int64_t *index) {
    *index = 0;
    while (!context->dry_run && *index < plan->count.capacity && !passes(plan, *index))
        ++*index;
    return LF_OK;
}

lf_status lf_decode_reference(lf_context *context, const lf_decode_plan *plan,
                              lf_run_tally *tally) {
    const lf_line *values = &plan->values[LF_RUN_VALUES], *output = &plan->values[LF_DECODED];
    int64_t runs = context->dry_run ? 0 : plan->count.capacity, place = 0;
    *tally = 0;
    for (int64_t run = 0; run < runs; run++)
        *tally = lf_add_tallies(*tally, lf_tally_of(lf_run_length(plan, run), run));
    for (int64_t run = 0; run < runs && output->data && !lf_tally_is_bad(*tally); run++)
        for (int64_t left = lf_run_length(plan, run); left > 0 && place < plan->total.capacity;
             left--)
            memcpy(output->data + place++ * output->stride, values->data + run * values->stride,
                   (size_t)plan->value_size);
    return LF_OK;
}
