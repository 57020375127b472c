/* Finds the bins of a thread's words, by arithmetic or by a table that the block builds in shared
 * memory. Each step is taken for all the words together, so their loads overlap. */
#pragma once

#include "ops/histogram/gpu/walk.h"
#include "ops/histogram/table.h"

/* The halves of a guide's word are the last entries before a cell and after it. */
typedef struct finder {
    grid cells;
    uint32_t last;
} finder;

LF_DEVICE word *shared_table(const lf_histogram_arguments *job) {
    return (word *)((char *)lf_shared_memory() + job->counters.bytes);
}

/* Writes every 2^coarseness-th entry of a table of the task's bins, and in place of entry 0 the
 * last that a key reaches. It is shared among `threads` threads. */
LF_DEVICE void write_table(const lf_histogram_arguments *job, const task *work, uint32_t coarseness,
                           word *table, uint32_t rank, uint32_t threads) {
    uint32_t end = (work->bins + 1) >> coarseness;
    LF_ROLLED
    for (uint32_t own = rank + 1; own <= end; own += threads) {
        /* An entry that no key reaches looks at the one before it. */
        uint32_t entry = own;
        LF_ROLLED
        for (; entry > 0 && entry + 1 >= own; entry--) {
            __int128 threshold =
                threshold_at(&job->binning, rule_of(job, work->first_channel), work->first_channel,
                             work->first_bin + (entry << coarseness) - 1);
            if (entry == own)
                table[own] = (word)threshold;
            if (threshold < KEYS)
                break;
        }
        if (entry + 1 == own || entry == end)
            table[0] = entry;
    }
}

/* A few threads take each entry, and write it to the cells up to the next one's. */
LF_DEVICE void write_guide(const lf_histogram_arguments *job, const finder *self) {
    const word *table = shared_table(job);
    uint16_t *halves = (uint16_t *)(table + job->entries);
    uint32_t levels = (uint32_t)lf_log2_up(THREADS / 2 / job->entries + 1);
    LF_ROLLED
    for (uint32_t at = lf_thread_index(); at >> levels <= self->last; at += THREADS) {
        uint32_t entry = at >> levels, cells = job->cells;
        uint32_t from = entry ? cell_of_threshold(&self->cells, table[entry]) + 1 : 0;
        uint32_t to =
            entry < self->last ? cell_of_threshold(&self->cells, table[entry + 1]) : cells;
        LF_ROLLED
        for (uint32_t cell = from + at - (entry << levels); cell <= to; cell += 1U << levels) {
            if (cell < cells)
                halves[2 * cell] = (uint16_t)entry;
            if (cell > 0)
                halves[2 * cell - 1] = (uint16_t)entry;
        }
    }
}

/* The even edges of 32-bit floats, where few enough. An estimate gives the nearest, and a
 * comparison with that the bin. The last edge is the float after the range, and one more serves all
 * outside. */
LF_DEVICE void write_nearest(const lf_histogram_arguments *job) {
    const lf_bin_rule *rule = job->rules;
    LF_ROLLED
    for (uint32_t index = lf_thread_index(); index < job->entries; index += THREADS) {
        bool passing = index >= job->binning.bins;
        double edge =
            lf_round_edge(job->binning.type, passing ? rule->high : index * rule->step + rule->low);
        shared_table(job)[index] = unfolded((word)float_threshold(edge, passing));
    }
}

LF_DEVICE void look_up_nearest(const lf_histogram_arguments *job, const word samples[EACH],
                               uint32_t bins[EACH]) {
    static constexpr float rounder = 0x1.8p23F;
    float low = (float)job->rules->low, scale = (float)job->rules->scale;
    LF_KEEP_BRANCH(LF_BINS_NEAREST);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++) {
        float value = lf_f32_from_bits((uint32_t)samples[i]);
        uint32_t nearest =
            lf_f32_bits(__builtin_fmaf(value - low, scale, rounder)) - lf_f32_bits(rounder);
        nearest = LF_MINIMUM(nearest, job->entries - 1);
        bins[i] = nearest - (value < real_of(shared_table(job)[nearest]));
    }
}

/* A barrier must follow. Edges that are out of order give wrong bins, but none out of range. */
LF_DEVICE finder build_finder(const lf_histogram_arguments *job, const task *work) {
    finder self = {};
    if (WORD_BITS == 32 && job->binning.method == LF_BINS_NEAREST)
        write_nearest(job);
    if (job->binning.method != LF_BINS_TABLE)
        return self;
    word *table = shared_table(job);
    write_table(job, work, job->coarseness, table, lf_thread_index(), THREADS);
    lf_block_barrier();
    self.last = (uint32_t)table[0];
    self.cells = grid_for(table, self.last, job->cells, job->binning.floating);
    write_guide(job, &self);
    return self;
}

/* Searches the `reach` entries that follow each. */
LF_DEVICE void search(const word *table, uint32_t last, uint32_t reach, const word keys[EACH],
                      uint32_t entries[EACH]) {
    LF_ROLLED
    for (uint32_t step = first_step(reach); step; step >>= 1) {
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            entries[i] = advance(table, last, entries[i], step, keys[i]);
    }
}

/* `coarse` is a constant. */
LF_DEVICE void look_up(const lf_histogram_arguments *job, const finder *self, bool coarse,
                       word samples[EACH], uint32_t entries[EACH]) {
    const word *table = shared_table(job);
    const uint32_t *guide = (const uint32_t *)(table + job->entries);
    bool by_value = self->cells.scale > 0;
    if (by_value) {
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            entries[i] = cell_by_value(&self->cells, samples[i]);
    }
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        samples[i] = key_of(&job->binning, samples[i]);
    if (!by_value) {
        LF_KEEP_BRANCH(1);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            entries[i] = cell_by_key(&self->cells, samples[i]);
    }
    uint32_t reach = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++) {
        uint32_t both = guide[entries[i]];
        reach |= both - (both << 16);
        entries[i] = both & UINT16_MAX;
    }
    search(table, self->last, reach >> 16, samples, entries);
    if (!coarse)
        return;
    const word *fine = job->table;
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        entries[i] <<= job->coarseness;
    search(fine, (uint32_t)fine[0], (1U << job->coarseness) - 1, samples, entries);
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
    else if (binning->method == LF_BINS_SCALED)
        compute_all(LF_BINS_SCALED, rule, binning->bins, samples, bins);
    else if (binning->method == LF_BINS_INTEGERS)
        compute_all(LF_BINS_INTEGERS, rule, binning->bins, samples, bins);
    else if (binning->method == LF_BINS_FLOATS)
        compute_all(LF_BINS_FLOATS, rule, binning->bins, samples, bins);
    else
        compute_all(LF_BINS_ROUGH_FLOATS, rule, binning->bins, samples, bins);
}

/* Gives the bins of `count` samples, counted from the task's first; and the number of its bins for
 * a sample that it leaves out. `coarse` is a constant. */
LF_DEVICE void find_bins(const lf_histogram_arguments *job, const task *work, const seat *own,
                         const finder *self, bool coarse, uint32_t count, word samples[EACH],
                         uint32_t bins[EACH]) {
    bool tabled = job->binning.method == LF_BINS_TABLE;
    widen(job->binning.type, samples);
    if (tabled)
        look_up(job, self, coarse, samples, bins);
    else if (WORD_BITS == 32 && !coarse && job->binning.method == LF_BINS_NEAREST)
        look_up_nearest(job, samples, bins);
    else
        compute_bins(&job->binning, rule_of(job, work->first_channel + own->channel), samples,
                     bins);
    if (count < EACH) {
        LF_KEEP_BRANCH(2);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            bins[i] = i < count ? bins[i] : NO_BIN;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        bins[i] = LF_MINIMUM(bins[i] - (tabled ? 1 : work->first_bin), work->bins);
}
