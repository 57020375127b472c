/* The cases of lf_scan. */
#include "cases/operators.h"

#include <inttypes.h>

typedef struct scanning {
    lf_operator op;
    lf_scan_options options;
    bounds bounds;
    uint64_t initial; /* which the options may point to */
} scanning;

static void draw_options(generator *random, const test_case *self, scanning *call) {
    int32_t rank = MAX(self->layouts[INPUT].rank, 1);
    call->options.size = sizeof call->options;
    call->options.axis =
        self->basic ? self->basic->axis : (int32_t)random_between(random, -rank, rank - 1);
    call->options.exclusive = one_in(random, 2);
    call->options.reverse = one_in(random, 3);
    if (self->basic || !one_in(random, 3))
        return;
    call->options.initial = &call->initial;
    data_style style = one_in(random, 4) ? DATA_SPECIAL : DATA_ORDINARY;
    fill_items(random, style, 1, self->layouts[OUTPUT].type, &call->initial, 1);
}

static void draw(generator *random, test_case *self) {
    scanning *call = self->options;
    lf_operator ops[2];
    choose_operators(random, self, ops);
    call->op = ops[0];
    draw_bounded_input(random, false, self, &call->bounds);
    lf_type input = self->type;
    lf_type output =
        selects(call->op) && !is_float(input) ? input : draw_output_type(random, self, call->op);
    shape_like_input(self, OUTPUT, output);
    self->in_place = lf_type_size(output) == lf_type_size(input) && one_in(random, 3);
    draw_options(random, self, call);
    draw_contents(random, (contents_wanted){telling_data(call->op), ANY_LAYOUT}, self);
}

static void print_options(const test_case *self, FILE *line) {
    const scanning *call = self->options;
    print_bounds(&call->bounds, line);
    fprintf(line, " axis=%d%s%s", call->options.axis, call->options.exclusive ? " exclusive" : "",
            call->options.reverse ? " reverse" : "");
    if (call->options.initial)
        fprintf(line, " initial=0x%" PRIx64, call->initial);
}

static lf_status scan(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const scanning *call = self->options;
    lf_scan_options options = call->options;
    options.offsets = bounds_if(BY_OFFSETS, &call->bounds, tensors);
    options.count = bounds_if(BY_COUNT, &call->bounds, tensors);
    return lf_scan(context, call->op, &tensors[INPUT], &tensors[OUTPUT], &options);
}

const family scan_cases = {
    .name = "scan",
    .operations = {"sum", "max", "prod", "min", "and", "or", "xor"},
    .types = all_types,
    .type_count = ORDINARY_TYPE_COUNT,
    .favoured_types = FLOAT_TYPE_COUNT, /* only they show the order of operations */
    .share = 7,
    .shapes =
        {
            {{20000}},                      /* lines, in several blocks */
            {{300, 20}},                    /* the box kernel */
            {{5000}, .choice = BY_OFFSETS}, /* the partition, and segments */
        },
    .option_bytes = sizeof(scanning),
    .draw = draw,
    .print_options = print_options,
    .call = scan,
};
