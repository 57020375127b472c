/* What a block keeps in shared memory while it sorts pieces. */
#pragma once

#include "ops/sort/gpu/buckets/cells.h"

#include <lanefold/kernel/vendor/words.h>

/* Bare keys are sorted themselves. Others stay where they were loaded, and *tags* are sorted: a
 * key's slot, below a bit that write.h uses. */
enum { KIND_split, KIND_finish, KIND_split_tags, KIND_finish_tags };
enum { FINISHES = LF_JOIN(KIND_, LF_CLASS) % 2, TAGGED = LF_JOIN(KIND_, LF_CLASS) / 2 };
enum { TAG_PARITY = 1 << 15, TAG_SLOT = TAG_PARITY - 1 };
typedef typeof(_Generic((char (*)[1 + TAGGED]) nullptr,
                   char (*)[1]: (uint32_t)0,
                   default: (uint16_t)0)) staged_item;

enum {
    THREADS = LF_PIECE_THREADS,
    EACH = LF_PIECE_EACH,
    GROUP = LF_PIECE_GROUP,
    BATCH = LF_PIECE_BATCH,
    WARPS = THREADS / 32,
    WAVE_PAIRS = THREADS / LF_WAVE_SIZE / 2,
    DIGIT_BITS = FINISHES ? LF_FINISH_BITS : LF_SPLIT_BITS,
    SPARE_DIGIT = 1 << DIGIT_BITS, /* and 31 more, for the slots with no key */
    ROW = 32,                      /* slots, in gather.h */
    LINE_ITEMS = 32,
};

/* Where the keys of a piece lie: in a run of each of some earlier pieces, which are `stride` apart.
 * Those pieces have `rows` of a table of ends, and the runs are those of one `column`. */
typedef struct piece {
    uint32_t source, stride;
    uint32_t first_row, rows, column;
    uint32_t skip, count; /* of the runs' keys; a bucket may have fewer, or more */
    uint32_t target, row; /* its own place, and its row of ends */
} piece;

/* A piece that has been gathered. The stage is shifted, to be aligned as the target is. */
typedef struct load {
    uint32_t count, target, row;
    uint32_t done; /* keys of the bucket that are in the output already */
    bool more;     /* the bucket has, after these */
} load;

/* Of a row of slots: the run that has its first, and a bit for each that starts another. */
typedef struct row_runs {
    alignas(8) uint32_t first;
    uint32_t heads;
} row_runs;

typedef struct block_state {
    alignas(16) uint32_t counters[WAVE_PAIRS][SPARE_DIGIT + 32]; /* a half for each wave */
    uint32_t keys[LF_PIECE];
    uint32_t values[TAGGED ? LF_PIECE : 4];
    union { /* tags take the cells' place, which are then loaded again */
        staged_item stage[LF_PIECE_PLACES];
        struct {
            uint32_t apart[TAGGED ? 4 : LF_PIECE_PLACES];
            uint32_t cells[FINISHES ? 4 : LF_CELLS];
        };
    };
    uint32_t offsets[THREADS]; /* of each run, from a slot to its source */
    row_runs rows[LF_PIECE / ROW];
    piece list[LF_PIECES_LISTED];
    load loads[2]; /* by the turn's parity */
    lf_cell_window window;
    uint32_t lengths[WARPS], begins[WARPS], counts[WARPS], lows[WARPS], highs[WARPS]; /* by warp */
    bool few; /* see few.h */
    bool disordered;
} block_state;

static_assert(sizeof(block_state) <= LF_PIECE_SHARED_BYTES(TAGGED, FINISHES));

LF_DEVICE block_state *state(void) { return lf_shared_memory(); }

/* Hidden from the compiler, which would keep all that follows from it in registers. */
LF_DEVICE uint32_t this_thread(void) {
    uint32_t thread = lf_thread_index();
    LF_FORGET(thread);
    LF_ASSUME(thread < THREADS);
    return thread;
}

/* The kit's scan of a block takes two barriers, and these one between them. The first gives the sum
 * of the warp's lanes from this one on. */
LF_DEVICE uint32_t sum_from_lane(uint32_t term) {
    LF_UNROLL
    for (uint32_t distance = 1; distance < 32; distance *= 2) {
        uint32_t later = term;
        if (lf_shuffle_down_until(&later, distance, 31, 32))
            term += later;
    }
    return term;
}

LF_DEVICE uint32_t sum_of_warp(uint32_t term) {
    return lf_group_all_reduce(LF_WARP_OF(32), lf_sum_u32, term, LF_WHOLE, LF_NO_STORAGE);
}

LF_DEVICE uint32_t sum_of_warps(const uint32_t *sums, uint32_t warps) {
    uint32_t lane = this_thread() % 32;
    return sum_of_warp(lane < warps ? sums[lane] : 0);
}

LF_DEVICE uint32_t shift_of(load part) { return part.target % LINE_ITEMS; }

LF_DEVICE bool takes_tiles(const lf_bucket_arguments *job) {
    return !FINISHES && job->step == LF_STEP_HIGH;
}

LF_DEVICE bool has_few(void) { return !FINISHES && state()->few; }

/* Whether this step leaves the keys sorted. */
LF_DEVICE bool is_last(const lf_bucket_arguments *job) {
    return FINISHES || (has_few() && !takes_tiles(job));
}

/* The last step goes from the spare to the output. Of three, the first writes the output too. */
LF_DEVICE uintptr_t source_of(const lf_bucket_arguments *job, const lf_bucket_buffers *buffers) {
    return takes_tiles(job) ? buffers->input : is_last(job) ? buffers->spare : buffers->output;
}

LF_DEVICE uintptr_t target_of(const lf_bucket_arguments *job, const lf_bucket_buffers *buffers) {
    return FINISHES || takes_tiles(job) != has_few() ? buffers->output : buffers->spare;
}
