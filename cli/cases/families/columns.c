/* The cases of lf_argsort_columns. Two arrays serve as up to five columns: the third and later ones
 * read their bits as unsigned integers, which parts the keys that tie as floats. */
#include "cases/keys.h"
#include "cases/operators.h"

enum { MOST_COLUMNS = 5 };

static constexpr operand OTHER = THIRD_INPUT;

typedef struct ordering {
    lf_sort_options options;
    bounds bounds;
    int32_t count;
    bool descending[MOST_COLUMNS];
} ordering;

static void draw(generator *random, test_case *self) {
    ordering *call = self->options;
    draw_bounded_input(random, false, self, &call->bounds);
    int32_t rank = MAX(self->layouts[INPUT].rank, 1);
    call->options =
        (lf_sort_options){sizeof call->options, (int32_t)random_between(random, -rank, rank - 1)};
    call->count = (int32_t)random_between(random, 1, MOST_COLUMNS);
    for (int32_t i = 0; i < call->count; i++)
        call->descending[i] = one_in(random, 2);
    self->names[INPUT] = "first";
    self->names[OTHER] = "second";
    self->names[OUTPUT] = "indices";
    shape_like_input(self, OTHER, all_types[random_between(random, 0, WHOLE_BYTE_TYPE_COUNT - 1)]);
    shape_like_input(self, OUTPUT, one_in(random, 2) ? LF_I64 : LF_I32);
    draw_contents(random, (contents_wanted){DATA_ANY_BITS, draw_neatness(random, self)}, self);
    if (!self->imagined) /* only ties let later columns count */
        arrange_keys(random, KEYS_FEW, 1, self->type, self->contents[INPUT],
                     self->layouts[INPUT].capacity);
}

static void print_options(const test_case *self, FILE *line) {
    const ordering *call = self->options;
    print_bounds(&call->bounds, line);
    fprintf(line, " axis=%d directions=", call->options.axis);
    for (int32_t i = 0; i < call->count; i++)
        fputc(call->descending[i] ? '-' : '+', line);
}

static lf_status argsort(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const ordering *call = self->options;
    lf_sort_options options = call->options;
    options.offsets = bounds_if(BY_OFFSETS, &call->bounds, tensors);
    options.count = bounds_if(BY_COUNT, &call->bounds, tensors);
    lf_tensor columns[MOST_COLUMNS];
    for (int32_t i = 0; i < call->count; i++) {
        columns[i] = tensors[i % 2 ? OTHER : INPUT];
        columns[i].type = i < 2 ? columns[i].type : unsigned_type(width_of(columns[i].type));
    }
    return lf_argsort_columns(context, columns, call->count, call->descending, &tensors[OUTPUT],
                              &options);
}

/* That of an argsort of 64-bit keys, and those keys in a block of their own. */
static size_t scratch(const test_case *self) {
    const layout *indices = &self->layouts[OUTPUT];
    size_t items = (size_t)item_count(indices),
           copies = 16 * items + bytes_of(indices->type, items);
    return copies + copies / 10 + 8 * items + (2 << 20);
}

const family columns_cases = {
    .name = "columns",
    .operations = {"argsort"},
    .types = all_types,
    .type_count = WHOLE_BYTE_TYPE_COUNT,
    .favoured_types = 7,
    .share = 1,
    .huge_divisor = 16,
    .shapes = {{{700}}},
    .option_bytes = sizeof(ordering),
    .draw = draw,
    .print_options = print_options,
    .call = argsort,
    .scratch = scratch,
};
