/* The reference: the reference's argsort of each line. */
#include "backend/context.h"
#include "backend/held_scratch.h"
#include "core/error.h"
#include "ops/sort/plan.h"
#include "ops/topk/plan.h"

static lf_status argsort(lf_context *context, const lf_topk_plan *plan, const char *keys,
                         int64_t length, int64_t *order) {
    lf_sort_plan sort = {
        plan->order,
        plan->type,
        plan->key_size,
        LF_PAYLOAD_INDICES,
        sizeof *order,
        .keys = keys,
        .sorted_values = (char *)order,
        .along = {length, {plan->along.strides[LF_TOPK_KEYS], [LF_SORTED_VALUES] = sizeof *order}},
        .line_count = 1};
    return lf_sort_reference(context, &sort);
}

static lf_status take_lines(lf_context *context, const lf_topk_plan *plan, int64_t *order) {
    if (context->dry_run)
        return argsort(context, plan, plan->keys, plan->along.length, order);
    LF_TRY(lf_topk_check_data(plan));
    for (int64_t index = 0; index < plan->line_count; index++) {
        lf_topk_line line = lf_topk_line_at(plan, index);
        int64_t wanted = lf_topk_wanted(plan, &line);
        int64_t first =
            line.start.of[LF_TOPK_KEYS] + line.begin * plan->along.strides[LF_TOPK_KEYS];
        if (wanted > 0)
            LF_TRY(argsort(context, plan, plan->keys + first, line.end - line.begin, order));
        for (int64_t place = 0; place < lf_topk_places(plan); place++) {
            int64_t rank = plan->last_only ? wanted - 1 : place;
            lf_topk_write(plan, &line, place,
                          rank >= 0 && rank < wanted ? line.begin + order[rank] : -1);
        }
    }
    return LF_OK;
}

lf_status lf_topk_reference(lf_context *context, const lf_topk_plan *plan) {
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)plan->along.length * sizeof(int64_t), &held));
    lf_status status = take_lines(context, plan, held.memory);
    lf_scratch_let_go(context, &held);
    return status;
}
