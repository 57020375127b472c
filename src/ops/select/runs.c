/* The entry points that find runs of equal neighbours. */
#include <lanefold/unique.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/select/call.h"
#include "ops/select/runs.h"
#include "ops/sort/plan.h"

lf_status lf_call_start_runs(lf_call *self, lf_context *context, const lf_tensor *keys,
                             const lf_tensor *count) {
    lf_view view;
    LF_TRY(lf_context_view(context, keys, "keys", &view));
    LF_TRY(lf_call_start(self, context, &view, view.rank, count));
    LF_TRY(lf_call_read(self, &view, LF_FROM_KEYS));
    return lf_sort_order_from(view.type, false, 0, 0, &self->plan.order);
}

lf_status lf_unique_neighbours(lf_context *context, const lf_tensor *keys, const lf_tensor *unique,
                               const lf_tensor *unique_count, const lf_unique_options *wanted) {
    lf_unique_options options;
    lf_call call;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    LF_TRY(lf_call_start_runs(&call, context, keys, options.count));
    LF_TRY(lf_call_move(&call, &call.line, LF_FROM_KEYS, 0, unique, "unique"));
    LF_TRY(lf_call_counts(&call, unique_count, "unique_count", 1));
    return lf_call_run(&call);
}

lf_status lf_unique_by_key(lf_context *context, const lf_tensor *keys, const lf_tensor *values,
                           const lf_tensor *unique_keys, const lf_tensor *unique_values,
                           const lf_tensor *unique_count, const lf_unique_options *wanted) {
    lf_unique_options options;
    lf_call call;
    lf_view view;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    LF_TRY(lf_call_start_runs(&call, context, keys, options.count));
    LF_TRY(lf_context_view(context, values, "values", &view));
    LF_TRY(lf_call_read(&call, &view, LF_FROM_VALUES));
    LF_TRY(lf_call_move(&call, &call.line, LF_FROM_KEYS, 0, unique_keys, "unique_keys"));
    LF_TRY(lf_call_move(&call, &view, LF_FROM_VALUES, 0, unique_values, "unique_values"));
    LF_TRY(lf_call_counts(&call, unique_count, "unique_count", 1));
    return lf_call_run(&call);
}

lf_status lf_encode_runs(lf_context *context, const lf_tensor *keys, const lf_tensor *count,
                         const lf_tensor *unique, const lf_tensor *lengths,
                         const lf_tensor *offsets, const lf_tensor *run_count) {
    lf_call call;
    lf_compaction *plan = &call.plan;
    LF_TRY(lf_call_start_runs(&call, context, keys, count));
    LF_TRY(lf_call_move(&call, &call.line, LF_FROM_KEYS, 0, unique, "unique"));
    LF_TRY(lf_call_numbers(&call, lengths, "lengths", plan->length, &plan->lengths));
    LF_TRY(lf_call_numbers(&call, offsets, "offsets", plan->length, &plan->places.to));
    plan->places.closed = offsets != nullptr;
    LF_TRY(lf_call_counts(&call, run_count, "run_count", 1));
    return lf_call_run(&call);
}

lf_status lf_run_length_encode(lf_context *context, const lf_tensor *keys, const lf_tensor *unique,
                               const lf_tensor *lengths, const lf_tensor *offsets,
                               const lf_tensor *run_count, const lf_unique_options *wanted) {
    lf_unique_options options;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    return lf_encode_runs(context, keys, options.count, unique, lengths, offsets, run_count);
}
