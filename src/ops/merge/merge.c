/* The entry points of merge: check, and hand the plan to a back end. */
#include <lanefold/merge.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/merge/plan.h"
#include "ops/sort/plan.h"

/* The outputs come last. */
enum {
    FIRST_KEYS,
    SECOND_KEYS,
    FIRST_VALUES,
    SECOND_VALUES,
    FIRST_COUNT,
    SECOND_COUNT,
    MERGED_KEYS,
    MERGED_VALUES,
    MERGED_COUNT,
    OPERANDS
};

static const int keys_of[] = {FIRST_KEYS, SECOND_KEYS, MERGED_KEYS};
static const int values_of[] = {FIRST_VALUES, SECOND_VALUES, MERGED_VALUES};
static const char *const count_names[] = {"first_count", "second_count", "merged_count"};

/* An operand with no name is absent; a count has none here. */
typedef struct operand {
    const lf_tensor *tensor;
    const char *name;
} operand;

static lf_status check_counts(lf_context *context, const lf_merge_options *options,
                              const lf_tensor *merged_count, lf_view *views, lf_merge_plan *plan) {
    int64_t total = 0;
    for (int run = LF_FIRST_RUN; run <= LF_SECOND_RUN; run++) {
        const lf_view *keys = &views[keys_of[run]];
        LF_TRY(lf_check_line(keys));
        LF_TRY(lf_count_from(context, run ? options->second_count : options->first_count,
                             count_names[run], keys, keys->items, &plan->counts[run],
                             &views[FIRST_COUNT + run]));
        total += keys->items;
    }
    return lf_count_into(context, merged_count, count_names[LF_MERGED], total,
                         &plan->counts[LF_MERGED], &views[MERGED_COUNT]);
}

static lf_status check_lines(const operand *given, const lf_view *views, lf_merge_plan *plan) {
    for (int line = 0; line < LF_MERGE_LINES; line++) {
        const lf_view *keys = &views[keys_of[line]], *values = &views[values_of[line]];
        int64_t length = plan->counts[line].capacity, size;
        if (given[keys_of[line]].name)
            LF_TRY(lf_check_values(keys, length, &views[FIRST_KEYS], &size));
        if (given[values_of[line]].name)
            LF_TRY(lf_check_values(values, length, &views[FIRST_VALUES], &plan->value_size));
        plan->keys[line] = lf_line_of(keys);
        plan->values[line] = lf_line_of(values);
    }
    plan->key_size = lf_stored_bits(views[FIRST_KEYS].type) / 8;
    plan->value_alignment = lf_alignment_of(plan->value_size, plan->values, LF_MERGE_LINES);
    return lf_check_outputs(views, OPERANDS, OPERANDS - MERGED_KEYS);
}

static lf_status merge(lf_context *context, const operand given[OPERANDS],
                       const lf_merge_options *wanted) {
    lf_merge_options options;
    lf_merge_plan plan = {};
    lf_view views[OPERANDS];
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    for (int i = 0; i < OPERANDS; i++) {
        views[i].items = 0;
        if (given[i].name)
            LF_TRY(lf_context_view(context, given[i].tensor, given[i].name, &views[i]));
    }
    LF_TRY(lf_sort_order_from(views[FIRST_KEYS].type, options.descending, 0, 0, &plan.order));
    LF_TRY(check_counts(context, &options, given[MERGED_COUNT].tensor, views, &plan));
    LF_TRY(check_lines(given, views, &plan));
    if (!lf_context_is_cpu(context))
        return lf_merge_gpu(context, &plan);
    for (int run = LF_FIRST_RUN; run <= LF_SECOND_RUN; run++)
        LF_TRY(lf_count_settle(context, count_names[run], &plan.counts[run]));
    LF_TRY(context->reference ? lf_merge_reference(context, &plan) : lf_merge_cpu(context, &plan));
    if (!context->dry_run)
        lf_count_write(&plan.counts[LF_MERGED],
                       plan.counts[LF_FIRST_RUN].capacity + plan.counts[LF_SECOND_RUN].capacity);
    return LF_OK;
}

lf_status lf_merge(lf_context *context, const lf_tensor *first, const lf_tensor *second,
                   const lf_tensor *merged, const lf_tensor *merged_count,
                   const lf_merge_options *options) {
    const operand given[OPERANDS] = {
        [FIRST_KEYS] = {first, "first"},
        [SECOND_KEYS] = {second, "second"},
        [MERGED_KEYS] = {merged, "merged"},
        [MERGED_COUNT] = {merged_count},
    };
    return merge(context, given, options);
}

lf_status lf_merge_pairs(lf_context *context, const lf_tensor *first_keys,
                         const lf_tensor *first_values, const lf_tensor *second_keys,
                         const lf_tensor *second_values, const lf_tensor *merged_keys,
                         const lf_tensor *merged_values, const lf_tensor *merged_count,
                         const lf_merge_options *options) {
    const operand given[OPERANDS] = {
        [FIRST_KEYS] = {first_keys, "first_keys"},
        [SECOND_KEYS] = {second_keys, "second_keys"},
        [FIRST_VALUES] = {first_values, "first_values"},
        [SECOND_VALUES] = {second_values, "second_values"},
        [MERGED_KEYS] = {merged_keys, merged_keys ? "merged_keys" : nullptr},
        [MERGED_VALUES] = {merged_values, "merged_values"},
        [MERGED_COUNT] = {merged_count},
    };
    return merge(context, given, options);
}
