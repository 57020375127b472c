/* Plans and launches an adjacent difference. */
#include "core/error.h"
#include "ops/common/gpu/header.h"
#include "ops/sequence/gpu/launch.h"

enum : int64_t { CACHE_LINE = 128, STAGE_SLACK_BYTES = 64 /* for each stretch's alignment */ };

/* A call's loop nest, in the output's order, in which one axis is marked as the one along. */
typedef struct nest {
    lf_axes axes;
    int64_t size;
    bool right, in_place;
} nest;

static int32_t find_along(const lf_axes *axes) {
    int32_t along = axes->count - 1;
    while (along >= 0 && axes->axes[along].strides[LF_PLACE_ALONG] == 0)
        along--;
    return along;
}

static void swap_operands(lf_axes *axes) {
    for (lf_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
        int64_t input = axis->strides[LF_INPUT];
        axis->strides[LF_INPUT] = axis->strides[LF_OUTPUT];
        axis->strides[LF_OUTPUT] = input;
    }
}

static void arrange(const lf_difference_plan *plan, nest *self, lf_difference_job *job) {
    const int64_t *along = plan->along.strides;
    *self = (nest){plan->lines, lf_item_size(plan->type), plan->right, plan->input == plan->output};
    self->axes.count -= plan->line_count == 1;
    self->axes.axes[self->axes.count] = plan->along;
    self->axes.axes[self->axes.count++].strides[LF_PLACE_ALONG] = 1;
    swap_operands(&self->axes);
    lf_axes_normalise(&self->axes);
    swap_operands(&self->axes);
    *job = (lf_difference_job){plan->input + (plan->trimmed && !plan->right ? along[LF_INPUT] : 0),
                               plan->output,
                               plan->right ? along[LF_INPUT] : -along[LF_INPUT],
                               plan->count,
                               .type = plan->type,
                               .trimmed = plan->trimmed,
                               .in_place = self->in_place,

                               .low = plan->low,
                               .high = plan->high};
}

static lf_status prepare_turns(lf_context *context, lf_difference_job *job) {
    lf_scratch scratch;
    size_t bytes = job->tiling.boxes * sizeof *job->loaded;
    bool fits = bytes + sizeof(uint64_t) <= sizeof(uint32_t[LF_HEADER_COUNTERS]);
    LF_TRY(lf_scratch_get(context, fits ? 0 : bytes, &scratch));
    job->tickets = ((lf_scratch_header *)scratch.header)->arrivals;
    job->loaded = fits ? (uint64_t *)job->tickets + 1 : scratch.body;
    return fits ? LF_OK : lf_zero(context, job->loaded, bytes);
}

/* Boxes are numbered along the axis first where their neighbours must be near in time. */
static lf_status launch(lf_context *context, const nest *self, int kernel, const int32_t *extents,
                        int32_t shared_bytes, lf_difference_job *job) {
    int32_t along = job->reach > 0 ? -1 : find_along(&self->axes), last = self->axes.count - 1;
    bool far = lf_magnitude(job->neighbour) > LF_FAR_NEIGHBOUR_BYTES;
    int32_t quickest = along >= 0 && (far || self->in_place) ? along : last;
    LF_TRY(lf_tiling_from(&self->axes, extents, quickest, &job->tiling));
    job->length = self->axes.axes[quickest].length;
    job->extent = (uint32_t)extents[quickest];
    LF_TRY(lf_context_fault_word(context, &job->fault));
    if (self->in_place && job->neighbour != 0 && job->extent < job->length) {
        job->backwards = !self->right || kernel == LF_DIFFERENCE_ITEMS_KERNEL;
        LF_TRY(prepare_turns(context, job));
    }
    int64_t blocks = job->tiling.boxes, units = context->processor->info.units;
    if (kernel == LF_DIFFERENCE_ITEMS_KERNEL)
        blocks = LF_MINIMUM(blocks, units * LF_DIFFERENCE_BLOCKS_PER_UNIT);
    else if (job->tickets)
        blocks = LF_MINIMUM(blocks, units * LF_ROW_BLOCKS_PER_UNIT);
    return lf_sequence_launch(context, self->size, kernel,
                              (lf_grid){blocks, LF_SEQUENCE_BLOCK, shared_bytes}, job, sizeof *job);
}

/* Makes the innermost axis a row, which takes in the axis along if that continues it within so many
 * items. Returns the items from one to its neighbour in that row, or 0. */
static int64_t join_row(lf_axes *axes, int64_t most) {
    lf_axis *row = &axes->axes[axes->count - 1];
    int32_t along = find_along(axes);
    int64_t length = row->length, distance = along == axes->count - 1;
    if (along >= 0 && along == axes->count - 2 && length <= most &&
        row[-1].strides[LF_INPUT] == length && row[-1].strides[LF_OUTPUT] == length) {
        distance = length;
        length *= (--row)->length;
        axes->count--;
    }
    *row = (lf_axis){length, {1, 1, [LF_PLACE_IN_ROW] = 1}};
    return distance;
}

/* The items of a stage. */
static int64_t choose_room(const lf_context *context, int64_t items, int64_t size) {
    int64_t bytes = lf_round_up(2 * items / context->processor->info.units * size, 4 * CACHE_LINE);
    return LF_MINIMUM(LF_MAXIMUM(bytes, LF_LEAST_ROW_STAGE_BYTES), LF_ROW_STAGE_BYTES) / size;
}

/* Cuts a row evenly, in whole cache lines; or gives a box as many rows as follow each other. */
static void shape_box(const lf_axes *axes, int64_t room, int64_t size, int64_t distance,
                      lf_difference_job *job) {
    const lf_axis *row = &axes->axes[axes->count - 1];
    int64_t line = CACHE_LINE / size, pitch = row->length + (job->trimmed ? distance : 0);
    int64_t most = distance > 0 ? (room - distance) / line * line : room / 2;
    int64_t width = lf_round_up(lf_divide_up(row->length, lf_divide_up(row->length, most)), line);
    job->width = (uint32_t)LF_MINIMUM(width, row->length);
    job->rows = 1;
    if (distance > 0 && axes->count > 1 && row[-1].strides[LF_INPUT] == pitch &&
        row[-1].strides[LF_OUTPUT] == row->length)
        job->rows = (uint32_t)LF_MAXIMUM(LF_MINIMUM(most / pitch, row[-1].length), 1);
    static_assert(LF_ROW_STAGE_BYTES < 1 << 15);
    job->row_shift = 16 + (uint32_t)lf_log2_up(job->width);
    job->row_factor = ((1U << job->row_shift) - 1) / job->width;
    job->second_stretch = (uint32_t)(lf_round_up(job->width * size, 16) + 16);
}

/* Returns the bytes of the stage, or 0 if the rows are not dense, or would leave it nearly empty.
 * In place, a box's neighbours must lie in just one other box. */
static int32_t plan_rows(const lf_context *context, const lf_difference_plan *plan, nest *self,
                         int32_t *extents, lf_difference_job *job) {
    lf_axes axes = self->axes;
    const int64_t *strides = axes.axes[axes.count - 1].strides;
    if (strides[LF_INPUT] != 1 || strides[LF_OUTPUT] != 1)
        return 0;
    int64_t items = plan->line_count * plan->along.length,
            room = choose_room(context, items, self->size);
    int64_t distance = join_row(&axes, room / (self->in_place ? 4 : 2));
    shape_box(&axes, room, self->size, distance, job);
    if (job->rows * job->width < LF_MINIMUM(room / LF_EMPTIEST_STAGE, items))
        return 0;
    lf_axis *row = &axes.axes[axes.count - 1];
    for (int32_t i = 0; i < axes.count; i++)
        extents[i] = (int32_t)(i == axes.count - 1   ? job->width
                               : i == axes.count - 2 ? job->rows
                                                     : 1);
    if (job->rows > 1) {
        row[-1].strides[LF_PLACE_ALONG] = 1;
        job->row_count = row[-1].length;
        job->gap = plan->trimmed ? (uint32_t)distance : 0;
    }
    job->row_items = row->length;
    job->reach = (uint32_t)(distance * self->size);
    job->lone_items = plan->trimmed ? 0 : distance;
    job->lone_row = plan->trimmed || distance > 0 ? -1 : self->right ? plan->along.length - 1 : 0;
    self->axes = axes;
    return (int32_t)(room * self->size + STAGE_SLACK_BYTES);
}

/* The kernel by items has no neighbours at place 0, so it walks backwards for right ones. */
static void turn_round(lf_axis *along, int64_t size, lf_difference_job *job) {
    job->input_shift = size * (along->strides[LF_INPUT] *= -1);
    job->output_shift = size * (along->strides[LF_OUTPUT] *= -1);
    job->input -= (along->length - 1) * job->input_shift;
    job->output -= (along->length - 1) * job->output_shift;
}

/* If the input lies in another order, a box is short along the output and long along the input. */
static void cross(lf_axes *axes, int32_t *extents) {
    int32_t last = axes->count - 1, nearest = last;
    for (int32_t i = 0; i < last; i++)
        if (lf_axis_spacing(&axes->axes[i]) < lf_axis_spacing(&axes->axes[nearest]))
            nearest = i;
    if (nearest == last)
        return;
    lf_axis moved = axes->axes[nearest];
    for (; nearest < last - 1; nearest++)
        axes->axes[nearest] = axes->axes[nearest + 1];
    axes->axes[nearest] = moved;
    if (moved.length >= LF_CROSSING_ITEMS)
        extents[last] = LF_CROSSING_ITEMS;
}

lf_status lf_difference_gpu(lf_context *context, const lf_difference_plan *plan) {
    nest self;
    lf_difference_job job;
    int32_t extents[LF_MAX_RANK] = {};
    arrange(plan, &self, &job);
    for (lf_axis *axis = self.axes.axes; axis < self.axes.axes + self.axes.count; axis++) {
        axis->strides[LF_INPUT] >>= lf_log2_up(self.size);
        axis->strides[LF_OUTPUT] >>= lf_log2_up(self.size);
    }
    int32_t stage_bytes = plan_rows(context, plan, &self, extents, &job),
            along = find_along(&self.axes);
    if (stage_bytes > 0)
        return launch(context, &self, LF_DIFFERENCE_ROWS_KERNEL, extents, stage_bytes, &job);
    if (plan->right && !plan->trimmed && along >= 0)
        turn_round(&self.axes.axes[along], self.size, &job);
    cross(&self.axes, extents);
    lf_tiling_choose(&self.axes, LF_SEQUENCE_BLOCK * LF_DIFFERENCE_EACH, extents);
    return launch(context, &self, LF_DIFFERENCE_ITEMS_KERNEL, extents, 0, &job);
}
