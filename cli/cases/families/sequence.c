/* The cases of lf_adjacent_difference, lf_find_first and lf_run_length_decode. */
#include "cases/lines.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DIFFERENCE, FIND, DECODE };

static constexpr operand MASK = THIRD_INPUT, LENGTHS = THIRD_INPUT, TOTAL = SECOND_OUTPUT;

typedef struct sequencing {
    bounds bounds;
    int32_t axis;
    bool right;
    lf_condition condition;
    uint64_t value;
    int64_t planted;
    const char *distribution;
} sequencing;

/* A basic shape's choice is 1 for the second way of each operation: in place, by a mask, and with
 * wide values. */
static bool second_way(generator *random, const test_case *self) {
    return self->basic ? self->basic->choice : one_in(random, 3);
}

static void draw_difference(generator *random, test_case *self, sequencing *call) {
    int32_t rank = self->layouts[INPUT].rank;
    call->axis = (int32_t)random_between(random, -rank, rank - 1);
    call->right = one_in(random, 2);
    self->in_place = second_way(random, self);
    shape_like_input(self, OUTPUT, self->type);
    int64_t *length = &self->layouts[OUTPUT].shape[(call->axis + rank) % rank];
    *length -= !self->in_place && *length > 0 && one_in(random, 2);
    if (self->basic && self->in_place) { /* backwards, since dense items take another kernel */
        layout *output = &self->layouts[OUTPUT];
        draw_strides(random, true, DENSE, output);
        output->start += *length - 1;
        output->strides[0] = -1;
        output->null_strides = false;
        fill_operand(random, DATA_SPECIAL, 16, self, OUTPUT);
    }
    draw_contents(random, (contents_wanted){DATA_SPECIAL, draw_neatness(random, self)}, self);
}

static void draw_mask(generator *random, neatness neat, test_case *self, sequencing *call) {
    lf_mask *mask = &call->condition.mask;
    layout *flags = &self->layouts[MASK];
    int64_t items = self->layouts[INPUT].shape[0];
    mask->bits = one_in(random, 2);
    mask->first_bit = mask->bits ? random_between(random, 0, 200) : 0;
    *flags = (layout){LF_U8, 1, {mask->bits ? howmany(items + mask->first_bit, 8) : items}};
    draw_strides(random, false, mask->bits ? DENSE : neat, flags);
    uint8_t *bytes = allocate_operand(self, MASK);
    for (int64_t i = 0; bytes && i < flags->capacity * (mask->bits ? 8 : 1); i++) {
        int64_t place = mask->bits ? i - 8 * flags->start - mask->first_bit : i;
        if ((place < 0 || place >= call->planted) && one_in(random, self->rarity))
            bytes[mask->bits ? i / 8 : i] |= (uint8_t)(1 << i % 8);
    }
}

/* Gives the items before the planted place one key or a few, which seldom pass. */
static void draw_comparison(generator *random, test_case *self, sequencing *call) {
    void *items = self->contents[INPUT];
    int64_t capacity = self->layouts[INPUT].capacity;
    call->condition.comparison = (lf_comparison)random_between(random, LF_LESS, LF_NOT_EQUAL);
    if (!items || capacity == 0)
        return;
    uint64_t common = item_at(self->type, items, 0),
             other = item_at(self->type, items, capacity - 1);
    call->value = one_in(random, 2) ? common : other;
    for (int64_t i = 0; i < MIN(call->planted, capacity); i++)
        set_item(self->type, items, i, common);
}

static void draw_find(generator *random, test_case *self, sequencing *call) {
    int64_t items = self->layouts[INPUT].shape[0];
    const int64_t places[] = {items + 20, items - 1, random_between(random, 0, items),
                              random_magnitude(random, items + 1)};
    neatness neat = draw_neatness(random, self);
    call->planted = PICK(random, places);
    self->layouts[OUTPUT].type = draw_index_type(random);
    self->names[OUTPUT] = "index";
    self->names[MASK] = "mask";
    draw_contents(random, (contents_wanted){DATA_SPECIAL, neat}, self);
    if (second_way(random, self))
        draw_mask(random, neat, self, call);
    else
        draw_comparison(random, self, call);
}

/* Keeps the number of runs, and gives a total of about as many items, or fewer or more. */
static int64_t draw_lengths(generator *random, neatness neat, test_case *self, sequencing *call) {
    static const char *const names[] = {"short", "mostly-empty", "power-law", "giant"};
    layout *lengths = &self->layouts[LENGTHS];
    int64_t runs = self->layouts[INPUT].shape[0],
            kind = random_between(random, 0, LENGTH(names) - 1), total = 0;
    int64_t most = self->basic ? 3000 : self->name.size == SMALL ? 20000 : 1 << 22;
    int64_t typical = self->basic ? 1 : random_magnitude(random, MAX(most / MAX(runs, 1), 3));
    call->distribution = names[kind];
    *lengths = (layout){draw_index_type(random), 1, {runs}};
    do
        draw_strides(random, false, neat, lengths);
    while (runs > 1 && lengths->strides[0] == 0);
    void *contents = allocate_operand(self, LENGTHS);
    for (int64_t i = 0; contents && i < runs; i++) {
        int64_t length = random_between(random, 0, 2 * typical);
        if (kind == 1)
            length = one_in(random, 500) ? 300 * length : 0;
        if (kind == 2)
            length = (int64_t)(0.3 / (random_fraction(random) + 1 / (double)most));
        if (kind == 3)
            length = one_in(random, runs) ? most : length / 2;
        set_item(lengths->type, contents, lengths->start + i * lengths->strides[0],
                 (uint64_t)length);
        total += length;
    }
    return contents ? total : random_magnitude(random, 1 << 28);
}

static void draw_decode(generator *random, test_case *self, sequencing *call) {
    neatness neat = self->name.size == HUGE_SIZE ? DENSE : draw_neatness(random, self);
    int64_t total = draw_lengths(random, neat, self, call);
    int64_t width = second_way(random, self) && total < 1 << 17 ? random_between(random, 2, 5) : 0;
    draw_value_line(random, neat, self->type, self->layouts[INPUT].shape[0], width, self, INPUT);
    bool measures = !self->basic && one_in(random, 12);
    if (!measures)
        draw_outlet(random, neat, self->type, total, width, self, OUTPUT);
    if (measures || one_in(random, 2))
        self->layouts[TOTAL].type = measures ? LF_I64 : draw_index_type(random);
    self->names[INPUT] = "values";
    self->names[LENGTHS] = "lengths";
    self->names[TOTAL] = "total";
    draw_contents(random, (contents_wanted){DATA_ANY_BITS, neat}, self);
}

static void draw(generator *random, test_case *self) {
    sequencing *call = self->options;
    if (self->operation == FIND && !self->basic && one_in(random, 5))
        self->type = padded(all_types[random_between(random, ORDINARY_TYPE_COUNT, TYPE_COUNT - 1)]);
    bool counted = !self->basic && one_in(random, 6);
    if (counted)
        draw_line(random, true, self, &call->bounds);
    else
        do
            draw_input(random, self->operation == DIFFERENCE ? -1 : 1, self);
        while (self->layouts[INPUT].rank == 0);
    /* One basic case has so many runs that they are measured first. */
    if (self->basic && self->operation == DECODE && self->type == LF_U8)
        self->layouts[INPUT].shape[0] *= 8;
    (self->operation == DIFFERENCE ? draw_difference
     : self->operation == FIND     ? draw_find
                                   : draw_decode)(random, self, call);
}

static void print_options(const test_case *self, FILE *line) {
    const sequencing *call = self->options;
    print_bounds(&call->bounds, line);
    if (self->operation == DIFFERENCE)
        fprintf(line, " axis=%d%s", call->axis, call->right ? " right" : "");
    else if (self->operation == DECODE)
        fprintf(line, " runs=%s", call->distribution);
    else if (call->condition.mask.bits)
        fprintf(line, " first_bit=%" PRId64, call->condition.mask.first_bit);
    else if (call->condition.comparison)
        fprintf(line, " comparison=%d value=%s", call->condition.comparison,
                item_to_text(self->type, call->value).text);
}

static lf_status call_sequence(const test_case *self, lf_context *context,
                               const lf_tensor *tensors) {
    const sequencing *call = self->options;
    const lf_tensor *count = bounds_if(BY_COUNT, &call->bounds, tensors);
    const lf_tensor *input = &tensors[INPUT], *output = if_present(self, tensors, OUTPUT);
    if (self->operation == DIFFERENCE)
        return lf_adjacent_difference(context, input, output,
                                      &(lf_difference_options){sizeof(lf_difference_options),
                                                               call->axis, call->right, count});
    if (self->operation == DECODE)
        return lf_run_length_decode(context, input, &tensors[LENGTHS], output,
                                    if_present(self, tensors, TOTAL),
                                    &(lf_decode_options){sizeof(lf_decode_options), count});
    lf_condition condition = call->condition;
    condition.mask.flags = if_present(self, tensors, MASK);
    condition.value = &call->value;
    return lf_find_first(context, input, &condition, output,
                         &(lf_find_options){sizeof(lf_find_options), count});
}

const family sequence_cases = {
    .name = "sequence",
    .operations = {[DIFFERENCE] = "difference", [FIND] = "find", [DECODE] = "decode"},
    .types = all_types,
    .type_count = ORDINARY_TYPE_COUNT,
    .share = 2,
    .huge_divisor = 8,
    .shapes = {{{2500}}, {{2500}, .choice = 1}},
    .option_bytes = sizeof(sequencing),
    .draw = draw,
    .print_options = print_options,
    .call = call_sequence,
};
