/* The lanes list the segments that are too long for them, by the kind of team that is to take each.
 * A shared segment is listed once for each of its blocks. */
#pragma once

#include "ops/topk/gpu/entry.h"

/* All lanes call. Gives a place in a list to those that `want` one. */
LF_DEVICE uint32_t join_list(uint32_t *count, bool wants) {
    uint32_t lanes = (uint32_t)lf_warp_ballot(wants, LF_WARP), lane = lf_thread_index() % LF_WARP;
    uint32_t first = lanes && lane == 0 ? lf_device_add(count, LF_COUNT_ONES(lanes)) : 0;
    return lf_shuffle_word(first, 0, LF_WARP) + LF_COUNT_ONES(lanes & ((1U << lane) - 1));
}

/* Lists a segment unless it suits a lane, and returns whether it does. */
LF_DEVICE bool keep_segment(const lf_topk_job *job, int64_t index, int64_t length, int64_t wanted) {
    const lf_topk_plan *plan = &job->plan;
    bool real = index < plan->line_count;
    bool kept = lf_topk_places(plan) <= LF_LANE_ROUNDS * LF_LANE_SLOTS &&
                wanted <= LF_LANE_SEGMENT_WORK &&
                length * lf_topk_rounds(wanted) <= LF_LANE_SEGMENT_WORK;
    if (!lf_warp_any(real && !kept, LF_WARP))
        return real;
    bool short_one = wanted == 0 || lf_topk_suits_warp(job, length, wanted);
    bool shared = !short_one && length >= 2 * job->part_length;
    uint32_t place = join_list(&job->lists->for_warps, real && !kept && short_one);
    uint32_t from_end = join_list(&job->lists->for_blocks, real && !kept && !short_one && !shared);
    if (real && !kept && !shared)
        job->listed[short_one ? place : plan->line_count - 1 - from_end] = (uint32_t)index;
    if (real && shared) {
        uint32_t count = (uint32_t)(length / job->part_length);
        uint32_t first = lf_device_add(&job->lists->parts, count);
        /* Only segments that overlap, and so are refused, have more. */
        for (uint32_t i = 0; i < count && first + i < job->most_parts; i++)
            job->parts[first + i] = (lf_topk_part){index, first, count};
    }
    return real && kept;
}
