/* The cases of lf_gather, lf_scatter and lf_scatter_reduce. */
#include "cases/operators.h"

#include <inttypes.h>
#include <string.h>

enum { GATHER, SCATTER, REDUCE };

/* A basic shape's choice. */
enum { SHARED, ALONG, SPARSE, HEAVY };

static constexpr operand COUNT = SECOND_INPUT, INDICES = THIRD_INPUT;

typedef enum index_pattern { RANDOM, RISING, FALLING, FEW, EQUAL, SKEWED, PATTERNS } index_pattern;
static const char *const pattern_names[] = {"random", "rising", "falling",
                                            "few",    "equal",  "skewed"};

typedef struct indexing {
    lf_scatter_options options; /* `skip` stands for a fill too */
    lf_operator op;
    index_pattern pattern;
    uint64_t fill;
    int64_t count;
} indexing;

static lf_operator draw_operator(generator *random, const test_case *self) {
    static const lf_operator floats[] = {LF_SUM, LF_PROD, LF_MEAN, LF_MAX, LF_MIN, LF_SUM};
    static const lf_operator integers[] = {LF_PROD, LF_PROD, LF_MAX, LF_PROD, LF_SUM,
                                           LF_SUM,  LF_SUM,  LF_MIN, LF_MIN,  LF_MAX,
                                           LF_AND,  LF_AND,  LF_OR,  LF_XOR};
    if (!self->basic)
        return is_float(self->type) ? PICK(random, floats) : PICK(random, integers);
    /* On a GPU, products take no atomics, whatever their type. */
    return (is_float(self->type) ? floats : integers)[self->basic - self->name.family->shapes];
}

static int64_t draw_length(generator *random, const test_case *self, int64_t steps, bool lenient) {
    if (self->basic)
        return self->basic->choice >= SPARSE ? 5000 : steps / 2;
    int64_t across = MAX(item_count(&self->layouts[INPUT]) / MAX(steps, 1), 1);
    if (lenient && one_in(random, 30))
        return 0;
    if (self->name.size == SMALL && one_in(random, 12))
        return random_between(random, 1, 1 << 20) / across + 1;
    return one_in(random, 2) ? random_magnitude(random, 2 * steps + 1) : MAX(steps, 1);
}

/* From the list's shape. */
static void shape_indices(generator *random, const test_case *self, const indexing *call,
                          int32_t axis, layout *indices, layout *table) {
    const layout *list = &self->layouts[INPUT];
    bool gathers = self->operation == GATHER, drawn = !self->basic;
    if (call->options.along) {
        indices->rank = list->rank;
        if (drawn && one_in(random, 3))
            indices->rank = (int32_t)random_between(random, axis + 1, list->rank);
        for (int32_t i = 0; i < indices->rank; i++) {
            bool broadcast = drawn && i != axis && one_in(random, 4);
            indices->shape[i] = list->shape[i];
            if (broadcast)
                (gathers && one_in(random, 2) ? table : indices)->shape[i] = 1;
        }
        return;
    }
    indices->rank = 1;
    if (gathers && drawn && one_in(random, 3))
        indices->rank = (int32_t)random_between(random, 1, list->rank - axis);
    memcpy(indices->shape, list->shape + axis, (size_t)indices->rank * sizeof(int64_t));
    table->rank -= indices->rank - 1;
    for (int32_t i = axis + 1; i < table->rank; i++)
        table->shape[i] = list->shape[i + indices->rank - 1];
}

static void fill_indices(generator *random, const indexing *call, int64_t length, test_case *self) {
    const layout *indices = &self->layouts[INDICES];
    void *contents = allocate_operand(self, INDICES);
    int64_t last = MAX(length - 1, 0), few[5], count = indices->capacity;
    int64_t rarity = random_magnitude(random, 1000) + 1;
    for (size_t i = 0; i < LENGTH(few); i++)
        few[i] = random_between(random, 0, last);
    for (int64_t i = 0; contents && i < count; i++) {
        const int64_t bad[] = {-1, length, -length - 1, INT32_MIN, INT32_MAX, 1LL << 32 | last};
        int64_t index = few[0];
        switch (call->pattern) {
        case RISING: index = i * length / count; break;
        case FALLING: index = last - i * length / count; break;
        case FEW: index = PICK(random, few); break;
        case SKEWED: index = random_magnitude(random, last + 1) - 1; break;
        case RANDOM: index = random_between(random, 0, last); break;
        default: break;
        }
        if (call->options.skip && one_in(random, rarity))
            index = PICK(random, bad);
        set_item(indices->type, contents, i, (uint64_t)index);
    }
}

static void draw_count(generator *random, int64_t steps, test_case *self, indexing *call) {
    layout *count = &self->layouts[COUNT];
    *count = (layout){one_in(random, 2) ? LF_I32 : LF_I64};
    draw_strides(random, false, DENSE, count);
    call->count = random_between(random, 0, steps);
    if (allocate_operand(self, COUNT))
        set_item(count->type, self->contents[COUNT], count->start, (uint64_t)call->count);
}

static void draw(generator *random, test_case *self) {
    indexing *call = self->options;
    lf_scatter_options *options = &call->options;
    if (!self->basic && self->operation != REDUCE && one_in(random, 24))
        self->type = all_types[random_between(random, PADDED_TYPES_START, TYPE_COUNT - 1)];
    do
        draw_input(random, -1, self);
    while (self->layouts[INPUT].rank == 0);
    layout list = self->layouts[INPUT], table = list, *indices = &self->layouts[INDICES];
    int32_t axis =
        self->basic ? self->basic->axis : (int32_t)random_between(random, 0, list.rank - 1);
    *options = (lf_scatter_options){sizeof *options, axis,
                                    self->basic ? self->basic->choice == ALONG : one_in(random, 2),
                                    one_in(random, 3), one_in(random, 3)};
    call->op = draw_operator(random, self);
    call->fill = random_bits(random);
    call->pattern = (index_pattern)random_between(random, 0, 2 * PATTERNS);
    call->pattern = call->pattern >= PATTERNS || self->basic ? RANDOM : call->pattern;
    call->pattern = self->basic && self->basic->choice == HEAVY ? EQUAL : call->pattern;
    indices->type = one_in(random, 2) ? LF_I32 : LF_I64;
    shape_indices(random, self, call, axis, indices, &table);
    table.shape[axis] = draw_length(random, self, list.shape[axis], options->skip);
    options->axis -= one_in(random, 3) ? table.rank : 0;
    self->layouts[self->operation == GATHER ? OUTPUT : INPUT] = list;
    self->layouts[self->operation == GATHER ? INPUT : OUTPUT] = table;
    if (self->operation != GATHER && !self->basic && one_in(random, 12))
        self->layouts[INPUT].rank = 0;
    self->names[INPUT] = self->operation == GATHER ? "input" : "values";
    self->names[INDICES] = "indices";
    self->names[COUNT] = "count";
    neatness neat = draw_neatness(random, self);
    draw_strides(random, false, neat, indices);
    fill_indices(random, call, table.shape[axis], self);
    if (indices->rank == 1 && !self->basic && one_in(random, 6))
        draw_count(random, indices->shape[0], self, call);
    bool reduces = self->operation == REDUCE;
    draw_contents(
        random, (contents_wanted){reduces ? telling_data(call->op) : DATA_ANY_BITS, neat, reduces},
        self);
}

static void print_options(const test_case *self, FILE *line) {
    const indexing *call = self->options;
    const lf_scatter_options *options = &call->options;
    fprintf(line, " axis=%d%s", options->axis, options->along ? " along" : "");
    if (self->operation == REDUCE)
        fprintf(line, " op=%s%s", lf_operator_name(call->op), options->replace ? " replace" : "");
    if (options->skip)
        fputs(self->operation == GATHER ? " fill" : " skip", line);
    if (self->layouts[COUNT].present)
        fprintf(line, " items=%" PRId64, call->count);
    fprintf(line, " pattern=%s", pattern_names[call->pattern]);
}

static lf_status move(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const indexing *call = self->options;
    const lf_tensor *input = &tensors[INPUT], *indices = &tensors[INDICES];
    lf_scatter_options options = call->options;
    options.count = self->layouts[COUNT].present ? &tensors[COUNT] : nullptr;
    if (self->operation == SCATTER)
        return lf_scatter(context, input, indices, &tensors[OUTPUT], &options);
    if (self->operation == REDUCE)
        return lf_scatter_reduce(context, call->op, input, indices, &tensors[OUTPUT], &options);
    lf_gather_options gather = {sizeof gather, options.axis, options.along,
                                options.skip ? &call->fill : nullptr, options.count};
    return lf_gather(context, input, indices, &tensors[OUTPUT], &gather);
}

/* 36 bytes an index, and 7% of the values as they are broadcast. */
static size_t scratch(const test_case *self) {
    const indexing *call = self->options;
    const layout *output = &self->layouts[OUTPUT], *indices = &self->layouts[INDICES];
    if (self->operation == GATHER)
        return 0;
    int32_t axis = (call->options.axis + output->rank) % output->rank;
    int64_t values = indices->shape[call->options.along ? axis : 0];
    for (int32_t i = 0; i < output->rank; i++)
        values *= i == axis ? 1 : output->shape[i];
    return 36 * (size_t)item_count(indices) + bytes_of(self->type, (size_t)values) * 7 / 100;
}

const family gather_cases = {
    .name = "gather",
    .operations = {[GATHER] = "gather", [SCATTER] = "scatter", [REDUCE] = "scatter_reduce"},
    .types = all_types,
    .type_count = ORDINARY_TYPE_COUNT,
    .share = 4,
    .huge_divisor = 16,
    .shapes =
        {
            {{700}, .choice = HEAVY},
            {{20, 8}, .choice = SPARSE, .neatness = ALIGNED},
            {{6, 101}},
            {{8, 60}, .axis = 1, .choice = ALONG},
            {{16, 1100}, .axis = 1},
        },
    .option_bytes = sizeof(indexing),
    .draw = draw,
    .print_options = print_options,
    .call = move,
    .scratch = scratch,
};
