/* Run-length decode. A block goes through the tiles of its share (see shares.h). It loads each
 * tile's runs, a few neighbours to a thread, and cuts their lengths to that share. */
#pragma once

#include "ops/sequence/gpu/shares.h"

/* The part of a tile that a block writes. */
typedef struct tile_part {
    int64_t first_run, runs;
    int64_t skipped, first; /* items of the tile before the part, and of the output */
    uint32_t items;
    bool whole;
} tile_part;

/* Moves on to the share's next tile that has items in it. */
LF_DEVICE bool next_part(const lf_decode_job *job, share *self, const share_storage *shared,
                         tile_part *part) {
    LF_ROLLED
    while (self->tile < self->tiles && self->before < self->items) {
        int64_t start = self->before + (self->tile + 1) * job->tile_cost;
        if (start >= self->end)
            break;
        int64_t sum = (int64_t)sum_of_tile(job, shared, self->tile);
        int64_t skipped = LF_MAXIMUM(self->first - start, 0);
        int64_t items =
            LF_MINIMUM(LF_MINIMUM(sum, self->end - start), self->items - self->before) - skipped;
        int64_t first_run = self->tile++ * LF_TILE_RUNS;
        *part = (tile_part){first_run,       self->runs - first_run,
                            skipped,         self->before + skipped,
                            (uint32_t)items, items == sum};
        self->before += sum;
        if (items > 0)
            return true;
    }
    return false;
}

/* Fills a thread's blocked items of `size` bytes, a constant, from a tile's line. */
LF_DEVICE void load_blocked(void *items, uint32_t size, lf_line line, const tile_part *part) {
    const char *first = line.data + part->first_run * line.stride;
    uint32_t own = lf_thread_index() * LF_RUNS_EACH, width = LF_MINIMUM(size * LF_RUNS_EACH, 16);
    LF_FORGET(own); /* or every item's offset would be kept in registers from tile to tile */
    if (line.stride == size && part->runs >= LF_TILE_RUNS && (uintptr_t)first % width == 0)
        return lf_move_bytes(false, (char *)first + own * size, items, size * LF_RUNS_EACH, width);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUNS_EACH; i++)
        lf_store_bits((char *)items + i * size, size,
                      own + i < part->runs ? lf_load_bits(first + (own + i) * line.stride, size)
                                           : 0);
}

LF_DEVICE void load_lengths(const lf_decode_plan *plan, const tile_part *part,
                            uint32_t lengths[LF_RUNS_EACH], share_storage *shared) {
    uint64_t wide[LF_RUNS_EACH];
    if (plan->wide)
        load_blocked(wide, 8, plan->lengths, part);
    else
        load_blocked(lengths, 4, plan->lengths, part);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUNS_EACH; i++) {
        wide[i] = plan->wide ? wide[i] : lengths[i];
        lengths[i] = (uint32_t)wide[i];
    }
    if (part->whole)
        return;
    lf_run_tally sum = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUNS_EACH; i++)
        sum += wide[i] = LF_MINIMUM(wide[i], LF_TOTAL_LIMIT);
    sum = lf_group_scan(LF_SLICED(BLOCK), lf_add_tallies, LF_MINIMUM(sum, LF_TOTAL_LIMIT), LF_WHOLE,
                        &shared->scan, .exclusive = true);
    int64_t reached = (int64_t)sum - part->skipped;
    uint32_t start = (uint32_t)LF_MINIMUM(LF_MAXIMUM(reached, 0), part->items);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUNS_EACH; i++) {
        reached += (int64_t)wide[i];
        lengths[i] = (uint32_t)LF_MINIMUM(LF_MAXIMUM(reached, 0), part->items) - start;
        start += lengths[i];
    }
}

/* Brings the tile after this one into the device-wide cache. */
LF_DEVICE void prefetch_runs(lf_line line, const tile_part *part) {
    int64_t run = LF_TILE_RUNS + lf_thread_index() * LF_RUNS_EACH;
    if (run < part->runs)
        lf_prefetch(line.data + (part->first_run + run) * line.stride);
}
