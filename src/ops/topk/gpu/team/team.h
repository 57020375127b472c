/* What a team, which is a warp or a block, knows of a line and keeps in shared memory.
 *
 * The includer defines the group TEAM, and the constants BINS, SPLITTERS and DIRECT of tuning.h.
 * Each function of a team starts and ends as the kit's do, with no barrier, unless it says so. */
#pragma once

#include "ops/topk/gpu/entry.h"

#include <lanefold/kernel/vendor/global.h>

#define WORD_SUM LF_JOIN(lf_sum_, LF_LANE)
#define WORD_MIN LF_JOIN(lf_min_, LF_LANE)

enum {
    THREADS = LF_THREADS(TEAM),
    BINS_EACH = BINS / THREADS,
    BATCH = THREADS > LF_WARP && !WIDE ? 8 : 4 /* single loads in flight in a thread */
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
    entry floor, low, high;
    bool counts;
} search;

/* The ranks from `first` up to `end`. */
typedef struct window {
    word first, end;
} window;

typedef struct team_table {
    alignas(16) uint32_t bins[BINS];
    entry bounds[SPLITTERS + 2]; /* of the intervals of rank.h */
    uint8_t shifts[SPLITTERS + 2];
    entry chosen[2]; /* by their ranks */
    word extremes[THREADS / LF_WARP][2];
    uint32_t inside, below;
    uint32_t bin; /* that holds a wanted rank, and the counts up to its two ends */
    word before, through;
    lf_topk_line line;
    LF_STORAGE(LF_SCAN_BYTES(TEAM, word)) scan;
} team_table;

typedef struct team {
    const lf_topk_job *job;
    team_table *table;
    entry *entries; /* these three have the job's capacity */
    uint16_t *bin_of, *order;
} team;

LF_DEVICE team team_in(const lf_topk_job *job, team_table *table, char *slots) {
    uint16_t *bin_of = (uint16_t *)(slots + job->capacity * sizeof(entry));
    return (team){job, table, (entry *)slots, bin_of, bin_of + job->capacity};
}

LF_DEVICE uint32_t own_rank(void) { return lf_group_rank(TEAM); }

LF_DEVICE void clear_bins(const team *self) {
    LF_UNROLL
    for (uint32_t i = 0; i < BINS_EACH / 4; i++)
        ((chunk *)self->table->bins)[i * THREADS + own_rank()] = (chunk){};
}

LF_DEVICE void load_entries(const team *self, const source *from, const word indices[BATCH],
                            entry entries[BATCH]) {
    if (THREADS > LF_WARP && from->collected) {
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++)
            entries[i] = ((const LF_GLOBAL entry *)from->data)[indices[i]];
        return;
    }
    word keys[BATCH];
    load_keys(&self->job->plan, from->data, indices, keys, BATCH);
    number_keys(&self->job->numbering, keys, BATCH);
    LF_UNROLL
    for (uint32_t i = 0; i < BATCH; i++)
        entries[i] = entry_of(keys[i], indices[i]);
}
