/* A checked compaction, as every back end receives it. For host and device code.
 *
 * Each item of a line falls in a part: that of the first test that it passes, or else the last.
 * With no tests, the first part is the heads of the runs of equal keys. An item's rank is the
 * number of earlier ones in its part. Every output is written at ranks. */
#pragma once

#include "core/arithmetic.h"
#include "core/type.h"
#include "ops/common/condition.h"
#include "ops/common/segments.h"
#include "ops/sort/order.h"

enum { LF_MOST_TESTS = 2, LF_MOST_PARTS = LF_MOST_TESTS + 1 };

/* Evenly spaced items. Sizes and strides are in bytes. */
typedef struct lf_source {
    const uint8_t *data;
    int64_t stride, size; /* an absent one has size 0 */
} lf_source;

typedef struct lf_outlet {
    uint8_t *data;
    int64_t stride, size; /* an absent one has size 0 */
    int64_t capacity;
    const char *name; /* for the host */
} lf_outlet;

typedef enum lf_source_name { LF_FROM_KEYS, LF_FROM_VALUES, LF_SOURCES } lf_source_name;

typedef struct lf_move {
    lf_outlet to;
    lf_source_name from;
    uint32_t part;
} lf_move;

/* The indices of the first part's items. */
typedef struct lf_places {
    lf_outlet to;
    bool closed;       /* the length follows the last: they are offsets */
    int32_t rank;      /* if over 1, they become coordinates in `shape` */
    int64_t axis_step; /* from one coordinate to the next */
    int64_t shape[LF_MAX_RANK];
} lf_places;

typedef struct lf_compaction {
    int64_t length;    /* may be 0 */
    lf_segments count; /* the option */
    lf_source sources[LF_SOURCES];

    uint32_t test_count;
    lf_test tests[LF_MOST_TESTS]; /* which compare the keys */
    lf_flags valid;
    lf_sort_order order;

    uint32_t move_count;
    lf_move moves[LF_MOST_PARTS];
    const int64_t *part_sizes; /* if not null, a part's ranks start where the one before it ends */
    lf_places places;
    lf_outlet lengths; /* of runs */
    /* Each key's run is numbered in `inverse`, at the index that its value holds. */
    lf_outlet inverse;
    lf_outlet counts; /* of as many parts as it has room for */
} lf_compaction;

/* What the caller gave, which the reference reads in place of arcs and orders. */
typedef struct lf_key_terms {
    lf_type type;
    const lf_condition *conditions;
} lf_key_terms;

/* Whether keys can be equal though the bits that count differ. */
LF_INLINE bool lf_equals_by_value(const lf_sort_order *order) {
    return order->floating && !order->nan_for_minus_zero;
}

/* Writes a number, if there is room for it. */
LF_INLINE void lf_outlet_put(const lf_outlet *to, int64_t rank, int64_t number) {
    if (rank >= to->capacity)
        return;
    uint8_t *place = to->data + rank * to->stride;
    if (to->size == 8)
        *(int64_t *)place = number;
    else
        *(int32_t *)place = (int32_t)number;
}

/* There must be room. */
LF_INLINE void lf_put_coordinates(const lf_places *places, int64_t rank, int64_t index) {
    uint8_t *row = places->to.data + rank * places->to.stride;
    LF_ROLLED
    for (int32_t axis = LF_MAXIMUM(places->rank, 1) - 1; axis >= 0; axis--) {
        int64_t outer = axis > 0 ? (int64_t)((uint64_t)index / (uint64_t)places->shape[axis]) : 0;
        lf_store_bits(row + axis * places->axis_step, places->to.size == 8 ? 8 : 4,
                      (uint64_t)(index - outer * places->shape[axis]));
        index = outer;
    }
}

LF_INLINE int64_t lf_part_start(const lf_compaction *plan, uint32_t part) {
    if (!plan->part_sizes || part == 0)
        return 0;
    return plan->part_sizes[0] + (part > 1 ? plan->part_sizes[1] : 0);
}

/* The items of a part, among `items` of which `first` and `second` passed those tests. */
LF_INLINE int64_t lf_part_size(const lf_compaction *plan, uint32_t part, int64_t items,
                               int64_t first, int64_t second) {
    return part == 0 ? first : part < plan->test_count ? second : items - first - second;
}

/* Of the outputs that are too small, the one that needs most. With none, `needed` is 0. */
typedef struct lf_shortfall {
    int64_t needed, capacity;
    const char *name;
} lf_shortfall;

LF_INLINE void lf_note_need(lf_shortfall *worst, const lf_outlet *of, int64_t needed) {
    if (of->size > 0 && needed > of->capacity && needed > worst->needed)
        *worst = (lf_shortfall){needed, of->capacity, of->name};
}

/* Writes what follows the last item: the counts, the last offset and the last length. */
LF_INLINE lf_shortfall lf_compaction_close(const lf_compaction *plan, int64_t length, int64_t first,
                                           int64_t second, int64_t last_head) {
    lf_shortfall worst = {};
    LF_UNROLL
    for (uint32_t i = 0; i < LF_MOST_PARTS; i++) {
        const lf_move *move = &plan->moves[i];
        int64_t size = lf_part_size(plan, move->part, length, first, second);
        lf_note_need(&worst, &move->to, plan->part_sizes ? length : size);
        lf_outlet_put(&plan->counts, i, lf_part_size(plan, i, length, first, second));
    }
    lf_note_need(&worst, &plan->lengths, first);
    lf_note_need(&worst, &plan->places.to, first + plan->places.closed);
    if (plan->places.closed)
        lf_outlet_put(&plan->places.to, first, length);
    if (first > 0)
        lf_outlet_put(&plan->lengths, first - 1, length - last_head);
    return worst;
}

/* These two take the length that any count gives, and are not for dry runs. */
lf_shortfall lf_compact_reference(const lf_compaction *plan, lf_key_terms terms, int64_t length);
lf_shortfall lf_compact_cpu(const lf_context *context, const lf_compaction *plan, int64_t length);

lf_status lf_compact_gpu(lf_context *context, const lf_compaction *plan);
