/* Plans the stages of stages.h, and the quantisations of turn.h. */
#include "ops/quantize/gpu/along/launch.h"
#include "ops/quantize/gpu/box/cut.h"
#include "ops/quantize/tuning.h"

/* Cuts a box's columns into spans, and those into pieces that fill 8, 16 or 32 registers well. */
static void cut_spans(const lf_box_cut *cut, const lf_box_grid *grid, lf_stages *self) {
    int64_t block = LF_MINIMUM(cut->plan->block, grid->unit_items), least = INT64_MAX;
    bool shared = cut->plan->finds_scales || grid->unit_blocks > 1;

    for (int64_t items = LF_PIECE; items >= LF_GROUP; items /= 2) {
        int64_t cost = lf_divide_up(block, items) * (items + LF_PIECE_OVERHEAD);
        if (cost < least)
            least = cost, self->piece_items = (int32_t)items;
    }
    self->span_items = (int32_t)(shared ? block : LF_MINIMUM(block, self->piece_items));
    self->members = (uint32_t)lf_divide_up(self->span_items, self->piece_items);
    self->teams = lf_divisor_for(LF_MAXIMUM(LF_BLOCK / self->members, 1));
}

static int64_t span_count(const lf_box_cut *cut, const lf_stages *self, int32_t which) {
    int64_t extent = cut->axes[which].extent;
    return which == LF_ALONG_AXIS ? lf_divide_up(extent, self->span_items) : extent;
}

bool lf_scatters_scales(const lf_quantize_plan *plan) {
    bool down = false;
    for (const lf_axis *axis = plan->rows.axes; axis < plan->rows.axes + plan->rows.count; axis++)
        down |= axis->strides[LF_SCALES] == 1 && axis->length >= LF_WARP;
    return down && plan->finds_scales && !plan->padded_columns &&
           plan->blocks >= LF_SCATTERED_BLOCKS && plan->along.strides[LF_WIDE] == 1 &&
           plan->block <= LF_SCATTERED_BLOCK_ITEMS;
}

/* The axes by which spans are numbered, innermost first. */
static const int32_t *span_order(const lf_box_cut *cut) {
    return cut->orders[lf_scatters_scales(cut->plan) ? LF_SCALES : LF_WIDE];
}

/* A bit for each axis along which a warp's spans differ. */
static uint32_t axes_of_warp(const lf_box_cut *cut, const lf_stages *self) {
    uint32_t axes = 0;
    for (int64_t i = 0, lanes = 1; i < cut->count && 2 * lanes <= LF_WARP; i++) {
        int32_t which = span_order(cut)[i];
        lanes *= span_count(cut, self, which);
        axes |= (uint32_t)(span_count(cut, self, which) > 1) << which;
    }
    return axes;
}

typedef struct layout {
    int operand;
    int64_t size, group; /* an item's bytes, and the items that a thread moves at once */
    int64_t items;       /* of the axes so far */
    bool open;           /* they are all in the line */
} layout;

/* Whether steps of these items would crowd a warp into few banks. */
static bool crowds(const layout *self, int64_t items) {
    return items >= LF_WARP && items * self->size % LF_SECTOR == 0;
}

/* Ends the line. Whole chunks are copied in, so the first gap has room for their ends. */
static int64_t pitch_for(layout *self, lf_lines *lines, int64_t stride) {
    int64_t pitch = self->items + (lines->starts.total == 1 ? self->group - 1 : 0);
    pitch += (stride - pitch) & (self->group - 1);
    self->open = false;
    return pitch + (pitch / self->group % 2 ? 0 : self->group);
}

/* Lays out an operand's stage, in the order of its memory, and gives its bytes. */
static int64_t lay_out(lf_box_cut *cut, layout self, lf_stages *stages, lf_spot *span) {
    int operand = self.operand;
    lf_lines *lines = &stages->lines[operand];
    uint32_t warp = axes_of_warp(cut, stages);
    *lines = (lf_lines){.starts.total = 1, .items = 1};
    for (int32_t i = 0; i < cut->count; i++) {
        int32_t which = cut->orders[operand][i];
        lf_box_axis *axis = &cut->axes[which];
        bool along = which == LF_ALONG_AXIS, in_warp = warp >> which & 1;
        int64_t stride = axis->strides[operand], extent = axis->extent;
        if (extent == 1)
            continue;
        if (!self.open || stride != self.items || (!along && in_warp && crowds(&self, stride)))
            self.items = pitch_for(&self, lines, stride);
        axis->step.stage[operand] = (uint32_t)self.items;
        lf_spot step = axis->step;
        if (along && self.open && in_warp && crowds(&self, stride * stages->span_items)) {
            lines->column_items = lines->items;
            self.items = lines->items *= stages->span_items;
            step = (lf_spot){};
            lf_take_steps(&step, &axis->step, (uint32_t)stages->span_items);
            self.items = step.stage[operand] =
                (uint32_t)pitch_for(&self, lines, stride * stages->span_items);
            extent = span_count(cut, stages, which);
            span->stage[operand] = step.stage[operand];
        } else if (along) {
            span->stage[operand] = step.stage[operand] * (uint32_t)stages->span_items;
            lines->column_items = self.open && extent < axis->length ? lines->items : 0;
        }
        self.items *= extent;
        if (self.open)
            lines->items = (int32_t)self.items;
        else
            lf_nest_add(&lines->starts, extent, step);
        self.open &= extent == axis->length;
    }
    lines->column_items = lines->column_items ?: lines->items;
    stages->steps[operand] = cut->axes[LF_ALONG_AXIS].step.stage[operand];
    lf_choose_teams(lines, self.group);
    return lf_round_up(self.items + 2 * self.group, self.group) * self.size;
}

/* Whether each piece of an operand is whole runs of `items` neighbours, aligned in the stage. */
static bool has_runs(const lf_box_cut *cut, const lf_stages *self, int operand, int64_t items) {
    int64_t all = cut->plan->along.length | cut->plan->block | cut->axes[LF_ALONG_AXIS].extent;
    for (int32_t i = LF_ALONG_AXIS + 1; i < cut->count; i++)
        all |= cut->axes[i].strides[operand];
    return cut->plan->along.strides[operand] == 1 && self->steps[operand] == 1 && all % items == 0;
}

/* Gives the bytes of both stages. */
static int64_t plan_stages(lf_box_cut *cut, const lf_box_grid *grid, lf_stages *self) {
    int64_t size = lf_item_size(cut->plan->wide_type);
    cut_spans(cut, grid, self);
    lf_spot span = lf_span_step(cut, grid, self->span_items);
    self->codes = (uint32_t)lay_out(cut, (layout){LF_WIDE, size, LF_WIDEST_ACCESS / size, 1, true},
                                    self, &span);
    int64_t bytes = lay_out(cut, (layout){LF_VALUES, 1, LF_CODES_AT_ONCE, 1, true}, self, &span);
    self->spans = (lf_nest){};
    for (int32_t i = 0; i < cut->count; i++) {
        int32_t which = span_order(cut)[i];
        lf_nest_add(&self->spans, span_count(cut, self, which),
                    which == LF_ALONG_AXIS ? span : cut->axes[which].step);
    }
    self->by_words = has_runs(cut, self, LF_VALUES, sizeof(uint32_t));
    self->by_chunks = has_runs(cut, self, LF_WIDE, LF_WIDEST_ACCESS / size) &&
                      (uintptr_t)cut->plan->wide % LF_WIDEST_ACCESS == 0;
    return self->codes + bytes;
}

/* A short second block does not repay boxes of its own. */
static int64_t least_columns(const lf_quantize_plan *plan) {
    if (!plan->finds_scales)
        return LF_MINIMUM(plan->block, LF_LEAST_BOX_COLUMNS);
    return 2 * plan->along.length < 3 * plan->block ? plan->along.length : plan->block;
}

bool lf_try_turn(lf_context *context, const lf_quantize_plan *plan, lf_status *status) {
    int64_t size = lf_item_size(plan->wide_type), bits = lf_stored_bits(plan->value_type), bytes;
    if (plan->wide_type == LF_F64 || plan->rounding != LF_NEAREST_EVEN ||
        (uintptr_t)plan->values % (uintptr_t)(2 * (bits & -bits)) != 0)
        return false;
    lf_turn_arguments self = {};
    lf_stages *stages = &self.stages;
    lf_box_wish wish = {
        lf_box_items(context, plan, LF_TURN_BYTES / size),
        least_columns(plan),
        {[LF_WIDE] = 1, [LF_VALUES] = plan->dequantizes ? 1 : LF_VALUE_LINE_WEIGHT}};
    if (lf_scatters_scales(plan)) {
        wish.runs[LF_WIDE] = wish.runs[LF_VALUES] = LF_ITEMS_FOR_SCALE;
        wish.runs[LF_SCALES] = 1;
    }
    lf_box_cut cut;
    do {
        if (wish.items < wish.columns || !lf_cut_boxes(plan, wish, &cut, &self.grid))
            return false;
        bytes = plan_stages(&cut, &self.grid, stages);
        wish.items = wish.items * 7 / 8;
    } while (bytes > LF_TURN_SHARED_BYTES);
    if (LF_MINIMUM(stages->lines[LF_WIDE].items, stages->lines[LF_VALUES].items) <
            LF_SHORTEST_LINE ||
        stages->members > LF_MOST_MEMBERS)
        return false;
    lf_quantize_job_start(plan, &self.job);
    self.pads = lf_pads_scales(plan);
    *status = lf_box_launch(context, plan->dequantizes ? LF_DEQUANTIZE_TURN : LF_QUANTIZE_TURN,
                            &cut, bytes, &self, sizeof self);
    return true;
}
