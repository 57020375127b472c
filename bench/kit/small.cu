/* The twin of small.c. It includes only the headers that it needs. */
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

enum { THREADS = 256, EACH = 8 };

using Exchange = cub::BlockExchange<uint32_t, THREADS, EACH>;
using Scan = cub::BlockScan<uint32_t, THREADS>;
using Sort = cub::BlockRadixSort<uint32_t, THREADS, EACH>;

__global__ void __launch_bounds__(THREADS) small(uint32_t *data) {
    __shared__ union {
        Exchange::TempStorage exchange;
        Scan::TempStorage scan;
        Sort::TempStorage sort;
    } storage;
    uint32_t items[EACH], *tile = data + blockIdx.x * THREADS * EACH;
    cub::LoadDirectStriped<THREADS>(threadIdx.x, tile, items);
    Exchange(storage.exchange).StripedToBlocked(items, items);
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, items);
    __syncthreads();
    Sort(storage.sort).Sort(items);
    cub::StoreDirectStriped<THREADS>(threadIdx.x, tile, items);
}
