/* The scalar code that defines every gather and scatter. */
#include "backend/context.h"
#include "core/error.h"
#include "core/type.h"
#include "ops/gather/plan.h"

#include <lanefold/formats/basic.h>
#include <lanefold/kernel/extrema.h>

#include <stdlib.h>

typedef struct entry {
    int64_t index, step;
} entry;

/* An integer, extended to 64 bits, or a float that the accumulator's type holds. */
typedef union term {
    uint64_t whole;
    double real;
} term;

static term read_term(lf_type type, const char *item) {
    uint64_t bits = lf_load_bits(item, lf_item_size(type)), sign = lf_lowest_integer(type);
    switch (type) {
    case LF_BOOL: return (term){bits != 0};
    case LF_F16: return (term){.real = lf_f16_to_f32((uint16_t)bits)};
    case LF_BF16: return (term){.real = lf_bf16_to_f32((uint16_t)bits)};
    case LF_F32: return (term){.real = lf_f32_from_bits((uint32_t)bits)};
    default: return (term){bits & sign ? bits | sign : bits};
    }
}

static uint64_t bits_of(lf_type type, term value) {
    bool nan = value.real != value.real;
    switch (type) {
    case LF_F16: return lf_f64_to_f16(value.real);
    case LF_BF16: return lf_f64_to_bf16(value.real);
    case LF_F32: return nan ? LF_F32_NAN : lf_f32_bits((float)value.real);
    case LF_F64: return nan ? LF_F64_NAN : value.whole;
    default: return value.whole;
    }
}

/* f64 has so many more digits than f32 that rounding twice is as good as once. */
static term rounded(lf_type type, double value) {
    return (term){.real = type == LF_F64 ? value : (float)value};
}

static term combine(lf_operator op, lf_type type, term a, term b) {
    bool real = lf_is_float(type);
    bool less = lf_is_signed(type) ? (int64_t)a.whole < (int64_t)b.whole : a.whole < b.whole;
    switch (op) {
    case LF_PROD: return real ? rounded(type, a.real * b.real) : (term){a.whole * b.whole};
    case LF_MIN: return real ? (term){.real = -lf_larger_f64(-a.real, -b.real)} : less ? a : b;
    case LF_MAX: return real ? (term){.real = lf_larger_f64(a.real, b.real)} : less ? b : a;
    case LF_AND: return (term){a.whole & b.whole};
    case LF_OR: return (term){a.whole | b.whole};
    case LF_XOR: return (term){a.whole ^ b.whole};
    default: return real ? rounded(type, a.real + b.real) : (term){a.whole + b.whole};
    }
}

static term fold(lf_operator op, lf_type type, term *terms, int64_t count) {
    for (; count > 1; count = lf_divide_up(count, LF_FOLD_TERMS))
        for (int64_t i = 0; i < count; i++) {
            term *total = &terms[i / LF_FOLD_TERMS];
            *total = i % LF_FOLD_TERMS ? combine(op, type, *total, terms[i]) : terms[i];
        }
    return terms[0];
}

static void reduce_item(const lf_index_plan *plan, const entry *entries, int64_t count,
                        const char *values, char *item, term *terms) {
    lf_type type = plan->type;
    for (int64_t i = 0; i < count; i++)
        terms[i] = read_term(type, values + entries[i].step * plan->along.strides[LF_LIST]);
    if (!plan->replace)
        terms[0] = combine(plan->op, type, read_term(type, item), terms[0]);
    term total = fold(plan->op, type, terms, count);
    if (plan->op == LF_MEAN)
        total = rounded(type, total.real / rounded(type, (double)(count + !plan->replace)).real);
    lf_store_bits(item, plan->item_size, bits_of(type, total));
}

static int compare(const void *first, const void *second) {
    const entry *a = first, *b = second;
    int64_t difference = a->index != b->index ? a->index - b->index : a->step - b->step;
    return (difference > 0) - (difference < 0);
}

static void reduce_line(const lf_index_plan *plan, lf_offsets line, entry *entries, int64_t count,
                        term *terms) {
    qsort(entries, (size_t)count, sizeof *entries, compare);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].index == entries[first].index)
            end++;
        char *slice = plan->table + line.of[LF_TABLE] + entries[first].index * plan->step;
        for (int64_t item = 0; item < plan->slice_items; item++) {
            lf_offsets at = lf_axes_locate(&plan->slice, item);
            reduce_item(plan, entries + first, end - first,
                        plan->list + line.of[LF_LIST] + at.of[LF_LIST], slice + at.of[LF_TABLE],
                        terms);
        }
    }
}

/* With a bad index, `table` is null. */
static void move_slice(const lf_index_plan *plan, char *list, char *table) {
    uint32_t size = plan->item_size;
    for (int64_t item = 0; item < plan->slice_items; item++) {
        lf_offsets at = lf_axes_locate(&plan->slice, item);
        char *listed = list + at.of[LF_LIST];
        if (plan->kind == LF_GATHER)
            lf_store_bits(listed, size,
                          table ? lf_load_bits(table + at.of[LF_TABLE], size) : plan->fill);
        else if (table)
            lf_store_bits(table + at.of[LF_TABLE], size, lf_load_bits(listed, size));
    }
}

lf_status lf_index_reference(lf_context *context, const lf_index_plan *plan) {
    const lf_axis *along = &plan->along;
    bool reduces = plan->kind == LF_SCATTER_REDUCE, sound = true;
    size_t room = reduces ? (size_t)along->length : 0;
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, room * (sizeof(entry) + sizeof(term)), &scratch));
    entry *entries = scratch.body;
    for (int64_t number = 0; number < plan->line_count && !context->dry_run; number++) {
        lf_offsets line = lf_axes_locate(&plan->lines, number);
        int64_t count = 0;
        for (int64_t step = 0; step < along->length; step++) {
            int64_t index = lf_segments_read(plan->indices + line.of[LF_INDICES] +
                                                 step * along->strides[LF_INDICES],
                                             plan->wide);
            bool good = index >= 0 && index < plan->length;
            sound &= good;
            if (!reduces)
                move_slice(plan, plan->list + line.of[LF_LIST] + step * along->strides[LF_LIST],
                           good ? plan->table + line.of[LF_TABLE] + index * plan->step : nullptr);
            else if (good)
                entries[count++] = (entry){index, step};
        }
        if (reduces)
            reduce_line(plan, line, entries, count, (term *)(entries + room));
    }
    return sound || plan->lenient ? LF_OK : lf_index_explain(plan);
}
