/* Scatter by sorting: a later level of the fold, which only long runs reach. There is a thread for
 * each item of the slice in each cell. It acts if its cell starts a group of the partial results
 * that the last level left, and puts their total in place of the first. The first group is taken
 * from the cell of the run's second chunk, since the first chunk's may belong to another run. */
#pragma once

#include "core/type.h"
#include "ops/gather/gpu/fold/keys.h"
#include "ops/gather/term.h"

LF_KERNEL(fold_upper, LF_BLOCK, lf_fold_arguments) {
    enum { BATCH = LF_FOLD_UPPER_BATCH };
    const lf_fold_arguments *job = &arguments;
    const lf_fold_keys *keys = &job->keys;
    int64_t items = job->slice_items;
    int64_t thread = (int64_t)lf_block_index() * LF_BLOCK + lf_thread_index();
    int64_t cell = thread / items, item = thread - cell * items;
    lf_await_earlier_kernels();
    if (cell >= keys->cells)
        return;
    lf_fold_extent run = keys->extents[cell];
    int64_t line = cell / keys->cells_per_line;
    int64_t start = later_chunk(run, (cell - line * keys->cells_per_line) * LF_FOLD_TERMS);
    int64_t chunks = lf_divide_up(run.end - run.begin, LF_FOLD_TERMS);
    int64_t own = (start - run.begin) >> LF_FOLD_LEVELS, first = own == 1 ? 0 : own;
    uint32_t shift = (job->level - 1) * LF_FOLD_LEVELS;
    int64_t spacing = 1LL << shift, span = spacing * LF_FOLD_TERMS;
    if (start < 0 || chunks <= spacing || (first & (span - 1)))
        return;
    uint64_t key = key_at(keys, sorted_keys(keys), line * keys->length + start);
    if (key >= (uint64_t)job->length)
        return;
    lane *later = (lane *)job->partials + ((2 * (cell - own) + 1) * items + item);
    lane *home = first ? later + 2 * first * items : later - items, total = *home;
    int32_t left = (int32_t)((LF_MINIMUM(chunks - first, span) - 1) >> shift);
    int64_t stride = 2 * items << shift;
    LF_ROLLED
    for (const lane *next = later + 2 * first * items; left > 0; left -= BATCH) {
        lane terms[BATCH];
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++)
            terms[i] = *(next += i < left ? stride : 0);
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++)
            total = i < left ? term_combine(job->rule.op, total, terms[i]) : total;
    }
    if (chunks > span) {
        *home = total;
        return;
    }
    int64_t offset = lf_axes_locate(&job->lines, line).of[LF_TABLE] + (int64_t)key * job->step +
                     lf_axes_locate(&job->slice, item).of[LF_TABLE];
    lf_store_bits(job->table + offset, lf_item_size(job->rule.type),
                  item_for(&job->rule, job->rule.type, total, run.end - run.begin));
}
