/* Correctly rounded functions of f16 and bf16 arrays. docs/math.md defines every result. */
#ifndef LANEFOLD_MATH_H
#define LANEFOLD_MATH_H

#include "context.h"
#include "tensor.h"

#include <stdbool.h>

typedef enum lf_function {
    LF_FUNCTION_NONE = 0, /* in the checker's tasks only */
    LF_FUNCTION_ADD = 1,
    LF_FUNCTION_SUB = 2,
    LF_FUNCTION_MUL = 3,
    LF_FUNCTION_DIV = 4,
    LF_FUNCTION_FMA = 5,

    /* These four clamp to [+0, 1], and give +0 for NaN. */
    LF_FUNCTION_ADD_SAT = 6,
    LF_FUNCTION_SUB_SAT = 7,
    LF_FUNCTION_MUL_SAT = 8,
    LF_FUNCTION_FMA_SAT = 9,

    LF_FUNCTION_FMA_RELU = 10,
    LF_FUNCTION_NEG = 11,
    LF_FUNCTION_ABS = 12,

    /* NaN propagates, but fmin and fmax ignore it. -0 is below +0. */
    LF_FUNCTION_MIN = 13,
    LF_FUNCTION_MAX = 14,
    LF_FUNCTION_FMIN = 15,
    LF_FUNCTION_FMAX = 16,

    /* Ordered comparisons are false if an input is NaN, even `ne`. */
    LF_FUNCTION_EQ = 17,
    LF_FUNCTION_NE = 18,
    LF_FUNCTION_LT = 19,
    LF_FUNCTION_LE = 20,
    LF_FUNCTION_GT = 21,
    LF_FUNCTION_GE = 22,

    /* Unordered ones are true then. */
    LF_FUNCTION_EQU = 23,
    LF_FUNCTION_NEU = 24,
    LF_FUNCTION_LTU = 25,
    LF_FUNCTION_LEU = 26,
    LF_FUNCTION_GTU = 27,
    LF_FUNCTION_GEU = 28,

    LF_FUNCTION_ISNAN = 29,
    LF_FUNCTION_ISINF = 30,

    LF_FUNCTION_CEIL = 31,
    LF_FUNCTION_FLOOR = 32,
    LF_FUNCTION_TRUNC = 33,
    LF_FUNCTION_RINT = 34,
    LF_FUNCTION_RCP = 35,
    LF_FUNCTION_SQRT = 36,
    LF_FUNCTION_RSQRT = 37,
    LF_FUNCTION_EXP = 38,
    LF_FUNCTION_EXP2 = 39,
    LF_FUNCTION_EXP10 = 40,
    LF_FUNCTION_LOG = 41,
    LF_FUNCTION_LOG2 = 42,
    LF_FUNCTION_LOG10 = 43,
    LF_FUNCTION_SIN = 44,
    LF_FUNCTION_COS = 45,
    LF_FUNCTION_TANH = 46
} lf_function;

typedef struct lf_function_info {
    const char *name; /* "add_sat" */
    int32_t inputs;   /* 1 to 3 */
    bool compares;    /* the output is bool */
} lf_function_info;

/* Null for a value that is no function. They are numbered from 1 without gaps. */
LF_API const lf_function_info *lf_function_describe(lf_function function);

/* Reads those names, and NumPy's such as "multiply", in any case. */
LF_API lf_status lf_function_parse(const char *text, lf_function *function);

/* `inputs` is an array of `count` tensors of one type, which broadcast to the output's shape as in
 * NumPy. The output may be an input's own items. */
LF_API lf_status lf_math(lf_context *context, lf_function function, const lf_tensor *inputs,
                         int32_t count, const lf_tensor *output);

/* The shape that the inputs broadcast to. Looks at no data or device. */
LF_API lf_status lf_math_shape(const lf_tensor *inputs, int32_t count, int32_t *rank,
                               int64_t shape[LF_MAX_RANK]);

#endif
