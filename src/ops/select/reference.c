/* The reference: one item at a time. It compares values, and shares no logic with arcs or orders.
 */

#include "ops/select/plan.h"

#include <lanefold/formats/format.h>

#include <string.h>

typedef enum relation { BELOW, SAME, ABOVE, ONE_IS_NAN, BOTH_ARE_NAN } relation;

static double real_of(lf_type type, const void *item) {
    uint64_t bits = 0;
    if (!item)
        return 0;
    memcpy(&bits, item, lf_stored_bits(type) / 8);
    return type == LF_F64 ? lf_f64_from_bits(bits) : lf_decode(type, (uint32_t)bits);
}

static __int128 integer_of(lf_type type, const void *item) {
    uint64_t bits = 0;
    if (item)
        memcpy(&bits, item, lf_stored_bits(type) / 8);
    if (type == LF_BOOL)
        return bits != 0;
    bits <<= 64 - lf_code_bits(type); /* so the sign bit is the word's */
    return lf_is_signed(type) ? (__int128)(int64_t)bits : (__int128)bits;
}

/* A null item is 0. */
static relation relate(lf_type type, const void *item, const void *other) {
    if (!lf_type_is_float(type)) {
        __int128 a = integer_of(type, item), b = integer_of(type, other);
        return a < b ? BELOW : a > b ? ABOVE : SAME;
    }
    double a = real_of(type, item), b = real_of(type, other);
    if (__builtin_isunordered(a, b))
        return __builtin_isnan(a) && __builtin_isnan(b) ? BOTH_ARE_NAN : ONE_IS_NAN;
    return a < b ? BELOW : a > b ? ABOVE : SAME;
}

static bool holds(lf_comparison comparison, relation found) {
    switch (comparison) {
    case LF_LESS: return found == BELOW;
    case LF_LESS_EQUAL: return found == BELOW || found == SAME;
    case LF_GREATER: return found == ABOVE;
    case LF_GREATER_EQUAL: return found == ABOVE || found == SAME;
    case LF_EQUAL: return found == SAME;
    default: return found != SAME;
    }
}

static const uint8_t *item_at(const lf_compaction *plan, lf_source_name from, int64_t index) {
    return plan->sources[from].data + index * plan->sources[from].stride;
}

static uint32_t part_of(const lf_compaction *plan, lf_key_terms terms, int64_t index) {
    if (plan->test_count == 0) {
        relation found = index == 0 ? ABOVE
                                    : relate(terms.type, item_at(plan, LF_FROM_KEYS, index),
                                             item_at(plan, LF_FROM_KEYS, index - 1));
        return found == SAME || found == BOTH_ARE_NAN;
    }
    for (uint32_t i = 0; i < plan->test_count && lf_flag(&plan->valid, index); i++)
        if (plan->tests[i].compares ? holds(terms.conditions[i].comparison,
                                            relate(terms.type, item_at(plan, LF_FROM_KEYS, index),
                                                   terms.conditions[i].value))
                                    : lf_flag(&plan->tests[i].flags, index))
            return i;
    return plan->test_count;
}

static void write_place(const lf_places *places, int64_t rank, int64_t index) {
    if (rank >= places->to.capacity)
        return;
    for (int32_t axis = places->rank - 1; axis > 0; index /= places->shape[axis--]) {
        lf_outlet column = places->to;
        column.data += axis * places->axis_step;
        lf_outlet_put(&column, rank, index % places->shape[axis]);
    }
    lf_outlet_put(&places->to, rank, index);
}

lf_shortfall lf_compact_reference(const lf_compaction *plan, lf_key_terms terms, int64_t length) {
    int64_t sizes[LF_MOST_PARTS] = {}, head = 0;
    for (int64_t index = 0; index < length; index++) {
        uint32_t part = part_of(plan, terms, index);
        int64_t rank = lf_part_start(plan, part) + sizes[part]++;
        for (const lf_move *move = plan->moves; move < plan->moves + plan->move_count; move++)
            if (move->part == part && rank < move->to.capacity)
                memcpy(move->to.data + rank * move->to.stride, item_at(plan, move->from, index),
                       (size_t)move->to.size);
        if (part == 0) {
            write_place(&plan->places, rank, index);
            if (rank > 0)
                lf_outlet_put(&plan->lengths, rank - 1, index - head);
            head = index;
        }
        if (plan->inverse.size > 0)
            lf_outlet_put(&plan->inverse,
                          (int64_t)lf_load_bits(item_at(plan, LF_FROM_VALUES, index),
                                                (uint32_t)plan->sources[LF_FROM_VALUES].size),
                          sizes[0] - 1);
    }
    return lf_compaction_close(plan, length, sizes[0], plan->test_count > 1 ? sizes[1] : 0, head);
}
