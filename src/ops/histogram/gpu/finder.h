/* Finds the bins of a thread's words, by arithmetic or by a table that the block builds in shared
 * memory. Each step is taken for all the words together, so their loads overlap. */
#pragma once

#include "ops/histogram/gpu/walk.h"
#include "ops/histogram/table.h"

/* A guide's entry has a cell's first bin in its low half, and its thresholds in its high one. */
typedef struct finder {
    table table;
    grid cells;
    const word *thresholds;
    const uint32_t *guide;
} finder;

/* Writes a table's `last`, and then every 2^coarseness-th threshold of the task's bins. It is
 * shared among `threads` threads. */
LF_DEVICE table write_table(const lf_histogram_arguments *job, const task *work,
                            uint32_t coarseness, word *memory, uint32_t rank, uint32_t threads) {
    const lf_binning *binning = &job->binning;
    const lf_bin_rule *rule = rule_of(job, work->first_channel);
    int64_t channel = work->first_channel;
    uint32_t first = work->first_bin, end = first + work->bins;
    __int128 lowest = threshold_at(binning, rule, channel, first);
    __int128 beyond = threshold_at(binning, rule, channel, end);
    LF_ROLLED
    for (uint32_t entry = rank; entry << coarseness < work->bins; entry += threads) {
        uint32_t bin = first + (entry << coarseness);
        __int128 own = threshold_at(binning, rule, channel, bin);
        __int128 next = threshold_at(binning, rule, channel, LF_MINIMUM(bin + (1 << coarseness), end));
        memory[1 + entry] = (word)(own - lowest);
        if (next >= beyond && (own < beyond || entry == 0))
            memory[0] = entry;
    }
    return table_between(lowest, beyond);
}

/* The last threshold that lies before a cell, or 0. */
LF_DEVICE uint32_t start_of_cell(const finder *self, uint32_t cell) {
    uint32_t bin = 0;
    LF_ROLLED
    for (uint32_t step = 1U << lf_log2_up(self->table.last + 1) >> 1; step; step >>= 1) {
        uint32_t next = LF_MINIMUM(bin + step, self->table.last);
        bool before = cell_of_threshold(&self->cells, &self->table, self->thresholds[next]) < cell;
        bin = before ? next : bin;
    }
    return bin;
}

/* It ends with a barrier. Edges that are out of order give wrong bins, but none out of range. */
LF_DEVICE finder build_finder(const lf_histogram_arguments *job, const task *work) {
    word *memory = (word *)((uint32_t *)lf_shared_memory() + job->counters.words);
    uint16_t *halves = (uint16_t *)(memory + 1 + job->entries);
    uint32_t thread = lf_thread_index();
    finder self = {.thresholds = memory + 1, .guide = (const uint32_t *)halves};
    self.table = write_table(job, work, job->coarseness, memory, thread, THREADS);
    lf_block_barrier();
    self.table.last = (uint32_t)memory[0];
    self.cells = grid_for(&self.table, self.thresholds, job->cells, job->binning.floating);
    LF_ROLLED
    for (uint32_t cell = thread; cell <= job->cells; cell += THREADS)
        halves[2 * cell] = (uint16_t)start_of_cell(&self, cell);
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t cell = thread; cell < job->cells; cell += THREADS)
        halves[2 * cell + 1] = halves[2 * cell + 2] - halves[2 * cell];
    lf_block_barrier();
    return self;
}

/* Searches the `reach` thresholds that follow each bin. */
LF_DEVICE void search(const word *thresholds, uint32_t last, uint32_t reach,
                      const word distances[EACH], uint32_t bins[EACH]) {
    LF_ROLLED
    for (uint32_t step = 1U << lf_log2_up(reach + 1) >> 1; step; step >>= 1) {
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            bins[i] = advance(thresholds, last, bins[i], step, distances[i]);
    }
}

/* The bins count from the slice's first. `coarse` is a constant. */
LF_DEVICE void look_up_bins(const lf_histogram_arguments *job, const finder *self, bool coarse,
                            word samples[EACH], uint32_t bins[EACH]) {
    bool by_value = self->cells.scale > 0;
    if (by_value) {
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            bins[i] = cell_by_value(&self->cells, samples[i]);
    }
    word flips = job->binning.floating ? ~(word)0 : 0;
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        samples[i] = (samples[i] ^ ((samples[i] ^ key_of(samples[i], true)) & flips)) -
                     self->table.lowest;
    if (!by_value) {
        LF_KEEP_BRANCH(1);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            bins[i] = cell_by_key(&self->cells, samples[i]);
    }
    uint32_t reach = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++) {
        reach |= self->guide[bins[i]];
        bins[i] = self->guide[bins[i]] & UINT16_MAX;
    }
    search(self->thresholds, self->table.last, reach >> 16, samples, bins);
    if (coarse) {
        const word *fine = job->thresholds;
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            bins[i] <<= job->coarseness;
        search(fine + 1, (uint32_t)fine[0], (1U << job->coarseness) - 1, samples, bins);
    }
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        bins[i] = samples[i] <= self->table.span ? bins[i] : NO_BIN;
}

LF_DEVICE void compute_all(lf_bin_method method, const lf_bin_rule *rule, uint32_t bin_count,
                           const word samples[EACH], uint32_t bins[EACH]) {
    LF_KEEP_BRANCH(method);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        bins[i] = computed_bin(method, rule, bin_count, samples[i]);
}

LF_DEVICE void compute_bins(const lf_binning *binning, const lf_bin_rule *rule,
                            const word samples[EACH], uint32_t bins[EACH]) {
    if (binning->method == LF_BINS_SHIFTED)
        compute_all(LF_BINS_SHIFTED, rule, binning->bins, samples, bins);
    else if (binning->method == LF_BINS_INTEGERS)
        compute_all(LF_BINS_INTEGERS, rule, binning->bins, samples, bins);
    else if (binning->method == LF_BINS_FLOATS)
        compute_all(LF_BINS_FLOATS, rule, binning->bins, samples, bins);
    else
        compute_all(LF_BINS_ROUGH_FLOATS, rule, binning->bins, samples, bins);
}

/* Leaves out all but the first `count`. */
LF_DEVICE void keep_first(uint32_t count, uint32_t bins[EACH]) {
    if (count == EACH)
        return;
    LF_KEEP_BRANCH(2);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        bins[i] = i < count ? bins[i] : NO_BIN;
}
