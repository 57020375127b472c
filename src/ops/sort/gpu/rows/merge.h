/* A pass that merges the sorted runs of long lines in pairs, as in Odeh and others' "Merge Path".
 *
 * A block makes a tile of the result from a piece of each run. Teams of lanes first search global
 * memory for the pieces of its next few tiles, so that it waits for that just once. In a tile each
 * thread searches again, and then merges its own few items. The passes go to and fro between the
 * output and a spare copy, and each line's last one ends in the output. */
#pragma once

#include "ops/sort/gpu/rows/moves.h"

enum { MERGER_LANES = 2 * LF_SEARCH_LANES, MERGERS = LF_BLOCK / MERGER_LANES };

typedef tile merger_list[MERGERS];
static_assert(sizeof(merger_list) <= LF_SORT_TABLE_BYTES);

/* A line, and a tile's start in it. */
typedef struct long_line {
    lf_offsets offsets;
    int64_t length, start;
} long_line;

LF_DEVICE long_line line_of(const lf_merge_job *job, int64_t index) {
    if (!job->runs) {
        int64_t line = index / job->tiles_in_line;
        return (long_line){lf_axes_locate(&job->lines, line), job->job.along.length,
                           (index - line * job->tiles_in_line) * LF_MERGE_ITEMS};
    }
    uint32_t shift = job->job.levels - (uint32_t)__builtin_ctz(LF_MERGE_ITEMS);
    lf_sort_run run = job->runs[index >> shift];
    long_line line = {.length = run.length,
                      .start = run.start + (index & ((1 << shift) - 1)) * LF_MERGE_ITEMS};
    LF_UNROLL
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        line.offsets.of[operand] = run.begin * job->job.along.strides[operand];
    return line;
}

/* How many of the first `taken` items of the merger are from its first run, of `run` keys from
 * `keys` on. The second has `others`. A team's lanes each try a place, and all the warp's teams
 * keep in step. */
LF_DEVICE int64_t find_path(const lf_sort_job *job, const char *keys, int64_t stride, int64_t run,
                            int64_t others, int64_t taken) {
    int64_t low = LF_MAXIMUM(taken - others, 0), high = LF_MINIMUM(taken, run);
    uint32_t lane = lf_thread_index() % LF_SEARCH_LANES, team = lf_thread_index() % LF_WARP - lane;
    LF_ROLLED
    while (lf_warp_any(low < high, LF_WARP)) {
        int64_t step = (int64_t)((uint64_t)(high - low) / (LF_SEARCH_LANES + 1)) + 1;
        int64_t probe = low + (lane + 1) * step - 1;
        bool passes = probe < high && number_of(job, keys + probe * stride) <=
                                          number_of(job, keys + (run + taken - 1 - probe) * stride);
        uint32_t votes = (uint32_t)lf_warp_ballot(passes, LF_WARP) >> team;
        low += LF_COUNT_ONES(votes & ((1U << LF_SEARCH_LANES) - 1)) * step;
        high = LF_MINIMUM(high, low + step - 1);
    }
    return low;
}

/* One team finds where the tile's pieces start, and the next where they end. A tile that has no
 * part in this pass gets no items. */
LF_DEVICE void describe_merger(const lf_merge_job *job, int64_t index, bool exists, tile *to) {
    long_line line = {};
    if (exists)
        line = line_of(job, index);
    uint32_t passes = lf_merge_passes(line.length, job->job.levels),
             lane = lf_thread_index() % MERGER_LANES;
    uint32_t side = (passes - job->pass + 1) % 2; /* 1 if the runs are in the output */
    int64_t items = job->pass < passes ? LF_MINIMUM(line.length - line.start, LF_MERGE_ITEMS) : 0;
    int64_t run = (int64_t)1 << (job->job.levels + job->pass), pair = line.start & -(2 * run);
    int64_t both = LF_MINIMUM(line.length - pair, 2 * run), before = line.start - pair;
    run = LF_MINIMUM(run, both);
    int64_t stride = job->job.along.strides[side], left = 0, taken = 0;
    const char *keys = job->job.data[side] + offset_of(line.offsets, side) + pair * stride;
    if (items > 0)
        taken = before + (lane < LF_SEARCH_LANES ? 0 : items);
    else
        both = run = 0;
    left = find_path(&job->job, keys, stride, run, both - run, taken);
    int64_t last = left;
    lf_warp_shuffle_xor(&last, sizeof last, LF_SEARCH_LANES, LF_WARP);
    static_assert(LF_SEARCH_LANES == LF_MOST_OPERANDS && LF_KEYS == 0 && LF_SORTED_KEYS == 1);
    if (lane >= LF_MOST_OPERANDS)
        return;
    uint32_t operand = lane ^ side;
    bool absent = !job->job.data[operand] ||
                  (lane == LF_SORTED_KEYS && job->drops_keys && job->pass + 1 == passes);
    int64_t item = lane % 2 ? line.start : pair + left;
    stride = to->strides[lane] = job->job.along.strides[operand];
    to->data[lane] = absent || items <= 0 ? nullptr
                                          : job->job.data[operand] +
                                                offset_of(line.offsets, operand) + item * stride;
    if (lane == 0) {
        to->items = (uint32_t)LF_MAXIMUM(items, 0);
        to->left = (uint32_t)(last - left);
        to->jump = run + before - left - last;
        to->lossy = job->job.partial;
    }
}

/* The second piece follows the first in the stage, and the greatest number follows that. Gives the
 * thread's merged numbers if `direct`, which is constant, and else stages their sources. */
LF_DEVICE void merge_own(const work *self, bool direct, number *merged) {
    const number *numbers = staged_numbers(self);
    uint32_t middle = self->tile->left, end = self->tile->items;
    uint32_t first = lf_thread_index() * LF_MERGE_EACH, sum = first + middle;
    uint32_t left = LF_MAXIMUM(sum, end) - end, high = LF_MINIMUM(first, middle);
    LF_ROLLED
    while (left < high) {
        uint32_t probe = (left + high) / 2;
        if (numbers[sum - 1 - probe] < numbers[probe])
            high = probe;
        else
            left = probe + 1;
    }
    uint32_t right = sum - left;
    number left_number = numbers[left], right_number = numbers[right];
    LF_UNROLL
    for (uint32_t i = 0; i < LF_MERGE_EACH; i++) {
        bool takes_right = left >= middle || right_number < left_number;
        uint32_t source = takes_right ? right : left;
        if (direct)
            merged[i] = takes_right ? right_number : left_number;
        else
            staged_sources(self)[first + i] = (uint16_t)source;
        number next = numbers[source + 1];
        if (takes_right)
            right++, right_number = next;
        else
            left++, left_number = next;
    }
}

/* `next` may be null. What is prefetched any earlier may leave the cache before it is read. */
LF_DEVICE void merge_tile(const work *self, tile *next) {
    uint32_t first = lf_thread_index() * LF_MERGE_EACH, items = self->tile->items;
    stage_keys(self, false);
    if (first == 0)
        staged_numbers(self)[items] = ~(number)0;
    lf_block_barrier();
    bool direct = self->job->payload == LF_PAYLOAD_NONE && !self->tile->lossy;
    if (direct) {
        number merged[LF_MERGE_EACH] = {};
        if (first < items)
            merge_own(self, true, merged);
        lf_block_barrier();
        if (first < items) {
            LF_UNROLL
            for (uint32_t i = 0; i < LF_MERGE_EACH; i++)
                staged_numbers(self)[first + i] = merged[i];
        }
    } else if (first < items) {
        merge_own(self, false, nullptr);
    }
    lf_block_barrier();
    if (self->job->payload != LF_PAYLOAD_NONE)
        prefetch_operand(self, LF_VALUES);
    if (next && next->items > 0)
        prefetch_operand(&(work){MERGER, .tile = next}, LF_KEYS);
    deliver(self, direct);
    lf_block_barrier();
}

LF_KERNEL(merge_runs, LF_BLOCK, lf_merge_job) {
    LF_SHARED(merger_list, mergers);
    lf_await_earlier_kernels();
    int64_t tiles = arguments.tiles, step = lf_block_count(0);
    if (arguments.runs)
        tiles = (int64_t)arguments.flags->counter * ((1 << arguments.job.levels) / LF_MERGE_ITEMS);
    LF_ROLLED
    for (int64_t first = lf_block_index(); first < tiles; first += MERGERS * step) {
        int64_t own = first + lf_thread_index() / MERGER_LANES * step;
        describe_merger(&arguments, own, own < tiles,
                        &(*mergers)[lf_thread_index() / MERGER_LANES]);
        lf_block_barrier();
        LF_ROLLED
        for (uint32_t i = 0; i < MERGERS && first + i * step < tiles; i++) {
            tile *next = i + 1 < MERGERS ? &(*mergers)[i + 1] : nullptr;
            if ((*mergers)[i].items > 0)
                merge_tile(&(work){MERGER, &arguments.job, &(*mergers)[i]}, next);
        }
        lf_block_barrier();
    }
}
