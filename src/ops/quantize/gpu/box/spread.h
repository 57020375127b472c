/* Dequantisation where the values and the output lie in the same order, whatever the scales' is.
 *
 * A box's scales go into a table. Then each thread takes 16 aligned bytes of a line of the output,
 * wherever rows and blocks start, and spreads the table over them. For blocks of 3 across 4 rows:
 *
 *     scales   a b c d a b c d a b c d e f g h e f g h e f g h i j k l
 *     slabs   |                       |                       |
 *     groups      |               |               |               |
 *     table    a b c d a b c d a b c   e f g h e f g h e f g   i j k l ...
 *
 * For blocks along memory, a slab is a block, and the table has one entry for it. */
#pragma once

#include "ops/quantize/gpu/box/walk.h"
#include "ops/quantize/gpu/results.h"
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

LF_DEVICE void fill_scales(const lf_spread_arguments *self, const box *box) {
    enum { AT_ONCE = 4 };
    const lf_quantize_plan *plan = &self->plan;
    float tensor_scale = tensor_scale_of(plan);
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
            codes[i] =
                spot.column > last ? 0 : load_scale_at(plan->scaling.type, plan->scales, offset);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE && first + i * LF_BLOCK < total; i++)
            enter_scale(self, places[i],
                        lf_scale_value(plan->scaling.type, codes[i], tensor_scale));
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

typedef struct line {
    int64_t wide, values; /* the offsets of its first item */
    uint32_t table;
    int32_t items;
} line;

LF_DEVICE line line_at(const lf_spread_arguments *self, const box *box, uint32_t number) {
    lf_spot start = spot_at(&self->lines.starts, number);
    return (line){offset_at(box, start, LF_WIDE), offset_at(box, start, LF_VALUES),
                  start.stage[LF_SCALES] +
                      lf_divide(start.column, &self->block) * self->pitch.value,
                  line_items(&self->lines, box, start)};
}

typedef struct loop_form {
    int32_t size;
    uint32_t bits;
    bool across, regular;
} loop_form;

LF_DEVICE void spread_groups(const lf_spread_arguments *self, loop_form form, const line *line,
                             const float *table) {
    int32_t count = CHUNK / form.size;
    team team = team_of(&self->lines);
    line_parts parts = parts_of(line->wide, line->items, count);
    const char *values = self->plan.values + ((line->values + parts.head) * form.bits >> 3);
    chunk *output = (chunk *)(self->plan.wide + (line->wide + parts.head) * form.size);
    FOR_GROUPS(i, first_group(team, (uint32_t)(uintptr_t)output / CHUNK, CHUNK), parts.groups,
               team) {
        uint32_t item = (uint32_t)(parts.head + i * count);
        uint64_t codes = load_codes(
            values + (uint64_t)(uint32_t)i * ((uint32_t)count * form.bits / 8), form.bits, count);
        float items[LF_GROUP], scales[LF_GROUP];
        if (!form.regular)
            spread_scales(self, form.across, slab_at(self, line->table, item), count, scales);
        else if (form.across)
            take_scales(entry_for(line->table + item), true, count, scales);
        else
            take_scales(scale_table() + line->table + lf_divide(item, &self->slab), false, count,
                        scales);
        look_up(form.bits, codes, count, table, items);
        LF_UNROLL
        for (int32_t j = 0; j < count; j++)
            items[j] *= scales[j];
        output[(uint32_t)i] =
            form.size == 4 ? narrowed(LF_F32, items) : narrowed_halves(self->plan.wide_type, items);
    }
}

LF_DEVICE void spread_by_bits(const lf_spread_arguments *self, int32_t size, bool across,
                              bool regular, const line *line, const float *table) {
    uint32_t bits = lf_stored_bits(self->plan.value_type);
    if (bits == 8)
        spread_groups(self, (loop_form){size, 8, across, regular}, line, table);
    else if (bits == 4)
        spread_groups(self, (loop_form){size, 4, across, regular}, line, table);
    else
        spread_groups(self, (loop_form){size, 6, across, regular}, line, table);
}

/* Groups of f32 have time enough for the general way. */
LF_DEVICE void spread_line(const lf_spread_arguments *self, bool across, const line *line,
                           const float *table) {
    if (self->plan.wide_type == LF_F32)
        spread_by_bits(self, 4, across, false, line, table);
    else if (self->regular)
        spread_by_bits(self, 2, across, true, line, table);
    else
        spread_by_bits(self, 2, across, false, line, table);
}

LF_DEVICE void spread_singles(const lf_spread_arguments *self, const line *line,
                              const float *table) {
    const lf_quantize_plan *plan = &self->plan;
    team team = team_of(&self->lines);
    line_parts parts = parts_of(line->wide, line->items, chunk_items(plan->wide_type));
    LF_ROLLED
    for (int32_t i = team.member; i < parts.singles; i += team.size) {
        int32_t item = single_at(parts, i);
        uint32_t code =
            lf_load_packed(plan->values, lf_stored_bits(plan->value_type), line->values + item);
        float scale = *scales_at(self, is_across(self), slab_at(self, line->table, (uint32_t)item));
        store_single(plan->wide_type, plan->wide, line->wide + item, table[code] * scale);
    }
}

/* Asks for a box's values while its scales are on their way. */
LF_DEVICE void prefetch_values(const lf_spread_arguments *self, const box *box) {
    int32_t bits = (int32_t)lf_stored_bits(self->plan.value_type);
    team team = team_of(&self->lines);
    LF_ROLLED
    for (uint32_t number = team.number; number < self->lines.starts.total; number += team.count) {
        line line = line_at(self, box, number);
        const char *first = self->plan.values + (line.values * bits >> 3);
        int32_t bytes = line.items * bits >> 3, byte = team.member * LF_CACHE_LINE;
        if (bytes > 0 && byte < bytes + LF_CACHE_LINE - 1)
            lf_prefetch(first + LF_MINIMUM(byte, bytes - 1));
    }
}

LF_KERNEL(dequantize_spread, LF_BLOCK, lf_spread_arguments) {
    LF_SHARED(value_table, values);
    box box = box_of(&arguments.grid, &arguments.plan);
    fill_values(&arguments.plan, *values);
    lf_await_earlier_kernels();
    prefetch_values(&arguments, &box);
    fill_scales(&arguments, &box);
    lf_block_barrier();
    team team = team_of(&arguments.lines);
    bool across = is_across(&arguments);
    LF_ROLLED
    for (uint32_t i = team.number; i < arguments.lines.starts.total; i += team.count) {
        line line = line_at(&arguments, &box, i);
        if (across)
            spread_line(&arguments, true, &line, *values);
        else
            spread_line(&arguments, false, &line, *values);
        spread_singles(&arguments, &line, *values);
    }
}
