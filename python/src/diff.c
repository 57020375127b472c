/* lanefold.diff */
#include "request.h"

const char diff_doc[] =
    "diff($module, x, *, axis=-1, keep=False, right=False, count=None, out=None)\n--\n\n"
    "Subtract from each item the one before it along an axis, as numpy.diff does.\n\n"
    "keep     copy the item that has no neighbour, so that the result has x's shape\n"
    "right    subtract the next item instead\n" COUNT_DOC
    "out      the array to write, which with keep may be x";

FUNCTION(diff) {
    const array *input = operand(self, X);
    lf_difference_options options = {sizeof options, axis_of(self, AXIS, -1),
                                     flag(self, RIGHT, false), optional(self, COUNT)};
    layout wanted = shaped_like(self, input);
    int32_t axis = options.axis + (options.axis < 0 ? wanted.rank : 0);
    bool has_axis = axis >= 0 && axis < wanted.rank;
    if (!flag(self, KEEP, false) && has_axis && wanted.shape[axis] > 0) {
        wanted.shape[axis]--;
        layout_follow(&wanted, input, 0);
    }
    auto output = result_like(self, input, wanted);
    if (has_axis) /* the library takes either length, as the choice itself */
        (void)STEP(self, check_length(output, axis, wanted.shape[axis]));
    return RUN(self, lf_adjacent_difference(self->context, &input->tensor, output, &options));
}
