#include "cases/operators.h"

#include "base/fail.h"

#include <inttypes.h>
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
    if (lf_result_type(ops[0], self->type, &(lf_type){}) != LF_OK)
        self->type = draw_type(random, FLOAT_TYPE_COUNT, ORDINARY_TYPE_COUNT - 1);
    return rest ? 2 : 1;
}

lf_type draw_output_type(generator *random, const test_case *self, lf_operator op) {
    lf_type input = self->type, usual;
    check(lf_result_type(op, input, &usual));
    if (self->basic) /* the usual types would leave out the narrow integer accumulators */
        return is_index(op) || is_float(usual) || input == LF_BOOL ? usual : input;
    if (is_index(op) || one_in(random, 3))
        return usual;
    if (is_float(usual))
        return usual == input && one_in(random, 2) ? input
                                                   : draw_type(random, 0, FLOAT_TYPE_COUNT - 1);
    if (one_in(random, 2))
        return input;
    bool may_be_float = op == LF_SUM || op == LF_PROD || op == LF_NORM1;
    lf_type type = draw_type(random, may_be_float ? 0 : FLOAT_TYPE_COUNT, ORDINARY_TYPE_COUNT - 1);
    return type == LF_BOOL ? input : type;
}

static void draw_bounds(generator *random, bool gaps, test_case *self, bounds *drawn) {
    layout *tensor = &self->layouts[BOUNDS];
    int64_t items = self->layouts[INPUT].shape[0], first = 0, last = items;
    if (drawn->extent == BY_COUNT ? !one_in(random, 4) : gaps && one_in(random, 4)) {
        first = random_between(random, 0, items / 2);
        last = one_in(random, 8) ? first = 0 : random_between(random, first, items);
    }
    int64_t count = 1, *offsets = nullptr;
    if (drawn->extent == BY_OFFSETS && self->imagined)
        count += random_magnitude(random, items);
    else if (drawn->extent == BY_OFFSETS)
        offsets = draw_offsets(random, first, last, &count, &drawn->distribution);
    drawn->count = last;
    self->names[BOUNDS] = drawn->extent == BY_COUNT ? "count" : "offsets";
    *tensor = (layout){one_in(random, 2) ? LF_I32 : LF_I64, .shape = {count}};
    tensor->rank = drawn->extent == BY_OFFSETS || one_in(random, 2);
    do
        draw_strides(random, false, one_in(random, 2) ? DENSE : ANY_LAYOUT, tensor);
    while (count > 1 && tensor->strides[0] == 0);
    void *contents = allocate_operand(self, BOUNDS);
    for (int64_t i = 0; contents && i < count; i++)
        set_item(tensor->type, contents, tensor->start + i * tensor->strides[0],
                 (uint64_t)(offsets ? offsets[i] : last));
    free(offsets);
}

void draw_bounded_input(generator *random, bool gaps, test_case *self, bounds *drawn) {
    static const extent extents[] = {BY_AXES, BY_AXES,    BY_AXES,    BY_AXES,    BY_AXES, BY_AXES,
                                     BY_AXES, BY_OFFSETS, BY_OFFSETS, BY_OFFSETS, BY_COUNT};
    /* The first huge case is a single line, which has the deepest tree. */
    bool line = self->name.size == HUGE_SIZE && self->name.number == 0;
    drawn->extent = self->basic ? (extent)self->basic->choice
                    : line      ? BY_AXES
                                : PICK(random, extents);
    draw_input(random, line || drawn->extent != BY_AXES ? 1 : -1, self);
    if (drawn->extent != BY_AXES)
        draw_bounds(random, gaps, self, drawn);
}

void print_bounds(const bounds *self, FILE *line) {
    if (self->distribution)
        fprintf(line, " segments=%s", self->distribution);
    if (self->extent == BY_COUNT)
        fprintf(line, " items=%" PRId64, self->count);
}
