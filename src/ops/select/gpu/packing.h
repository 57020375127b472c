/* Compaction of items of one or two bytes, for which a list would be larger than the tile.
 * Each warp packs a run of the stage in place, in rounds of one chunk a lane:
 *
 *     byte      0..15  16..31  ...  496..511   512..527  ...
 *     lane         0       1            31           0
 *     round        0       0             0           1
 *
 * The second part goes to a stage of its own. After the look-back (board.h), the warp copies its
 * runs out. */
#pragma once

#include "ops/select/gpu/chunks.h"
#include "ops/select/gpu/tile.h"

/* A warp's items of the tile. */
typedef struct warp_run {
    uint32_t first, end;
} warp_run;

/* The flags of a chunk's items, from the tile's item `first` on. */
LF_DEVICE uint32_t chunk_mask(uint32_t size, const lf_flags *mask, uint32_t stage, uint32_t first) {
    if (mask->bits)
        return (uint32_t)lf_load_bits(shared_at(stage + first / 8), 2 / size);
    if (size == 1)
        return nonzero_bytes(*(const chunk *)shared_at(stage + first));
    uint64_t bytes = *(const uint64_t *)shared_at(stage + first);
    return push_tops(1, push_tops(1, 0, nonzero(1, (uint32_t)(bytes >> 32))),
                     nonzero(1, (uint32_t)bytes));
}

/* `before` is the word before the chunk. Flags past the chunk's items may be set. */
LF_DEVICE uint32_t chunk_flags(uint32_t size, flag_kind kind, const lf_compact_arguments *arguments,
                               chunk items, uint32_t before, uint32_t first) {
    const lf_compaction *plan = &arguments->plan;
    const lf_test *test = &plan->tests[0];
    if (kind >= OF_INTEGER_KEYS)
        return heads(size, kind == OF_FLOAT_KEYS, &plan->order, items, before);
    uint32_t flags =
        kind == OF_BYTES
            ? chunk_mask(size, &test->flags, arguments->mask_stages[0], first)
            : on_arc(size, kind == OF_FLOATS, &test->arc, items) ^ -(uint32_t)test->arc.outside;
    if (plan->valid.data)
        flags &= chunk_mask(size, &plan->valid, arguments->mask_stages[LF_MOST_TESTS], first);
    return flags;
}

/* The step to the next place comes from the flag's bit: one under the store's own predicate would
 * reuse its register, and so wait for it. */
LF_DEVICE void pack_chunk(uint32_t size, chunk items, uint32_t flags, uint8_t *to) {
    LF_UNROLL
    for (uint32_t i = 0; i < LF_STAGE_CHUNK / size; i++) {
        uint32_t flag = flags & 1U << i;
        LF_FORGET(flag);
        if (flag)
            lf_store_bits(to, size, items[i * size / 4] >> i * size % 4 * 8);
        to += i == 0 ? flag * size : flag >> (i + 1 - size);
    }
}

/* Returns the number of items in the first part. `carried` is the word before the first key. */
LF_DEVICE uint32_t pack_run(uint32_t size, flag_kind kind, const lf_compact_arguments *arguments,
                            const tile *self, warp_run run, uint32_t carried) {
    uint32_t each = LF_STAGE_CHUNK / size, stage = arguments->stagings[0].offset, kept = 0;
    uint32_t forced = kind >= OF_INTEGER_KEYS && self->number == 0 && lf_thread_index() == 0;
    LF_ROLLED
    for (uint32_t round = run.first; round < run.end; round += LF_WARP * each, forced = 0) {
        uint32_t first = round + warp_lane() * each, before = 0;
        chunk items = *(const chunk *)shared_at(stage + first * size);
        if (kind >= OF_INTEGER_KEYS) {
            uint32_t passed = lf_shuffle_word(items[3], (warp_lane() - 1) % LF_WARP, LF_WARP);
            before = warp_lane() == 0 ? carried : passed;
            carried = passed;
        }
        uint32_t all = (1U << LF_MINIMUM(run.end - LF_MINIMUM(first, run.end), each)) - 1;
        uint32_t flags = (chunk_flags(size, kind, arguments, items, before, first) | forced) & all;
        uint32_t own = LF_COUNT_ONES(flags), sum = warp_sum_so_far(own), earlier = kept + sum - own;
        uint32_t more = lf_shuffle_word(sum, LF_WARP - 1, LF_WARP);
        lf_warp_barrier(LF_WARP);
        if (more > 0 && kept + more < round - run.first + LF_WARP * each)
            pack_chunk(size, items, flags, shared_at(stage + (run.first + earlier) * size));
        if (arguments->second_stage)
            pack_chunk(size, items, all & ~flags,
                       shared_at(arguments->second_stage + (first - earlier) * size));
        kept += more;
    }
    return kept;
}

LF_DEVICE uint32_t pack_sized(uint32_t size, const lf_compact_arguments *arguments,
                              const tile *self, warp_run run, uint32_t carried) {
    const lf_compaction *plan = &arguments->plan;
    if (plan->test_count == 0)
        return lf_equals_by_value(&plan->order)
                   ? pack_run(size, OF_FLOAT_KEYS, arguments, self, run, carried)
                   : pack_run(size, OF_INTEGER_KEYS, arguments, self, run, carried);
    if (!plan->tests[0].compares)
        return pack_run(size, OF_BYTES, arguments, self, run, carried);
    return plan->tests[0].arc.magnitude
               ? pack_run(size, OF_FLOATS, arguments, self, run, carried)
               : pack_run(size, OF_INTEGERS, arguments, self, run, carried);
}

LF_DEVICE uint32_t word_at(const uint32_t *words, uint32_t shift) {
    return (uint32_t)(((uint64_t)words[1] << 32 | words[0]) >> shift);
}

/* A warp copies bytes from an aligned place in shared memory, in whole cache lines of the output.
 */
LF_DEVICE void copy_run(uint8_t *output, uint32_t stage, uint32_t bytes) {
    enum { ROUND = LF_WARP * 4, AT_ONCE = 4 };
    uint32_t head = LF_MINIMUM((uint32_t)(-(uintptr_t)output % 4), bytes);
    uint32_t end = bytes - (bytes - head) % 4,
             odd = warp_lane() + (warp_lane() < head ? 0 : end - head);
    if (odd < bytes)
        output[odd] = *shared_at(stage + odd);
    uint32_t at = (warp_lane() * 4 - (uint32_t)(uintptr_t)output) % ROUND, shift = at % 4 * 8;
    const uint32_t *words = (const uint32_t *)shared_at(stage) + at / 4;
    uint32_t lead = -(uint32_t)(uintptr_t)output % ROUND;
    if (at < lead) { /* the lanes that end the first line */
        if (at < end)
            *(uint32_t *)(output + at) = word_at(words, shift);
        at += ROUND, words += LF_WARP;
    }
    LF_ROLLED
    for (; at + (AT_ONCE - 1) * ROUND < end; at += AT_ONCE * ROUND, words += AT_ONCE * LF_WARP) {
        uint32_t held[AT_ONCE];
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++)
            held[i] = word_at(words + i * LF_WARP, shift);
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++)
            *(uint32_t *)(output + at + i * ROUND) = held[i];
    }
    LF_ROLLED
    for (; at < end; at += ROUND, words += LF_WARP)
        *(uint32_t *)(output + at) = word_at(words, shift);
}

LF_DEVICE void move_runs(const lf_compact_arguments *arguments, const tile *self, warp_run run,
                         uint32_t kept, int64_t rank) {
    const lf_compaction *plan = &arguments->plan;
    LF_ROLLED
    for (uint32_t i = 0; i < plan->move_count; i++) {
        const lf_move *move = &plan->moves[i];
        stretch part = {arguments->stagings[0].offset, kept, rank};
        if (move->part > 0)
            part = (stretch){arguments->second_stage, run.end - run.first - kept,
                             lf_part_start(plan, 1) + self->first + run.first - rank};
        uint32_t count = room_for(part, &move->to);
        if (count > 0)
            copy_run(move->to.data + part.rank * WIDTH, part.start + run.first * WIDTH,
                     count * WIDTH);
    }
}

LF_DEVICE void compact_by_packing(const lf_compact_arguments *arguments) {
    const lf_compaction *plan = &arguments->plan;
    board shared;
    tile self = take_tile(arguments, &shared);
    if (self.absent)
        return;

    /* Pack. */
    uint32_t share = arguments->tile_items / LF_WARPS, carried = 0;
    warp_run run = {warp_index() * share};
    run.end = LF_MINIMUM(LF_MAXIMUM(self.length, run.first), run.first + share);
    if (plan->test_count == 0) { /* the warp before may overwrite that word */
        carried =
            ((const uint32_t *)shared_at(arguments->stagings[0].offset + run.first * WIDTH))[-1];
        lf_block_barrier();
    }
    uint32_t kept = pack_sized(WIDTH == 1 ? 1 : 2, arguments, &self, run, carried);

    /* Count, and look back. */
    counts found = add_up_warps(kept);
    publish_count(shared, &self, 0, found.total);
    if (found.total == 0 && !arguments->second_stage && !self.last)
        return;
    look_back(arguments, shared, &self);

    /* Write. */
    int64_t earlier = notes()->earlier[0];
    move_runs(arguments, &self, run, kept, earlier + found.earlier);
    if (self.last && lf_thread_index() == 0)
        close_line(arguments, &self, earlier + found.total, 0, 0);
}
