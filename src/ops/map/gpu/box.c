/* Shapes a map's tiles. A box grows along the axes of an input that lies in another order than the
 * output, until that input's runs are long enough, and then along the output's until it is full.
 * Each growth takes whole axes and a stretch of one, so there are two cuts at most. */
#include "ops/map/gpu/box.h"

#include "ops/map/tuning.h"

/* A multiple of this many items is whole sectors of memory in any type. */
enum { ALIGNED_ITEMS = 128 };

static void list_sides(const lf_map *map, lf_map_box *box) {
    box->count = 0;
    for (int32_t i = map->rows.count; i >= 0; i--) {
        const lf_axis *axis = i == map->rows.count ? &map->columns : &map->rows.axes[i];
        if (axis->length == 1 && (map->items > 1 || box->count > 0))
            continue;
        int32_t place = box->count++;
        for (; place > 0 &&
               box->sides[place - 1].axis.strides[LF_MAP_OUTPUT] > axis->strides[LF_MAP_OUTPUT];
             place--)
            box->sides[place] = box->sides[place - 1];
        box->sides[place] = (lf_map_side){*axis, .extent = 1, .cut = -1};
    }
    box->items = 1;
}

/* Lists the axes that an input moves along, nearest first, unless that is the output's order. */
static int32_t list_other_order(const lf_map_box *box, int which, int32_t *list) {
    int32_t count = 0;
    bool other = false;
    for (int32_t i = 0; i < box->count; i++) {
        if (box->sides[i].axis.strides[which] == 0)
            continue;
        lf_map_insert_side(box, which, i, list, count);
        other |= list[count++] != i;
    }
    return other ? count : 0;
}

static int32_t power_below(int32_t value) { return 1 << (31 - __builtin_clz((uint32_t)value)); }

/* Equal stretches of at most `most`, whose runs stay aligned where that costs little. The faster
 * axes have `inner` items. */
static int32_t share_out(int64_t length, int32_t most, int32_t inner) {
    if (length <= most)
        return (int32_t)length;
    int32_t grain = ALIGNED_ITEMS / LF_MINIMUM(inner & -inner, ALIGNED_ITEMS);
    grain = LF_MINIMUM(grain, power_below(LF_MAXIMUM(most / LF_MAP_GRAINS, 1)));
    most -= most % grain;
    return (int32_t)lf_round_up(lf_divide_up(length, lf_divide_up(length, most)), grain);
}

static void set_extent(lf_map_box *box, lf_map_side *side, int32_t extent) {
    box->items = box->items / side->extent * extent;
    side->extent = extent;
}

/* Returns the axes that the box has. */
static int32_t grow_input(lf_map_box *box, const int32_t *order, int32_t count, int32_t run) {
    for (int32_t i = 0; i < LF_MINIMUM(count, LF_MAP_BOX_AXES / 2); i++) {
        lf_map_side *side = &box->sides[order[i]];
        int32_t most = LF_MAXIMUM(run / box->items, 1);
        bool whole = side->axis.length <= most + most / 2;
        set_extent(box, side,
                   whole ? (int32_t)side->axis.length
                         : share_out(side->axis.length, most, box->items));
        if (!whole || 2 * box->items > run)
            return i + 1;
    }
    return LF_MINIMUM(count, LF_MAP_BOX_AXES / 2);
}

/* Rows of a power of two can be written without a stage. Those of no whole quads are turned item by
 * item, and an odd pitch then spreads them over the banks. */
static int32_t turned_extent(const lf_map_box *box, int32_t number, int32_t most, int32_t extent) {
    int64_t length = box->sides[number].axis.length, width = box->sides[0].axis.length;
    int32_t power = power_below(most);
    if (width % LF_QUAD != 0 && extent % LF_QUAD == 0)
        return extent - (number == 0 && width % 2 == 0 ? 2 : 1);
    if (number == 0 && power <= LF_BLOCK * LF_QUAD && length >= LF_MAP_GRAINS * power &&
        4 * power >= 3 * most)
        return power;
    return extent;
}

/* `outermost` is the last axis that the box has so far. */
static void grow_output(lf_map_box *box, int32_t items, int32_t axes, int32_t outermost) {
    for (int32_t i = 0, inner = 1; i < box->count; inner *= box->sides[i++].extent) {
        lf_map_side *side = &box->sides[i];
        if (side->extent == 1 && axes++ >= LF_MAP_BOX_AXES)
            return;
        int32_t most = items / (box->items / side->extent);
        int32_t extent = share_out(side->axis.length, most, inner);
        if (extent < side->axis.length && i < outermost)
            extent = turned_extent(box, i, most, extent);
        set_extent(box, side, extent);
        if (extent < side->axis.length)
            return;
    }
}

/* The input's run that is as many bytes as the output's. */
static int32_t balanced_run(const lf_map *map, int which, int32_t items) {
    int64_t square = (int64_t)items * map->operands[LF_MAP_OUTPUT].bits / map->operands[which].bits;
    return 1 << (lf_log2_up(square + 1) - 1) / 2;
}

/* The cut with fewer tiles comes first, so that tiles which share sectors run at the same time. */
static void number_cuts(lf_map_box *box) {
    lf_map_side *first = nullptr;
    for (int32_t i = 0, pitch = 1; i < box->count; pitch *= box->sides[i++].extent) {
        lf_map_side *side = &box->sides[i];
        int64_t length = side->axis.length;
        side->pitch = pitch;
        side->last = side->extent;
        if (side->extent == 1 || side->extent == length)
            continue;
        side->last = (int32_t)((length - 1) % side->extent + 1);
        side->cut = first != nullptr;
        if (!first) {
            first = side;
        } else if (length / side->extent < first->axis.length / first->extent) {
            first->cut = 1;
            side->cut = 0;
        }
    }
}

void lf_map_choose_box(const lf_map *map, int32_t items, lf_map_box *box) {
    list_sides(map, box);
    int32_t order[LF_MAX_RANK], axes = 0, outermost = 0;
    for (int i = LF_MAP_INPUT; i < map->operand_count && axes == 0; i++) {
        int32_t count = map->operands[i].data ? list_other_order(box, i, order) : 0;
        axes = count ? grow_input(box, order, count, balanced_run(map, i, items)) : 0;
    }
    for (int32_t i = 0; i < axes; i++)
        outermost = LF_MAXIMUM(outermost, order[i]);
    grow_output(box, items, axes, outermost);
    number_cuts(box);
}
