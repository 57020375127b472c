/* An entry is a key's number above its index in the line. So no two of a line are equal, and the
 * first k of the stable sort are the k least entries. A module has entries of 64 bits, or of 128
 * for keys of 8 bytes and for very long lines. */
#pragma once

#include "backend/fault.h"
#include "ops/topk/gpu/job.h"

#include <lanefold/kernel/operators.h>
#include <lanefold/kernel/vendor/global.h>

enum { WORD_BITS_u32 = 32, WORD_BITS_u64 = 64, WORD_BITS = LF_JOIN(WORD_BITS_, LF_LANE) };
enum { WORD_BYTES = WORD_BITS / 8, WIDE = WORD_BITS == 64 };

/* A key, a number, an index or a count. */
typedef typeof(__builtin_choose_expr(WIDE, (uint64_t)0, (uint32_t)0)) word;
typedef typeof(__builtin_choose_expr(WIDE, (unsigned __int128)0, (uint64_t)0)) entry;

typedef LF_FOUR_WORDS chunk;

static constexpr word NO_INDEX = ~(word)0;
static constexpr entry NO_ENTRY = ~(entry)0; /* above all others */

LF_DEVICE entry entry_of(word number, word index) { return (entry)number << WORD_BITS | index; }
LF_DEVICE word number_in(entry self) { return (word)(self >> WORD_BITS); }
LF_DEVICE word index_in(entry self) { return (word)self; }
LF_DEVICE entry least_of(entry a, entry b) { return a < b ? a : b; }
LF_DEVICE entry greatest_of(entry a, entry b) { return a < b ? b : a; }

/* The right shift that takes `span` below 2^bits. */
LF_DEVICE uint32_t shift_for(entry span, uint32_t bits) {
    int width = 2 * WORD_BITS - __builtin_clzg(span | 1);
    return (uint32_t)LF_MAXIMUM(width - (int)bits, 0);
}

/* Turns a constant `count` of keys into their numbers. Any bits may lie above a key's own. */
LF_DEVICE void number_keys(const lf_topk_numbering *by, word *keys, uint32_t count) {
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        word key = keys[i] & (word)by->bits, turned = key * (word)by->slope + (word)by->turn;
        word value = (key > (word)by->last_positive ? turned : key) + (word)by->zero;
        keys[i] = LF_MINIMUM(value, by->highest) * (word)by->direction + (word)by->first;
    }
}

LF_DEVICE void load_sized(const char *line, int64_t stride, const word *indices, word *keys,
                          uint32_t count, uint32_t size) {
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (word)lf_load_bits(line + (int64_t)indices[i] * stride, size);
}

/* Loads a constant `count` of a line's keys. */
LF_DEVICE void load_keys(const lf_topk_plan *plan, const char *line, const word *indices,
                         word *keys, uint32_t count) {
    int64_t stride = plan->along.strides[LF_TOPK_KEYS];
    if (plan->key_size == WORD_BYTES)
        load_sized(line, stride, indices, keys, count, WORD_BYTES);
    else if (plan->key_size == 4)
        load_sized(line, stride, indices, keys, count, 4);
    else if (plan->key_size == 2)
        load_sized(line, stride, indices, keys, count, 2);
    else
        load_sized(line, stride, indices, keys, count, 1);
}

/* The constant `count` keys of `size` bytes with which some chunks start, for number_keys. */
LF_DEVICE void unpack_keys(const chunk *chunks, word *keys, uint32_t count, uint32_t size) {
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = i * size / 4, low = chunks[at / 4][at % 4];
        keys[i] = size == 8 ? (word)((uint64_t)chunks[at / 4][at % 4 + 1] << 32 | low)
                            : low >> i * size % 4 * 8;
    }
}

/* A line with wrong offsets or a wrong k is reported, and has no keys. */
LF_DEVICE lf_topk_line checked_line(const lf_topk_job *job, int64_t index) {
    const lf_topk_plan *plan = &job->plan;
    const lf_segments *segments = &plan->segments;
    lf_topk_line line = lf_topk_line_at(plan, index);
    uint64_t fault = 0;
    if ((uint64_t)line.k > (uint64_t)plan->k)
        fault = lf_fault_word(LF_FAULT_K,
                              lf_magnitude(line.start.of[LF_TOPK_EACH_K]) >> (2 + plan->wide_k));
    if (segments->offsets && !lf_segment_is_valid(segments, index, line.begin, line.end))
        fault = lf_fault_word(segments->counted ? LF_FAULT_COUNT : LF_FAULT_OFFSETS, index);
    if (fault) {
        lf_host_store(job->fault, fault);
        if (job->lists)
            lf_device_store(&job->lists->refused, 1);
        line.begin = line.end = line.k = 0;
    }
    return line;
}

/* Where a line that has keys starts. */
LF_DEVICE const char *first_key(const lf_topk_plan *plan, const lf_topk_line *line) {
    return plan->keys + line->start.of[LF_TOPK_KEYS] +
           line->begin * plan->along.strides[LF_TOPK_KEYS];
}

/* Where a line's operands start, and the index along the axis of its first key. */
typedef struct origin {
    int64_t keys, values, indices, begin;
} origin;

LF_DEVICE origin origin_of(const lf_topk_line *line) {
    const int64_t *start = line->start.of;
    return (origin){start[LF_TOPK_KEYS], start[LF_TOPK_VALUES], start[LF_TOPK_INDICES],
                    line->begin};
}

/* Most numbers give back their key. Zeros, NaNs and padded keys are read again. */
LF_DEVICE word key_of(const lf_topk_job *job, const origin *line, entry self) {
    const lf_topk_numbering *by = &job->numbering;
    word lifted = (number_in(self) - (word)by->first) * (word)by->direction;
    word value = lifted - (word)by->zero;
    if (by->padded || value == 0 || lifted == (word)by->highest) {
        int64_t index = line->begin + (int64_t)index_in(self);
        return (word)lf_load_bits(job->plan.keys + line->keys +
                                      index * job->plan.along.strides[LF_TOPK_KEYS],
                                  job->plan.key_size);
    }
    return lifted < (word)by->zero ? (value - (word)by->turn) * (word)by->slope : value;
}

/* As lf_topk_write, for an entry or for NO_ENTRY. */
LF_DEVICE void write_entry(const lf_topk_job *job, const origin *line, int64_t place, entry self) {
    const lf_topk_plan *plan = &job->plan;
    const int64_t *steps = plan->along.strides;
    bool real = index_in(self) != NO_INDEX;
    if (plan->values) {
        char *to = plan->values + line->values + place * steps[LF_TOPK_VALUES];
        word key = real ? key_of(job, line, self) : 0;
        if (plan->key_size == WORD_BYTES)
            *(word *)to = key;
        else
            lf_store_bits(to, plan->key_size, key);
    }
    char *to = (char *)((uintptr_t)plan->indices +
                        (uintptr_t)(line->indices + place * steps[LF_TOPK_INDICES]));
    int64_t index = real ? line->begin + (int64_t)index_in(self) : -1;
    if (plan->index_size == sizeof(int64_t))
        *(LF_GLOBAL int64_t *)to = index;
    if (plan->index_size == sizeof(int32_t))
        *(LF_GLOBAL int32_t *)to = (int32_t)index;
}
