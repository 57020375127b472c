/* The entry points of gather and scatter: check, plan, and hand the plan to a back end. */
#include <lanefold/gather.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/operator.h"
#include "core/options.h"
#include "core/type.h"
#include "ops/common/operands.h"
#include "ops/gather/plan.h"

#include <string.h>

/* The list's shape, and where the indices' axes lie in it: see lf_index_operands. */
typedef struct form {
    int32_t rank, axis, first, end;
    int64_t shape[LF_MAX_RANK];
} form;

static lf_status form_along(const lf_tensor *table, const char *name, const lf_tensor *indices,
                            bool table_broadcasts, form *self) {
    bool fits = indices->rank > self->axis && indices->rank <= table->rank;
    for (int32_t axis = 0; axis < table->rank && fits; axis++) {
        int64_t own = table->shape[axis], given = axis < indices->rank ? indices->shape[axis] : 1;
        bool yields = axis == self->axis || (own == 1 && table_broadcasts);
        fits = yields || given == own || given == 1;
        self->shape[axis] = yields ? given : own;
    }
    if (!fits)
        return LF_FAIL(LF_ERROR_ARGUMENT, "indices of shape %s do not go along axis %d of %s %s",
                       lf_shape_to_text(indices->rank, indices->shape).text, self->axis, name,
                       lf_shape_to_text(table->rank, table->shape).text);
    self->rank = table->rank;
    self->first = 0;
    self->end = self->axis + 1;
    return LF_OK;
}

static lf_status find_form(const lf_tensor *table, const lf_tensor *indices, bool gathers,
                           int32_t axis, bool along, form *self) {
    const char *name = gathers ? "input" : "output";
    int64_t items;
    LF_TRY(lf_shape_check(table, name, &items));
    LF_TRY(lf_shape_check(indices, "indices", &items));
    LF_TRY(lf_axis_index(axis, table->rank, &self->axis));
    if (along)
        return form_along(table, name, indices, gathers, self);
    if (!gathers && indices->rank > 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "indices have shape %s, but must have rank 0 or 1",
                       lf_shape_to_text(indices->rank, indices->shape).text);
    self->rank = table->rank - 1 + indices->rank;
    self->first = self->axis;
    self->end = self->axis + indices->rank;
    if (self->rank > LF_MAX_RANK)
        return LF_FAIL(LF_ERROR_ARGUMENT, "the output would have rank %d; the limit is %d",
                       self->rank, LF_MAX_RANK);
    for (int32_t i = 0; i < self->rank; i++)
        self->shape[i] = i < self->first ? table->shape[i]
                         : i < self->end ? indices->shape[i - self->first]
                                         : table->shape[i + 1 - indices->rank];
    return LF_OK;
}

lf_status lf_gather_shape(const lf_tensor *input, const lf_tensor *indices,
                          const lf_gather_options *given, int32_t *rank,
                          int64_t shape[LF_MAX_RANK]) {
    lf_gather_options options;
    form found;
    LF_REQUIRE(rank);
    LF_REQUIRE(shape);
    LF_TRY(lf_options_read(given, &options, sizeof options));
    LF_TRY(find_form(input, indices, true, options.axis, options.along, &found));
    *rank = found.rank;
    memcpy(shape, found.shape, (size_t)found.rank * sizeof *shape);
    return LF_OK;
}

static lf_status check_types(const lf_view *input, const lf_view *indices, const lf_view *output) {
    LF_TRY(lf_check_index_type(indices, 0));
    if (lf_is_packed(input->type))
        return LF_FAIL(LF_ERROR_TYPE, "%s of %s is packed, and cannot be moved by index",
                       input->name, lf_type_name(input->type));
    if (output->type != input->type)
        return LF_FAIL(LF_ERROR_TYPE, "output has type %s, but %s has type %s",
                       lf_type_name(output->type), input->name, lf_type_name(input->type));
    return LF_OK;
}

static lf_status check_operator(lf_index_plan *plan) {
    const lf_operator_traits *traits;
    LF_TRY(lf_operator_lookup(plan->op, &traits));
    if (!traits->scans && plan->op != LF_MEAN)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "op is %s, but a scatter takes sum, prod, min, max, mean, and, or and xor",
                       traits->name);
    LF_TRY(lf_operator_check_types(plan->op, plan->type, plan->type));
    if (plan->type == LF_BOOL && traits->accumulator != LF_CLASS_bits)
        plan->op = plan->op == LF_SUM || plan->op == LF_MAX ? LF_OR : LF_AND;
    return LF_OK;
}

/* One value goes to every index. */
static lf_status broadcast(const form *to, lf_view *values) {
    values->rank = to->rank;
    memcpy(values->shape, to->shape, sizeof values->shape);
    memset(values->strides, 0, sizeof values->strides);
    return lf_shape_check(&(lf_tensor){.rank = to->rank, .shape = to->shape},
                          "the broadcast of values", &values->items);
}

static lf_status run(lf_context *context, lf_index_plan *plan) {
    if (lf_context_is_cpu(context) && !context->dry_run) {
        LF_TRY(lf_segments_check(&plan->count, 0, plan->count.count));
        plan->along.length = lf_count_in_use(&plan->count, plan->along.length);
        if (plan->along.length == 0)
            return LF_OK;
    }
    if (!lf_context_is_cpu(context))
        return lf_index_gpu(context, plan);
    return context->reference ? lf_index_reference(context, plan) : lf_index_cpu(context, plan);
}

/* The plan has its kind and options. A gather's options are those of a scatter, but for `fill`. */
static lf_status move(lf_context *context, const lf_tensor *input, const lf_tensor *indices,
                      const lf_tensor *output, const lf_scatter_options *options, const void *fill,
                      lf_index_plan *plan) {
    bool gathers = plan->kind == LF_GATHER;
    lf_index_operands given;
    lf_view *from = gathers ? &given.table : &given.list;
    lf_view *to = gathers ? &given.list : &given.table, count;
    form found = {};
    LF_TRY(lf_context_view(context, input, gathers ? "input" : "values", from));
    LF_TRY(lf_context_view(context, indices, "indices", &given.indices));
    LF_TRY(lf_context_view(context, output, "output", to));
    LF_TRY(check_types(from, &given.indices, to));
    plan->type = to->type;
    plan->item_size = lf_stored_bits(to->type) / 8;
    if (plan->kind == LF_SCATTER_REDUCE)
        LF_TRY(check_operator(plan));
    LF_TRY(find_form(gathers ? input : output, indices, gathers, options->axis, options->along,
                     &found));
    if (options->count && given.indices.rank != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "with count the indices must have rank 1, not shape %s",
                       lf_shape_to_text(given.indices.rank, given.indices.shape).text);
    LF_TRY(lf_segments_from(context, &given.indices, nullptr, options->count, false, &plan->count,
                            &count));
    if (!gathers && from->rank == 0)
        LF_TRY(broadcast(&found, from));
    if (!lf_shapes_equal(&given.list, found.rank, found.shape))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but the indices call for %s",
                       given.list.name, lf_shape_to_text(given.list.rank, given.list.shape).text,
                       lf_shape_to_text(found.rank, found.shape).text);
    LF_TRY(lf_view_check_distinct(to));
    LF_TRY(lf_view_check_apart(to, from));
    LF_TRY(lf_view_check_apart(to, &given.indices));
    LF_TRY(lf_view_check_apart(to, &count));
    if (given.list.items == 0)
        return LF_OK;
    given.axis = found.axis;
    given.first = found.first;
    given.end = found.end;
    lf_index_lay_out(&given, plan);
    plan->low = from->low;
    plan->high = from->high;
    plan->lenient = options->skip || fill;
    plan->replace = options->replace;
    for (uint32_t byte = 0; fill && byte < sizeof plan->fill; byte += plan->item_size)
        memcpy((char *)&plan->fill + byte, fill, plan->item_size);
    return run(context, plan);
}

lf_status lf_gather(lf_context *context, const lf_tensor *input, const lf_tensor *indices,
                    const lf_tensor *output, const lf_gather_options *given) {
    lf_gather_options options;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    lf_scatter_options common = {
        .axis = options.axis, .along = options.along, .count = options.count};
    return move(context, input, indices, output, &common, options.fill,
                &(lf_index_plan){LF_GATHER});
}

lf_status lf_scatter(lf_context *context, const lf_tensor *values, const lf_tensor *indices,
                     const lf_tensor *output, const lf_scatter_options *given) {
    lf_scatter_options options;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    return move(context, values, indices, output, &options, nullptr, &(lf_index_plan){LF_SCATTER});
}

lf_status lf_scatter_reduce(lf_context *context, lf_operator op, const lf_tensor *values,
                            const lf_tensor *indices, const lf_tensor *output,
                            const lf_scatter_options *given) {
    lf_scatter_options options;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    return move(context, values, indices, output, &options, nullptr,
                &(lf_index_plan){LF_SCATTER_REDUCE, op});
}
