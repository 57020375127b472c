/* The reference: a merge sort that compares the keys' values, and shares no logic with order.h. */
#include "backend/context.h"
#include "core/error.h"
#include "core/type.h"
#include "ops/sort/plan.h"

#include <lanefold/formats/format.h>

#include <string.h>

typedef struct entry {
    union {
        double real;
        int64_t integer;
        uint64_t natural;
    };
    int64_t index;
} entry;

typedef enum key_kind { REAL, INTEGER, NATURAL } key_kind;

static key_kind kind_of(const lf_sort_plan *plan) {
    if (lf_type_is_float(plan->type))
        return REAL;
    bool has_sign = plan->order.shift + plan->order.bits == (int)lf_code_bits(plan->type);
    return lf_is_signed(plan->type) && has_sign ? INTEGER : NATURAL;
}

static entry read_key(const lf_sort_plan *plan, key_kind kind, const char *key) {
    uint64_t bits = lf_load_bits(key, plan->key_size);
    if (plan->type == LF_BOOL)
        return (entry){.natural = bits != 0};
    if (kind == REAL)
        return (entry){.real = plan->type == LF_F64 ? lf_f64_from_bits(bits)
                                                    : lf_decode(plan->type, (uint32_t)bits)};
    /* The bit range moves to the top, where its sign bit is the word's. */
    return (entry){.natural = bits >> plan->order.shift << (64 - plan->order.bits)};
}

static bool is_less(key_kind kind, const entry *a, const entry *b) {
    if (kind == REAL)
        return a->real < b->real || (__builtin_isnan(b->real) && !__builtin_isnan(a->real));
    return kind == INTEGER ? a->integer < b->integer : a->natural < b->natural;
}

static void merge_sort(key_kind kind, bool descending, entry *entries, entry *spare,
                       int64_t length) {
    if (length < 2)
        return;
    int64_t half = length / 2;
    merge_sort(kind, descending, entries, spare, half);
    merge_sort(kind, descending, entries + half, spare, length - half);
    memcpy(spare, entries, (size_t)half * sizeof *entries);
    const entry *left = spare, *right = entries + half;
    for (entry *next = entries; left < spare + half; next++) {
        bool overtakes = right < entries + length &&
                         (descending ? is_less(kind, left, right) : is_less(kind, right, left));
        *next = overtakes ? *right++ : *left++;
    }
}

/* The keys from `begin` up to `end` of one line, and room to sort them. */
typedef struct piece {
    lf_offsets line;
    int64_t begin, end;
    entry *entries;
    char *spare;
} piece;

/* Goes by way of the spare room, since the output may be the input. */
static void permute(const piece *at, const char *input, int64_t input_stride, char *output,
                    int64_t output_stride, int64_t size) {
    for (int64_t i = 0; i < at->end - at->begin; i++)
        memcpy(at->spare + i * size, input + at->entries[i].index * input_stride, (size_t)size);
    for (int64_t i = 0; i < at->end - at->begin; i++)
        memcpy(output + (at->begin + i) * output_stride, at->spare + i * size, (size_t)size);
}

static void sort_piece(const lf_sort_plan *plan, const piece *at) {
    const int64_t *strides = plan->along.strides, *line = at->line.of;
    const char *keys = plan->keys + line[LF_KEYS];
    key_kind kind = kind_of(plan);
    for (int64_t i = at->begin; i < at->end; i++) {
        at->entries[i - at->begin] = read_key(plan, kind, keys + i * strides[LF_KEYS]);
        at->entries[i - at->begin].index = i;
    }
    merge_sort(kind, plan->order.descending, at->entries, (entry *)at->spare, at->end - at->begin);
    if (plan->sorted_keys)
        permute(at, keys, strides[LF_KEYS], plan->sorted_keys + line[LF_SORTED_KEYS],
                strides[LF_SORTED_KEYS], plan->key_size);
    if (plan->payload == LF_PAYLOAD_VALUES)
        permute(at, plan->values + line[LF_VALUES], strides[LF_VALUES],
                plan->sorted_values + line[LF_SORTED_VALUES], strides[LF_SORTED_VALUES],
                plan->value_size);
    if (plan->payload == LF_PAYLOAD_INDICES)
        for (int64_t i = at->begin; i < at->end; i++)
            lf_store_bits(plan->sorted_values + line[LF_SORTED_VALUES] +
                              i * strides[LF_SORTED_VALUES],
                          (uint32_t)plan->value_size, (uint64_t)at->entries[i - at->begin].index);
}

lf_status lf_sort_reference(lf_context *context, const lf_sort_plan *plan) {
    const lf_segments *segments = &plan->segments;
    size_t length = (size_t)plan->along.length;
    size_t spare_each = LF_MAXIMUM((size_t)plan->value_size, sizeof(entry) / 2);
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, length * (sizeof(entry) + spare_each), &scratch));
    if (context->dry_run)
        return LF_OK;
    LF_TRY(lf_segments_check(segments, 0, segments->count));
    piece at = {.end = plan->along.length, .entries = scratch.body};
    at.spare = (char *)(at.entries + length);
    for (int64_t i = 0; i < (segments->offsets ? segments->count : plan->line_count); i++) {
        if (segments->offsets) {
            at.begin = lf_segments_given(segments, i);
            at.end = lf_segments_given(segments, i + 1);
        } else {
            at.line = lf_axes_locate(&plan->lines, i);
        }
        if (at.begin < at.end)
            sort_piece(plan, &at);
    }
    return LF_OK;
}
