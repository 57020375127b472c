#include "base/array.h"

#include "base/common.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const int64_t MOST_ITEMS = 1LL << 56; /* the library's limit */

bool array_shape_is_valid(const array *self) {
    int64_t product = 1;
    for (int32_t axis = 0; axis < self->rank; axis++)
        if (self->shape[axis] < 0 ||
            __builtin_mul_overflow(product, MAX(self->shape[axis], 1), &product))
            return false;
    return product <= MOST_ITEMS;
}

size_t array_items(const array *self) {
    size_t items = 1;
    for (int32_t axis = 0; axis < self->rank; axis++)
        items *= (size_t)self->shape[axis];
    return items;
}

size_t bytes_of(lf_type type, size_t items) { return howmany(items * lf_type_bits(type), 8); }

size_t array_bytes(const array *self) { return bytes_of(self->type, array_items(self)); }

array array_like(const array *self, lf_type type) {
    array result = *self;
    result.type = type;
    result.column_major = false;
    result.data = nullptr;
    return result;
}

bool array_same_shape(const array *self, const array *other) {
    return self->rank == other->rank &&
           memcmp(self->shape, other->shape, (size_t)self->rank * sizeof *self->shape) == 0;
}

shape_text array_shape_text(const array *self) {
    shape_text result = {"("};
    size_t used = 1;
    for (int32_t axis = 0; axis < self->rank; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 axis ? ", " : "", self->shape[axis]);
    snprintf(result.text + used, sizeof result.text - used, "%s", self->rank == 1 ? ",)" : ")");
    return result;
}

void array_make_column_major(array *self) {
    self->column_major = true;
    for (int32_t axis = 0; axis < self->rank; axis++)
        self->strides[axis] = axis ? self->strides[axis - 1] * self->shape[axis - 1] : 1;
}

lf_tensor array_view(const array *self, lf_device device) {
    return (lf_tensor){.data = self->data,
                       .device = device,
                       .rank = self->rank,
                       .type = self->type,
                       .shape = self->shape,
                       .strides = self->column_major ? self->strides : nullptr};
}

void array_allocate(array *self) { self->data = buffer_allocate(array_bytes(self)); }

void array_free(array *self) {
    buffer_free(self->data, array_bytes(self));
    self->data = nullptr;
}
