#include "ops/common/variant.h"

#include "core/type.h"

#include <lanefold/formats/format.h>

lf_reading lf_reading_for(lf_operator op, lf_type input) {
    const lf_operator_traits *traits;
    lf_operator_lookup(op, &traits);
    bool orders =
        traits->accumulator == LF_CLASS_extrema || traits->accumulator == LF_CLASS_position;
    return (lf_reading){
        .type = input,
        .absolute = traits->absolute && (lf_is_signed(input) || lf_type_is_float(input)),
        .biased = orders && lf_is_signed(input) && !traits->absolute,
        .reversed = traits->reversed,
        .parity = op == LF_XOR,
    };
}

lf_operator lf_operator_into(lf_operator op, lf_type output) {
    return output == LF_BOOL && (op == LF_SUM || op == LF_NORM1) ? LF_OR : op;
}
