/* The kernel between the two splits, with a block for each high digit. It cuts the digit's keys,
 * which lie in a run in each tile, into equal pieces, and notes the band of tiles where each
 * starts. All digits have as many pieces, so those of one number read neighbouring runs. But few
 * keys have long runs, and whole pieces. */
#pragma once

#include "core/arithmetic.h"
#include "ops/sort/gpu/buckets/cells.h"

typedef LF_STORAGE(LF_SCAN_BYTES(LF_SLICED(LF_SPLIT_DIGITS), uint64_t)) cut_storage[3];

enum { BANDS_EACH = 4 };

LF_KERNEL(bucket_cut, LF_SPLIT_DIGITS, lf_bucket_arguments) {
    const lf_bucket_arguments *job = &arguments;
    LF_SHARED(cut_storage, storage);
    lf_await_earlier_kernels();
    lf_bucket_control *control = job->control;
    uint32_t digit = lf_block_index(), thread = lf_thread_index();
    if (was_given_up(job) || digit >= control->digits)
        return;
    uint32_t total = job->totals[thread], count = job->totals[digit];
    uint32_t bands = LF_DIVIDE_UP(control->count, LF_BAND_TILES * LF_PIECE);
    uint32_t most = lf_group_all_reduce(LF_SLICED(LF_SPLIT_DIGITS), lf_max_u32, total, LF_WHOLE,
                                        &(*storage)[0]);
    uint64_t all, terms = (uint64_t)LF_DIVIDE_UP(total, LF_PIECE) << 32 | total;
    uint64_t before = lf_group_scan(LF_SLICED(LF_SPLIT_DIGITS), lf_sum_u64, terms, LF_WHOLE,
                                    &(*storage)[1], .exclusive = true, .total = &all);
    uint32_t pieces = LF_DIVIDE_UP(most, LF_PIECE), passed = 0;
    if (!control->few && pieces > 1U << job->low_bits)
        return give_up(job);
    uint32_t piece =
        control->few ? LF_PIECE : LF_MAXIMUM(LF_DIVIDE_UP(count, pieces), LF_PIECE / 2);
    if (thread == digit) {
        control->cuts[digit] =
            (lf_digit_cut){(uint32_t)before, count, piece, (uint32_t)(before >> 32)};
        if (digit == 0)
            control->pieces = control->few ? (uint32_t)(all >> 32) : pieces * control->digits;
    }
    lf_block_barrier();
    lf_piece_start *found =
        job->piece_starts + (control->few ? control->cuts[digit].earlier : digit);
    LF_ROLLED
    for (uint32_t turn = 0; turn < bands; turn += BANDS_EACH * LF_SPLIT_DIGITS) {
        uint32_t first = turn + thread * BANDS_EACH, counts[BANDS_EACH], starts[BANDS_EACH];
        LF_UNROLL
        for (uint32_t i = 0; i < BANDS_EACH; i++)
            starts[i] = counts[i] =
                first + i < bands ? job->bands[((first + i) << job->high_bits) + digit] : 0;
        lf_group_scan_items(LF_SLICED(LF_SPLIT_DIGITS), lf_sum_u32, starts, LF_WHOLE,
                            &(*storage)[2], .exclusive = true, .prefix = &passed);
        uint32_t next = LF_DIVIDE_UP(starts[0], piece);
        LF_UNROLL
        for (uint32_t i = 0; i < BANDS_EACH; i++) {
            LF_ROLLED
            for (; next * piece < starts[i] + counts[i]; next++)
                found[next * piece_step(control)] =
                    (lf_piece_start){first + i, next * piece - starts[i]};
        }
        lf_block_barrier();
    }
}
