/* The cases of lf_merge and lf_merge_pairs. */
#include "cases/lines.h"

#include <inttypes.h>

enum { KEYS, PAIRS };

/* The counts lie in an output's place, since the inputs' are all taken. */
static constexpr operand FIRST_VALUES = THIRD_INPUT, SECOND_VALUES = FOURTH_INPUT,
                         MERGED_VALUES = SECOND_OUTPUT, MERGED_COUNT = THIRD_OUTPUT,
                         COUNTS = FOURTH_OUTPUT;

typedef struct merging {
    bool descending;
    key_pattern pattern;
    int64_t counts[2];
} merging;

static void draw_values(generator *random, neatness neat, const int64_t lengths[2],
                        test_case *self) {
    static const lf_type types[] = {LF_I32, LF_I64, LF_F32, LF_U64, LF_U8, LF_BF16};
    lf_type type = PICK(random, types);
    int64_t width = draw_width(random, self);
    draw_value_line(random, neat, type, lengths[0], width, self, FIRST_VALUES);
    draw_value_line(random, neat, type, lengths[1], width, self, SECOND_VALUES);
    draw_value_line(random, neat, type, lengths[0] + lengths[1], width, self, MERGED_VALUES);
}

static void draw(generator *random, test_case *self) {
    merging *call = self->options;
    if (!self->basic && one_in(random, 24))
        self->type = all_types[random_between(random, PADDED_TYPES_START, TYPE_COUNT - 1)];
    draw_input(random, 1, self);
    /* Of each width, one basic case is so long that its paths are found by a launch of their own.
     */
    if (self->basic && self->operation == KEYS && kind_of(self->type) == KIND_UNSIGNED)
        self->layouts[INPUT].shape[0] = width_of(self->type) == 64 ? 400000 : 700000;
    int64_t total = self->layouts[INPUT].shape[0], few = random_magnitude(random, total + 1) - 1;
    const int64_t splits[] = {few, total - few, total / 2, random_between(random, 0, total)};
    int64_t split = self->basic ? total / 3 : PICK(random, splits),
            lengths[] = {split, total - split};
    neatness neat = draw_neatness(random, self);
    if (self->operation == PAIRS)
        draw_values(random, neat, lengths, self);
    if (self->operation == KEYS || !one_in(random, 3))
        shape_like_input(self, OUTPUT, self->type);
    shape_like_input(self, SECOND_INPUT, self->type);
    self->layouts[INPUT].shape[0] = lengths[0];
    self->layouts[SECOND_INPUT].shape[0] = lengths[1];
    if (one_in(random, 5))
        draw_two_counts(random, lengths, self, COUNTS, call->counts);
    if (one_in(random, 2))
        self->layouts[MERGED_COUNT].type = draw_index_type(random);
    draw_contents(random, (contents_wanted){DATA_ANY_BITS, neat}, self);
    call->descending = one_in(random, 3);
    call->pattern = relate_keys(random, self, INPUT, SECOND_INPUT);
    sort_operand(self, INPUT, 0, call->descending);
    sort_operand(self, SECOND_INPUT, 0, call->descending);
    self->names[INPUT] = "first";
    self->names[SECOND_INPUT] = "second";
    self->names[FIRST_VALUES] = "first_values";
    self->names[SECOND_VALUES] = "second_values";
    self->names[OUTPUT] = "merged";
    self->names[MERGED_VALUES] = "merged_values";
    self->names[MERGED_COUNT] = "merged_count";
}

static void print_options(const test_case *self, FILE *line) {
    const merging *call = self->options;
    if (self->layouts[COUNTS].present)
        fprintf(line, " items=%" PRId64 "+%" PRId64, call->counts[0], call->counts[1]);
    fprintf(line, "%s pattern=%s", call->descending ? " descending" : "",
            key_pattern_names[call->pattern]);
}

static lf_status merge(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const merging *call = self->options;
    lf_merge_options options = {sizeof options, call->descending};
    lf_tensor counts[] = {count_tensor(&tensors[COUNTS], 0), count_tensor(&tensors[COUNTS], 1)};
    if (self->layouts[COUNTS].present) {
        options.first_count = &counts[0];
        options.second_count = &counts[1];
    }
    const lf_tensor *merged = if_present(self, tensors, OUTPUT),
                    *count = if_present(self, tensors, MERGED_COUNT);
    if (self->operation == KEYS)
        return lf_merge(context, &tensors[INPUT], &tensors[SECOND_INPUT], merged, count, &options);
    return lf_merge_pairs(context, &tensors[INPUT], &tensors[FIRST_VALUES], &tensors[SECOND_INPUT],
                          &tensors[SECOND_VALUES], merged, &tensors[MERGED_VALUES], count,
                          &options);
}

static size_t scratch(const test_case *self) { return input_bytes(self) / 100; }

const family merge_cases = {
    .name = "merge",
    .operations = {[KEYS] = "keys", [PAIRS] = "pairs"},
    .types = all_types,
    .type_count = WHOLE_BYTE_TYPE_COUNT,
    .favoured_types = 7,
    .share = 1,
    .huge_divisor = 8,
    .shapes = {{{2500}}},
    .option_bytes = sizeof(merging),
    .draw = draw,
    .print_options = print_options,
    .call = merge,
    .scratch = scratch,
};
