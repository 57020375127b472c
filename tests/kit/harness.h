/* Runs a kernel's tasks at every shape that it was built for, and compares all their memory with
 * what a model on the host makes of it. */
#pragma once

#include "base/random.h"
#include "support/fixture.h"
#include "task.h"

#include <lanefold/kernel/shape.h>

#include <string.h>

/* 'u', 'i' and 'f' are numbers, 'b' is bfloat16, 's' a struct and 'r' a range. */
typedef struct item_type {
    char kind;
    uint32_t size;
} item_type;

enum { WHOLE_BLOCK = 0, WHOLE_WAVE = 1000, TASKS_PER_FORM = 9 };

/* One line of shapes.cmake. The build writes their list, which ends with zeros. */
typedef struct built_shape {
    lf_module *module;
    const char *family, *name;
    uint32_t block_threads, warp, each;
    item_type item, other;
    uint32_t bits;
    bool is_sliced;
} built_shape;

extern const built_shape built_shapes[];

/* One task, on the host. Its areas start as random bytes. */
typedef struct tile {
    task *task;
    uint32_t form, threads, each, wave, bits;
    uint32_t length, real; /* its positions, and those below its count */
    item_type item, other;
    uint8_t *areas[AREAS];
    uint8_t *before[AREAS];       /* for a model: the areas as the kernel found them, */
    const uint8_t *actual[AREAS]; /* and as it left them, for bytes that may be anything */
    generator *random;
    size_t number;
    bool is_warp, is_sliced;
} tile;

typedef struct kit_check {
    const char *family, *kernel;
    const uint32_t *forms;
    size_t form_count;
    bool warps_only;
    void (*prepare)(tile self);
    void (*model)(tile self); /* leaves the areas as the kernel should */
} kit_check;

#define LISTED(form) form,
#define FORMS(list) (const uint32_t[]){list(LISTED)}, LF_LENGTH(((uint32_t[]){list(LISTED)}))

void check_kernel(kit_check check);

/* The position in the tile of the item that is number `index` of an area. */
uint32_t position_of(tile self, uint32_t arrangement, uint32_t index);

/* Fills `order` with 0 to count - 1, sorted stably by their keys. */
void order_by(const uint64_t *keys, uint32_t count, uint32_t *order);

/* Makes an area's first `real` items, and none of the tile's others, pass is_real. */
void mark_real(tile self, area which, uint32_t real);

static inline uint32_t draw(tile self, int64_t low, int64_t high) {
    return (uint32_t)random_between(self.random, low, high);
}

static inline uint8_t *item_in(tile self, area which, uint32_t index) {
    return self.areas[which] + index * self.item.size;
}

static inline const uint8_t *old_item(tile self, area which, uint32_t index) {
    return self.before[which] + index * self.item.size;
}

static inline uint32_t *words_in(tile self, area which) { return (uint32_t *)self.areas[which]; }

static inline void put_item(tile self, area which, uint32_t index, const void *item) {
    memmove(item_in(self, which, index), item, self.item.size);
}

static inline void accept_any(tile self, area which, uint32_t index, uint32_t size) {
    memcpy(self.areas[which] + index * size, self.actual[which] + index * size, size);
}

void lanes_shuffle_and_vote(void **);
void ready_operators_keep_nans_zeros_and_infinities(void **);
void loads_and_stores_touch_real_items_only(void **);
void exchanges_rearrange_in_place(void **);
void exchanges_convert_into_another_array(void **);
void reductions_follow_the_tree(void **);
void segments_reduce_into_their_heads(void **);
void scans_follow_their_order(void **);
void items_meet_their_neighbours(void **);
void runs_decode_in_windows(void **);
void merge_sorts_are_stable(void **);
void radix_sorts_are_stable(void **);
void ranks_order_by_one_digit(void **);
void histograms_count_real_items(void **);
