/* Sizes a map's tiles and stages for the GPU, and queues its kernel. */
#include "ops/map/gpu/arguments.h"
#include "ops/map/tuning.h"

#include <string.h>

enum { WIDEST_UNIT = 16 };

static int32_t unit_of(const lf_map *map, int which) {
    const lf_map_operand *operand = &map->operands[which];
    if (!operand->data || !(operand->contiguous || operand->by_rows))
        return 0;
    int64_t bits = operand->bits;
    int64_t all = WIDEST_UNIT | ((int64_t)(uintptr_t)operand->data + (operand->start * bits >> 3));
    if (operand->contiguous && map->tile_rows > 1)
        all |= map->tile_rows * map->pitch * bits / 8;
    else
        for (int32_t i = 0; i < map->rows.count; i++)
            all |= map->rows.axes[i].strides[which] * bits >> 3;
    if (!operand->contiguous)
        all |= map->pitch * bits / 8;
    return (int32_t)(all & -all);
}

/* Whether the indices of random words all have the same high half. */
static bool stays_in_half(const lf_map *map, int which) {
    int64_t low = (uint32_t)map->operands[which].start, high = low + map->columns.length - 1;
    for (int32_t i = 0; i < map->rows.count; i++) {
        int64_t reach = map->rows.axes[i].strides[which] * (map->rows.axes[i].length - 1);
        *(reach < 0 ? &low : &high) += reach;
    }
    return low >= 0 && high <= UINT32_MAX;
}

static int32_t choose_items(const lf_processor *processor, const lf_map *map, int32_t round) {
    int32_t bits = (int32_t)LF_MAXIMUM(map->operands[LF_MAP_OUTPUT].bits, 8);
    for (int i = LF_MAP_INPUT; i < map->operand_count; i++)
        if (map->operands[i].data || map->row_count > 1 || map->columns.strides[i] != 1 ||
            !stays_in_half(map, i))
            bits += (int32_t)LF_MAXIMUM(map->operands[i].bits, 8);
    int64_t items = LF_MINIMUM(LF_MAP_STAGE_BYTES * 8 / bits, LF_MAP_MOST_TILE_ITEMS);
    items = LF_MINIMUM(items, map->items / lf_busy_blocks(processor));
    return LF_MAXIMUM((int32_t)items / round, 1) * round;
}

/* Returns the shared memory that the stages take. */
static int32_t lay_out_stages(lf_map_arguments *arguments, int32_t items) {
    lf_map *map = &arguments->map;
    int32_t used = 0;
    bool plain = map->row_count == 1 && map->tile_columns % 64 == 0;
    memset(arguments->stages, 0, sizeof arguments->stages);
    arguments->first_random = 0;
    for (int i = 0; i < map->operand_count; i++) {
        lf_map_operand *operand = &map->operands[i];
        lf_map_stage *stage = &arguments->stages[i];
        *stage = (lf_map_stage){used, .unit = unit_of(map, i)};
        stage->bits = stage->unit ? operand->bits : LF_MAXIMUM(operand->bits, 8);
        if (operand->data) {
            stage->first = operand->data + (operand->start * operand->bits >> 3);
            stage->plain_bytes = (uint32_t)map->tile_columns * operand->bits / 8;
        } else { /* a kernel counts only the low half of an index */
            arguments->first_random = (uint64_t)operand->start;
            operand->contiguous &= stays_in_half(map, i);
        }
        plain &= operand->contiguous && (!operand->data || stage->unit == WIDEST_UNIT);
        if (operand->data || !operand->contiguous) /* a quad of 6 bits reads a word too many */
            used += items / 8 * (int32_t)stage->bits + WIDEST_UNIT;
    }
    arguments->plain_tiles = plain ? (uint32_t)(map->items / map->tile_columns) : 0;
    return used;
}

lf_status lf_map_gpu(lf_context *context, lf_module *module, int kernel, int32_t quads,
                     lf_map_arguments *arguments, size_t bytes) {
    lf_map *map = &arguments->map;
    int32_t items = choose_items(context->processor, map, LF_BLOCK * LF_QUAD * quads);
    lf_map_cut(map, items, LF_MAP_GAP);
    int32_t used = lay_out_stages(arguments, items);
    arguments->bands = lf_divisor_for((uint32_t)LF_MINIMUM(map->tiles_in_row, INT32_MAX));
    for (int32_t i = 1; i < map->rows.count; i++)
        arguments->lengths[i] =
            lf_divisor_for((uint32_t)LF_MINIMUM(map->rows.axes[i].length, 1LL << 31));
    return lf_launch(context, module, kernel, (lf_grid){map->tiles, LF_BLOCK, used}, arguments,
                     bytes);
}
