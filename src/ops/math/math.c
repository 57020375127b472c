/* The entry point of math: check, broadcast, plan a map, and hand it to a back end. */
#include "core/error.h"
#include "ops/math/plan.h"

static const char *const input_names[] = {"inputs[0]", "inputs[1]", "inputs[2]"};

/* The length of the axis that is `place` from the end, the last being 1. */
static int64_t length_from_end(const lf_tensor *tensor, int32_t place) {
    return place <= tensor->rank ? tensor->shape[tensor->rank - place] : 1;
}

static lf_status check_broadcast(const lf_tensor *inputs, int32_t first, int32_t second) {
    const lf_tensor *a = &inputs[first], *b = &inputs[second];
    for (int32_t place = 1; place <= a->rank; place++) {
        int64_t one = length_from_end(a, place), other = length_from_end(b, place);
        if (one != other && one != 1 && other != 1)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "%s has shape %s and %s has shape %s, which do not broadcast",
                           input_names[first], lf_shape_to_text(a->rank, a->shape).text,
                           input_names[second], lf_shape_to_text(b->rank, b->shape).text);
    }
    return LF_OK;
}

lf_status lf_math_shape(const lf_tensor *inputs, int32_t count, int32_t *rank,
                        int64_t shape[LF_MAX_RANK]) {
    LF_REQUIRE(inputs);
    LF_REQUIRE(rank);
    LF_REQUIRE(shape);
    if (count < 1 || count > (int32_t)LF_LENGTH(input_names))
        return LF_FAIL(LF_ERROR_ARGUMENT, "count is %d, but a function takes 1 to 3 inputs", count);
    int64_t lengths[LF_MAX_RANK], items;
    lf_tensor result = {.shape = lengths};
    for (int32_t i = 0; i < count; i++) {
        LF_TRY(lf_shape_check(&inputs[i], input_names[i], &items));
        for (int32_t earlier = 0; earlier < i; earlier++)
            LF_TRY(check_broadcast(inputs, earlier, i));
        result.rank = LF_MAXIMUM(result.rank, inputs[i].rank);
    }
    for (int32_t axis = 0; axis < result.rank; axis++) {
        lengths[axis] = 1;
        for (int32_t i = 0; i < count && lengths[axis] == 1; i++)
            lengths[axis] = length_from_end(&inputs[i], result.rank - axis);
    }
    LF_TRY(lf_shape_check(&result, "the result", &items));
    *rank = result.rank;
    for (int32_t axis = 0; axis < result.rank; axis++)
        shape[axis] = lengths[axis];
    return LF_OK;
}

/* Gives an input the output's shape, with strides of 0 where it repeats. */
static lf_status broadcast(lf_view *input, const lf_view *output) {
    lf_view wide = *input;
    int32_t missing = output->rank - input->rank;
    bool fits = missing >= 0;
    for (int32_t axis = 0; fits && axis < output->rank; axis++) {
        int64_t length = axis < missing ? 1 : input->shape[axis - missing];
        fits = length == 1 || length == output->shape[axis];
        wide.shape[axis] = output->shape[axis];
        wide.strides[axis] = length == 1 ? 0 : input->strides[axis - missing];
    }
    if (!fits)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "%s has shape %s, which does not broadcast to the output's %s", input->name,
                       lf_shape_to_text(input->rank, input->shape).text,
                       lf_shape_to_text(output->rank, output->shape).text);
    wide.rank = output->rank;
    wide.items = output->items;
    *input = wide;
    return LF_OK;
}

static lf_status check_types(const lf_function_info *info, const lf_tensor *inputs,
                             const lf_view *output) {
    lf_type type = inputs[0].type, result = info->compares ? LF_BOOL : type;
    if (type != LF_F16 && type != LF_BF16)
        return LF_FAIL(LF_ERROR_TYPE, "inputs[0] is %s, but %s takes f16 or bf16",
                       lf_type_name(type), info->name);
    for (int32_t i = 1; i < info->inputs; i++)
        if (inputs[i].type != type)
            return LF_FAIL(LF_ERROR_TYPE, "%s is %s, but inputs[0] is %s", input_names[i],
                           lf_type_name(inputs[i].type), lf_type_name(type));
    if (output->type != result)
        return LF_FAIL(LF_ERROR_TYPE, "output is %s, but %s of %s gives %s",
                       lf_type_name(output->type), info->name, lf_type_name(type),
                       lf_type_name(result));
    return LF_OK;
}

static uint64_t reference_item(const void *argument, const uint64_t *codes) {
    const lf_math_job *job = argument;
    uint16_t items[LF_MAP_MOST_INPUTS] = {};
    for (int32_t i = 0; i < job->inputs; i++)
        items[i] = (uint16_t)codes[i];
    return lf_half_apply(job->type, job->function, items[0], items[1], items[2]);
}

lf_status lf_math(lf_context *context, lf_function function, const lf_tensor *inputs, int32_t count,
                  const lf_tensor *output) {
    LF_TRY(lf_context_begin(context));
    LF_REQUIRE(inputs);
    const lf_function_info *info = lf_function_describe(function);
    if (!info)
        return LF_FAIL(LF_ERROR_ARGUMENT, "function is %d, which is not a function", (int)function);
    if (count != info->inputs)
        return LF_FAIL(LF_ERROR_ARGUMENT, "count is %d, but %s takes %d input%s", count, info->name,
                       info->inputs, info->inputs > 1 ? "s" : "");
    lf_view views[LF_MAP_MOST_INPUTS], result;
    for (int32_t i = 0; i < count; i++)
        LF_TRY(lf_context_view(context, &inputs[i], input_names[i], &views[i]));
    LF_TRY(lf_context_view(context, output, "output", &result));
    LF_TRY(check_types(info, inputs, &result));
    for (int32_t i = 0; i < count; i++)
        LF_TRY(broadcast(&views[i], &result));

    lf_map map;
    lf_math_job job = {inputs[0].type, function, count};
    LF_TRY(lf_map_plan(&result, views, count, nullptr, &map));
    if (map.items == 0)
        return LF_OK;
    if (!lf_context_is_cpu(context))
        return lf_math_gpu(context, &map, job);
    if (context->reference)
        return lf_map_reference(context, &map, reference_item, &job);
    return lf_math_cpu(context, &map, &job);
}
