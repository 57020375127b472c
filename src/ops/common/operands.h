/* Counts on the device, values of any width, and the checks of them that families share. For host
 * and device code. */
#pragma once

#include "core/type.h"
#include "ops/common/segments.h"

/* Items or values along one axis. The stride is in bytes. */
typedef struct lf_line {
    char *data;
    int64_t stride;
} lf_line;

/* Along the first axis. A view with no items gives null. */
LF_INLINE lf_line lf_line_of(const lf_view *view) {
    return view->items > 0 ? (lf_line){view->data, view->strides[0]} : (lf_line){};
}

/* The largest of 1, 2, 4, 8 and 16 that divides `size`, and every address in some lines. */
LF_INLINE uint32_t lf_alignment_of(int64_t size, const lf_line *lines, int count) {
    uint64_t steps = (uint64_t)size | 16;
    for (int i = 0; i < count; i++)
        steps |= (uintptr_t)lines[i].data | (uint64_t)lines[i].stride;
    return (uint32_t)(steps & -steps);
}

/* One i32 or i64 that a call reads or writes. */
typedef struct lf_count {
    char *at;         /* null if the call has none */
    int64_t capacity; /* the most that it may be; if there is none to read, its value */
    bool wide;
} lf_count;

LF_INLINE int64_t lf_count_read(const lf_count *count) {
    return count->at ? lf_segments_read(count->at, count->wide) : count->capacity;
}

LF_INLINE bool lf_count_allows(const lf_count *count, int64_t value) {
    return (uint64_t)value <= (uint64_t)count->capacity;
}

LF_INLINE void lf_count_write(const lf_count *count, int64_t value) {
    if (count->at)
        lf_store_bits(count->at, count->wide ? 8 : 4, (uint64_t)value);
}

/* Checks a count, which may be null, of the 1-D `items`. With none, the capacity is `length`, and
 * the view has no items. */
lf_status lf_count_from(const lf_context *context, const lf_tensor *tensor, const char *name,
                        const lf_view *items, int64_t length, lf_count *count, lf_view *view);

/* The same for one that the call writes, which must be able to hold `most`. */
lf_status lf_count_into(const lf_context *context, const lf_tensor *tensor, const char *name,
                        int64_t most, lf_count *count, lf_view *view);

/* On the CPU, and unless this is a dry run, reads and checks a count, and puts its value in its
 * place. */
lf_status lf_count_settle(const lf_context *context, const char *name, lf_count *count);

/* Refuses all but i32 and i64, and i32 if it cannot hold `most`. */
lf_status lf_check_index_type(const lf_view *view, int64_t most);

lf_status lf_check_same_type(const lf_view *view, const lf_view *other);

lf_status lf_check_line(const lf_view *view);

/* Checks that a view holds `length` values along its first axis, each with the type and the further
 * axes of those of `model`, which may be the view itself. Gives the bytes of one. */
lf_status lf_check_values(const lf_view *values, int64_t length, const lf_view *model,
                          int64_t *size);

/* Refuses any of the last `outputs` views that overlaps itself or another. A view with no items
 * needs no other field. */
lf_status lf_check_outputs(const lf_view *views, int count, int outputs);
