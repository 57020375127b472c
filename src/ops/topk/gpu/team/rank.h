/* A team ranks the entries in its shared memory, by a sample sort that is cut short.
 *
 * A few entries become splitters, and the interval between two is divided evenly into bins:
 *
 *     least        splitter 0    splitter 1                  greatest
 *       |  |  |  |  |||||||||||||   |   |   |   |  ...  |   |   |
 *
 * So the bins are short whatever the keys are. Entries are listed by bin, and each one counts those
 * that are less in its own. Bins that hold no wanted rank are left out. */
#pragma once

#include "ops/topk/gpu/team/team.h"

enum {
    INTERVAL_BINS = BINS / SPLITTERS,
    SPLITTER_LANES = THREADS / SPLITTERS /* that rank one splitter together */
};

/* Gets each wanted entry once, in some thread. */
typedef void receiver(const team *self, const void *state, uint32_t rank, entry ranked);

LF_DEVICE void find_extremes(const team *self, uint32_t count) {
    word extremes[2] = {NO_INDEX, NO_INDEX}; /* the greatest is inverted */
    LF_ROLLED
    for (uint32_t i = own_rank(); i < count; i += THREADS) {
        extremes[0] = LF_MINIMUM(extremes[0], number_in(self->entries[i]));
        extremes[1] = LF_MINIMUM(extremes[1], ~number_in(self->entries[i]));
    }
    LF_UNROLL
    for (uint32_t side = 0; side < 2; side++) {
        word least =
            lf_group_reduce(LF_WARP_OF(LF_WARP), WORD_MIN, extremes[side], LF_WHOLE, LF_NO_STORAGE);
        if (own_rank() % LF_WARP == 0)
            self->table->extremes[own_rank() / LF_WARP][side] = least;
    }
}

/* Of SPLITTERS candidates, the greatest gives way to the greatest entry that there can be. */
LF_DEVICE void choose_splitters(const team *self, uint32_t count) {
    uint32_t own = own_rank() / SPLITTER_LANES, lane = own_rank() % SPLITTER_LANES, rank = 0;
    entry splitter = self->entries[(2 * own + 1) * count / (2 * SPLITTERS)];
    LF_UNROLL
    for (uint32_t i = 0; i < SPLITTERS / SPLITTER_LANES; i++) {
        uint32_t other = i * SPLITTER_LANES + lane;
        bool less = self->entries[(2 * other + 1) * count / (2 * SPLITTERS)] < splitter;
        rank += LF_COUNT_ONES((uint32_t)(lf_warp_ballot(less, LF_WARP) >> (own_rank() % LF_WARP - lane)) &
                              ((1U << SPLITTER_LANES) - 1));
    }
    if (lane == 0 && rank + 1 < SPLITTERS)
        self->table->bounds[rank + 1] = splitter;
}

LF_DEVICE void measure_intervals(const team *self) {
    team_table *table = self->table;
    uint32_t own = own_rank();
    if (own >= SPLITTERS)
        return;
    word extreme = NO_INDEX;
    LF_UNROLL
    for (uint32_t warp = 0; warp < THREADS / LF_WARP; warp++)
        extreme = LF_MINIMUM(extreme, table->extremes[warp][own > 0]);
    entry start = own > 0 ? table->bounds[own] : entry_of(extreme, 0);
    entry end = own + 1 < SPLITTERS
                    ? table->bounds[own + 1]
                    : entry_of(~extreme, (word)(table->line.end - table->line.begin));
    if (own == 0)
        table->bounds[0] = start;
    table->shifts[own] = (uint8_t)shift_for(end - start, __builtin_ctz(INTERVAL_BINS));
}

LF_DEVICE void count_bins(const team *self, uint32_t count) {
    const entry *bounds = self->table->bounds;
    LF_ROLLED
    for (uint32_t i = own_rank(); i < count; i += THREADS) {
        entry own = self->entries[i];
        uint32_t interval = 0;
        LF_UNROLL
        for (uint32_t step = SPLITTERS / 2; step > 0; step /= 2)
            interval += bounds[interval + step] <= own ? step : 0;
        uint32_t bin = interval * INTERVAL_BINS +
                       (uint32_t)((own - bounds[interval]) >> self->table->shifts[interval]);
        self->bin_of[i] = (uint16_t)bin;
        lf_shared_add(&self->table->bins[bin], 1);
    }
}

/* Each bin's count becomes its start. */
LF_DEVICE void place_bins(const team *self) {
    uint32_t *own = __builtin_assume_aligned(self->table->bins + own_rank() * BINS_EACH, 16);
    uint32_t starts[BINS_EACH];
    LF_COPY_BYTES(starts, own, sizeof starts);
    lf_group_scan_items(TEAM, lf_sum_u32, starts, LF_WHOLE, &self->table->scan, .exclusive = true);
    LF_COPY_BYTES(own, starts, sizeof starts);
}

/* Lists the entries by bin. After a barrier, each bin holds its end. */
LF_DEVICE void list_entries(const team *self, uint32_t count) {
    clear_bins(self);
    find_extremes(self, count);
    choose_splitters(self, count);
    lf_group_barrier(TEAM);
    measure_intervals(self);
    lf_group_barrier(TEAM);
    count_bins(self, count);
    lf_group_barrier(TEAM);
    place_bins(self);
    lf_group_barrier(TEAM);
    LF_ROLLED
    for (uint32_t i = own_rank(); i < count; i += THREADS)
        self->order[lf_shared_add(&self->table->bins[self->bin_of[i]], 1)] = (uint16_t)i;
}

/* Where the bin starts and ends that has this place of the list. */
LF_DEVICE window bin_around(const team *self, uint32_t place) {
    uint32_t bin = self->bin_of[self->order[place]];
    return (window){bin > 0 ? self->table->bins[bin - 1] : 0, self->table->bins[bin]};
}

/* Starts and ends with a barrier. `wanted` is not empty. */
LF_DEVICE void rank_entries(const team *self, uint32_t count, window wanted, receiver *receive,
                            const void *state) {
    bool listed = count > LF_COUNTED_ENTRIES;
    uint32_t first = 0, end = count;
    lf_group_barrier(TEAM);
    if (listed) {
        list_entries(self, count);
        lf_group_barrier(TEAM);
        first = (uint32_t)bin_around(self, (uint32_t)wanted.first).first;
        end = (uint32_t)bin_around(self, (uint32_t)wanted.end - 1).end;
    }
    LF_ROLLED
    for (uint32_t place = first + own_rank(); place < end; place += THREADS) {
        entry own = self->entries[listed ? self->order[place] : place];
        uint32_t rank = 0;
        if (listed) {
            window bin = bin_around(self, place);
            rank = (uint32_t)bin.first;
            LF_ROLLED
            for (uint32_t other = rank; other < bin.end; other++)
                rank += self->entries[self->order[other]] < own;
        } else {
            for (uint32_t other = 0; other < count; other++)
                rank += self->entries[other] < own;
        }
        if (rank >= wanted.first && rank < wanted.end)
            receive(self, state, rank, own);
    }
    lf_group_barrier(TEAM);
}
