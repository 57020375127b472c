/* What the kit's kernels and their CUB twins share, so that they differ in the primitive alone.
 * The build defines ITEM, THREADS and EACH.
 *
 * A kernel loads a tile, applies its primitive `rounds` times, and stores the tile. One round shows
 * the primitive in a kernel that streams, and many show it alone. */
#pragma once

#include <lanefold/kernel/vendor.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;
typedef ITEM item;

enum { TILE = THREADS * EACH, BINS = 256, RUNS = 2, LONGEST_RUN = 16, NARROW = 8 };

typedef struct job {
    const item *input;
    item *output;
    uint32_t rounds, tile_mask;
    uint32_t count; /* of a partial tile */
} job;

#define EACH_SLOT(i)                                                                               \
    LF_UNROLL                                                                                      \
    for (uint32_t i = 0; (i) < EACH; (i)++)
#define ROUNDS(round)                                                                              \
    LF_ROLLED                                                                                      \
    for (uint32_t round = arguments.rounds; (round)-- > 0;)

LF_DEVICE size_t tile_start(job work, uint32_t round) {
    return (size_t)((lf_block_index() + round * 37) & work.tile_mask) * TILE;
}

LF_DEVICE void take(job work, item *items) {
    const item *source = work.input + (size_t)lf_block_index() * TILE + lf_thread_index();
    EACH_SLOT(i) items[i] = source[i * THREADS];
}

LF_DEVICE void give(job work, const item *items) {
    item *target = work.output + (size_t)lf_block_index() * TILE + lf_thread_index();
    EACH_SLOT(i) target[i * THREADS] = items[i];
}

/* Keeps the compiler from moving work out of the loop of rounds. */
LF_DEVICE void nudge(item *items, uint32_t round) { EACH_SLOT(i) items[i] += (item)round; }

LF_DEVICE uint32_t hash(uint32_t value) { return (value ^ value >> 15) * 0x9E3779B1U; }

/* Makes sorted items random again. */
LF_DEVICE void scramble(item *items) {
    EACH_SLOT(i) {
        if ((item)0.5 != 0)
            items[i] = (item)(int32_t)hash((uint32_t)(int32_t)items[i] + i);
        else if (sizeof(item) == 8)
            items[i] = (item)((uint64_t)items[i] * 0x9E3779B97F4A7C15ULL);
        else
            items[i] = (item)(hash((uint32_t)items[i] + lf_thread_index()) >>
                              (32 - 8 * sizeof(item)) % 32);
    }
}

LF_DEVICE void random_digits(uint32_t *digits, uint32_t bits) {
    EACH_SLOT(i) digits[i] = hash(hash(lf_thread_index() * EACH + i + 1)) >> (32 - bits);
}

/* A permutation of the tile with no pattern among the threads of a warp. */
LF_DEVICE void random_ranks(int *ranks) {
    uint32_t thread = lf_thread_index();
    EACH_SLOT(i) {
        uint32_t slot = (i + (hash(hash(thread + 1)) >> 16)) % EACH;
        ranks[i] = (int)((thread + (hash(slot + 1) >> 16)) % THREADS * EACH + slot);
    }
}

/* Reverses the tile, and so has the pattern of rows. As in use, the compiler cannot know that. */
LF_DEVICE void reversed_ranks(int *ranks) {
    EACH_SLOT(i) {
        ranks[i] = (int)(TILE - 1 - lf_thread_index() * EACH - i);
        ranks[i] ^= (int)(lf_block_coordinate(1) * (i + 1));
    }
}

LF_DEVICE void draw_runs(const item *items, item *values, uint32_t *lengths, uint32_t round) {
    LF_UNROLL
    for (uint32_t i = 0; i < RUNS; i++) {
        values[i] = items[i % EACH];
        lengths[i] = (hash(hash(lf_thread_index() * RUNS + i) + round) >> 16) % LONGEST_RUN + 1;
    }
}

LF_DEVICE item plus(item a, item b) { return (item)(a + b); }
LF_DEVICE item minus(item a, item b) { return (item)(a - b); }
LF_DEVICE bool differ(item a, item b) { return a != b; }
LF_DEVICE bool less(item a, item b) { return a < b; }

/* One round. The barrier frees the storage for the next. */
#define TILE_KERNEL(name, declarations, barrier, ...)                                              \
    LF_KERNEL(name, THREADS, job) {                                                                \
        item items[EACH];                                                                          \
        declarations;                                                                              \
        take(arguments, items);                                                                    \
        ROUNDS(round) {                                                                            \
            __VA_ARGS__;                                                                           \
            barrier;                                                                               \
        }                                                                                          \
        give(arguments, items);                                                                    \
    }

#define BLOCK_KERNEL(name, declarations, ...)                                                      \
    TILE_KERNEL(name, declarations, lf_block_barrier(), __VA_ARGS__)
#define WARP_KERNEL(name, declarations, ...)                                                       \
    TILE_KERNEL(name, declarations, lf_warp_barrier(32), __VA_ARGS__)

/* The statement loads `loaded` from `source`, or stores `stored` to `target`. */
#define LOAD_KERNEL(name, declarations, barrier, ...)                                              \
    LF_KERNEL(name, THREADS, job) {                                                                \
        item items[EACH] = {};                                                                     \
        declarations;                                                                              \
        ROUNDS(round) {                                                                            \
            const item *source = arguments.input + tile_start(arguments, round);                   \
            item loaded[EACH] = {};                                                                \
            __VA_ARGS__;                                                                           \
            EACH_SLOT(i) items[i] += loaded[i];                                                    \
            barrier;                                                                               \
        }                                                                                          \
        give(arguments, items);                                                                    \
    }

#define STORE_KERNEL(name, declarations, barrier, ...)                                             \
    LF_KERNEL(name, THREADS, job) {                                                                \
        item items[EACH];                                                                          \
        declarations;                                                                              \
        take(arguments, items);                                                                    \
        ROUNDS(round) {                                                                            \
            item *target = arguments.output + tile_start(arguments, round), stored[EACH];          \
            EACH_SLOT(i) stored[i] = items[i];                                                     \
            __VA_ARGS__;                                                                           \
            barrier;                                                                               \
        }                                                                                          \
    }
