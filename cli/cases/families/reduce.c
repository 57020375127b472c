/* The cases of lf_reduce and lf_reduce_pair. */
#include "cases/nulls.h"
#include "cases/operators.h"

/* What the library's options point to lies beside them. */
typedef struct reduction {
    lf_operator ops[2];
    int output_count;
    lf_reduce_options options;
    bounds bounds;
    int32_t axes[LF_MAX_RANK];
    lf_scale scale;
} reduction;

enum { SHAPES_WITHOUT_NULLS = 5 }; /* the first of the basic ones */

static bool is_spread(lf_operator op) { return op == LF_VAR || op == LF_STD; }

/* Returns a bit for each reduced axis. */
static uint32_t draw_axes(generator *random, const test_case *self, reduction *call) {
    int32_t rank = self->layouts[INPUT].rank;
    if (call->bounds.extent != BY_AXES || rank == 0 || (!self->basic && one_in(random, 8)))
        return ~0U;
    int32_t count = self->basic || one_in(random, 2) ? 1 : (int32_t)random_between(random, 1, rank);
    call->options.axes = call->axes;
    call->options.axis_count = !self->basic && one_in(random, 40) ? 0 : count;
    random_order(random, rank, call->axes);
    if (self->basic)
        call->axes[0] = self->basic->axis;
    uint32_t reduced = 0;
    for (int32_t i = 0; i < call->options.axis_count; i++) {
        reduced |= 1U << call->axes[i];
        call->axes[i] -= one_in(random, 4) ? rank : 0;
    }
    return reduced;
}

static void draw_options(generator *random, const test_case *self, reduction *call) {
    static const lf_scale whole[] = {{2, 0}, {1, 1}, {-3, 2}, {0, -1}};
    static const lf_scale any[] = {{0.3, 0}, {1, 1}, {-1.7, 0.9}, {0, 0.1}};
    static const double ddofs[] = {1, 1, 2.5, 1024, -1};
    bool floats = false, integers = false, bools = false;
    for (int i = 0; i < call->output_count; i++) {
        lf_type type = self->layouts[OUTPUT + i].type;
        floats |= is_float(type);
        integers |= !is_float(type) && !is_index(call->ops[i]);
        bools |= type == LF_BOOL;
    }
    call->options.nan = one_in(random, 3) ? LF_NAN_IGNORE : LF_NAN_PROPAGATE;
    if ((floats || is_float(self->type)) && one_in(random, 6))
        call->options.accumulator = LF_F64;
    if ((is_spread(call->ops[0]) || is_spread(call->ops[1])) && one_in(random, 2))
        call->options.ddof = PICK(random, ddofs);
    if ((floats || integers) && !bools && one_in(random, 6))
        call->options.scale = &call->scale;
    call->scale = floats ? PICK(random, any) : PICK(random, whole);
}

static void draw_outputs(generator *random, test_case *self, reduction *call) {
    layout *input = &self->layouts[INPUT];
    uint32_t reduced = draw_axes(random, self, call);
    bool needs_items = selects(call->ops[0]) || is_index(call->ops[0]);
    for (int32_t axis = 0; axis < input->rank; axis++)
        if (input->shape[axis] == 0 && reduced >> axis & 1 && needs_items &&
            call->bounds.extent == BY_AXES)
            input->shape[axis] = 1;
    for (int i = 0; i < call->output_count; i++) {
        layout *output = &self->layouts[OUTPUT + i];
        output->type = draw_output_type(random, self, call->ops[i]);
        bool keep_axes = one_in(random, 4);
        for (int32_t axis = 0; axis < input->rank; axis++)
            if (keep_axes || !(reduced >> axis & 1))
                output->shape[output->rank++] = reduced >> axis & 1 ? 1 : input->shape[axis];
        if (call->bounds.extent == BY_OFFSETS) {
            output->rank = 1;
            output->shape[0] = self->layouts[BOUNDS].shape[0] - 1;
        }
    }
}

static void draw(generator *random, test_case *self) {
    reduction *call = self->options;
    lf_operator ops[2];
    call->output_count = choose_operators(random, self, ops);
    bool swap = one_in(random, 2);
    call->ops[0] = ops[swap];
    call->ops[1] = ops[!swap];
    self->names[SECOND_OUTPUT] = "second";
    call->options.size = sizeof call->options;
    draw_bounded_input(random, true, self, &call->bounds);
    draw_outputs(random, self, call);
    if (!self->basic)
        draw_options(random, self, call);
    if (self->basic ? self->basic - self->name.family->shapes >= SHAPES_WITHOUT_NULLS
                    : one_in(random, 4))
        draw_nulls(random, self, &call->options.valid);
    draw_contents(random, (contents_wanted){telling_data(ops[0]), ANY_LAYOUT, call->options.scale},
                  self);
}

static void print_options(const test_case *self, FILE *line) {
    const reduction *call = self->options;
    const lf_reduce_options *options = &call->options;
    print_bounds(&call->bounds, line);
    print_nulls(self, &options->valid, line);
    if (call->output_count == 2)
        fprintf(line, " first=%s", lf_operator_name(call->ops[0]));
    fputs(options->axes ? " axes=" : " axes=all", line);
    for (int32_t i = 0; i < options->axis_count; i++)
        fprintf(line, "%s%d", i ? "," : "", call->axes[i]);
    if (options->nan == LF_NAN_IGNORE)
        fputs(" nan=ignore", line);
    if (options->accumulator != LF_TYPE_DEFAULT)
        fprintf(line, " accumulator=%s", lf_type_name(options->accumulator));
    if (options->ddof != 0)
        fprintf(line, " ddof=%g", options->ddof);
    if (options->scale)
        fprintf(line, " scale=%g,%g", call->scale.alpha, call->scale.beta);
}

static lf_status reduce(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const reduction *call = self->options;
    lf_reduce_options options = call->options;
    options.offsets = bounds_if(BY_OFFSETS, &call->bounds, tensors);
    options.count = bounds_if(BY_COUNT, &call->bounds, tensors);
    options.valid = mask_of(self, options.valid, tensors);
    if (call->output_count == 1)
        return lf_reduce(context, call->ops[0], &tensors[INPUT], &tensors[OUTPUT], &options);
    return lf_reduce_pair(context, call->ops[0], call->ops[1], &tensors[INPUT], &tensors[OUTPUT],
                          &tensors[SECOND_OUTPUT], &options);
}

const family reduce_cases = {
    .name = "reduce",
    .operations = {"sum",        "max,argmax",
                   "mean,var",   "prod",
                   "min",        "max",
                   "absmax",     "mean",
                   "norm1",      "norm2",
                   "var",        "std",
                   "argmin",     "argmax",
                   "argabsmax",  "and",
                   "or",         "xor",
                   "min,max",    "mean,std",
                   "min,argmin", "absmax,argabsmax"},
    .types = all_types,
    .type_count = REDUCED_TYPE_COUNT,
    .favoured_types = FLOAT_TYPE_COUNT, /* only they show the order of operations */
    .share = 22,
    .shapes =
        {
            {{300, 3}, 1},                  /* the small box kernel */
            {{5, 1000}, 1},                 /* the large one */
            {{17000}},                      /* rows, in several blocks */
            {{1100, 20}},                   /* columns, and the merge of their tiles */
            {{5000}, .choice = BY_OFFSETS}, /* the partition, and segments */
            {{40}},                         /* with nulls: axes */
            {{1100}, .choice = BY_OFFSETS}, /* segments, and their merge */
        },
    .option_bytes = sizeof(reduction),
    .draw = draw,
    .print_options = print_options,
    .call = reduce,
    .scratch = reduction_scratch,
};
