/* A map on the CPU. A contiguous operand is used where it lies, and any other through a stage in
 * the cache. Large ones go in short steps, each of which prefetches a little and writes a little.
 */
#include "core/error.h"
#include "ops/common/cpu/team.h"
#include "ops/map/cpu/task.h"
#include "ops/map/tuning.h"

LF_ISA_DECLARE(lf_map_kernels, lf_cpu_map_u8);

const lf_map_kernels *lf_map_kernels_for(lf_isa isa) {
    static const lf_map_kernels *const kernels[LF_ISA_COUNT] = LF_ISA_LIST(lf_cpu_map_u8);
    return kernels[isa];
}

/* `offset` is that of a contiguous operand's tile, and `done` counts the items of earlier steps. */
LF_INLINE const void *fetch(const lf_map_task *self, int which, int64_t offset, int32_t done,
                            int32_t count, char *stage) {
    const lf_map_operand *operand = &self->map->operands[which];
    if (!operand->contiguous)
        return stage + done * staged_size(operand);
    if (!operand->data) {
        self->kernels->draw((uint32_t *)stage, count, self->map->key, (uint64_t)after(offset, done),
                            1);
        return stage;
    }
    const char *items = address(operand, offset + done);
    if (self->prefetches)
        prefetch(items, LF_MAP_AHEAD_BYTES, (int64_t)count * operand->bits / 8);
    if (operand->bits >= 8)
        return items;
    self->kernels->unpack((uint8_t *)stage, items, count, operand->bits);
    return stage;
}

LF_INLINE void make(const lf_map_task *self, const void *const *from, int64_t offset, int32_t done,
                    int32_t count, char *memory) {
    const lf_map_operand *output = &self->map->operands[LF_MAP_OUTPUT];
    char *stage = memory + self->stages[LF_MAP_OUTPUT];
    if (!output->contiguous) {
        self->run(self->job, stage + done * staged_size(output), from, count);
        return;
    }
    char *target = address(output, offset + done);
    uint32_t bits = (uint32_t)count * output->bits;
    bool streams =
        self->streams && (uintptr_t)target % LF_CACHE_LINE == 0 && bits % (8 * LF_CACHE_LINE) == 0;
    self->run(self->job, streams || output->bits < 8 ? stage : target, from, count);
    if (output->bits < 8) {
        char *packed = streams ? memory + self->packed_stage : target;
        self->kernels->pack(packed, (uint8_t *)stage, count, output->bits);
        stage = packed;
    }
    if (streams)
        self->kernels->stream(target, stage, bits / 8);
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
    int64_t offsets[LF_MOST_OPERANDS] = {};
    for (int i = 0; i < map->operand_count; i++) {
        if (map->operands[i].contiguous)
            offsets[i] = locate(map, i, tile.row, tile.column);
        else if (i != LF_MAP_OUTPUT)
            lf_map_copy_tile(self, i, tile, memory + self->stages[i]);
    }
    int32_t count = head_of(self, offsets[LF_MAP_OUTPUT]);
    for (int32_t done = 0; done < tile.items; done += count, count = 0) {
        count = LF_MINIMUM(count ? count : self->step, tile.items - done);
        const void *from[LF_MAP_MOST_INPUTS];
        for (int i = LF_MAP_INPUT; i < map->operand_count; i++)
            from[i - LF_MAP_INPUT] =
                fetch(self, i, offsets[i], done, count, memory + self->stages[i]);
        make(self, from, offsets[LF_MAP_OUTPUT], done, count, memory);
    }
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
            lf_map_cut(map, LF_MAP_MOST_ITEMS, 0);
            return;
        }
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
        self.stages[i] = lf_reserve(&used, LF_MAP_MOST_ITEMS * size);
    }
    self.packed_stage = lf_reserve(&used, LF_MAP_MOST_ITEMS);
    self.streams = map->items * map->operands[LF_MAP_OUTPUT].bits / 8 >= LF_STREAM_BYTES;
    self.prefetches = bytes >= LF_STREAM_BYTES;
    /* 256 items are whole cache lines in any type. Each further input halves the step, or their
     * prefetches would wait for each other. */
    int32_t step = LF_MAP_STEP_BYTES / (int32_t)widest;
    for (int i = LF_MAP_INPUT + 1; i < map->operand_count; i++)
        step /= map->operands[i].data ? 2 : 1;
    self.step = self.prefetches ? LF_MAXIMUM(step, 256) : LF_MAP_MOST_ITEMS;
    cut(map);
    lf_team team = lf_team_for(context, bytes + map->items * cost);
    LF_TRY(lf_team_form(context, 0, used, 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, map->tiles, work, &self);
    return LF_OK;
}
