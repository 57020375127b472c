/* A checked lf_condition. For host and device code.
 *
 * An item's bits become a place on a circle, where the values of its type lie in order and the NaNs
 * lie past them. The items that pass any comparison are then one arc, or all but one arc: so a
 * kernel depends on their width alone. */
#pragma once

#include "ops/common/mask.h"

typedef struct lf_arc {
    uint64_t low, span; /* the first place, and how many more follow it */
    uint64_t magnitude; /* the bits to turn over where the top one is set: a float's, else none */
    /* These two matter in items of one byte only. */
    uint16_t stray;  /* a NaN that has the place of -0 and is not on the arc, or else 256 */
    uint8_t padding; /* the high bits that do not count */
    bool outside;    /* the items off the arc pass */
} lf_arc;

/* `item` is extended with zeros. `size` is its bytes; as a constant under 8, it keeps the
 * arithmetic to 32 bits. */
LF_INLINE bool lf_is_on_arc(const lf_arc *arc, uint64_t item, uint32_t size) {
    if (size == 8)
        return (item ^ ((uint64_t)((int64_t)item >> 63) & arc->magnitude)) - arc->low <= arc->span;
    uint32_t bits = (uint32_t)item << (size == 1 ? arc->padding : 0), unused = 32 - 8 * size;
    uint32_t turned = (uint32_t)((int32_t)(bits << unused) >> 31) & (uint32_t)arc->magnitude;
    bool on = (((bits ^ turned) - (uint32_t)arc->low) & ~0U >> unused) <= (uint32_t)arc->span;
    return on & (size > 1 || (uint32_t)item != arc->stray);
}

LF_INLINE bool lf_arc_passes(const lf_arc *arc, uint64_t item, uint32_t size) {
    return lf_is_on_arc(arc, item, size) != arc->outside;
}

/* The arc of "item `comparison` value". A test of equality may have null for 0. */
lf_status lf_arc_from(lf_type type, lf_comparison comparison, const void *value, lf_arc *arc);

typedef struct lf_test {
    bool compares; /* by the arc; else by the flags */
    lf_flags flags;
    lf_arc arc;
} lf_test;

/* Checks a condition on the items of a view; `name` is the argument's. Gives the view of its mask,
 * as lf_flags_from does. */
lf_status lf_test_from(const lf_context *context, const lf_condition *condition, const char *name,
                       const lf_view *items, lf_test *test, lf_view *mask);
