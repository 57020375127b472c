/* A table of a box's scales, from which any group of a line reads its own. Device code.
 *
 * For blocks of 3 columns across 4 rows:
 *
 *     scales   a b c d a b c d a b c d e f g h e f g h e f g h i j k l
 *     slabs   |                       |                       |
 *     groups      |               |               |               |
 *     table    a b c d a b c d a b c   e f g h e f g h e f g   i j k l ...
 *
 * For blocks along memory, a slab is a block, and the table has one entry for it. */
#pragma once

#include "ops/quantize/gpu/box/walk.h"
#include "ops/quantize/gpu/scales.h"

LF_DEVICE float *scale_table(void) { return lf_shared_memory(); }

LF_DEVICE bool is_across(const lf_spread_arguments *self) { return self->across.value > 1; }

/* The first row of the table is spare, so that every scale can be written twice. */
LF_DEVICE float *entry_for(uint32_t place) {
    return scale_table() + LF_TABLE_ROW + place + place / LF_GROUP * (LF_TABLE_ROW - LF_GROUP);
}

LF_DEVICE void enter_scale(const lf_spread_arguments *self, uint32_t place, float scale) {
    if (!is_across(self)) {
        scale_table()[place] = scale;
        return;
    }
    uint32_t end = self->wraps ? (lf_divide(place, &self->pitch) + 1) * self->pitch.value : 0;
    LF_ROLLED
    do {
        float *entry = entry_for(place);
        entry[0] = scale;
        if (place % LF_GROUP < LF_GROUP - 1)
            entry[LF_GROUP - LF_TABLE_ROW] = scale;
        place += self->across.value;
    } while (place < end);
}

LF_DEVICE void fill_scales(lf_type type, const lf_spread_arguments *self, const box *box) {
    enum { AT_ONCE = 4 };
    const lf_quantize_plan *plan = &self->plan;
    float tensor_scale = type == LF_E4M3FN ? tensor_scale_of(plan) : 1;
    uint32_t total = self->scales.total;
    uint32_t last = lf_divide((uint32_t)box->columns - 1, &self->block);
    LF_ROLLED
    for (uint32_t first = lf_thread_index(); first < total; first += AT_ONCE * LF_BLOCK) {
        uint32_t codes[AT_ONCE], places[AT_ONCE];
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE && first + i * LF_BLOCK < total; i++) {
            lf_spot spot = spot_at(&self->scales, first + i * LF_BLOCK);
            places[i] = spot.stage[LF_SCALES];
            int64_t offset = scale_offset_at(plan, box, spot, spot.column);
            codes[i] = spot.column > last ? 0 : load_scale_at(type, plan->scales, offset);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE && first + i * LF_BLOCK < total; i++)
            enter_scale(self, places[i], lf_scale_value(type, codes[i], tensor_scale));
    }
}

/* Where an item of a line lies among the slabs. */
typedef struct slab_spot {
    uint32_t place;  /* of the slab's first scale in the table */
    uint32_t within; /* the slab */
    uint32_t later;  /* the items of its sheet from its start on */
} slab_spot;

LF_DEVICE slab_spot slab_at(const lf_spread_arguments *self, uint32_t table, uint32_t item) {
    uint32_t sheet = lf_divide(item, &self->sheet), in_sheet = item - sheet * self->sheet.value;
    uint32_t slab = lf_divide(in_sheet, &self->slab), start = slab * self->slab.value;
    return (slab_spot){table + (sheet * self->sheet_slabs + slab) * self->pitch.value,
                       in_sheet - start, self->sheet.value - start};
}

/* The scales of the items from that spot on, were the slab endless. */
LF_DEVICE const float *scales_at(const lf_spread_arguments *self, bool across, slab_spot at) {
    if (!across)
        return scale_table() + at.place;
    return entry_for(at.place + at.within -
                     lf_divide(at.within, &self->across) * self->across.value);
}

LF_DEVICE void take_scales(const float *first, bool across, int32_t count, float *scales) {
    LF_UNROLL
    for (int32_t i = 0; i < count; i++)
        scales[i] = first[across ? i : 0];
}

LF_DEVICE void spread_scales(const lf_spread_arguments *self, bool across, slab_spot at,
                             int32_t count, float *scales) {
    const float *first = scales_at(self, across, at);
    take_scales(first, across, count, scales);
    int32_t done = (int32_t)(lf_lesser(self->slab.value, at.later) - at.within);
    LF_ROLLED
    while (done < count) {
        at.later = at.later > self->slab.value ? at.later - self->slab.value : self->sheet.value;
        at.place += self->pitch.value;
        first = across ? entry_for(at.place) - done : scale_table() + at.place;
        float same = across ? 0 : *first;
        LF_UNROLL
        for (int32_t i = 1; i < count; i++)
            if (i >= done)
                scales[i] = across ? first[i] : same;
        done += (int32_t)lf_lesser(self->slab.value, at.later);
    }
}
