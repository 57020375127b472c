/* Sizes a map's tiles and stages for the GPU, and queues its kernel. */
#include "ops/map/gpu/box.h"
#include "ops/map/tuning.h"

enum { NO_GAPS = 31 };

static int32_t whole_rounds(int64_t items, int32_t round) {
    return LF_MAXIMUM((int32_t)LF_MINIMUM(items, LF_MAP_MOST_TILE_ITEMS) / round, 1) * round;
}

static int32_t wanted_items(const lf_processor *processor, const lf_map *map, int32_t round) {
    int64_t bits = 0, bytes = map->row_count == 1 ? LF_MAP_PLAIN_BYTES : LF_MAP_MOVED_BYTES;
    for (int i = 0; i < map->operand_count; i++)
        bits += map->operands[i].data ? map->operands[i].bits : 0;
    return whole_rounds(LF_MINIMUM(bytes * 8 / bits, map->items / lf_busy_blocks(processor)),
                        round);
}

static void begin_stages(const lf_map *map, lf_map_arguments *arguments) {
    arguments->operand_count = map->operand_count;
    arguments->key = map->key;
    for (int i = 0; i < LF_MOST_OPERANDS; i++) {
        lf_map_operand operand = i < map->operand_count ? map->operands[i] : (lf_map_operand){};
        arguments->stages[i] = (lf_map_stage){
            operand.data,
            operand.start,
            operand.data ? operand.data + (operand.start * operand.bits >> 3) : nullptr,
            .bits = operand.bits,
            .gap_shift = NO_GAPS,
            .sweep = LF_BLOCK,
            .stored_bits = (uint8_t)operand.bits};
    }
}

/* Returns the tiles. */
static int64_t plan_grid(const lf_map_box *box, lf_map_boxes *boxes) {
    int64_t tiles = 1;
    boxes->axis_count = LF_MAP_CUTS;
    for (int cut = 0; cut < LF_MAP_CUTS; cut++) {
        boxes->counts[cut] = lf_divisor_for(1);
        boxes->lacks[cut] = 0;
        __builtin_memset(boxes->strides[cut], 0, sizeof boxes->strides[cut]);
    }
    for (const lf_map_side *side = box->sides; side < box->sides + box->count; side++) {
        if (side->extent == side->axis.length)
            continue;
        int32_t place = side->cut >= 0 ? side->cut : boxes->axis_count++;
        int64_t count = lf_divide_up(side->axis.length, side->extent);
        boxes->counts[place] = lf_divisor_for((uint32_t)LF_MINIMUM(count, INT32_MAX));
        for (int i = 0; i < LF_MOST_OPERANDS; i++)
            boxes->strides[place][i] = side->axis.strides[i] * side->extent;
        if (side->cut >= 0)
            boxes->lacks[place] = (uint32_t)((side->extent - side->last) * side->pitch);
        tiles *= count;
    }
    boxes->phase = (uint32_t)box->phase;
    boxes->phase_mask = (uint32_t)box->phase_mask;
    return tiles;
}

/* Threads can write rows of aligned quads themselves, if a row's quads divide the block. */
static void plan_rows(const lf_map_box *box, const lf_map_stage *output, lf_map_boxes *boxes) {
    const lf_map_side *row = &box->sides[0], *column = nullptr;
    int32_t bits = output->stored_bits, group = (bits == 6 ? 4 : bits == 64 ? 2 : 1) * LF_QUAD;
    boxes->rows.direct = false;
    for (const lf_map_side *side = row + 1; side < box->sides + box->count; side++)
        if (side->extent > 1 && side->extent * row->extent == box->items)
            column = side;
    if (output->way != LF_MAP_PIECES || !column || LF_BLOCK * LF_QUAD % row->extent != 0 ||
        (row->extent | row->last) % group != 0 || row->axis.strides[LF_MAP_OUTPUT] != 1 ||
        output->size < LF_MINIMUM(bits == 6 ? 4 : bits / 2, LF_MAP_CHUNK))
        return;
    int64_t stride = column->axis.strides[LF_MAP_OUTPUT] * bits / 8;
    int64_t step = stride * (LF_BLOCK * LF_QUAD / row->extent);
    boxes->rows =
        (typeof(boxes->rows)){step <= UINT32_MAX, (uint32_t)lf_log2_up(row->extent / LF_QUAD),
                              .step = (uint32_t)step, .stride = stride};
    if (row->cut >= 0)
        boxes->rows.lacks[row->cut] = (uint32_t)(row->extent - row->last) / LF_QUAD;
}

static void plan_plain_tiles(const lf_map *map, const lf_map_box *box,
                             lf_map_arguments *arguments) {
    bool plain = box->count == 1 && box->items % (4 * LF_QUAD) == 0 && !box->phase_mask;
    for (int i = 0; i < map->operand_count; i++) {
        lf_map_stage *stage = &arguments->stages[i];
        plain &= stage->way <= LF_MAP_COUNTED &&
                 box->items * stage->stored_bits % (8 * LF_MAP_CHUNK) == 0;
        stage->plain_bytes = stage->data ? (uint32_t)box->items * stage->stored_bits / 8 : 0;
    }
    arguments->plain_tiles = plain ? (uint32_t)(map->items / box->items) : 0;
}

/* Returns the tiles, or 0 if boxes will not do. */
static int64_t plan_boxes(const lf_map *map, int32_t items, lf_map_arguments *arguments) {
    lf_map_box box;
    lf_map_boxes *boxes = &arguments->boxes;
    const lf_map_stage *output = &arguments->stages[LF_MAP_OUTPUT];
    begin_stages(map, arguments);
    lf_map_choose_box(map, items, &box);
    for (int i = 0; i < map->operand_count; i++)
        if (!lf_map_choose_way(map, &box, i, arguments))
            return 0;
    int64_t tiles = plan_grid(&box, boxes);
    plan_rows(&box, output, boxes);
    plan_plain_tiles(map, &box, arguments);
    arguments->tile_items = (uint32_t)box.items;
    return tiles;
}

static int64_t plan_ragged(const lf_map *map, int32_t items, lf_map_arguments *arguments) {
    lf_map_ragged *ragged = &arguments->ragged;
    *ragged = (lf_map_ragged){map->rows, map->items, INT64_MAX};
    if (map->columns.length > 1) {
        ragged->length = map->columns.length;
        int64_t pitch = lf_round_up(ragged->length, LF_QUAD);
        ragged->items = map->row_count * pitch;
        ragged->axes.axes[ragged->axes.count] = map->columns;
        ragged->axes.axes[ragged->axes.count++].length = pitch;
    }
    for (int i = 0; i < map->operand_count; i++) {
        arguments->stages[i].way = LF_MAP_RAGGED;
        arguments->stages[i].bits = LF_MAXIMUM(arguments->stages[i].bits, 8);
    }
    arguments->plain_tiles = 0;
    arguments->tile_items = (uint32_t)items;
    return lf_divide_up(ragged->items, items);
}

static bool has_stage(const lf_map_arguments *arguments, int which) {
    const lf_map_boxes *boxes = &arguments->boxes;
    lf_map_way way = arguments->stages[which].way;
    if (which != LF_MAP_OUTPUT || way == LF_MAP_RAGGED)
        return way != LF_MAP_COUNTED;
    uint32_t sizes = arguments->tile_items | boxes->lacks[0] | boxes->lacks[1] | boxes->phase_mask;
    return way == LF_MAP_RUN ? sizes % (4 * LF_QUAD) != 0 : !boxes->rows.direct;
}

/* The most items by which a phase moves a tile along its stages. */
static uint32_t slack(const lf_map_arguments *arguments) {
    bool boxed = arguments->stages[LF_MAP_OUTPUT].way != LF_MAP_RAGGED;
    return boxed && arguments->boxes.phase_mask ? LF_MAP_PHASES : 0;
}

/* The items that this plan's stages have room for. A phase must not cost another round. */
static int32_t room_of(const lf_map_arguments *arguments, int32_t wanted, int32_t round) {
    int64_t bits = 0;
    for (int i = 0; i < arguments->operand_count; i++)
        bits += has_stage(arguments, i) ? arguments->stages[i].bits : 0;
    int32_t room = whole_rounds(LF_MAP_STAGE_BYTES * 8 / LF_MAXIMUM(bits, 1), round);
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
        tiles = plan_boxes(map, items, arguments);
        if (tiles == 0)
            tiles = plan_ragged(map, items, arguments);
        room = room_of(arguments, wanted, round);
    } while (room < items);
    lf_grid grid = {tiles, LF_BLOCK, lay_out_stages(arguments, round)};
    return lf_launch(context, kernel.module, 0, grid, arguments, bytes);
}
