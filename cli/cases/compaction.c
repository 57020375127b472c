#include "cases/compaction.h"

void draw_line(generator *random, bool counted, test_case *self, bounds *drawn) {
    draw_input(random, counted || self->name.size == HUGE_SIZE ? 1 : -1, self);
    if (!counted)
        return;
    int64_t items = self->layouts[INPUT].shape[0], tile = 1024 << random_between(random, 0, 3);
    int64_t some = random_between(random, 0, items);
    const int64_t counts[] = {0, items, some, some, some / tile * tile};
    *drawn = (bounds){BY_COUNT, .count = PICK(random, counts)};
    layout *tensor = &self->layouts[BOUNDS];
    *tensor = (layout){draw_index_type(random)};
    self->names[BOUNDS] = "count";
    draw_strides(random, false, DENSE, tensor);
    if (allocate_operand(self, BOUNDS))
        set_item(tensor->type, self->contents[BOUNDS], tensor->start, (uint64_t)drawn->count);
}

void draw_outlet(generator *random, neatness neat, lf_type type, int64_t items, int64_t width,
                 test_case *self, operand which) {
    layout *output = &self->layouts[which];
    *output = (layout){type, 1, {items + (one_in(random, 4) ? random_between(random, 1, 9) : 0)}};
    draw_strides(random, true, self->name.size == HUGE_SIZE ? DENSE : neat, output);
    if (width > 0) {
        int64_t shift = neat == ALIGNED || one_in(random, 2) ? 0 : random_between(random, 1, 3);
        output->rank = 2;
        output->shape[1] = width;
        output->strides[0] *= width;
        output->strides[1] = 1;
        output->start = output->start * width + shift;
        output->capacity = output->capacity * width + shift;
    }
    fill_operand(random, DATA_ANY_BITS, 1, self, which);
}

void make_runs(generator *random, int64_t length, test_case *self, operand which) {
    const layout *tensor = &self->layouts[which];
    void *items = self->contents[which];
    for (int64_t i = 1; items && i < tensor->capacity; i++)
        if (!one_in(random, length))
            set_item(tensor->type, items, i, item_at(tensor->type, items, i - 1));
}

int64_t draw_width(generator *random, const test_case *self) {
    static const int64_t widths[] = {1, 2, 2, 3, 4, 4, 8, 25};
    int64_t items = item_count(&self->layouts[INPUT]);
    if (self->name.size == HUGE_SIZE || self->layouts[INPUT].rank == LF_MAX_RANK ||
        !one_in(random, 3))
        return 0;
    if (items < 200 && one_in(random, 2))
        return random_magnitude(random, 3000);
    return items > 1 << 14 ? 2 : PICK(random, widths);
}

lf_type draw_index_type(generator *random) { return one_in(random, 2) ? LF_I32 : LF_I64; }

size_t input_bytes(const test_case *self) {
    size_t bytes = 0;
    for (operand i = INPUT; i < OUTPUT; i++)
        if (self->layouts[i].present)
            bytes += bytes_of(self->layouts[i].type, (size_t)item_count(&self->layouts[i]));
    return bytes;
}
