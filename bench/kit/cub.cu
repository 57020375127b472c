/* The twins of kit.c's kernels. Where CUB has several ways, each is a kernel NAME__WAY. */
#include "frame.h"

#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_rank.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_run_length_decode.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_shuffle.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

using namespace cub;

/* Each declares the type `Way` and its `storage`. */
#define USING(...)                                                                                 \
    using Way = __typeof__(__VA_ARGS__);                                                           \
    __shared__ Way::TempStorage storage
#define USING_WARPS(width, ...)                                                                    \
    using Way = __typeof__(__VA_ARGS__);                                                           \
    __shared__ Way::TempStorage all[THREADS / (width)];                                            \
    auto &storage = all[threadIdx.x / (width)]
#define RANKS(draw)                                                                                \
    int ranks[EACH];                                                                               \
    draw(ranks)
#define COUNT (int)arguments.count
#define BARRIER lf_block_barrier()

using Exchange = BlockExchange<item, THREADS, EACH>;
using Sliced = BlockExchange<item, THREADS, EACH, true>;
#define EXCHANGE(name, type, call) BLOCK_KERNEL(name, USING(type), Way(storage).call(items, items))
EXCHANGE(striped_to_blocked, Exchange, StripedToBlocked)
EXCHANGE(blocked_to_striped, Exchange, BlockedToStriped)
EXCHANGE(warp_striped_to_blocked, Exchange, WarpStripedToBlocked)
EXCHANGE(blocked_to_warp_striped, Exchange, BlockedToWarpStriped)
EXCHANGE(sliced_striped_to_blocked, Sliced, StripedToBlocked)
EXCHANGE(sliced_blocked_to_warp_striped, Sliced, BlockedToWarpStriped)
WARP_KERNEL(warp_exchange, USING_WARPS(32, WarpExchange<item, EACH>),
            Way(storage).BlockedToStriped(items, items))
WARP_KERNEL(narrow_exchange, USING_WARPS(NARROW, WarpExchange<item, EACH, NARROW>),
            Way(storage).StripedToBlocked(items, items))

BLOCK_KERNEL(scatter_to_blocked, USING(Exchange);
             RANKS(random_ranks), Way(storage).ScatterToBlocked(items, items, ranks))
BLOCK_KERNEL(scatter_to_striped, USING(Exchange);
             RANKS(reversed_ranks), Way(storage).ScatterToStriped(items, items, ranks))
BLOCK_KERNEL(scatter_guarded, USING(Exchange);
             RANKS(random_ranks), Way(storage).ScatterToStripedGuarded(items, items, ranks))
BLOCK_KERNEL(scatter_flagged, USING(Exchange); RANKS(random_ranks); bool flags[EACH];
             EACH_SLOT(i) flags[i] = arguments.count > i,
             Way(storage).ScatterToStripedFlagged(items, items, ranks, flags))
BLOCK_KERNEL(gather, USING(Exchange); int ranks[EACH];
             EACH_SLOT(i) ranks[i] = (int)(TILE - 1 - lf_thread_index() - i * THREADS),
             Way(storage).ScatterToStriped(items, items, ranks))

#define LOAD(name, way, barrier, ...)                                                              \
    LOAD_KERNEL(name, USING(BlockLoad<item, THREADS, EACH, BLOCK_LOAD_##way>), barrier,            \
                Way(storage).Load(source, loaded __VA_ARGS__))
LOAD(load_blocked__direct, DIRECT, )
LOAD(load_blocked__vectorize, VECTORIZE, )
LOAD(load_striped, STRIPED, )
LOAD(load_partial, STRIPED, , , COUNT)
LOAD(load_transposed__block, TRANSPOSE, BARRIER)
LOAD(load_transposed__warp, WARP_TRANSPOSE, BARRIER)
LOAD(load_transposed_partial, WARP_TRANSPOSE, BARRIER, , COUNT, 0)

#define STORE(name, way, barrier, ...)                                                             \
    STORE_KERNEL(name, USING(BlockStore<item, THREADS, EACH, BLOCK_STORE_##way>), barrier,         \
                 Way(storage).Store(target, stored __VA_ARGS__))
STORE(store_blocked__direct, DIRECT, )
STORE(store_blocked__vectorize, VECTORIZE, )
STORE(store_striped, STRIPED, )
STORE(store_transposed__block, TRANSPOSE, BARRIER)
STORE(store_transposed__warp, WARP_TRANSPOSE, BARRIER)
STORE(store_transposed_partial, WARP_TRANSPOSE, BARRIER, , COUNT)

#define KEEP_IN(width, result)                                                                     \
    item total = result;                                                                           \
    items[0] = threadIdx.x % (width) == 0 ? total : items[0]
#define REDUCE(name, way)                                                                          \
    BLOCK_KERNEL(name, USING(BlockReduce<item, THREADS, BLOCK_REDUCE_##way>), nudge(items, round); \
                 KEEP_IN(THREADS, Way(storage).Sum(items)))
REDUCE(reduce, WARP_REDUCTIONS)
REDUCE(reduce_quick__warps, WARP_REDUCTIONS)
REDUCE(reduce_quick__raking, RAKING)
REDUCE(reduce_quick__commutative, RAKING_COMMUTATIVE_ONLY)
BLOCK_KERNEL(reduce_partial, USING(BlockReduce<item, THREADS>),
             KEEP_IN(THREADS, Way(storage).Sum(items[0], arguments.count / EACH)))
WARP_KERNEL(warp_reduce, USING_WARPS(32, WarpReduce<item>), KEEP_IN(32, Way(storage).Sum(items[0])))
WARP_KERNEL(narrow_reduce, USING_WARPS(NARROW, WarpReduce<item, NARROW>),
            KEEP_IN(NARROW, Way(storage).Sum(items[0])))
WARP_KERNEL(segmented_reduce, USING_WARPS(32, WarpReduce<item>),
            bool is_head = hash(threadIdx.x + round) >> 29 == 0;
            item total = Way(storage).HeadSegmentedSum(items[0], is_head);
            items[0] = is_head ? total : items[0])

struct running_prefix {
    item sum;
    __device__ item operator()(item total) {
        item before = sum;
        sum += total;
        return before;
    }
};

#define SCANS(suffix, way)                                                                         \
    using Scan_##way = BlockScan<item, THREADS, BLOCK_SCAN_##way>;                                 \
    BLOCK_KERNEL(scan__##suffix, USING(Scan_##way), Way(storage).InclusiveSum(items, items))       \
    BLOCK_KERNEL(scan_exclusive__##suffix, USING(Scan_##way),                                      \
                 Way(storage).ExclusiveSum(items, items))                                          \
    BLOCK_KERNEL(scan_running__##suffix, USING(Scan_##way);                                        \
                 running_prefix running{1}, Way(storage).ExclusiveSum(items, items, running))
SCANS(raking, RAKING)
SCANS(memoize, RAKING_MEMOIZE)
SCANS(warps, WARP_SCANS)
BLOCK_KERNEL(scan_sliced, USING(Scan_WARP_SCANS), Way(storage).InclusiveSum(items, items))
WARP_KERNEL(warp_scan, USING_WARPS(32, WarpScan<item>),
            Way(storage).InclusiveSum(items[0], items[0]))
WARP_KERNEL(narrow_scan, USING_WARPS(NARROW, WarpScan<item, NARROW>),
            Way(storage).InclusiveSum(items[0], items[0]))

#define FUNCTOR(function) [](item a, item b) { return function(a, b); }
BLOCK_KERNEL(shuffle, USING(BlockShuffle<item, THREADS>),
             Way(storage).Offset(items[0], items[0], arguments.count % 8))
BLOCK_KERNEL(difference, USING(BlockAdjacentDifference<item, THREADS>),
             Way(storage).SubtractLeft(items, items, FUNCTOR(minus)))
#define FLAGS(name, call)                                                                          \
    BLOCK_KERNEL(name, USING(BlockDiscontinuity<item, THREADS>), int flags[EACH];                  \
                 Way(storage).call(flags, items, FUNCTOR(differ));                                 \
                 EACH_SLOT(i) items[i] += (item)flags[i])
FLAGS(heads, FlagHeads)
FLAGS(tails, FlagTails)

BLOCK_KERNEL(histogram, USING(BlockHistogram<uint32_t, THREADS, EACH, BINS, BLOCK_HISTO_ATOMIC>);
             __shared__ uint32_t counters[BINS]; uint32_t bins[EACH];
             random_digits(bins, 8), Way(storage).Histogram(bins, counters); BARRIER;
             items[0] += (item)counters[threadIdx.x % BINS])

BLOCK_KERNEL(
    run_length_decode, USING(BlockRunLengthDecode<item, THREADS, RUNS, EACH>), item values[RUNS];
    uint32_t lengths[RUNS]; uint32_t total; draw_runs(items, values, lengths, round);
    Way runs(storage, values, lengths, total);
    for (uint32_t first = 0; first + TILE <= total; first += TILE) {
        item decoded[EACH];
        runs.RunLengthDecode(decoded, first);
        EACH_SLOT(i) items[i] += decoded[i];
    })

struct whole_key {
    __device__ uint32_t Digit(uint32_t key) const { return key; }
};

#define RANK(name, bits, ...)                                                                      \
    BLOCK_KERNEL(name, USING(__VA_ARGS__); uint32_t digits[EACH];                                  \
                 random_digits(digits, bits), int ranks[EACH];                                     \
                 Way(storage).RankKeys(digits, ranks, whole_key());                                \
                 EACH_SLOT(i) items[i] = (item)ranks[i],                                           \
                 digits[i] = (digits[i] + ranks[i]) % (1 << (bits)))
RANK(rank_blocked__basic, 4, BlockRadixRank<THREADS, 4, false, false>)
RANK(rank_blocked__memoize, 4, BlockRadixRank<THREADS, 4, false, true>)
RANK(rank_warp_striped__match, 8, BlockRadixRankMatch<THREADS, 8, false>)

#define VALUES                                                                                     \
    item values[EACH];                                                                             \
    EACH_SLOT(i) values[i] = items[i]
#define MIX EACH_SLOT(i) items[i] += values[i]
#define RADIX_SORTS(suffix, bits)                                                                  \
    BLOCK_KERNEL(radix_sort__##suffix, USING(BlockRadixSort<item, THREADS, EACH, NullType, bits>), \
                 scramble(items);                                                                  \
                 Way(storage).Sort(items))                                                         \
    BLOCK_KERNEL(radix_sort_pairs__##suffix,                                                       \
                 USING(BlockRadixSort<item, THREADS, EACH, item, bits>), VALUES;                   \
                 scramble(items); Way(storage).Sort(items, values); MIX)
RADIX_SORTS(four_bits, 4)
#if THREADS <= 256
RADIX_SORTS(five_bits, 5)
RADIX_SORTS(six_bits, 6)
#endif

#if (THREADS & (THREADS - 1)) == 0
BLOCK_KERNEL(merge_sort, USING(BlockMergeSort<item, THREADS, EACH>), scramble(items);
             Way(storage).StableSort(items, FUNCTOR(less)))
BLOCK_KERNEL(merge_sort_pairs, USING(BlockMergeSort<item, THREADS, EACH, item>), VALUES;
             scramble(items); Way(storage).StableSort(items, values, FUNCTOR(less)); MIX)
#endif
WARP_KERNEL(warp_merge_sort, USING_WARPS(32, WarpMergeSort<item, EACH>), scramble(items);
            Way(storage).StableSort(items, FUNCTOR(less)))
