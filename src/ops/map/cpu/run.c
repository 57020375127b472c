/* A map on the CPU. An operand is used where it lies if it can be, and else through a stage in the
 * first-level cache. */
#include "core/error.h"
#include "ops/common/cpu/movers.h"
#include "ops/common/cpu/team.h"
#include "ops/map/bits.h"
#include "ops/map/cpu/kernels.h"
#include "ops/map/map.h"
#include "ops/map/tuning.h"

LF_ISA_DECLARE(lf_map_kernels, lf_cpu_map_u8);

const lf_map_kernels *lf_map_kernels_for(lf_isa isa) {
    static const lf_map_kernels *const kernels[LF_ISA_COUNT] = LF_ISA_LIST(lf_cpu_map_u8);
    return kernels[isa];
}

typedef struct task {
    const lf_map *map;
    lf_map_run *run;
    const void *job;
    const lf_mover *mover;
    const lf_map_kernels *kernels;
    int64_t stages[LF_MOST_OPERANDS], packed_stage; /* places in a member's memory */
    bool prefetches, streams;
} task;

/* Items that are evenly spaced in an operand, and in its stage. */
typedef struct line {
    char *staged;
    int64_t offset, count, step, staged_step;
} line;

static int64_t staged_size(const lf_map_operand *operand) { return (operand->bits + 7) / 8; }

static char *address(const lf_map_operand *operand, int64_t offset) {
    return operand->data + (offset * operand->bits >> 3);
}

/* Copies between an operand and its stage, `run` neighbours at each place of the line. */
static void move_line(const task *self, int which, line at, int64_t run) {
    const lf_map_operand *operand = &self->map->operands[which];
    int64_t size = staged_size(operand), staged = at.staged_step * size, spaced = at.step * size;
    char *memory = address(operand, at.offset);
    if (which == LF_MAP_OUTPUT)
        self->mover->move(memory, at.staged, &(lf_pieces){at.count, run * size, spaced, staged});
    else
        self->mover->move(at.staged, memory, &(lf_pieces){at.count, run * size, staged, spaced});
}

/* The same for neighbours in the stage, of any kind of operand. */
static void copy_row(const task *self, int which, line at, bool whole) {
    const lf_map_operand *operand = &self->map->operands[which];
    uint8_t *bytes = (uint8_t *)at.staged;
    int32_t count = (int32_t)at.count;
    if (!operand->data)
        self->kernels->draw((uint32_t *)bytes, count, self->map->key, (uint64_t)at.offset, at.step);
    else if (operand->bits >= 8)
        move_line(self, which, at, 1);
    else if (which == LF_MAP_OUTPUT)
        self->kernels->pack(address(operand, at.offset), bytes, count, operand->bits);
    else if (whole)
        self->kernels->unpack(bytes, address(operand, at.offset), count, operand->bits);
    else
        for (int32_t i = 0; i < count; i++)
            bytes[i] =
                (uint8_t)lf_load_packed(operand->data, operand->bits, at.offset + i * at.step);
}

/* Random words' offsets wrap around. */
static int64_t after(int64_t offset, int64_t items) {
    return (int64_t)((uint64_t)offset + (uint64_t)items);
}

static int64_t locate(const lf_map *map, int which, int64_t row, int64_t column) {
    int64_t offset = map->rows.count ? lf_axes_locate(&map->rows, row).of[which] : 0;
    return after(map->operands[which].start, offset + column * map->columns.strides[which]);
}

/* Copies evenly spaced rows of a tile; `down` is their first column. */
static void copy_rows(const task *self, int which, line down, int32_t columns) {
    const lf_map_operand *operand = &self->map->operands[which];
    int64_t size = staged_size(operand), step = self->map->columns.strides[which];
    bool plain = operand->data && operand->bits >= 8;
    if (plain && step == 1) {
        move_line(self, which, down, columns);
    } else if (plain && (operand->turned || columns < down.count)) {
        for (int32_t i = 0; i < columns; i++, down.offset += step, down.staged += size)
            move_line(self, which, down, 1);
    } else {
        for (int64_t i = 0; i < down.count; i++)
            copy_row(self, which,
                     (line){down.staged + i * down.staged_step * size,
                            after(down.offset, i * down.step), columns, step, 1},
                     operand->by_rows);
    }
}

static void copy_tile(const task *self, int which, lf_map_tile tile, char *stage) {
    const lf_map *map = self->map;
    const lf_map_operand *operand = &map->operands[which];
    if (operand->contiguous || tile.rows == 1) {
        int64_t offset = locate(map, which, tile.row, tile.column);
        copy_row(self, which, (line){stage, offset, tile.items, map->columns.strides[which], 1},
                 operand->contiguous);
        return;
    }
    const lf_axis *inner = &map->rows.axes[map->rows.count - 1];
    for (int64_t done = 0, count; done < tile.rows; done += count) {
        count = LF_MINIMUM(inner->length - (tile.row + done) % inner->length, tile.rows - done);
        line down = {stage + done * map->pitch * staged_size(operand),
                     locate(map, which, tile.row + done, tile.column), count, inner->strides[which],
                     map->pitch};
        copy_rows(self, which, down, tile.columns);
    }
}

static const void *fetch(const task *self, int which, lf_map_tile tile, char *stage) {
    const lf_map_operand *operand = &self->map->operands[which];
    if (operand->data && operand->contiguous) {
        const char *items = address(operand, locate(self->map, which, tile.row, tile.column));
        int64_t bytes = self->prefetches ? (int64_t)tile.items * operand->bits / 8 : 0;
        for (int64_t at = 0; at < bytes; at += LF_CACHE_LINE)
            __builtin_prefetch((const void *)((uintptr_t)items + LF_MAP_AHEAD_BYTES + (size_t)at));
        if (operand->bits >= 8)
            return items;
    }
    copy_tile(self, which, tile, stage);
    return stage;
}

static void map_tile(const task *self, lf_map_tile tile, char *memory) {
    const lf_map *map = self->map;
    const lf_map_operand *output = &map->operands[LF_MAP_OUTPUT];
    const void *from[LF_MAP_MOST_INPUTS];
    for (int i = LF_MAP_INPUT; i < map->operand_count; i++)
        from[i - LF_MAP_INPUT] = fetch(self, i, tile, memory + self->stages[i]);
    char *target = address(output, locate(map, LF_MAP_OUTPUT, tile.row, tile.column));
    char *stage = memory + self->stages[LF_MAP_OUTPUT];
    int64_t bits = (int64_t)tile.items * output->bits;
    bool streams = self->streams && bits % 8 == 0 && bits / 8 >= LF_CACHE_LINE;
    bool direct = output->contiguous && output->bits >= 8 && !streams;
    self->run(self->job, direct ? target : stage, from, tile.items);
    if (streams && output->bits < 8) {
        self->kernels->pack(memory + self->packed_stage, (uint8_t *)stage, tile.items,
                            output->bits);
        stage = memory + self->packed_stage;
    }
    if (streams)
        self->mover->stream(target, stage, &(lf_pieces){1, bits / 8});
    else if (!direct)
        copy_tile(self, LF_MAP_OUTPUT, tile, stage);
}

static void work(const void *job, lf_member *member) {
    const task *self = job;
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

lf_status lf_map_cpu(lf_context *context, lf_map *map, lf_map_run *run, const void *job,
                     int32_t cost) {
    int64_t widest = 1, all_bytes = 0, used = 0;
    bool turned = false;
    for (int i = 0; i < map->operand_count; i++) {
        widest = LF_MAXIMUM(widest, staged_size(&map->operands[i]));
        all_bytes += staged_size(&map->operands[i]) * map->items;
        turned |= map->operands[i].turned;
    }
    static_assert(LF_MAP_TURNED_ITEMS <= LF_MAP_MOST_ITEMS &&
                  LF_MAP_BATCH_BYTES <= LF_MAP_MOST_ITEMS);
    bool cached = all_bytes < LF_CACHED_BYTES;
    int32_t items = turned || cached ? LF_MAP_TURNED_ITEMS : LF_MAP_BATCH_BYTES / (int32_t)widest;
    lf_map_cut(map, items);
    const lf_map_operand *output = &map->operands[LF_MAP_OUTPUT];
    task self = {map,
                 run,
                 job,
                 lf_mover_for(context->cpu.isa),
                 lf_map_kernels_for(context->cpu.isa),
                 .prefetches = !cached,
                 .streams = output->contiguous && map->items * output->bits / 8 >= LF_STREAM_BYTES};
    for (int i = 0; i < map->operand_count; i++)
        self.stages[i] = lf_reserve(&used, items * staged_size(&map->operands[i]));
    self.packed_stage = lf_reserve(&used, items);
    lf_team team = lf_team_for(context, all_bytes + map->items * cost);
    LF_TRY(lf_team_form(context, 0, used, 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, map->tiles, work, &self);
    return LF_OK;
}
