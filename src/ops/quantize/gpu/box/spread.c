/* Plans the dequantisations of spread.h. */
#include "ops/quantize/gpu/box/cut.h"
#include "ops/quantize/tuning.h"

/* Whether a group of neighbours that is aligned in one operand is so in the other. */
static bool shares_groups(const lf_quantize_plan *plan) {
    uint32_t bits = lf_stored_bits(plan->value_type);
    int64_t drift = plan->along.strides[LF_WIDE] - plan->along.strides[LF_VALUES];
    for (const lf_axis *axis = plan->rows.axes; axis < plan->rows.axes + plan->rows.count; axis++)
        drift |= axis->strides[LF_WIDE] - axis->strides[LF_VALUES];
    return plan->wide_type != LF_F64 && drift % LF_GROUP == 0 &&
           (uintptr_t)plan->wide % LF_WIDEST_ACCESS == 0 &&
           (uintptr_t)plan->values % (bits & -bits) == 0;
}

/* Makes lines of the innermost axes, and gives each scale of the box a place in the table, in the
 * output's order. Returns the number of places. */
static int64_t lay_out(lf_box_cut *cut, lf_spread_arguments *self) {
    int64_t block = self->block.value, run = 1, places = 1, across = 0, columns = 1;
    bool open = true;
    self->lines = (lf_lines){.starts.total = 1};
    self->wraps = false;
    for (int32_t i = 0; i < cut->count; i++) {
        lf_box_axis *axis = &cut->axes[cut->orders[LF_WIDE][i]];
        bool along = axis == &cut->axes[LF_ALONG_AXIS], moves = axis->extent > 1;
        open &= !moves || (axis->strides[LF_WIDE] == run && axis->strides[LF_VALUES] == run);
        if (along && open && moves) {
            across = run;
            columns = axis->extent;
            self->wraps = across > 1;
            places += self->wraps ? LF_GROUP - 1 : 0;
            self->lines.column_items = axis->extent < axis->length ? (int32_t)run : 0;
        }
        if (along)
            self->pitch = lf_divisor_for((uint32_t)places);
        else
            axis->step.stage[LF_SCALES] = (uint32_t)places;
        places *= along ? lf_divide_up(axis->extent, block) : axis->extent;
        if (open)
            run *= axis->extent;
        else
            lf_nest_add(&self->lines.starts, axis->extent, axis->step);
        open &= axis->extent == axis->length;
    }
    across = across ?: run;
    self->lines.items = (int32_t)run;
    self->lines.column_items = self->lines.column_items ?: (int32_t)run;
    self->across = lf_divisor_for((uint32_t)across);
    self->slab = lf_divisor_for((uint32_t)(across * LF_MINIMUM(block, columns)));
    self->sheet = lf_divisor_for((uint32_t)(across * columns));
    self->sheet_slabs = (uint32_t)lf_divide_up(columns, block);
    return places;
}

/* The scales are read in the order of their memory. */
static void number_scales(const lf_box_cut *cut, lf_spread_arguments *self) {
    for (int32_t i = 0; i < cut->count; i++) {
        int32_t which = cut->orders[LF_SCALES][i];
        if (which == LF_ALONG_AXIS)
            lf_nest_add(&self->scales, self->grid.unit_blocks,
                        (lf_spot){.memory[LF_SCALES] = (uint32_t)self->grid.block_stride,
                                  .stage[LF_SCALES] = self->pitch.value,
                                  .column = 1});
        else
            lf_nest_add(&self->scales, cut->axes[which].extent, cut->axes[which].step);
    }
}

static bool is_regular(const lf_box_cut *cut, const lf_spread_arguments *self) {
    if (self->across.value > 1)
        return !self->wraps;
    int64_t starts = self->block.value | cut->plan->block;
    for (int32_t i = 0; i < cut->count; i++)
        starts |= i == LF_ALONG_AXIS ? 0 : cut->axes[i].strides[LF_WIDE];
    bool one_slab = self->slab.value == (uint32_t)self->lines.items;
    bool one_sheet = self->sheet.value == (uint32_t)self->lines.items;
    return one_slab ||
           (starts % LF_GROUP == 0 && (one_sheet || self->sheet.value % self->slab.value == 0));
}

static int64_t table_bytes(const lf_spread_arguments *self, int64_t places) {
    int64_t entries = self->across.value > 1 ? (places / LF_GROUP + 2) * LF_TABLE_ROW : places;
    return entries * (int64_t)sizeof(float);
}

bool lf_try_spread(lf_context *context, const lf_quantize_plan *plan, lf_status *status) {
    if (!shares_groups(plan))
        return false;
    lf_spread_arguments self = {.plan = *plan};
    int64_t size = lf_item_size(plan->wide_type), bytes;
    lf_box_wish wish = {
        lf_box_items(context, plan, LF_SPREAD_BYTES / size),
        LF_MINIMUM(plan->block, LF_SPREAD_COLUMNS),
        {[LF_WIDE] = LF_MINIMUM(LF_MAXIMUM(plan->block, LF_LEAST_BOX_COLUMNS), LF_SPREAD_BYTES) *
                     LF_BLOCKS_FOR_SCALE,
         [LF_SCALES] = 1}};
    lf_box_cut cut;
    do {
        if (!lf_cut_boxes(plan, wish, &cut, &self.grid))
            return false;
        self.block = lf_divisor_for((uint32_t)LF_MINIMUM(plan->block, self.grid.unit_items));
        bytes = table_bytes(&self, lay_out(&cut, &self));
        wish.items = wish.items * 3 / 4;
    } while (bytes > LF_SPREAD_TABLE_BYTES);
    if (self.lines.items < LF_SHORTEST_LINE)
        return false;
    self.regular = is_regular(&cut, &self);
    number_scales(&cut, &self);
    lf_choose_teams(&self.lines, LF_WIDEST_ACCESS / size);
    *status = lf_box_launch(context, LF_DEQUANTIZE_SPREAD, &cut, bytes, &self, sizeof self);
    return true;
}
