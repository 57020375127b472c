/* The cases of lf_topk and lf_kth. */
#include "cases/keys.h"
#include "cases/operators.h"

#include <inttypes.h>

enum { FIRST_K, KTH };
enum { MOST_SEGMENT_PLACES = 1 << 18, LARGE_K = 2048 };

static constexpr operand EACH_K = THIRD_INPUT, INDICES = SECOND_OUTPUT;

typedef struct taking {
    lf_topk_options options;
    bounds bounds;
    key_pattern pattern;
    int64_t k;
} taking;

static int32_t axis_of(const test_case *self) {
    int32_t axis = ((const taking *)self->options)->options.axis;
    return axis < 0 ? axis + MAX(self->layouts[INPUT].rank, 1) : axis;
}

static int64_t draw_k(generator *random, const test_case *self, const taking *call) {
    const layout *keys = &self->layouts[INPUT];
    int64_t most = keys->rank ? keys->shape[axis_of(self)] : 1;
    if (self->basic) /* the second shape's, of one type a width, is large enough for the sort */
        return self->basic == &self->name.family->shapes[1] &&
                       (self->type == LF_F32 || self->type == LF_F64)
                   ? most - 9
                   : 5;
    if (call->bounds.extent == BY_OFFSETS)
        most = self->operation == KTH ? most + 1
                                      : MOST_SEGMENT_PLACES / self->layouts[BOUNDS].shape[0] + 2;
    if (most == 0)
        return 0;
    switch (random_between(random, 0, 7)) {
    case 0: return random_between(random, 1, most);
    case 1: return most + 1 - random_magnitude(random, most);
    case 2: return random_magnitude(random, most);
    case 3: return random_between(random, 1, MIN(most, 9));
    default: return random_magnitude(random, MIN(most, LARGE_K));
    }
}

/* An operand with so many places for each line. With one, it may lack the axis. */
static void shape_by_lines(generator *random, test_case *self, operand which, lf_type type,
                           bool single) {
    const taking *call = self->options;
    layout *tensor = &self->layouts[which];
    int32_t axis = axis_of(self);
    shape_like_input(self, which, type);
    tensor->rank = MAX(tensor->rank, 1);
    if (call->bounds.extent == BY_OFFSETS) {
        tensor->shape[0] = self->layouts[BOUNDS].shape[0] - 1;
        tensor->rank = 2;
        axis = 1;
    }
    tensor->shape[axis] = single ? 1 : call->k;
    if (single && !one_in(random, 3))
        for (tensor->rank--; axis < tensor->rank; axis++)
            tensor->shape[axis] = tensor->shape[axis + 1];
}

static void draw_each_k(generator *random, test_case *self, int64_t k) {
    layout *tensor = &self->layouts[EACH_K];
    shape_by_lines(random, self, EACH_K, one_in(random, 2) ? LF_I32 : LF_I64, true);
    draw_strides(random, false, one_in(random, 2) ? DENSE : ANY_LAYOUT, tensor);
    void *contents = allocate_operand(self, EACH_K);
    for (int64_t i = 0; contents && i < tensor->capacity; i++)
        set_item(tensor->type, contents, i,
                 (uint64_t)(one_in(random, 4) ? k : random_between(random, 0, k)));
}

static void draw(generator *random, test_case *self) {
    taking *call = self->options;
    layout *keys = &self->layouts[INPUT];
    if (!self->basic && one_in(random, 24))
        self->type = all_types[random_between(random, PADDED_TYPES_START, TYPE_COUNT - 1)];
    draw_bounded_input(random, false, self, &call->bounds);
    int32_t rank = MAX(keys->rank, 1);
    call->options = (lf_topk_options){
        sizeof call->options,
        self->basic ? self->basic->axis : (int32_t)random_between(random, -rank, rank - 1),
        !one_in(random, 3)};
    /* No k-th value can be asked of an empty line. */
    bool last_only = self->operation == KTH && (call->bounds.extent == BY_OFFSETS || !keys->rank ||
                                                keys->shape[axis_of(self)] > 0);
    self->operation = last_only ? KTH : FIRST_K;
    call->k = draw_k(random, self, call);
    self->names[INPUT] = "keys";
    self->names[EACH_K] = "each_k";
    self->names[OUTPUT] = "values";
    self->names[INDICES] = "indices";
    int64_t absent = self->basic ? -1 : random_between(random, 0, 5);
    if (absent != 0)
        shape_by_lines(random, self, OUTPUT, self->type, last_only);
    if (absent != 1)
        shape_by_lines(random, self, INDICES, one_in(random, 2) ? LF_I64 : LF_I32, last_only);
    if (!self->basic && one_in(random, 4))
        draw_each_k(random, self, call->k);
    draw_contents(random, (contents_wanted){DATA_ANY_BITS, draw_neatness(random, self)}, self);
    if (self->basic || self->imagined || one_in(random, 3))
        return;
    call->pattern = (key_pattern)random_between(random, KEYS_UNIFORM, KEY_PATTERNS - 1);
    arrange_keys(random, call->pattern, self->rarity, self->type, self->contents[INPUT],
                 keys->capacity);
}

static void print_options(const test_case *self, FILE *line) {
    const taking *call = self->options;
    print_bounds(&call->bounds, line);
    fprintf(line, " k=%" PRId64 " axis=%d%s pattern=%s", call->k, call->options.axis,
            call->options.descending ? " descending" : "", key_pattern_names[call->pattern]);
}

static lf_status take(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const taking *call = self->options;
    const lf_tensor *given[OPERANDS];
    for (operand i = INPUT; i < OPERANDS; i++)
        given[i] = self->layouts[i].present ? &tensors[i] : nullptr;
    lf_topk_options options = call->options;
    options.offsets = bounds_if(BY_OFFSETS, &call->bounds, tensors);
    options.count = bounds_if(BY_COUNT, &call->bounds, tensors);
    options.each_k = given[EACH_K];
    return (self->operation == KTH ? lf_kth : lf_topk)(context, given[INPUT], call->k,
                                                       given[OUTPUT], given[INDICES], &options);
}

/* A copy of the keys, a byte for each, and 32 MiB. A large k may take an argsort and its indices.
 */
static size_t scratch(const test_case *self) {
    const taking *call = self->options;
    size_t items = (size_t)item_count(&self->layouts[INPUT]), copy = bytes_of(self->type, items);
    if (self->operation == KTH || call->k <= LARGE_K / 2)
        return copy + items + (28 << 20);
    size_t sorting = 2 * MAX(copy, items * sizeof(uint32_t)) + items * sizeof(int64_t);
    return sorting + sorting / 10 + items * sizeof(int64_t) + (28 << 20);
}

const family topk_cases = {
    .name = "topk",
    .operations = {[FIRST_K] = "first", [KTH] = "kth"},
    .types = all_types,
    .type_count = WHOLE_BYTE_TYPE_COUNT,
    .favoured_types = 7, /* or most keys would be of one byte */
    .share = 2,
    .huge_divisor = 8,
    .shapes =
        {
            {{12, 40}},
            {{9000}},
            {{3, 200}, .axis = 1},
            {{3000}, .choice = BY_OFFSETS},
        },
    .option_bytes = sizeof(taking),
    .draw = draw,
    .print_options = print_options,
    .call = take,
    .scratch = scratch,
};
