/* lf_math: checks the call, and broadcasts its inputs. */
#include <lanefold/math.h>

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/view.h"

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
