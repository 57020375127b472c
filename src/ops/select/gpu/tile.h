/* What both methods do with a tile: take one, publish its counts, look back, and close the last. */
#pragma once

#include "ops/common/gpu/header.h"
#include "ops/select/gpu/board.h"

static constexpr uint32_t HALF = 1U << 31; /* of a ticket: which half of the header is clean */

/* A part's items in the tile. */
typedef struct stretch {
    uint32_t start, size; /* among the tile's, once they are in order */
    int64_t rank;         /* of the first */
} stretch;

LF_DEVICE uint32_t room_for(stretch part, const lf_outlet *to) {
    return (uint32_t)LF_MINIMUM(LF_MAXIMUM(to->capacity - part.rank, 0), part.size);
}

/* An empty line keeps its first tile. */
LF_DEVICE tile tile_of(const lf_compact_arguments *arguments, uint32_t block) {
    const lf_compaction *plan = &arguments->plan;
    tile self = {PLAIN ? block : lf_divide(block, &arguments->slices)};
    self.slice = PLAIN ? 0 : block - self.number * arguments->slices.value;
    self.first = tile_start(arguments, self.number);
    int64_t left = plan->length - self.first;
    if (plan->count.offsets) {
        int64_t count = lf_segments_read(plan->count.offsets, plan->count.wide);
        bool wrong = count < 0 || count > plan->length;
        if (wrong && block == 0 && lf_thread_index() == 0)
            lf_host_store(arguments->fault, lf_fault_word(LF_FAULT_COUNT, 0));
        self.absent = wrong || (count <= self.first && self.number > 0);
        left = self.absent ? 0 : count - self.first;
    }
    uint32_t room = arguments->tile_items - (self.number == 0 ? arguments->skipped : 0);
    self.last = left <= room;
    self.length = self.last ? (uint32_t)left : room;
    return self;
}

/* The last block resets the counter. */
LF_DEVICE void draw_ticket(const lf_compact_arguments *arguments) {
    if (!arguments->tickets || lf_thread_index() > 0)
        return;
    uint32_t ticket = notes()->ticket = lf_device_add(arguments->tickets, 1);
    if (ticket % HALF == arguments->blocks - 1)
        lf_device_add(arguments->tickets, (arguments->alternating ? HALF : 0) - arguments->blocks);
}

/* Unlike the driver's zeroing, a kernel lets the next one start early. */
LF_DEVICE void clear_board(const lf_compact_arguments *arguments) {
    uint32_t word = lf_block_index() * LF_BLOCK + lf_thread_index();
    lf_await_earlier_kernels();
    if (word < arguments->cleared)
        arguments->board.words[word] = 0;
}

/* The first block cleans the other half for the next call. */
LF_DEVICE board open_board(const lf_compact_arguments *arguments, uint32_t block) {
    board self = {&arguments->board, arguments->board.words, arguments->fault};
    if (!arguments->alternating)
        return self;
    uint32_t half = notes()->ticket / HALF;
    LF_ROLLED
    for (uint32_t i = lf_thread_index(); block == 0 && i < LF_HEADER_SLOT_WORDS; i += LF_BLOCK)
        self.words[(1 - half) * LF_HEADER_SLOT_WORDS + i] = 0;
    self.words += (size_t)half * LF_HEADER_SLOT_WORDS;
    return self;
}

/* Takes a tile, and waits for its stages. Blocks need not start in order, so they take their
 * numbers from a counter, as a scan's do. */
LF_DEVICE tile take_tile(const lf_compact_arguments *arguments, board *shared) {
    uint32_t block = lf_block_index();
    lf_await_earlier_kernels();

    if (!arguments->resident) {
        draw_ticket(arguments);
        lf_block_barrier();
        block = notes()->ticket % HALF;
    }
    tile self = tile_of(arguments, block);
    if (!self.absent)
        stage_tile(arguments, &self);
    if (arguments->resident)
        draw_ticket(arguments);
    lf_copy_wait();
    lf_block_barrier();
    *shared = open_board(arguments, block);
    return self;
}

/* The sum of a warp's counts, up to and with this lane's. */
LF_DEVICE uint32_t warp_sum_so_far(uint32_t count) {
    LF_UNROLL
    for (uint32_t distance = 1; distance < LF_WARP; distance *= 2) {
        uint32_t other = lf_shuffle_up_word(count, distance, LF_WARP);
        if (warp_lane() >= distance)
            count += other;
    }
    return count;
}

typedef struct counts {
    uint32_t earlier, total; /* before the warp or thread, and in the tile */
} counts;

/* Each warp's last lane gives its count. Has a barrier. */
LF_DEVICE counts add_up_warps(uint32_t count) {
    if (warp_lane() == LF_WARP - 1)
        notes()->warp_sizes[warp_index()] = count;
    lf_block_barrier();
    uint32_t size = warp_lane() < LF_WARPS ? notes()->warp_sizes[warp_lane()] : 0;
    return (counts){warp_total(warp_lane() < warp_index() ? size : 0), warp_total(size)};
}

LF_DEVICE bool is_followed(const tile *self) { return self->slice == 0 && !self->last; }

LF_DEVICE void publish_count(board shared, const tile *self, uint32_t part, uint32_t count) {
    if (is_followed(self) && lf_thread_index() < shared.shape->levels)
        publish(shared, lf_thread_index(), self->number, part, count);
}

/* Fills in the notes, and has a barrier. The last warps, which have no flags in a short tile, take
 * a part each, and then the last head. */
LF_DEVICE void look_back(const lf_compact_arguments *arguments, board shared, const tile *self) {
    const lf_compaction *plan = &arguments->plan;
    uint32_t job = LF_WARPS - 1 - warp_index();
    if (job < LF_MOST_TESTS) {
        bool asks = job < LF_MAXIMUM(plan->test_count, 1) && self->number > 0;
        notes()->earlier[job] = asks ? count_before(shared, self->number, job) : 0;
    } else if (!PACKS && job == LF_MOST_TESTS && plan->lengths.size > 0) {
        notes()->last_head = self->number > 0 ? find_last_head(arguments, shared, self->number) : 0;
    }
    lf_block_barrier();
}

/* For one thread of the last tile, with the sizes of the first two parts. */
LF_DEVICE void close_line(const lf_compact_arguments *arguments, const tile *self, int64_t first,
                          int64_t second, int64_t last_head) {
    int64_t needed =
        lf_compaction_close(&arguments->plan, self->first + self->length, first, second, last_head)
            .needed;
    if (needed > 0)
        lf_host_store(arguments->fault, lf_fault_word(LF_FAULT_CAPACITY, needed));
}
