/* Batched copy. The work is counted in aligned words of the output (word.h). A block takes a *tile*
 * of ranges and scans their words, so that a thread finds the range of any word by a search:
 *
 *     words      0 1 2 3 4 5 6 7 8 9 ...
 *     ranges     a a b c c c c c c d
 *     threads    0 1 2 3 0 1 2 3 0 1
 *
 * The first kernel copies each tile of up to a *share* of words, and puts the others in a queue.
 * The blocks of the second divide the queue's shares evenly. */
#include "ops/gather/copy/gpu/arguments.h"
#include "ops/gather/gpu/spot.h"
#include "ops/gather/gpu/word.h"

#include <lanefold/kernel.h>
#include <lanefold/kernel/vendor/update.h>

typedef struct tile_stage {
    uintptr_t to[LF_BLOCK], from[LF_BLOCK];
    int64_t bytes[LF_BLOCK];
    uint64_t starts[LF_BLOCK]; /* in words */
    LF_STORAGE(LF_SCAN_BYTES(LF_SLICED(LF_BLOCK), uint64_t)) scan;
} tile_stage;

LF_DEVICE uint64_t *queue_counter(const lf_copy_arguments *job) {
    return (uint64_t *)job->header->arrivals;
}

/* Returns the tile's words. */
LF_DEVICE uint64_t stage_tile(const lf_copy_arguments *job, int64_t tile, tile_stage *stage) {
    const lf_copy_plan *plan = &job->plan;
    uint32_t thread = lf_thread_index();
    int64_t number = tile * job->tile + thread;
    lf_copy_range range = {};
    if (number < count_in_use(&plan->count, plan->ranges, job->fault) && thread < job->tile)
        range = lf_copy_range_at(plan, number);
    if (!lf_copy_range_is_good(plan, range)) {
        lf_host_store(job->fault, lf_fault_word(LF_FAULT_LENGTH, number));
        range = (lf_copy_range){};
    }
    uintptr_t to = (uintptr_t)plan->output.data + (uintptr_t)(range.to * plan->output.stride);
    int64_t bytes = range.length * plan->row_bytes;
    uint64_t total, words = job->row_words ? (uint64_t)(range.length * job->row_words)
                                           : (to % WORD_BYTES + (uint64_t)bytes + 15) / WORD_BYTES;
    stage->to[thread] = to;
    stage->from[thread] =
        (uintptr_t)plan->input.data + (uintptr_t)(range.from * plan->input.stride);
    stage->bytes[thread] = bytes;
    stage->starts[thread] =
        lf_group_scan(LF_SLICED(LF_BLOCK), lf_sum_u64, bytes ? words : 0, LF_WHOLE, &stage->scan,
                      .exclusive = true, .total = &total);
    lf_block_barrier();
    return total;
}

/* The last range that starts at the word or before it. It is from `first` up to `first + 2 *
 * step`. */
LF_DEVICE uint32_t find_range(const tile_stage *stage, uint32_t first, uint32_t step, uint64_t at) {
    LF_ROLLED
    for (; step > 0; step /= 2) {
        uint32_t other = LF_MINIMUM(first + step, LF_BLOCK - 1);
        first = stage->starts[other] <= at ? other : first;
    }
    return first;
}

LF_DEVICE transfer find_transfer(const lf_copy_arguments *job, const tile_stage *stage,
                                 uint32_t range, uint64_t at) {
    int64_t number = (int64_t)(at - stage->starts[range]);
    if (!job->row_words)
        return transfer_of(stage->to[range], stage->from[range], stage->bytes[range], number);
    int64_t row = job->row_words == 1 ? number : number / job->row_words;
    return transfer_of(stage->to[range] + (uintptr_t)(row * job->plan.output.stride),
                       stage->from[range] + (uintptr_t)(row * job->plan.input.stride),
                       job->plan.row_bytes, number - row * job->row_words);
}

/* The words from `begin` up to `end` lie in the `2 * step` ranges from `first` on. */
LF_DEVICE void copy_words(const lf_copy_arguments *job, const tile_stage *stage, uint32_t first,
                          uint32_t step, uint64_t begin, uint64_t end) {
    LF_ROLLED
    for (uint64_t at = begin + lf_thread_index(); at < end; at += LF_COPY_BATCH * LF_BLOCK) {
        transfer transfers[LF_COPY_BATCH] = {};
        word_pair pairs[LF_COPY_BATCH];
        LF_UNROLL
        for (uint32_t i = 0; i < LF_COPY_BATCH; i++) {
            uint64_t own = at + i * LF_BLOCK;
            if (own < end)
                transfers[i] = find_transfer(job, stage, find_range(stage, first, step, own), own);
            pairs[i] = load_pair(transfers[i], job->plan.low, job->plan.high);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < LF_COPY_BATCH; i++)
            store_word(transfers[i], align_pair(transfers[i], pairs[i]));
    }
}

LF_DEVICE uint32_t first_step(uint32_t ranges) { return 1U << lf_log2_up(ranges) >> 1; }

LF_KERNEL(copy_tiles, LF_BLOCK, lf_copy_arguments) {
    const lf_copy_arguments *job = &arguments;
    LF_SHARED(tile_stage, stage);
    lf_await_earlier_kernels();
    uint64_t words = stage_tile(job, lf_block_index(), stage);
    if (words <= LF_COPY_SHARE) {
        copy_words(job, stage, 0, first_step(job->tile), 0, words);
    } else if (lf_thread_index() == 0) {
        uint64_t shares = (words - 1) / LF_COPY_SHARE + 1;
        uint64_t before = lf_device_add_wide(queue_counter(job), shares << LF_QUEUE_SHIFT | 1);
        job->queue[before % (1 << LF_QUEUE_SHIFT)] =
            (lf_copy_entry){before >> LF_QUEUE_SHIFT, lf_block_index()};
    }
}

/* The last entry that starts at the share or before it. Each warp looks at 32 entries at a time. */
LF_DEVICE uint32_t find_entry(const lf_copy_entry *queue, uint32_t entries, uint64_t share) {
    uint32_t first = 0;
    LF_ROLLED
    for (int level = lf_log2_up(entries); level > 0;) {
        level = LF_MAXIMUM(level - 5, 0);
        uint32_t own = first + (lf_thread_index() % LF_WARP << level);
        uint64_t earlier =
            lf_warp_ballot(own < entries && queue[own].first_share <= share, LF_WARP);
        first += (31 - (uint32_t)__builtin_clz((uint32_t)earlier | 1)) << level;
    }
    return first;
}

LF_KERNEL(copy_shares, LF_BLOCK, lf_copy_arguments) {
    const lf_copy_arguments *job = &arguments;
    LF_SHARED(tile_stage, stage);
    lf_await_earlier_kernels();
    uint64_t counter = *queue_counter(job), shares = counter >> LF_QUEUE_SHIFT;
    if (counter == 0)
        return;
    uint32_t entries = counter % (1 << LF_QUEUE_SHIFT), blocks = lf_block_count(0);
    uint64_t share = shares * lf_block_index() / blocks;
    uint64_t last = shares * (lf_block_index() + 1) / blocks;
    LF_ROLLED
    for (uint32_t number = share < last ? find_entry(job->queue, entries, share) : entries;
         share < last && number < entries; number++) {
        lf_copy_entry entry = job->queue[number];
        uint64_t words = stage_tile(job, entry.tile, stage);
        LF_ROLLED
        for (; share < last && (share - entry.first_share) * LF_COPY_SHARE < words; share++) {
            uint64_t begin = (share - entry.first_share) * LF_COPY_SHARE;
            uint64_t end = LF_MINIMUM(begin + LF_COPY_SHARE, words);
            uint32_t first = find_range(stage, 0, first_step(job->tile), begin);
            uint32_t final = find_range(stage, 0, first_step(job->tile), end - 1);
            copy_words(job, stage, first, first_step(final - first + 1), begin, end);
        }
        lf_block_barrier();
    }
    /* The last block leaves the header as it was. */
    uint32_t *arrivals = &job->header->arrivals[2];
    lf_block_barrier();
    if (lf_thread_index() == 0 && lf_device_arrive(arrivals) == blocks - 1) {
        *arrivals = 0;
        *queue_counter(job) = 0;
    }
}
