/* The cases of lf_copy_ranges. */
#include "cases/draw.h"

#include <inttypes.h>
#include <stdlib.h>

static constexpr operand FROM = SECOND_INPUT, LENGTHS = THIRD_INPUT, TO = FOURTH_INPUT;
/* The count is the item of the lengths' allocation that comes first. */

typedef struct copying {
    const char *distribution;
    int64_t count; /* or -1 */
} copying;

/* Lays out a tensor as if each row were one item, and then gives each `width` items. */
static void lay_out_rows(generator *random, neatness neat, int64_t width, test_case *self,
                         operand which) {
    layout *rows = &self->layouts[which];
    draw_strides(random, which == OUTPUT, neat, rows);
    if (width > 1) {
        rows->strides[0] *= width;
        rows->shape[1] = width;
        rows->strides[rows->rank++] = 1;
        rows->start *= width;
        rows->capacity *= width;
    }
    fill_operand(random, DATA_ANY_BITS, 1, self, which);
}

static void lay_out_column(generator *random, int64_t ranges, test_case *self, operand which) {
    layout *column = &self->layouts[which];
    *column = (layout){one_in(random, 2) ? LF_I32 : LF_I64, 1, {ranges}};
    do
        draw_strides(random, false, one_in(random, 2) ? DENSE : ANY_LAYOUT, column);
    while (ranges > 1 && column->strides[0] == 0);
    column->start++;
    column->capacity++;
    allocate_operand(self, which);
}

static void set_entry(test_case *self, operand which, int64_t range, int64_t value) {
    const layout *column = &self->layouts[which];
    set_item(column->type, self->contents[which], column->start + range * column->strides[0],
             (uint64_t)value);
}

/* The ranges are the segments of the output, some of them cut short, in a rotated order. */
static void fill_columns(generator *random, const int64_t *offsets, int64_t ranges,
                         test_case *self) {
    int64_t rows = self->layouts[INPUT].shape[0], turn = random_between(random, 0, ranges);
    bool gaps = one_in(random, 2);
    for (int64_t range = 0; range < ranges; range++) {
        const int64_t *segment = &offsets[(range + turn) % ranges];
        int64_t length = segment[1] - segment[0];
        length -= gaps ? random_between(random, 0, MIN(length, 3)) : 0;
        const int64_t starts[] = {0, rows - length, random_between(random, 0, rows - length)};
        set_entry(self, FROM, range, starts[one_in(random, 4) ? random_between(random, 0, 1) : 2]);
        set_entry(self, LENGTHS, range, length);
        set_entry(self, TO, range, segment[0]);
    }
}

static void draw(generator *random, test_case *self) {
    static const int64_t widths[] = {1, 1, 1, 1, 1, 3, 4, 25};
    copying *call = self->options;
    int64_t width = self->basic ? 1 : PICK(random, widths), *offsets = nullptr, count;
    draw_input(random, 1, self);
    int64_t rows = self->layouts[INPUT].shape[0] /= width;
    shape_like_input(self, OUTPUT, self->type);
    neatness neat = draw_neatness(random, self);
    lay_out_rows(random, neat, width, self, INPUT);
    lay_out_rows(random, neat, width, self, OUTPUT);
    if (self->imagined)
        count = random_magnitude(random, rows + 1);
    else
        offsets = draw_offsets(random, 0, rows, &count, &call->distribution);
    if (offsets && self->basic && count > self->basic->choice)
        offsets[(count = self->basic->choice) - 1] = rows;
    self->names[FROM] = "input_starts";
    self->names[LENGTHS] = "lengths";
    self->names[TO] = "output_starts";
    for (operand which = FROM; which <= TO; which++)
        lay_out_column(random, count - 1, self, which);
    call->count = one_in(random, 6) && !self->basic ? random_between(random, 0, count - 1) : -1;
    if (offsets) {
        fill_columns(random, offsets, count - 1, self);
        set_item(self->layouts[LENGTHS].type, self->contents[LENGTHS], 0, (uint64_t)call->count);
    }
    free(offsets);
}

static void print_options(const test_case *self, FILE *line) {
    const copying *call = self->options;
    if (call->distribution)
        fprintf(line, " ranges=%s", call->distribution);
    if (call->count >= 0)
        fprintf(line, " count=%" PRId64, call->count);
}

static lf_status copy(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const copying *call = self->options;
    lf_tensor count = tensors[LENGTHS];
    size_t start = bytes_of(count.type, (size_t)self->layouts[LENGTHS].start);
    count =
        (lf_tensor){(char *)count.data + count.byte_offset - start, count.device, 0, count.type};
    lf_copy_options options = {sizeof options, call->count < 0 ? nullptr : &count};
    return lf_copy_ranges(context, &tensors[INPUT], &tensors[FROM], &tensors[LENGTHS], &tensors[TO],
                          &tensors[OUTPUT], &options);
}

/* A byte a range. */
static size_t scratch(const test_case *self) { return (size_t)item_count(&self->layouts[LENGTHS]); }

const family copy_cases = {
    .name = "copy",
    .operations = {"ranges"},
    .types = all_types,
    .type_count = ORDINARY_TYPE_COUNT,
    .share = 1,
    .huge_divisor = 8,
    .shapes = {{{3000}, .choice = 100}, {{40000}, .choice = 2}}, /* the most offsets */
    .option_bytes = sizeof(copying),
    .draw = draw,
    .print_options = print_options,
    .call = copy,
    .scratch = scratch,
};
