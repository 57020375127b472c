/* What the cases of select and unique share: outputs with a capacity, and items of any width. */
#pragma once

#include "cases/operators.h"

/* The input's shape, and any count. A basic shape's choice is left to the family. */
void draw_line(generator *random, bool counted, test_case *self, bounds *drawn);

/* Gives an operand so many items and a few more, of the type and with a last axis of `width`, if
 * that is not 0. Lays it out, and fills it with noise. */
void draw_outlet(generator *random, neatness neat, lf_type type, int64_t items, int64_t width,
                 test_case *self, operand which);

/* Fills the items in memory order with runs of equal ones, of about that length. */
void make_runs(generator *random, int64_t length, test_case *self, operand which);

/* A width of 0 adds no axis. */
int64_t draw_width(generator *random, const test_case *self);

lf_type draw_index_type(generator *random);

/* For the call: the operand's tensor, or null if the case lacks it. */
static inline const lf_tensor *if_present(const test_case *self, const lf_tensor *tensors,
                                          operand which) {
    return self->layouts[which].present ? &tensors[which] : nullptr;
}

/* The bytes of all the inputs, which is the most that copies of them take. */
size_t input_bytes(const test_case *self);
