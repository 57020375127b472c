/* The entry points of the operations by key: check, and hand the plan to a back end. */
#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "core/type.h"
#include "ops/common/operands.h"
#include "ops/keyed/cpu.h"
#include "ops/scan/entry.h"
#include "ops/sort/plan.h"

#include <inttypes.h>

enum { KEYS, VALUES, COUNT, VALID, UNIQUE, OUTPUT, RUN_COUNT, OPERANDS };

static lf_status view_line(const lf_context *context, const lf_tensor *tensor, const char *name,
                           lf_view *view) {
    LF_TRY(lf_context_view(context, tensor, name, view));
    return lf_check_line(view);
}

static lf_column column_of(const lf_view *view) {
    return view->items > 0 ? (lf_column){view->data, view->strides[0]} : (lf_column){};
}

static lf_status read_input(const lf_context *context, const lf_tensor *keys,
                            const lf_tensor *values, const lf_tensor *count, const lf_mask *valid,
                            lf_view *views, lf_keyed_input *input) {
    LF_TRY(view_line(context, keys, "keys", &views[KEYS]));
    LF_TRY(view_line(context, values, "values", &views[VALUES]));
    LF_TRY(lf_view_check_shape(&views[VALUES], &views[KEYS]));
    *input = (lf_keyed_input){.key_size = (uint32_t)lf_stored_bits(views[KEYS].type) / 8,
                              .keys = column_of(&views[KEYS]),
                              .values = column_of(&views[VALUES]),
                              .values_low = views[VALUES].low,
                              .values_high = views[VALUES].high,
                              .items = views[KEYS].items};
    LF_TRY(lf_sort_order_from(views[KEYS].type, false, 0, 0, &input->order));
    LF_TRY(lf_segments_from(context, &views[KEYS], nullptr, count, false, &input->count,
                            &views[COUNT]));
    return lf_flags_from(context, valid, "valid", &views[VALUES], &input->valid, &views[VALID]);
}

static lf_status read_unique(const lf_context *context, const lf_tensor *unique, lf_view *views) {
    views[UNIQUE].items = 0;
    if (!unique)
        return LF_OK;
    LF_TRY(view_line(context, unique, "unique", &views[UNIQUE]));
    if (views[UNIQUE].type != views[KEYS].type)
        return LF_FAIL(LF_ERROR_TYPE, "unique is %s, but the keys are %s",
                       lf_type_name(views[UNIQUE].type), lf_type_name(views[KEYS].type));
    LF_TRY(lf_view_check_shape(&views[UNIQUE], &views[OUTPUT]));
    return lf_view_check_distinct(&views[UNIQUE]);
}

static lf_status read_run_count(const lf_context *context, const lf_tensor *run_count,
                                int64_t items, lf_view *view) {
    view->items = 0;
    if (!run_count)
        return LF_OK;
    LF_TRY(lf_context_view(context, run_count, "run_count", view));
    LF_TRY(lf_check_index_type(view, 0));
    if (view->items != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "run_count has shape %s, but must hold one item",
                       lf_shape_to_text(view->rank, view->shape).text);
    if (view->type == LF_I32 && items > INT32_MAX)
        return LF_FAIL(LF_ERROR_TYPE, "run_count is i32, which cannot count %" PRId64 " keys",
                       items);
    return LF_OK;
}

lf_status lf_reduce_by_key(lf_context *context, lf_operator op, const lf_tensor *keys,
                           const lf_tensor *values, const lf_tensor *unique,
                           const lf_tensor *output, const lf_tensor *run_count,
                           const lf_reduce_by_key_options *given) {
    lf_reduce_by_key_options options;
    lf_view views[OPERANDS];
    lf_keyed_reduction plan = {};
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    LF_TRY(read_input(context, keys, values, options.count, &options.valid, views, &plan.input));
    LF_TRY(view_line(context, output, "output", &views[OUTPUT]));
    LF_TRY(lf_view_check_distinct(&views[OUTPUT]));
    LF_TRY(read_unique(context, unique, views));
    LF_TRY(read_run_count(context, run_count, plan.input.items, &views[RUN_COUNT]));
    for (int written = UNIQUE; written < OPERANDS; written++)
        for (int other = 0; other < written; other++)
            LF_TRY(lf_view_check_apart(&views[written], &views[other]));
    lf_reduce_options wanted = {
        .nan = options.nan, .ddof = options.ddof, .accumulator = options.accumulator};
    LF_TRY(lf_reduce_rule_make(1, &op, views[VALUES].type, &views[OUTPUT].type, &wanted, &plan.rule,
                               &plan.variant));
    plan.unique = column_of(&views[UNIQUE]);
    plan.output = column_of(&views[OUTPUT]);
    plan.capacity = views[OUTPUT].items;
    if (run_count) {
        plan.run_count = views[RUN_COUNT].data;
        plan.run_count_size = lf_item_size(views[RUN_COUNT].type);
    }
    if (lf_context_is_cpu(context))
        return lf_reduce_by_key_cpu(context, &plan, op, keys, values, unique, output, &options);
    return lf_reduce_by_key_gpu(context, &plan);
}

/* The operator's result for no items, which is where an exclusive scan starts. */
static lf_status find_filler(lf_operator op, lf_type type, uint64_t *filler) {
    lf_scan_rule rule;
    lf_variant variant;
    LF_TRY(
        lf_scan_rule_make(op, type, type, &(lf_scan_options){.exclusive = true}, &rule, &variant));
    *filler = rule.initial;
    return LF_OK;
}

lf_status lf_scan_by_key(lf_context *context, lf_operator op, const lf_tensor *keys,
                         const lf_tensor *values, const lf_tensor *output,
                         const lf_scan_by_key_options *given) {
    lf_scan_by_key_options options;
    lf_view views[OPERANDS];
    lf_keyed_scan plan = {};
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    LF_TRY(read_input(context, keys, values, options.count, &options.valid, views, &plan.input));
    LF_TRY(lf_context_view(context, output, "output", &views[OUTPUT]));
    LF_TRY(lf_scan_check_output(&views[VALUES], &views[OUTPUT]));
    for (int other = KEYS; other <= VALID; other++)
        if (other != VALUES)
            LF_TRY(lf_view_check_apart(&views[OUTPUT], &views[other]));
    lf_scan_options wanted = {.exclusive = options.exclusive, .initial = options.initial};
    LF_TRY(lf_scan_rule_make(op, views[VALUES].type, views[OUTPUT].type, &wanted, &plan.rule,
                             &plan.variant));
    LF_TRY(find_filler(op, views[VALUES].type, &plan.filler));
    plan.output = column_of(&views[OUTPUT]);
    plan.reverse = options.reverse;
    if (lf_context_is_cpu(context))
        return lf_scan_by_key_cpu(context, &plan, op, keys, values, output, &options);
    return lf_scan_by_key_gpu(context, &plan);
}
