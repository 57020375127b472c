/* Cuts sheets into tiles, and tiles into batches. */
#include "ops/common/boxes.h"
#include "ops/quantize/cpu/job.h"
#include "ops/quantize/tuning.h"

int64_t lf_longest_block(const lf_quantize_plan *plan) {
    return lf_runs_along_memory(plan) ? LF_REREAD_ITEMS : LF_LONGEST_COLUMN;
}

static int32_t even_length(int64_t length, int64_t limit) {
    int64_t unit = LF_MINIMUM(lf_power_below(limit), LF_STEP);
    return (int32_t)lf_even_limit(length, limit / unit * unit, 1, unit);
}

/* Gives a tile about `wanted` items of each row: some whole blocks, or a part of one. */
static void cut_rows(lf_quantize_task *task, int64_t wanted, bool rereads) {
    const lf_quantize_plan *plan = task->plan;
    int64_t items = plan->block;
    task->unit_blocks = 1;
    if (plan->block <= wanted)
        task->unit_blocks = LF_MINIMUM(lf_power_below(wanted / plan->block), plan->blocks);
    else if (!rereads)
        items = even_length(plan->block, wanted);
    if (plan->along.length <= wanted)
        task->unit_blocks = plan->blocks;
    task->parts = lf_divide_up(plan->block, items);
    task->block = (int32_t)items;
    task->tile[task->along] = (int32_t)LF_MINIMUM(items * task->unit_blocks, plan->along.length);
    task->counts[task->along] = lf_divide_up(plan->blocks, task->unit_blocks) * task->parts;
}

/* A tile is one batch, unless each of its lines is one long block. */
static void cut_along(lf_quantize_task *task, bool rereads) {
    int64_t lines = task->sides[LF_DOWN_LINES].length;
    int64_t width =
        LF_BATCH_ITEMS >> lf_log2_up(task->turned ? LF_MINIMUM(lines, LF_TURNED_LINES / 2) : 1);
    cut_rows(task, width, rereads);
    task->batch[LF_ALONG_LINES] = even_length(task->tile[LF_ALONG_LINES], width);
    task->tile[LF_DOWN_LINES] = task->batch[LF_DOWN_LINES] =
        even_length(lines, LF_BATCH_ITEMS / task->batch[LF_ALONG_LINES]);
}

static void cut_across(lf_quantize_task *task, bool rereads) {
    int64_t width = task->sides[LF_ALONG_LINES].length;
    int64_t lines = LF_BATCH_ITEMS / LF_MINIMUM(width, LF_BATCH_ITEMS);
    lines = LF_MAXIMUM(lines, task->turned ? LF_TURNED_LINES : LF_LEAST_TILE_LINES);
    if (task->plan->block >
        LF_LONGEST_COLUMN) /* so that its peaks are neighbours among the task's */
        lines = LF_MINIMUM(lines, task->plan->block);
    cut_rows(task, lines, rereads);
    int64_t widest =
        LF_MINIMUM(LF_TILE_SCALES / task->unit_blocks, LF_REREAD_ITEMS / task->tile[LF_DOWN_LINES]);
    task->tile[LF_ALONG_LINES] = even_length(width, widest);
    task->batch[LF_ALONG_LINES] = even_length(
        task->tile[LF_ALONG_LINES], LF_BATCH_ITEMS / (task->turned ? LF_TURNED_LINES : 1));
    task->batch[LF_DOWN_LINES] =
        even_length(task->tile[LF_DOWN_LINES], LF_BATCH_ITEMS / task->batch[LF_ALONG_LINES]);
}

static int64_t lay_out(lf_stages *stages) {
    int64_t used = 0, items = LF_BATCH_ITEMS + LF_STEP, scales = LF_TILE_SCALES + LF_STEP;
    stages->items = lf_reserve(&used, items * 4);
    stages->each = lf_reserve(&used, items * 4);
    stages->codes = lf_reserve(&used, items);
    stages->packed = lf_reserve(&used, items);
    stages->turned = lf_reserve(&used, items);
    stages->random = lf_reserve(&used, items * 4);
    stages->doubles = lf_reserve(&used, items * 8);
    stages->peaks = lf_reserve(&used, scales * 4);
    stages->scale_codes = lf_reserve(&used, scales * 4);
    stages->scales = lf_reserve(&used, scales * 4);
    return used;
}

int64_t lf_task_cut(lf_quantize_task *task, bool rereads) {
    const lf_quantize_plan *plan = task->plan;
    const lf_axis *sheet = lf_innermost(&plan->rows);
    task->along = lf_runs_along_memory(plan) ? LF_ALONG_LINES : LF_DOWN_LINES;
    int across = !task->along;
    task->sides[task->along] = plan->along;
    task->sides[across] = *sheet;
    task->turned = task->sides[LF_DOWN_LINES].strides[LF_VALUES] == 1;
    if (task->along == LF_ALONG_LINES)
        cut_along(task, rereads);
    else
        cut_across(task, rereads);
    task->counts[across] = lf_divide_up(sheet->length, task->tile[across]);
    task->tiles = plan->row_count / sheet->length * task->counts[0] * task->counts[1];
    return lay_out(&task->stages);
}

lf_tile lf_tile_at(const lf_quantize_task *task, int64_t number) {
    const lf_quantize_plan *plan = task->plan;
    int along = task->along, across = !along;
    int64_t band = number / task->counts[LF_ALONG_LINES],
            sheet = band / task->counts[LF_DOWN_LINES];
    int64_t places[] = {band % task->counts[LF_DOWN_LINES], number % task->counts[LF_ALONG_LINES]};
    int64_t rows = task->sides[across].length, row = places[across] * task->tile[across];
    int64_t block = places[along] / task->parts * task->unit_blocks,
            part = places[along] % task->parts;
    int64_t column = block * plan->block + part * task->block;
    int64_t end = LF_MINIMUM((block + task->unit_blocks) * plan->block, plan->along.length);
    lf_tile tile = {{lf_axes_locate(&plan->rows, sheet * rows + row)}, block};
    tile.peak = plan->per_tensor ? 0 : block * plan->row_count + sheet * rows + row;
    tile.leads = plan->per_tensor ? number == 0 : part == 0;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        tile.items.at.of[operand] +=
            operand == LF_SCALES ? 0 : column * plan->along.strides[operand];
    tile.items.lengths[across] = (int32_t)LF_MINIMUM(rows - row, task->tile[across]);
    tile.items.lengths[along] = (int32_t)LF_MAXIMUM(LF_MINIMUM(end - column, task->tile[along]), 0);
    return tile;
}
