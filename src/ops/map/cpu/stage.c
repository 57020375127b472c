/* Copies a map's tile between an operand and its stage, whatever its layout. */
#include "ops/map/bits.h"
#include "ops/map/cpu/task.h"

/* Items that are evenly spaced in an operand, and in its stage. */
typedef struct line {
    char *staged;
    int64_t offset, count, step, staged_step;
} line;

/* Copies between an operand and its stage, `run` neighbours at each place of the line. */
static void move_line(const lf_map_task *self, int which, line at, int64_t run) {
    const lf_map_operand *operand = &self->map->operands[which];
    int64_t size = staged_size(operand), staged = at.staged_step * size, spaced = at.step * size;
    char *memory = address(operand, at.offset);
    bool prefetches = run > 1 && !has_close_rows(self->map, which); /* or else the kernel does */
    if (which == LF_MAP_OUTPUT)
        self->mover->move(memory, at.staged, &(lf_pieces){at.count, run * size, spaced, staged});
    else
        self->mover->move(
            at.staged, memory,
            &(lf_pieces){at.count, run * size, staged, spaced, prefetches ? at.count * spaced : 0});
}

/* The same for neighbours in the stage, of any kind of operand. */
static void copy_row(const lf_map_task *self, int which, line at, bool whole) {
    const lf_map_operand *operand = &self->map->operands[which];
    uint8_t *bytes = (uint8_t *)at.staged;
    int32_t count = (int32_t)at.count;
    if (!operand->data)
        self->kernels->draw((uint32_t *)bytes, count, self->map->key, (uint64_t)at.offset, at.step,
                            &(lf_ahead){(uintptr_t)bytes});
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

/* Rows of a large output bypass the cache, or else the next tile's are prefetched. */
static void move_rows(const lf_map_task *self, int which, line down, int32_t columns) {
    const lf_map_operand *operand = &self->map->operands[which];
    int64_t size = staged_size(operand), bytes = columns * size, spaced = down.step * size;
    char *memory = address(operand, down.offset);
    if (which == LF_MAP_OUTPUT && streams_pieces(self, memory, bytes, spaced)) {
        self->mover->stream(memory, down.staged,
                            &(lf_pieces){down.count, bytes, spaced, down.staged_step * size});
        return;
    }
    if (which == LF_MAP_OUTPUT && self->prefetches && self->map->tiles_in_row > 1)
        for (int64_t i = 0; i < down.count; i++)
            prefetch(memory, i * spaced + bytes, bytes);
    move_line(self, which, down, columns);
}

/* Later columns are prefetched, on into the next tile. */
static void turn_in(const lf_map_task *self, int which, line down, int32_t columns) {
    const lf_map_operand *operand = &self->map->operands[which];
    int64_t size = staged_size(operand), stride = self->map->columns.strides[which] * size;
    int64_t bytes = down.count * size;
    int64_t later = LF_SQUARE_BYTES / size + lf_divide_up(LF_MAP_AHEAD_BYTES, bytes);
    const char *first = address(operand, down.offset);
    lf_pieces_ahead ahead = {(uintptr_t)first + (uintptr_t)(later * stride),
                             self->prefetches ? columns : 0, bytes, stride};
    self->kernels->turn(
        down.staged, first,
        &(lf_turning){down.count, columns, size, down.staged_step * size, stride, ahead});
}

/* Copies evenly spaced rows of a tile; `down` is their first column. */
static void copy_rows(const lf_map_task *self, int which, line down, int32_t columns) {
    const lf_map_operand *operand = &self->map->operands[which];
    int64_t size = staged_size(operand), step = self->map->columns.strides[which];
    bool plain = operand->data && operand->bits >= 8;
    if (plain && step == 1) {
        move_rows(self, which, down, columns);
    } else if (plain && down.step == 1 &&
               LF_MINIMUM(down.count, columns) * size >= LF_SQUARE_BYTES &&
               which != LF_MAP_OUTPUT) {
        turn_in(self, which, down, columns);
    } else if (plain && columns < down.count) {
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

void lf_map_copy_tile(const lf_map_task *self, int which, lf_map_tile tile, char *memory) {
    char *stage = memory + self->stages[which];
    const lf_map *map = self->map;
    const lf_map_operand *operand = &map->operands[which];
    bool turns_output = which == LF_MAP_OUTPUT && operand->turned;
    if (!turns_output && (operand->contiguous || tile.rows == 1)) {
        int64_t offset = locate(map, which, tile.row, tile.column);
        copy_row(self, which, (line){stage, offset, tile.items, map->columns.strides[which], 1},
                 operand->contiguous);
        return;
    }
    const lf_axis *inner = inner_rows(map);
    for (int64_t done = 0, count; done < tile.rows; done += count) {
        count = LF_MINIMUM(inner->length - (tile.row + done) % inner->length, tile.rows - done);
        line down = {stage + done * map->pitch * staged_size(operand),
                     locate(map, which, tile.row + done, tile.column), count, inner->strides[which],
                     map->pitch};
        if (turns_output)
            lf_map_put_turned(self, down.offset, count, tile.columns, down.staged,
                              memory + self->band);
        else
            copy_rows(self, which, down, tile.columns);
    }
}
