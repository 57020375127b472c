/* What a thread does with its tiles. See job.h. */
#include "ops/cast/cpu/kernels.h"
#include "ops/quantize/cpu/runs.h"
#include "ops/quantize/cpu/worker.h"
#include "ops/quantize/tuning.h"

/* A batch's part of an operand, if that is one run: where it is, and where a later one's is. */
typedef struct stretch {
    char *first; /* null if it is not */
    lf_ahead ahead;
} stretch;

/* The items from a batch to what is worth prefetching. That is the next tile's if its peaks will be
 * taken first; and else a few lines on, which the cache is surer to keep. */
static int64_t ahead_of(const lf_worker *self, const lf_cursor *at, int operand) {
    const lf_quantize_task *task = self->task;
    int64_t lines = self->tile.items.lengths[LF_DOWN_LINES], next = self->ahead.of[operand],
            stride = task->sides[LF_DOWN_LINES].strides[operand];
    bool rereads = operand == LF_WIDE && task->plan->finds_scales && !task->peaks;
    if (!next || rereads || task->batch[LF_DOWN_LINES] > 1 || lines <= LF_LINES_AHEAD)
        return next;
    return LF_LINES_AHEAD * stride +
           (at->first[LF_DOWN_LINES] + LF_LINES_AHEAD < lines ? 0 : next - lines * stride);
}

static stretch stretch_of(const lf_worker *self, const lf_cursor *at, int operand) {
    const lf_quantize_task *task = self->task;
    const lf_quantize_plan *plan = task->plan;
    lf_item_runs runs = lf_runs_along(task, &at->batch, operand, LF_ALONG_LINES);
    stretch found = {nullptr, lf_nothing_ahead(self)};
    bool written = plan->dequantizes == (operand == LF_WIDE);
    if (!lf_is_one_run(&runs) || (operand == LF_VALUES && task->turned))
        return found;
    int64_t bits = lf_stored_bits(operand == LF_WIDE ? plan->wide_type : plan->value_type);
    found.first = (operand == LF_WIDE ? plan->wide : plan->values) + (runs.offset * bits >> 3);
    int64_t ahead = ahead_of(self, at, operand);
    if (ahead && !(written && task->streams))
        found.ahead = (lf_ahead){(uintptr_t)found.first + (uintptr_t)(ahead * bits >> 3),
                                 LF_GROUP / 8 * bits};
    return found;
}

/* A batch whose items and codes are in the stages. */
static lf_scaled_batch staged_batch(const lf_worker *self, const lf_cursor *at) {
    const lf_quantize_task *task = self->task;
    int32_t place = at->first[LF_DOWN_LINES] * self->tile.items.lengths[LF_ALONG_LINES] +
                    at->first[LF_ALONG_LINES];
    return (lf_scaled_batch){
        .items = {self->memory + task->stages.items, lf_staged_type(task->plan),
                  at->batch.lengths[LF_DOWN_LINES], at->batch.lengths[LF_ALONG_LINES]},
        .scales = lf_scales_of_items(self, at),
        .inverted = task->inverts,
        .moderate = self->moderate,
        .values = lf_unpadded(task->plan->value_type),
        .codes = (uint8_t *)self->memory + task->stages.codes + (task->turned ? place : 0),
    };
}

/* Whether a kernel stops at the batch's last item. */
static bool ends_exactly(const lf_scaled_batch *batch) {
    return batch->items.width * (batch->scales.in_line ? 1 : batch->items.lines) % LF_STEP == 0;
}

/* Takes over a part of the prefetching. */
static const uint32_t *draw_words(const lf_worker *self, const lf_cursor *at, lf_ahead *whole) {
    const lf_quantize_task *task = self->task;
    const lf_quantize_plan *plan = task->plan;
    lf_item_runs runs = lf_runs_along(task, &at->batch, LF_INDEX, LF_ALONG_LINES);
    lf_ahead ahead = lf_split_ahead(whole, lf_area(&at->batch), LF_DRAWING_EIGHTHS);
    uint32_t *stage = (uint32_t *)(self->memory + task->stages.random), *words = stage;
    for (int64_t i = 0; i < runs.count; i++, words += runs.staged_spacing) {
        uint64_t index = plan->first_index + (uint64_t)lf_run_offset(&runs, i);
        if (runs.staged_step == 1) {
            lf_ahead rest = lf_ahead_after(ahead, i * runs.length);
            task->packer->draw(words, (int32_t)runs.length, plan->key, index, runs.step, &rest);
            continue;
        }
        for (int64_t j = 0; j < runs.length; j++, index += (uint64_t)runs.step)
            words[j * runs.staged_step] = lf_random_at(plan->key, (uint32_t)index, index >> 32);
    }
    return stage;
}

/* Integers that do not round to nearest. The cast does the prefetching, since it takes longer. */
static void round_by_cast(const lf_worker *self, lf_scaled_batch batch, int64_t count) {
    const lf_quantize_task *task = self->task;
    char *quotients = self->memory + task->stages.doubles;
    lf_map_batch last = {(char *)batch.codes,
                         {quotients, (const char *)batch.random},
                         lf_round_up(count, LF_GROUP),
                         task->prefetches,
                         {batch.codes_ahead, batch.items_ahead}};
    batch.codes = (uint8_t *)quotients;
    batch.items_ahead = batch.codes_ahead = lf_nothing_ahead(self);
    task->kernels->divide(&batch);
    lf_cast_job job = {batch.values, LF_F32, task->plan->rounding, true};
    lf_cast_kernel(task->isa, job)(&job, &last);
}

static void quantize_batch(const lf_worker *self, const lf_cursor *at) {
    const lf_quantize_task *task = self->task;
    lf_rounding rounding = task->plan->rounding;
    stretch items = stretch_of(self, at, LF_WIDE), codes = stretch_of(self, at, LF_VALUES);
    lf_scaled_batch batch = staged_batch(self, at);
    batch.items =
        lf_fetch_items(task, self->memory, &at->batch, items.first ? 0 : self->ahead.of[LF_WIDE]);
    batch.items_ahead = items.ahead;
    batch.codes_ahead = codes.ahead;
    bool direct = codes.first && !task->streams && !lf_is_packed(task->plan->value_type) &&
                  ends_exactly(&batch);
    if (direct)
        batch.codes = (uint8_t *)codes.first;
    if (rounding == LF_STOCHASTIC)
        batch.random = draw_words(self, at, &batch.items_ahead);
    if (rounding != LF_NEAREST_EVEN && lf_type_is_integer(batch.values))
        round_by_cast(self, batch, lf_area(&at->batch));
    else
        task->kernels->encode(&batch, rounding);
    if (!task->turned && !direct)
        lf_put_codes(task, self->memory, &at->batch);
}

static void quantize_tile(lf_worker *self) {
    lf_prepare_scales(self);
    for (lf_cursor at = {}; lf_next_batch(self, &at);)
        quantize_batch(self, &at);
    if (self->task->turned)
        lf_put_codes(self->task, self->memory, &self->tile.items);
}

static void dequantize_batch(const lf_worker *self, const lf_cursor *at) {
    const lf_quantize_task *task = self->task;
    stretch items = stretch_of(self, at, LF_WIDE), codes = stretch_of(self, at, LF_VALUES);
    lf_scaled_batch batch = staged_batch(self, at);
    batch.items_ahead = items.ahead;
    batch.codes_ahead = codes.ahead;
    if (codes.first && !lf_is_packed(task->plan->value_type) && ends_exactly(&batch))
        batch.codes = (uint8_t *)codes.first;
    else if (!task->turned)
        lf_fetch_codes(task, self->memory, &at->batch, codes.first ? 0 : self->ahead.of[LF_VALUES]);
    bool direct = items.first && task->plan->wide_type != LF_F64 && ends_exactly(&batch);
    direct &= !task->streams || (uintptr_t)items.first % LF_CACHE_LINE == 0;
    batch.streams = direct && task->streams;
    if (direct)
        batch.items.items = items.first;
    task->kernels->decode(&batch);
    if (!direct)
        lf_put_items(task, self->memory, &at->batch);
}

static void dequantize_tile(lf_worker *self) {
    lf_prepare_scales(self);
    if (self->task->turned)
        lf_fetch_codes(self->task, self->memory, &self->tile.items, self->ahead.of[LF_VALUES]);
    for (lf_cursor at = {}; lf_next_batch(self, &at);)
        dequantize_batch(self, &at);
}

static void take_tiles(const lf_quantize_task *task, lf_member *member, void work(lf_worker *)) {
    lf_worker self = {task, member->memory};
    for (lf_range tiles; lf_member_next(member, &tiles);) {
        lf_tile next = lf_tile_at(task, tiles.first);
        for (int64_t number = tiles.first + 1; number <= tiles.end; number++) {
            self.tile = next;
            if (number < task->tiles)
                next = lf_tile_at(task, number);
            for (int operand = LF_WIDE; task->prefetches && operand <= LF_VALUES; operand++)
                self.ahead.of[operand] = next.items.at.of[operand] - self.tile.items.at.of[operand];
            lf_list_rows(task, &self.tile, (int64_t *)(member->memory + task->stages.places));
            if (lf_area(&self.tile.items) > 0)
                work(&self);
        }
    }
}

void lf_find_peaks(const void *task, lf_member *member) {
    take_tiles(task, member, lf_share_peaks);
}

void lf_convert_tiles(const void *job, lf_member *member) {
    const lf_quantize_task *task = job;
    lf_writer *writer = lf_writer_in(task, member->memory);
    lf_writer_start(writer, task->packer);
    take_tiles(task, member, task->plan->dequantizes ? dequantize_tile : quantize_tile);
    lf_writer_finish(writer);
}
