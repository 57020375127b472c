/* A block's copying of one tile of ranges. Device code.
 *
 * The aligned words of the output that the ranges meet (../../gpu/word.h) are numbered by a scan,
 * and dealt out in turn. A thread finds a word's range by a search:
 *
 *     ranges     a a b c c c c c c d
 *     threads    0 1 2 3 0 1 2 3 0 1
 *
 * Where rows are not dense, each has words of its own. */
#pragma once

#include "ops/gather/copy/gpu/arguments.h"
#include "ops/gather/gpu/spot.h"
#include "ops/gather/gpu/word.h"

#include <lanefold/kernel.h>

enum { BATCH = LF_COPY_BATCH };

typedef struct range {
    uintptr_t to, from;
    int64_t bytes;
    uint64_t words, start; /* and the number of the first */
} range;

typedef struct origin {
    alignas(16) uintptr_t to;
    uintptr_t from;
} origin;

/* A range's bytes, counted from word 0; or if rows are not dense, its words before that one. */
typedef union extent {
    struct {
        int32_t first, end;
    };
    int64_t skipped;
} extent;

/* Of a stretch of the tile's words, which are numbered from the stretch's first. */
typedef struct tile_stage {
    origin origins[LF_BLOCK]; /* where word 0 would be, if it were this range's */
    extent extents[LF_BLOCK];
    uint32_t starts[2 * LF_BLOCK]; /* with room for a search's first step */
    LF_STORAGE(LF_SCAN_BYTES(LF_SLICED(LF_BLOCK), uint64_t)) scan;
} tile_stage;

/* A bad range is reported, and stands for an empty one. */
LF_DEVICE range read_range(const lf_copy_arguments *job, int64_t tile) {
    const lf_copy_plan *plan = &job->plan;
    int64_t number = tile * job->tile + lf_thread_index();
    lf_copy_range given = {};
    if (number < count_in_use(&plan->count, plan->ranges, job->fault) &&
        lf_thread_index() < job->tile)
        given = lf_copy_range_at(plan, number);
    if (!lf_copy_range_is_good(plan, given)) {
        lf_host_store(job->fault, lf_fault_word(LF_FAULT_LENGTH, number));
        given = (lf_copy_range){};
    }
    range self = {(uintptr_t)plan->output.data + (uintptr_t)(given.to * plan->output.stride),
                  (uintptr_t)plan->input.data + (uintptr_t)(given.from * plan->input.stride),
                  given.length * plan->row_bytes};
    if (job->row_words)
        self.words = (uint64_t)(given.length * job->row_words);
    else if (self.bytes > 0)
        self.words = (self.to % LF_WORD_BYTES + (uint64_t)self.bytes - 1) / LF_WORD_BYTES + 1;
    return self;
}

LF_DEVICE int32_t clamped(int64_t place) {
    return (int32_t)LF_MINIMUM(LF_MAXIMUM(place, 0), INT32_MAX);
}

/* For the words from `begin` on. */
LF_DEVICE void stage_range(const lf_copy_arguments *job, range self, uint64_t begin,
                           tile_stage *stage) {
    uint32_t thread = lf_thread_index();
    int64_t skipped = (int64_t)(begin - self.start);
    int64_t shift =
        job->row_words ? 0 : skipped * LF_WORD_BYTES - (int64_t)(self.to % LF_WORD_BYTES);
    stage->origins[thread] = (origin){self.to + (uintptr_t)shift, self.from + (uintptr_t)shift};
    stage->extents[thread] = job->row_words
                                 ? (extent){.skipped = skipped}
                                 : (extent){{clamped(-shift), clamped(self.bytes - shift)}};
    stage->starts[thread] = (uint32_t)clamped(-skipped);
    stage->starts[LF_BLOCK + thread] = UINT32_MAX;
}

LF_DEVICE uint32_t first_step(uint32_t ranges) { return 1U << lf_log2_up(ranges) >> 1; }

/* Moves each of `owners` on to the last of `2 * step` ranges that starts at its word or before it.
 * The words are `spacing` apart. */
LF_DEVICE void find_owners(const tile_stage *stage, uint32_t step, uint32_t first, uint32_t spacing,
                           uint32_t count, uint32_t *owners) {
    LF_ROLLED
    for (; step > 0; step /= 2) {
        LF_UNROLL
        for (uint32_t i = 0; i < count; i++)
            owners[i] += stage->starts[owners[i] + step] <= first + i * spacing ? step : 0;
    }
}

LF_DEVICE transfer find_transfer(const lf_copy_arguments *job, const tile_stage *stage, bool dense,
                                 uint32_t owner, uint32_t number) {
    origin start = stage->origins[owner];
    extent bytes = stage->extents[owner];
    uint32_t place = number * LF_WORD_BYTES;
    if (dense)
        return (transfer){start.to + place, start.from + place,
                          LF_MAXIMUM(bytes.first - (int32_t)place, 0),
                          LF_MINIMUM(bytes.end - (int32_t)place, LF_WORD_BYTES)};
    int64_t own = bytes.skipped + number;
    int64_t row = job->row_words == 1 ? own : own / job->row_words;
    return transfer_of(start.to + (uintptr_t)(row * job->plan.output.stride),
                       start.from + (uintptr_t)(row * job->plan.input.stride), job->plan.row_bytes,
                       own - row * job->row_words);
}

LF_DEVICE void copy_batches(const lf_copy_arguments *job, const tile_stage *stage, bool dense,
                            uint32_t first_owner, uint32_t step, uint32_t words) {
    uint32_t batch = dense ? BATCH : 2;
    LF_ROLLED
    for (uint32_t first = lf_thread_index(); first < words; first += batch * LF_BLOCK) {
        uint32_t owners[BATCH];
        transfer transfers[BATCH];
        word_pair pairs[BATCH] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < batch; i++)
            owners[i] = first_owner;
        find_owners(stage, step, first, LF_BLOCK, batch, owners);
        LF_UNROLL
        for (uint32_t i = 0; i < batch && first + i * LF_BLOCK < words; i++) {
            transfers[i] = find_transfer(job, stage, dense, owners[i], first + i * LF_BLOCK);
            pairs[i] = load_pair(transfers[i], job->plan.low, job->plan.high);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < batch && first + i * LF_BLOCK < words; i++)
            store_word(transfers[i], align_pair(transfers[i], pairs[i]));
    }
}

/* The staged stretch's words, which belong to so many ranges from `first` on. */
LF_DEVICE void copy_words(const lf_copy_arguments *job, const tile_stage *stage, uint32_t first,
                          uint32_t ranges, uint32_t words) {
    if (job->row_words)
        copy_batches(job, stage, false, first, first_step(ranges), words);
    else
        copy_batches(job, stage, true, first, first_step(ranges), words);
}
