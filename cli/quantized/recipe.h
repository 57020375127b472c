/* How a tensor is quantised, and both directions as operations. */
#pragma once

#include "run/operation.h"

#include <lanefold/quantize.h>

/* What a quantised tensor consists of. */
typedef enum part { VALUES, SCALES, TENSOR_SCALE, PARTS } part;

/* "values", "scales" and "tensor_scale" */
extern const char *const PART_NAMES[PARTS];

typedef struct recipe {
    const lf_scheme *scheme;
    lf_type values; /* the scheme's, or its padded form */
    int32_t axis;
    int64_t block; /* never 0 */
    lf_scale_layout layout;
    bool has_tensor_scale;
    /* Only quantising reads the rest. */
    lf_scale_rule scale_rule;
    lf_cast_options rounding;
} recipe;

/* The arrays, without data, into which a tensor of this shape turns. An absent part has no type.
 * Returns why not, or null. */
const char *recipe_parts(const recipe *self, const array *wide, array parts[PARTS]);

/* The scales of a shape that recipe_parts takes, but row-major, whatever the layout. */
array recipe_plain_scales(const recipe *self, const array *wide);

/* Whether the library quantises this type. */
bool is_wide_float(lf_type type);

/* Given scales and a given tensor scale are the first and second of the other inputs. */
typedef struct quantization {
    operation base;
    recipe recipe;
    lf_type wide_type; /* of a dequantised result */
} quantization;

/* Its results are the first `count` parts, and the rest is given. */
quantization quantizing(const recipe *how, int count);
quantization dequantizing(const recipe *how, lf_type wide_type);

int recipe_part_count(const recipe *self);
