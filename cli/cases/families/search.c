/* The cases of lf_lower_bound and lf_upper_bound. The input is the queries. */
#include "cases/lines.h"

#include <inttypes.h>

enum { LOWER, UPPER };

static constexpr operand SORTED = SECOND_INPUT, COUNTS = THIRD_INPUT;

typedef struct searching {
    lf_search_options options;
    key_pattern pattern;
    int64_t counts[2];
} searching;

/* A basic shape's choice is the length of a line of keys. */
static void draw_sorted(generator *random, test_case *self, int32_t *axis) {
    const layout *queries = &self->layouts[INPUT];
    layout *sorted = &self->layouts[SORTED];
    int64_t items = MAX(item_count(queries), 1),
            most = self->name.size == SMALL ? 1 << 16 : 4 * MIN(items, 1 << 22);
    *sorted = (layout){self->type, 1};
    if (queries->rank > 1 && (self->basic || !one_in(random, 3))) {
        shape_like_input(self, SORTED, self->type);
        *axis =
            self->basic ? self->basic->axis : (int32_t)random_between(random, 0, queries->rank - 1);
        sorted->shape[*axis] = 1;
        most = MAX(most / MAX(item_count(sorted), 1), 4);
    }
    int64_t length =
        one_in(random, 3) ? random_between(random, 0, most) : random_magnitude(random, most);
    sorted->shape[*axis] = self->basic ? self->basic->choice : one_in(random, 50) ? 0 : length;
}

static void draw(generator *random, test_case *self) {
    searching *call = self->options;
    if (!self->basic && one_in(random, 24))
        self->type = all_types[random_between(random, PADDED_TYPES_START, TYPE_COUNT - 1)];
    bool counted = !self->basic && one_in(random, 8);
    draw_input(random, counted ? 1 : -1, self);
    call->options = (lf_search_options){sizeof call->options, .descending = one_in(random, 3)};
    draw_sorted(random, self, &call->options.axis);
    if (counted)
        draw_two_counts(random,
                        (int64_t[]){self->layouts[SORTED].shape[0], self->layouts[INPUT].shape[0]},
                        self, COUNTS, call->counts);
    shape_like_input(self, OUTPUT, draw_index_type(random));
    neatness neat = draw_neatness(random, self);
    draw_contents(random, (contents_wanted){DATA_ANY_BITS, neat}, self);
    call->pattern = relate_keys(random, self, SORTED, INPUT);
    sort_operand(self, SORTED, call->options.axis, call->options.descending);
    if (self->layouts[INPUT].rank > 0 && one_in(random, 4))
        sort_operand(self, INPUT, self->layouts[INPUT].rank - 1, false);
    call->options.axis -= one_in(random, 2) ? self->layouts[SORTED].rank : 0;
    self->names[INPUT] = "queries";
    self->names[SORTED] = "sorted";
    self->names[OUTPUT] = "indices";
}

static void print_options(const test_case *self, FILE *line) {
    const searching *call = self->options;
    if (self->layouts[COUNTS].present)
        fprintf(line, " count=%" PRId64 " query_count=%" PRId64, call->counts[0], call->counts[1]);
    fprintf(line, " axis=%d%s pattern=%s", call->options.axis,
            call->options.descending ? " descending" : "", key_pattern_names[call->pattern]);
}

static lf_status search(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    lf_search_options options = ((const searching *)self->options)->options;
    lf_tensor counts[] = {count_tensor(&tensors[COUNTS], 0), count_tensor(&tensors[COUNTS], 1)};
    if (self->layouts[COUNTS].present) {
        options.count = &counts[0];
        options.query_count = &counts[1];
    }
    return (self->operation == LOWER ? lf_lower_bound : lf_upper_bound)(
        context, &tensors[SORTED], &tensors[INPUT], &tensors[OUTPUT], &options);
}

static size_t scratch(const test_case *) { return 0; }

const family search_cases = {
    .name = "search",
    .operations = {[LOWER] = "lower", [UPPER] = "upper"},
    .types = all_types,
    .type_count = WHOLE_BYTE_TYPE_COUNT,
    .favoured_types = 7,
    .share = 1,
    .huge_divisor = 32,
    .shapes = {{{300}, .choice = 5000}, {{300}, .choice = 100}, {{9, 50}, .axis = 1, .choice = 37}},
    .option_bytes = sizeof(searching),
    .draw = draw,
    .print_options = print_options,
    .call = search,
    .scratch = scratch,
};
