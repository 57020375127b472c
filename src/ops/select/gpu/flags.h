/* A thread turns 32 neighbouring items of the stage into a word of flags. It reads them in chunks,
 * and starts at a later one than its neighbour does, so that they use different banks. */
#pragma once

#include "ops/select/gpu/chunks.h"

/* `rule` is an arc, or for keys an order. */
LF_DEVICE uint32_t flags_of_stage(uint32_t size, flag_kind kind, const void *rule, uint32_t stage) {
    uint32_t bytes = LF_WORD_ITEMS * size,
             at_once = kind == OF_BYTES ? 2
                       : PLAIN          ? 4
                                        : 1,
             flags = 0;
    uint32_t thread = fresh_thread_index();
    uint32_t turn = (size == 8 ? thread : thread * size / 4) * LF_STAGE_CHUNK;
    const uint8_t *own = shared_at(stage + thread * bytes);
    LF_ROLLED
    for (uint32_t done = 0; done < bytes; done += at_once * LF_STAGE_CHUNK) {
        LF_UNROLL
        for (uint32_t i = 0; i < at_once; i++) {
            uint32_t at = (turn + done + i * LF_STAGE_CHUNK) % bytes;
            chunk items = *(const chunk *)(own + at);
            uint32_t some =
                kind == OF_BYTES ? nonzero_bytes(items)
                : kind <= OF_FLOATS
                    ? on_arc(size, kind == OF_FLOATS, rule, items)
                    : heads(size, kind == OF_FLOAT_KEYS, rule, items,
                            lf_load_bits(own + at - LF_MAXIMUM(size, 4), LF_MAXIMUM(size, 4)));
            flags |= some << at / size;
        }
    }
    return flags;
}

LF_DEVICE uint32_t flags_of_arc(const lf_arc *arc, uint32_t size, uint32_t stage) {
    uint32_t on = arc->magnitude ? WITH_SIZE(size, flags_of_stage, OF_FLOATS, arc, stage)
                                 : WITH_SIZE(size, flags_of_stage, OF_INTEGERS, arc, stage);
    return arc->outside ? ~on : on;
}

/* How many of the thread's items the tile has. */
LF_DEVICE uint32_t own_items(const tile *self) {
    int32_t left = (int32_t)(self->length - lf_thread_index() * LF_WORD_ITEMS);
    return (uint32_t)LF_MINIMUM(LF_MAXIMUM(left, 0), LF_WORD_ITEMS);
}

LF_DEVICE uint32_t flags_of_mask(const lf_flags *mask, uint32_t stage) {
    return mask->bits ? ((const uint32_t *)shared_at(stage))[lf_thread_index()]
                      : flags_of_stage(1, OF_BYTES, nullptr, stage);
}

LF_DEVICE uint32_t flags_of_test(const lf_compact_arguments *arguments, uint32_t number) {
    const lf_test *test = &arguments->plan.tests[number];
    uint32_t size = PLAIN ? WIDTH : (uint32_t)arguments->plan.sources[LF_FROM_KEYS].size;
    return test->compares ? flags_of_arc(&test->arc, size, arguments->source_stages[LF_FROM_KEYS])
                          : flags_of_mask(&test->flags, arguments->mask_stages[number]);
}

/* The thread's items of the first two parts, and all that it has. */
typedef struct words {
    uint32_t first, second, all;
} words;

LF_DEVICE words flags_of_tile(const lf_compact_arguments *arguments, const tile *self) {
    const lf_compaction *plan = &arguments->plan;
    uint32_t keys = arguments->source_stages[LF_FROM_KEYS];
    uint32_t size = PLAIN ? WIDTH : (uint32_t)plan->sources[LF_FROM_KEYS].size;
    if (own_items(self) == 0)
        return (words){};
    words own = {.all = ~0U >> (LF_WORD_ITEMS - own_items(self))};
    if (plan->test_count == 0) {
        uint32_t found = lf_equals_by_value(&plan->order)
                             ? WITH_SIZE(size, flags_of_stage, OF_FLOAT_KEYS, &plan->order, keys)
                             : WITH_SIZE(size, flags_of_stage, OF_INTEGER_KEYS, &plan->order, keys);
        own.first = (found | (self->number == 0 && lf_thread_index() == 0)) & own.all;
        return own;
    }
    uint32_t open = own.all;
    if (plan->valid.data)
        open &= flags_of_mask(&plan->valid, arguments->mask_stages[LF_MOST_TESTS]);
    own.first = open & flags_of_test(arguments, 0);
    if (plan->test_count > 1)
        own.second = open & ~own.first & flags_of_test(arguments, 1);
    return own;
}
