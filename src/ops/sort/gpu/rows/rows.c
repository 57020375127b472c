/* Long lines that lie across memory would use a few bytes of each sector, and lines in many short
 * axes would leave the tiles almost empty. Such operands are cast to and from dense copies, in
 * which the lines are then sorted in place. If the merges need a spare copy too, half of the lines
 * go at a time. The longest are then dense enough for the radix sort. */
#include "ops/sort/gpu/rows/rows.h"
#include "backend/held_scratch.h"
#include "core/error.h"
#include "ops/cast/entry.h"
#include "ops/sort/gpu/radix/radix.h"
#include "ops/sort/gpu/rows/launch.h"

typedef struct turning {
    const lf_sort_plan *plan;
    bool by_radix; /* the dense copies are then held scratch */
    bool turned[LF_MOST_OPERANDS];
    int32_t axis;     /* of lines, which is cut into parts */
    int64_t part;     /* its length in each */
    int64_t bytes[2]; /* of a part's dense keys and values */
} turning;

static int64_t size_of(const lf_sort_plan *plan, int operand) {
    return operand < LF_VALUES ? plan->key_size : plan->value_size;
}

static bool lies_across(const lf_sort_plan *plan, int operand) {
    int64_t along = lf_magnitude(plan->along.strides[operand]);
    for (int32_t axis = 0; axis < plan->lines.count; axis++)
        if (lf_spacing(plan->lines.axes[axis].strides[operand]) < along)
            return size_of(plan, operand) < LF_SECTOR_BYTES;
    return false;
}

static turning turning_for(const lf_sort_plan *plan, const lf_sort_job *job) {
    const lf_axes *lines = &plan->lines;
    int64_t length = plan->along.length, box = length;
    turning self = {plan};
    for (int32_t axis = 0; axis < lines->count; axis++) {
        box *= axis + 2 >= lines->count ? lines->axes[axis].length : 1;
        self.axis = lines->axes[axis].length > lines->axes[self.axis].length ? axis : self.axis;
    }
    self.part = lines->axes[self.axis].length;
    if (plan->line_count == 1 || plan->line_count * length < LF_LEAST_TURNED_ITEMS)
        return self;
    if (lf_merge_passes(length, job->levels) > 0)
        self.part /= 2;
    int64_t items = plan->line_count / lines->axes[self.axis].length * self.part * length;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++) {
        self.turned[operand] =
            job->data[operand] &&
            (box < LF_SMALLEST_BOX ||
             (length * LF_FEWEST_ACROSS > 1 << job->levels && lies_across(plan, operand)));
        if (self.turned[operand])
            self.bytes[operand / 2] =
                lf_round_up(items * size_of(plan, operand), LF_PART_ALIGNMENT);
    }
    self.by_radix = self.bytes[0] + self.bytes[1] > 0 && lf_radix_suits_rows(plan);
    return self;
}

/* The lines from `first` on, along the axis that is cut. */
static lf_sort_job part_from(const turning *self, lf_sort_job job, lf_axes *lines, int64_t first) {
    lf_axis *axis = &lines->axes[self->axis];
    axis->length = LF_MINIMUM(axis->length - first, self->part);
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        if (job.data[operand])
            job.data[operand] += first * axis->strides[operand];
    return job;
}

/* An operand as a tensor of unsigned integers. A value of several has an axis of its own. */
typedef struct plain_tensor {
    int64_t shape[LF_MAX_RANK + 2], strides[LF_MAX_RANK + 2];
    lf_tensor tensor;
} plain_tensor;

static const lf_tensor *describe(const lf_context *context, const lf_sort_job *job,
                                 const lf_axes *lines, int operand, plain_tensor *to) {
    int64_t unit = operand < LF_VALUES ? job->key_size : job->value_unit;
    int32_t rank = 0;
    for (; rank <= lines->count; rank++) {
        const lf_axis *axis = rank < lines->count ? &lines->axes[rank] : &job->along;
        to->shape[rank] = axis->length;
        to->strides[rank] = axis->strides[operand] / unit;
    }
    if (operand >= LF_VALUES && job->value_size > unit) {
        to->shape[rank] = job->value_size / unit;
        to->strides[rank++] = 1;
    }
    static const lf_type types[] = {LF_U8, LF_U16, LF_U32, LF_U64};
    to->tensor = (lf_tensor){
        job->data[operand], context->processor->device, rank, types[lf_log2_up(unit)], to->shape,
        to->strides};
    return &to->tensor;
}

static lf_status sort_long_lines(lf_context *context, const turning *self, const lf_sort_job *dense,
                                 const lf_axes *lines) {
    lf_sort_plan plan = *self->plan;
    plan.keys = dense->data[LF_KEYS];
    plan.sorted_keys = dense->data[LF_SORTED_KEYS];
    plan.values = dense->data[LF_VALUES];
    plan.sorted_values = dense->data[LF_SORTED_VALUES];
    plan.along = dense->along;
    plan.lines = *lines;
    plan.line_count = 1;
    for (int32_t axis = 0; axis < lines->count; axis++)
        plan.line_count *= lines->axes[axis].length;
    return lf_sort_gpu(context, &plan);
}

static lf_status sort_part(lf_context *context, const turning *self, const lf_sort_job *job,
                           const lf_axes *lines, lf_scratch scratch) {
    lf_sort_job dense = *job;
    lf_axes dense_lines = *lines;
    plain_tensor given, copy;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        if (self->turned[operand])
            lf_sort_redirect(&dense, &dense_lines, operand,
                             (char *)scratch.body + operand / 2 * self->bytes[0]);
    scratch.body = (char *)scratch.body + self->bytes[0] + self->bytes[1];
    for (int input = LF_KEYS; input < LF_MOST_OPERANDS; input += 2)
        if (self->turned[input])
            LF_TRY(lf_cast_operands(context, describe(context, job, lines, input, &given),
                                    describe(context, &dense, &dense_lines, input, &copy),
                                    nullptr));
    lf_axes merged = dense_lines;
    lf_axes_normalise(&merged);
    LF_TRY(self->by_radix ? sort_long_lines(context, self, &dense, &merged)
                          : lf_sort_in_tiles(context, &dense, &merged, nullptr, scratch));
    for (int output = LF_SORTED_KEYS; output < LF_MOST_OPERANDS; output += 2)
        if (self->turned[output])
            LF_TRY(lf_cast_operands(context, describe(context, &dense, &dense_lines, output, &copy),
                                    describe(context, job, lines, output, &given), nullptr));
    return LF_OK;
}

static lf_status sort_parts(lf_context *context, const turning *self, const lf_sort_job *job,
                            lf_scratch scratch) {
    const lf_axes *lines = &self->plan->lines;
    for (int64_t first = 0; first < lines->axes[self->axis].length; first += self->part) {
        lf_axes some = *lines;
        lf_sort_job part = part_from(self, *job, &some, first);
        LF_TRY(sort_part(context, self, &part, &some, scratch));
    }
    return LF_OK;
}

lf_status lf_sort_rows(lf_context *context, const lf_sort_plan *plan) {
    lf_sort_job job = lf_sort_job_for(context->processor, plan);
    const lf_segments *segments = plan->segments.offsets ? &plan->segments : nullptr;
    turning self = turning_for(plan, &job);
    int64_t dense_bytes = self.bytes[0] + self.bytes[1],
            length = plan->lines.axes[self.axis].length;
    if (self.by_radix) {
        lf_held_scratch held;
        LF_TRY(lf_scratch_hold(context, (size_t)dense_bytes, &held));
        lf_status status = sort_parts(context, &self, &job, (lf_scratch){.body = held.memory});
        lf_scratch_let_go(context, &held);
        return status;
    }
    int64_t lines = dense_bytes ? plan->line_count / length * self.part : plan->line_count;
    int64_t bytes = dense_bytes + lf_sort_scratch_bytes(context->processor, &job, lines, segments);
    lf_scratch scratch = {};
    if (bytes > 0)
        LF_TRY(lf_scratch_get(context, (size_t)bytes, &scratch));
    return dense_bytes ? sort_parts(context, &self, &job, scratch)
                       : lf_sort_in_tiles(context, &job, &plan->lines, segments, scratch);
}
