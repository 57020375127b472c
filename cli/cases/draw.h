/* The steps from which a family draws its cases, in the order that it takes them. */
#pragma once

#include "cases/case.h"

static inline bool is_index(lf_operator op) { return op >= LF_ARGMIN && op <= LF_ARGABSMAX; }
static inline bool selects(lf_operator op) {
    return op == LF_MIN || op == LF_MAX || op == LF_ABSMAX;
}

/* Reads the case's operation, such as "sum" or "min,max", and returns how many operators it has.
 * Changes an input type that they do not take. */
int choose_operators(generator *random, test_case *self, lf_operator ops[2]);

/* Any type that the operator can give. */
lf_type draw_output_type(generator *random, const test_case *self, lf_operator op);

/* The input's shape, the extent, and any offsets or count. Unless `gaps` is set, segments cover
 * the whole input. */
void draw_input(generator *random, bool gaps, test_case *self);

/* Lays out and fills the input, and each output that has a type. `op` decides what data is telling.
 * Outputs start as noise, or as numbers if the call reads them. */
void draw_contents(generator *random, lf_operator op, bool reads_outputs, test_case *self);

/* For the call's options: the tensor if the case has that extent, and else null. */
static inline const lf_tensor *bounds_if(extent wanted, const test_case *self,
                                         const lf_tensor *tensors) {
    return self->extent == wanted ? &tensors[BOUNDS] : nullptr;
}

/* shapes.c */

/* Fills in a rank and shape of at most `items` items. A rank below 0 leaves it to chance. */
void draw_shape(generator *random, int64_t items, int32_t rank, layout *self);

/* Gives a type and shape their strides and allocation. An output gets sentinels around it, and an
 * input ends where its allocation does. */
void draw_strides(generator *random, bool output, bool dense, layout *self);

/* Returns `*count` offsets from `first` to `last`, which the caller frees. */
int64_t *draw_offsets(generator *random, int64_t first, int64_t last, int64_t *count,
                      const char **distribution);
