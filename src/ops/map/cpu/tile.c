/* What a thread does with a map's tile. A contiguous operand is used where it lies, and any other
 * through a stage in the cache. Large ones go in short steps, during each of which the kernel
 * prefetches a later one. */
#include "ops/map/cpu/task.h"
#include "ops/map/tuning.h"

#include <string.h>

/* A stretch at work: a whole tile, or one of its rows. */
typedef struct progress {
    char *memory;
    int64_t offsets[LF_MOST_OPERANDS]; /* of contiguous operands */
    lf_ahead ahead[LF_MOST_OPERANDS];
    int32_t start, done; /* in the stages, and since then */
} progress;

LF_INLINE const char *fetch(const lf_map_task *self, const progress *at, int which, int32_t count,
                            lf_map_batch *batch) {
    const lf_map_operand *operand = &self->map->operands[which];
    char *stage = at->memory + self->stages[which];
    if (!operand->contiguous)
        return stage + (at->start + at->done) * staged_size(operand);
    if (!operand->data) {
        lf_ahead part = lf_split_ahead(&batch->ahead[LF_MAP_INPUT], count, LF_MAP_DRAWING_EIGHTHS);
        self->kernels->draw((uint32_t *)stage, count, self->map->key,
                            (uint64_t)after(at->offsets[which], at->done), 1, &part);
        return stage;
    }
    const char *items = address(operand, at->offsets[which] + at->done);
    if (operand->bits < 8)
        self->kernels->unpack((uint8_t *)stage, items, count, operand->bits);
    else if (count % LF_GROUP)
        memcpy(stage, items, (size_t)(count * staged_size(operand)));
    else
        return items;
    return stage;
}

LF_INLINE void make(const lf_map_task *self, const progress *at, int32_t count,
                    lf_map_batch *batch) {
    const lf_map_operand *output = &self->map->operands[LF_MAP_OUTPUT];
    char *stage = at->memory + self->stages[LF_MAP_OUTPUT];
    if (!output->contiguous) {
        batch->to = stage + (at->start + at->done) * staged_size(output);
        self->run(self->job, batch);
        return;
    }
    char *target = address(output, at->offsets[LF_MAP_OUTPUT] + at->done);
    uint32_t bits = (uint32_t)count * output->bits;
    bool streams =
        self->streams && (uintptr_t)target % LF_CACHE_LINE == 0 && bits % (8 * LF_CACHE_LINE) == 0;
    batch->to = streams || output->bits < 8 || count % LF_GROUP ? stage : target;
    self->run(self->job, batch);
    if (output->bits < 8) {
        char *packed = streams ? at->memory + self->packed_stage : target;
        self->kernels->pack(packed, (uint8_t *)stage, count, output->bits);
        stage = packed;
    }
    if (streams)
        self->kernels->stream(target, stage, bits / 8);
    else if (output->bits >= 8 && count % LF_GROUP)
        memcpy(target, stage, bits / 8);
}

/* Takes whole groups, or else a part of one. */
LF_INLINE void take_step(const lf_map_task *self, progress *at, int32_t most) {
    int32_t count = most > LF_GROUP ? most & -LF_GROUP : most;
    lf_map_batch batch;
    batch.prefetches = self->prefetches;
    batch.count = (count + LF_GROUP - 1) & -LF_GROUP;
    for (int i = 0; i < self->map->operand_count; i++)
        batch.ahead[i] = lf_ahead_after(at->ahead[i], at->done);
    for (int i = LF_MAP_INPUT; i < self->map->operand_count; i++)
        batch.from[i - LF_MAP_INPUT] = fetch(self, at, i, count, &batch);
    make(self, at, count, &batch);
    at->done += count;
}

/* Of rows with gaps, which are staged: this tile's output, or the next one's input. */
static lf_ahead ahead_of(const lf_map_task *self, const progress *at, int which, lf_map_tile tile) {
    const lf_map *map = self->map;
    const lf_map_operand *operand = &map->operands[which];
    int64_t step = LF_GROUP / 8 * operand->bits;
    if (!self->prefetches || !operand->data || (which == LF_MAP_OUTPUT && self->streams))
        return lf_nothing_ahead(at);
    if (operand->contiguous)
        return (lf_ahead){(uintptr_t)address(operand, at->offsets[which]) + LF_MAP_AHEAD_BYTES,
                          step};
    if (!has_close_rows(map, which))
        return lf_nothing_ahead(at);
    int64_t spacing = inner_rows(map)->strides[which];
    int64_t skipped = which == LF_MAP_OUTPUT ? 0 : tile.rows * spacing * operand->bits / 8;
    return (lf_ahead){(uintptr_t)address(operand, locate(map, which, tile.row, 0)) +
                          (uintptr_t)skipped,
                      step * spacing / map->pitch};
}

/* The items before a streamed output reaches a whole cache line, if the inputs can stop there. */
static int32_t head_of(const lf_map_task *self, int64_t offset) {
    const lf_map_operand *output = &self->map->operands[LF_MAP_OUTPUT];
    if (!self->streams || !output->contiguous)
        return 0;
    uint32_t bits = -(uintptr_t)address(output, offset) % LF_CACHE_LINE * 8;
    for (int lines = 0; lines < 3; lines++, bits += 8 * LF_CACHE_LINE)
        if (bits % (4 * output->bits) == 0)
            return (int32_t)(bits / output->bits);
    return 0;
}

static void take_stretch(const lf_map_task *self, progress *at, int32_t items) {
    int32_t head = LF_MINIMUM(head_of(self, at->offsets[LF_MAP_OUTPUT]), items);
    for (at->done = 0; at->done < items;)
        take_step(self, at,
                  at->done < head ? head - at->done : LF_MINIMUM(self->step, items - at->done));
}

/* What follows a row in its operand belongs to another tile, so a later row is prefetched. */
static void take_rows(const lf_map_task *self, progress *at, lf_map_tile tile) {
    const lf_map *map = self->map;
    const lf_axis *inner = inner_rows(map);
    for (int64_t row = 0, rest = 0; row < tile.rows; row++, rest--, at->start += map->pitch) {
        bool jumps = rest == 0;
        rest = jumps ? inner->length - (tile.row + row) % inner->length : rest;
        for (int i = 0; i < map->operand_count; i++) {
            const lf_map_operand *operand = &map->operands[i];
            if (!operand->contiguous)
                continue;
            at->offsets[i] = jumps ? locate(map, i, tile.row + row, tile.column)
                                   : after(at->offsets[i], inner->strides[i]);
            if (at->ahead[i].step)
                at->ahead[i].next =
                    (uintptr_t)address(operand, at->offsets[i]) +
                    (uintptr_t)(inner->strides[i] * LF_MAP_AHEAD_ROWS * operand->bits / 8);
        }
        take_stretch(self, at, tile.columns);
    }
}

void lf_map_run_tile(const lf_map_task *self, lf_map_tile tile, char *memory) {
    const lf_map *map = self->map;
    progress at = {memory};
    for (int i = 0; i < map->operand_count; i++) {
        if (map->operands[i].contiguous)
            at.offsets[i] = locate(map, i, tile.row, tile.column);
        else if (i != LF_MAP_OUTPUT)
            lf_map_copy_tile(self, i, tile, memory);
        at.ahead[i] = ahead_of(self, &at, i, tile);
    }
    if (self->by_rows)
        take_rows(self, &at, tile);
    else
        take_stretch(self, &at, tile.items);
    if (!map->operands[LF_MAP_OUTPUT].contiguous)
        lf_map_copy_tile(self, LF_MAP_OUTPUT, tile, memory);
}
