/* The entry points of reduce: check, normalise the shape, and hand the plan to a back end. */
#include <lanefold/reduce.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "core/type.h"
#include "ops/common/boxes.h"
#include "ops/reduce/nulls.h"

/* The arguments, once each is known to be sound by itself. */
typedef struct call {
    lf_reduce_options options;
    lf_view input, outputs[2], offsets, flags;
    lf_flags valid;
    int output_count;
    uint32_t reduced; /* a bit for each axis */
} call;

static lf_status read_axes(const lf_reduce_options *options, int32_t rank, uint32_t *reduced) {
    if (options->axis_count < 0 || (!options->axes && options->axis_count > 0))
        return LF_FAIL(LF_ERROR_ARGUMENT, "axis_count is %d%s", options->axis_count,
                       options->axes ? "" : ", and axes is null");
    *reduced = options->axes ? 0 : (1U << rank) - 1;
    for (int32_t i = 0; i < options->axis_count; i++) {
        int32_t axis;
        LF_TRY(lf_axis_index(options->axes[i], rank, &axis));
        if (*reduced >> axis & 1)
            return LF_FAIL(LF_ERROR_ARGUMENT, "axis %d is listed twice", axis);
        *reduced |= 1U << axis;
    }
    if ((options->offsets || options->count) && rank == 1 && *reduced == 0)
        return LF_FAIL(LF_ERROR_ARGUMENT, "axes is empty, but segments reduce axis 0");
    return LF_OK;
}

static int32_t output_shape(int32_t rank, const int64_t *input, uint32_t reduced, bool keep_axes,
                            int64_t *shape) {
    int32_t count = 0;
    for (int32_t axis = 0; axis < rank; axis++)
        if (keep_axes || !(reduced >> axis & 1))
            shape[count++] = reduced >> axis & 1 ? 1 : input[axis];
    return count;
}

lf_status lf_reduce_shape(const lf_tensor *input, const lf_reduce_options *given, bool keep_axes,
                          int32_t *rank, int64_t shape[LF_MAX_RANK]) {
    lf_reduce_options options;
    int64_t items;
    uint32_t reduced;
    LF_REQUIRE(rank);
    LF_REQUIRE(shape);
    LF_TRY(lf_options_read(given, &options, sizeof options));
    LF_TRY(lf_shape_check(input, "input", &items));
    LF_TRY(read_axes(&options, input->rank, &reduced));
    *rank = output_shape(input->rank, input->shape, reduced, keep_axes, shape);
    if (options.offsets) {
        LF_TRY(lf_shape_check(options.offsets, "offsets", &items));
        *rank = 1;
        shape[0] = LF_MAXIMUM(items - 1, 0);
    }
    return LF_OK;
}

static lf_status check_output(const call *self, const lf_segments *segments,
                              const lf_view *output) {
    const lf_view *input = &self->input;
    int64_t shape[LF_MAX_RANK] = {segments->count};
    int32_t rank = 1;
    if (!self->options.offsets)
        rank = output_shape(input->rank, input->shape, self->reduced, output->rank == input->rank,
                            shape);
    if (!lf_shapes_equal(output, rank, shape))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but reducing %s gives %s", output->name,
                       lf_shape_to_text(output->rank, output->shape).text,
                       lf_shape_to_text(input->rank, input->shape).text,
                       lf_shape_to_text(rank, shape).text);
    LF_TRY(lf_view_check_distinct(output));
    LF_TRY(lf_view_check_apart(output, input));
    LF_TRY(lf_view_check_apart(output, &self->flags));
    return lf_view_check_apart(output, &self->offsets);
}

/* Sorts the input's axes into kept and reduced ones, in their own order. */
static void split_axes(const call *self, lf_reduce_plan *plan) {
    const lf_view *input = &self->input, *first = &self->outputs[0];
    const lf_view *second = &self->outputs[self->output_count - 1];
    lf_axes *kept = &plan->kept, *reduced = &plan->reduced;
    kept->count = reduced->count = 0;
    for (int32_t axis = 0; axis < input->rank; axis++) {
        lf_axis entry = {input->shape[axis], {input->strides[axis]}};
        entry.strides[LF_FLAGS] = self->valid.data ? self->flags.strides[axis] : 0;
        if (self->reduced >> axis & 1) {
            reduced->axes[reduced->count++] = entry;
            continue;
        }
        entry.strides[LF_OUTPUT] = first->strides[first->rank == input->rank ? axis : kept->count];
        entry.strides[LF_SECOND_OUTPUT] =
            second->strides[second->rank == input->rank ? axis : kept->count];
        kept->axes[kept->count++] = entry;
    }
    if (self->options.offsets)
        kept->axes[kept->count++] =
            (lf_axis){first->shape[0], {0, first->strides[0], second->strides[0]}};
    plan->items = 1;
    for (int32_t i = reduced->count - 1; i >= 0; i--) {
        if (plan->variant.accumulator == LF_CLASS_position)
            reduced->axes[i].strides[LF_INDEX] = plan->items;
        plan->items *= reduced->axes[i].length;
    }
}

static lf_tiling cut_into_tiles(const lf_axes *reduced, int64_t items) {
    if (items == 0)
        return (lf_tiling){.inner = 1, .extent = LF_TILE};
    lf_boxes boxes = lf_boxes_cut(reduced, LF_TILE);
    return (lf_tiling){boxes.cut_axis, boxes.inner, boxes.extent, boxes.per_cut, boxes.count};
}

/* Whether the order of the items can show in the result. */
static bool order_matters(const lf_reduce_plan *plan) {
    lf_variant variant = plan->variant;
    bool rounds = variant.lane >= LF_LANE_f32 && variant.accumulator != LF_CLASS_extrema;
    return rounds || variant.accumulator == LF_CLASS_position || plan->segments.offsets;
}

static void swap_input_and_index(lf_axes *axes) {
    for (lf_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
        int64_t stride = axis->strides[LF_INPUT];
        axis->strides[LF_INPUT] = axis->strides[LF_INDEX];
        axis->strides[LF_INDEX] = stride;
    }
}

static void normalise(call *self, lf_reduce_plan *plan) {
    lf_offsets start = lf_axes_make_forward(&plan->kept);
    if (!order_matters(plan)) {
        lf_offsets turned = lf_axes_make_forward(&plan->reduced);
        start.of[LF_INPUT] += turned.of[LF_INPUT];
        start.of[LF_FLAGS] += turned.of[LF_FLAGS];
    }
    lf_axes_normalise(&plan->kept);
    bool by_index = self->valid.data && plan->variant.accumulator == LF_CLASS_position;
    if (by_index)
        swap_input_and_index(&plan->reduced);
    lf_axes_normalise(&plan->reduced);
    if (by_index)
        swap_input_and_index(&plan->reduced);
    if (self->valid.data)
        self->valid = lf_flags_after(self->valid, start.of[LF_FLAGS]);
    plan->tiling = cut_into_tiles(&plan->reduced, plan->items);
    plan->input = self->input.items ? self->input.data + start.of[LF_INPUT] : self->input.data;
    plan->input_low = self->input.low;
    plan->input_high = self->input.high;
    plan->outputs[0] = self->outputs[0].data + start.of[LF_OUTPUT];
    plan->outputs[1] = self->outputs[self->output_count - 1].data + start.of[LF_SECOND_OUTPUT];
}

static lf_status read_arguments(lf_context *context, const lf_tensor *input,
                                const lf_tensor *const *outputs, call *self,
                                lf_segments *segments) {
    static const char *const names[2][2] = {{"output"}, {"first_output", "second_output"}};
    LF_TRY(lf_context_view(context, input, "input", &self->input));
    LF_TRY(lf_segments_from(context, &self->input, self->options.offsets, self->options.count,
                            false, segments, &self->offsets));
    LF_TRY(lf_flags_from(context, &self->options.valid, "valid", &self->input, &self->valid,
                         &self->flags));
    LF_TRY(read_axes(&self->options, self->input.rank, &self->reduced));
    for (int i = 0; i < self->output_count; i++) {
        LF_TRY(lf_context_view(context, outputs[i], names[self->output_count - 1][i],
                               &self->outputs[i]));
        LF_TRY(check_output(self, segments, &self->outputs[i]));
    }
    return self->output_count == 2 ? lf_view_check_apart(&self->outputs[1], &self->outputs[0])
                                   : LF_OK;
}

static lf_status run(lf_context *context, const lf_reduce_plan *plan, const lf_flags *valid) {
    if (!lf_context_is_cpu(context))
        return valid->data ? lf_reduce_valid_gpu(context, plan, valid)
                           : lf_reduce_gpu(context, plan);
    if (context->reference)
        return valid->data ? lf_reduce_valid_reference(context, plan, valid)
                           : lf_reduce_reference(context, plan);
    return valid->data ? lf_reduce_valid_cpu(context, plan, valid) : lf_reduce_cpu(context, plan);
}

static lf_status reduce(lf_context *context, int count, const lf_operator *ops,
                        const lf_tensor *input, const lf_tensor *const *outputs,
                        const lf_reduce_options *options) {
    call self;
    lf_reduce_plan plan;
    self.output_count = count;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(options, &self.options, sizeof self.options));
    LF_TRY(read_arguments(context, input, outputs, &self, &plan.segments));
    lf_type types[2] = {self.outputs[0].type, self.outputs[count - 1].type};
    LF_TRY(lf_reduce_rule_make(count, ops, self.input.type, types, &self.options, &plan.rule,
                               &plan.variant));
    split_axes(&self, &plan);
    lf_class accumulator = plan.variant.accumulator;
    if (plan.items == 0 && !plan.segments.offsets &&
        (accumulator == LF_CLASS_extrema || accumulator == LF_CLASS_position))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has no result: a reduced axis of input %s is empty",
                       lf_operator_name(ops[0]),
                       lf_shape_to_text(self.input.rank, self.input.shape).text);
    plan.output_count = self.outputs[0].items;
    if (plan.output_count == 0)
        return LF_OK;
    normalise(&self, &plan);
    return run(context, &plan, &self.valid);
}

lf_status lf_reduce(lf_context *context, lf_operator op, const lf_tensor *input,
                    const lf_tensor *output, const lf_reduce_options *options) {
    return reduce(context, 1, &op, input, &output, options);
}

lf_status lf_reduce_pair(lf_context *context, lf_operator first_op, lf_operator second_op,
                         const lf_tensor *input, const lf_tensor *first_output,
                         const lf_tensor *second_output, const lf_reduce_options *options) {
    return reduce(context, 2, (lf_operator[]){first_op, second_op}, input,
                  (const lf_tensor *[]){first_output, second_output}, options);
}
