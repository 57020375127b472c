/* Compaction of any items, by a list. A block copies a tile of each input to shared memory, where
 * it can wait for the tiles before it without holding registers.
 *
 *     items     a b c d e f g h ...    in the stage
 *     flags     0 1 1 0 0 1 0 1 ...    a word of 32 for each thread       flags.h
 *     list      1 2 5 7 ...            the places of the kept items       list.h
 *     output    b c f h ...            neighbours take neighbours         write.h
 *
 * The list is made while the tile's counts travel (board.h), and serves every output. Only the
 * innermost loops depend on a width. */
#pragma once

#include "ops/select/gpu/flags.h"
#include "ops/select/gpu/numbers.h"
#include "ops/select/gpu/write.h"

/* The counts of the first two parts share a word. */
enum { SECOND = 16 };

LF_DEVICE uint32_t first_of(uint32_t counts) { return counts % (1 << SECOND); }
LF_DEVICE uint32_t second_of(uint32_t counts) { return counts >> SECOND; }

LF_DEVICE counts count_flags(words own) {
    uint32_t mine = LF_COUNT_ONES(own.first) + (LF_COUNT_ONES(own.second) << SECOND);
    uint32_t sum = warp_sum_so_far(mine);
    counts found = add_up_warps(sum);
    found.earlier += sum - mine;
    return found;
}

LF_DEVICE void publish_counts(const lf_compaction *plan, board shared, const tile *self, words own,
                              counts found) {
    publish_count(shared, self, 0, first_of(found.total));
    if (plan->test_count > 1)
        publish_count(shared, self, 1, second_of(found.total));
    bool has_last = found.total > 0
                        ? own.first && found.earlier + LF_COUNT_ONES(own.first) == found.total
                        : lf_thread_index() == 0;
    if (plan->lengths.size > 0 && is_followed(self) && has_last)
        publish(shared, 0, self->number, 1,
                own.first ? lf_thread_index() * LF_WORD_ITEMS + highest_bit(own.first) + 1 : 0);
}

LF_DEVICE void list_parts(const lf_compact_arguments *arguments, words own, counts found) {
    uint32_t later = found.total - found.earlier,
             rest = 1 << LF_MAXIMUM(arguments->plan.test_count, 1);
    if (arguments->listed_parts & 1)
        list_items(own.first, first_of(found.earlier));
    if (arguments->listed_parts & 2 & ~rest)
        list_items(own.second, first_of(found.total) + second_of(found.earlier));
    if (arguments->listed_parts & rest)
        list_items(own.all & ~(own.first | own.second),
                   lf_thread_index() * LF_WORD_ITEMS + first_of(later) + second_of(later));
}

LF_DEVICE stretch stretch_of(const lf_compaction *plan, uint32_t part, const tile *self,
                             stretch first, uint32_t second_size) {
    if (part == 0)
        return first;
    int64_t start = lf_part_start(plan, part), second = notes()->earlier[1];
    if (part < plan->test_count)
        return (stretch){first.size, second_size, start + second};
    return (stretch){first.size + second_size, self->length - first.size - second_size,
                     start + self->first - first.rank - second};
}

LF_DEVICE void write_outputs(const lf_compact_arguments *arguments, const tile *self, words own,
                             counts found) {
    const lf_compaction *plan = &arguments->plan;
    stretch first = {0, first_of(found.total), notes()->earlier[0]};

    LF_UNROLL
    for (uint32_t i = 0; PLAIN && i < LF_MOST_PARTS; i++)
        if (i < plan->move_count)
            move_staged(WIDTH, &plan->moves[i].to, arguments->routes[i].stage,
                        stretch_of(plan, plan->moves[i].part, self, first, second_of(found.total)));
    LF_ROLLED
    for (uint32_t i = 0; !PLAIN && i < plan->move_count; i++)
        move_items(arguments, i, self,
                   stretch_of(plan, plan->moves[i].part, self, first, second_of(found.total)));
    if (self->slice > 0)
        return;
    if (plan->places.to.size > 0 && first.size > 0)
        write_places(plan, self, first);
    if (plan->lengths.size > 0 && first.size > 0)
        write_lengths(&plan->lengths, self, first);
    if (!PLAIN && plan->inverse.size > 0)
        write_inverse(arguments, self, own.first, found.earlier, first.rank);
    if (self->last && lf_thread_index() == 0)
        close_line(arguments, self, first.rank + first.size,
                   notes()->earlier[1] + second_of(found.total),
                   first.size > 0 ? self->first + *list_at(first.size - 1) : notes()->last_head);
}

LF_DEVICE void compact_by_list(const lf_compact_arguments *arguments) {
    const lf_compaction *plan = &arguments->plan;
    board shared;
    tile self = take_tile(arguments, &shared);
    if (self.absent)
        return;

    /* Count each part. */
    words own = flags_of_tile(arguments, &self);
    counts found = count_flags(own);
    publish_counts(plan, shared, &self, own, found);
    if (found.total == 0 && arguments->listed_parts <= 1 && (PLAIN || plan->inverse.size == 0) &&
        !self.last)
        return;

    /* List the items while the counts travel, and look back. */
    list_parts(arguments, own, found);
    look_back(arguments, shared, &self);
    write_outputs(arguments, &self, own, found);
}
