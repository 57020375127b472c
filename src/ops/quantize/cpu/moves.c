/* Moves rectangles between the operands and a member's stages. */
#include "ops/map/bits.h"
#include "ops/quantize/cpu/runs.h"
#include "ops/quantize/tuning.h"

typedef lf_item_runs runs;

lf_batch lf_items_in_place(const lf_quantize_task *task, const lf_rectangle *rectangle) {
    const lf_quantize_plan *plan = task->plan;
    int64_t size = lf_item_size(plan->wide_type);
    lf_batch batch = {plan->wide + rectangle->at.of[LF_WIDE] * size, lf_staged_type(plan),
                      rectangle->lengths[LF_DOWN_LINES], rectangle->lengths[LF_ALONG_LINES],
                      task->sides[LF_DOWN_LINES].strides[LF_WIDE] * size};
    int64_t reach = LF_MAXIMUM((batch.lines - 1) * batch.pitch, 0) + (batch.width + LF_STEP) * size;
    if (size == 8 || task->listed[LF_WIDE] || task->sides[LF_ALONG_LINES].strides[LF_WIDE] != 1 ||
        plan->wide_high - batch.items < reach)
        batch.items = nullptr;
    return batch;
}

lf_batch lf_fetch_items(const lf_quantize_task *task, char *memory, const lf_rectangle *batch,
                        int64_t ahead) {
    const lf_quantize_plan *plan = task->plan;
    int64_t size = lf_item_size(plan->wide_type);
    lf_batch result = lf_items_in_place(task, batch);
    int64_t pitch = (int64_t)result.width * lf_item_size(result.type);
    if (result.items && (result.lines == 1 || result.pitch == pitch)) {
        result.ahead = ahead * size;
        return result;
    }
    runs from = lf_runs_along(task, batch, LF_WIDE, LF_ALONG_LINES);
    char *stage = memory + (size < 8 ? task->stages.items : task->stages.doubles);
    lf_move_in(task, stage, plan->wide, size, from, ahead * size);
    result.items = memory + task->stages.items;
    result.pitch = pitch;
    if (size == 8)
        task->kernels->narrow((float *)result.items, (double *)stage, lf_area(batch));
    return result;
}

void lf_put_items(const lf_quantize_task *task, char *memory, const lf_rectangle *batch) {
    int64_t size = lf_item_size(task->plan->wide_type);
    char *stage = memory + (size < 8 ? task->stages.items : task->stages.doubles);
    if (size == 8)
        task->kernels->widen((double *)stage, (float *)(memory + task->stages.items),
                             lf_area(batch));
    lf_move_out(task, task->plan->wide, stage, size,
                lf_runs_along(task, batch, LF_WIDE, LF_ALONG_LINES), lf_writer_in(task, memory));
}

/* Of a run of packed values, those that fill whole bytes. */
static lf_range whole_bytes(runs self, uint32_t bits) {
    int64_t unit = bits == 4 ? 2 : 4, head = LF_MINIMUM(-self.offset & (unit - 1), self.length);
    return self.step == 1 ? (lf_range){head, head + ((self.length - head) & -unit)} : (lf_range){};
}

static void unpack_run(const lf_quantize_task *task, uint8_t *codes, runs from, int64_t ahead) {
    uint32_t bits = lf_stored_bits(task->plan->value_type);
    const char *values = task->plan->values;
    lf_range whole = whole_bytes(from, bits);
    const char *first = values + ((from.offset + whole.first) * bits >> 3);
    for (int64_t at = 0; ahead && at < (whole.end - whole.first) * bits / 8; at += LF_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)first + (uintptr_t)(at + ahead * bits / 8)));
    task->packer->unpack(codes + whole.first, first, (int32_t)(whole.end - whole.first), bits);
    for (int64_t i = 0; (i = i == whole.first ? whole.end : i) < from.length; i++)
        codes[i] = (uint8_t)lf_load_packed(values, bits, from.offset + i * from.step);
}

static void pack_run(const lf_quantize_task *task, char *memory, const uint8_t *codes, runs to) {
    lf_writer *writer = lf_writer_in(task, memory);
    char *stage = memory + task->stages.packed;
    uint32_t bits = lf_stored_bits(task->plan->value_type);
    char *values = task->plan->values;
    lf_range whole = whole_bytes(to, bits);
    int64_t count = whole.end - whole.first, bytes = count * bits / 8;
    char *first = values + ((to.offset + whole.first) * bits >> 3);
    bool streams = lf_is_streamed(task, (uintptr_t)first, bytes) && count <= LF_BATCH_ITEMS;
    task->packer->pack(streams ? stage : first, codes + whole.first, (int32_t)count, bits);
    if (streams)
        lf_writer_stream(writer, first, stage, bytes);
    for (int64_t i = 0; (i = i == whole.first ? whole.end : i) < to.length; i++) {
        int64_t bit = (to.offset + i * to.step) * bits;
        uint32_t mask = ((1U << bits) - 1) << (bit & 7), code = (uint32_t)codes[i] << (bit & 7);
        char *byte = values + (bit >> 3);
        lf_writer_merge(writer, (lf_edge){byte, (uint8_t)mask, (uint8_t)code});
        lf_writer_merge(writer, (lf_edge){byte + 1, (uint8_t)(mask >> 8), (uint8_t)(code >> 8)});
    }
}

/* From `lines` of `width` codes to `width` of `lines`. */
static void turn(const lf_quantize_task *task, char *to, const char *from, int64_t lines,
                 int64_t width) {
    if (lines >= width && width < LF_SQUARE_BYTES)
        return lf_move_in(task, to, from, 1, (runs){0, width, 1, lines, width, lines, 1}, 0);
    if (lines < LF_SQUARE_BYTES && (width < LF_SQUARE_BYTES || task->plan->dequantizes))
        return lf_move_out(task, to, from, 1, (runs){0, lines, 1, width, lines, width, 1}, nullptr);
    /* A tile's stage has the lines that a square lacks, whose codes each next row replaces. */
    if (lines < LF_SQUARE_BYTES)
        return task->packer->turn(to, from, &(lf_turning){width, LF_SQUARE_BYTES, 1, lines, width});
    /* Squares of whole cache lines, of which the last overlap those before them. */
    lf_turning square = {LF_MINIMUM(width, LF_CACHE_LINE), LF_MINIMUM(lines, LF_CACHE_LINE), 1,
                         lines, width};
    for (int64_t i = 0; i < width; i += square.rows)
        for (int64_t j = 0; j < lines; j += square.columns) {
            int64_t column = LF_MINIMUM(i, width - square.rows),
                    line = LF_MINIMUM(j, lines - square.columns);
            task->packer->turn(to + column * lines + line, from + line * width + column, &square);
        }
}

static runs runs_of_codes(const lf_quantize_task *task, const lf_rectangle *batch) {
    return lf_runs_along(task, batch, LF_VALUES, task->turned ? LF_DOWN_LINES : LF_ALONG_LINES);
}

static runs run_at(const runs *all, int64_t run) {
    return (runs){lf_run_offset(all, run), .length = all->length, .step = all->step};
}

void lf_fetch_codes(const lf_quantize_task *task, char *memory, const lf_rectangle *batch,
                    int64_t ahead) {
    runs from = runs_of_codes(task, batch);
    char *codes = memory + task->stages.codes;
    char *stage = task->turned ? memory + task->stages.turned : codes;
    if (!lf_is_packed(task->plan->value_type))
        lf_move_in(task, stage, task->plan->values, 1, from, ahead);
    else
        for (int64_t i = 0; i < from.count; i++)
            unpack_run(task, (uint8_t *)stage + i * from.staged_spacing, run_at(&from, i), ahead);
    if (task->turned)
        turn(task, codes, stage, batch->lengths[LF_ALONG_LINES], batch->lengths[LF_DOWN_LINES]);
}

void lf_put_codes(const lf_quantize_task *task, char *memory, const lf_rectangle *batch) {
    runs to = runs_of_codes(task, batch);
    char *codes = memory + task->stages.codes;
    char *stage = task->turned ? memory + task->stages.turned : codes;
    if (task->turned)
        turn(task, stage, codes, batch->lengths[LF_DOWN_LINES], batch->lengths[LF_ALONG_LINES]);
    if (!lf_is_packed(task->plan->value_type))
        lf_move_out(task, task->plan->values, stage, 1, to, lf_writer_in(task, memory));
    else
        for (int64_t i = 0; i < to.count; i++)
            pack_run(task, memory, (uint8_t *)stage + i * to.staged_spacing, run_at(&to, i));
}
