/* A dense array. Unlike an lf_tensor, it holds its own shape. */
#pragma once

#include <lanefold/tensor.h>

typedef struct array {
    lf_type type;
    int32_t rank;
    int64_t shape[LF_MAX_RANK];
    bool column_major;
    int64_t strides[LF_MAX_RANK]; /* only when column-major */
    void *data;
} array;

typedef struct shape_text {
    char text[LF_MAX_RANK * 22 + 4];
} shape_text;

/* Whether no length is negative and the size cannot overflow. The calls below need that. */
bool array_shape_is_valid(const array *self);

size_t array_items(const array *self);
size_t array_bytes(const array *self);
size_t bytes_of(lf_type type, size_t items); /* packed items may leave part of the last unused */

/* The same shape, row-major and without data. */
array array_like(const array *self, lf_type type);

bool array_same_shape(const array *self, const array *other);

/* "(3, 4)", as Python writes a tuple. */
shape_text array_shape_text(const array *self);

void array_make_column_major(array *self);

/* Points into `self`. */
lf_tensor array_view(const array *self, lf_device device);

/* Host memory for the items. */
void array_allocate(array *self);
void array_free(array *self);
