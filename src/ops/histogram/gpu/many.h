/* More bins than shared memory holds: samples are added to the counts themselves.
 *
 * Additions to one count take turns, so a block keeps its frequent bins in shared memory. At each
 * turn every thread nominates a few of its bins for the slots that they hash to, and whichever is
 * written last holds a slot. A frequent bin is nominated often, so it nearly always wins one. The
 * hash changes with the turn, so no two bins collide for long. */
#pragma once

#include "ops/histogram/gpu/finder.h"
#include "ops/histogram/gpu/frame.h"

enum { SLOTS = 1 << LF_HISTOGRAM_SLOT_LEVELS };

typedef struct slots {
    uint32_t counters[SLOTS], bins[SLOTS];
} slots;

LF_DEVICE uint32_t slot_of(uint32_t bin, uint32_t multiplier) {
    return bin * multiplier >> (32 - LF_HISTOGRAM_SLOT_LEVELS);
}

LF_DEVICE void count_turn(const lf_histogram_arguments *job, int64_t channel, uint32_t multiplier,
                          const uint32_t bins[EACH]) {
    slots *held = lf_shared_memory();
    lf_block_barrier();
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i += EACH / LF_HISTOGRAM_NOMINEES)
        if (bins[i] != NO_BIN)
            held->bins[slot_of(bins[i], multiplier)] = bins[i];
    lf_block_barrier();
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++) {
        uint32_t slot = slot_of(bins[i], multiplier);
        if (held->bins[slot] == bins[i])
            lf_shared_add(&held->counters[slot], 1);
        else if (bins[i] != NO_BIN)
            add_to_count(&job->counts, channel, bins[i], 1);
    }
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t slot = lf_thread_index(); slot < SLOTS; slot += THREADS)
        if (held->counters[slot]) {
            add_to_count(&job->counts, channel, held->bins[slot], held->counters[slot]);
            held->counters[slot] = 0;
        }
}

LF_KERNEL(histogram_many, THREADS, lf_histogram_arguments) {
    const lf_histogram_arguments *job = &arguments;
    task work = task_of(job, begin(job));
    if (work.length < 0)
        return;
    bool tabled = job->binning.method == LF_BINS_TABLE;
    finder found = {};
    if (tabled)
        found = build_finder(job, &work);
    if (found.table.empty)
        return;
    seat own = seat_of(job, &work);
    FOR_EACH_TURN(turn, job, &work) {
        word samples[EACH];
        uint32_t bins[EACH], count = load_words(job, &work, &own, turn, samples);
        if (tabled)
            look_up_bins(job, &found, true, samples, bins);
        else
            compute_bins(&job->binning, rule_of(job, work.first_channel), samples, bins);
        keep_first(count, bins);
        count_turn(job, work.first_channel, (2 * (uint32_t)turn + 1) * 0x9E3779B1, bins);
    }
}
