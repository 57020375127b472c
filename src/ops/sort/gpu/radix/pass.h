/* One tile of a pass, as in Adinets and Merrill's "Onesweep": rank by one digit, look back, and
 * write out. */
#pragma once

#include "ops/sort/gpu/radix/rank.h"
#include "ops/sort/gpu/radix/write.h"

/* All of the pass but write_out, which must follow a barrier. */
LF_DEVICE void arrange_tile(const lf_radix_arguments *job) {
    tile part = state()->tile;
    bool whole = part.valid == job->each * THREADS;
    hand own = {first_place(job), job->each};
    load_keys(&own, part, whole);
    if (part.arrived && this_thread() < LF_RADIX)
        fetch_start(job);
    fetch_bounds(job, part);
    if (state()->step.floats_from)
        take_digits(job, &own, true);
    else
        take_digits(job, &own, false);
    if (!whole)
        pad_digits(&own, part);
    bin mine = count_digits(job, &own);
    stage_keys(&own);
    if (job->cargo != LF_CARGO_NONE)
        stage_values(job, &own, state()->tile);
    if (this_thread() < LF_RADIX)
        state()->offsets[this_thread()] = (int64_t)look_back(job, mine.count) - mine.start;
    lf_copy_wait();
}
