/* The second kernel for many bins: it counts each bucket that deal.h has left, in shared memory.
 *
 * The buckets' work is laid end to end, and each block takes an equal stretch of it. So blocks
 * share a bucket that holds many samples, and each takes a part of its tiles, drawn from all over
 * the input:
 *
 *     buckets   |0 |1 |2                          |3 |
 *     blocks    |0        |1        |2        |3     |
 *
 * A block lists the bucket's *segments* of a thousand tiles at a time. Its threads share out the
 * aligned vectors that those touch, however long each segment is. */
#pragma once

#include "ops/histogram/gpu/frame.h"

#include <lanefold/kernel/operators.h>

enum { VECTOR_BINS = LF_VECTOR_SIZE / 2, VECTORS = LF_HISTOGRAM_BUCKET_VECTORS };

typedef struct listing {
    LF_STORAGE(LF_SCAN_SPARE_BYTES) scan;
    uint32_t totals[LF_MOST_BUCKETS];
    uint32_t vectors[THREADS];               /* of the segments before each */
    uint32_t begins[THREADS], ends[THREADS]; /* among all the dealt bins */
    uint32_t left_out[4];
    uint32_t counters[];
} listing;

static_assert(sizeof(listing) == LF_BUCKET_SPARE_BYTES);

/* Lists this thread's segment, if `index` is under `end`. Returns the vectors of all. */
LF_DEVICE uint32_t list_segment(const lf_dealt_tiles *dealt, listing *shared, uint32_t bucket,
                                uint32_t index, uint32_t end) {
    uint32_t thread = lf_thread_index(), tile = index * dealt->stride % dealt->tiles;
    const uint16_t *ends = dealt->ends + tile * dealt->buckets + bucket;
    uint32_t from = index < end && bucket > 0 ? ends[-1] : 0, to = index < end ? ends[0] : 0;
    uint32_t total, vectors = to > from ? (to - 1) / VECTOR_BINS - from / VECTOR_BINS + 1 : 0;
    lf_block_barrier();
    shared->begins[thread] = tile * dealt->tile_size + from;
    shared->ends[thread] = tile * dealt->tile_size + to;
    shared->vectors[thread] = lf_group_scan(LF_SLICED(THREADS), lf_sum_u32, vectors, LF_WHOLE,
                                            &shared->scan, .exclusive = true, .total = &total);
    lf_block_barrier();
    return total;
}

LF_DEVICE void count_vectors(const lf_dealt_tiles *dealt, listing *shared, uint32_t first,
                             uint32_t total) {
    vector loaded[VECTORS];
    uint32_t wanted[VECTORS]; /* a bit for each of a vector's bins */
    LF_UNROLL
    for (uint32_t i = 0; i < VECTORS; i++) {
        uint32_t index = LF_MINIMUM(first + i * THREADS, total - 1), segment = 0;
        LF_UNROLL
        for (uint32_t step = THREADS / 2; step; step /= 2)
            segment += shared->vectors[segment + step] <= index ? step : 0;
        uint32_t begin = shared->begins[segment], end = shared->ends[segment];
        uint32_t at = (begin / VECTOR_BINS + index - shared->vectors[segment]) * VECTOR_BINS;
        loaded[i] = *(const vector *)(dealt->bins + at);
        wanted[i] =
            (1U << LF_MINIMUM(end - at, VECTOR_BINS)) - (1U << (LF_MAXIMUM(begin, at) - at));
    }
    LF_UNROLL
    for (uint32_t i = 0; i < VECTORS; i++) {
        if (first + i * THREADS >= total)
            continue;
        LF_UNROLL
        for (uint32_t place = 0; place < VECTOR_BINS; place++) {
            uint32_t bin =
                loaded[i][place / 2] >> place % 2 * 16 & ((1U << dealt->bucket_levels) - 1);
            lf_shared_add(wanted[i] >> place & 1 ? &shared->counters[bin] : shared->left_out, 1);
        }
    }
}

/* Counts the bucket's segments of the tiles from `first` up to `end`, in the order of the stride.
 */
LF_DEVICE void count_bucket(const lf_histogram_arguments *job, listing *shared, uint32_t bucket,
                            uint32_t first, uint32_t end) {
    const lf_dealt_tiles *dealt = &job->dealt;
    uint32_t thread = lf_thread_index();
    LF_ROLLED
    for (; first < end; first += THREADS) {
        uint32_t total = list_segment(dealt, shared, bucket, first + thread, end);
        LF_ROLLED
        for (uint32_t index = thread; index < total; index += VECTORS * THREADS)
            count_vectors(dealt, shared, index, total);
    }
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t bin = thread; bin < 1U << dealt->bucket_levels; bin += THREADS) {
        uint32_t count = shared->counters[bin];
        shared->counters[bin] = 0;
        if (count)
            add_to_count(&job->counts, 0, (bucket << dealt->bucket_levels) + bin, count);
    }
}

/* The work of the buckets before this one. */
LF_DEVICE uint32_t work_before(const lf_dealt_tiles *dealt, const listing *shared,
                               uint32_t bucket) {
    uint32_t each = LF_HISTOGRAM_BUCKET_COST + dealt->tiles * LF_HISTOGRAM_SEGMENT_COST;
    return bucket ? shared->totals[bucket - 1] + bucket * each : 0;
}

LF_KERNEL(histogram_buckets, THREADS, lf_histogram_arguments) {
    const lf_histogram_arguments *job = &arguments;
    const lf_dealt_tiles *dealt = &job->dealt;
    listing *shared = lf_shared_memory();
    if (begin(job) < 0)
        return;
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t bucket = lf_thread_index(); bucket < dealt->buckets; bucket += THREADS)
        shared->totals[bucket] = dealt->totals[bucket];
    lf_block_barrier();

    uint32_t all = work_before(dealt, shared, dealt->buckets), each = all / lf_block_count(0) + 1;
    uint32_t first = lf_block_index() * each, end = first + each, bucket = 0;
    LF_ROLLED
    for (uint32_t step = LF_MOST_BUCKETS / 2; step; step /= 2)
        if (bucket + step < dealt->buckets && work_before(dealt, shared, bucket + step) <= first)
            bucket += step;
    LF_ROLLED
    for (; bucket < dealt->buckets && work_before(dealt, shared, bucket) < end; bucket++) {
        uint32_t before = work_before(dealt, shared, bucket);
        uint32_t work = work_before(dealt, shared, bucket + 1) - before,
                 tile_work = work / dealt->tiles + 1;
        uint32_t from = LF_MINIMUM((LF_MAXIMUM(first, before) - before) / tile_work, dealt->tiles);
        uint32_t to = end - before < work ? (end - before) / tile_work : dealt->tiles;
        if (from < to && first < before + work &&
            shared->totals[bucket] > (bucket ? shared->totals[bucket - 1] : 0))
            count_bucket(job, shared, bucket, from, to);
    }
}
