/* Turns keys into what common/gpu/partition.h makes of offsets, so that the kernels for segments
 * can take their runs. It also writes each run's first key, and the number of runs.
 *
 * A warp takes a sheet of keys at a time, and finds its tails. Once the block knows the runs before
 * it (see tallies.h), the warp lists the runs that end in the sheet, and writes them out together.
 * A share is some sheets, and has the tiles that end there:
 *
 *     keys         a a a a a a a a a a b b c d d d d d d d d d d d
 *     tiles       [   a0  ][   a1  ][a2][b][c][   d0  ][   d1  ]
 *     sheets                   |============|============|
 *     share                [   a1  ][a2][b][c][   d0  ]
 *
 * Only a run of several tiles has its offsets written, since no other's are read. */
#pragma once

#include "ops/keyed/gpu/sheets.h"

typedef struct finder {
    const lf_runs_arguments *arguments;
    lf_runs_shared *shared;
    line keys;
    int64_t origin; /* the number that the partition gives the line's first item */
    uint32_t warp;
} finder;

LF_DEVICE int64_t sheet_start(const finder *self, uint32_t sheet) {
    return (int64_t)sheet * LF_SHEET - self->keys.shift;
}

LF_DEVICE void count_sheet(const finder *self, uint32_t index, int64_t first) {
    const lf_keyed_input *input = &self->arguments->input;
    uint32_t *words = self->shared->tails[index];
    if (LF_MAXIMUM(first, 0) >= self->keys.items)
        words[sheet_lane()] = 0;
    else if (input->key_size == 4)
        find_tails(&input->order, 4, &self->keys, first, (uint8_t *)words);
    else if (input->key_size == 8)
        find_tails(&input->order, 8, &self->keys, first, (uint8_t *)words);
    else if (input->key_size == 2)
        find_tails(&input->order, 2, &self->keys, first, (uint8_t *)words);
    else
        find_tails(&input->order, 1, &self->keys, first, (uint8_t *)words);
    tally_sheet(&self->shared->tallies, index, words);
}

/* `before` are the runs that end before the sheet, whose first item is `first`. */
LF_DEVICE void copy_first_keys(const finder *self, uint32_t size, lf_tally before, int64_t first,
                               int32_t count) {
    const uint16_t *ends = self->shared->ends[self->warp];
    lf_column unique = self->arguments->unique;
    char *next = unique.data + (before.runs + sheet_lane()) * unique.stride;
    LF_ROLLED
    for (int32_t run = (int32_t)sheet_lane(); run < count; run += LF_UNIQUE_AT_ONCE * LF_WARP) {
        uint64_t keys[LF_UNIQUE_AT_ONCE] = {};
        LF_UNROLL
        for (int32_t i = 0; i < LF_UNIQUE_AT_ONCE; i++)
            if (run + i * LF_WARP < count) {
                int64_t item = i == 0 && run == 0 ? before.end : first + ends[run + i * LF_WARP];
                keys[i] = lf_load_bits(self->keys.keys + item * self->keys.stride, size);
            }
        LF_UNROLL
        for (int32_t i = 0; i < LF_UNIQUE_AT_ONCE; i++)
            if (run + i * LF_WARP < count)
                lf_store_bits(next + (run - (int32_t)sheet_lane() + i * LF_WARP) * unique.stride,
                              size, keys[i]);
    }
}

LF_DEVICE void write_first_run(const finder *self, lf_tally before, int64_t end) {
    const lf_partition *partition = &self->arguments->partition;
    const lf_segments *runs = &partition->segments;
    bool is_long = end - before.end > LF_SEGMENT_TILE && before.runs < runs->count;
    partition->marks[before.runs] =
        (uint16_t)((self->origin + before.end) % LF_LONG_MARK | (is_long ? LF_LONG_MARK : 0));
    for (int i = 0; is_long && i < 2; i++)
        lf_store_bits((char *)runs->offsets + (before.runs + i) * runs->stride, runs->wide ? 8 : 4,
                      (uint64_t)(self->origin + (i ? end : before.end)));
}

/* The outputs have room for partition.segments.count runs. The next one still gets its mark. */
LF_DEVICE void write_runs(const finder *self, uint32_t index, lf_tally before, int64_t first,
                          int32_t count) {
    const lf_runs_arguments *arguments = self->arguments;
    int64_t room = arguments->partition.segments.count - before.runs;
    uint16_t *ends = self->shared->ends[self->warp];
    if (count == 0 || room < 0)
        return;
    list_ends(self->shared->tails[index][sheet_lane()], ends);
    lf_warp_barrier(LF_WARP);
    int32_t kept = (int32_t)LF_MINIMUM(room, count);
    if (arguments->unique.data && arguments->input.key_size == 4)
        copy_first_keys(self, 4, before, first, kept);
    else if (arguments->unique.data && arguments->input.key_size == 8)
        copy_first_keys(self, 8, before, first, kept);
    else if (arguments->unique.data)
        copy_first_keys(self, arguments->input.key_size == 2 ? 2 : 1, before, first, kept);
    if (sheet_lane() == 0)
        write_first_run(self, before, first + ends[1]);
    uint16_t *marks = arguments->partition.marks + before.runs;
    LF_ROLLED
    for (int32_t run = (int32_t)sheet_lane() + 1; run < LF_MINIMUM(count, kept + 1); run += LF_WARP)
        marks[run] = (uint16_t)(((uint32_t)(self->origin + first) + ends[run]) % LF_LONG_MARK);
    lf_warp_barrier(LF_WARP);
}

LF_DEVICE void write_boundary(const finder *self, int64_t share, lf_tally before, int64_t first) {
    const lf_partition *partition = &self->arguments->partition;
    int64_t item = LF_MINIMUM(LF_MAXIMUM(first, 0), self->keys.items);
    partition->boundaries[share] = (lf_boundary){
        LF_MINIMUM(before.runs, partition->segments.count),
        self->origin + item - ((item - before.end) & ((1 << partition->unit_levels) - 1))};
}

LF_DEVICE void conclude(const finder *self, lf_tally all, int64_t counted) {
    const lf_runs_arguments *arguments = self->arguments;
    const lf_partition *partition = &arguments->partition;
    *partition->flags = (lf_partition_flags){.refused = counted < 0};
    write_boundary(self, partition->blocks, all, all.end);
    if (all.runs <= partition->segments.count)
        partition->marks[all.runs] = (uint16_t)((self->origin + all.end) % LF_LONG_MARK);
    report_runs(arguments, counted, all.runs);
}

LF_KERNEL(find_runs, LF_BLOCK, lf_runs_arguments) {
    const lf_scan_ends *turns = &arguments.turns;
    const lf_partition *partition = &arguments.partition;
    ticket mine = take_ticket(turns);
    start_block(turns, &mine);
    int64_t counted = lf_counted_items(&arguments.input), items = LF_MAXIMUM(counted, 0);
    finder self = {&arguments, lf_shared_memory(),
                   open_line(&arguments.input, items, arguments.reverse),
                   arguments.reverse ? arguments.input.items - items : 0, warp_number()};
    uint32_t first_sheet = mine.block * arguments.sheets;
    int64_t first = sheet_start(&self, first_sheet);
    LF_ROLLED
    for (uint32_t index = self.warp; index < arguments.sheets; index += LF_WARPS)
        count_sheet(&self, index, first + index * LF_SHEET);
    lf_board board = await_stage_and_board(turns, mine);

    LF_ROLLED
    for (int64_t word = (int64_t)mine.block * LF_BLOCK + lf_thread_index();
         word < partition->zeroed_words; word += (int64_t)turns->blocks * LF_BLOCK)
        partition->zeroed[word] = 0;
    census all = take_census(&self.shared->tallies, board, mine.block, arguments.sheets, first);
    if (mine.block == turns->blocks - 1 && lf_thread_index() == LF_BLOCK - 1)
        conclude(&self, add_tallies(all.earlier, all.own), counted);

    LF_ROLLED
    for (uint32_t index = self.warp; index < arguments.sheets; index += LF_WARPS) {
        lf_tally before = runs_before(&all, index);
        uint32_t share = lf_divide(first_sheet + index, &arguments.per_share);
        if (sheet_lane() == 0 && share < partition->blocks &&
            share * arguments.per_share.value == first_sheet + index)
            write_boundary(&self, share, before, first + index * LF_SHEET);
        write_runs(&self, index, before, first + index * LF_SHEET,
                   runs_of_sheet(&self.shared->tallies, index));
    }
}
