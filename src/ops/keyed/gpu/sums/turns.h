/* The tiles that end in a warp's sheet, and the teams that take them. See sheet.h. */
#pragma once

#include "ops/keyed/gpu/sums/sheet.h"

/* Some staged items. */
typedef struct part {
    int32_t start, length;
    int32_t run; /* among the sheet's */
} part;

/* Where the first run's tile starts that holds the place `at`. */
LF_DEVICE int32_t tile_start(const sheet *self, int32_t at) {
    return at - ((at - self->begin) & (LF_SHEET - 1));
}

/* Of the first run: the tile that ends in the sheet and is not its last, and the last if that is
 * not also its first. One that is not here has no length. */
LF_DEVICE part inner_tile(const sheet *self) {
    int32_t start = tile_start(self, 0);
    return (part){start, self->runs == 0 || self->ends[1] > start + LF_SHEET ? LF_SHEET : 0};
}

LF_DEVICE part last_tile(const sheet *self) {
    int32_t end = self->runs > 0 ? self->ends[1] : 1, start = tile_start(self, end - 1);
    return (part){start, self->runs > 0 && start != self->begin ? end - start : 0};
}

LF_DEVICE post post_of(const sheet *self, part tile) {
    return (post){self->board,
                  (uint32_t)(self->first + self->begin) / LF_SHEET,
                  (uint32_t)(tile.start - self->begin) / LF_SHEET,
                  true,
                  true,
                  LF_WARP};
}

/* A lane's run from `first` on, if it is one tile. */
LF_DEVICE part run_at(const sheet *self, int32_t first) {
    int32_t run = first + (int32_t)sheet_lane();
    if (run >= self->runs)
        return (part){};
    int32_t start = run == 0 ? self->begin : self->ends[run], length = self->ends[run + 1] - start;
    return length > LF_SHEET ? (part){} : (part){start, length, run};
}

/* A warp's way through its lanes' runs. Each turn takes some of the longest that are left. */
typedef struct turns {
    part own;        /* has no length once it is taken */
    uint32_t levels; /* a team has 2^this lanes in this turn; more than a warp for a whole tile */
    part team;
} turns;

LF_DEVICE bool next_turn(const sheet *self, int32_t slots, turns *all) {
    uint32_t levels = 0;
    if (!lf_warp_any(all->own.length > 0, LF_WARP))
        return false;
    LF_ROLLED
    while (levels <= WARP_LEVELS && lf_warp_any(all->own.length > slots << levels, LF_WARP))
        levels++;
    all->levels = levels;
    all->team = all->own;
    if (levels == 0) {
        all->own.length = 0;
        return true;
    }
    levels = LF_MINIMUM(levels, WARP_LEVELS);
    /* Runs that half the team could take fill up a turn that has several teams. */
    bool wanted = all->own.length > (levels < WARP_LEVELS ? slots / 4 : slots / 2) << all->levels;
    uint32_t lanes = (uint32_t)lf_warp_ballot(wanted, LF_WARP), team = sheet_lane() >> levels;
    uint32_t rank = (uint32_t)__builtin_popcount(lanes & ((1U << sheet_lane()) - 1));
    lf_warp_barrier(LF_WARP);
    if (wanted)
        self->picks[rank] = (uint8_t)sheet_lane();
    lf_warp_barrier(LF_WARP);
    bool real = team < (uint32_t)__builtin_popcount(lanes);
    lf_warp_shuffle(&all->team, sizeof all->team, real ? self->picks[team] : 0, LF_WARP);
    all->team.length = real ? all->team.length : 0;
    if (wanted && rank < LF_WARP >> levels)
        all->own.length = 0;
    return true;
}
