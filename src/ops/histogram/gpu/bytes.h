/* Samples of one byte. A block counts their 256 codes in columns, as few.h counts bins, and finds
 * the bins of those at the end.
 *
 * Interleaved pixels are read in vectors too. A team's width is a multiple of a pixel's bytes, so
 * each of a thread's 16 places keeps one channel through a piece:
 *
 *     thread 0           thread 1           thread 2           thread 0
 *     rgbrgbrgbrgbrgbr   gbrgbrgbrgbrgbrg   brgbrgbrgbrgbrgb   rgbrgbrgbrgbrgbr
 */
#pragma once

#include "ops/histogram/gpu/frame.h"
#include "ops/histogram/table.h"

LF_DEVICE void count_piece(const lf_histogram_arguments *job, const piece *from, char *column) {
    uint32_t period = job->walk.period, pitch = job->counters.pitch;
    uint32_t step = period ? job->counters.channel_step : 0;
    uint32_t offset = period ? from->phase % period * step : 0;
    if (!from->vectors) {
        word codes[EACH];
        load_singly(from, 1, codes);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            if (i < from->count)
                lf_shared_add((uint32_t *)(column + offset + codes[i] * pitch), 1);
        return;
    }
    vector vectors[LF_HISTOGRAM_VECTORS(1)];
    char *columns[LF_VECTOR_SIZE];
    load_vectors(from, 1, vectors);
    LF_UNROLL
    for (uint32_t place = 0; place < LF_VECTOR_SIZE; place++) {
        columns[place] = column + offset;
        offset = LF_MINIMUM(offset + step, offset + step - period * step);
    }
    LF_UNROLL
    for (uint32_t i = 0; i < LF_HISTOGRAM_VECTORS(1); i++) {
        if (i >= from->count)
            continue;
        LF_UNROLL
        for (uint32_t place = 0; place < LF_VECTOR_SIZE; place++)
            lf_shared_add(
                (uint32_t *)(columns[place] + lf_byte_of(vectors[i][place / 4], place % 4) * pitch),
                1);
    }
}

LF_DEVICE uint32_t bin_of_byte(const lf_histogram_arguments *job, int64_t channel, uint32_t code) {
    const lf_binning *binning = &job->binning;
    word sample = widened(binning->type, code);
    return binning->method == LF_BINS_TABLE
               ? search_edges(binning, rule_of(job, channel), channel, sample)
               : computed_bin(binning->method, rule_of(job, channel), binning->bins, sample);
}

/* Where bins are no more than codes, they are summed in the last of the counters first. */
LF_DEVICE void write_codes(const lf_histogram_arguments *job, const task *work) {
    char *counters = lf_shared_memory(), *sums = counters + LF_BYTE_CODES * job->counters.pitch;
    bool summed = work->bins <= LF_BYTE_CODES;
    LF_ROLLED
    for (uint32_t at = lf_thread_index(); at < work->channels * LF_BYTE_CODES; at += THREADS) {
        uint32_t member = at / LF_BYTE_CODES, code = at % LF_BYTE_CODES;
        uint32_t sum = sum_copies(&job->counters, counters, member, code);
        int64_t channel = work->first_channel + member;
        uint32_t bin = sum ? bin_of_byte(job, channel, code) : NO_BIN;
        if (bin != NO_BIN && summed)
            lf_shared_add((uint32_t *)sums + member * work->bins + bin, sum);
        else if (bin != NO_BIN)
            add_to_count(&job->counts, channel, bin, sum);
    }
    lf_block_barrier();
    if (summed)
        write_counts(job, work, &(lf_counter_layout){4, 4 * work->bins, .columns = 1}, sums);
}

LF_KERNEL(histogram_bytes, THREADS, lf_histogram_arguments) {
    const lf_histogram_arguments *job = &arguments;
    task work = task_of(job, begin(job));
    if (work.length < 0)
        return;
    lf_block_barrier();
    await_counts(job);

    seat own = seat_of(job, &work);
    char *column = column_of(&job->counters, &own);
    LF_ROLLED
    for (int64_t turn = first_turn(job, &work); own.samples && turn < job->walk.end_piece;
         turn = next_turn(job, turn)) {
        piece from = piece_at(&job->walk, &work, &own, turn, 1);
        if (from.count)
            count_piece(job, &from, column);
    }
    lf_block_barrier();
    leave(job);
    write_codes(job, &work);
}
