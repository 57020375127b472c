#include "cases/lines.h"

#include "base/fail.h"

void sort_operand(test_case *self, operand which, int32_t axis, bool descending) {
    layout keys = self->layouts[which];
    if (self->imagined || item_count(&keys) == 0)
        return;
    for (int32_t i = 0; i < keys.rank; i++)
        keys.shape[i] = keys.strides[i] == 0 ? 1 : keys.shape[i];
    lf_device cpu = {LF_DEVICE_CPU};
    lf_tensor tensor = {self->contents[which],
                        cpu,
                        keys.rank,
                        keys.type,
                        keys.shape,
                        keys.strides,
                        bytes_of(keys.type, (size_t)keys.start)};
    lf_context *context;
    check(lf_context_create(
        cpu,
        &(lf_context_options){sizeof(lf_context_options), .reference = item_count(&keys) < 1 << 16},
        &context));
    check(lf_sort(context, &tensor, &tensor,
                  &(lf_sort_options){sizeof(lf_sort_options), axis, descending}));
    lf_context_destroy(context);
}

key_pattern relate_keys(generator *random, test_case *self, operand first, operand second) {
    if (self->imagined)
        return KEYS_AS_DRAWN;
    key_pattern pattern = self->basic || one_in(random, 3)
                              ? KEYS_AS_DRAWN
                              : (key_pattern)random_between(random, KEYS_UNIFORM, KEY_PATTERNS - 1);
    int64_t firsts = self->layouts[first].capacity, seconds = self->layouts[second].capacity;
    int64_t rarity = random_magnitude(random, 64);
    arrange_keys(random, pattern, self->rarity, self->type, self->contents[first], firsts);
    arrange_keys(random, pattern, self->rarity, self->type, self->contents[second], seconds);
    for (int64_t i = 0; i < seconds && firsts > 0; i++)
        if (one_in(random, rarity))
            set_item(
                self->type, self->contents[second], i,
                item_at(self->type, self->contents[first], random_between(random, 0, firsts - 1)));
    return pattern;
}

void draw_value_line(generator *random, neatness neat, lf_type type, int64_t length, int64_t width,
                     test_case *self, operand which) {
    layout *values = &self->layouts[which];
    *values = (layout){type, 1, {length}};
    draw_strides(random, which >= OUTPUT, self->name.size == HUGE_SIZE ? DENSE : neat, values);
    if (width > 0) {
        int64_t shift = neat == ALIGNED || one_in(random, 2) ? 0 : random_between(random, 1, 3);
        values->rank = 2;
        values->shape[1] = width;
        values->strides[0] *= width;
        values->strides[1] = 1;
        values->start = values->start * width + shift;
        values->capacity = values->capacity * width + shift;
    }
    fill_operand(random, DATA_ANY_BITS, 1, self, which);
}

void draw_two_counts(generator *random, const int64_t limits[2], test_case *self, operand which,
                     int64_t counts[2]) {
    layout *tensor = &self->layouts[which];
    *tensor = (layout){draw_index_type(random), 1, {2}};
    self->names[which] = "counts";
    draw_strides(random, false, DENSE, tensor);
    void *contents = allocate_operand(self, which);
    for (int i = 0; i < 2; i++) {
        int64_t some = random_between(random, 0, limits[i]);
        const int64_t choices[] = {0, limits[i], some, some, some};
        counts[i] = PICK(random, choices);
        if (contents)
            set_item(tensor->type, contents, tensor->start + i, (uint64_t)counts[i]);
    }
}

lf_tensor count_tensor(const lf_tensor *both, int which) {
    lf_tensor one = *both;
    one.rank = 0;
    one.byte_offset += (size_t)which * lf_type_size(both->type);
    return one;
}
