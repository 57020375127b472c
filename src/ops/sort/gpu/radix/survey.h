/* The first kernel: one read of the keys, which counts the digits at every position.
 *
 * Each lane has a column of counters to itself where shared memory allows, so no data causes a bank
 * conflict. A word holds the 16-bit counters of two positions, and the host sees that a block's
 * share cannot overflow them. The last block to finish writes the schedule. */
#pragma once

#include "backend/fault.h"
#include "ops/sort/gpu/radix/schedule.h"
#include "ops/sort/gpu/radix/twins.h"

enum {
    SURVEY_EACH = LF_SURVEY_EACH(KEY_BYTES),
    SURVEY_TILE = LF_SURVEY_THREADS * SURVEY_EACH,
};

LF_DEVICE uint32_t either(uint32_t a, uint32_t b) { return a | b; }
#define LF_COMBINE either
#define LF_ITEM uint32_t
#define LF_COMMUTATIVE
#include <lanefold/kernel/combine.h>

typedef LF_STORAGE(LF_SURVEY_SPARE_BYTES) findings_storage;

/* The number of keys to sort. A wrong one is reported, and none is sorted. */
LF_DEVICE int64_t read_count(const lf_radix_arguments *job) {
    const lf_segments *segments = &job->segments;
    if (!segments->offsets)
        return segments->items;
    int64_t count = lf_segments_read(segments->offsets, segments->wide);
    if (count >= 0 && count <= segments->items)
        return count;
    if (lf_block_index() == 0 && lf_thread_index() == 0)
        lf_host_store(job->fault, lf_fault_word(LF_FAULT_COUNT, 0));
    return 0;
}

/* Returns, of a float, whether it is a NaN or -0; and of an integer, the bits unlike its sign. */
LF_DEVICE word count_key(const lf_radix_arguments *job, uint32_t *column, word key, bool floating) {
    const lf_sort_order *order = &job->order;
    word risen = rising(order, key, floating);
    word number =
        floating ? risen ^ (word)order->flip : field_of(whole_field(order), risen) >> order->shift;
    LF_UNROLL
    for (uint32_t position = 0; position < KEY_BYTES; position++) {
        uint32_t digit =
            lf_byte_of((uint32_t)((uint64_t)number >> position / 4 * 32), position % 4);
        lf_shared_add(column + (position / 2 * LF_RADIX + digit) * job->columns,
                      1U << position % 2 * 16);
    }
    if (floating)
        return risen == (word)order->mask || key == SIGN;
    return key ^ -(key >> (KEY_BITS - 1));
}

/* Returns this thread's findings. */
LF_DEVICE uint32_t count_share(const lf_radix_arguments *job, uint32_t *counters, int64_t count,
                               bool floating) {
    const stored_key *keys = (const stored_key *)lf_global(job->keys.input);
    uint32_t thread = lf_thread_index(), *column = counters + (thread & (job->columns - 1));
    int64_t first = lf_block_index() * job->share, end = LF_MINIMUM(first + job->share, count);
    word seen = 0;
    LF_ROLLED
    for (; first < end; first += SURVEY_TILE) {
        uint32_t valid = (uint32_t)LF_MINIMUM(end - first, SURVEY_TILE);
        word held[SURVEY_EACH] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < SURVEY_EACH; i++)
            if (i * LF_SURVEY_THREADS + thread < valid)
                held[i] = (keys + first + thread)[i * LF_SURVEY_THREADS];
        LF_UNROLL
        for (uint32_t i = 0; i < SURVEY_EACH; i++)
            if (i * LF_SURVEY_THREADS + thread < valid)
                seen |= count_key(job, column, held[i], floating);
    }
    uint32_t findings = 0;
    LF_UNROLL
    for (uint32_t position = 0; position < KEY_BYTES; position++)
        findings |= (uint32_t)((uint8_t)(seen >> position * LF_RADIX_BITS) != 0) << position;
    return floating && seen ? FOUND_TIES : findings;
}

LF_DEVICE void add_to_header(const lf_radix_arguments *job, const uint32_t *counters) {
    uint32_t at = lf_thread_index(), low = 0, high = 0;
    static_assert(LF_SURVEY_THREADS >= LF_RADIX_POSITIONS / 2 * LF_RADIX);
    if (at >= lf_survey_words(KEY_BYTES))
        return;
    for (uint32_t i = 0; i < job->columns; i++) {
        uint32_t both = counters[at * job->columns + ((at + i) & (job->columns - 1))];
        low += both & UINT16_MAX;
        high += both >> 16;
    }
    uint32_t position = at / LF_RADIX * 2;
    if (low)
        lf_device_add64(&job->header->counts[position][at % LF_RADIX], low);
    if (high)
        lf_device_add64(&job->header->counts[position + 1][at % LF_RADIX], high);
}

/* In the counters' place. */
typedef struct judgement {
    uint32_t arrivals;
    spread spreads[LF_RADIX_POSITIONS];
    lf_radix_schedule mending;
    twin_table twins;
} judgement;

LF_DEVICE void write_schedule(const lf_radix_arguments *job, judgement *own, int64_t count) {
    spread *spreads = own->spreads;
    uint32_t thread = lf_thread_index(), position = thread / 32;
    uint32_t findings = job->header->findings;
    if (position < KEY_BYTES) {
        spread found = scan_counts(job, position, count);
        if (thread % 32 == 0)
            spreads[position] = found;
    }
    lf_block_barrier();
    bool may_mend = MENDS;
    if (MENDS && count >= LF_RADIX_SAMPLED) {
        if (thread == 0)
            own->mending = choose_steps(job, spreads, count, findings, true);
        lf_block_barrier();
        may_mend =
            own->mending.slack && !has_twins(job, &own->twins, own->mending.first.positions, count);
    }
    if (thread != 0)
        return;
    job->header->arrivals = job->header->findings = 0;
    job->control->schedule = choose_steps(job, spreads, count, findings, may_mend);
    job->control->tickets = 0;
    job->control->progress = 0;
    job->control->abandoned = 0;
}

LF_KERNEL(radix_survey, LF_SURVEY_THREADS, lf_radix_arguments) {
    const lf_radix_arguments *job = &arguments;
    uint32_t *counters = lf_shared_memory(), thread = lf_thread_index();
    uint32_t words = lf_survey_words(KEY_BYTES) * job->columns;
    clear_chunks(counters, words * sizeof *counters, thread, LF_SURVEY_THREADS);
    lf_block_barrier();
    lf_await_earlier_kernels();
    if (lf_is_sorted_already(job))
        return;

    int64_t count = read_count(job);
    clear_chunks(job->counts, job->board_bytes, lf_block_index() * LF_SURVEY_THREADS + thread,
                 lf_block_count(0) * LF_SURVEY_THREADS);
    uint32_t findings = job->order.floating ? count_share(job, counters, count, true)
                                            : count_share(job, counters, count, false);
    findings = lf_group_reduce(LF_SLICED(LF_SURVEY_THREADS), either, findings, LF_WHOLE,
                               (findings_storage *)(counters + words));
    if (thread == 0)
        lf_device_or(&job->header->findings, findings);
    lf_block_barrier();
    add_to_header(job, counters);
    lf_block_barrier();

    if (thread == 0)
        counters[0] = lf_device_arrive(&job->header->arrivals);
    lf_block_barrier();
    if (counters[0] == lf_block_count(0) - 1)
        write_schedule(job, (judgement *)counters, count);
}
