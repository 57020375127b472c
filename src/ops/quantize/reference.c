/* The definition of quantisation and dequantisation: one item at a time. */
#include "backend/context.h"
#include "backend/cpu/pool.h"
#include "ops/map/bits.h"
#include "ops/quantize/plan.h"

#include <string.h>

static uint64_t load(const char *data, lf_type type, int64_t offset) {
    return lf_load_item(data, lf_stored_bits(type), offset);
}

static void store(char *data, lf_type type, int64_t offset, uint64_t code) {
    lf_store_item(data, lf_stored_bits(type), offset, code);
}

static int64_t offset_of(const lf_quantize_plan *plan, const lf_offsets *row, int operand,
                         int64_t place) {
    return row->of[operand] + place * plan->along.strides[operand];
}

static float input_at(const lf_quantize_plan *plan, const lf_offsets *row, int64_t place) {
    uint64_t bits = load(plan->wide, plan->wide_type, offset_of(plan, row, LF_WIDE, place));
    return lf_wide_value(plan->wide_type, bits);
}

static uint32_t whole_peak(const lf_quantize_plan *plan, uint32_t peak_of(float)) {
    uint32_t peak = 0;
    for (int64_t index = 0; index < plan->row_count; index++) {
        lf_offsets row = lf_axes_locate(&plan->rows, index);
        for (int64_t place = 0; place < plan->along.length; place++)
            peak = lf_greater(peak, peak_of(input_at(plan, &row, place)));
    }
    return peak;
}

static void convert_item(const lf_quantize_plan *plan, const lf_offsets *row, int64_t place,
                         float scale) {
    int64_t value = offset_of(plan, row, LF_VALUES, place);
    if (plan->dequantizes) {
        uint32_t code = (uint32_t)load(plan->values, plan->value_type, value);
        store(plan->wide, plan->wide_type, offset_of(plan, row, LF_WIDE, place),
              lf_dequantized(plan->wide_type, plan->value_type, code, scale));
        return;
    }
    uint64_t index = plan->first_index + (uint64_t)offset_of(plan, row, LF_INDEX, place);
    uint32_t random = lf_random_at(plan->key, (uint32_t)index, (uint32_t)(index >> 32));
    float quotient = input_at(plan, row, place) / scale;
    store(plan->values, plan->value_type, value,
          lf_value_code(plan->value_type, quotient, plan->rounding, random));
}

static void convert_block(const lf_quantize_plan *plan, const lf_offsets *row, int64_t block,
                          float tensor_scale) {
    int64_t first = block * plan->block, end = LF_MINIMUM(first + plan->block, plan->along.length);
    int64_t offset = lf_scale_offset(plan, row->of[LF_SCALES], block);
    lf_type type = plan->scaling.type;
    if (plan->finds_scales && !plan->per_tensor) {
        uint32_t peak = 0;
        for (int64_t place = first; place < end; place++)
            peak = lf_greater(peak, lf_peak_of(input_at(plan, row, place)));
        store(plan->scales, type, offset, lf_scale_code(plan->scaling, peak, tensor_scale));
    }
    float scale = lf_scale_value(type, (uint32_t)load(plan->scales, type, offset), tensor_scale);
    for (int64_t place = first; place < end; place++)
        convert_item(plan, row, place, scale);
}

static void convert_all(void *argument, int32_t) {
    const lf_quantize_plan *plan = argument;
    if (plan->finds_tensor_scale)
        *plan->tensor_scale = lf_tensor_scale(whole_peak(plan, lf_finite_peak_of));
    float tensor_scale = plan->tensor_scale ? *plan->tensor_scale : 1;
    if (plan->finds_scales && plan->padded_columns)
        memset(plan->scales, 0, (size_t)lf_tiled_bytes(plan));
    if (plan->finds_scales && plan->per_tensor)
        store(plan->scales, plan->scaling.type, 0,
              lf_scale_code(plan->scaling, whole_peak(plan, lf_peak_of), tensor_scale));
    for (int64_t index = 0; index < plan->row_count; index++) {
        lf_offsets row = lf_axes_locate(&plan->rows, index);
        for (int64_t block = 0; block < plan->blocks; block++)
            convert_block(plan, &row, block, tensor_scale);
    }
}

lf_status lf_quantize_reference(lf_context *context, const lf_quantize_plan *plan) {
    if (!context->dry_run) /* the pool sets the standard float mode */
        lf_pool_run(1, true, convert_all, (void *)plan);
    return LF_OK;
}
