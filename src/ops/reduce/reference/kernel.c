/* The scalar code that defines every reduction, compiled once for each variant. */
#include "core/fp8.h"
#include "ops/reduce/accumulator.h"
#include "ops/reduce/nulls.h"
#include "ops/reduce/tree.h"

typedef struct tile_items {
    lane values[LF_TILE];
    int64_t indices[LF_TILE];
    bool present[LF_TILE];
    int32_t length;
} tile_items;

/* Folds in halves. Leaving out a half that holds no items changes nothing. */
static lane fold(const lf_reduce_rule *rule, int pass, state tile, const tile_items *items) {
    lane x[LF_TILE];
    int32_t width = 1 << lf_log2_up(items->length);
    for (int32_t i = 0; i < width; i++) {
        bool present = i < items->length && items->present[i];
        x[i] = pass_term(pass, tile, present ? items->values[i] : pass_neutral(pass, tile));
    }
    for (int32_t half = width / 2; half > 0; half /= 2)
        for (int32_t i = 0; i < half; i++)
            x[i] = pass_combine(rule, pass, x[i], x[i + half]);
    return x[0];
}

static lane read_item(lf_reading reading, const char *item) {
    if (LANE_IS_FLOAT && lf_is_fp8(reading.type))
        return lane_prepare(reading, (lane)lf_decode(reading.type, (uint8_t)*item));
    return lane_read(reading, item);
}

/* Adds the number of the tile's nulls to `*nulls`. */
static state reduce_tile(const lf_reduce_plan *plan, const lf_flags *valid, lf_offsets line,
                         lf_tile range, int64_t *nulls) {
    const lf_reduce_rule *rule = &plan->rule;
    tile_items items;
    items.length = range.length;
    uint32_t count = 0;
    for (int32_t i = 0; i < range.length; i++) {
        lf_offsets at = lf_axes_locate(&plan->reduced, range.first + i);
        items.values[i] =
            read_item(rule->reading, plan->input + (line.of[LF_INPUT] + at.of[LF_INPUT]));
        items.indices[i] = at.of[LF_INDEX];
        bool null = valid->data && !lf_is_valid(valid, line.of[LF_FLAGS] + at.of[LF_FLAGS]);
        *nulls += null;
        items.present[i] = !null && !(rule->ignore_nan && lane_is_nan(items.values[i]));
        count += items.present[i];
    }
    state tile = {};
    for (int pass = 0; pass < PASSES && pass_wanted(rule, pass); pass++)
        pass_absorb(pass, &tile, fold(rule, pass, tile, &items), count);
#if LOCATES
    for (int32_t i = 0; i < range.length; i++)
        if (items.present[i] && state_matches(tile, items.values[i]))
            tile.index = LF_MINIMUM(tile.index, items.indices[i]);
#endif
    return tile;
}

void LF_VARIANT_NAME(lf_reduce_reference)(const lf_reduce_plan *plan, const lf_flags *valid);
void LF_VARIANT_NAME(lf_reduce_reference)(const lf_reduce_plan *plan, const lf_flags *valid) {
    const lf_reduce_rule *rule = &plan->rule;
    const lf_segments *segments = &plan->segments;
    for (int64_t output = 0; output < plan->output_count; output++) {
        lf_offsets at = lf_axes_locate(&plan->kept, output);
        int64_t items = plan->items, tile_count = plan->tiling.count, nulls = 0;
        if (segments->offsets) {
            int64_t begin = lf_segments_start(segments, output);
            items = lf_segments_start(segments, output + 1) - begin;
            tile_count = lf_divide_up(items, LF_TILE);
            at.of[LF_INPUT] = begin * plan->reduced.axes[0].strides[LF_INPUT];
            at.of[LF_FLAGS] = begin * plan->reduced.axes[0].strides[LF_FLAGS];
        }
        tree tiles;
        tiles.leaves = 0;
        for (int64_t tile = 0; tile < tile_count; tile++) {
            lf_tile range = lf_plan_tile(plan, tile);
            range.length = (int32_t)LF_MINIMUM(items - range.first, range.length);
            tree_push(rule, &tiles, reduce_tile(plan, valid, at, range, &nulls));
        }
        store_results(rule, tree_total(rule, &tiles), items - nulls,
                      plan->outputs[0] + at.of[LF_OUTPUT],
                      plan->outputs[1] + at.of[LF_SECOND_OUTPUT]);
    }
}
