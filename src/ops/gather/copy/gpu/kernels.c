/* Batched copy. A block of the first kernel takes a *tile* of ranges (tile.h). It copies a tile of
 * few words, and puts any other in a queue. The blocks of the second kernel divide the queue's
 * words evenly, in *shares*. So many short ranges and one long one both keep every block busy. */
#include "ops/gather/copy/gpu/tile.h"

#include <lanefold/kernel/vendor/update.h>

enum { MOST_SHARES = 1 << 16 }; /* in a stretch, whose bytes must fit 32 bits */
static_assert(1LL * MOST_SHARES * LF_COPY_SHARE * LF_WORD_BYTES <= INT32_MAX);

LF_DEVICE uint64_t *queue_counter(const lf_copy_arguments *job) {
    return (uint64_t *)job->header->arrivals;
}

LF_DEVICE uint64_t number_words(range *own, tile_stage *stage) {
    uint64_t total;
    own->start = lf_group_scan(LF_SLICED(LF_BLOCK), lf_sum_u64, own->words, LF_WHOLE, &stage->scan,
                               .exclusive = true, .total = &total);
    return total;
}

LF_KERNEL(copy_tiles, LF_BLOCK, lf_copy_arguments) {
    const lf_copy_arguments *job = &arguments;
    LF_SHARED(tile_stage, stage);
    lf_await_earlier_kernels();
    range own = read_range(job, lf_block_index());
    uint32_t words, counted = (uint32_t)LF_MINIMUM(own.words, job->most_words + 1);
    own.start = lf_group_scan(LF_SLICED(LF_BLOCK), lf_sum_u32, counted, LF_WHOLE, &stage->scan,
                              .exclusive = true, .total = &words);
    if (words > job->most_words) {
        lf_block_barrier();
        uint64_t shares = (number_words(&own, stage) - 1) / LF_COPY_SHARE + 1;
        if (lf_thread_index() > 0)
            return;
        uint64_t before = lf_device_add_wide(queue_counter(job), shares << LF_QUEUE_SHIFT | 1);
        job->queue[before % (1 << LF_QUEUE_SHIFT)] =
            (lf_copy_entry){before >> LF_QUEUE_SHIFT, lf_block_index()};
        return;
    }
    stage_range(job, own, 0, stage);
    lf_block_barrier();
    copy_words(job, stage, 0, job->tile, words);
}

/* Copies a tile's shares from `first` up to `end` at most, and returns how many it took. */
LF_DEVICE uint64_t copy_stretch(const lf_copy_arguments *job, int64_t tile, uint64_t first,
                                uint64_t end, tile_stage *stage, bool *finished) {
    range own = read_range(job, tile);
    uint64_t total = number_words(&own, stage), begin = LF_MINIMUM(first * LF_COPY_SHARE, total);
    uint32_t words =
        (uint32_t)LF_MINIMUM(total - begin, LF_MINIMUM(end - first, MOST_SHARES) * LF_COPY_SHARE);
    stage_range(job, own, begin, stage);
    lf_block_barrier();
    *finished = begin + words == total;
    uint32_t owners[2] = {};
    find_owners(stage, first_step(job->tile), 0, words - 1, 2, owners);
    copy_words(job, stage, owners[0], owners[1] - owners[0] + 1, words);
    lf_block_barrier();
    return (words + LF_COPY_SHARE - 1) / LF_COPY_SHARE;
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
    uint32_t number = share < last ? find_entry(job->queue, entries, share) : entries;
    LF_ROLLED
    while (share < last && number < entries) {
        lf_copy_entry entry = job->queue[number];
        bool finished;
        share += copy_stretch(job, entry.tile, share - entry.first_share, last - entry.first_share,
                              stage, &finished);
        number += finished;
    }
    /* The last block leaves the header as it was. */
    uint32_t *arrivals = &job->header->arrivals[2];
    lf_block_barrier();
    if (lf_thread_index() == 0 && lf_device_arrive(arrivals) == blocks - 1) {
        *arrivals = 0;
        *queue_counter(job) = 0;
    }
}
