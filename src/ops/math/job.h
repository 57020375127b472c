/* What the back ends of math share. */
#pragma once

#include "ops/common/variant.h"
#include "ops/map/map.h"

#include <lanefold/formats/half.h>

typedef struct lf_math_job {
    lf_type type;
    lf_function function;
    int32_t inputs;
} lf_math_job;

/* Tuning, which cannot change a result. */
enum {
    LF_MATH_COST = 4,  /* see lf_map_cpu */
    LF_MATH_QUADS = 2, /* that a GPU thread takes in a round */
};

/* The type of a variant's translation unit, whose class is f16 or bf16. */
#define LF_MATH_TYPE LF_PASTE(LF_MATH_TYPE_, LF_CLASS)
#define LF_MATH_TYPE_f16 LF_F16
#define LF_MATH_TYPE_bf16 LF_BF16

/* For the cases of a switch: each function gets a loop of its own. */
/* clang-format off */
#define LF_EACH_FUNCTION(X) \
    X(ADD) X(SUB) X(MUL) X(DIV) X(FMA) X(ADD_SAT) X(SUB_SAT) X(MUL_SAT) X(FMA_SAT) \
    X(FMA_RELU) X(NEG) X(ABS) X(MIN) X(MAX) X(FMIN) X(FMAX) \
    X(EQ) X(NE) X(LT) X(LE) X(GT) X(GE) X(EQU) X(NEU) X(LTU) X(LEU) X(GTU) X(GEU) \
    X(ISNAN) X(ISINF) X(CEIL) X(FLOOR) X(TRUNC) X(RINT) X(RCP) X(SQRT) X(RSQRT) X(EXP) \
    X(EXP2) X(EXP10) X(LOG) X(LOG2) X(LOG10) X(SIN) X(COS) X(TANH)
/* clang-format on */

lf_status lf_math_cpu(lf_context *context, lf_map *map, const lf_math_job *job);
