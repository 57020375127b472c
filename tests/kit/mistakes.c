/* Calls that must not compile. compile.py expects an error with the words of each comment on the
 * line below it, and no other error. */
#include <lanefold/kernel.h>

typedef struct job {
    float *values;
    uint32_t width;
} job;

typedef struct wide {
    double parts[2];
} wide;

LF_DEVICE bool is_less(float a, float b) { return a < b; }
#define LF_COMPARE is_less
#define LF_ITEM float
#include <lanefold/kernel/compare.h>

// a block has 1 to 1024 threads
LF_KERNEL(too_large, 1025, job) {}
// at most 64 along z
LF_KERNEL(too_deep, LF_BLOCK_OF(1, 1, 65), job) {}

LF_KERNEL(wrong_groups, 96, job) {
    LF_SHARED_STORAGE(storage, 32768);
    float items[4] = {};
    lf_group_load(96, LF_BLOCKED, items, arguments.values, LF_WHOLE);
    // a block has 1 to 1024 threads
    lf_group_load(0, LF_BLOCKED, items, arguments.values, LF_WHOLE);
    // a block has 1 to 1024 threads
    lf_group_load(2048 + 96, LF_BLOCKED, items, arguments.values, LF_WHOLE);
    // a block has 1 to 1024 threads
    lf_group_load(LF_BLOCK_OF(64, 32), LF_BLOCKED, items, arguments.values, LF_WHOLE);
    // a warp's width is a power of two
    lf_group_load(LF_WARP_OF(12), LF_BLOCKED, items, arguments.values, LF_WHOLE);
    // up to the wave size
    lf_group_load(LF_WARP_OF(2 * LF_WAVE_SIZE), LF_BLOCKED, items, arguments.values, LF_WHOLE);
    // constant
    lf_group_load(arguments.width, LF_BLOCKED, items, arguments.values, LF_WHOLE);
    // segments are reduced within a warp
    lf_group_reduce_segments(96, lf_sum_f32, items[0], true);
#ifndef __cplusplus
    // this block is not the one that LF_KERNEL names
    lf_group_exchange(128, LF_BLOCKED, LF_STRIPED, items, items, storage);
    // this block is not the one that LF_KERNEL names
    lf_group_scan_items(LF_BLOCK_OF(32, 3), lf_sum_f32, items, LF_WHOLE, storage);
#endif
}

#ifndef __cplusplus
LF_KERNEL(short_warp, 20, job) {
    // the kernel's threads do not divide into warps of this width
    lf_group_reduce(LF_WARP_OF(8), lf_sum_f32, 1, LF_WHOLE, LF_NO_STORAGE);
}
#endif

LF_KERNEL(wrong_storage, 256, job) {
    typedef float unaligned[1024];
    LF_SHARED(unaligned, plain);
    LF_SHARED_STORAGE(tiny, 16);
    LF_EXCHANGE_STORAGE(storage, 256, 4, float);
    LF_EXCHANGE_STORAGE(slice, LF_SLICED(256), 4, float);
    float items[4] = {};
    wide values[4] = {};
    uint32_t digits[4] = {};
    lf_group_exchange(LF_SLICED(256), LF_BLOCKED, LF_STRIPED, items, items, slice);
    // LF_SHARED holds 48 KiB at most
    LF_SHARED_STORAGE(huge, 49 << 10);
    // the storage must be aligned to 16 bytes
    lf_group_exchange(256, LF_BLOCKED, LF_STRIPED, items, items, plain);
    // the storage is too small: it must point to LF_EXCHANGE_BYTES
    lf_group_exchange(256, LF_BLOCKED, LF_STRIPED, items, items, slice);
    // the storage is too small: it must point to LF_EXCHANGE_BYTES
    lf_group_load_transposed(256, items, arguments.values, LF_WHOLE, tiny);
    // the storage is too small: it must point to LF_REDUCE_BYTES
    lf_group_reduce(256, lf_sum_f32, items[0], LF_WHOLE, LF_NO_STORAGE);
    // the storage is too small: it must point to LF_SCAN_BYTES
    lf_group_scan_items(256, lf_sum_f32, items, LF_WHOLE, tiny);
    // the storage is too small: it must point to LF_SHUFFLE_BYTES
    lf_group_shuffle(256, items[0], 0, tiny);
    // the storage is too small: it must point to LF_SHUFFLE_BYTES
    lf_group_next(256, items, items, NULL, tiny);
    // the storage is too small: it must point to LF_RUNS_BYTES
    lf_group_stage_runs(256, items, digits, storage);
    // the storage is too small: it must point to LF_RANK_BYTES
    lf_group_radix_rank(256, LF_BLOCKED, 4, digits, digits, LF_WHOLE, NULL, storage);
    // the storage is too small: it must point to LF_RADIX_SORT_BYTES
    lf_group_radix_sort(256, items, LF_WHOLE, tiny);
    // the storage is too small: it must point to LF_MERGE_SORT_BYTES
    lf_group_merge_sort_pairs(256, is_less, items, values, LF_WHOLE, storage);
}

LF_KERNEL(wrong_arrays, 1024, job) {
    typedef LF_STORAGE(1 << 20) ample;
    ample *storage = (ample *)lf_shared_memory();
    float items[4] = {}, *pointer = items;
    uint32_t digits[4] = {}, few[3] = {};
    uint8_t many[64] = {};
    // pointer must be an array, not a pointer
    lf_group_store(1024, LF_BLOCKED, pointer, arguments.values, LF_WHOLE);
    // pointer must be an array, not a pointer
    lf_group_exchange(1024, LF_BLOCKED, LF_STRIPED, pointer, items, storage);
    // pointer must be an array, not a pointer
    lf_group_scan_items(1024, lf_sum_f32, pointer, LF_WHOLE, storage);
    float *__restrict__ sole = items;
    // sole must be an array, not a pointer
    lf_group_load(1024, LF_BLOCKED, sole, arguments.values, LF_WHOLE);
    // must not be const
    lf_group_store(1024, LF_BLOCKED, items, (const float *)arguments.values, LF_WHOLE);
    wide pairs[1] = {};
    // a key is an integer of up to 8 bytes
    lf_group_radix_sort(1024, pairs, LF_WHOLE, storage);
    // items and few differ in length
    lf_group_scatter(1024, LF_BLOCKED, items, items, few, storage);
    // digits and arguments.values differ in type
    lf_group_load(1024, LF_BLOCKED, digits, arguments.values, LF_WHOLE);
    // digits is not of the type that lf_sum_f32 takes
    lf_group_reduce_items(1024, lf_sum_f32, digits, LF_WHOLE, storage);
    // a tile has 65,535 items at most
    lf_group_radix_sort(1024, many, LF_WHOLE, storage);
    // ranks are of blocked or warp-striped tiles
    lf_group_radix_rank(1024, LF_STRIPED, 4, digits, digits, LF_WHOLE, NULL, storage);
    // a digit has 1 to 6 bits in a blocked tile
    lf_group_radix_rank(1024, LF_BLOCKED, 7, digits, digits, LF_WHOLE, NULL, storage);
}
