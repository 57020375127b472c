/* Plans the quantisations of columns.h. */
#include "ops/quantize/gpu/along/launch.h"
#include "ops/quantize/gpu/box/cut.h"
#include "ops/quantize/tuning.h"

enum { LONGEST_STEP = 1 << 29 }; /* items, whose bytes fit 32 bits */

static bool runs_across(const lf_quantize_plan *plan) {
    const lf_axis *sheet = &plan->rows.axes[plan->rows.count - 1];
    bool across = lf_magnitude(sheet->strides[LF_SCALES]) < LONGEST_STEP / (LF_QUAD * LF_WARP);
    for (int operand = LF_WIDE; operand <= LF_VALUES; operand++)
        across &= sheet->strides[operand] == 1 && plan->along.strides[operand] > 1 &&
                  plan->along.strides[operand] < LONGEST_STEP;
    return across && plan->wide_type != LF_F64 && plan->rounding == LF_NEAREST_EVEN;
}

/* Whether every four rows of an operand are neighbours that start at a multiple of their bytes. */
static bool has_quads(const lf_quantize_job *job, int operand, const char *data, int64_t bits) {
    int64_t all = job->sheet.length | job->plan.along.strides[operand];
    for (int32_t i = 0; i < job->plan.rows.count; i++)
        all |= job->plan.rows.axes[i].strides[operand];
    return job->sheet.strides[operand] == 1 && all % LF_QUAD == 0 &&
           (bits == 6 || (uintptr_t)data % (uintptr_t)(bits * LF_QUAD / 8) == 0);
}

/* Spaced rows move item by item, which beats staging unless blocks are long and items small. */
static bool suits_spacing(const lf_quantize_job *job) {
    const lf_quantize_plan *plan = &job->plan;
    return job->bits == 8 &&
           (plan->wide_type == LF_F32 || plan->block < LF_PIECE || !plan->finds_scales);
}

/* Numbers the quads' spans in the input's order. Returns false if the rows are no whole quads. */
static bool number_quads(const lf_box_cut *cut, lf_columns_arguments *self) {
    int64_t rows = (int64_t)self->spacing * LF_QUAD;
    for (int32_t i = 0; i < cut->count; i++) {
        int32_t which = cut->orders[LF_WIDE][i];
        const lf_box_axis *axis = &cut->axes[which];
        int64_t each = which == LF_ALONG_AXIS ? self->span_items : i == 0 ? rows : 1;
        lf_spot step = which == LF_ALONG_AXIS ? lf_span_step(cut, &self->grid, each) : (lf_spot){};
        if (which != LF_ALONG_AXIS)
            lf_take_steps(&step, &axis->step, (uint32_t)each);
        lf_nest_add(&self->quads, lf_divide_up(axis->extent, each), step);
    }
    self->total = self->quads.total * self->spacing;
    return cut->orders[LF_WIDE][0] == cut->count - 1 &&
           cut->axes[cut->count - 1].extent % rows == 0;
}

/* Whether boxes do so much twice that staging is quicker. */
static bool is_wasteful(const lf_box_cut *cut) {
    const lf_box_axis *sheet = &cut->axes[cut->count - 1];
    int64_t again = lf_round_up(sheet->length, sheet->extent) - sheet->length;
    return again * LF_QUAD_WASTE_PARTS > sheet->length;
}

bool lf_try_columns(lf_context *context, const lf_quantize_plan *plan, lf_status *status) {
    if (!runs_across(plan))
        return false;
    lf_columns_arguments self = {.pads = lf_pads_scales(plan)};
    lf_quantize_job *job = &self.job;
    lf_quantize_job_start(plan, job);
    int64_t size = lf_item_size(plan->wide_type);
    bool aligned = has_quads(job, LF_WIDE, plan->wide, 8 * size) &&
                   has_quads(job, LF_VALUES, plan->values, job->bits);
    int64_t spacing = aligned ? 1 : LF_WARP, rows = spacing * LF_QUAD;
    bool parted = !plan->finds_scales && plan->block > 2 * LF_LEAST_BOX_COLUMNS;
    int64_t columns = parted ? LF_LEAST_BOX_COLUMNS : plan->block;
    int64_t teams = LF_BLOCK >> lf_log2_up(LF_MINIMUM(lf_divide_up(columns, LF_GROUP), LF_BLOCK));
    if (teams < LF_MAXIMUM(spacing, LF_LEAST_QUAD_TEAMS) || (!aligned && !suits_spacing(job)) ||
        job->sheet.length < LF_MAXIMUM(rows, LF_LEAST_QUAD_ROWS))
        return false;
    int64_t round = teams * LF_QUAD * columns;
    int64_t items = lf_box_items(context, plan, (aligned ? LF_QUAD_ROUNDS : 1) * round);
    lf_box_wish wish = {lf_round_up(items, round), columns, {[LF_WIDE] = 1}, rows, parted};
    lf_box_cut cut;
    self.spacing = (uint32_t)spacing;
    self.span_items = (int32_t)columns;
    if (!lf_cut_boxes(plan, wish, &cut, &self.grid) || !number_quads(&cut, &self) ||
        is_wasteful(&cut))
        return false;
    self.steps[LF_WIDE] = (uint32_t)(plan->along.strides[LF_WIDE] * size);
    self.steps[LF_VALUES] = (uint32_t)(plan->along.strides[LF_VALUES] * job->bits / 8);
    self.steps[LF_SCALES] = (uint32_t)job->sheet.strides[LF_SCALES];
    self.teams = (uint32_t)teams;
    self.team_level = (uint32_t)lf_log2_up(teams);
    self.spacing_level = (uint32_t)lf_log2_up(spacing);
    self.size = (uint32_t)size;
    *status = lf_box_launch(context, LF_QUANTIZE_COLUMNS, &cut, 0, &self, sizeof self);
    return true;
}
