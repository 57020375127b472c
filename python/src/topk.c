/* lanefold.topk and lanefold.kth */
#include "request.h"

#define SHARED_DOC                                                                                 \
    "axis     None takes all of x as one row, in row-major order\n"                                \
    "offsets  each segment x[offsets[s]:offsets[s + 1]] is a row, which may be shorter than k\n"   \
    "out      a tuple of the two arrays to write\n" COUNT_DOC                                      \
    "each_k   an array on x's device with a k for each row, from 0 to k\n"                         \
    "dtype    of the indices: 'i32' or 'i64', which is the default\n"                              \
    "source   the 8-bit format whose codes a uint8 x holds\n\n"                                    \
    "NaNs count as the largest. A place that no item fills gets 0, and the index -1."

const char topk_doc[] =
    "topk($module, x, k, axis=-1, largest=True, offsets=None, *, out=None, count=None, "
    "each_k=None, dtype=None, source=None)\n--\n\n"
    "Return (values, indices) of the k largest or smallest items along an axis, in order.\n\n"
    "Of equal items the earliest come first.\n\n" SHARED_DOC;

const char kth_doc[] =
    "kth($module, x, k, axis=-1, largest=False, offsets=None, *, keepdims=False, out=None, "
    "count=None, each_k=None, dtype=None, source=None)\n--\n\n"
    "Return (value, index) of the k-th smallest or largest item along an axis; k counts from 1.\n\n"
    "keepdims leave the axis in, with length 1\n" SHARED_DOC;

static lf_topk_options read_options(request *self, array **keys, bool largest) {
    return (lf_topk_options){sizeof(lf_topk_options),      axis_or_flatten(self, keys, -1),
                             flag(self, LARGEST, largest), optional(self, OFFSETS),
                             optional(self, COUNT),        optional(self, EACH_K)};
}

/* Each line gets `length` places, or loses its axis. An axis or a k that is wrong must still give
 * some layout, so that the library is reached and names it. */
static layout plan(const array *keys, const lf_topk_options *options, int64_t length, bool drops) {
    layout wanted = {};
    length = length < 0 ? 0 : length;
    if (options->offsets) {
        int64_t bounds = options->offsets->rank == 1 ? options->offsets->shape[0] : 0;
        wanted = (layout){.rank = drops ? 1 : 2, .shape = {bounds > 0 ? bounds - 1 : 0, length}};
        layout_follow(&wanted, nullptr, 0);
        return wanted;
    }
    if (keys->tensor.rank == 0 && !drops) /* a line of one key */
        return line_of(length > 0);
    int32_t along = options->axis + (options->axis < 0 ? keys->tensor.rank : 0);
    uint32_t dropped = 0;
    for (int32_t axis = 0; axis < keys->tensor.rank; axis++)
        if (axis == along && drops)
            dropped = 1U << axis;
        else
            wanted.shape[wanted.rank++] =
                axis == along && length <= keys->shape[axis] ? length : keys->shape[axis];
    layout_follow(&wanted, keys, dropped);
    return wanted;
}

FUNCTION(topk) {
    array *keys = coded_operand(self, X);
    int64_t k = integer(self, K, 0);
    lf_topk_options options = read_options(self, &keys, true);
    layout wanted = plan(keys, &options, k, false);
    auto values = result_like(self, keys, wanted);
    auto indices = result_of_type(self, LF_I64, wanted);
    return RUN(self, lf_topk(self->context, &keys->tensor, k, values, indices, &options));
}

FUNCTION(kth) {
    array *keys = coded_operand(self, X);
    int64_t k = integer(self, K, 0);
    lf_topk_options options = read_options(self, &keys, false);
    layout wanted = plan(keys, &options, 1, !flag(self, KEEPDIMS, false));
    auto values = result_like(self, keys, wanted);
    auto indices = result_of_type(self, LF_I64, wanted);
    return RUN(self, lf_kth(self->context, &keys->tensor, k, values, indices, &options));
}
