/* The second half of a pass: from the stage, where a digit's keys are neighbours, to the line.
 *
 * Stores that fill only part of a 32-byte sector are slow. Those at the ends of a digit's run
 * cannot be helped, which is why tiles are large. But where values double their number, no other
 * sector is split: a wave reads rows of the stage that overlap, and writes a sector from the row
 * whose stride it starts in. With 8 lanes, 4 keys a sector, and so a stride of 5:
 *
 *     stage    |a a a a|a a a a|b b b b|b      | starts a sector of the line
 *     row 0     x x x x x x x x
 *     row 1               . . . x x x x .                                                        */
#pragma once

#include "ops/sort/gpu/radix/mend.h"
#include "ops/sort/gpu/radix/values.h"

/* What the writing does beside the keys. Each is a loop of its own. A round's last pass restores
 * floats, and with ANY it decides at run time whether to check, mend, widen the indices, or drop
 * the keys. */
typedef enum errand { NOTHING, VALUES_4, VALUES_8, CHECK, ANY } errand;

/* The items of the narrowest kind that fill a sector, or 1 where rows do not overlap. */
LF_DEVICE uint32_t sector_items(errand kind) {
    if (kind != VALUES_4 && kind != VALUES_8)
        return 1;
    return KEY_BYTES == 4 || kind == VALUES_4 ? 8 : 4;
}

/* The last hasty pass proves all of them right, if each tile is in order and its keys' lower digits
 * lie between those of its own first key and the next tile's. */
LF_DEVICE void fetch_bounds(const lf_radix_arguments *job, tile part) {
    const step *now = &state()->step;
    uint32_t side = this_thread();
    if (!now->checks || side > 1)
        return;
    int64_t index = part.first + side * part.valid;
    word bound = lower_field(now).mask;
    if (index < state()->schedule.count) {
        bound = lower_digits_at(job, index);
        bound -= side && now->mends && bound > 0; /* no bunch may go on in the next tile */
    }
    state()->bounds[side] = bound;
}

LF_DEVICE bool is_in_order(const step *now, const word *bounds, int32_t first, int32_t stride,
                           uint32_t valid, const word *risen) {
    bool right = true;
    LF_UNROLL
    for (int32_t i = 0; i < GROUP; i++) {
        int32_t place = first + i * stride;
        word next = field_of(now->sorted, key_stage()[place + 1]);
        word low = field_of(lower_field(now), risen[i]);
        right &= (place + 1 >= (int32_t)valid) | (next >= field_of(now->sorted, risen[i]));
        right &= (place >= (int32_t)valid) | ((low >= bounds[0]) & (low <= bounds[1]));
    }
    return right;
}

/* The last two are constants. */
LF_DEVICE void write_rows(const lf_radix_arguments *job, tile part, errand kind, bool floating) {
    step now = state()->step;
    uint32_t sector = sector_items(kind), lane = this_thread() % LF_WAVE_SIZE;
    int32_t stride = LF_WAVE_SIZE + 1 - (int32_t)sector, valid = (int32_t)part.valid;
    int32_t start = (int32_t)(this_thread() / LF_WAVE_SIZE) * GROUP * stride + 1 - (int32_t)sector;
    int32_t first = start + (int32_t)lane, advance = WAVES * GROUP * stride;
    bool keeps_keys = kind != ANY || now.keys_to; /* if not, their addresses go unused */
    stored_key *keys_to = (stored_key *)lf_global(keeps_keys ? now.keys_to : now.values_to) + first;
    word bounds[2] = {state()->bounds[0], state()->bounds[1]};
    bool disordered = false;
    char *values_to = lf_global(now.values_to);
    bool mends = MENDS && kind == ANY && now.mends && !state()->disordered;
    LF_ROLLED
    for (; first < valid; first += advance, keys_to += advance) {
        word keys[GROUP], risen[GROUP];
        int64_t offsets[GROUP];
        bool own[GROUP];
        LF_UNROLL
        for (int32_t i = 0; i < GROUP; i++) {
            keys[i] = (key_stage() + first)[i * stride];
            risen[i] = rising(&job->order, keys[i], floating);
            offsets[i] = state()->offsets[digit_of(now.rule, risen[i])];
            uint32_t place = (uint32_t)(first + i * stride);
            uint32_t sector_lane = lane - (((uint32_t)offsets[i] + place) & (sector - 1));
            own[i] = (place < part.valid) & (sector_lane < (uint32_t)stride);
        }
        if (kind == CHECK || (MENDS && kind == ANY && !floating && now.checks))
            disordered |= !is_in_order(&now, bounds, first, stride, part.valid, risen);
        if (mends)
            mend_group(job, first, stride, valid, risen, offsets, floating);
        LF_UNROLL
        for (int32_t i = 0; i < GROUP; i++)
            keys[i] = kind >= CHECK && !floating && now.restores ? restored(keys[i]) : keys[i];
        LF_UNROLL
        for (int32_t i = 0; i < GROUP; i++)
            lf_store_if(own[i] & keeps_keys, keys_to + offsets[i], i * stride, keys[i], KEY_BYTES);
        if (kind == ANY && now.wide_to)
            write_values(job, values_to, first, stride, offsets, own, 4, 8);
        else if (kind == VALUES_4 || (kind == ANY && job->cargo == LF_CARGO_4))
            write_values(job, values_to, first, stride, offsets, own, 4, 4);
        else if (kind == VALUES_8 || (kind == ANY && job->cargo == LF_CARGO_8))
            write_values(job, values_to, first, stride, offsets, own, 8, 8);
    }
    if (disordered)
        state()->disordered = true;
}

LF_DEVICE void write_out(const lf_radix_arguments *job, tile part) {
    const step *now = &state()->step;
    if (is_by_place(job, now))
        write_by_places(job, part);
    else if (now->floats_staged)
        write_rows(job, part, ANY, true);
    else if (KEY_BYTES > 1 && now->checks && !now->mends)
        write_rows(job, part, CHECK, false);
    else if (now->mends | now->restores | now->wide_to | !now->keys_to)
        write_rows(job, part, ANY, false);
    else if (job->cargo == LF_CARGO_NONE)
        write_rows(job, part, NOTHING, false);
    else if (job->cargo == LF_CARGO_4)
        write_rows(job, part, VALUES_4, false);
    else
        write_rows(job, part, VALUES_8, false);
}
