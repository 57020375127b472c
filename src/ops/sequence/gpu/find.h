/* Find first. The blocks take tiles in turn, from the start, and test 16 bytes at a time.
 *
 * A block that finds an item stops, and posts the place of its 16 bytes, which stops every block
 * whose next tile lies further on. The last block to arrive takes the least of all their places,
 * and looks there for the item itself. No block waits. */
#pragma once

#include "ops/sequence/gpu/item.h"

#include <lanefold/kernel/operators.h>

enum { FIND_TILE = LF_FIND_BLOCK * LF_FIND_PIECES * PIECE_ITEMS, CAREFUL_DEPTH = 8 };

static constexpr uint32_t NOT_IN_TILE = UINT32_MAX;
static constexpr uint64_t NOWHERE = UINT64_MAX;

/* For narrow items: in each one's top bit, whether it is on a plain arc. */
LF_DEVICE uint32_t each_on_arc(const lf_arc *arc, uint32_t items) {
    uint32_t shift = (LANE_WIDTH - 1) % 32, ones = TOP_BITS >> shift,
             span = (uint32_t)arc->span * ones;
    items ^= ((items & TOP_BITS) >> shift) * (uint32_t)arc->magnitude;
    uint32_t along = subtract_each(items, (uint32_t)arc->low * ones);
    uint32_t lower_bits_fit = (span | TOP_BITS) - (along & ~TOP_BITS);
    return (span & ~along) | (~(span ^ along) & lower_bits_fit);
}

LF_DEVICE bool any_passes(const lf_arc *arc, piece words) {
    uint32_t passing = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_MINIMUM(PIECE_ITEMS + 0, 4); i++)
        if (ITEM_SIZE < 4)
            passing |= each_on_arc(arc, words[i]) ^ (arc->outside ? ~0U : 0);
        else
            passing |= lf_arc_passes(arc, item_in(words, i), ITEM_SIZE) ? TOP_BITS : 0;
    return passing & TOP_BITS;
}

/* Where the thread's first piece that has such an item starts, in a whole tile. */
LF_DEVICE uint32_t look_at_pieces(const lf_arc *arc, const piece *pieces) {
    piece words[LF_FIND_PIECES];
    LF_UNROLL
    for (uint32_t i = 0; i < LF_FIND_PIECES; i++)
        words[i] = pieces[lf_thread_index() + i * LF_FIND_BLOCK];
    uint32_t found = NOT_IN_TILE;
    LF_UNROLL
    for (uint32_t i = LF_FIND_PIECES; i-- > 0;)
        if (any_passes(arc, words[i]))
            found = (lf_thread_index() + i * LF_FIND_BLOCK) * PIECE_ITEMS;
    return found;
}

LF_DEVICE item item_at(const lf_find_plan *plan, int64_t place) {
    return *(const item *)(plan->items.data + place * plan->items.stride);
}

/* What the call would give if this were the first item; `count` or more if it does not pass. */
LF_DEVICE int64_t answer_of(const lf_find_plan *plan, int64_t place, item bits) {
    if (ITEM_SIZE == 1 && plan->bits)
        return lf_first_flag(plan, place, (uint32_t)bits);
    return lf_arc_passes(&plan->arc, bits, ITEM_SIZE) ? place : INT64_MAX;
}

/* The thread's first such item in any tile, which may overhang the `items` that there are. */
LF_DEVICE uint32_t look_at_items(const lf_find_plan *plan, int64_t first, int64_t items,
                                 int64_t count) {
    uint32_t found = NOT_IN_TILE, end = (uint32_t)LF_MINIMUM(items - first, FIND_TILE);
    LF_ROLLED
    for (uint32_t at = (uint32_t)LF_MAXIMUM(-first, 0) + lf_thread_index();
         at < end && found == NOT_IN_TILE; at += CAREFUL_DEPTH * LF_FIND_BLOCK) {
        item bits[CAREFUL_DEPTH];
        LF_UNROLL
        for (uint32_t i = 0; i < CAREFUL_DEPTH; i++)
            bits[i] = item_at(plan, first + LF_MINIMUM(at + i * LF_FIND_BLOCK, end - 1));
        LF_UNROLL
        for (uint32_t i = CAREFUL_DEPTH; i-- > 0;) {
            uint32_t own = LF_MINIMUM(at + i * LF_FIND_BLOCK, end - 1);
            found = answer_of(plan, first + own, bits[i]) < count ? own : found;
        }
    }
    return found;
}

typedef struct find_storage {
    LF_STORAGE(LF_REDUCE_BYTES(LF_FIND_BLOCK, uint64_t)) reduce;
    /* By the parity of a round: its number if its tile has such an item, and if it is the last. */
    uint32_t votes[2][2];
    uint32_t is_last;
} find_storage;

/* Gives the first thread a place at most 16 bytes before the block's first item that passes. Tiles
 * start at multiples of 16 bytes. */
LF_DEVICE uint64_t search_tiles(const lf_find_job *job, int64_t items, int64_t count,
                                find_storage *shared) {
    const lf_find_plan *plan = &job->plan;
    int64_t step = (int64_t)lf_block_count(0) * FIND_TILE;
    int64_t first = (int64_t)lf_block_index() * FIND_TILE -
                    (int64_t)((uintptr_t)plan->items.data % 16 / ITEM_SIZE);
    bool quick = plan->items.stride == ITEM_SIZE && lf_arc_is_plain(&plan->arc, ITEM_SIZE);
    LF_ROLLED
    for (uint32_t round = 1; first < items; first += step, round++) {
        /* A bitmap's first and last bytes have bits that do not count. */
        bool whole = quick && first >= plan->bits && first + FIND_TILE + plan->bits <= items;
        uint32_t found =
            whole
                ? look_at_pieces(&plan->arc, (const piece *)(plan->items.data + first * ITEM_SIZE))
                : look_at_items(plan, first, items, count);
        uint32_t *votes = shared->votes[round % 2];
        if (found != NOT_IN_TILE)
            votes[0] = round;
        else if (lf_thread_index() == 0 && first + step < items)
            votes[1] = lf_device_load(&job->board->stop) - 1 < (uint64_t)(first + step) ? round : 0;
        lf_block_barrier();
        if (votes[0] == round)
            return (uint64_t)(first + lf_group_reduce(LF_FIND_BLOCK, lf_min_u32, found, LF_WHOLE,
                                                      &shared->reduce));
        if (votes[1] == round)
            break;
    }
    return NOWHERE;
}

/* Returns whether this block is the last, whose first thread then has the least place of all. */
LF_DEVICE bool arrive(const lf_find_job *job, uint64_t *found, find_storage *shared) {
    uint32_t blocks = lf_block_count(0);
    if (lf_thread_index() == 0) {
        if (*found != NOWHERE)
            lf_device_store(&job->board->stop, *found + 1);
        lf_device_store(&job->firsts[lf_block_index()], *found);
        shared->is_last = lf_device_arrive(&job->board->arrivals) == blocks - 1;
    }
    lf_block_barrier();
    if (!shared->is_last)
        return false;
    uint64_t least = NOWHERE;
    LF_ROLLED
    for (uint32_t block = lf_thread_index(); block < blocks; block += LF_FIND_BLOCK)
        least = LF_MINIMUM(least, lf_device_load(&job->firsts[block]));
    *found = lf_group_reduce(LF_FIND_BLOCK, lf_min_u64, least, LF_WHOLE, &shared->reduce);
    if (lf_thread_index() == 0)
        job->board->stop = job->board->arrivals = 0;
    return true;
}

LF_KERNEL(find_first, LF_FIND_BLOCK, lf_find_job) {
    LF_SHARED(find_storage, shared);
    const lf_find_plan *plan = &arguments.plan;
    int64_t count;
    if (lf_thread_index() < 4)
        shared->votes[lf_thread_index() / 2][lf_thread_index() % 2] = 0;
    lf_block_barrier();
    lf_await_earlier_kernels();
    if (!lf_count_get(&plan->count, arguments.fault, &count))
        return;
    int64_t items = plan->bits && count > 0 ? (count + plan->first_bit + 7) / 8 : count;
    uint64_t found = count > 0 ? search_tiles(&arguments, items, count, shared) : NOWHERE;
    if ((lf_block_count(0) > 1 && !arrive(&arguments, &found, shared)) || lf_thread_index() >= WARP)
        return;
    lf_shuffle_bytes(&found, sizeof found, LF_BY_INDEX, 0, 0, WARP);
    int64_t place = (int64_t)LF_MINIMUM(found, items) + lf_thread_index(), answer = count;
    if (place < items && lf_thread_index() < PIECE_ITEMS)
        answer = LF_MINIMUM(answer_of(plan, place, item_at(plan, place)), count);
    answer = lf_group_reduce(LF_WARP_OF(WARP), lf_min_i64, answer, LF_WHOLE, LF_NO_STORAGE);
    if (lf_thread_index() == 0)
        lf_count_write(&plan->index, answer);
}
