/* Large maps that turn an input. Memory is quick only in long pieces, so a tile fills much of the
 * second-level cache. It is turned on its narrower side, and the kernel takes the wider one where
 * it lies, row by row, so that the arithmetic overlaps with the most memory. */
#include "ops/map/cpu/task.h"
#include "ops/map/tuning.h"

/* Makes the rows run along the only input, if that is the wider. Any row of packed results must
 * start at a whole byte. */
static void prefer_turned_output(lf_map *map) {
    lf_map_operand *output = &map->operands[LF_MAP_OUTPUT], *input = &map->operands[LF_MAP_INPUT];
    lf_axis down = *inner_rows(map), along = map->columns;
    if (map->operand_count > 2 || input->bits < 8 || output->bits >= input->bits ||
        down.strides[LF_MAP_INPUT] != 1 || along.length * output->bits % 8 != 0)
        return;
    map->columns = down;
    map->rows.axes[map->rows.count - 1] = along;
    map->row_count = map->items / down.length;
    input->by_rows = output->turned = true;
    output->by_rows = input->turned = false;
}

bool lf_map_cut_squares(lf_map *map, int32_t threads) {
    bool turns = false;
    for (int i = 0; i < map->operand_count; i++)
        turns |= map->operands[i].turned;
    if (!turns || !map->operands[LF_MAP_OUTPUT].by_rows ||
        LF_MINIMUM(map->columns.length, inner_rows(map)->length) < LF_MAP_LEAST_SQUARE_SIDE)
        return false;
    prefer_turned_output(map);
    int64_t staged = 0, turned = 1, length = map->columns.length;
    for (int i = 0; i < map->operand_count; i++) {
        lf_map_operand *operand = &map->operands[i];
        operand->contiguous = operand->by_rows;
        staged += operand->by_rows ? 0 : staged_size(operand);
        turned = LF_MAXIMUM(turned, operand->turned ? staged_size(operand) : 0);
    }
    int64_t rows = LF_MAP_PIECE_BYTES / turned;
    int64_t room = LF_MINIMUM(LF_MAP_ALL_SQUARES_BYTES / threads, LF_MAP_SQUARE_BYTES);
    int64_t widest = LF_MAXIMUM(room / (rows * LF_MAXIMUM(staged, turned)), LF_GROUP);
    map->tile_rows = (int32_t)rows;
    map->tile_columns =
        (int32_t)lf_round_up(lf_divide_up(length, lf_divide_up(length, widest)), LF_GROUP);
    map->pitch = map->tile_columns + LF_CACHE_LINE / (int32_t)turned; /* spreads a column's lines */
    map->tiles_in_row = lf_divide_up(length, map->tile_columns);
    map->tiles = map->tiles_in_row * lf_divide_up(map->row_count, rows);
    return true;
}

/* A band is a cache line of each row, and its output is prefetched as it is turned. A turn may take
 * more rows than there are, from the stage. */
void lf_map_put_turned(const lf_map_task *self, int64_t offset, int64_t rows, int64_t columns,
                       const char *stage, char *band) {
    const lf_map_operand *output = &self->map->operands[LF_MAP_OUTPUT];
    int64_t size = staged_size(output), step = self->map->columns.strides[LF_MAP_OUTPUT];
    int64_t width = LF_CACHE_LINE / size, stride = step * output->bits / 8;
    int64_t bytes = rows * output->bits / 8;
    bool streams =
        output->bits >= 8 && streams_pieces(self, address(output, offset), bytes, stride);
    lf_turning shape = {width, LF_MAXIMUM(rows, LF_SQUARE_BYTES), size, LF_MAP_BAND_PITCH,
                        self->map->pitch * size};
    for (int64_t column = 0; column < columns; column += width) {
        int64_t count = LF_MINIMUM(columns - column, width);
        char *first = address(output, offset + column * step);
        lf_pieces pieces = {count, bytes, stride, LF_MAP_BAND_PITCH};
        shape.ahead = (lf_pieces_ahead){(uintptr_t)first, streams ? 0 : count, bytes, stride};
        self->kernels->turn(band, stage + column * size, &shape);
        if (output->bits >= 8)
            (streams ? self->mover->stream : self->mover->move)(first, band, &pieces);
        for (int64_t i = 0; output->bits < 8 && i < count; i++)
            self->kernels->pack(first + i * stride, (uint8_t *)band + i * LF_MAP_BAND_PITCH,
                                (int32_t)rows, output->bits);
    }
}
