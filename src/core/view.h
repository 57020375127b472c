/* A tensor that has been checked, with its strides in bytes; or in items, if they are packed. */
#pragma once

#include <lanefold/tensor.h>

typedef struct lf_view {
    const char *name; /* the argument's, for messages */
    char *data;       /* the item at index 0 */
    char *low, *high; /* the bytes that the items span; equal when there are none */
    int64_t items;
    int64_t shape[LF_MAX_RANK];
    int64_t strides[LF_MAX_RANK];
    lf_device device;
    lf_type type;
    int32_t rank;
} lf_view;

/* In items. */
int64_t lf_view_step(const lf_view *view, int32_t axis);

/* Checks the rank and the lengths alone, and counts the items. */
lf_status lf_shape_check(const lf_tensor *tensor, const char *name, int64_t *items);

/* Checks everything but the device. No offset into a view overflows. */
lf_status lf_view_from(const lf_tensor *tensor, const char *name, lf_view *view);

/* Turns an axis that may be negative into an index. */
lf_status lf_axis_index(int32_t axis, int32_t rank, int32_t *index);

/* Refuses an output whose items may share memory with each other. */
lf_status lf_view_check_distinct(const lf_view *output);

/* Whether two views of one shape have their items in the same places. */
bool lf_views_coincide(const lf_view *a, const lf_view *b);

/* Refuses an output whose span meets the other view's. */
lf_status lf_view_check_apart(const lf_view *output, const lf_view *other);

/* Refuses a view whose shape is not the other's. */
lf_status lf_view_check_shape(const lf_view *view, const lf_view *other);

bool lf_shapes_equal(const lf_view *view, int32_t rank, const int64_t *shape);

/* "(2, 3)", for messages. */
typedef struct lf_shape_text {
    char text[LF_MAX_RANK * 22 + 4];
} lf_shape_text;
lf_shape_text lf_shape_to_text(int32_t rank, const int64_t *shape);
