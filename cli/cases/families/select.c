/* The cases of lf_select, lf_partition and lf_nonzero. */
#include "cases/compaction.h"
#include "cases/keys.h"

#include <inttypes.h>

enum { SELECT, TWO_WAY, THREE_WAY, NONZERO };

/* A basic shape's choice. */
typedef enum basis { BY_MASK, BY_COMPARISON, BY_OTHER_KEYS } basis;

/* The operand for nulls is that of a count, unless there is no mask. */
static constexpr operand MASK = THIRD_INPUT, COMPARED = FOURTH_INPUT, COUNTS = FOURTH_OUTPUT;

typedef struct selecting {
    bounds bounds;
    lf_condition conditions[2];
    uint64_t values[2];
    lf_mask valid;
    operand validity; /* INPUT if there are no nulls */
    bool joined;
} selecting;

static int32_t condition_count(const test_case *self) {
    return self->operation == THREE_WAY ? 2 : 1;
}

/* Few, some or nearly all of the flags are set, by themselves or in runs. */
static void draw_mask(generator *random, neatness neat, const layout *line, test_case *self,
                      operand which, lf_mask *mask) {
    static const lf_type types[] = {LF_BOOL, LF_BOOL, LF_U8, LF_I8};
    layout *flags = &self->layouts[which];
    *flags = *line;
    flags->type = PICK(random, types);
    mask->bits = one_in(random, 3);
    if (mask->bits) {
        mask->first_bit = one_in(random, 2) ? 0 : random_between(random, 0, 70);
        *flags = (layout){LF_U8, 1, {(mask->first_bit + item_count(line) + 7) / 8}};
    }
    draw_strides(random, false, mask->bits ? DENSE : neat, flags);
    int64_t rarity = one_in(random, 2) ? 2 : random_magnitude(random, 4096);
    bool inverted = one_in(random, 2), in_runs = one_in(random, 4);
    uint8_t *bytes = allocate_operand(self, which), set = mask->bits ? 0xFF : 1;
    for (int64_t i = 0; bytes && i < flags->capacity; i++) {
        uint8_t noise = (uint8_t)random_bits(random);
        bool rare = one_in(random, rarity);
        bytes[i] = mask->bits && rare ? noise : rare == inverted ? 0 : noise | set >> noise % 2;
    }
    if (in_runs)
        make_runs(random, random_magnitude(random, 20000), self, which);
}

static void draw_comparison(generator *random, test_case *self, operand keys, int32_t number) {
    selecting *call = self->options;
    const layout *tensor = &self->layouts[keys];
    call->conditions[number].comparison =
        (lf_comparison)random_between(random, LF_LESS, LF_NOT_EQUAL);
    fill_items(random, DATA_SPECIAL, 2, tensor->type, &call->values[number], 1);
    if (self->contents[keys] && tensor->capacity > 0 && !one_in(random, 6))
        set_item(tensor->type, &call->values[number], 0,
                 item_at(tensor->type, self->contents[keys],
                         random_between(random, 0, tensor->capacity - 1)));
}

static void draw_outputs(generator *random, neatness neat, const layout *line, int64_t width,
                         test_case *self) {
    selecting *call = self->options;
    int64_t items = item_count(line);
    bool parts = self->operation == TWO_WAY || self->operation == THREE_WAY;
    int32_t outputs = parts ? condition_count(self) + 1 : self->operation == SELECT;
    call->joined = parts && one_in(random, 4);
    for (operand i = OUTPUT; i < OUTPUT + (operand)(call->joined ? 1 : outputs); i++) {
        self->names[i] =
            parts ? (const char *[]){"first", "second", "third"}[i - OUTPUT] : "selected";
        if (self->basic || (i == OUTPUT && (width > 0 || call->joined)) || !one_in(random, 6))
            draw_outlet(random, neat, self->type, items, width, self, i);
    }
    if (!parts && one_in(random, self->operation == SELECT ? 3 : 1)) {
        self->names[SECOND_OUTPUT] = "indices";
        if (self->operation == NONZERO && self->name.size != HUGE_SIZE && one_in(random, 2))
            self->layouts[SECOND_OUTPUT] =
                (layout){draw_index_type(random), 2, {items, line->rank}};
        else
            draw_outlet(random, neat, draw_index_type(random), items, 0, self, SECOND_OUTPUT);
    }
    self->names[COUNTS] = "counts";
    if (self->basic || !one_in(random, 8))
        self->layouts[COUNTS] = (layout){draw_index_type(random), parts, {outputs}};
}

static void draw(generator *random, test_case *self) {
    selecting *call = self->options;
    if (!self->basic && one_in(random, 16))
        self->type = all_types[random_between(random, PADDED_TYPES_START, TYPE_COUNT - 1)];
    draw_line(random, !self->basic && one_in(random, 6), self, &call->bounds);
    basis by = (basis)(self->basic ? self->basic->choice : random_between(random, 0, 2));
    by = self->operation == NONZERO ? BY_COMPARISON : by;
    const layout line = self->layouts[INPUT];
    neatness neat = self->name.size == HUGE_SIZE ? DENSE : draw_neatness(random, self);
    int64_t width = by == BY_COMPARISON ? 0 : draw_width(random, self);
    if (width > 0)
        self->layouts[INPUT].shape[self->layouts[INPUT].rank++] = width;
    self->names[INPUT] = "items";
    self->names[MASK] = "mask";
    self->names[COMPARED] = by == BY_MASK ? "second_mask" : "compared";
    if (by == BY_OTHER_KEYS) {
        self->layouts[COMPARED] = line;
        self->layouts[COMPARED].type =
            all_types[random_between(random, 0, WHOLE_BYTE_TYPE_COUNT - 1)];
    }
    int32_t count = condition_count(self),
            mixed = count == 2 && one_in(random, 3) ? (int32_t)random_between(random, 0, 1) : -1;
    for (int32_t i = 0; i < count; i++)
        if (by == BY_MASK || i == mixed)
            draw_mask(random, neat, &line, self, by == BY_MASK && i ? COMPARED : MASK,
                      &call->conditions[i].mask);
    operand spare = self->layouts[MASK].present ? BOUNDS : MASK;
    if (!self->layouts[spare].present && one_in(random, 4)) {
        self->names[call->validity = spare] = "valid";
        draw_mask(random, neat, &line, self, spare, &call->valid);
    }
    draw_outputs(random, neat, &line, width, self);
    draw_contents(random, (contents_wanted){one_in(random, 2) ? DATA_TIES : DATA_ANY_BITS, neat},
                  self);
    operand keys = by == BY_OTHER_KEYS ? COMPARED : INPUT;
    if (by != BY_MASK && one_in(random, 4))
        make_runs(random, random_magnitude(random, 20000), self, keys);
    for (int32_t i = 0; i < count; i++)
        if (by != BY_MASK && i != mixed)
            draw_comparison(random, self, keys, i);
}

static void print_mask(FILE *line, const char *name, const lf_mask *mask) {
    if (mask->bits)
        fprintf(line, " %s-from-bit=%" PRId64, name, mask->first_bit);
}

static void print_options(const test_case *self, FILE *line) {
    static const char *const signs[] = {"", "<", "<=", ">", ">=", "==", "!="};
    const selecting *call = self->options;
    print_bounds(&call->bounds, line);
    for (int32_t i = 0; i < condition_count(self) && self->operation != NONZERO; i++) {
        print_mask(line, "mask", &call->conditions[i].mask);
        if (call->conditions[i].comparison)
            fprintf(line, " %s0x%" PRIx64, signs[call->conditions[i].comparison], call->values[i]);
    }
    print_mask(line, "valid", &call->valid);
    fputs(call->joined ? " joined" : "", line);
}

static lf_status compact(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    selecting call = *(const selecting *)self->options;
    lf_select_options options = {sizeof options, .valid = call.valid,
                                 .count = bounds_if(BY_COUNT, &call.bounds, tensors)};
    options.valid.flags = call.validity == INPUT ? nullptr : &tensors[call.validity];
    operand next_mask = MASK;
    for (int32_t i = 0; i < condition_count(self); i++) {
        call.conditions[i].value = &call.values[i];
        if (call.conditions[i].comparison)
            options.compared = if_present(self, tensors, COMPARED);
        else
            call.conditions[i].mask.flags = &tensors[next_mask++];
    }
    const lf_tensor *outputs[3], *counts = if_present(self, tensors, COUNTS);
    for (operand i = 0; i < 3; i++)
        outputs[i] = if_present(self, tensors, call.joined ? OUTPUT : OUTPUT + i);
    if (self->operation == NONZERO)
        return lf_nonzero(context, tensors, outputs[1], counts, &options);
    if (self->operation == SELECT)
        return lf_select(context, tensors, call.conditions, outputs[0], outputs[1], counts,
                         &options);
    return lf_partition(context, tensors, call.conditions, condition_count(self), outputs, counts,
                        &options);
}

static size_t scratch(const test_case *self) { return input_bytes(self) + input_bytes(self) / 50; }

const family select_cases = {
    .name = "select",
    .operations = {[SELECT] = "items",
                   [TWO_WAY] = "two-way",
                   [THREE_WAY] = "three-way",
                   [NONZERO] = "nonzero"},
    .types = all_types,
    .type_count = WHOLE_BYTE_TYPE_COUNT,
    .favoured_types = 7, /* or most items would be of one byte */
    .share = 2,
    .huge_divisor = 8,
    .shapes =
        {
            {{3000}, .choice = BY_COMPARISON, .neatness = ALIGNED},
            {{30, 40}, .choice = BY_MASK},
            {{700}, .choice = BY_OTHER_KEYS},
        },
    .option_bytes = sizeof(selecting),
    .draw = draw,
    .print_options = print_options,
    .call = compact,
    .scratch = scratch,
};
