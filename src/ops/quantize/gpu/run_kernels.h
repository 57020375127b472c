/* The kernels for blocks that run along memory. runs.h has their method. */
#pragma once

#include "ops/quantize/gpu/runs.h"

LF_DEVICE lf_scale *table_of(const lf_runs_arguments *self) {
    return (lf_scale *)((char *)lf_shared_memory() + self->table);
}

LF_DEVICE void read_scales(const lf_runs_arguments *self, const tile *tile, bool divides) {
    const lf_quantize_plan *plan = &self->job.plan;
    float tensor_scale = tensor_scale_of(plan);
    LF_ROLLED
    for (uint32_t number = lf_thread_index(); number < tile->scales; number += LF_BLOCK) {
        table_entry entry = entry_at(self, tile, number);
        lf_scale scale = scale_for(plan, load_scale(plan, entry.row, entry.block), tensor_scale);
        table_of(self)[number] = divides ? scale : (lf_scale){scale.value};
    }
}

LF_DEVICE void find_scales(const lf_runs_arguments *self, const tile *tile, const chunk *stage) {
    const lf_quantize_plan *plan = &self->job.plan;
    LF_SHARED(mask_table, masks);
    LF_SHARED(typeof(uint32_t[LF_BLOCK]), peaks);
    uint32_t teams = self->job.teams, thread = lf_thread_index();
    float tensor_scale = tensor_scale_of(plan);
    fill_masks(*masks);
    if (plan->padded_columns)
        pad_scales(plan);
    lf_copy_wait();
    lf_block_barrier();
    LF_ROLLED /* once, unless each thread is a team */
    for (uint32_t first = 0; first < tile->scales; first += teams) {
        uint32_t number = first + (thread & (teams - 1)), peak = 0;
        table_entry entry = entry_at(self, tile, number);
        if (number < tile->scales)
            peak = staged_peak(self, stage, *masks, entry.places);
        peak = team_peak(peak, teams, *peaks);
        if (number < tile->scales && thread < teams) {
            uint32_t code = lf_scale_code(plan->scaling, peak, tensor_scale);
            store_scale(plan, entry.row, entry.block, code);
            table_of(self)[number] = scale_for(plan, code, tensor_scale);
        }
    }
}

LF_DEVICE void quantize_group(const lf_runs_arguments *self, const tile *tile, const chunk *stage,
                              int32_t place) {
    const lf_quantize_plan *plan = &self->job.plan;
    const chunk *staged =
        (const chunk *)((const char *)stage + (uint32_t)place * staged_size(plan->wide_type));
    float items[LF_GROUP], quotients[LF_GROUP];
    stretch at = {0, place, {0, LF_GROUP}};
    int64_t offset = tile->at.of[LF_VALUES] + place;
    sharing shared;
    unpack(plan->wide_type, staged, items);
    if (self->regular) {
        shared = (sharing){table_of(self) + lf_divide((uint32_t)place, &self->block)};
        divide_all(plan, items, *shared.scale, quotients);
    } else {
        lf_scale scales[LF_GROUP];
        at = stretch_at(self, tile, place, LF_GROUP);
        if (at.wanted.from >= at.wanted.to)
            return;
        offset = offset_of(self, tile, at, LF_VALUES);
        shared = sharing_at(self, tile, table_of(self), place, at.wanted);
        list_scales(shared, scales);
        LF_UNROLL
        for (int i = 0; i < LF_GROUP; i++)
            quotients[i] = quotient(items[i], scales[i]);
    }
    codes group;
    indices numbers = indices_at(plan, offset_of(self, tile, at, LF_INDEX));
    if (!encode_quickly(&self->job, items, quotients, numbers, &group))
        group = encode_slowly(plan, staged, at.wanted, shared.scale, shared.starts, numbers);
    store_run(plan, offset, at.wanted, group);
}

LF_KERNEL(quantize_runs, LF_BLOCK, lf_runs_arguments) {
    tile tile = tile_of(&arguments);
    chunk *stage = lf_shared_memory();
    lf_await_earlier_kernels();
    stage_tile(&arguments, &tile, stage);
    if (arguments.job.plan.finds_scales)
        find_scales(&arguments, &tile, stage);
    else
        read_scales(&arguments, &tile, true);
    lf_copy_wait();
    lf_block_barrier();
    LF_ROLLED
    for (int32_t place = (int32_t)lf_thread_index() * LF_GROUP; place < tile.end;
         place += LF_BLOCK * LF_GROUP)
        quantize_group(&arguments, &tile, stage, place);
}

LF_DEVICE void dequantize_group(const lf_runs_arguments *self, const tile *tile,
                                const float *values, int32_t place) {
    const lf_quantize_plan *plan = &self->job.plan;
    stretch at = stretch_at(self, tile, place, LF_GROUP);
    if (at.wanted.from >= at.wanted.to)
        return;
    float items[LF_GROUP];
    load_values(plan, offset_of(self, tile, at, LF_VALUES), at.wanted, values, items);
    if (self->regular) {
        float scale = table_of(self)[lf_divide((uint32_t)place, &self->block)].value;
        LF_UNROLL
        for (int i = 0; i < LF_GROUP; i++)
            items[i] *= scale;
    } else {
        lf_scale scales[LF_GROUP];
        list_scales(sharing_at(self, tile, table_of(self), place, at.wanted), scales);
        LF_UNROLL
        for (int i = 0; i < LF_GROUP; i++)
            items[i] *= scales[i].value;
    }
    store_wide(plan, offset_of(self, tile, at, LF_WIDE), at.wanted, items);
}

/* Asks for a tile's values while its scales are on their way. */
LF_DEVICE void prefetch_values(const lf_runs_arguments *self, const tile *tile) {
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t bits = lf_stored_bits(plan->value_type), byte = lf_thread_index() * LF_CACHE_LINE;
    if (byte < (uint32_t)tile->line_items * bits / 8)
        lf_prefetch(plan->values + (tile->at.of[LF_VALUES] * bits >> 3) + byte);
}

LF_KERNEL(dequantize_runs, LF_BLOCK, lf_runs_arguments) {
    LF_SHARED(value_table, values);
    tile tile = tile_of(&arguments);
    fill_values(&arguments.job.plan, *values);
    lf_await_earlier_kernels();
    prefetch_values(&arguments, &tile);
    read_scales(&arguments, &tile, false);
    lf_block_barrier();
    LF_ROLLED
    for (int32_t place = (int32_t)lf_thread_index() * LF_GROUP; place < tile.end;
         place += LF_BLOCK * LF_GROUP)
        dequantize_group(&arguments, &tile, *values, place);
}
