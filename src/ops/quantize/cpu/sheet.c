/* Sheets that span several axes. See job.h. */
#include "ops/common/boxes.h"
#include "ops/quantize/cpu/job.h"
#include "ops/quantize/tuning.h"

/* Whether the sheet gains from the next axis, in which these operands break its even spacing. A
 * list is slow for items and values, and packed ones need their runs along the rows. */
static bool grows(const lf_quantize_task *task, const bool *breaks, int64_t rows) {
    const lf_quantize_plan *plan = task->plan;
    int64_t items = rows * plan->along.length;
    if (breaks[LF_VALUES] && lf_is_packed(plan->value_type) && plan->along.strides[LF_VALUES] != 1)
        return false;
    if (breaks[LF_WIDE] != task->listed[LF_WIDE] || breaks[LF_VALUES] != task->listed[LF_VALUES] ||
        breaks[LF_INDEX] != task->listed[LF_INDEX])
        return items < LF_SMALL_SHEET;
    return items < LF_BATCH_ITEMS || (task->along == LF_DOWN_LINES && rows < LF_LONG_LINE);
}

lf_axis lf_span_sheet(lf_quantize_task *task) {
    const lf_axes *rows = &task->plan->rows;
    lf_axis sheet = *lf_innermost(rows);
    int32_t next = rows->count - 2;
    for (; next >= 0; next--) {
        bool breaks[LF_MOST_OPERANDS];
        for (int i = 0; i < LF_MOST_OPERANDS; i++)
            breaks[i] =
                task->listed[i] || rows->axes[next].strides[i] != sheet.length * sheet.strides[i];
        if (!grows(task, breaks, sheet.length))
            break;
        sheet.length *= rows->axes[next].length;
        for (int i = 0; i < LF_MOST_OPERANDS; i++) {
            task->listed[i] = breaks[i];
            sheet.strides[i] = breaks[i] ? 0 : sheet.strides[i];
        }
    }
    for (; next >= 0; next--)
        task->interleaves |=
            rows->axes[next].strides[LF_SCALES] == 1 && task->plan->block <= LF_SHORT_BLOCK;
    return sheet;
}

/* Counts through the nest as an odometer does. */
static void list_operand(const lf_axes *rows, int operand, int64_t row, int64_t count,
                         int64_t *places) {
    int64_t indices[LF_MAX_RANK], place = 0;
    for (int32_t i = rows->count - 1; i >= 0; row /= rows->axes[i--].length)
        indices[i] = row % rows->axes[i].length;
    const lf_axis *inner = lf_innermost(rows);
    int64_t length = inner->length, step = inner->strides[operand];
    for (int64_t done = 0, index = indices[rows->count - 1];; index = 0) {
        int64_t end = LF_MINIMUM(done + length - index, count);
#pragma clang loop vectorize(disable) unroll(disable)
        for (; done < end; place += step)
            places[done++] = place;
        if (done == count)
            return;
        place -= length * step;
        const lf_axis *axis = inner - 1;
        for (int64_t *outer = &indices[rows->count - 2]; ++*outer == axis->length; axis--) {
            place -= (axis->length - 1) * axis->strides[operand];
            *outer-- = 0;
        }
        place += axis->strides[operand];
    }
}

void lf_list_rows(const lf_quantize_task *task, lf_tile *tile, int64_t *places) {
    tile->items.places = places;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++, places += LF_LISTED_ROWS)
        if (task->listed[operand])
            list_operand(&task->plan->rows, operand, tile->row, tile->items.lengths[!task->along],
                         places);
}
