/* The cases of the calls in unique.h. */
#include "cases/compaction.h"

#include <inttypes.h>

enum { RUNS, NEIGHBOURS, BY_KEY, SORTED };

static constexpr operand VALUES = THIRD_INPUT;

typedef struct finding {
    bounds bounds;
    int64_t run_length;
    bool gives_counts; /* lf_unique has one output more than a case: these, or else the indices */
} finding;

static bool wants(generator *random, const test_case *self) {
    return self->basic || !one_in(random, 4);
}

static void draw_numbers(generator *random, neatness neat, int64_t items, test_case *self,
                         operand which, const char *name) {
    self->names[which] = name;
    if (wants(random, self))
        draw_outlet(random, neat, draw_index_type(random), items, 0, self, which);
}

static void draw_values(generator *random, neatness neat, test_case *self) {
    static const lf_type types[] = {LF_I32, LF_I64, LF_F32, LF_U64, LF_U8, LF_BF16};
    layout *values = &self->layouts[VALUES];
    int64_t width = draw_width(random, self);
    shape_like_input(self, VALUES, PICK(random, types));
    if (width > 0)
        values->shape[values->rank++] = width;
    self->names[VALUES] = "values";
    self->names[SECOND_OUTPUT] = "unique_values";
    draw_outlet(random, neat, values->type, item_count(&self->layouts[INPUT]), width, self,
                SECOND_OUTPUT);
}

static void draw(generator *random, test_case *self) {
    finding *call = self->options;
    if (!self->basic && one_in(random, 16))
        self->type = all_types[random_between(random, PADDED_TYPES_START, TYPE_COUNT - 1)];
    draw_line(random, !self->basic && one_in(random, 6), self, &call->bounds);
    int64_t items = item_count(&self->layouts[INPUT]);
    neatness neat = self->name.size == HUGE_SIZE ? DENSE : draw_neatness(random, self);
    self->names[INPUT] = "keys";
    self->names[OUTPUT] = "unique";
    self->names[FOURTH_OUTPUT] = "unique_count";
    if (wants(random, self))
        draw_outlet(random, neat, self->type, items, 0, self, OUTPUT);
    if (self->operation == BY_KEY)
        draw_values(random, neat, self);
    if (self->operation == RUNS) {
        draw_numbers(random, neat, items, self, SECOND_OUTPUT, "lengths");
        draw_numbers(random, neat, items + 1, self, THIRD_OUTPUT, "offsets");
    }
    if (self->operation == SORTED) {
        call->gives_counts = one_in(random, 2);
        draw_numbers(random, neat, items, self, SECOND_OUTPUT,
                     call->gives_counts ? "counts" : "indices");
        self->names[THIRD_OUTPUT] = "inverse";
        if (wants(random, self))
            shape_like_input(self, THIRD_OUTPUT, draw_index_type(random));
    }
    if (wants(random, self))
        self->layouts[FOURTH_OUTPUT] = (layout){draw_index_type(random)};
    draw_contents(random, (contents_wanted){one_in(random, 2) ? DATA_TIES : DATA_ANY_BITS, neat},
                  self);
    call->run_length = random_magnitude(random, one_in(random, 2) ? 4 : items + 1);
    make_runs(random, call->run_length, self, INPUT);
}

static void print_options(const test_case *self, FILE *line) {
    const finding *call = self->options;
    print_bounds(&call->bounds, line);
    fprintf(line, " runs=%" PRId64, call->run_length);
}

static lf_status find(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const finding *call = self->options;
    lf_unique_options options = {sizeof options, bounds_if(BY_COUNT, &call->bounds, tensors)};
    const lf_tensor *keys = &tensors[INPUT], *unique = if_present(self, tensors, OUTPUT);
    const lf_tensor *second = if_present(self, tensors, SECOND_OUTPUT);
    const lf_tensor *third = if_present(self, tensors, THIRD_OUTPUT);
    const lf_tensor *count = if_present(self, tensors, FOURTH_OUTPUT);
    switch (self->operation) {
    case RUNS: return lf_run_length_encode(context, keys, unique, second, third, count, &options);
    case NEIGHBOURS: return lf_unique_neighbours(context, keys, unique, count, &options);
    case BY_KEY:
        return lf_unique_by_key(context, keys, &tensors[VALUES], unique, second, count, &options);
    default:
        return lf_unique(context, keys, unique, call->gives_counts ? nullptr : second, third,
                         call->gives_counts ? second : nullptr, count, &options);
    }
}

static size_t scratch(const test_case *self) {
    size_t bytes = input_bytes(self), items = (size_t)item_count(&self->layouts[INPUT]);
    if (self->operation != SORTED)
        return bytes + bytes / 50;
    const finding *call = self->options;
    const layout *inverse = &self->layouts[THIRD_OUTPUT], *indices = &self->layouts[SECOND_OUTPUT];
    bool gives_indices = indices->present && !call->gives_counts;
    size_t index_bytes =
        gives_indices ? bytes_of(indices->type, items) : inverse->present * 4 * items;
    bytes = index_bytes ? 3 * bytes + 2 * index_bytes : 2 * bytes;
    return bytes + bytes / 10 + (2 << 20) + (inverse->present ? bytes_of(inverse->type, items) : 0);
}

const family unique_cases = {
    .name = "unique",
    .operations = {[RUNS] = "runs",
                   [NEIGHBOURS] = "neighbours",
                   [BY_KEY] = "by-key",
                   [SORTED] = "sorted"},
    .types = all_types,
    .type_count = WHOLE_BYTE_TYPE_COUNT,
    .favoured_types = 7, /* or most keys would be of one byte */
    .share = 2,
    .huge_divisor = 16,
    .shapes = {{{3000}, .neatness = ALIGNED}, {{30, 20}}},
    .option_bytes = sizeof(finding),
    .draw = draw,
    .print_options = print_options,
    .call = find,
    .scratch = scratch,
};
