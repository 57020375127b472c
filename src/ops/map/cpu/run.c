/* A map on the CPU. A contiguous operand is used where it lies, and any other through a stage in
 * the cache. Large ones go in short steps, during each of which the kernel prefetches a later one.
 */
#include "backend/cpu/stores.h"
#include "core/error.h"
#include "ops/common/cpu/team.h"
#include "ops/map/cpu/task.h"
#include "ops/map/tuning.h"

#include <string.h>

LF_ISA_DECLARE(lf_map_kernels, lf_cpu_map_u8);

const lf_map_kernels *lf_map_kernels_for(lf_isa isa) {
    static const lf_map_kernels *const kernels[LF_ISA_COUNT] = LF_ISA_LIST(lf_cpu_map_u8);
    return kernels[isa];
}

/* A tile at work. */
typedef struct progress {
    char *memory;
    int64_t offsets[LF_MOST_OPERANDS]; /* of contiguous operands */
    lf_ahead ahead[LF_MOST_OPERANDS];
    int32_t done;
} progress;

LF_INLINE const char *fetch(const lf_map_task *self, const progress *at, int which, int32_t count,
                            lf_map_batch *batch) {
    const lf_map_operand *operand = &self->map->operands[which];
    char *stage = at->memory + self->stages[which];
    if (!operand->contiguous)
        return stage + at->done * staged_size(operand);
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
        batch->to = stage + at->done * staged_size(output);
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
    int64_t spacing = map->rows.axes[map->rows.count - 1].strides[which];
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

static void map_tile(const lf_map_task *self, lf_map_tile tile, char *memory) {
    const lf_map *map = self->map;
    progress at = {memory};
    for (int i = 0; i < map->operand_count; i++) {
        if (map->operands[i].contiguous)
            at.offsets[i] = locate(map, i, tile.row, tile.column);
        else if (i != LF_MAP_OUTPUT)
            lf_map_copy_tile(self, i, tile, memory + self->stages[i]);
        at.ahead[i] = ahead_of(self, &at, i, tile);
    }
    int32_t head = LF_MINIMUM(head_of(self, at.offsets[LF_MAP_OUTPUT]), tile.items);
    while (at.done < tile.items)
        take_step(self, &at,
                  at.done < head ? head - at.done : LF_MINIMUM(self->step, tile.items - at.done));
    if (!map->operands[LF_MAP_OUTPUT].contiguous)
        lf_map_copy_tile(self, LF_MAP_OUTPUT, tile, memory + self->stages[LF_MAP_OUTPUT]);
}

static void work(const void *job, lf_member *member) {
    const lf_map_task *self = job;
    const lf_map *map = self->map;
    for (lf_range tiles; lf_member_next(member, &tiles);) {
        int64_t band = tiles.first / map->tiles_in_row, place = tiles.first % map->tiles_in_row;
        for (int64_t i = tiles.first; i < tiles.end; i++) {
            map_tile(self, lf_map_tile_at(map, band, place), member->memory);
            if (++place == map->tiles_in_row)
                place = 0, band++;
        }
    }
}

/* A tile with no stage of its own can be longer. */
static void cut(lf_map *map) {
    lf_map_cut(map, LF_MAP_STRETCH_ITEMS, 0);
    for (int i = 0; i < map->operand_count; i++)
        if (!map->operands[i].contiguous) {
            lf_map_cut(map, LF_MAP_TILE_ITEMS, 0);
            return;
        }
}

/* Of a large map. 256 items are whole cache lines in any type. */
static int32_t step_of(const lf_map_task *self, int32_t widest) {
    int32_t step = (self->streams ? LF_MAP_STREAMED_STEP_BYTES : LF_MAP_STEP_BYTES) / widest;
    for (int i = LF_MAP_INPUT + 1; i < self->map->operand_count; i++)
        step /= self->map->operands[i].data ? 2 : 1;
    return LF_MAXIMUM(step, 256);
}

lf_status lf_map_cpu(lf_context *context, lf_map *map, lf_map_run *run, const void *job,
                     int32_t cost) {
    lf_isa isa = context->cpu.isa;
    lf_map_task self = {map, run, job, lf_mover_for(isa), lf_map_kernels_for(isa)};
    int64_t widest = 1, bytes = 0, used = 0;
    for (int i = 0; i < map->operand_count; i++) {
        int64_t size = staged_size(&map->operands[i]);
        widest = LF_MAXIMUM(widest, map->operands[i].data ? size : 0);
        bytes += size * map->items;
        self.stages[i] = lf_reserve(&used, (LF_MAP_TILE_ITEMS + LF_GROUP) * size);
    }
    self.packed_stage = lf_reserve(&used, LF_MAP_TILE_ITEMS);
    self.streams = lf_bypasses_cache(isa, map->items * map->operands[LF_MAP_OUTPUT].bits / 8);
    self.prefetches = bytes >= LF_STREAM_BYTES;
    self.step = self.prefetches ? step_of(&self, (int32_t)widest) : LF_MAP_TILE_ITEMS;
    cut(map);
    lf_team team = lf_team_for(context, bytes + map->items * cost);
    LF_TRY(lf_team_form(context, 0, used, 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, map->tiles, work, &self);
    return LF_OK;
}
