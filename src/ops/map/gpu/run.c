/* Sizes a map's tiles and stages for the GPU, and queues its kernel. */
#include "ops/map/gpu/arguments.h"
#include "ops/map/tuning.h"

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

static int32_t choose_items(const lf_processor *processor, const lf_map *map, int32_t round) {
    int32_t bits = 0;
    for (int i = 0; i < map->operand_count; i++)
        bits += (int32_t)LF_MAXIMUM(map->operands[i].bits, 8);
    int64_t items = LF_MINIMUM(LF_MAP_STAGE_BYTES * 8 / bits, LF_MAP_MOST_TILE_ITEMS);
    items = LF_MINIMUM(items, map->items / lf_busy_blocks(processor));
    return LF_MAXIMUM((int32_t)items / round, 1) * round;
}

lf_status lf_map_gpu(lf_context *context, lf_module *module, int kernel, int32_t quads,
                     lf_map_arguments *arguments, size_t bytes) {
    lf_map *map = &arguments->map;
    int32_t items = choose_items(context->processor, map, LF_BLOCK * LF_QUAD * quads), used = 0;
    lf_map_cut(map, items);
    for (int i = 0; i < map->operand_count; i++) {
        const lf_map_operand *operand = &map->operands[i];
        int32_t unit = unit_of(map, i);
        uint32_t bits = unit ? operand->bits : LF_MAXIMUM(operand->bits, 8);
        arguments->stages[i] = (lf_map_stage){used, bits, unit};
        if (operand->data || !operand->contiguous) /* a quad of 6 bits reads a word too many */
            used += items / 8 * (int32_t)bits + WIDEST_UNIT;
    }
    arguments->bands = lf_divisor_for((uint32_t)LF_MINIMUM(map->tiles_in_row, INT32_MAX));
    for (int32_t i = 1; i < map->rows.count; i++)
        arguments->lengths[i] =
            lf_divisor_for((uint32_t)LF_MINIMUM(map->rows.axes[i].length, 1LL << 31));
    return lf_launch(context, module, kernel, (lf_grid){map->tiles, LF_BLOCK, used}, arguments,
                     bytes);
}
