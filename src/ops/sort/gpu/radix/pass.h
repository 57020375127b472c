/* One tile of a pass, as in Adinets and Merrill's "Onesweep": rank by one digit, look back, and
 * write out from shared memory, where the keys of a digit are now neighbours.
 *
 *     stage    0 0 0 1 1 2 2 2 2 3 ...         thread t takes places t, t + THREADS, ...
 *     line     ... 0 0 0 ... 1 1 ... 2 2 2 2   place + offsets[digit]                          */
#pragma once

#include "ops/sort/gpu/radix/rank.h"

/* What the writing does beside the keys. Each is a loop of its own. */
typedef enum errand { NOTHING, CHECK, VALUES_4, VALUES_8, WIDEN } errand;

/* Writes whole groups of places, and returns this thread's next. The last two are constants. */
LF_DEVICE uint32_t write_groups(const lf_radix_arguments *job, tile part, errand kind,
                                bool floating) {
    step now = state()->step;
    uint32_t first = this_thread(), end = part.valid - part.valid % (GROUP * THREADS);
    stored_key *keys_to = (stored_key *)lf_global(now.keys_to) + first;
    uint32_t *narrow_to = (uint32_t *)lf_global(now.values_to) + first;
    uint64_t *wide_to = (uint64_t *)lf_global(now.values_to) + first;
    bool disordered = false;
    LF_ROLLED
    for (; first < end; first += GROUP * THREADS) {
        const stored_key *staged = key_stage() + first;
        word keys[GROUP];
        int64_t offsets[GROUP];
        uint64_t values[GROUP];
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++) {
            keys[i] = staged[i * THREADS];
            word risen = rising(&job->order, keys[i], floating);
            offsets[i] = state()->offsets[digit_of(now.rule, risen)];
            if (kind == CHECK) {
                word next = rising(&job->order, staged[i * THREADS + 1], floating);
                disordered |= (i < GROUP - 1 || first + i * THREADS + 1 < end) &
                              (field_of(now.sorted, next) < field_of(now.sorted, risen));
            }
            if (kind > CHECK)
                values[i] = staged_value(job, first + i * THREADS, kind == VALUES_8);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++) {
            if (kind <= CHECK || now.keys_to)
                (keys_to + offsets[i])[i * THREADS] = (stored_key)keys[i];
            if (kind == VALUES_4)
                (narrow_to + offsets[i])[i * THREADS] = (uint32_t)values[i];
            else if (kind > CHECK)
                (wide_to + offsets[i])[i * THREADS] = values[i];
        }
        keys_to += GROUP * THREADS, narrow_to += GROUP * THREADS, wide_to += GROUP * THREADS;
    }
    if (disordered)
        state()->troubles[LF_TROUBLE_HASTE] = true;
    return first;
}

LF_DEVICE uint32_t write_groups_with(const lf_radix_arguments *job, tile part, errand kind) {
    return job->order.floating ? write_groups(job, part, kind, true)
                               : write_groups(job, part, kind, false);
}

/* One place at a time, with any values. */
LF_DEVICE void write_rest(const lf_radix_arguments *job, tile part, uint32_t place) {
    const step *now = &state()->step;
    LF_ROLLED
    for (; place < part.valid; place += THREADS) {
        word key = key_stage()[place], risen = rising(&job->order, key, job->order.floating);
        int64_t to = state()->offsets[digit_of(now->rule, risen)] + place;
        if (now->keys_to)
            ((stored_key *)lf_global(now->keys_to))[to] = (stored_key)key;
        if (is_by_place(job, now))
            move_value(job, now, part.first + (int64_t)staged_value(job, place, false), to);
        else if (job->cargo != LF_CARGO_NONE)
            store_value(job, now, to, staged_value(job, place, job->cargo == LF_CARGO_8));
    }
}

LF_DEVICE bool is_whole(const lf_radix_arguments *job, tile part) {
    return part.valid == job->each * THREADS;
}

LF_DEVICE void write_out(const lf_radix_arguments *job, tile part) {
    const step *now = &state()->step;
    uint32_t next = this_thread();
    if (now->checks && is_whole(job, part))
        next = write_groups_with(job, part, CHECK);
    else if (job->cargo == LF_CARGO_NONE)
        next = write_groups_with(job, part, NOTHING);
    else if (!is_by_place(job, now))
        next = now->wide_to               ? write_groups_with(job, part, WIDEN)
               : job->cargo == LF_CARGO_4 ? write_groups_with(job, part, VALUES_4)
                                          : write_groups_with(job, part, VALUES_8);
    write_rest(job, part, next);
}

/* All of the pass but its writing, which must follow a barrier. */
LF_DEVICE void arrange_tile(const lf_radix_arguments *job, tile part, bool arrived) {
    bool whole = is_whole(job, part);
    hand own = {first_place(job), job->each};
    load_keys(&own, part, whole);
    if (job->order.floating)
        take_digits(job, &own, true);
    else
        take_digits(job, &own, false);
    if (!whole)
        pad_digits(&own, part);
    bin mine = count_digits(job, &own, part);
    stage_keys(&own, state()->step.hasty && whole);
    if (job->cargo != LF_CARGO_NONE)
        stage_values(job, &own, part);
    uint32_t thread = this_thread();
    if (thread < LF_RADIX)
        state()->offsets[thread] =
            (int64_t)look_back(job, part.number, mine.count, arrived) - mine.start;
    lf_copy_wait();
}
