/* Tells a map's kernel where its tiles lie. */
#include "ops/map/gpu/box.h"
#include "ops/map/tuning.h"

enum { NO_GAPS = 31 };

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
static int64_t plan_grid(const lf_map_box *box, lf_map_arguments *arguments) {
    lf_map_boxes *boxes = &arguments->boxes;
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
        for (int i = 0; i < arguments->operand_count; i++) {
            const lf_map_stage *stage = &arguments->stages[i];
            bool in_bytes = stage->data && stage->way < LF_MAP_SINGLES;
            int64_t items = side->axis.strides[i] * side->extent;
            boxes->strides[place][i] = in_bytes ? items * stage->stored_bits / 8 : items;
        }
        if (side->cut >= 0)
            boxes->lacks[place] = (uint32_t)((side->extent - side->last) * side->pitch);
        tiles *= count;
    }
    boxes->phase_shift = (uint32_t)lf_log2_up(arguments->stages[LF_MAP_OUTPUT].bits / 8);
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

/* A row is the sides that lie in memory as in the stage, up to the first that is cut. */
static void plan_ragged(const lf_map_box *box, const lf_map_stage *output, lf_map_ragged *ragged) {
    uint32_t bits = output->bits, skew = (uintptr_t)output->data % 4;
    *ragged = (lf_map_ragged){output->data - skew, 8 * skew + output->start * bits, 1, bits};
    bool joins = true;
    for (const lf_map_side *side = box->sides; side < box->sides + box->count; side++) {
        uint32_t extent = (uint32_t)side->extent, last = (uint32_t)side->last;
        int64_t stride = side->axis.strides[LF_MAP_OUTPUT];
        joins &= stride == side->pitch;
        if (joins && side->cut >= 0)
            ragged->lacks[side->cut] = (extent - last) * ragged->bits;
        if (joins) {
            ragged->bits *= extent;
        } else if (extent > 1) {
            ragged->rows *= extent;
            ragged->axes[ragged->axis_count++] = (typeof(*ragged->axes)){
                extent, last, lf_map_reciprocal(extent), side->cut, stride * bits};
        }
        joins &= side->extent == side->axis.length;
    }
    int64_t team = lf_divide_up(ragged->bits, 32 * LF_MAP_RAGGED_WORDS);
    ragged->team_shift = (uint32_t)lf_log2_up(LF_MINIMUM(team, LF_BLOCK));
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

int64_t lf_map_plan_tiles(const lf_map *map, int32_t items, lf_map_arguments *arguments) {
    lf_map_box box;
    lf_map_boxes *boxes = &arguments->boxes;
    const lf_map_stage *output = &arguments->stages[LF_MAP_OUTPUT];
    begin_stages(map, arguments);
    lf_map_choose_box(map, items, &box);
    for (int i = 0; i < map->operand_count; i++)
        lf_map_choose_way(map, &box, i, arguments);
    if (output->way == LF_MAP_RAGGED)
        plan_ragged(&box, output, &arguments->ragged);
    int64_t tiles = plan_grid(&box, arguments);
    plan_rows(&box, output, boxes);
    plan_plain_tiles(map, &box, arguments);
    arguments->tile_items = (uint32_t)box.items;
    return tiles;
}
