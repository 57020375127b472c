/* The entry point of find first: check, and hand the plan to a back end. */
#include <lanefold/sequence.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/sequence/plan.h"

enum { INPUT, MASK, COUNT, INDEX, OPERANDS };

static lf_status choose_items(const lf_view *input, const lf_test *test, lf_find_plan *plan) {
    plan->bits = test->flags.bits;
    plan->first_bit = test->flags.first_bit;
    if (test->compares) {
        plan->arc = test->arc;
        plan->items = lf_line_of(input);
        plan->size = lf_stored_bits(input->type) / 8;
        return LF_OK;
    }
    plan->items = (lf_line){(char *)test->flags.data, test->flags.stride};
    plan->size = 1;
    return lf_arc_from(LF_U8, LF_NOT_EQUAL, nullptr, &plan->arc);
}

lf_status lf_find_first(lf_context *context, const lf_tensor *input, const lf_condition *condition,
                        const lf_tensor *index, const lf_find_options *wanted) {
    lf_find_options options;
    lf_find_plan plan;
    lf_view views[OPERANDS];
    lf_test test;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    LF_TRY(lf_context_view(context, input, "input", &views[INPUT]));
    LF_TRY(lf_check_line(&views[INPUT]));
    LF_TRY(lf_test_from(context, condition, "condition", &views[INPUT], &test, &views[MASK]));
    int64_t items = views[INPUT].items, found = 0;
    LF_TRY(lf_count_from(context, options.count, "count", &views[INPUT], items, &plan.count,
                         &views[COUNT]));
    LF_REQUIRE(index);
    LF_TRY(lf_count_into(context, index, "index", items, &plan.index, &views[INDEX]));
    LF_TRY(lf_check_outputs(views, OPERANDS, 1));
    LF_TRY(choose_items(&views[INPUT], &test, &plan));
    if (!lf_context_is_cpu(context))
        return lf_find_gpu(context, &plan);
    LF_TRY(lf_count_settle(context, "count", &plan.count));
    LF_TRY((context->reference ? lf_find_reference : lf_find_cpu)(context, &plan, &found));
    if (!context->dry_run)
        lf_count_write(&plan.index, found);
    return LF_OK;
}
