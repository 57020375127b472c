/* Which items of two sorted runs make a tile of their merger, for the CPU and the GPU alike. It
 * follows Odeh and others' "Merge Path".
 *
 *     input     [ left run    |a a a|      ][ right run  |b b|         ]
 *     output    [                      |a b a a b|                     ]        one tile
 */
#ifndef LANEFOLD_KERNEL_CUSTOM_MERGE_PATH_H
#define LANEFOLD_KERNEL_CUSTOM_MERGE_PATH_H

/* The runs are from `start` to `middle` and on to `end`. */
typedef struct lf_run_pair {
    int64_t start, middle, end;
} lf_run_pair;

LF_INLINE int64_t lf_sooner(int64_t one, int64_t other) { return one < other ? one : other; }

LF_INLINE lf_run_pair lf_pair_around(const lf_custom_job *job, uint32_t tile) {
    int64_t run = (int64_t)LF_TILE_ELEMENTS << job->level;
    int64_t start = (int64_t)(tile >> job->level >> 1) * 2 * run;
    return (lf_run_pair){start, lf_sooner(start + run, job->count),
                         lf_sooner(start + 2 * run, job->count)};
}

/* Where the left run has got to when the merger reaches the start of a tile, or the pair's end. */
LF_INLINE int64_t lf_find_split(const lf_call *call, lf_run_pair pair, uint32_t tile) {
    const lf_element *items = (const lf_element *)call->job.input;
    int64_t first = lf_sooner((int64_t)tile * LF_TILE_ELEMENTS, pair.end);
    int64_t sum = first + pair.middle; /* of the two places */
    int64_t low = sum - lf_sooner(pair.end, sum - pair.start), high = lf_sooner(first, pair.middle);
    LF_ROLLED
    while (low < high) {
        int64_t probe = (low + high) >> 1;
        if (lf_precedes(items[sum - 1 - probe], items[probe], call->context))
            high = probe;
        else
            low = probe + 1;
    }
    return low;
}

typedef struct lf_merge_tile {
    const lf_element *left, *right;
    uint32_t lefts, count;
} lf_merge_tile;

/* Splits fall if the comparison is no order. The tile keeps within its runs even then. */
LF_INLINE lf_merge_tile lf_tile_between(const lf_custom_job *job, lf_run_pair pair, uint32_t tile,
                                        int64_t split, int64_t next) {
    const lf_element *items = (const lf_element *)job->input;
    uint32_t count = lf_part_items(job->count, tile, LF_TILE_ELEMENTS);
    return (lf_merge_tile){items + split,
                           items + ((int64_t)tile * LF_TILE_ELEMENTS + pair.middle - split),
                           lf_part_items(next - split, 0, count), count};
}

#endif
