/* Packing one column's numbers into words that several columns share. For host and device code. */
#pragma once

#include "core/axes.h"
#include "core/type.h"
#include "ops/sort/order.h"

#include <lanefold/context.h>

/* Which operand a stride belongs to. */
enum { LF_PACK_WORDS, LF_PACK_KEYS, LF_PACK_INDICES };

enum { LF_PACK_BLOCK = 256 };

typedef struct lf_pack {
    lf_sort_order order;
    lf_axes axes;
    int64_t items;
    char *words;
    const char *keys;
    /* If not null, each word takes the key that its index names. The keys' stride along the sorted
     * axis is then `step`, and 0 among the axes. */
    const char *indices;
    int64_t step, length;
    uint32_t word_size, key_size, index_size;
    uint32_t shift; /* the bits that other columns have filled */
} lf_pack;

/* An index may be any number where no sort has written it: past a count, or after bad offsets. */
LF_INLINE void lf_pack_item(const lf_pack *pack, lf_offsets at) {
    const char *key = pack->keys + at.of[LF_PACK_KEYS];
    char *word = pack->words + at.of[LF_PACK_WORDS];
    if (pack->indices) {
        uint64_t index = lf_load_bits(pack->indices + at.of[LF_PACK_INDICES], pack->index_size);
        key += index < (uint64_t)pack->length ? (int64_t)index * pack->step : 0;
    }
    uint64_t lower = pack->shift ? lf_load_bits(word, pack->word_size) : 0;
    uint64_t number =
        lf_sort_number(&pack->order, lf_load_bits(key, pack->key_size), pack->key_size);
    lf_store_bits(word, pack->word_size, number << pack->shift | lower);
}

/* Honours a dry run. There is at least one item. */
lf_status lf_pack_column(lf_context *context, const lf_pack *pack);
