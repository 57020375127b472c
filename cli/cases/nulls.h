/* The option `valid`, for the cases of reduce and of the operations by key. */
#pragma once

#include "cases/draw.h"

static constexpr operand VALID = THIRD_INPUT;

/* Gives the input a mask of bytes or bits, whose `flags` are left null. */
void draw_nulls(generator *random, test_case *self, lf_mask *valid);

void print_nulls(const test_case *self, const lf_mask *valid, FILE *line);

/* For the call's options. */
lf_mask mask_of(const test_case *self, lf_mask valid, const lf_tensor *tensors);

/* The documented scratch of a reduction that may have nulls. */
size_t reduction_scratch(const test_case *self);
