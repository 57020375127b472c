/* The kernels for blocks that run along memory. runs.h has their method. */
#pragma once

#include "ops/quantize/gpu/runs.h"
#include "ops/quantize/tuning.h"

/* In a round, each thread takes a group. No tile has more than 31 rounds. */
enum { ROUND = LF_BLOCK * LF_GROUP };
static_assert(LF_STAGED_BLOCK_BYTES / 2 < 30 * ROUND);

/* A bit for each round in which this thread has a group, and the place of the first of some. */
LF_DEVICE uint32_t rounds_of(const tile *tile) {
    return (1U << ((uint32_t)tile->end + ROUND - 1 - lf_thread_index() * LF_GROUP) / ROUND) - 1;
}

LF_DEVICE int32_t place_in(uint32_t rounds) {
    return __builtin_ctz(rounds) * ROUND + (int32_t)lf_thread_index() * LF_GROUP;
}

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

LF_DEVICE const chunk *staged_group(const lf_runs_arguments *self, int32_t place) {
    uint32_t size = staged_size(self->job.plan.wide_type);
    return (const chunk *)((const char *)lf_shared_memory() + (uint32_t)place * size);
}

LF_DEVICE void divide_each(const float *items, sharing shared, float *quotients) {
    lf_scale scales[LF_GROUP];
    list_scales(shared, scales);
    LF_UNROLL
    for (int i = 0; i < LF_GROUP; i++)
        quotients[i] = quotient(items[i], scales[i]);
}

/* The first group of a thread's that is whole, in a tile of one line. */
LF_DEVICE int32_t first_whole(const tile *tile) {
    int32_t place = (int32_t)lf_thread_index() * LF_GROUP;
    return place < tile->lead ? place + ROUND : place;
}

/* Where the values of the group at place 0 start, in a plain tile. */
LF_DEVICE char *values_of(const lf_runs_arguments *self, const tile *tile) {
    return self->job.plan.values + (tile->at.of[LF_VALUES] >> 3) * self->job.bits;
}

/* Converts a thread's whole groups of a plain tile, rounding to nearest. Gives a bit for each round
 * that it has done. */
LF_DEVICE uint32_t quantize_plainly(const lf_runs_arguments *self, const tile *tile, lf_type type) {
    const lf_quantize_job *job = &self->job;
    int32_t place = first_whole(tile);
    char *values = values_of(self, tile) + (uint32_t)place / LF_GROUP * job->bits;
    uint32_t done = 0, round = 1U << (uint32_t)place / ROUND;
    LF_ROLLED
    for (; place + LF_GROUP <= tile->end;
         place += ROUND, values += LF_BLOCK * job->bits, round *= 2) {
        float items[LF_GROUP], quotients[LF_GROUP];
        unpack_as(type,
                  (const chunk *)lf_shared_memory() + (uint32_t)place * lf_item_size(type) / CHUNK,
                  items);
        if (self->regular)
            divide_all(&job->plan, items, table_of(self)[lf_divide((uint32_t)place, &self->block)],
                       quotients);
        else
            divide_each(items, sharing_at(self, tile, table_of(self), place, (range){0, LF_GROUP}),
                        quotients);
        done |= are_numbers(quotients) ? round : 0;
        store_whole(values, job->bits, encode_nearest(job, quotients));
    }
    return done;
}

LF_DEVICE void quantize_group(const lf_runs_arguments *self, const tile *tile, int32_t place) {
    const lf_quantize_plan *plan = &self->job.plan;
    stretch at = stretch_at(self, tile, place, LF_GROUP);
    if (at.wanted.from >= at.wanted.to)
        return;
    float items[LF_GROUP], quotients[LF_GROUP];
    sharing shared = sharing_at(self, tile, table_of(self), place, at.wanted);
    indices numbers = indices_at(plan, offset_of(self, tile, at, LF_INDEX));
    codes group;
    unpack(plan->wide_type, staged_group(self, place), items);
    divide_each(items, shared, quotients);
    if (!encode_quickly(&self->job, items, quotients, numbers, &group))
        group = encode_slowly(plan, plan->rounding, (spaced_items){staged_group(self, place), 1},
                              at.wanted, shared, numbers);
    store_run(&self->job, offset_of(self, tile, at, LF_VALUES), at.wanted, group);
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
    lf_type type = arguments.job.plan.wide_type;
    uint32_t done = 0;
    if (arguments.plain)
        done = type == LF_BF16  ? quantize_plainly(&arguments, &tile, LF_BF16)
               : type == LF_F16 ? quantize_plainly(&arguments, &tile, LF_F16)
                                : quantize_plainly(&arguments, &tile, LF_F32);
    LF_ROLLED
    for (uint32_t left = rounds_of(&tile) & ~done; left; left &= left - 1)
        quantize_group(&arguments, &tile, place_in(left));
}
