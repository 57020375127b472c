/* The cases of lf_math. */
#include "base/fail.h"
#include "cases/draw.h"

#include <string.h>

/* Takes away leading axes, and makes others 1. */
static void draw_broadcast(generator *random, layout *input) {
    int32_t dropped = one_in(random, 2) ? 0 : (int32_t)random_between(random, 0, input->rank);
    input->rank -= dropped;
    memmove(input->shape, input->shape + dropped, (size_t)input->rank * sizeof *input->shape);
    for (int32_t axis = 0; axis < input->rank; axis++)
        input->shape[axis] = one_in(random, 2) ? 1 : input->shape[axis];
}

static void draw(generator *random, test_case *self) {
    static const char *const names[] = {"inputs[0]", "inputs[1]", "inputs[2]"};
    lf_function *function = self->options;
    check(lf_function_parse(self->name.family->operations[self->operation], function));
    const lf_function_info *info = lf_function_describe(*function);
    operand count = (operand)info->inputs;
    memcpy(self->names, names, sizeof names);
    draw_input(random, -1, self);
    shape_like_input(self, OUTPUT, info->compares ? LF_BOOL : self->type);
    for (operand i = SECOND_INPUT; i < count; i++)
        shape_like_input(self, i, self->type);
    self->in_place = !info->compares && one_in(random, 3);
    self->overwritten = (operand)random_between(random, INPUT, count - 1);
    for (operand i = INPUT; i < count && !self->basic; i++)
        if (i != self->overwritten && one_in(random, 3))
            draw_broadcast(random, &self->layouts[i]);
    data_style telling = one_in(random, 2) ? DATA_ANY_BITS : DATA_EDGES;
    draw_contents(random, (contents_wanted){telling, draw_neatness(random, self)}, self);
}

static void print_options(const test_case *, FILE *) {}

static lf_status apply(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    lf_function function = *(const lf_function *)self->options;
    return lf_math(context, function, &tensors[INPUT], lf_function_describe(function)->inputs,
                   &tensors[OUTPUT]);
}

const family math_cases = {
    .name = "math",
    .operations = {"fma",     "tanh",    "lt",      "add",      "sub",  "mul",   "div",   "add_sat",
                   "sub_sat", "mul_sat", "fma_sat", "fma_relu", "neg",  "abs",   "min",   "max",
                   "fmin",    "fmax",    "eq",      "ne",       "le",   "gt",    "ge",    "equ",
                   "neu",     "ltu",     "leu",     "gtu",      "geu",  "isnan", "isinf", "ceil",
                   "floor",   "trunc",   "rint",    "rcp",      "sqrt", "rsqrt", "exp",   "exp2",
                   "exp10",   "log",     "log2",    "log10",    "sin",  "cos"},
    .types = all_types + 1, /* f16 and bf16 */
    .type_count = 2,
    .share = 4,
    .shapes = {{{5001}, .neatness = ALIGNED}, {{37, 41}}},
    .option_bytes = sizeof(lf_function),
    .draw = draw,
    .print_options = print_options,
    .call = apply,
};
