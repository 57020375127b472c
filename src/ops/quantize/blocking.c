#include "ops/quantize/blocking.h"

#include "core/error.h"
#include "core/options.h"
#include "core/view.h"
#include "ops/quantize/scheme.h"

#include <inttypes.h>
#include <string.h>

static lf_status choose_block(lf_type scale_type, const lf_quantize_options *options,
                              int64_t *block) {
    if (scale_type != LF_E8M0 && scale_type != LF_E4M3FN && scale_type != LF_F32)
        return LF_FAIL(LF_ERROR_TYPE, "scales must be e8m0, e4m3fn or f32, not %s",
                       lf_type_name(scale_type) ?: "an unknown type");
    if (options->block < LF_PER_ROW)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "block is %" PRId64 "; it must be a length, LF_PER_ROW or LF_PER_TENSOR",
                       options->block);
    int64_t usual = scale_type == LF_E8M0 ? 32 : scale_type == LF_E4M3FN ? 16 : LF_PER_TENSOR;
    *block = options->block ?: usual;
    if (!lf_scale_layout_name(options->layout))
        return LF_FAIL(LF_ERROR_ARGUMENT, "layout %d is not a layout of scales", options->layout);
    if (options->layout == LF_TILED && scale_type == LF_F32)
        return LF_FAIL(LF_ERROR_TYPE, "the tiled layout is for e8m0 and e4m3fn scales, not f32");
    if (options->layout == LF_TILED && *block == LF_PER_TENSOR)
        return LF_FAIL(LF_ERROR_ARGUMENT, "one scale for the whole tensor has no tiled layout");
    return LF_OK;
}

lf_status lf_blocking_for(int32_t rank, const int64_t *shape, lf_type scale_type,
                          const lf_quantize_options *options, lf_blocking *blocking) {
    int64_t block, rows = 1;
    *blocking = (lf_blocking){.tiled = options->layout == LF_TILED};
    LF_TRY(choose_block(scale_type, options, &block));
    LF_TRY(
        lf_axis_index(options->axis ? *options->axis : -1, LF_MAXIMUM(rank, 1), &blocking->axis));
    blocking->per_tensor = block == LF_PER_TENSOR;
    if (blocking->per_tensor)
        return LF_OK;
    int64_t length = rank ? shape[blocking->axis] : 1, longest = LF_MAXIMUM(length, 1);
    blocking->block = block == LF_PER_ROW ? longest : LF_MINIMUM(block, longest);
    blocking->blocks = block == LF_PER_ROW ? 1 : lf_divide_up(length, blocking->block);
    blocking->rank = blocking->tiled ? 2 : rank;
    for (int32_t axis = 0; axis < rank; axis++) {
        blocking->shape[axis] = axis == blocking->axis ? blocking->blocks : shape[axis];
        rows *= axis == blocking->axis ? 1 : shape[axis];
    }
    if (blocking->tiled) {
        blocking->shape[0] = lf_round_up(rows, LF_TILE_ROWS);
        blocking->shape[1] = lf_round_up(blocking->blocks, LF_TILE_COLUMNS);
    }
    return LF_OK;
}

lf_status lf_scales_shape(const lf_tensor *values, lf_type scale_type,
                          const lf_quantize_options *given, int32_t *rank,
                          int64_t shape[LF_MAX_RANK]) {
    lf_quantize_options options;
    lf_blocking blocking;
    int64_t items;
    LF_REQUIRE(rank);
    LF_REQUIRE(shape);
    LF_TRY(lf_options_read(given, &options, sizeof options));
    LF_TRY(lf_shape_check(values, "values", &items));
    LF_TRY(lf_blocking_for(values->rank, values->shape, scale_type, &options, &blocking));
    *rank = blocking.rank;
    memcpy(shape, blocking.shape, (size_t)blocking.rank * sizeof *shape);
    return LF_OK;
}
