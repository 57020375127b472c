/* An exchange, a scan and a sort, for timing the compiler. small.cu is the twin. */
#include <lanefold/kernel.h>

enum { THREADS = 256, EACH = 8 };

typedef union shared {
    LF_STORAGE(LF_EXCHANGE_BYTES(THREADS, EACH, uint32_t)) exchange;
    LF_STORAGE(LF_SCAN_BYTES(THREADS, uint32_t)) scan;
    LF_STORAGE(LF_RADIX_SORT_BYTES(THREADS, EACH, uint32_t)) sort;
} shared;

typedef uint32_t *pointer;

LF_KERNEL(small, THREADS, pointer) {
    LF_SHARED(shared, storage);
    uint32_t items[EACH], *tile = arguments + lf_block_index() * THREADS * EACH;
    lf_group_load(THREADS, LF_STRIPED, items, tile, LF_WHOLE);
    lf_group_exchange(THREADS, LF_STRIPED, LF_BLOCKED, items, items, &storage->exchange);
    lf_block_barrier();
    lf_group_scan_items(THREADS, lf_sum_u32, items, LF_WHOLE, &storage->scan);
    lf_block_barrier();
    lf_group_radix_sort(THREADS, items, LF_WHOLE, &storage->sort);
    lf_group_store(THREADS, LF_STRIPED, items, tile, LF_WHOLE);
}
