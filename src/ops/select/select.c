/* The entry points of select, partition and nonzero. */
#include <lanefold/select.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/select/call.h"

#include <inttypes.h>
#include <string.h>

typedef struct selection {
    lf_call call;
    lf_view items;
    lf_source_name from; /* what the items are to the plan */
} selection;

/* How many of the items' axes count items. The first of these that there is decides. */
static int32_t line_rank(const lf_view *items, const lf_condition *conditions, int32_t count,
                         const lf_select_options *options, const lf_tensor *output) {
    for (int32_t i = 0; i < count; i++)
        if (conditions[i].comparison != LF_NO_COMPARISON)
            return items->rank;
    for (int32_t i = 0; i <= count; i++) {
        const lf_mask *mask = i < count ? &conditions[i].mask : &options->valid;
        if (mask->flags && !mask->bits)
            return LF_MINIMUM(LF_MAXIMUM(mask->flags->rank, 0), items->rank);
    }
    bool has_item_axes = output && output->rank > 1 && output->rank <= items->rank + 1;
    return has_item_axes ? items->rank - output->rank + 1 : items->rank;
}

static lf_status read_valid(lf_call *call, const lf_mask *valid) {
    lf_view view;
    LF_TRY(lf_flags_from(call->context, valid, "valid", &call->line, &call->plan.valid, &view));
    lf_call_read_flags(call, &view, &call->plan.valid);
    return LF_OK;
}

/* Checks all the inputs. `output` is any of the moved items' that there is. */
static lf_status start(selection *self, lf_context *context, const lf_tensor *items,
                       const lf_condition *conditions, int32_t count, const lf_tensor *output,
                       const lf_select_options *wanted) {
    lf_call *call = &self->call;
    lf_select_options options;
    lf_view compared, mask;
    const lf_view *keys = &self->items;
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    LF_TRY(lf_context_view(context, items, "items", &self->items));
    int32_t rank = line_rank(keys, conditions, count, &options, output);
    if (options.compared) {
        LF_TRY(lf_context_view(context, options.compared, "compared", &compared));
        keys = &compared;
        rank = compared.rank;
    }
    LF_TRY(lf_call_start(call, context, keys, rank, options.count));
    bool compares = false;
    for (int32_t i = 0; i < count; i++) {
        lf_test *test = &call->plan.tests[call->plan.test_count++];
        const char *name = count == 1 ? "condition" : i ? "conditions[1]" : "conditions[0]";
        LF_TRY(lf_test_from(context, &conditions[i], name, &call->line, test, &mask));
        lf_call_read_flags(call, &mask, &test->flags);
        compares |= test->compares;
    }
    if (options.compared && !compares)
        return LF_FAIL(LF_ERROR_ARGUMENT, "compared is set, but no condition has a comparison");
    call->terms.conditions = conditions;
    LF_TRY(read_valid(call, &options.valid));
    if (options.compared)
        LF_TRY(lf_call_read(call, &compared, LF_FROM_KEYS));
    self->from = compares && !options.compared ? LF_FROM_KEYS : LF_FROM_VALUES;
    return lf_call_read(call, &self->items, self->from);
}

lf_status lf_select(lf_context *context, const lf_tensor *items, const lf_condition *condition,
                    const lf_tensor *selected, const lf_tensor *indices,
                    const lf_tensor *selected_count, const lf_select_options *options) {
    selection self;
    lf_call *call = &self.call;
    LF_TRY(lf_context_begin(context));
    LF_REQUIRE(condition);
    LF_TRY(start(&self, context, items, condition, 1, selected, options));
    LF_TRY(lf_call_move(call, &self.items, self.from, 0, selected, "selected"));
    LF_TRY(lf_call_numbers(call, indices, "indices", call->plan.length - 1, &call->plan.places.to));
    LF_TRY(lf_call_counts(call, selected_count, "selected_count", 1));
    return lf_call_run(call);
}

/* Whether a tensor has the items of an output that has been checked. */
static bool is_same(const lf_tensor *tensor, const lf_view *output) {
    lf_view view;
    return tensor && lf_view_from(tensor, "", &view) == LF_OK && view.type == output->type &&
           output->items > 0 && lf_shapes_equal(&view, output->rank, output->shape) &&
           lf_views_coincide(&view, output);
}

static lf_status write_parts(selection *self, const lf_tensor *const *parts, uint32_t count) {
    static const char *const names[] = {"parts[0]", "parts[1]", "parts[2]"};
    lf_call *call = &self->call;
    lf_compaction *plan = &call->plan;
    LF_TRY(lf_call_move(call, &self->items, self->from, 0, parts[0], names[0]));
    call->joined = plan->move_count > 0;
    for (uint32_t part = 1; part < count; part++)
        call->joined = call->joined && is_same(parts[part], &call->outputs[0]);
    for (uint32_t part = 1; part < count; part++) {
        if (call->joined)
            plan->moves[plan->move_count++] = (lf_move){plan->moves[0].to, self->from, part};
        else
            LF_TRY(lf_call_move(call, &self->items, self->from, part, parts[part], names[part]));
    }
    return LF_OK;
}

lf_status lf_partition(lf_context *context, const lf_tensor *items, const lf_condition *conditions,
                       int32_t condition_count, const lf_tensor *const *parts,
                       const lf_tensor *counts, const lf_select_options *options) {
    selection self;
    LF_TRY(lf_context_begin(context));
    LF_REQUIRE(conditions);
    LF_REQUIRE(parts);
    if (condition_count < 1 || condition_count > LF_MOST_TESTS)
        return LF_FAIL(LF_ERROR_ARGUMENT, "condition_count is %d, but must be 1 or 2",
                       condition_count);
    const lf_tensor *output = nullptr;
    for (int32_t part = condition_count; part >= 0; part--)
        output = parts[part] ? parts[part] : output;
    LF_TRY(start(&self, context, items, conditions, condition_count, output, options));
    LF_TRY(write_parts(&self, parts, (uint32_t)condition_count + 1));
    LF_TRY(lf_call_counts(&self.call, counts, "counts", condition_count + 1));
    return lf_call_run(&self.call);
}

static lf_status write_coordinates(lf_call *call, const lf_tensor *indices) {
    const lf_view *line = &call->line, *view;
    lf_places *places = &call->plan.places;
    LF_TRY(lf_call_write(call, indices, "indices", &view));
    if (view->shape[1] != line->rank)
        return LF_FAIL(LF_ERROR_ARGUMENT, "indices has shape %s, but items has rank %d",
                       lf_shape_to_text(view->rank, view->shape).text, line->rank);
    int64_t longest = 0;
    for (int32_t axis = 0; axis < line->rank; axis++)
        longest = LF_MAXIMUM(longest, line->shape[axis]);
    LF_TRY(lf_check_index_type(view, longest - 1));
    if (line->rank == 0)
        return LF_OK;
    *places = (lf_places){{(uint8_t *)view->data, view->strides[0], lf_item_size(view->type),
                           view->shape[0], view->name},
                          .rank = line->rank,
                          .axis_step = view->strides[1]};
    memcpy(places->shape, line->shape, (size_t)line->rank * sizeof *line->shape);
    return LF_OK;
}

lf_status lf_nonzero(lf_context *context, const lf_tensor *items, const lf_tensor *indices,
                     const lf_tensor *nonzero_count, const lf_select_options *wanted) {
    static const lf_condition nonzero = {.comparison = LF_NOT_EQUAL};
    lf_select_options options;
    lf_call call;
    lf_compaction *plan = &call.plan;
    lf_view view;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    if (options.compared)
        return LF_FAIL(LF_ERROR_ARGUMENT, "compared is set, but lf_nonzero compares its items");
    LF_TRY(lf_context_view(context, items, "items", &view));
    LF_TRY(lf_call_start(&call, context, &view, view.rank, options.count));
    plan->test_count = 1;
    if (view.type == LF_BOOL || view.type == LF_I8 || view.type == LF_U8) {
        plan->tests[0].flags.data = (const uint8_t *)view.data;
        lf_call_read_flags(&call, &view, &plan->tests[0].flags);
    } else {
        LF_TRY(lf_call_read(&call, &view, LF_FROM_KEYS));
        LF_TRY(lf_arc_from(view.type, LF_NOT_EQUAL, nullptr, &plan->tests[0].arc));
        plan->tests[0].compares = true;
        call.terms.conditions = &nonzero;
    }
    LF_TRY(read_valid(&call, &options.valid));
    if (indices && indices->rank == 2)
        LF_TRY(write_coordinates(&call, indices));
    else
        LF_TRY(lf_call_numbers(&call, indices, "indices", plan->length - 1, &plan->places.to));
    LF_TRY(lf_call_counts(&call, nonzero_count, "nonzero_count", 1));
    return lf_call_run(&call);
}
