/* Dequantisation where the values and the output lie in the same order, whatever the scales' is.
 *
 * A box's scales go into the table of slabs.h. Then each thread takes 16 aligned bytes of a line of
 * the output at a time, wherever rows and blocks start, and spreads the table over them. */
#pragma once

#include "ops/quantize/gpu/box/slabs.h"
#include "ops/quantize/gpu/results.h"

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
    int32_t next = first_group(team, (uint32_t)(uintptr_t)output / CHUNK, CHUNK);
    LF_ROLLED
    for (; group_for(next) < parts.groups; next += team.size) {
        int32_t i = group_for(next);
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
        decode_codes(self->plan.value_type, form.bits, codes, count, table, items);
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
    if (arguments.plan.scaling.type == LF_E8M0)
        fill_scales(LF_E8M0, &arguments, &box);
    else if (arguments.plan.scaling.type == LF_F32)
        fill_scales(LF_F32, &arguments, &box);
    else
        fill_scales(LF_E4M3FN, &arguments, &box);
    lf_block_barrier();
    team team = team_of(&arguments.lines);
    bool across = is_across(&arguments);
    LF_ROLLED
    for (uint32_t i = team.number; i < arguments.lines.starts.total; i += team.count) {
        line line = line_at(&arguments, &box, i);
        spread_singles(&arguments, &line, *values);
        if (across)
            spread_line(&arguments, true, &line, *values);
        else
            spread_line(&arguments, false, &line, *values);
    }
}
