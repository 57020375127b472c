/* Plans a map: its table, and then its tiles. */
#include "ops/map/map.h"

#include "core/error.h"
#include "core/type.h"
#include "ops/map/tuning.h"

#include <lanefold/formats/random.h>

/* Whether the table lies in the operand row after row, with no gaps. */
static bool is_dense(const lf_map *map, int operand) {
    int64_t items = map->columns.length;
    bool dense = map->columns.strides[operand] == 1;
    for (int32_t i = map->rows.count - 1; dense && i >= 0; i--) {
        dense = map->rows.axes[i].strides[operand] == items;
        items *= map->rows.axes[i].length;
    }
    return dense;
}

static bool is_whole_bytes(const lf_map *map, int operand, int64_t items) {
    return (items & 7) * map->operands[operand].bits % 8 == 0;
}

static bool has_whole_rows(const lf_map *map, int operand) {
    bool whole = map->columns.strides[operand] == 1 &&
                 is_whole_bytes(map, operand, map->operands[operand].start);
    for (int32_t i = 0; i < map->rows.count; i++)
        whole &= is_whole_bytes(map, operand, map->rows.axes[i].strides[operand]);
    return whole;
}

static void use_single_column(lf_map *map) { map->columns = (lf_axis){1, {1, 1, 1, 1}}; }

/* No two threads may write one byte, so tiles of a packed output must start at whole ones. */
static lf_status fit_packed_output(lf_map *map, const lf_view *output) {
    if (has_whole_rows(map, LF_MAP_OUTPUT))
        return LF_OK;
    map->rows.axes[map->rows.count++] = map->columns;
    use_single_column(map);
    if (has_whole_rows(map, LF_MAP_OUTPUT) ||
        (is_dense(map, LF_MAP_OUTPUT) &&
         is_whole_bytes(map, LF_MAP_OUTPUT, map->operands[LF_MAP_OUTPUT].start)))
        return LF_OK;
    return LF_FAIL(LF_ERROR_ARGUMENT,
                   "%s has strides %s, but packed %s must be dense, or in runs of stride 1 that "
                   "start at whole bytes",
                   output->name, lf_shape_to_text(output->rank, output->strides).text,
                   lf_type_name(output->type));
}

/* Makes the axis along which some input's items are nearest the innermost of the rows. */
static void turn(lf_map *map) {
    lf_axis *axes = map->rows.axes;
    int32_t last = map->rows.count - 1;
    bool chosen = false;
    for (int operand = LF_MAP_INPUT; operand < map->operand_count; operand++) {
        int64_t along = lf_magnitude(map->columns.strides[operand]);
        int32_t nearest = last;
        for (int32_t i = 0; i < last && !chosen; i++)
            if (lf_spacing(axes[i].strides[operand]) < lf_spacing(axes[nearest].strides[operand]))
                nearest = i;
        if (!map->operands[operand].data || lf_spacing(axes[nearest].strides[operand]) >= along)
            continue;
        lf_axis moved = axes[nearest];
        for (; nearest < last; nearest++)
            axes[nearest] = axes[nearest + 1];
        axes[last] = moved;
        chosen = map->operands[operand].turned = true;
    }
}

lf_status lf_map_plan(const lf_view *output, const lf_view *inputs, int32_t count,
                      const lf_map_random *random, lf_map *map) {
    LF_TRY(lf_view_check_distinct(output));
    for (int32_t i = 0; i < count; i++)
        if (!lf_views_coincide(output, &inputs[i]))
            LF_TRY(lf_view_check_apart(output, &inputs[i]));
    map->items = output->items;
    if (map->items == 0)
        return LF_OK;

    lf_axes *axes = &map->rows;
    axes->count = output->rank;
    for (int64_t axis = output->rank - 1, items = 1; axis >= 0; items *= output->shape[axis--]) {
        axes->axes[axis] = (lf_axis){output->shape[axis]};
        for (int32_t i = 0; i <= count; i++)
            axes->axes[axis].strides[i] = lf_view_step(i ? &inputs[i - 1] : output, (int32_t)axis);
        if (random)
            axes->axes[axis].strides[count + 1] = items;
    }
    lf_offsets start = lf_axes_make_forward(axes);
    lf_axes_normalise(axes);
    for (int32_t i = 0; i <= count; i++) {
        const lf_view *view = i ? &inputs[i - 1] : output;
        map->operands[i] = (lf_map_operand){view->data, start.of[i], lf_stored_bits(view->type)};
    }
    map->operand_count = count + 1;
    if (random) {
        uint64_t first = random->first_index + (uint64_t)start.of[count + 1];
        map->operands[map->operand_count++] = (lf_map_operand){nullptr, (int64_t)first, 32};
        map->key = lf_random_key(random->seed);
    }

    map->columns = axes->axes[--axes->count];
    if (map->items == 1)
        use_single_column(map);
    if (lf_is_packed(output->type))
        LF_TRY(fit_packed_output(map, output));
    if (axes->count > 0 && map->columns.length > 1)
        turn(map);
    map->row_count = axes->count ? map->items / map->columns.length : 1;
    return LF_OK;
}

/* A multiple of this many items is a multiple of 16 bytes in any type. */
enum { ALIGNED_ITEMS = 64 };

static void shape_tiles(lf_map *map, int32_t items) {
    bool turned = false;
    for (int operand = 0; operand < map->operand_count; operand++)
        turned |= map->operands[operand].turned;
    int64_t length = map->columns.length, widest = items, side = 1;
    if (turned) {
        side = LF_MINIMUM(map->rows.axes[map->rows.count - 1].length, LF_TURNED_SIDE);
        widest = LF_MAXIMUM(items / side & -ALIGNED_ITEMS, ALIGNED_ITEMS);
    }
    map->tiles_in_row = length <= widest ? 1 : lf_divide_up(length, widest);
    int32_t columns = (int32_t)LF_MINIMUM(length, widest), pitch = columns;
    if (map->row_count > 1 && length > widest)
        pitch = columns =
            (int32_t)lf_round_up(lf_divide_up(length, map->tiles_in_row), ALIGNED_ITEMS);
    if (map->operands[LF_MAP_OUTPUT].bits < 8 && has_whole_rows(map, LF_MAP_OUTPUT) &&
        !is_whole_bytes(map, LF_MAP_OUTPUT, pitch))
        pitch = (int32_t)lf_round_up(pitch, 4);
    int32_t rows = map->row_count > 1 ? items / pitch : 1;
    rows -= rows % (rows >= ALIGNED_ITEMS ? ALIGNED_ITEMS
                    : rows >= side        ? (int32_t)side
                    : rows >= 8           ? 8
                                          : 1);
    map->tile_rows = (int32_t)LF_MINIMUM(map->row_count, rows);
    map->tile_columns = columns;
    map->pitch = pitch;
    map->tiles =
        map->tiles_in_row * (map->row_count > rows ? lf_divide_up(map->row_count, rows) : 1);
}

void lf_map_cut(lf_map *map, int32_t items) {
    shape_tiles(map, items);
    bool gapless = map->tiles_in_row == 1 && map->pitch == map->columns.length;
    for (int i = 0; i < map->operand_count; i++) {
        lf_map_operand *operand = &map->operands[i];
        bool whole = has_whole_rows(map, i);
        operand->by_rows = whole && is_whole_bytes(map, i, map->pitch);
        operand->contiguous =
            map->tile_rows == 1
                ? whole
                : gapless && is_dense(map, i) && is_whole_bytes(map, i, operand->start) &&
                      (map->tiles == 1 || is_whole_bytes(map, i, map->pitch * map->tile_rows));
    }
}
