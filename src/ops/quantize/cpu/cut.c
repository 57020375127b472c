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
    if (plan->along.length <= wanted) {
        task->unit_blocks = plan->blocks;
    } else if (plan->block <= wanted) {
        int64_t most = wanted / plan->block,
                unit = LF_MINIMUM(lf_power_below(most), LF_EVEN_BLOCKS);
        task->unit_blocks = lf_even_limit(plan->blocks, most / unit * unit, 1, unit);
    } else if (!rereads) {
        items = even_length(plan->block, wanted);
    }
    task->parts = lf_divide_up(plan->block, items);
    task->block = (int32_t)items;
    task->tile[task->along] = (int32_t)LF_MINIMUM(items * task->unit_blocks, plan->along.length);
    task->counts[task->along] = lf_divide_up(plan->blocks, task->unit_blocks) * task->parts;
}

static bool has_lists(const lf_quantize_task *task) {
    return task->listed[LF_WIDE] || task->listed[LF_VALUES] || task->listed[LF_SCALES] ||
           task->listed[LF_INDEX];
}

static int64_t most_rows(const lf_quantize_task *task) {
    return has_lists(task) ? LF_LISTED_ROWS : LF_TILE_SCALES;
}

static void cut_along(lf_quantize_task *task, bool rereads) {
    int64_t rows = task->sides[LF_DOWN_LINES].length;
    cut_rows(task, task->turned && rows >= LF_SQUARE_BYTES ? LF_TURNED_WIDTH : LF_BATCH_ITEMS,
             rereads);
    int64_t width = task->tile[LF_ALONG_LINES], lines = LF_BATCH_ITEMS / width;
    if (task->turned)
        lines = LF_MINIMUM(LF_MAXIMUM(lines, LF_TURNED_LINES), LF_TURNED_ITEMS / width);
    else if (task->scales_turned)
        lines = LF_MAXIMUM(lines, LF_MINIMUM(LF_TURNED_SCALES, LF_REREAD_ITEMS / width));
    lines = LF_MINIMUM(lines, LF_TILE_SCALES / task->unit_blocks);
    lines = LF_MINIMUM(lines, most_rows(task));
    task->tile[LF_DOWN_LINES] = even_length(rows, LF_MAXIMUM(lines, 1));
}

static void cut_across(lf_quantize_task *task, bool rereads) {
    int64_t width = task->sides[LF_ALONG_LINES].length;
    int64_t lines = LF_BATCH_ITEMS / LF_MINIMUM(width, LF_BATCH_ITEMS);
    bool tall = task->scales_turned || task->plan->block > LF_LONGEST_COLUMN;
    lines = LF_MAXIMUM(lines, task->turned ? LF_TURNED_LINES
                              : tall       ? LF_TALL_TILE_LINES
                                           : LF_LEAST_TILE_LINES);
    if (task->plan->block >
        LF_LONGEST_COLUMN) /* so that its peaks are neighbours among the task's */
        lines = LF_MINIMUM(lines, task->plan->block);
    cut_rows(task, lines, rereads);
    int64_t widest =
        LF_MINIMUM(LF_TILE_SCALES / task->unit_blocks,
                   (task->turned ? LF_TURNED_ITEMS : LF_REREAD_ITEMS) / task->tile[LF_DOWN_LINES]);
    task->tile[LF_ALONG_LINES] = even_length(width, LF_MINIMUM(widest, most_rows(task)));
}

/* A batch has whole lines, or a part of one. Long lines that lie apart are not worth gathering. */
static void cut_batches(lf_quantize_task *task) {
    int32_t width = task->tile[LF_ALONG_LINES];
    bool apart = task->sides[LF_DOWN_LINES].strides[LF_WIDE] != width && !task->listed[LF_WIDE];
    task->batch[LF_ALONG_LINES] = even_length(width, LF_BATCH_ITEMS);
    task->batch[LF_DOWN_LINES] =
        width >= (apart ? LF_LONG_LINE : LF_BATCH_ITEMS) ? 1 : LF_BATCH_ITEMS / width;
}

static int64_t lay_out(lf_quantize_task *task) {
    lf_stages *stages = &task->stages;
    int64_t used = 0, items = LF_BATCH_ITEMS + LF_STEP, scales = LF_TILE_SCALES + LF_STEP;
    int64_t lines = LF_MAXIMUM(task->tile[LF_DOWN_LINES], LF_SQUARE_BYTES); /* see turn */
    int64_t codes = task->turned ? lines * task->tile[LF_ALONG_LINES] + LF_STEP : items;
    stages->items = lf_reserve(&used, items * 4);
    stages->each = lf_reserve(&used, items * 4);
    stages->packed = lf_reserve(&used, items);
    stages->random = lf_reserve(&used, items * 4);
    stages->doubles = lf_reserve(&used, items * 8);
    stages->peaks = lf_reserve(&used, scales * 4);
    stages->scale_codes = lf_reserve(&used, scales * 4);
    stages->scales = lf_reserve(&used, scales * 4);
    stages->places = lf_reserve(&used, (int64_t)sizeof(int64_t[LF_MOST_OPERANDS][LF_LISTED_ROWS]));
    stages->writer = lf_reserve(&used, sizeof(lf_writer));
    stages->codes = lf_reserve(&used, codes);
    stages->turned = lf_reserve(&used, task->turned ? codes : 0);
    return used;
}

int64_t lf_task_cut(lf_quantize_task *task, bool rereads) {
    const lf_quantize_plan *plan = task->plan;
    task->along = lf_runs_along_memory(plan) ? LF_ALONG_LINES : LF_DOWN_LINES;
    int across = !task->along;
    task->sides[task->along] = plan->along;
    task->sides[across] = lf_span_sheet(task);
    const lf_axis *sheet = &task->sides[across];
    task->turned = task->sides[LF_DOWN_LINES].strides[LF_VALUES] == 1 &&
                   task->sides[LF_ALONG_LINES].length > 1;
    task->scales_turned = task->sides[LF_DOWN_LINES].strides[LF_SCALES] == 1 && plan->blocks > 1 &&
                          !plan->padded_columns;
    if (task->along == LF_ALONG_LINES)
        cut_along(task, rereads);
    else
        cut_across(task, rereads);
    task->counts[across] = lf_divide_up(sheet->length, task->tile[across]);
    task->tiles = plan->row_count / sheet->length * task->counts[0] * task->counts[1];
    cut_batches(task);
    return lay_out(task);
}

lf_tile lf_tile_at(const lf_quantize_task *task, int64_t number) {
    const lf_quantize_plan *plan = task->plan;
    int along = task->along, across = !along;
    if (task->interleaves) {
        int64_t each = task->counts[0] * task->counts[1], sheets = task->tiles / each;
        number = number % sheets * each + number / sheets;
    }
    int64_t band = number / task->counts[LF_ALONG_LINES],
            sheet = band / task->counts[LF_DOWN_LINES];
    int64_t places[] = {band % task->counts[LF_DOWN_LINES], number % task->counts[LF_ALONG_LINES]};
    int64_t rows = task->sides[across].length, row = places[across] * task->tile[across];
    int64_t block = places[along] / task->parts * task->unit_blocks,
            part = places[along] % task->parts;
    int64_t column = block * plan->block + part * task->block;
    int64_t end = LF_MINIMUM((block + task->unit_blocks) * plan->block, plan->along.length);
    lf_tile tile = {{lf_axes_locate(&plan->rows, sheet * rows + row)}, sheet * rows + row, block};
    tile.peak = plan->per_tensor ? 0 : block * plan->row_count + tile.row;
    tile.leads = plan->per_tensor ? number == 0 : part == 0;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        tile.items.at.of[operand] +=
            operand == LF_SCALES ? 0 : column * plan->along.strides[operand];
    tile.items.lengths[across] = (int32_t)LF_MINIMUM(rows - row, task->tile[across]);
    tile.items.lengths[along] = (int32_t)LF_MAXIMUM(LF_MINIMUM(end - column, task->tile[along]), 0);
    return tile;
}
