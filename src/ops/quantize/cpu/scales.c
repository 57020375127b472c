/* The scales of a tile: their peaks, their moves, and which of them each item has. */
#include "ops/quantize/cpu/runs.h"
#include "ops/quantize/cpu/worker.h"
#include "ops/quantize/tuning.h"

#include <string.h>

/* Where blocks run across lines: the batch's lines from `line` to the end of that one's block. */
typedef struct band {
    lf_batch batch;
    int32_t scale; /* its first, in the tile */
} band;

static band band_at(const lf_worker *self, const lf_cursor *at, lf_batch whole, int32_t line) {
    int32_t length = self->task->block, block = (at->first[LF_DOWN_LINES] + line) / length;
    whole.lines = LF_MINIMUM((block + 1) * length - at->first[LF_DOWN_LINES], whole.lines) - line;
    return (band){whole,
                  block * self->tile.items.lengths[LF_ALONG_LINES] + at->first[LF_ALONG_LINES]};
}

static int32_t scale_count(const lf_worker *self) {
    lf_rectangle scales = lf_scales_of(self->task, self->tile.items);
    return lf_area(&scales);
}

/* Where blocks run along lines: the batch's first scale, in the tile. */
static int32_t first_scale(const lf_worker *self, const lf_cursor *at) {
    int32_t line = at->first[LF_DOWN_LINES];
    return line ? line * lf_scales_of(self->task, self->tile.items).lengths[LF_ALONG_LINES] : 0;
}

/* Columns that are in the cache already are taken from top to bottom, whatever the batches. */
static uint32_t *find_peaks(const lf_worker *self, int64_t ahead) {
    const lf_quantize_task *task = self->task;
    uint32_t *peaks = (uint32_t *)(self->memory + task->stages.peaks);
    memset(peaks, 0, (size_t)scale_count(self) * sizeof *peaks);
    lf_batch whole = lf_items_in_place(task, &self->tile.items);
    bool at_once = task->along == LF_DOWN_LINES && whole.items && !ahead;
    for (lf_cursor at = {}; lf_next_batch(self, &at);) {
        lf_batch batch = at_once ? whole : lf_fetch_items(task, self->memory, &at.batch, ahead);
        if (task->along == LF_ALONG_LINES)
            task->kernels->peaks_along(&batch, task->block, task->ignores_nan,
                                       peaks + first_scale(self, &at));
        for (int32_t line = 0; task->along == LF_DOWN_LINES && line < batch.lines;) {
            band lines = band_at(self, &at, batch, line);
            lines.batch.items += line * batch.pitch;
            task->kernels->peaks_across(&lines.batch, peaks + lines.scale);
            line += lines.batch.lines;
        }
        if (at_once)
            break;
    }
    return peaks;
}

void lf_share_peaks(lf_worker *self) {
    const uint32_t *peaks = find_peaks(self, self->ahead.of[LF_WIDE]);
    uint32_t *shared = self->task->peaks + self->tile.peak;
    int32_t step = !self->task->plan->per_tensor;
    for (int32_t i = 0, count = scale_count(self); i < count; i++, shared += step)
        if (peaks[i] > __atomic_load_n(shared, __ATOMIC_RELAXED))
            __atomic_fetch_max(shared, peaks[i], __ATOMIC_RELAXED);
}

static void move_tiled(const lf_quantize_task *task, char *codes, const lf_rectangle *scales,
                       int64_t first, bool out) {
    int along = task->along, across = !along;
    int64_t steps[] = {scales->lengths[LF_ALONG_LINES], 1}, step = steps[along];
    lf_item_runs rows = {
        scales->at.of[LF_SCALES], .spacing = task->sides[across].strides[LF_SCALES],
        .places = task->listed[LF_SCALES] ? scales->places + LF_SCALES * LF_LISTED_ROWS : nullptr};
    int64_t end = first + scales->lengths[along];
    for (int32_t i = 0; i < scales->lengths[across]; i++) {
        int64_t row = lf_run_offset(&rows, i);
        char *line = task->plan->scales + lf_tiled_row(row, task->plan->padded_columns);
        char *code = codes + i * steps[across];
        for (int64_t block = first; block < end;) {
            char *scale = line + lf_tiled_column(block);
            if (step == 1 && block % LF_TILE_COLUMNS == 0 && block + LF_TILE_COLUMNS <= end) {
                __builtin_memcpy(out ? scale : code, out ? code : scale, LF_TILE_COLUMNS);
                block += LF_TILE_COLUMNS, code += LF_TILE_COLUMNS;
            } else {
                *(out ? scale : code) = *(out ? code : scale);
                block++, code += step;
            }
        }
    }
}

static void move_scales(const lf_quantize_task *task, char *memory, const lf_tile *tile, bool out) {
    const lf_quantize_plan *plan = task->plan;
    lf_rectangle scales = lf_scales_of(task, tile->items);
    char *codes = memory + task->stages.scale_codes;
    if (plan->padded_columns)
        return move_tiled(task, codes, &scales, tile->block, out);
    int64_t size = lf_item_size(plan->scaling.type);
    scales.at.of[LF_SCALES] = lf_scale_offset(plan, scales.at.of[LF_SCALES], tile->block);
    lf_item_runs all = lf_runs_along(task, &scales, LF_SCALES, LF_ALONG_LINES);
    if (task->scales_turned && all.count > 1 && !all.places)
        all = lf_runs_across(all);
    if (out)
        lf_move_out(task, plan->scales, codes, size, all, nullptr);
    else
        lf_move_in(task, codes, plan->scales, size, all,
                   task->prefetches * all.length * all.step * size);
}

void lf_prepare_scales(lf_worker *self) {
    const lf_quantize_task *task = self->task;
    const lf_quantize_plan *plan = task->plan;
    uint32_t *peaks = (uint32_t *)(self->memory + task->stages.peaks);
    char *codes = self->memory + task->stages.scale_codes;
    int32_t count = scale_count(self);
    if (plan->finds_scales) {
        if (!task->peaks)
            find_peaks(self, 0);
        else if (!plan->per_tensor)
            memcpy(peaks, task->peaks + self->tile.peak, (size_t)count * sizeof *peaks);
        else
            for (int32_t i = 0; i < count; i++)
                peaks[i] = *task->peaks;
        task->kernels->encode_scales(plan->scaling, task->tensor_scale, lf_staged_type(plan), peaks,
                                     count, codes);
    }
    if (!plan->finds_scales || self->tile.leads)
        move_scales(task, self->memory, &self->tile, plan->finds_scales);
    float *scales = (float *)(self->memory + task->stages.scales);
    if (task->inverts)
        self->moderate = task->kernels->invert_scales((uint8_t *)codes, count, scales);
    else
        task->kernels->decode_scales(plan->scaling.type, task->tensor_scale, codes, count, scales);
}

static lf_item_scales scales_along(const lf_worker *self, const lf_cursor *at,
                                   const lf_batch *batch) {
    const lf_quantize_task *task = self->task;
    const float *scales =
        (const float *)(self->memory + task->stages.scales) + first_scale(self, at);
    float *each = (float *)(self->memory + task->stages.each);
    int32_t block = task->block, shift = LF_MAXIMUM(lf_log2_up(block), LF_LEAST_SHIFT);
    int32_t in_line = (batch->width + block - 1) / block;
    if (batch->width == in_line << shift && block == 1 << shift)
        return (lf_item_scales){scales, shift};
    if ((in_line == 1 || block == 1 << shift) && batch->width >= LF_SHORT_LINE)
        return (lf_item_scales){scales, shift, in_line};
    task->kernels->spread_along(batch, task->block, scales, each);
    return (lf_item_scales){each};
}

lf_item_scales lf_scales_of_items(const lf_worker *self, const lf_cursor *at) {
    const lf_quantize_task *task = self->task;
    const float *scales = (const float *)(self->memory + task->stages.scales);
    float *each = (float *)(self->memory + task->stages.each);
    const lf_batch *batch = &(lf_batch){.lines = at->batch.lengths[LF_DOWN_LINES],
                                        .width = at->batch.lengths[LF_ALONG_LINES]};
    if (task->along == LF_ALONG_LINES)
        return scales_along(self, at, batch);
    for (int32_t line = 0; line < batch->lines;) {
        band lines = band_at(self, at, *batch, line);
        if (batch->lines == 1)
            return (lf_item_scales){scales + lines.scale};
        task->kernels->spread_across(&lines.batch, scales + lines.scale,
                                     each + (ptrdiff_t)line * batch->width);
        line += lines.batch.lines;
    }
    return (lf_item_scales){each};
}
