/* Compaction in one pass. A block copies a tile of each input to shared memory, where it can wait
 * for the tiles before it without holding registers.
 *
 *     items     a b c d e f g h ...    in the stage
 *     flags     0 1 1 0 0 1 0 1 ...    a word of 32 for each thread       flags.h
 *     list      1 2 5 7 ...            the places of the kept items       list.h
 *     output    b c f h ...            neighbours take neighbours         write.h
 *
 * The list is made while the tile's counts travel (board.h), and serves every output. Only the
 * innermost loops depend on a width. */
#include "ops/select/gpu/board.h"
#include "ops/select/gpu/flags.h"
#include "ops/select/gpu/write.h"

/* The counts of the first two parts share a word. */
enum { SECOND = 16 };

LF_DEVICE uint32_t first_of(uint32_t counts) { return counts % (1 << SECOND); }
LF_DEVICE uint32_t second_of(uint32_t counts) { return counts >> SECOND; }

typedef struct counts {
    uint32_t earlier, total; /* before the thread, and in the tile */
} counts;

LF_DEVICE counts count_flags(words own) {
    uint32_t mine = LF_COUNT_ONES(own.first) + (LF_COUNT_ONES(own.second) << SECOND), sum = mine;
    LF_UNROLL
    for (uint32_t distance = 1; distance < LF_WARP; distance *= 2) {
        uint32_t other = lf_shuffle_up_word(sum, distance, LF_WARP);
        sum += warp_lane() >= distance ? other : 0;
    }
    if (warp_lane() == LF_WARP - 1)
        notes()->warp_sizes[warp_index()] = sum;
    lf_block_barrier();
    uint32_t size = warp_lane() < LF_WARPS ? notes()->warp_sizes[warp_lane()] : 0;
    return (counts){sum - mine + lf_warp_total(warp_lane() < warp_index() ? size : 0),
                    lf_warp_total(size)};
}

LF_DEVICE void publish_counts(const lf_compaction *plan, board shared, const tile *self, words own,
                              counts found) {
    if (self->slice > 0 || self->left <= self->length)
        return;
    uint32_t level = lf_thread_index();
    if (level < shared.shape->levels) {
        publish(shared, level, self->number, 0, first_of(found.total));
        if (plan->test_count > 1)
            publish(shared, level, self->number, 1, second_of(found.total));
    }
    if (plan->lengths.size > 0 && own.first &&
        found.earlier + LF_COUNT_ONES(own.first) == found.total)
        publish(shared, 0, self->number, 1,
                lf_thread_index() * LF_WORD_ITEMS + 31 - (uint32_t)__builtin_clz(own.first));
}

/* The last warps, which have no flags in a short tile, take a level each. */
LF_DEVICE void look_back(const lf_compact_arguments *arguments, board shared, const tile *self,
                         bool needs_head) {
    uint32_t level = LF_WARPS - 1 - warp_index();
    if (level < shared.shape->levels) {
        LF_ROLLED
        for (uint32_t word = 0; word < LF_MAXIMUM(arguments->plan.test_count, 1); word++) {
            int64_t count = count_at_level(shared, level, self->number, word);
            if (warp_lane() == 0)
                notes()->earlier[word][level] = count;
        }
    } else if (level == LF_BOARD_LEVELS && needs_head) {
        int64_t head = find_last_head(shared, self->number, arguments->tile_items);
        if (warp_lane() == 0)
            notes()->last_head = head;
    }
}

LF_DEVICE int64_t earlier_in_part(uint32_t part) {
    int64_t sum = 0;
    LF_UNROLL
    for (uint32_t level = 0; level < LF_BOARD_LEVELS; level++)
        sum += notes()->earlier[part][level];
    return sum;
}

LF_DEVICE void list_parts(const lf_compact_arguments *arguments, words own, counts found) {
    uint32_t before = lf_thread_index() * LF_WORD_ITEMS;
    LF_ROLLED
    for (uint32_t part = 0; arguments->listed_parts >> part; part++) {
        uint32_t flags = own.first, start = first_of(found.earlier);
        if (part >= arguments->plan.test_count && part > 0) {
            flags = own.all & ~(own.first | own.second);
            start = before + first_of(found.total - found.earlier) +
                    second_of(found.total - found.earlier);
        } else if (part > 0) {
            flags = own.second;
            start = first_of(found.total) + second_of(found.earlier);
        }
        if (arguments->listed_parts >> part & 1)
            list_items(flags, start);
    }
}

LF_DEVICE stretch stretch_of(const lf_compaction *plan, uint32_t part, const tile *self,
                             stretch first, uint32_t second_size) {
    if (part == 0)
        return first;
    int64_t start = lf_part_start(plan, part), second = earlier_in_part(1);
    if (part < plan->test_count)
        return (stretch){first.size, second_size, start + second};
    return (stretch){first.size + second_size, self->length - first.size - second_size,
                     start + self->first - first.rank - second};
}

LF_DEVICE void write_outputs(const lf_compact_arguments *arguments, const tile *self, words own,
                             counts found) {
    const lf_compaction *plan = &arguments->plan;
    stretch first = {0, first_of(found.total), earlier_in_part(0)};
    LF_ROLLED
    for (uint32_t i = 0; i < plan->move_count; i++) {
        stretch part = stretch_of(plan, plan->moves[i].part, self, first, second_of(found.total));
        if (part.size > 0)
            move_items(arguments, i, self, part);
    }
    if (self->slice > 0)
        return;
    if (plan->places.to.size > 0)
        write_places(&plan->places, self, first);
    if (plan->lengths.size > 0 && first.size > 0)
        write_lengths(&plan->lengths, self, first);
    if (plan->inverse.size > 0)
        write_inverse(arguments, self, own.first, found.earlier, first.rank);
    if (self->left > self->length || lf_thread_index() > 0)
        return;
    int64_t head = first.size > 0 ? self->first + *list_at(first.size - 1) : notes()->last_head;
    int64_t needed = lf_compaction_close(plan, self->first + self->length, first.rank + first.size,
                                         earlier_in_part(1) + second_of(found.total), head);
    if (needed > 0)
        lf_host_store(arguments->fault, lf_fault_word(LF_FAULT_CAPACITY, needed));
}

/* `left` is negative in a tile that has no work. An empty line keeps its first tile. */
LF_DEVICE tile tile_of(const lf_compact_arguments *arguments, uint32_t block) {
    const lf_compaction *plan = &arguments->plan;
    int64_t length = plan->count.offsets ? lf_segments_given(&plan->count, 1) : plan->length;
    if (length < 0 || length > plan->length) {
        if (block == 0 && lf_thread_index() == 0)
            lf_host_store(arguments->fault, lf_fault_word(LF_FAULT_COUNT, 0));
        return (tile){.left = -1};
    }
    tile self = {lf_divide(block, &arguments->slices)};
    self.slice = block - self.number * arguments->slices.value;
    self.first = (int64_t)self.number * arguments->tile_items;
    self.left = length == self.first && length > 0 ? -1 : length - self.first;
    self.length = (uint32_t)LF_MINIMUM(self.left, arguments->tile_items);
    return self;
}

LF_KERNEL(compact, LF_BLOCK, lf_compact_arguments) {
    const lf_compaction *plan = &arguments.plan;
    if (lf_thread_index() < LF_MOST_TESTS * (LF_BOARD_LEVELS + 1))
        ((int64_t *)notes()->earlier)[lf_thread_index()] = 0;
    lf_await_earlier_kernels();
    uint32_t ticket = draw_ticket(&arguments), block = lf_block_index();
    if (!arguments.resident) {
        show_ticket(&arguments, ticket);
        lf_block_barrier();
        block = notes()->ticket % HALF;
    }

    /* Stage the tile. */
    tile self = tile_of(&arguments, block);
    if (self.left > 0)
        stage_tile(&arguments, &self);
    if (arguments.resident)
        show_ticket(&arguments, ticket);
    lf_copy_wait();
    lf_block_barrier();
    board shared = open_board(&arguments, block);
    if (self.left < 0)
        return;

    /* Count each part, and list its items while the counts travel. */
    words own = flags_of_tile(&arguments, &self);
    counts found = count_flags(own);
    publish_counts(plan, shared, &self, own, found);
    bool idle = found.total == 0 && arguments.listed_parts <= 1 && plan->inverse.size == 0;
    if (idle && self.left > self.length)
        return;
    list_parts(&arguments, own, found);
    look_back(&arguments, shared, &self, plan->lengths.size > 0 && self.number > 0);
    lf_block_barrier();
    write_outputs(&arguments, &self, own, found);
}

/* Unlike the driver's zeroing, this lets the next kernel start early. */
LF_KERNEL(compact_clear, LF_BLOCK, lf_clear_arguments) {
    lf_await_earlier_kernels();
    LF_ROLLED
    for (uint32_t at = lf_thread_index(); at < LF_CLEARED_WORDS; at += LF_BLOCK)
        if (lf_block_index() * LF_CLEARED_WORDS + at < arguments.count)
            arguments.words[lf_block_index() * LF_CLEARED_WORDS + at] = 0;
}
