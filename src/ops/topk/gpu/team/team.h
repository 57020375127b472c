/* What a team, which is a warp or a block, knows of a line and keeps in shared memory.
 *
 * The includer defines the group TEAM, and the constants BINS, SPLITTERS and DIRECT of tuning.h.
 * Each function of a team starts and ends as the kit's do, with no barrier, unless it says so. */
#pragma once

#include "ops/topk/gpu/entry.h"

#define WORD_SUM LF_JOIN(lf_sum_, LF_LANE)
#define WORD_MIN LF_JOIN(lf_min_, LF_LANE)

enum {
    THREADS = LF_THREADS(TEAM),
    BINS_EACH = BINS / THREADS,
    BATCH = WIDE ? 4 : 8, /* single loads in flight in a thread */
    DIRECT_BATCH = THREADS > LF_WARP ? 4 : BATCH
};

/* A line's keys, or entries that were collected from them. */
typedef struct source {
    const char *data;
    word length;
    bool collected;
} source;

/* The entries from `floor` to `high` are inside, and lesser ones below. A pass collects those that
 * are inside, or else counts them in bins that divide the range from `low` to `high`. */
typedef struct search {
    entry floor, high, low;
    word counts, shift; /* a flag, and what the pass finds for its bins */
} search;

/* The ranks from `first` up to `end`. */
typedef struct window {
    word first, end;
} window;

/* What a pass found. */
typedef struct tally {
    word below, inside;
} tally;

/* What the blocks that share a line keep in scratch, and each for itself: see share.h. */
typedef struct board {
    search search;
    uint64_t below;
    uint32_t inside; /* stops soon after it passes the room */
    alignas(LF_TOPK_BOARD_BYTES) uint64_t bins[BINS];
} board;

static_assert(offsetof(board, bins) == LF_TOPK_BOARD_BYTES);

typedef struct sharing {
    lf_topk_turns *turns;
    board *board;
    entry *entries;
    uint32_t parts, room; /* of the board's entries */
    uint32_t ticket;
    uint32_t told[2]; /* in which thread 0 tells the others */
} sharing;

/* The table spares registers: all that a team reads from it is the same in every thread. */
typedef struct team_table {
    alignas(16) uint32_t bins[BINS + 1];           /* the last takes what no one counts */
    entry splitters[SPLITTERS], bounds[SPLITTERS]; /* of the intervals of bins.h */
    entry tree[SPLITTERS]; /* the bounds in the order of a heap, whose levels span the banks */
    uint8_t shifts[SPLITTERS];
    entry chosen[2]; /* by their ranks */
    word extremes[THREADS / LF_WARP][2];
    entry limit;
    uint32_t sifted, inside, below;
    uint32_t kept; /* of those inside, if they are more than the capacity */
    uint32_t bin;  /* that holds a wanted rank, and the counts up to its two ends */
    word before, through;
    search search; /* of the latest pass */
    sharing with;
    origin line;
    word length;
    LF_STORAGE(LF_SCAN_BYTES(TEAM, word)) scan;
} team_table;

typedef struct team {
    const lf_topk_job *job;
    team_table *table;
    entry *entries; /* these three have the capacity, and a few spare slots */
    uint16_t *bin_of, *order;
    uint32_t capacity; /* a copy: a choice among loads would put the job in AMD's scratch memory */
} team;

LF_DEVICE team team_in(const lf_topk_job *job, team_table *table, char *slots) {
    uint32_t count = job->capacity + LF_TOPK_SPARE_SLOTS;
    uint16_t *bin_of = (uint16_t *)(slots + count * sizeof(entry));
    return (team){job, table, (entry *)slots, bin_of, bin_of + count, job->capacity};
}

/* Hidden, or all that follows from it would be computed at the start, and fill the registers. */
LF_DEVICE uint32_t own_rank(void) {
    uint32_t rank = lf_group_rank(TEAM);
    LF_FORGET(rank);
    LF_ASSUME(rank < THREADS);
    return rank;
}

LF_DEVICE void clear_bins(const team *self) {
    LF_UNROLL
    for (uint32_t i = 0; i < BINS_EACH / 4; i++)
        ((chunk *)self->table->bins)[i * THREADS + own_rank()] = (chunk){};
}

/* Loads a constant `count` of entries, up to BATCH. */
LF_DEVICE void load_entries(const team *self, const source *from, const word *indices,
                            entry *entries, uint32_t count) {
    if (THREADS > LF_WARP && from->collected) {
        LF_UNROLL
        for (uint32_t i = 0; i < count; i++)
            entries[i] = ((const LF_GLOBAL entry *)from->data)[indices[i]];
        return;
    }
    word keys[BATCH];
    load_keys(&self->job->plan, from->data, indices, keys, count);
    number_keys(&self->job->numbering, keys, count);
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++)
        entries[i] = entry_of(keys[i], indices[i]);
}

/* Puts all the source's entries in shared memory. */
LF_DEVICE void load_source(const team *self, const source *from) {
    uint32_t count = (uint32_t)from->length;
    LF_ROLLED
    for (uint32_t first = own_rank(); first < count; first += DIRECT_BATCH * THREADS) {
        word indices[DIRECT_BATCH];
        entry entries[DIRECT_BATCH];
        LF_UNROLL
        for (uint32_t i = 0; i < DIRECT_BATCH; i++)
            indices[i] = LF_MINIMUM(first + i * THREADS, count - 1);
        load_entries(self, from, indices, entries, DIRECT_BATCH);
        LF_UNROLL
        for (uint32_t i = 0; i < DIRECT_BATCH; i++)
            if (first + i * THREADS < count)
                self->entries[first + i * THREADS] = entries[i];
    }
}

/* Over each `lanes` neighbours, a power of two up to a warp. */
LF_DEVICE entry least_of_lanes(entry own, uint32_t lanes) {
    for (uint32_t distance = 1; distance < lanes; distance *= 2) {
        entry other = own;
        lf_warp_shuffle_xor(&other, sizeof other, distance, LF_WARP);
        own = least_of(own, other);
    }
    return own;
}
