/* The cases of lf_reduce_by_key and lf_scan_by_key. The input is the values. */
#include "cases/compaction.h"
#include "cases/nulls.h"

#include <inttypes.h>
#include <stdlib.h>

static constexpr operand KEYS = FOURTH_INPUT, UNIQUE = SECOND_OUTPUT, RUN_COUNT = THIRD_OUTPUT;

/* A basic shape's choice. */
enum { REDUCES, SCANS };

typedef struct by_key {
    lf_operator op;
    bool scans;
    bool plain; /* a sum or mean with all that a GPU needs to take it in one launch */
    bounds bounds;
    lf_mask valid;
    lf_reduce_by_key_options reduction;
    lf_scan_by_key_options scan;
    uint64_t initial; /* which those may point to */
    const char *distribution;
} by_key;

/* A run's keys have the same bits, or now and then two patterns that a sort may find equal. Returns
 * no fewer than the runs. */
static int64_t draw_keys(generator *random, test_case *self, by_key *call) {
    layout *keys = &self->layouts[KEYS];
    int64_t items = self->layouts[INPUT].shape[0], count;
    lf_type type = all_types[random_between(random, 0, TYPE_COUNT - 1)];
    *keys = (layout){
        call->plain || one_in(random, 2) ? draw_index_type(random) : padded(type), 1, {items}};
    draw_strides(random, false,
                 call->plain                    ? ALIGNED
                 : self->name.size == HUGE_SIZE ? DENSE
                                                : ANY_LAYOUT,
                 keys);
    fill_operand(random, (data_style)random_between(random, 0, DATA_STYLES - 1), 4, self, KEYS);
    if (self->imagined || items == 0 || one_in(random, 8))
        return items;
    int64_t *offsets = draw_offsets(random, 0, items, &count, &call->distribution);
    void *contents = self->contents[KEYS];
    bool signs = is_float(keys->type) && width_of(keys->type) > 8;
    for (int64_t run = 0; run + 1 < count; run++)
        for (int64_t i = offsets[run] + 1; i < offsets[run + 1]; i++) {
            int64_t place = keys->start + i * keys->strides[0];
            uint64_t bits = item_at(keys->type, contents, place - keys->strides[0]);
            double value = signs ? item_to_double(keys->type, bits) : 1;
            bool flips = (value == 0 || value != value) && one_in(random, 4);
            set_item(keys->type, contents, place,
                     bits ^ (uint64_t)flips << (width_of(keys->type) - 1));
        }
    free(offsets);
    return count - 1;
}

static lf_type choose_output(generator *random, const test_case *self, const by_key *call) {
    bool keeps = call->plain || (call->scans && selects(call->op) && !is_float(self->type));
    return keeps ? self->type : draw_output_type(random, self, call->op);
}

static void draw_reduction(generator *random, int64_t runs, test_case *self, by_key *call) {
    lf_reduce_by_key_options *options = &call->reduction;
    lf_type type = choose_output(random, self, call);
    int64_t capacity = runs + (one_in(random, 2) ? 0 : random_between(random, 1, 20));
    self->layouts[OUTPUT] = (layout){type, 1, {capacity}};
    if (!one_in(random, 5))
        self->layouts[UNIQUE] = (layout){self->layouts[KEYS].type, 1, {capacity}};
    if (!one_in(random, 5))
        self->layouts[RUN_COUNT] = (layout){draw_index_type(random), one_in(random, 2), {1}};
    options->size = sizeof *options;
    options->nan = !call->plain && one_in(random, 3) ? LF_NAN_IGNORE : LF_NAN_PROPAGATE;
    if (!self->basic && is_float(type) && one_in(random, 6))
        options->accumulator = LF_F64;
    if ((call->op == LF_VAR || call->op == LF_STD) && one_in(random, 2))
        options->ddof = 1;
}

static void draw_scan(generator *random, test_case *self, by_key *call) {
    lf_scan_by_key_options *options = &call->scan;
    lf_type input = self->type;
    lf_type output = choose_output(random, self, call);
    shape_like_input(self, OUTPUT, output);
    self->in_place = lf_type_size(output) == lf_type_size(input) && one_in(random, 3);
    options->size = sizeof *options;
    options->exclusive = one_in(random, 2);
    options->reverse = !call->plain && one_in(random, 3);
    if (!one_in(random, 3))
        return;
    options->initial = &call->initial;
    fill_items(random, DATA_ORDINARY, 1, output, &call->initial, 1);
}

static bool has_scan(lf_operator op, lf_type type) {
    return (op <= LF_MAX || op >= LF_AND) && !is_storage_format(type);
}

static void draw(generator *random, test_case *self) {
    by_key *call = self->options;
    lf_operator ops[2];
    choose_operators(random, self, ops);
    call->op = ops[0];
    call->scans = has_scan(call->op, self->type) &&
                  (self->basic ? self->basic->choice == SCANS : !one_in(random, 3));
    call->plain = (call->op == LF_SUM || (call->op == LF_MEAN && is_float(self->type))) &&
                  lf_type_size(self->type) == 4 && (self->basic || !one_in(random, 4));
    self->names[KEYS] = "keys";
    self->names[UNIQUE] = "unique";
    self->names[RUN_COUNT] = "run_count";
    if (!self->basic && one_in(random, 4))
        draw_line(random, true, self, &call->bounds);
    else
        draw_input(random, 1, self);
    int64_t runs = draw_keys(random, self, call);
    if (!call->plain && one_in(random, 3))
        draw_nulls(random, self, &call->valid);
    if (call->scans)
        draw_scan(random, self, call);
    else
        draw_reduction(random, runs, self, call);
    draw_contents(random,
                  (contents_wanted){telling_data(call->op), call->plain ? ALIGNED : ANY_LAYOUT},
                  self);
}

static void print_options(const test_case *self, FILE *line) {
    const by_key *call = self->options;
    const lf_reduce_by_key_options *reduction = &call->reduction;
    fprintf(line, " call=%s runs=%s", call->scans ? "scan" : "reduce",
            call->distribution ? call->distribution : "drawn");
    print_bounds(&call->bounds, line);
    print_nulls(self, &call->valid, line);
    fprintf(line, "%s%s%s%s%s", reduction->nan == LF_NAN_IGNORE ? " nan=ignore" : "",
            reduction->accumulator == LF_F64 ? " accumulator=f64" : "",
            reduction->ddof == 1 ? " ddof=1" : "", call->scan.exclusive ? " exclusive" : "",
            call->scan.reverse ? " reverse" : "");
    if (call->scan.initial)
        fprintf(line, " initial=0x%" PRIx64, call->initial);
}

static lf_status run(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    by_key call = *(const by_key *)self->options;
    call.reduction.count = call.scan.count = bounds_if(BY_COUNT, &call.bounds, tensors);
    call.reduction.valid = call.scan.valid = mask_of(self, call.valid, tensors);
    if (call.scans)
        return lf_scan_by_key(context, call.op, &tensors[KEYS], &tensors[INPUT], &tensors[OUTPUT],
                              &call.scan);
    return lf_reduce_by_key(context, call.op, &tensors[KEYS], &tensors[INPUT],
                            if_present(self, tensors, UNIQUE), &tensors[OUTPUT],
                            if_present(self, tensors, RUN_COUNT), &call.reduction);
}

static size_t scratch(const test_case *self) {
    const by_key *call = self->options;
    size_t items = (size_t)item_count(&self->layouts[INPUT]), size = lf_type_size(self->type);
    size_t room = MIN(items, (size_t)self->layouts[OUTPUT].shape[0]);
    bool copies = call->scans && self->layouts[VALID].present &&
                  lf_type_size(self->layouts[OUTPUT].type) != size;
    return reduction_scratch(self) + 6 * room + copies * items * size + (2 << 20);
}

const family keyed_cases = {
    .name = "keyed",
    .operations = {"sum", "max", "prod", "min", "absmax", "mean", "norm1", "norm2", "var", "std",
                   "argmin", "argmax", "argabsmax", "and", "or", "xor"},
    .types = all_types,
    .type_count = REDUCED_TYPE_COUNT,
    .favoured_types = FLOAT_TYPE_COUNT, /* only they show the order of operations */
    .share = 6,
    .huge_divisor = 4,
    .shapes = {{{2500}, .choice = REDUCES}, {{2500}, .choice = SCANS}},
    .option_bytes = sizeof(by_key),
    .draw = draw,
    .print_options = print_options,
    .call = run,
    .scratch = scratch,
};
