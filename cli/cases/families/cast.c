/* The cases of lf_cast. An operation is the output's type. */
#include "base/fail.h"
#include "cases/draw.h"

static void draw(generator *random, test_case *self) {
    lf_cast_options *options = self->options;
    lf_type output;
    check(lf_type_parse(self->name.family->operations[self->operation], &output));
    *options = (lf_cast_options){sizeof *options, .saturate = one_in(random, 2)};
    draw_rounding(random, &options->rounding, &options->seed, &options->first_index);
    if (self->basic)
        options->rounding = (lf_rounding)self->basic->choice;
    draw_input(random, -1, self);
    shape_like_input(self, OUTPUT, output);
    self->in_place = lf_type_bits(output) == lf_type_bits(self->type) && one_in(random, 3);
    draw_contents(random, (contents_wanted){DATA_EDGES, draw_neatness(random, self)}, self);
}

static void print_options(const test_case *self, FILE *line) {
    const lf_cast_options *options = self->options;
    print_rounding(line, options->rounding, options->seed, options->first_index);
    fputs(options->saturate ? " saturate" : "", line);
}

static lf_status cast(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    return lf_cast(context, &tensors[INPUT], &tensors[OUTPUT], self->options);
}

const family cast_cases = {
    .name = "cast",
    .operations = {"e4m3fn",      "bf16",        "e2m1",      "f32",      "f16",      "f64",
                   "bool",        "i8",          "i16",       "i32",      "i64",      "u8",
                   "u16",         "u32",         "u64",       "e5m2",     "e4m3fnuz", "e5m2fnuz",
                   "e8m0",        "e2m3",        "e3m2",      "i4",       "u4",       "e2m3_padded",
                   "e3m2_padded", "e2m1_padded", "i4_padded", "u4_padded"},
    .types = all_types,
    .type_count = TYPE_COUNT,
    .share = 8,
    .shapes =
        {
            {{2501}, .choice = LF_NEAREST_EVEN, ALIGNED},
            {{2100}, .choice = LF_TOWARD_ZERO},
            {{65, 33}, .choice = LF_UP},
            {{699}, .choice = LF_DOWN, ALIGNED},
            {{702}, .choice = LF_STOCHASTIC},
        },
    .option_bytes = sizeof(lf_cast_options),
    .draw = draw,
    .print_options = print_options,
    .call = cast,
};
