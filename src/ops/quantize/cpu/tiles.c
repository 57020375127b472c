/* What a thread does with its tiles. See job.h. */
#include "ops/cast/cpu/kernels.h"
#include "ops/quantize/cpu/job.h"
#include "ops/quantize/tuning.h"

#include <string.h>

typedef struct worker {
    const lf_quantize_task *task;
    char *memory;
    lf_tile tile;
    lf_offsets ahead; /* from this tile to the next */
} worker;

/* A batch, and where it starts in its tile. */
typedef struct cursor {
    lf_rectangle batch;
    int32_t first[LF_SIDES];
} cursor;

/* Moves a zeroed cursor to the tile's first batch, and any other to the next. */
static bool next_batch(const worker *self, cursor *at) {
    const lf_quantize_task *task = self->task;
    const lf_rectangle *tile = &self->tile.items;
    at->first[LF_ALONG_LINES] += at->batch.lengths[LF_ALONG_LINES];
    if (at->first[LF_ALONG_LINES] == tile->lengths[LF_ALONG_LINES]) {
        at->first[LF_ALONG_LINES] = 0;
        at->first[LF_DOWN_LINES] += at->batch.lengths[LF_DOWN_LINES];
    }
    at->batch.at = tile->at;
    for (int side = 0; side < LF_SIDES; side++) {
        at->batch.lengths[side] =
            LF_MINIMUM(tile->lengths[side] - at->first[side], task->batch[side]);
        for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
            at->batch.at.of[operand] += at->first[side] * task->sides[side].strides[operand];
    }
    return lf_area(&at->batch) > 0;
}

/* Where blocks run across lines: the batch's lines from `line` to the end of that one's block. */
typedef struct band {
    lf_batch batch;
    int32_t scale; /* its first, in the tile */
} band;

static band band_at(const worker *self, const cursor *at, lf_batch whole, int32_t line) {
    int32_t length = self->task->block, block = (at->first[LF_DOWN_LINES] + line) / length;
    whole.items += (size_t)(line * whole.width) * lf_item_size(whole.type);
    whole.lines = LF_MINIMUM((block + 1) * length - at->first[LF_DOWN_LINES], whole.lines) - line;
    return (band){whole,
                  block * self->tile.items.lengths[LF_ALONG_LINES] + at->first[LF_ALONG_LINES]};
}

static int32_t scale_count(const worker *self) {
    lf_rectangle scales = lf_scales_of(self->task, self->tile.items);
    return lf_area(&scales);
}

/* Where blocks run along lines: the batch's first scale, in the tile. */
static int32_t first_scale(const worker *self, const cursor *at) {
    int32_t line = at->first[LF_DOWN_LINES];
    return line ? line * lf_scales_of(self->task, self->tile.items).lengths[LF_ALONG_LINES] : 0;
}

static uint32_t *find_peaks(const worker *self, int64_t ahead) {
    const lf_quantize_task *task = self->task;
    uint32_t *peaks = (uint32_t *)(self->memory + task->stages.peaks);
    memset(peaks, 0, (size_t)scale_count(self) * sizeof *peaks);
    for (cursor at = {}; next_batch(self, &at);) {
        lf_batch batch = lf_fetch_items(task, self->memory, &at.batch, ahead);
        if (task->along == LF_ALONG_LINES)
            task->kernels->peaks_along(&batch, task->block, task->ignores_nan,
                                       peaks + first_scale(self, &at));
        for (int32_t line = 0; task->along == LF_DOWN_LINES && line < batch.lines;) {
            band lines = band_at(self, &at, batch, line);
            task->kernels->peaks_across(&lines.batch, peaks + lines.scale);
            line += lines.batch.lines;
        }
    }
    return peaks;
}

/* The task's peak for a scale of the tile. */
static uint32_t *shared_peak(const worker *self, int32_t scale) {
    const lf_quantize_task *task = self->task;
    return task->peaks + self->tile.peak + (task->plan->per_tensor ? 0 : scale);
}

static void share_peaks(const worker *self) {
    const uint32_t *peaks = find_peaks(self, self->ahead.of[LF_WIDE]);
    for (int32_t i = 0, count = scale_count(self); i < count; i++)
        if (peaks[i] > __atomic_load_n(shared_peak(self, i), __ATOMIC_RELAXED))
            __atomic_fetch_max(shared_peak(self, i), peaks[i], __ATOMIC_RELAXED);
}

static void prepare_scales(const worker *self) {
    const lf_quantize_task *task = self->task;
    const lf_quantize_plan *plan = task->plan;
    uint32_t *peaks = (uint32_t *)(self->memory + task->stages.peaks);
    char *codes = self->memory + task->stages.scale_codes;
    int32_t count = scale_count(self);
    if (plan->finds_scales) {
        if (!task->peaks)
            find_peaks(self, 0);
        for (int32_t i = 0; task->peaks && i < count; i++)
            peaks[i] = *shared_peak(self, i);
        task->kernels->encode_scales(plan->scaling, task->tensor_scale, lf_staged_type(plan), peaks,
                                     count, codes);
    }
    if (!plan->finds_scales || self->tile.leads)
        lf_move_scales(task, self->memory, &self->tile, plan->finds_scales);
    task->kernels->decode_scales(plan->scaling.type, task->tensor_scale, codes, count,
                                 (float *)(self->memory + task->stages.scales));
}

static lf_item_scales scales_along(const worker *self, const cursor *at, const lf_batch *batch) {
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

static lf_item_scales scales_of_items(const worker *self, const cursor *at, const lf_batch *batch) {
    const lf_quantize_task *task = self->task;
    const float *scales = (const float *)(self->memory + task->stages.scales);
    float *each = (float *)(self->memory + task->stages.each);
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

static uint8_t *codes_at(const worker *self, const cursor *at) {
    int32_t place = at->first[LF_DOWN_LINES] * self->tile.items.lengths[LF_ALONG_LINES] +
                    at->first[LF_ALONG_LINES];
    return (uint8_t *)self->memory + self->task->stages.codes + (self->task->turned ? place : 0);
}

static void round_by_cast(const worker *self, const cursor *at, const lf_batch *batch,
                          lf_item_scales scales) {
    const lf_rectangle *place = &at->batch;
    const lf_quantize_task *task = self->task;
    const lf_quantize_plan *plan = task->plan;
    float *quotients = (float *)(self->memory + task->stages.doubles);
    uint32_t *random = (uint32_t *)(self->memory + task->stages.random);
    lf_ahead nothing = lf_nothing_ahead(random);
    task->kernels->divide(batch, scales, plan->scaling.largest, quotients);
    for (int32_t line = 0; plan->rounding == LF_STOCHASTIC && line < batch->lines; line++) {
        int64_t index =
            place->at.of[LF_INDEX] + line * task->sides[LF_DOWN_LINES].strides[LF_INDEX];
        task->packer->draw(random + line * batch->width, batch->width, plan->key,
                           plan->first_index + (uint64_t)index,
                           task->sides[LF_ALONG_LINES].strides[LF_INDEX], &nothing);
    }
    lf_cast_job job = {lf_unpadded(plan->value_type), LF_F32, plan->rounding, true};
    lf_cast_kernel(task->isa, job)(&job, &(lf_map_batch){(char *)codes_at(self, at),
                                                         {(char *)quotients, (char *)random},
                                                         lf_round_up(lf_area(place), LF_GROUP),
                                                         {nothing, nothing}});
}

static void quantize_tile(const worker *self) {
    const lf_quantize_task *task = self->task;
    prepare_scales(self);
    for (cursor at = {}; next_batch(self, &at);) {
        lf_batch batch = lf_fetch_items(task, self->memory, &at.batch, self->ahead.of[LF_WIDE]);
        lf_item_scales scales = scales_of_items(self, &at, &batch);
        if (task->plan->rounding == LF_NEAREST_EVEN)
            task->kernels->encode(&batch, scales, task->plan->value_type, codes_at(self, &at));
        else
            round_by_cast(self, &at, &batch, scales);
        if (!task->turned)
            lf_put_codes(task, self->memory, &at.batch);
    }
    if (task->turned)
        lf_put_codes(task, self->memory, &self->tile.items);
}

static void dequantize_tile(const worker *self) {
    const lf_quantize_task *task = self->task;
    prepare_scales(self);
    if (task->turned)
        lf_fetch_codes(task, self->memory, &self->tile.items,
                       &(int64_t){self->ahead.of[LF_VALUES]});
    for (cursor at = {}; next_batch(self, &at);) {
        lf_batch batch = {self->memory + task->stages.items, lf_staged_type(task->plan),
                          at.batch.lengths[LF_DOWN_LINES], at.batch.lengths[LF_ALONG_LINES]};
        batch.ahead = task->turned ? 0 : self->ahead.of[LF_VALUES];
        const uint8_t *codes = task->turned
                                   ? codes_at(self, &at)
                                   : lf_fetch_codes(task, self->memory, &at.batch, &batch.ahead);
        task->kernels->decode(&batch, scales_of_items(self, &at, &batch), task->plan->value_type,
                              codes);
        lf_put_items(task, self->memory, &at.batch);
    }
}

static void take_tiles(const lf_quantize_task *task, lf_member *member, void work(const worker *)) {
    worker self = {task, member->memory};
    for (lf_range tiles; lf_member_next(member, &tiles);) {
        lf_tile next = lf_tile_at(task, tiles.first);
        for (int64_t number = tiles.first + 1; number <= tiles.end; number++) {
            self.tile = next;
            if (number < task->tiles)
                next = lf_tile_at(task, number);
            for (int operand = LF_WIDE; task->prefetches && operand <= LF_VALUES; operand++)
                self.ahead.of[operand] = next.items.at.of[operand] - self.tile.items.at.of[operand];
            if (lf_area(&self.tile.items) > 0)
                work(&self);
        }
    }
}

void lf_find_peaks(const void *task, lf_member *member) { take_tiles(task, member, share_peaks); }

void lf_convert_tiles(const void *job, lf_member *member) {
    const lf_quantize_task *task = job;
    lf_writer *writer = lf_writer_in(task, member->memory);
    lf_writer_start(writer, task->packer);
    take_tiles(task, member, task->plan->dequantizes ? dequantize_tile : quantize_tile);
    lf_writer_finish(writer);
}
