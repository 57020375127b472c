/* The cases of lf_sort, lf_sort_pairs and lf_argsort. */
#include "cases/keys.h"
#include "cases/operators.h"

enum { KEYS, PAIRS, INDICES };

static constexpr operand VALUES = THIRD_INPUT, PAYLOAD = SECOND_OUTPUT;

typedef struct sorting {
    lf_sort_options options;
    bounds bounds;
    key_pattern pattern;
    bool values_in_place;
} sorting;

/* Counts the earlier types of the same size. By it, the basic cases give keys of each size every
 * kind of payload. */
static int place_among_equals(lf_type type) {
    int place = 0;
    for (const lf_type *other = all_types; *other != type; other++)
        place += lf_type_size(*other) == lf_type_size(type);
    return place;
}

static void draw_options(generator *random, const test_case *self, lf_sort_options *options) {
    int32_t rank = MAX(self->layouts[INPUT].rank, 1), width = (int32_t)width_of(self->type);
    options->size = sizeof *options;
    options->axis =
        self->basic ? self->basic->axis : (int32_t)random_between(random, -rank, rank - 1);
    options->descending = one_in(random, 3);
    if (self->basic || kind_of(self->type) > KIND_UNSIGNED || !one_in(random, 4))
        return;
    options->begin_bit = one_in(random, 2) ? 0 : (int32_t)random_between(random, 0, width - 1);
    options->end_bit =
        one_in(random, 4) ? 0 : (int32_t)random_between(random, options->begin_bit + 1, width);
}

/* A sort's tiles are multiples of its blocks, and seldom powers of two. */
static void end_near_a_tile(generator *random, int32_t axis, layout *keys) {
    int64_t *length = &keys->shape[axis < 0 ? axis + keys->rank : axis];
    int64_t unit = 64 << random_between(random, 0, 4);
    if (*length >= unit)
        *length = *length / unit * unit + random_between(random, -1, 1);
}

/* Lays out values as if each were one item, and then gives each `width` items on a last axis. */
static void lay_out_values(generator random, neatness neat, int64_t width, test_case *self,
                           operand which) {
    layout *values = &self->layouts[which];
    draw_strides(&random, which == PAYLOAD, neat, values);
    if (width > 1 || (values->rank < LF_MAX_RANK && self->name.number % 7 == 0)) {
        int64_t shift = neat == ALIGNED || one_in(&random, 2) ? 0 : random_between(&random, 1, 3);
        for (int32_t axis = 0; axis < values->rank; axis++)
            values->strides[axis] *= width;
        values->shape[values->rank] = width;
        values->strides[values->rank++] = 1;
        values->start = values->start * width + shift;
        values->capacity = values->capacity * width + shift;
    }
    fill_operand(&random, DATA_ANY_BITS, 1, self, which);
}

static void draw_values(generator *random, neatness neat, test_case *self, sorting *call) {
    static const lf_type types[] = {LF_I32, LF_I64, LF_F32, LF_U64, LF_U8, LF_BF16};
    static const int64_t widths[] = {2, 2, 3, 4, 5, 8, 25};
    const layout *keys = &self->layouts[INPUT];
    int choice = self->basic ? place_among_equals(self->type) % 3
                             : (int)random_between(random, 0, LENGTH(types) - 1);
    int64_t width = self->basic && choice == 2 ? 3 : 1;
    if (!self->basic && self->name.size != HUGE_SIZE && keys->rank < LF_MAX_RANK &&
        one_in(random, 3))
        width = item_count(keys) > 1 << 16 ? 3 : PICK(random, widths);
    call->values_in_place = one_in(random, self->in_place ? 2 : 8);
    for (operand which = VALUES; which <= PAYLOAD; which += PAYLOAD - VALUES) {
        if (which == VALUES && call->values_in_place)
            continue;
        shape_like_input(self, which, types[choice]);
        lay_out_values((generator){random_bits(random)}, neat, width, self, which);
    }
}

static void draw_keys(generator *random, neatness neat, test_case *self, sorting *call) {
    draw_contents(random, (contents_wanted){DATA_ANY_BITS, neat}, self);
    if (self->basic || self->imagined || one_in(random, 3))
        return;
    operand keys = self->in_place ? OUTPUT : INPUT;
    call->pattern = (key_pattern)random_between(random, KEYS_UNIFORM, KEY_PATTERNS - 1);
    arrange_keys(random, call->pattern, self->rarity, self->type, self->contents[keys],
                 self->layouts[keys].capacity);
}

static void draw(generator *random, test_case *self) {
    sorting *call = self->options;
    if (!self->basic && one_in(random, 24))
        self->type = all_types[random_between(random, PADDED_TYPES_START, TYPE_COUNT - 1)];
    draw_bounded_input(random, false, self, &call->bounds);
    draw_options(random, self, &call->options);
    if (!self->basic && call->bounds.extent == BY_AXES && self->layouts[INPUT].rank > 0 &&
        one_in(random, 4))
        end_near_a_tile(random, call->options.axis, &self->layouts[INPUT]);
    self->names[INPUT] = "keys";
    self->names[VALUES] = "values";
    self->names[OUTPUT] = self->operation == KEYS ? "sorted" : "sorted_keys";
    self->names[PAYLOAD] = self->operation == PAIRS ? "sorted_values" : "indices";
    if (self->operation == KEYS || !one_in(random, 3)) {
        shape_like_input(self, OUTPUT, self->type);
        self->in_place = one_in(random, 3);
    }
    neatness neat = draw_neatness(random, self);
    if (self->operation == PAIRS)
        draw_values(random, neat, self, call);
    if (self->operation == INDICES) {
        bool wide = self->basic ? place_among_equals(self->type) % 2 : one_in(random, 2);
        shape_like_input(self, PAYLOAD, wide ? LF_I64 : LF_I32);
    }
    draw_keys(random, neat, self, call);
}

static void print_options(const test_case *self, FILE *line) {
    const sorting *call = self->options;
    const lf_sort_options *options = &call->options;
    fputs(call->values_in_place ? " values-in-place" : "", line);
    print_bounds(&call->bounds, line);
    fprintf(line, " axis=%d%s", options->axis, options->descending ? " descending" : "");
    if (options->begin_bit || options->end_bit)
        fprintf(line, " begin_bit=%d end_bit=%d", options->begin_bit, options->end_bit);
    fprintf(line, " pattern=%s", key_pattern_names[call->pattern]);
}

static lf_status sort(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const sorting *call = self->options;
    lf_sort_options options = call->options;
    options.offsets = bounds_if(BY_OFFSETS, &call->bounds, tensors);
    options.count = bounds_if(BY_COUNT, &call->bounds, tensors);
    const lf_tensor *keys = &tensors[INPUT], *payload = &tensors[PAYLOAD];
    const lf_tensor *sorted = self->layouts[OUTPUT].present ? &tensors[OUTPUT] : nullptr;
    if (self->operation == KEYS)
        return lf_sort(context, keys, sorted, &options);
    if (self->operation == INDICES)
        return lf_argsort(context, keys, sorted, payload, &options);
    const lf_tensor *values = call->values_in_place ? payload : &tensors[VALUES];
    return lf_sort_pairs(context, keys, values, sorted, payload, &options);
}

/* A copy of the keys and of the values or indices, and a tenth more. An argsort has a second copy
 * of the keys, and so have pairs that give no keys. */
static size_t scratch(const test_case *self) {
    const layout *keys = &self->layouts[INPUT], *payload = &self->layouts[PAYLOAD];
    bool twice = self->operation == INDICES || !self->layouts[OUTPUT].present;
    size_t copies = (twice ? 2 : 1) * bytes_of(keys->type, (size_t)item_count(keys));
    if (payload->present)
        copies += bytes_of(payload->type, (size_t)item_count(payload));
    return copies + copies / 10;
}

const family sort_cases = {
    .name = "sort",
    .operations = {[KEYS] = "keys", [PAIRS] = "pairs", [INDICES] = "indices"},
    .types = all_types,
    .type_count = WHOLE_BYTE_TYPE_COUNT,
    .favoured_types = 7, /* or most keys would be of one byte */
    .share = 6,
    .huge_divisor = 8,
    .shapes =
        {
            {{30000}, .neatness = ALIGNED},
            {{1500}},
            {{100}},
            {{40, 100}, .axis = 1},
            {{300, 20}},
            {{9000}, .choice = BY_OFFSETS},
        },
    .option_bytes = sizeof(sorting),
    .draw = draw,
    .print_options = print_options,
    .call = sort,
    .scratch = scratch,
};
