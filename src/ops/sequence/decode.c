/* The entry point of run-length decode: check, and hand the plan to a back end. */
#include <lanefold/sequence.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/sequence/plan.h"

#include <inttypes.h>

enum { VALUES, LENGTHS, COUNT, OUTPUT, TOTAL, OPERANDS };

/* Gives the most that the total may be. */
static lf_status check_values(const lf_context *context, const lf_tensor *output, lf_view *views,
                              lf_decode_plan *plan, int64_t *capacity) {
    LF_TRY(
        lf_check_values(&views[VALUES], views[LENGTHS].items, &views[VALUES], &plan->value_size));
    *capacity = LF_TOTAL_LIMIT - 1;
    views[OUTPUT].items = 0;
    if (!output)
        return LF_OK;
    LF_TRY(lf_context_view(context, output, "output", &views[OUTPUT]));
    int64_t length = output->rank > 0 ? output->shape[0] : 1;
    LF_TRY(lf_check_values(&views[OUTPUT], length, &views[VALUES], &plan->value_size));
    *capacity = LF_MINIMUM(*capacity, length);
    if (views[OUTPUT].items > 0 && views[VALUES].items > 0) {
        plan->values[LF_RUN_VALUES] = lf_line_of(&views[VALUES]);
        plan->values[LF_DECODED] = lf_line_of(&views[OUTPUT]);
    }
    plan->value_alignment = lf_alignment_of(plan->value_size, plan->values, 2);
    return LF_OK;
}

static lf_status decode_on_cpu(lf_context *context, lf_decode_plan *plan) {
    lf_run_tally tally = 0;
    LF_TRY(lf_count_settle(context, "count", &plan->count));
    LF_TRY((context->reference ? lf_decode_reference : lf_decode_cpu)(context, plan, &tally));
    if (context->dry_run)
        return LF_OK;
    int64_t total = (int64_t)tally;
    if (lf_tally_is_bad(tally))
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "lengths[%" PRId64 "] is %" PRId64 ", but must not be negative", ~total,
                       lf_run_length(plan, ~total));
    lf_write_total(plan, total);
    if (total == LF_TOTAL_LIMIT)
        return LF_FAIL(LF_ERROR_ARGUMENT, "the lengths add up to 2^56 - 1 or more");
    if (total > plan->total.capacity)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "output holds %" PRId64 " items, but the lengths add up to %" PRId64,
                       plan->total.capacity, total);
    return LF_OK;
}

lf_status lf_run_length_decode(lf_context *context, const lf_tensor *values,
                               const lf_tensor *lengths, const lf_tensor *output,
                               const lf_tensor *total, const lf_decode_options *wanted) {
    lf_decode_options options;
    lf_decode_plan plan = {.value_alignment = 1};
    lf_view views[OPERANDS];
    int64_t capacity;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    LF_TRY(lf_context_view(context, values, "values", &views[VALUES]));
    LF_TRY(lf_context_view(context, lengths, "lengths", &views[LENGTHS]));
    LF_TRY(lf_check_line(&views[LENGTHS]));
    LF_TRY(lf_check_index_type(&views[LENGTHS], 0));
    LF_TRY(lf_count_from(context, options.count, "count", &views[LENGTHS], views[LENGTHS].items,
                         &plan.count, &views[COUNT]));
    if (!output && !total)
        return LF_FAIL(LF_ERROR_ARGUMENT, "output and total are both null");
    LF_TRY(check_values(context, output, views, &plan, &capacity));
    LF_TRY(lf_count_into(context, total, "total", capacity, &plan.total, &views[TOTAL]));
    LF_TRY(lf_check_outputs(views, OPERANDS, OPERANDS - OUTPUT));
    plan.lengths = lf_line_of(&views[LENGTHS]);
    plan.wide = lengths->type == LF_I64;
    return lf_context_is_cpu(context) ? decode_on_cpu(context, &plan)
                                      : lf_decode_gpu(context, &plan);
}
