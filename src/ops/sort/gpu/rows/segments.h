/* The kernel for segments. Each block has an equal share of them (see common/gpu/partition.h), and
 * fills one tile after another with as many as fit. They get their slots by level, the highest
 * first, so that all are aligned and a warp's rows need much the same work. A segment that is
 * longer than a tile is sorted in runs, which are listed for merge.h. */
#pragma once

#include "ops/sort/gpu/rows/rounds.h"

enum {
    LEVELS = 14,
    COUNT_SHIFT = 21, /* a scan adds up slots, and above them the segments that are not empty */
    ROUNDING_SLOTS = LF_ROW_LEVELS * LF_ROW_SLOTS, /* each level starts in a new row */
};
static_assert(1 << (LEVELS - 1) == LF_TILE_SLOTS &&
              (LF_TILE_SLOTS + 1) * (LF_BLOCK - 1) < 1 << COUNT_SHIFT &&
              LF_SEGMENTS_EACH * LF_BLOCK <= 1 << (32 - COUNT_SHIFT));

typedef struct packing {
    tile tile;
    segment_table table;
    uint32_t used[LF_WARP];   /* slots, by level */
    uint32_t starts[LF_WARP]; /* and where those begin */
    uint32_t taken;           /* segments */
    LF_STORAGE(LF_SCAN_BYTES(LF_SLICED(LF_BLOCK), uint32_t)) scan;
} packing;
static_assert(sizeof(packing) + 4 * LF_REDUCE_BYTES(LF_BLOCK, number) <= LF_SORT_TABLE_BYTES);

/* This thread's segments. */
typedef struct candidates {
    uint32_t starts[LF_SEGMENTS_EACH + 1]; /* among the tile's items; past it, they saturate */
    uint32_t slots[LF_SEGMENTS_EACH];      /* of each one, within its level's */
    uint32_t taken, earlier;               /* those before them that are not empty */
} candidates;

LF_DEVICE uint32_t level_of(uint32_t length) {
    return 32 - (uint32_t)__builtin_clzg(length - 1, 32);
}

/* The few segments of the first thread pay for whole rows, so that they can fill the tile. */
LF_DEVICE uint32_t charge_for(uint32_t length) {
    uint32_t least = lf_thread_index() == 0 ? LF_ROW_SLOTS : 1;
    return length == 0 ? 0 : LF_MAXIMUM(1U << level_of(length), least);
}

/* The tile starts at `item`, in `segment`; it takes no segment from `count` on, and no item from
 * `limit` on. */
LF_DEVICE candidates read_candidates(const lf_segments *segments, lf_boundary at, uint32_t count,
                                     uint32_t limit) {
    candidates own = {};
    uint32_t first = lf_thread_index() * LF_SEGMENTS_EACH;
    lf_segments plain = *segments;
    plain.mirrored = plain.counted = false;
    if (first >= count)
        return own;
    int64_t offsets[LF_SEGMENTS_EACH + 1];
    LF_UNROLL
    for (uint32_t i = 0; i <= LF_SEGMENTS_EACH; i++)
        offsets[i] = first + i == 0
                         ? at.item
                         : lf_segments_given(&plain, at.segment + LF_MINIMUM(first + i, count));
    LF_UNROLL
    for (uint32_t i = 0; i <= LF_SEGMENTS_EACH; i++)
        own.starts[i] = (uint32_t)LF_MINIMUM(offsets[i] - at.item, limit);
    return own;
}

/* Finds which of the segments fit, and their slots within their levels. */
LF_DEVICE void choose_segments(packing *shared, candidates *own, uint32_t count, uint32_t room) {
    uint32_t first = lf_thread_index() * LF_SEGMENTS_EACH, charges = 0, filled = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SEGMENTS_EACH; i++) {
        uint32_t length = own->starts[i + 1] - own->starts[i];
        charges += charge_for(length);
        filled += length > 0;
    }
    uint32_t before = LF_MINIMUM(charges, room + 1) | filled << COUNT_SHIFT;
    before = lf_group_scan(LF_SLICED(LF_BLOCK), lf_sum_u32, before, LF_WHOLE, &shared->scan,
                           .exclusive = true);
    own->earlier = before >> COUNT_SHIFT;
    charges = before & ((1U << COUNT_SHIFT) - 1);
    room -= lf_thread_index() == 0 ? 0 : ROUNDING_SLOTS;
    if (first >= count || charges > room)
        return;
    uint32_t end = own->starts[0];
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SEGMENTS_EACH; i++) {
        uint32_t length = own->starts[i + 1] - own->starts[i], start = own->starts[i];
        charges += charge_for(length);
        if (charges > room)
            continue;
        own->taken++;
        end = own->starts[i + 1];
        if (length == 0)
            continue;
        own->slots[i] = lf_shared_add(&shared->used[level_of(length)], 1U << level_of(length));
        lf_shared_add(&shared->table.heads[start / LF_WARP].starts, 1U << start % LF_WARP);
    }
    /* Just one thread is the last to be asked. */
    uint32_t next_room = room - (lf_thread_index() == 0 ? ROUNDING_SLOTS : 0);
    if (charges > next_room || first + LF_SEGMENTS_EACH >= count) {
        shared->taken = LF_MINIMUM(first + own->taken, count);
        shared->tile.items = end;
    }
}

/* The first warp has a lane for each level. */
LF_DEVICE void place_levels(packing *shared) {
    uint32_t level = LF_WARP - 1 - lf_thread_index();
    uint32_t slots = (shared->used[level] + LAST_SLOT) & ~(uint32_t)LAST_SLOT;
    uint32_t end = lf_group_scan(LF_WARP_OF(LF_WARP), lf_sum_u32, slots, LF_WHOLE, LF_NO_STORAGE);
    shared->starts[level] = end - slots;
    if (end == slots && (slots > 0 || level == 0))
        shared->tile.level = level;
    if (level == 0)
        shared->tile.slots = end;
}

/* Fills the table. Returns the level of this thread's row. */
LF_DEVICE uint32_t place_segments(packing *shared, const candidates *own) {
    segment_heads *heads = &shared->table.heads[lf_thread_index()];
    if (lf_thread_index() < LF_WARP)
        place_levels(shared);
    heads->earlier = lf_group_scan(LF_SLICED(LF_BLOCK), lf_sum_u32, LF_COUNT_ONES(heads->starts),
                                   LF_WHOLE, &shared->scan, .exclusive = true);
    uint32_t number_of = own->earlier, level = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SEGMENTS_EACH; i++) {
        uint32_t length = own->starts[i + 1] - own->starts[i];
        if (i < own->taken && length > 0)
            shared->table.shifts[++number_of] =
                (int16_t)(shared->starts[level_of(length)] + own->slots[i] - own->starts[i]);
    }
    LF_UNROLL
    for (uint32_t lower = 0; lower + 1 < LEVELS; lower++)
        level += lf_thread_index() * LF_ROW_SLOTS < shared->starts[lower];
    return level;
}

/* A thread for each operand. */
LF_DEVICE void aim_tile(const lf_segments_job *job, tile *to, int64_t item, bool spare,
                        uint32_t operand) {
    char *data = job->job.data[operand];
    int64_t stride = job->job.along.strides[operand];
    if (spare && operand == LF_SORTED_KEYS)
        data = job->spare_keys, stride = job->job.key_size;
    if (spare && operand == LF_SORTED_VALUES)
        data = job->spare_values, stride = job->job.value_size;
    to->data[operand] = data ? data + item * stride : nullptr;
    to->strides[operand] = stride;
    if (operand == LF_KEYS) {
        to->first = item;
        to->lossy = job->job.partial;
        to->failed = 0;
    }
}

/* Sorts one tile, and returns where the next one starts. */
LF_DEVICE lf_boundary sort_some(const lf_segments_job *job, packing *shared, lf_boundary at,
                                lf_boundary end) {
    work self = {SEGMENTS, &job->job, &shared->tile, .table = &shared->table};
    uint32_t thread = lf_thread_index(), room = 1U << job->job.levels;
    int64_t begin = lf_segments_given(&job->segments, at.segment);
    int64_t length = lf_segments_given(&job->segments, at.segment + 1) - begin;
    bool is_run = length > room;
    uint32_t count = (uint32_t)LF_MINIMUM(end.segment - at.segment, LF_BLOCK * LF_SEGMENTS_EACH);
    count = is_run ? 1 : count;
    candidates own = read_candidates(&job->segments, at, count, is_run ? room : 2 * room);
    lf_block_barrier();
    shared->table.heads[thread].starts = 0;
    if (thread < LF_WARP)
        shared->used[thread] = 0;
    if (thread < LF_MOST_OPERANDS)
        aim_tile(job, &shared->tile, at.item, lf_merge_passes(length, job->job.levels) % 2, thread);
    uint32_t run = thread == 0 && is_run ? lf_device_add(&job->flags->counter, 1) : 0;
    choose_segments(shared, &own, count, room);
    lf_block_barrier();
    prefetch_operand(&self, LF_KEYS);
    uint32_t level = place_segments(shared, &own);
    if (shared->tile.items < shared->tile.slots)
        pad_stage(&self);
    if (thread == 0 && is_run)
        job->runs[run] = (lf_sort_run){begin, length, at.item - begin};
    at.item += shared->tile.items;
    at.segment += is_run ? at.item == begin + length : shared->taken;
    lf_block_barrier();
    if (shared->tile.items > 0)
        sort_tile(&self, level);
    return at;
}

LF_KERNEL(sort_segments, LF_BLOCK, lf_segments_job) {
    LF_SHARED(packing, shared);
    lf_await_earlier_kernels();
    if (arguments.flags->refused)
        return;
    lf_boundary at = arguments.boundaries[lf_block_index()];
    lf_boundary end = arguments.boundaries[lf_block_index() + 1];
    LF_ROLLED
    while (at.item < end.item)
        at = sort_some(&arguments, shared, at, end);
}
