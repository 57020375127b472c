/* What every counting kernel does first and last.
 *
 * Blocks add their counters to the counts, which must have been cleared. So that a small histogram
 * takes one launch, a warp of the block that starts first does that, while the other warps count.
 */
#pragma once

#include "backend/fault.h"
#include "ops/histogram/gpu/walk.h"

#include <lanefold/kernel/deadline.h>

/* The length of a row, or -1 if the count is wrong. */
LF_DEVICE int64_t read_length(const lf_histogram_arguments *job) {
    if (!job->count.offsets)
        return job->walk.length;
    int64_t count = lf_segments_read(job->count.offsets, job->count.wide);
    if (count >= 0 && count <= job->count.items)
        return count;
    if (lf_block_index() == 0 && lf_thread_index() == 0)
        lf_host_store(job->fault, lf_fault_word(LF_FAULT_COUNT, 0));
    return -1;
}

/* These two are shared among `threads` threads. */
LF_DEVICE void clear_counts(const lf_histogram_arguments *job, uint64_t rank, uint64_t threads) {
    const lf_counts *counts = &job->counts;
    uint64_t bins = job->binning.bins, all = (uint64_t)job->channels * bins;
    if (counts->stride == counts->size &&
        (job->channels == 1 || (uint64_t)counts->channel_stride == bins * counts->size)) {
        uint32_t size = counts->size == 8 ? 8 : 4;
        LF_ROLLED
        for (uint64_t at = rank * size; at < all * size; at += threads * size)
            lf_store_bits(counts->data + at, size, 0);
        return;
    }
    LF_ROLLED
    for (uint64_t at = rank; at < all; at += threads)
        lf_store_bits(lf_count_at(counts, (int64_t)(at / bins), (int64_t)(at % bins)),
                      counts->size == 8 ? 8 : 4, 0);
}

LF_DEVICE void check_edges(const lf_histogram_arguments *job, uint64_t rank, uint64_t threads) {
    const lf_edges *edges = &job->binning.edges;
    uint64_t rows = !edges->data ? 0 : edges->channel_stride ? (uint64_t)job->channels : 1;
    uint32_t bins = job->binning.bins;
    LF_ROLLED
    for (uint64_t at = rank; at < rows * bins; at += threads) {
        uint64_t channel = rows > 1 ? at / bins : 0;
        int64_t bin = (int64_t)(at - channel * bins);
        if (!lf_edges_rise(edges, (int64_t)channel, bin))
            return lf_host_store(job->fault, lf_fault_word(LF_FAULT_EDGES, bin));
    }
}

/* Clears the counters, and returns what read_length does. A barrier must follow. */
LF_DEVICE int64_t begin(const lf_histogram_arguments *job) {
    uint32_t thread = lf_thread_index();
    LF_ROLLED
    for (uint32_t at = thread; at < job->counters.bytes / LF_VECTOR_SIZE; at += THREADS)
        ((vector *)lf_shared_memory())[at] = (vector){};
    lf_await_earlier_kernels();
    int64_t length = read_length(job);
    if (length >= 0 && !job->prepared)
        check_edges(job, (uint64_t)lf_block_index() * THREADS + thread,
                    (uint64_t)lf_block_count(0) * THREADS);
    return length;
}

/* After the next barrier, the counts are ready for add_to_count. */
LF_DEVICE void await_counts(const lf_histogram_arguments *job) {
    /* The last warp is the likeliest to have no samples. */
    if (job->clearing != LF_CLEARED_BY_FIRST || lf_thread_index() < THREADS - LF_WAVE_SIZE)
        return;
    lf_histogram_header *header = job->header;
    uint32_t lane = lf_lane_index();
    bool first = lf_warp_any(lane == 0 && lf_device_add(&header->tickets, 1) == 0, LF_WAVE_SIZE);
    if (first)
        clear_counts(job, lane, LF_WAVE_SIZE);
    lf_warp_barrier(LF_WAVE_SIZE);
    if (lane != 0)
        return;
    if (first)
        lf_device_release(&header->cleared, 1);
    uint64_t deadline = 0;
    for (uint32_t tries = 1; !lf_device_acquire(&header->cleared); tries++) {
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, LF_DEADLINE_SECONDS))
            return lf_host_store(job->fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
    }
}

/* Follows that barrier. */
LF_DEVICE void leave(const lf_histogram_arguments *job) {
    if (job->clearing == LF_CLEARED_BY_FIRST && lf_thread_index() == THREADS - 1 &&
        lf_device_add(&job->header->arrivals, 1) == lf_block_count(0) - 1)
        *job->header = (lf_histogram_header){};
}

LF_DEVICE char *column_of(const lf_counter_layout *layout, const seat *own) {
    return (char *)lf_shared_memory() + own->channel * layout->channel_step +
           (own->rank & (layout->columns - 1)) * layout->column_step;
}

LF_DEVICE void add_to_count(const lf_counts *counts, int64_t channel, uint32_t bin,
                            uint32_t amount) {
    char *count = lf_count_at(counts, channel, bin);
    if (counts->size == 8)
        lf_device_add64((uint64_t *)count, amount);
    else
        lf_device_add32((uint32_t *)count, amount);
}

/* Neighbouring bins start at different columns, and so in different banks. */
LF_DEVICE uint32_t sum_copies(const lf_counter_layout *layout, const char *counters,
                              uint32_t channel, uint32_t bin) {
    const char *copies = counters + bin * layout->pitch + channel * layout->channel_step;
    uint32_t sum = 0;
#pragma clang loop unroll_count(4)
    for (uint32_t i = 0; i < layout->columns; i++)
        sum +=
            *(const uint32_t *)(copies + ((bin + i) & (layout->columns - 1)) * layout->column_step);
    return sum;
}

LF_DEVICE void write_counts(const lf_histogram_arguments *job, const task *work,
                            const lf_counter_layout *layout, const char *counters) {
    LF_ROLLED
    for (uint32_t at = lf_thread_index(); at < work->channels * work->bins; at += THREADS) {
        uint32_t member = work->channels > 1 ? at / work->bins : 0, bin = at - member * work->bins;
        uint32_t sum = sum_copies(layout, counters, member, bin);
        int64_t channel = work->first_channel + member;
        if (job->clearing == LF_NOT_CLEARED)
            lf_store_bits(lf_count_at(&job->counts, channel, work->first_bin + bin),
                          job->counts.size == 8 ? 8 : 4, sum);
        else if (sum)
            add_to_count(&job->counts, channel, work->first_bin + bin, sum);
    }
}
