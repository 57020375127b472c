/* Reduces segments of any lengths. A block stages its share of the items (see partition.h), and
 * gives each segment a team to suit it (see share.h). The tiles of a segment that has several go to
 * the merge kernel. */
#pragma once

#include "ops/common/gpu/share.h"
#include "ops/reduce/gpu/tile.h"
#include "ops/reduce/gpu/widen.h"

/* Slots past the end of a short segment read what follows it, for which the stage has room. Those
 * of a long tile repeat its last item. */
LF_DEVICE state piece_state(const lf_reduce_rule *rule, team *self, strip staged, int32_t start,
                            int32_t length) {
    int32_t offsets[LF_MOST_SLOTS], first = staged.origin + start * staged.step;
    int32_t last = self->slots == LF_SEGMENT_SLOTS ? INT32_MAX : length - 1;
    lane items[LF_MOST_SLOTS];
    LF_UNROLL
    for (int i = 0; i < self->slots; i++)
        offsets[i] =
            first + LF_MINIMUM((int32_t)slot_position(self, (uint32_t)i), last) * staged.step;
    gather_items(rule->reading, self->slots, offsets, items);
    return tile_state(rule, self, items, (uint32_t)length);
}

LF_DEVICE void finish_segment(const lf_reduce_segments_arguments *arguments, int64_t segment,
                              state total, int64_t items) {
    finish(&arguments->ends, total, items, segment * arguments->strides[LF_OUTPUT],
           segment * arguments->strides[LF_SECOND_OUTPUT]);
}

LF_DEVICE void reduce_piece(const lf_reduce_segments_arguments *arguments, share mine, strip staged,
                            piece segment, uint32_t levels) {
    team self = team_in_warp(LF_SEGMENT_SLOTS, levels);
    state total = piece_state(&arguments->ends.rule, &self, staged, segment.start, segment.length);
    if (segment.real && self.rank == 0)
        finish_segment(arguments, mine.first_segment + segment.segment, total, segment.length);
}

/* The state of up to four tiles, from item `first` of their segment. */
LF_DEVICE state unit_state(const lf_reduce_rule *rule, strip staged, int32_t start, int32_t length,
                           int64_t first) {
    team self = team_in_warp(LF_MOST_SLOTS, (uint32_t)lf_log2_up(LF_WARP));
    state total = {};
    LF_ROLLED
    for (int32_t at = 0; at < length; at += LF_TILE) {
        state tile = piece_state(rule, &self, staged, start + at, LF_MINIMUM(length - at, LF_TILE));
        if ((int32_t)self.rank * LF_TILE == at)
            total = state_at(first + at, 1, tile);
    }
    LF_ROLLED
    for (uint32_t step = 1; (int32_t)step * LF_TILE < length; step *= 2) {
        state later = total;
        lf_warp_shuffle_xor(&later, sizeof later, step, LF_WARP);
        if ((int32_t)(self.rank + step) * LF_TILE < length)
            total = state_merge(rule, total, later);
    }
    return total;
}

LF_DEVICE void reduce_long_tile(const lf_reduce_segments_arguments *arguments, share mine,
                                strip staged, lf_long_tile tile) {
    const lf_partition *partition = &arguments->partition;
    int32_t levels = partition->unit_levels;
    int64_t first = mine.first_item + tile.start - tile.begin,
            segment = mine.first_segment + tile.segment;
    state total = unit_state(&arguments->ends.rule, staged, tile.start,
                             (int32_t)LF_MINIMUM(tile.length - first, 1 << levels), first);
    if (warp_lane() != 0)
        return;
    if (tile.length <= 1 << levels) {
        finish_segment(arguments, segment, total, tile.length);
        return;
    }
    int64_t index = first >> levels;
    ((state *)arguments->ends
         .states)[lf_segment_slot(&partition->segments, levels, segment, tile.begin) + index] =
        total;
    if (index % LF_MERGE == 0)
        arguments->groups[lf_device_add(&partition->flags->counter, 1)] = (lf_segment_group){
            (uint64_t)segment & ((1ULL << 40) - 1), (uint64_t)(index / LF_MERGE) & 0xFFFFFF};
}

LF_KERNEL(reduce_segments, LF_BLOCK, lf_reduce_segments_arguments) {
    const lf_reduce_ends *ends = &arguments.ends;
    const lf_partition *partition = &arguments.partition;
    lf_await_earlier_kernels();
    share mine = open_share(partition, lf_block_index());
    if (partition->flags->refused)
        return;

    /* Stage the items. */
    uint32_t size = input_size(ends);
    int64_t stride = arguments.strides[LF_INPUT];
    char *input = (char *)ends->input + mine.first_item * stride;
    int32_t room = partition->capacity + LF_SHORT_SEGMENT / 2;
    strip staged = strip_for(partition->end, room, input, stride, size);
    load_strip(staged, (stretch){input, stride, mine.items, size},
               (bounds){ends->input_low, ends->input_high});

    /* Take the tiny segments, and list the rest. */
    sorting round = start_sorting(partition, mine);
    if (widens(ends))
        staged = (strip){
            widen_stage(ends->widening, partition->end, lf_strip_bytes(room, 1), staged.origin),
            2 * staged.step};
    do {
        if (lf_warp_any(round.tiny.real, LF_WARP))
            reduce_piece(&arguments, mine, staged, round.tiny, 0);
    } while (keep_sorting(partition, mine, &round));
    lf_block_barrier();

    LF_ROLLED
    for (int size_class = 0; size_class < LF_SEGMENT_CLASSES; size_class++) {
        LF_ROLLED
        for (uint32_t first = first_of_class(size_class); first < list_counts()[size_class];
             first += LF_BLOCK / 2 >> size_class)
            reduce_piece(&arguments, mine, staged, listed_piece(partition, size_class, first),
                         (uint32_t)size_class + 1);
    }
    LF_ROLLED
    for (uint32_t i = warp_index(); i < list_counts()[LF_SEGMENT_CLASSES]; i += LF_WARPS)
        reduce_long_tile(&arguments, mine, staged, long_tiles(partition)[i]);
}
