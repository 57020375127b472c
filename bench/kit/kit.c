/* A kernel for each primitive of the kit. cub.cu has the twins. */
#include "frame.h"

#include <lanefold/kernel.h>

#ifndef SUM
#define SUM plus
#define LANE_SUM lf_sum_u32 /* as C does, narrow values are added as words */
#define LF_COMBINE plus
#define LF_ITEM item
#define LF_COMMUTATIVE
#include <lanefold/kernel/combine.h>
#else
#define LANE_SUM SUM
#endif

#define LF_COMPARE less
#define LF_ITEM item
#include <lanefold/kernel/compare.h>

#define STORAGE(bytes) LF_SHARED_STORAGE(storage, bytes)
#define TILE_STORAGE(group) LF_EXCHANGE_STORAGE(storage, group, EACH, item)
#define WARP_STORAGE(width)                                                                        \
    typedef LF_STORAGE(LF_EXCHANGE_BYTES(LF_WARP_OF(width), EACH, item))                           \
        each_warp[THREADS / (width)];                                                              \
    LF_SHARED(each_warp, all);                                                                     \
    auto storage = &(*all)[lf_thread_index() / (width)]
#define RANKS(draw)                                                                                \
    int ranks[EACH];                                                                               \
    draw(ranks)
#define WAVE LF_WARP_OF(32)
#define COUNT arguments.count
#define BARRIER lf_block_barrier()

#define EXCHANGE(name, group, from, to)                                                            \
    BLOCK_KERNEL(name, TILE_STORAGE(group),                                                        \
                 lf_group_exchange(group, from, to, items, items, storage))
EXCHANGE(striped_to_blocked, THREADS, LF_STRIPED, LF_BLOCKED)
EXCHANGE(blocked_to_striped, THREADS, LF_BLOCKED, LF_STRIPED)
EXCHANGE(warp_striped_to_blocked, THREADS, LF_WARP_STRIPED, LF_BLOCKED)
EXCHANGE(blocked_to_warp_striped, THREADS, LF_BLOCKED, LF_WARP_STRIPED)
EXCHANGE(sliced_striped_to_blocked, LF_SLICED(THREADS), LF_STRIPED, LF_BLOCKED)
EXCHANGE(sliced_blocked_to_warp_striped, LF_SLICED(THREADS), LF_BLOCKED, LF_WARP_STRIPED)
WARP_KERNEL(warp_exchange, WARP_STORAGE(32),
            lf_group_exchange(WAVE, LF_BLOCKED, LF_STRIPED, items, items, storage))
WARP_KERNEL(narrow_exchange, WARP_STORAGE(NARROW),
            lf_group_exchange(LF_WARP_OF(NARROW), LF_STRIPED, LF_BLOCKED, items, items, storage))

BLOCK_KERNEL(scatter_to_blocked, TILE_STORAGE(THREADS);
             RANKS(random_ranks),
             lf_group_scatter(THREADS, LF_BLOCKED, items, items, ranks, storage))
BLOCK_KERNEL(scatter_to_striped, TILE_STORAGE(THREADS);
             RANKS(reversed_ranks),
             lf_group_scatter(THREADS, LF_STRIPED, items, items, ranks, storage))
BLOCK_KERNEL(scatter_guarded, TILE_STORAGE(THREADS);
             RANKS(random_ranks),
             lf_group_scatter_guarded(THREADS, LF_STRIPED, items, items, ranks, storage))
BLOCK_KERNEL(scatter_flagged, TILE_STORAGE(THREADS); RANKS(random_ranks); bool flags[EACH];
             EACH_SLOT(i) flags[i] = COUNT > i,
             lf_group_scatter_flagged(THREADS, LF_STRIPED, items, items, ranks, flags, storage))
/* CUB has no gather, but gathering by a reversal is scattering by it. */
BLOCK_KERNEL(gather, TILE_STORAGE(THREADS); int ranks[EACH];
             EACH_SLOT(i) ranks[i] = (int)(TILE - 1 - lf_thread_index() - i * THREADS),
             lf_group_gather(THREADS, LF_STRIPED, items, items, ranks, storage))

LOAD_KERNEL(load_blocked, , , lf_group_load(THREADS, LF_BLOCKED, loaded, source, LF_WHOLE))
LOAD_KERNEL(load_striped, , , lf_group_load(THREADS, LF_STRIPED, loaded, source, LF_WHOLE))
LOAD_KERNEL(load_partial, , , lf_group_load(THREADS, LF_STRIPED, loaded, source, COUNT))
LOAD_KERNEL(load_transposed, TILE_STORAGE(THREADS), BARRIER,
            lf_group_load_transposed(THREADS, loaded, source, LF_WHOLE, storage))
LOAD_KERNEL(load_transposed_partial, TILE_STORAGE(THREADS), BARRIER,
            lf_group_load_transposed(THREADS, loaded, source, COUNT, storage))
STORE_KERNEL(store_blocked, , , lf_group_store(THREADS, LF_BLOCKED, stored, target, LF_WHOLE))
STORE_KERNEL(store_striped, , , lf_group_store(THREADS, LF_STRIPED, stored, target, LF_WHOLE))
STORE_KERNEL(store_transposed, TILE_STORAGE(THREADS), BARRIER,
             lf_group_store_transposed(THREADS, stored, target, LF_WHOLE, storage))
STORE_KERNEL(store_transposed_partial, TILE_STORAGE(THREADS), BARRIER,
             lf_group_store_transposed(THREADS, stored, target, COUNT, storage))

#define KEEP_IN(width, result)                                                                     \
    item total = result;                                                                           \
    items[0] = lf_thread_index() % (width) == 0 ? total : items[0]
BLOCK_KERNEL(reduce, STORAGE(LF_REDUCE_BYTES(THREADS, item)), nudge(items, round);
             KEEP_IN(THREADS, lf_group_reduce_items(THREADS, SUM, items, LF_WHOLE, storage)))
BLOCK_KERNEL(reduce_quick, STORAGE(LF_QUICK_REDUCE_BYTES(THREADS, item)), nudge(items, round);
             KEEP_IN(THREADS, lf_group_reduce_items(THREADS, SUM, items, LF_WHOLE, storage)))
BLOCK_KERNEL(reduce_partial, STORAGE(LF_REDUCE_BYTES(THREADS, item)),
             ; KEEP_IN(THREADS, lf_group_reduce(THREADS, SUM, items[0], COUNT / EACH, storage)))
WARP_KERNEL(warp_reduce, ,
            KEEP_IN(32, (item)lf_group_reduce(WAVE, LANE_SUM, items[0], LF_WHOLE, LF_NO_STORAGE)))
WARP_KERNEL(narrow_reduce, ,
            KEEP_IN(NARROW,
                    lf_group_reduce(LF_WARP_OF(NARROW), SUM, items[0], LF_WHOLE, LF_NO_STORAGE)))
WARP_KERNEL(segmented_reduce, , bool is_head = hash(lf_thread_index() + round) >> 29 == 0;
            item total = lf_group_reduce_segments(WAVE, SUM, items[0], is_head);
            items[0] = is_head ? total : items[0])

#define SCAN_STORAGE STORAGE(LF_SCAN_BYTES(THREADS, item))
BLOCK_KERNEL(scan, SCAN_STORAGE, lf_group_scan_items(THREADS, SUM, items, LF_WHOLE, storage))
BLOCK_KERNEL(scan_exclusive, SCAN_STORAGE,
             lf_group_scan_items(THREADS, SUM, items, LF_WHOLE, storage, .exclusive = true))
BLOCK_KERNEL(scan_running, SCAN_STORAGE;
             item running = 1, lf_group_scan_items(THREADS, SUM, items, LF_WHOLE, storage,
                                                   .exclusive = true, .prefix = &running))
BLOCK_KERNEL(scan_sliced, STORAGE(LF_SCAN_BYTES(LF_SLICED(THREADS), item)),
             lf_group_scan_items(LF_SLICED(THREADS), SUM, items, LF_WHOLE, storage))
WARP_KERNEL(warp_scan, , items[0] = lf_group_scan(WAVE, SUM, items[0], LF_WHOLE, LF_NO_STORAGE))
WARP_KERNEL(narrow_scan, ,
            items[0] = lf_group_scan(LF_WARP_OF(NARROW), SUM, items[0], LF_WHOLE, LF_NO_STORAGE))

#define SHUFFLE_STORAGE STORAGE(LF_SHUFFLE_BYTES(THREADS, item))
BLOCK_KERNEL(shuffle, SHUFFLE_STORAGE,
             lf_group_shuffle(THREADS, items[0], lf_thread_index() + COUNT % 8, storage))
BLOCK_KERNEL(difference, SHUFFLE_STORAGE,
             lf_group_difference_left(THREADS, minus, items, items, LF_WHOLE, NULL, storage))
BLOCK_KERNEL(heads, SHUFFLE_STORAGE, int flags[EACH];
             lf_group_flag_heads(THREADS, differ, items, flags, LF_WHOLE, NULL, storage);
             EACH_SLOT(i) items[i] += (item)flags[i])
BLOCK_KERNEL(tails, SHUFFLE_STORAGE, int flags[EACH];
             lf_group_flag_tails(THREADS, differ, items, flags, LF_WHOLE, NULL, storage);
             EACH_SLOT(i) items[i] += (item)flags[i])

typedef uint32_t counts[BINS];
BLOCK_KERNEL(histogram, LF_SHARED(counts, counters); uint32_t bins[EACH];
             random_digits(bins, 8), lf_group_histogram(THREADS, bins, LF_WHOLE, *counters, BINS);
             items[0] += (item)(*counters)[lf_thread_index() % BINS])

BLOCK_KERNEL(
    run_length_decode, STORAGE(LF_RUNS_BYTES(THREADS, RUNS, item)), item values[RUNS];
    uint32_t lengths[RUNS]; draw_runs(items, values, lengths, round);
    lf_staged_runs runs = lf_group_stage_runs(THREADS, values, lengths, storage);
    for (uint32_t first = 0; first + TILE <= runs.total; first += TILE) {
        item decoded[EACH];
        lf_group_decode_runs(THREADS, runs, first, decoded);
        EACH_SLOT(i) items[i] += decoded[i];
    })

#define RANK(name, arrangement, bits)                                                              \
    BLOCK_KERNEL(name, STORAGE(LF_RANK_BYTES(THREADS, arrangement, bits)); uint32_t digits[EACH];  \
                 random_digits(digits, bits), uint32_t ranks[EACH]; lf_group_radix_rank(           \
                     THREADS, arrangement, bits, digits, ranks, LF_WHOLE, NULL, storage);          \
                 EACH_SLOT(i) items[i] = (item)ranks[i],                                           \
                 digits[i] = (digits[i] + ranks[i]) % (1 << (bits)))
RANK(rank_blocked, LF_BLOCKED, 4)
RANK(rank_warp_striped, LF_WARP_STRIPED, 8)

#define VALUES                                                                                     \
    item values[EACH];                                                                             \
    EACH_SLOT(i) values[i] = items[i]
#define MIX EACH_SLOT(i) items[i] += values[i]
#define RADIX_STORAGE STORAGE(LF_RADIX_SORT_BYTES(THREADS, EACH, item))
BLOCK_KERNEL(radix_sort, RADIX_STORAGE, scramble(items);
             lf_group_radix_sort(THREADS, items, LF_WHOLE, storage))
BLOCK_KERNEL(radix_sort_pairs, RADIX_STORAGE, VALUES; scramble(items);
             lf_group_radix_sort_pairs(THREADS, items, values, LF_WHOLE, storage); MIX)
BLOCK_KERNEL(merge_sort, TILE_STORAGE(THREADS), scramble(items);
             lf_group_merge_sort(THREADS, less, items, LF_WHOLE, storage))
BLOCK_KERNEL(merge_sort_pairs, TILE_STORAGE(THREADS), VALUES; scramble(items);
             lf_group_merge_sort_pairs(THREADS, less, items, values, LF_WHOLE, storage); MIX)
WARP_KERNEL(warp_merge_sort, WARP_STORAGE(32), scramble(items);
            lf_group_merge_sort(WAVE, less, items, LF_WHOLE, storage))
