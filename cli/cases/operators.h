/* What the cases of reduce, scan and sort share: operators, and the bounds of segments. */
#pragma once

#include "cases/draw.h"

static inline bool is_index(lf_operator op) { return op >= LF_ARGMIN && op <= LF_ARGABSMAX; }
static inline bool selects(lf_operator op) {
    return op == LF_MIN || op == LF_MAX || op == LF_ABSMAX;
}

/* The data that shows most of an operator. */
static inline data_style telling_data(lf_operator op) {
    return op == LF_PROD ? DATA_FACTORS : DATA_ORDINARY;
}

/* Reads the case's operation, such as "sum" or "min,max", and returns how many operators it has.
 * Changes an input type that they do not take. */
int choose_operators(generator *random, test_case *self, lf_operator ops[2]);

/* Any type that the operator can give. */
lf_type draw_output_type(generator *random, const test_case *self, lf_operator op);

/* A basic shape's choice. */
typedef enum extent { BY_AXES, BY_OFFSETS, BY_COUNT } extent;

static constexpr operand BOUNDS = SECOND_INPUT;

typedef struct bounds {
    extent extent;
    const char *distribution; /* of the segments' lengths */
    int64_t count;
} bounds;

/* The input's shape, the extent, and any offsets or count. Unless `gaps` is set, segments cover
 * the whole input. */
void draw_bounded_input(generator *random, bool gaps, test_case *self, bounds *drawn);

void print_bounds(const bounds *self, FILE *line);

/* For the call's options: the tensor if the case has that extent, and else null. */
static inline const lf_tensor *bounds_if(extent wanted, const bounds *self,
                                         const lf_tensor *tensors) {
    return self->extent == wanted ? &tensors[BOUNDS] : nullptr;
}
