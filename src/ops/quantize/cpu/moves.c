/* Moves rectangles between the operands and a member's stages. */
#include "ops/map/bits.h"
#include "ops/quantize/cpu/job.h"
#include "ops/quantize/tuning.h"

/* Evenly spaced runs of an operand, which lie one after another in a stage. All counts items. */
typedef struct runs {
    int64_t offset, count, spacing, length, step;
} runs;

/* The runs go along `side`; those that follow each other become one. */
static runs runs_of(const lf_quantize_task *task, const lf_rectangle *batch, int operand,
                    int side) {
    runs self = {batch->at.of[operand], batch->lengths[!side], task->sides[!side].strides[operand],
                 batch->lengths[side], task->sides[side].strides[operand]};
    if (self.length == 1)
        return (runs){self.offset, 1, 0, self.count, self.spacing};
    if (self.spacing == self.length * self.step)
        return (runs){self.offset, 1, 0, self.count * self.length, self.step};
    return self;
}

static bool is_streamed(const lf_quantize_task *task, uintptr_t alignment, int64_t bytes) {
    bool whole_lines = (alignment | (uintptr_t)bytes) % LF_CACHE_LINE == 0;
    return task->streams && bytes >= (whole_lines ? LF_CACHE_LINE : LF_LEAST_STREAM_BYTES);
}

static void move_in(const lf_quantize_task *task, char *stage, const char *data, int64_t size,
                    runs from, int64_t ahead) {
    const char *first = data + from.offset * size;
    int64_t bytes = from.length * size;
    if (from.step == 1)
        task->mover->move(stage, first,
                          &(lf_pieces){from.count, bytes, bytes, from.spacing * size, ahead});
    for (int64_t i = 0; from.step != 1 && i < from.count; i++)
        task->mover->move(stage + i * bytes, first + i * from.spacing * size,
                          &(lf_pieces){from.length, size, size, from.step * size, ahead});
}

/* Without a writer, nothing is streamed. */
static void move_out(const lf_quantize_task *task, char *data, const char *stage, int64_t size,
                     runs to, lf_writer *writer) {
    char *first = data + to.offset * size;
    int64_t bytes = to.length * size, spacing = to.spacing * size;
    bool streams = writer && is_streamed(task, (uintptr_t)first | (uintptr_t)spacing, bytes);
    if (to.step == 1 && !streams)
        return task->mover->move(first, stage, &(lf_pieces){to.count, bytes, spacing, bytes});
    for (int64_t i = 0; i < to.count; i++)
        if (to.step == 1)
            lf_writer_stream(writer, first + i * spacing, stage + i * bytes, bytes);
        else
            task->mover->move(first + i * spacing, stage + i * bytes,
                              &(lf_pieces){to.length, size, to.step * size, size});
}

lf_batch lf_fetch_items(const lf_quantize_task *task, char *memory, const lf_rectangle *batch,
                        int64_t ahead) {
    const lf_quantize_plan *plan = task->plan;
    int64_t size = lf_item_size(plan->wide_type);
    runs from = runs_of(task, batch, LF_WIDE, LF_ALONG_LINES);
    lf_batch result = {plan->wide + from.offset * size, lf_staged_type(plan),
                       batch->lengths[LF_DOWN_LINES], batch->lengths[LF_ALONG_LINES], ahead * size};
    bool in_place = from.count == 1 && from.step == 1 &&
                    plan->wide_high - result.items >= (from.length + LF_STEP) * size;
    if (in_place && size < 8)
        return result;
    char *stage = memory + (size < 8 ? task->stages.items : task->stages.doubles);
    move_in(task, stage, plan->wide, size, from, result.ahead);
    result.items = memory + task->stages.items;
    result.ahead = 0;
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
    move_out(task, task->plan->wide, stage, size, runs_of(task, batch, LF_WIDE, LF_ALONG_LINES),
             lf_writer_in(task, memory));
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
    bool streams = is_streamed(task, (uintptr_t)first, bytes) && count <= LF_BATCH_ITEMS;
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
        return move_in(task, to, from, 1, (runs){0, width, 1, lines, width}, 0);
    if (lines < LF_SQUARE_BYTES)
        return move_out(task, to, from, 1, (runs){0, lines, 1, width, lines}, nullptr);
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

const uint8_t *lf_fetch_codes(const lf_quantize_task *task, char *memory, const lf_rectangle *batch,
                              int64_t *ahead) {
    runs from = runs_of(task, batch, LF_VALUES, task->turned ? LF_DOWN_LINES : LF_ALONG_LINES);
    char *codes = memory + task->stages.codes;
    char *stage = task->turned ? memory + task->stages.turned : codes;
    bool packed = lf_is_packed(task->plan->value_type);
    bool exact = batch->lengths[LF_ALONG_LINES] % (1 << LF_LEAST_SHIFT) == 0;
    if (!packed && !task->turned && from.count == 1 && from.step == 1 && exact)
        return (const uint8_t *)task->plan->values + from.offset;
    if (!packed)
        move_in(task, stage, task->plan->values, 1, from, *ahead);
    for (int64_t i = 0; packed && i < from.count; i++, from.offset += from.spacing)
        unpack_run(task, (uint8_t *)stage + i * from.length, from, *ahead);
    if (task->turned)
        turn(task, codes, stage, batch->lengths[LF_ALONG_LINES], batch->lengths[LF_DOWN_LINES]);
    *ahead = 0;
    return (const uint8_t *)codes;
}

void lf_put_codes(const lf_quantize_task *task, char *memory, const lf_rectangle *batch) {
    runs to = runs_of(task, batch, LF_VALUES, task->turned ? LF_DOWN_LINES : LF_ALONG_LINES);
    char *codes = memory + task->stages.codes;
    char *stage = task->turned ? memory + task->stages.turned : codes;
    if (task->turned)
        turn(task, stage, codes, batch->lengths[LF_DOWN_LINES], batch->lengths[LF_ALONG_LINES]);
    if (!lf_is_packed(task->plan->value_type))
        move_out(task, task->plan->values, stage, 1, to, lf_writer_in(task, memory));
    else
        for (int64_t i = 0; i < to.count; i++, to.offset += to.spacing)
            pack_run(task, memory, (uint8_t *)stage + i * to.length, to);
}

static void move_tiled(const lf_quantize_task *task, char *codes, const lf_rectangle *scales,
                       int64_t first, bool out) {
    int along = task->along, across = !along;
    int64_t steps[] = {scales->lengths[LF_ALONG_LINES], 1}, step = steps[along];
    int64_t end = first + scales->lengths[along];
    for (int32_t i = 0; i < scales->lengths[across]; i++) {
        int64_t row = scales->at.of[LF_SCALES] + i * task->sides[across].strides[LF_SCALES];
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

void lf_move_scales(const lf_quantize_task *task, char *memory, const lf_tile *tile, bool out) {
    const lf_quantize_plan *plan = task->plan;
    lf_rectangle scales = lf_scales_of(task, tile->items);
    char *codes = memory + task->stages.scale_codes;
    if (plan->padded_columns)
        return move_tiled(task, codes, &scales, tile->block, out);
    int64_t size = lf_item_size(plan->scaling.type);
    scales.at.of[LF_SCALES] = lf_scale_offset(plan, scales.at.of[LF_SCALES], tile->block);
    runs all = runs_of(task, &scales, LF_SCALES, LF_ALONG_LINES);
    if (out)
        move_out(task, plan->scales, codes, size, all, nullptr);
    else
        move_in(task, codes, plan->scales, size, all,
                task->prefetches * all.length * all.step * size);
}
