/* Sizes a map's tiles and stages for the GPU, and queues its kernel. */
#include "ops/map/gpu/box.h"
#include "ops/map/tuning.h"

static int32_t whole_rounds(int64_t items, int32_t round) {
    return LF_MAXIMUM((int32_t)LF_MINIMUM(items, LF_MAP_MOST_TILE_ITEMS) / round, 1) * round;
}

static int32_t wanted_items(const lf_processor *processor, const lf_map *map, int32_t round) {
    int64_t bits = map->operands[LF_MAP_OUTPUT].bits, bytes = LF_MAP_MOVED_BYTES;
    if (map->row_count == 1 && map->operands[LF_MAP_OUTPUT].bits > map->operands[LF_MAP_INPUT].bits)
        bytes = LF_MAP_WIDENED_BYTES;
    for (int i = LF_MAP_INPUT; i < map->operand_count; i++) {
        bits += map->operands[i].data ? map->operands[i].bits : 0;
        bytes = map->operands[i].turned ? LF_MAP_TURNED_BYTES : bytes;
    }
    int64_t items = LF_MINIMUM(bytes * 8 / bits, map->items / lf_busy_blocks(processor));
    return whole_rounds(items, round);
}

static bool has_stage(const lf_map_arguments *arguments, int which) {
    const lf_map_boxes *boxes = &arguments->boxes;
    lf_map_way way = arguments->stages[which].way;
    if (which != LF_MAP_OUTPUT)
        return way != LF_MAP_COUNTED;
    uint32_t sizes = arguments->tile_items | boxes->lacks[0] | boxes->lacks[1] | boxes->phase_mask;
    return way == LF_MAP_RUN ? sizes % (4 * LF_QUAD) != 0 : !boxes->rows.direct;
}

/* The most items by which a phase moves a tile along its stages. */
static uint32_t slack(const lf_map_arguments *arguments) {
    return arguments->boxes.phase_mask ? LF_MAP_PHASES : 0;
}

/* The items that this plan's stages have room for. A phase must not cost another round. */
static int32_t room_of(const lf_map_arguments *arguments, int32_t wanted, int32_t round) {
    uint32_t bits = 0, cached = 0;
    for (int i = 0; i < arguments->operand_count; i++) {
        const lf_map_stage *stage = &arguments->stages[i];
        bits += has_stage(arguments, i) ? stage->bits : 0;
        cached = i != LF_MAP_OUTPUT && stage->way == LF_MAP_PIECES ? stage->bits : cached;
    }
    int32_t room = whole_rounds(LF_MINIMUM(LF_MAP_STAGE_BYTES * 8 / LF_MAXIMUM(bits, 1),
                                           LF_MAP_PIECES_BYTES * 8 / LF_MAXIMUM(cached, 1)),
                                round);
    return LF_MINIMUM(room, wanted) - (int32_t)slack(arguments);
}

/* Copies to a stage are quickest if it starts at a cache line. */
static uint32_t stage_bytes(const lf_map_stage *stage, uint32_t items, int32_t grain) {
    uint32_t quads = (uint32_t)lf_round_up(items, grain) / LF_QUAD;
    return (uint32_t)lf_round_up((quads + (quads >> stage->gap_shift)) * stage->bits / 2,
                                 LF_CACHE_LINE);
}

/* Returns the shared memory that the stages take. A last round reads past a tile's end, and a quad
 * of 6 bits reads a word too many. */
static int32_t lay_out_stages(lf_map_arguments *arguments, int32_t round) {
    uint32_t items = arguments->tile_items + slack(arguments), used = 0, reached = 0;
    for (int i = arguments->operand_count - 1; i >= 0; i--) {
        lf_map_stage *stage = &arguments->stages[i];
        if (!has_stage(arguments, i))
            continue;
        stage->base = used;
        if (i != LF_MAP_OUTPUT)
            reached = LF_MAXIMUM(reached, used + stage_bytes(stage, items, round) + LF_MAP_CHUNK);
        used += stage_bytes(stage, items, 4 * LF_QUAD);
    }
    return (int32_t)LF_MAXIMUM(used, reached);
}

lf_status lf_map_gpu(lf_context *context, const lf_map *map, lf_map_kernel kernel,
                     lf_map_arguments *arguments, size_t bytes) {
    int32_t round = LF_BLOCK * LF_QUAD * kernel.quads;
    int32_t wanted = wanted_items(context->processor, map, round), room = wanted, items;
    int64_t tiles;
    do { /* which operands need a stage depends on the tiles, and their size on that */
        items = room;
        tiles = lf_map_plan_tiles(map, items, arguments);
        room = room_of(arguments, wanted, round);
    } while (room < items);
    lf_grid grid = {tiles, LF_BLOCK, lay_out_stages(arguments, round)};
    return lf_launch(context, kernel.module, 0, grid, arguments, bytes);
}
