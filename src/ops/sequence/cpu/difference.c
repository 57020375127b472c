/* Adjacent difference on the CPU. A task is a box of lines, and a part of the axis. It goes a chunk
 * at a time, along memory if that makes long loops, and else along the chunk's longest axis.
 *
 * In place, every walk runs toward the neighbours, so that none is overwritten before it is read.
 * The results at the end of each part, whose neighbours are another task's, are made beforehand. */
#include "core/error.h"
#include "ops/common/boxes.h"
#include "ops/common/cpu/movers.h"
#include "ops/common/cpu/team.h"
#include "ops/sequence/cpu/kernels.h"
#include "ops/sequence/tuning.h"

/* `input` is the first item that has a neighbour, and `output` is where its result lies. */
typedef struct job {
    const lf_sequence_kernels *kernels;
    const lf_mover *mover;
    lf_type type;
    char *input, *output;
    int64_t neighbour;
    lf_axis along;      /* of the items that have one */
    int64_t lone_place; /* along the axis, of those that are copied */
    bool copies;
    lf_axes lines;
    lf_boxes boxes;
    int64_t chunk, part, parts; /* the first two count steps along the axis */
    char *saved;                /* a box for each task; null unless parts are made in place */
} job;

typedef enum action { SUBTRACT, COPY } action;

static void run_nest(const job *self, action what, lf_axes *nest, char *from, char *to) {
    lf_axes_normalise(nest);
    int32_t chosen = nest->count - 1;
    for (int32_t i = 0; i < nest->count && lf_innermost(nest)->length < LF_LEAST_RUN; i++)
        chosen = nest->axes[i].length > nest->axes[chosen].length ? i : chosen;
    lf_axis run = nest->axes[chosen];
    int64_t places[LF_MAX_RANK] = {}, input = 0, output = 0;
    nest->axes[chosen].length = 1;
    for (int32_t axis = 0; axis >= 0;) {
        lf_differences each = {{from + input, run.strides[LF_INPUT]},
                               {to + output, run.strides[LF_OUTPUT]},
                               self->neighbour,
                               run.length};
        if (what == SUBTRACT)
            self->kernels->subtract(self->type, &each);
        else
            self->mover->move(each.results.data, each.items.data,
                              &(lf_pieces){run.length, lf_item_size(self->type),
                                           each.results.stride, each.items.stride});
        for (axis = nest->count - 1; axis >= 0; axis--) {
            const lf_axis *each_axis = &nest->axes[axis];
            int64_t steps = ++places[axis] < each_axis->length ? 1 : 1 - each_axis->length;
            input += steps * each_axis->strides[LF_INPUT];
            output += steps * each_axis->strides[LF_OUTPUT];
            if (steps == 1)
                break;
            places[axis] = 0;
        }
    }
}

static void box_nest(const job *self, const lf_nest_box *box, lf_axes *nest) {
    nest->count = 0;
    for (int32_t i = self->boxes.cut_axis; i < self->lines.count; i++)
        nest->axes[nest->count++] = self->lines.axes[i];
    nest->axes[0].length = box->extent;
}

static void run_steps(const job *self, action what, const lf_nest_box *box, int64_t first,
                      int64_t count) {
    lf_axes nest;
    box_nest(self, box, &nest);
    nest.axes[nest.count] = self->along;
    nest.axes[nest.count++].length = count;
    run_nest(self, what, &nest,
             self->input + (box->at.of[LF_INPUT] + first * self->along.strides[LF_INPUT]),
             self->output + (box->at.of[LF_OUTPUT] + first * self->along.strides[LF_OUTPUT]));
}

/* Makes a task's last results in its saved box, or copies them from there. */
static void run_saved(const job *self, action what, const lf_nest_box *box, int64_t task,
                      int64_t last) {
    lf_axes nest;
    int64_t size = lf_item_size(self->type), stride = size;
    char *saved = self->saved + task * self->boxes.items * size;
    char *items = self->input + (box->at.of[LF_INPUT] + last * self->along.strides[LF_INPUT]);
    box_nest(self, box, &nest);
    for (int32_t i = nest.count - 1; i >= 0; stride *= nest.axes[i--].length)
        nest.axes[i].strides[what == SUBTRACT ? LF_OUTPUT : LF_INPUT] = stride;
    run_nest(self, what, &nest, what == SUBTRACT ? items : saved, what == SUBTRACT ? saved : items);
}

static lf_range steps_of(const job *self, int64_t task) {
    int64_t first = task % self->parts * self->part;
    return (lf_range){first, LF_MINIMUM(first + self->part, self->along.length)};
}

static void save_ends(const void *given, lf_member *member) {
    const job *self = given;
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t task = tasks.first; task < tasks.end; task++) {
            lf_nest_box box = lf_boxes_get(&self->boxes, task / self->parts);
            run_saved(self, SUBTRACT, &box, task, steps_of(self, task).end - 1);
        }
}

static void run_tasks(const void *given, lf_member *member) {
    const job *self = given;
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t task = tasks.first; task < tasks.end; task++) {
            lf_nest_box box = lf_boxes_get(&self->boxes, task / self->parts);
            lf_range steps = steps_of(self, task);
            if (self->copies &&
                (self->lone_place < 0 ? steps.first == 0 : steps.end == self->lone_place))
                run_steps(self, COPY, &box, self->lone_place, 1);
            steps.end -= self->saved != nullptr;
            for (int64_t first = steps.first; first < steps.end; first += self->chunk)
                run_steps(self, SUBTRACT, &box, first, LF_MINIMUM(self->chunk, steps.end - first));
            if (self->saved)
                run_saved(self, COPY, &box, task, steps.end);
        }
}

static void turn_round(job *self, lf_axis *axis) {
    self->input += (axis->length - 1) * axis->strides[LF_INPUT];
    self->output += (axis->length - 1) * axis->strides[LF_OUTPUT];
    axis->strides[LF_INPUT] *= -1;
    axis->strides[LF_OUTPUT] *= -1;
}

static void orient(const lf_difference_plan *plan, job *self) {
    const int64_t *strides = plan->along.strides;
    bool in_place = plan->input == plan->output;
    self->along.length = plan->count.capacity - 1;
    self->neighbour = plan->right ? strides[LF_INPUT] : -strides[LF_INPUT];
    self->copies = !plan->trimmed && !in_place;
    self->lone_place = plan->right ? self->along.length : -1;
    if (self->along.length == 0) {
        self->lone_place = 0;
    } else if (!plan->right) {
        self->input += strides[LF_INPUT];
        self->output += plan->trimmed ? 0 : strides[LF_OUTPUT];
        if (in_place)
            turn_round(self, &self->along);
    }
    for (int32_t i = 0; i < self->lines.count && in_place && self->along.strides[LF_INPUT] < 0; i++)
        turn_round(self, &self->lines.axes[i]);
}

/* A box has the lines that lie within a step along the axis, and more if the axis is short. */
static void cut_lines(job *self) {
    int64_t within = 1, steps = LF_MAXIMUM(self->along.length, 1);
    for (const lf_axis *axis = self->lines.axes; axis < self->lines.axes + self->lines.count;
         axis++)
        within *= lf_axis_spacing(axis) < lf_axis_spacing(&self->along) ? axis->length : 1;
    self->boxes = lf_boxes_cut(&self->lines, LF_MAXIMUM(LF_MINIMUM(within, LF_DIFFERENCE_CHUNK),
                                                        LF_DIFFERENCE_CHUNK / steps));
    self->chunk = LF_MAXIMUM(LF_DIFFERENCE_CHUNK / self->boxes.items, LF_LEAST_RUN);
}

lf_status lf_difference_cpu(lf_context *context, const lf_difference_plan *plan) {
    int64_t size = lf_item_size(plan->type), bytes = plan->line_count * plan->count.capacity * size;
    job self = {lf_sequence_kernels_for(context->cpu.isa, size),
                lf_mover_for(context->cpu.isa),
                plan->type,
                (char *)plan->input,
                plan->output,
                .along = plan->along,
                .lines = plan->lines};
    lf_team team = lf_team_for(context, bytes * LF_DIFFERENCE_COST);
    bool in_place = plan->input == plan->output;
    orient(plan, &self);
    cut_lines(&self);
    bool saves = in_place && team.size > 1 && self.along.length > self.chunk &&
                 self.boxes.count < team.size * LF_PARTS_IN_PLACE;
    LF_TRY(lf_team_form(context, bytes, 0,
                        saves ? 2 * LF_PARTS_IN_PLACE * self.boxes.items * size : 0, &team));
    if (context->dry_run)
        return LF_OK;
    int64_t parts = saves ? lf_divide_up(team.size * LF_PARTS_IN_PLACE, self.boxes.count) : 1;
    self.part = in_place ? LF_MAXIMUM(lf_divide_up(self.along.length, parts), 1) : self.chunk;
    self.parts = LF_MAXIMUM(lf_divide_up(self.along.length, self.part), 1);
    self.saved = in_place && self.parts > 1 ? team.shared : nullptr;
    if (self.saved)
        lf_team_run(&team, self.boxes.count * self.parts, save_ends, &self);
    lf_team_run(&team, self.boxes.count * self.parts, run_tasks, &self);
    return LF_OK;
}
