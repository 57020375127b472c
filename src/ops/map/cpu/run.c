/* Cuts a map into tiles for the CPU, and shares them among threads. */
#include "backend/cpu/stores.h"
#include "core/error.h"
#include "ops/common/cpu/team.h"
#include "ops/map/cpu/task.h"
#include "ops/map/tuning.h"

LF_ISA_DECLARE(lf_map_kernels, lf_cpu_map_u8);

const lf_map_kernels *lf_map_kernels_for(lf_isa isa) {
    static const lf_map_kernels *const kernels[LF_ISA_COUNT] = LF_ISA_LIST(lf_cpu_map_u8);
    return kernels[isa];
}

static void work(const void *job, lf_member *member) {
    const lf_map_task *self = job;
    const lf_map *map = self->map;
    for (lf_range tiles; lf_member_next(member, &tiles);) {
        int64_t band = tiles.first / map->tiles_in_row, place = tiles.first % map->tiles_in_row;
        for (int64_t i = tiles.first; i < tiles.end; i++) {
            lf_map_run_tile(self, lf_map_tile_at(map, band, place), member->memory);
            if (++place == map->tiles_in_row)
                place = 0, band++;
        }
    }
}

/* A tile with no stage of its own can be longer. */
static void cut(lf_map *map) {
    lf_map_cut(map, LF_MAP_STRETCH_ITEMS);
    for (int i = 0; i < map->operand_count; i++)
        if (!map->operands[i].contiguous) {
            lf_map_cut(map, LF_MAP_TILE_ITEMS);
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
    }
    self.streams = lf_bypasses_cache(isa, map->items * map->operands[LF_MAP_OUTPUT].bits / 8);
    self.prefetches = bytes >= LF_STREAM_BYTES;
    self.step = self.prefetches ? step_of(&self, (int32_t)widest) : LF_MAP_TILE_ITEMS;
    cut(map);
    self.by_rows = self.prefetches && lf_map_cut_squares(map, context->cpu.threads);
    for (int i = 0; i < map->operand_count; i++) {
        const lf_map_operand *operand = &map->operands[i];
        int64_t items = self.by_rows && !operand->contiguous
                            ? (int64_t)(map->tile_rows + LF_SQUARE_BYTES) * map->pitch
                            : LF_MAP_TILE_ITEMS;
        self.stages[i] = lf_reserve(&used, (items + LF_GROUP) * staged_size(operand));
    }
    self.band = lf_reserve(&used, self.by_rows ? LF_MAP_BAND_BYTES : 0);
    self.packed_stage = lf_reserve(&used, LF_MAP_TILE_ITEMS);
    lf_team team = lf_team_for(context, bytes + map->items * cost);
    LF_TRY(lf_team_form(context, 0, used, 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, map->tiles, work, &self);
    return LF_OK;
}
