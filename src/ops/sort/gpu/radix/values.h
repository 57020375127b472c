/* Moving values of any size, and making indices. */
#pragma once

#include "ops/sort/gpu/radix/step.h"

LF_DEVICE char *value_stage(const lf_radix_arguments *job) {
    return (char *)key_stage() + job->key_stage_bytes;
}

/* Whether a pass stages each value's place in the tile, and fetches the value only to write it. */
LF_DEVICE bool is_by_place(const lf_radix_arguments *job, const step *now) {
    return job->cargo == LF_CARGO_PLACE || (job->cargo == LF_CARGO_8 && !now->values_from);
}

LF_DEVICE uint64_t staged_value(const lf_radix_arguments *job, int32_t place, bool wide) {
    const char *stage = value_stage(job);
    return wide ? ((const uint64_t *)stage)[place] : ((const uint32_t *)stage)[place];
}

/* The last two are constants. */
LF_DEVICE void write_values(const lf_radix_arguments *job, char *target, int32_t first,
                            int32_t stride, const int64_t *offsets, const bool *own,
                            uint32_t staged_size, uint32_t size) {
    uint64_t values[GROUP];
    LF_UNROLL
    for (int32_t i = 0; i < GROUP; i++)
        values[i] = staged_value(job, first + i * stride, staged_size == 8);
    target += (int64_t)first * size;
    LF_UNROLL
    for (int32_t i = 0; i < GROUP; i++)
        lf_store_if(own[i], target + offsets[i] * size, i * stride, values[i], size);
}

/* For the key at a place in the stage. */
LF_DEVICE int64_t target_of(const lf_radix_arguments *job, uint32_t place) {
    const step *now = &state()->step;
    word risen = rising(&job->order, key_stage()[place], now->floats_staged);
    return state()->offsets[digit_of(now->rule, risen)] + place;
}

/* `size` is a constant, and both places are aligned to it. */
LF_DEVICE void copy_unit(void *to, const void *from, uint32_t size) {
    switch (size) {
    case 16: *(chunk *)to = *(const chunk *)from; break;
    case 4: *(uint32_t *)to = *(const uint32_t *)from; break;
    case 2: *(uint16_t *)to = *(const uint16_t *)from; break;
    default: *(uint8_t *)to = *(const uint8_t *)from;
    }
}

/* A team of threads copies each value, in units of that constant size. Past the tile's end, teams
 * copy its last value again. */
LF_DEVICE void copy_by_places(const lf_radix_arguments *job, tile part, uint32_t unit) {
    const step *now = &state()->step;
    int64_t size = job->value_size;
    uint32_t teams = THREADS >> job->team_levels, rank = this_thread() % (1U << job->team_levels);
    LF_ROLLED
    for (uint32_t first = this_thread() >> job->team_levels; first < part.valid;
         first += GROUP * teams) {
        const char *from[GROUP];
        char *to[GROUP];
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++) {
            uint32_t place = lf_smaller(first + i * teams, part.valid - 1);
            int64_t source = part.first + (int64_t)staged_value(job, (int32_t)place, false);
            from[i] = lf_global(now->values_from) + source * size;
            to[i] = lf_global(now->values_to) + target_of(job, place) * size;
        }
        LF_ROLLED
        for (int64_t at = rank * unit; at < size; at += unit << job->team_levels) {
            chunk held[GROUP];
            LF_UNROLL
            for (uint32_t i = 0; i < GROUP; i++)
                copy_unit(&held[i], from[i] + at, unit);
            LF_UNROLL
            for (uint32_t i = 0; i < GROUP; i++)
                copy_unit(to[i] + at, &held[i], unit);
        }
    }
}

LF_DEVICE void write_by_places(const lf_radix_arguments *job, tile part) {
    const step *now = &state()->step;
    LF_ROLLED
    for (uint32_t place = this_thread(); place < part.valid; place += THREADS) {
        word key = key_stage()[place];
        int64_t to = target_of(job, place);
        if (now->keys_to)
            ((stored_key *)lf_global(now->keys_to))[to] =
                (stored_key)(now->restores ? restored(key) : key);
        if (!now->values_from)
            ((int64_t *)lf_global(now->values_to))[to] =
                part.first + (int64_t)staged_value(job, (int32_t)place, false);
    }
    if (!now->values_from)
        return;
    switch (job->value_unit) {
    case 16: return copy_by_places(job, part, 16);
    case 4: return copy_by_places(job, part, 4);
    case 2: return copy_by_places(job, part, 2);
    default: return copy_by_places(job, part, 1);
    }
}
