/* A thread turns 32 neighbouring items of the stage into a word of flags. It reads them in chunks,
 * and starts at a later one than its neighbour does, so that they use different banks. */
#pragma once

#include "ops/select/gpu/stage.h"

typedef enum flag_kind { BY_BYTES, BY_ARC, BY_BITS_OF_KEYS, BY_FLOAT_KEYS } flag_kind;

LF_DEVICE uint64_t item_of(chunk words, uint32_t index, uint32_t size) {
    if (size == 8)
        return (uint64_t)words[2 * index + 1] << 32 | words[2 * index];
    return words[index * size / 4] >> index * size % 4 * 8 & ~0U >> (32 - 8 * size);
}

LF_DEVICE uint32_t flags_of_chunk(uint32_t size, flag_kind kind, const void *rule,
                                  const uint8_t *place) {
    chunk words = *(const chunk *)place;
    uint32_t flags = 0;
    if (kind == BY_BYTES) {
        LF_UNROLL
        for (uint32_t i = 0; i < 4; i++)
            flags |= lf_flags_of_bytes(words[i]) << 4 * i;
        return flags;
    }
    if (kind == BY_ARC) {
        LF_UNROLL
        for (uint32_t i = 0; i < LF_STAGE_CHUNK / size; i++)
            if (lf_is_on_arc(rule, item_of(words, i, size), size))
                flags |= 1U << i;
        return flags;
    }
    uint64_t before = lf_load_bits(place - size, size);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_STAGE_CHUNK / size; i++) {
        uint64_t key = item_of(words, i, size);
        if (lf_keys_differ(rule, kind == BY_FLOAT_KEYS, key, before, size))
            flags |= 1U << i;
        before = key;
    }
    return flags;
}

LF_DEVICE uint32_t flags_of_stage(uint32_t size, flag_kind kind, const void *rule, uint32_t stage) {
    uint32_t bytes = LF_WORD_ITEMS * size, flags = 0;
    uint32_t turn = (size == 8 ? lf_thread_index() : lf_thread_index() * size / 4) * LF_STAGE_CHUNK;
    const uint8_t *own = shared_at(stage + lf_thread_index() * bytes);
    LF_ROLLED
    for (uint32_t done = 0; done < bytes; done += 2 * LF_STAGE_CHUNK) {
        LF_UNROLL
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t at = (turn + done + i * LF_STAGE_CHUNK) % bytes;
            flags |= flags_of_chunk(size, kind, rule, own + at) << at / size;
        }
    }
    return flags;
}

/* How many of the thread's items the tile has. */
LF_DEVICE uint32_t own_items(const tile *self) {
    int32_t left = (int32_t)(self->length - lf_thread_index() * LF_WORD_ITEMS);
    return (uint32_t)LF_MINIMUM(LF_MAXIMUM(left, 0), LF_WORD_ITEMS);
}

LF_DEVICE uint32_t flags_of_mask(const lf_flags *mask, uint32_t stage, const tile *self) {
    if (mask->bits)
        return lf_flags_of_bitmap(mask, self->first + lf_thread_index() * LF_WORD_ITEMS,
                                  own_items(self));
    return flags_of_stage(1, BY_BYTES, nullptr, stage);
}

/* The thread's items of the first two parts, and all that it has. */
typedef struct words {
    uint32_t first, second, all;
} words;

LF_DEVICE words flags_of_tile(const lf_compact_arguments *arguments, const tile *self) {
    const lf_compaction *plan = &arguments->plan;
    uint32_t keys = arguments->source_stages[LF_FROM_KEYS];
    uint32_t size = (uint32_t)plan->sources[LF_FROM_KEYS].size;
    if (own_items(self) == 0)
        return (words){};
    words own = {.all = ~0U >> (LF_WORD_ITEMS - own_items(self))};
    if (plan->test_count == 0) {
        uint32_t heads = plan->order.floating
                             ? WITH_SIZE(size, flags_of_stage, BY_FLOAT_KEYS, &plan->order, keys)
                             : WITH_SIZE(size, flags_of_stage, BY_BITS_OF_KEYS, &plan->order, keys);
        own.first = (heads | (self->number == 0 && lf_thread_index() == 0)) & own.all;
        return own;
    }
    uint32_t open = own.all;
    if (plan->valid.data)
        open &= flags_of_mask(&plan->valid, arguments->mask_stages[LF_MOST_TESTS], self);
    LF_ROLLED
    for (uint32_t i = 0; i < plan->test_count; i++) {
        const lf_test *test = &plan->tests[i];
        uint32_t passed = test->compares
                              ? WITH_SIZE(size, flags_of_stage, BY_ARC, &test->arc, keys) ^
                                    -(uint32_t)test->arc.outside
                              : flags_of_mask(&test->flags, arguments->mask_stages[i], self);
        own.second = i == 1 ? passed & open : 0;
        own.first = i == 0 ? passed & open : own.first;
        open &= ~passed;
    }
    return own;
}
