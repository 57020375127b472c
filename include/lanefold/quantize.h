/* Quantisation: narrow values that share scales. docs/quantize.md defines every result. */
#ifndef LANEFOLD_QUANTIZE_H
#define LANEFOLD_QUANTIZE_H

#include "cast.h"

/* What shares a scale, besides a block of that many items along the axis. */
enum { LF_PER_TENSOR = -1, LF_PER_ROW = -2 };

typedef enum lf_scale_rule { LF_SCALE_FLOOR = 0, LF_SCALE_UP = 1 } lf_scale_rule;
typedef enum lf_scale_layout { LF_ROW_MAJOR = 0, LF_TILED = 1 } lf_scale_layout;

/* "floor" or "up", and "row_major" or "tiled"; null for a value that is none. */
LF_API const char *lf_scale_rule_name(lf_scale_rule rule);
LF_API const char *lf_scale_layout_name(lf_scale_layout layout);

/* These read those names, in any case, and also "ceil" for up and "swizzled" for tiled. */
LF_API lf_status lf_scale_rule_parse(const char *text, lf_scale_rule *rule);
LF_API lf_status lf_scale_layout_parse(const char *text, lf_scale_layout *layout);

/* The types of the values and the scales say the scheme: e8m0 scales are MX, e4m3fn ones NVFP4. */
typedef struct lf_quantize_options {
    size_t size;         /* sizeof(lf_quantize_options) */
    const int32_t *axis; /* along which blocks and rows run; default: the last */
    int64_t block;       /* default: 32 for e8m0 scales, 16 for e4m3fn, and per tensor for f32 */
    lf_scale_layout layout;
    const lf_tensor *tensor_scale; /* NVFP4's second scale: one f32. Default: none, which is 1 */
    /* Only lf_quantize reads the rest. */
    lf_scale_rule scale_rule;                 /* for e8m0 scales */
    int32_t given_scales, given_tensor_scale; /* not 0: it is read, not written */
    lf_rounding rounding;
    uint64_t seed, first_index; /* as in lf_cast_options */
} lf_quantize_options;

/* The values have the input's shape, and the scales that of lf_scales_shape. */
LF_API lf_status lf_quantize(lf_context *context, const lf_tensor *input, const lf_tensor *values,
                             const lf_tensor *scales, const lf_quantize_options *options);

LF_API lf_status lf_dequantize(lf_context *context, const lf_tensor *values,
                               const lf_tensor *scales, const lf_tensor *output,
                               const lf_quantize_options *options);

/* The rank and shape of the scales of `values`. Looks at no data, type or device. Tiled scales
 * are a dense matrix of the padded size. A scale for the whole tensor has rank 0, though the calls
 * take any tensor of one item. */
LF_API lf_status lf_scales_shape(const lf_tensor *values, lf_type scale_type,
                                 const lf_quantize_options *options, int32_t *rank,
                                 int64_t shape[LF_MAX_RANK]);

/* A named scheme, such as mxfp4. */
typedef struct lf_scheme {
    const char *name;
    lf_type values, scales; /* values of under 8 bits are packed */
    int64_t block;          /* its default */
    bool has_tensor_scale;
} lf_scheme;

/* Reads mxfp8 (mxfp8_e4m3), mxfp8_e5m2, mxfp6 (mxfp6_e2m3), mxfp6_e3m2, mxfp4, nvfp4, fp8
 * (fp8_e4m3), fp8_e5m2, fp8_e4m3fnuz, fp8_e5m2fnuz, int8 and int4, in any case. */
LF_API lf_status lf_scheme_parse(const char *text, const lf_scheme **scheme);

#endif
