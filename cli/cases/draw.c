#include "cases/draw.h"

#include "base/fail.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static lf_type draw_type(generator *random, int64_t first, int64_t last) {
    return all_types[random_between(random, first, last)];
}

int choose_operators(generator *random, test_case *self, lf_operator ops[2]) {
    char names[32], *rest = names;
    snprintf(names, sizeof names, "%s", self->name.family->operations[self->operation]);
    check(lf_operator_parse(strsep(&rest, ","), &ops[0]));
    ops[1] = ops[0];
    if (rest)
        check(lf_operator_parse(rest, &ops[1]));
    if (lf_result_type(ops[0], self->input_type, &(lf_type){}) != LF_OK)
        self->input_type = draw_type(random, FLOAT_TYPE_COUNT, TYPE_COUNT - 1);
    return rest ? 2 : 1;
}

lf_type draw_output_type(generator *random, const test_case *self, lf_operator op) {
    lf_type input = self->input_type, usual;
    check(lf_result_type(op, input, &usual));
    if (self->basic) /* the usual types would leave out the narrow integer accumulators */
        return is_index(op) || is_float(usual) || input == LF_BOOL ? usual : input;
    if (is_index(op) || one_in(random, 3))
        return usual;
    if (is_float(usual))
        return is_float(input) && one_in(random, 2) ? input
                                                    : draw_type(random, 0, FLOAT_TYPE_COUNT - 1);
    if (one_in(random, 2))
        return input;
    bool may_be_float = op == LF_SUM || op == LF_PROD || op == LF_NORM1;
    lf_type type = draw_type(random, may_be_float ? 0 : FLOAT_TYPE_COUNT, TYPE_COUNT - 1);
    return type == LF_BOOL ? input : type;
}

static int64_t draw_item_count(generator *random, size_class size) {
    if (size == HUGE_SIZE)
        return random_between(random, 100000000, 140000000);
    if (size == LARGE)
        return random_between(random, 1 << 16, 1 << 17) << random_between(random, 0, 5);
    if (one_in(random, 3))
        return random_magnitude(random, 2048);
    return random_between(random, 1024, 2048)
           << random_between(random, 0, one_in(random, 8) ? 7 : 4);
}

static void *allocate(const layout *self) {
    return allocated(calloc(allocation_bytes(self) + 1, 1));
}

static void draw_bounds(generator *random, bool gaps, test_case *self) {
    layout *bounds = &self->layouts[BOUNDS];
    int64_t items = self->layouts[INPUT].shape[0], first = 0, last = items;
    if (self->extent == BY_COUNT ? !one_in(random, 4) : gaps && one_in(random, 4)) {
        first = random_between(random, 0, items / 2);
        last = one_in(random, 8) ? first = 0 : random_between(random, first, items);
    }
    int64_t count = 1, *offsets = nullptr;
    if (self->extent == BY_OFFSETS)
        offsets = draw_offsets(random, first, last, &count, &self->distribution);
    bounds->type = one_in(random, 2) ? LF_I32 : LF_I64;
    bounds->rank = offsets || one_in(random, 2);
    bounds->shape[0] = count;
    do
        draw_strides(random, false, one_in(random, 2), bounds);
    while (count > 1 && bounds->strides[0] == 0);
    self->contents[BOUNDS] = allocate(bounds);
    for (int64_t i = 0; i < count; i++)
        set_item(bounds->type, self->contents[BOUNDS], bounds->start + i * bounds->strides[0],
                 (uint64_t)(offsets ? offsets[i] : last));
    free(offsets);
}

void draw_input(generator *random, bool gaps, test_case *self) {
    static const extent extents[] = {BY_AXES, BY_AXES,    BY_AXES,    BY_AXES,    BY_AXES, BY_AXES,
                                     BY_AXES, BY_OFFSETS, BY_OFFSETS, BY_OFFSETS, BY_COUNT};
    size_class size = self->name.size;
    layout *input = &self->layouts[INPUT];
    input->type = self->input_type;
    if (self->basic) {
        self->extent = self->basic->extent;
        input->rank = self->basic->lengths[1] ? 2 : 1;
        memcpy(input->shape, self->basic->lengths, sizeof self->basic->lengths);
    } else {
        /* The first huge case is a single line, which has the deepest tree. */
        bool line = size == HUGE_SIZE && self->name.number == 0;
        self->extent = line ? BY_AXES : PICK(random, extents);
        int64_t items = draw_item_count(random, size);
        draw_shape(random, items, line || self->extent != BY_AXES ? 1 : -1, input);
    }
    if (size == SMALL && input->rank > 0 && one_in(random, 50))
        input->shape[random_between(random, 0, input->rank - 1)] = 0;
    if (self->extent != BY_AXES)
        draw_bounds(random, gaps, self);
}

void draw_contents(generator *random, lf_operator op, bool reads_outputs, test_case *self) {
    data_style telling = op == LF_PROD ? DATA_FACTORS : DATA_ORDINARY;
    bool plain = self->basic || self->name.size == HUGE_SIZE;
    bool usual = plain || one_in(random, 2);
    self->style = usual ? telling : (data_style)random_between(random, 0, DATA_STYLES - 1);
    self->rarity = random_magnitude(random, item_count(&self->layouts[INPUT]) + 1);
    for (operand i = INPUT; i < OPERANDS; i++) {
        layout *tensor = &self->layouts[i];
        if (!tensor->type || i == BOUNDS || (i == INPUT && self->in_place))
            continue;
        draw_strides(random, i != INPUT, plain, tensor);
        self->contents[i] = allocate(tensor);
        if (i == INPUT || self->in_place)
            fill_items(random, self->style, self->rarity, self->input_type, self->contents[i],
                       tensor->capacity);
        else
            fill_items(random, reads_outputs ? DATA_SPECIAL : DATA_ANY_BITS, 16, tensor->type,
                       self->contents[i], tensor->capacity);
    }
}
