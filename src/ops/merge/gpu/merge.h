/* The merge of two runs, after Odeh and others' "Merge Path".
 *
 * A block makes some neighbouring tiles of the result. Teams of lanes first search global memory
 * for where each tile starts in the runs; in a large merge, an earlier launch does. A tile's two
 * pieces are then copied to one stage, where each thread searches again and merges its own few keys
 * into a second stage. The next tile's pieces are on their way while this one is stored. */
#pragma once

#include "ops/merge/gpu/tile.h"

typedef struct tile_list {
    merge_tile tiles[LF_MERGE_TILES];
    int64_t starts[LF_MERGE_TILES + 1]; /* in the first run */
} tile_list;

/* How many of the first `taken` keys of the result are the first run's. The long steps are
 * multiples of a tile, so that all blocks probe the same few keys, which stay in the cache. */
LF_DEVICE int64_t find_path(key_kind kind, const lf_merge_job *job, const int64_t lengths[2],
                            int64_t taken) {
    const lf_merge_plan *plan = &job->plan;
    int64_t found = LF_MAXIMUM(taken - lengths[1], 0), most = LF_MINIMUM(taken, lengths[0]);
    uint32_t lanes = 1U << job->lane_bits, lane = lf_thread_index() % lanes;
    uint32_t team = ~0U >> (WARP - lanes) << (lf_thread_index() % WARP - lane);
    LF_ROLLED
    for (uint32_t round = 0; round < job->step_count; round++) {
        int64_t step = job->steps[round], probe = found + (lane + 1) * step;
        bool passes =
            probe <= most &&
            !precedes(kind, rank_of(kind, &plan->order, key_at(plan->keys[1], taken - probe)),
                      rank_of(kind, &plan->order, key_at(plan->keys[0], probe - 1)));
        found += LF_COUNT_ONES((uint32_t)lf_warp_ballot(passes, WARP) & team) * step;
    }
    return found;
}

/* Places in the stage are in bytes from here on, which spares each access a shift. */
LF_DEVICE key staged_at(uint32_t place) { return *(const key *)((char *)pieces_stage() + place); }

/* The same search in the stage. `sum` is that of the two places. Until the last few, the steps are
 * multiples of MERGE_EACH, and meet no bank conflicts. */
LF_DEVICE uint32_t narrow(key_kind kind, const lf_sort_order *order, uint32_t left, uint32_t most,
                          uint32_t sum, uint32_t range) {
    uint32_t probe = LF_MINIMUM(left + range / 2 * KEY_SIZE, most);
    bool fails = precedes(kind, rank_of(kind, order, staged_at(sum - probe)),
                          rank_of(kind, order, staged_at(probe - KEY_SIZE)));
    return fails ? left : probe;
}

typedef struct cursor {
    uint32_t place;
    key bits;
    number rank;
} cursor;

LF_DEVICE cursor cursor_at(key_kind kind, const lf_sort_order *order, uint32_t place) {
    return (cursor){place, staged_at(place), rank_of(kind, order, staged_at(place))};
}

/* Gives the result the next key of one run. */
LF_DEVICE void take(key_kind kind, const lf_sort_order *order, bool paired, bool overtakes,
                    cursor *left, cursor *right, key *merged, uint16_t *source, uint32_t origin) {
    uint32_t place = overtakes ? right->place : left->place;
    if (kind == CODES || KEY_SIZE == 1)
        *merged = overtakes ? right->bits : left->bits;
    else /* a rank's rank is its key */
        *merged = (key)rank_of(kind, order, (key)(overtakes ? right->rank : left->rank));
    if (paired)
        *source = (uint16_t)((place - origin) / KEY_SIZE);
    cursor next = cursor_at(kind, order, place + KEY_SIZE);
    if (overtakes)
        *right = next;
    else
        *left = next;
}

LF_DEVICE void merge_own(key_kind kind, const lf_merge_job *job, const merge_tile *tile) {
    const lf_sort_order *order = &job->plan.order;
    uint32_t taken = lf_thread_index() * MERGE_EACH, origin = tile->places[0] * KEY_SIZE;
    if (taken >= tile->counts[LF_MERGED])
        return;
    uint32_t place = origin + (LF_MAXIMUM(taken, tile->counts[1]) - tile->counts[1]) * KEY_SIZE;
    uint32_t most = origin + LF_MINIMUM(taken, tile->counts[0]) * KEY_SIZE;
    uint32_t sum = origin + (tile->places[1] + taken) * KEY_SIZE;
    LF_UNROLL
    for (uint32_t range = TILE_KEYS / 2 + 1; range > 1; range -= range / 2)
        place = narrow(kind, order, place, most, sum, range);
    cursor left = cursor_at(kind, order, place), right = cursor_at(kind, order, sum - place);
    key *merged = merged_stage() + tile->places[LF_MERGED] + taken;
    uint16_t *sources = source_stage() + taken;
    bool paired = job->plan.value_size > 0;
    LF_UNROLL
    for (uint32_t with_values = 0; with_values < 2; with_values++)
        if (tile->inland && paired == with_values) {
            LF_UNROLL
            for (uint32_t i = 0; i < MERGE_EACH; i++)
                take(kind, order, with_values, precedes(kind, right.rank, left.rank), &left, &right,
                     merged + i, sources + i, origin);
            return;
        }
    uint32_t left_end = origin + tile->counts[0] * KEY_SIZE;
    uint32_t right_end = (tile->places[1] + tile->counts[1]) * KEY_SIZE;
    LF_ROLLED
    for (uint32_t i = 0; i < MERGE_EACH; i++) {
        bool overtakes = (left.place >= left_end) |
                         ((right.place < right_end) & precedes(kind, right.rank, left.rank));
        take(kind, order, paired, overtakes, &left, &right, merged + i, sources + i, origin);
    }
}

/* For a tile that is all of one run. */
LF_DEVICE void copy_own(const lf_merge_job *job, const merge_tile *tile) {
    uint32_t first = tile->places[tile->counts[0] == 0];
    const key *from = pieces_stage() + first + lf_thread_index();
    key *to = merged_stage() + tile->places[LF_MERGED] + lf_thread_index();
    LF_UNROLL
    for (uint32_t at = 0; at < TILE_KEYS; at += LF_MERGE_BLOCK) {
        to[at] = from[at];
        if (job->plan.value_size > 0)
            source_stage()[lf_thread_index() + at] =
                (uint16_t)(first - tile->places[0] + lf_thread_index() + at);
    }
}

/* Returns how many tiles the block has. */
LF_DEVICE uint32_t list_tiles(const lf_merge_job *job, const int64_t lengths[2], tile_list *list) {
    int64_t total = lengths[0] + lengths[1], span = job->tiles * job->tile_items;
    int64_t first = lf_block_index() * span, end = LF_MINIMUM(first + span, total);
    if (first == 0 && lf_thread_index() == 0)
        lf_count_write(&job->plan.counts[LF_MERGED], total);
    if (first >= total)
        return 0;
    uint32_t tiles = ((uint32_t)(end - first) - 1) / job->tile_items + 1,
             team = lf_thread_index() >> job->lane_bits;
    if (job->starts) {
        if (lf_thread_index() <= tiles)
            list->starts[lf_thread_index()] =
                job->starts[(int64_t)lf_block_index() * job->tiles + lf_thread_index()];
    } else if ((lf_thread_index() & -WARP) >> job->lane_bits <= tiles) {
        int64_t taken = team <= tiles ? LF_MINIMUM(first + team * job->tile_items, end) : 0;
        int64_t start = FOR_KIND_OF(&job->plan.order, find_path, job, lengths, taken);
        if (team <= tiles)
            list->starts[team] = start;
    }
    lf_block_barrier();
    if (lf_thread_index() < tiles)
        list->tiles[lf_thread_index()] =
            describe_tile(job, lengths, first + lf_thread_index() * job->tile_items,
                          &list->starts[lf_thread_index()]);
    lf_block_barrier();
    return tiles;
}

LF_KERNEL(merge_paths, LF_MERGE_BLOCK, lf_merge_job) {
    const lf_merge_job *job = &arguments;
    int64_t lengths[2],
        tile = ((int64_t)lf_block_index() * LF_MERGE_BLOCK + lf_thread_index()) >> job->lane_bits;
    lf_await_earlier_kernels();
    LF_UNROLL
    for (int run = 0; run < 2; run++) {
        lengths[run] = lf_count_read(&job->plan.counts[run]);
        if (!lf_count_allows(&job->plan.counts[run], lengths[run]))
            return;
    }
    int64_t taken = LF_MINIMUM(tile * job->tile_items, lengths[0] + lengths[1]);
    job->starts[tile] = FOR_KIND_OF(&job->plan.order, find_path, job, lengths, taken);
}

LF_KERNEL(merge_tiles, LF_MERGE_BLOCK, lf_merge_job) {
    LF_SHARED(tile_list, list);
    const lf_merge_job *job = &arguments;
    int64_t lengths[2];
    lf_await_earlier_kernels();
    if (!lf_count_get(&job->plan.counts[0], job->fault, &lengths[0]) ||
        !lf_count_get(&job->plan.counts[1], job->fault, &lengths[1]))
        return;
    uint32_t tiles = list_tiles(job, lengths, list);
    LF_ROLLED
    for (uint32_t next = 0; tiles > 0; next++) {
        if (next < tiles)
            start_loading(job, &list->tiles[next]);
        if (next > 0 && job->plan.keys[LF_MERGED].data)
            store_keys(job, &list->tiles[next - 1]);
        if (next > 0 && job->plan.value_size > 0)
            move_values(job, &list->tiles[next - 1]);
        if (next == tiles)
            return;
        const merge_tile *tile = &list->tiles[next];
        if (job->prefetched_size > 0)
            prefetch_values(job, tile);
        lf_copy_wait();
        lf_block_barrier();
        if (tile->counts[0] == 0 || tile->counts[1] == 0)
            copy_own(job, tile);
        else
            FOR_KIND_OF(&job->plan.order, merge_own, job, tile);
        lf_block_barrier();
    }
}
