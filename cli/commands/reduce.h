/* Reduce as an operation, for its command and its profiler. */
#pragma once

#include "arguments/values.h"
#include "run/operation.h"

#include <lanefold/reduce.h>

typedef struct reduction {
    operation base;
    lf_operator ops[2];
    axis_list axes;
    bool keep_axes;
    lf_nan_policy nan;
    double ddof;
    lf_scale scale;
    lf_mask mask_form;
    lf_type result_type, accumulator;
} reduction;

/* A sum over all axes. */
reduction default_reduction(void);

/* Makes `op` the last result, at `index`. */
void set_reduction_operator(reduction *self, int index, lf_operator op);

flag_reader read_reduction_operators; /* reduction */
