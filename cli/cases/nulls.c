#include "cases/nulls.h"

#include <inttypes.h>

/* In stretches of up to `longest`, of which a `share` are set. A byte that is set is any but 0. */
static void fill_flags(generator *random, bool bits, int64_t count, uint8_t *flags) {
    static const double shares[] = {0, 0.002, 0.1, 0.5, 0.5, 0.9, 0.9, 0.998, 1};
    double share = PICK(random, shares);
    int64_t longest = one_in(random, 2) ? 1 : random_magnitude(random, 4096);
    for (int64_t i = 0; i < count;) {
        int64_t end = i + random_between(random, 1, longest);
        bool set = random_fraction(random) < share;
        for (; i < MIN(end, count); i++)
            flags[bits ? i / 8 : i] |= (uint8_t)(set << i % 8);
    }
}

void draw_nulls(generator *random, test_case *self, lf_mask *valid) {
    static const lf_type byte_types[] = {LF_BOOL, LF_U8, LF_I8};
    layout *tensor = &self->layouts[VALID];
    self->names[VALID] = "valid";
    valid->bits = one_in(random, 2);
    shape_like_input(self, VALID, PICK(random, byte_types));
    if (valid->bits) {
        valid->first_bit = one_in(random, 2) ? 0 : random_between(random, 1, 100);
        *tensor = (layout){LF_U8, 1, {(valid->first_bit + item_count(tensor) + 7) / 8}};
    }
    draw_strides(random, false, valid->bits || one_in(random, 2) ? DENSE : ANY_LAYOUT, tensor);
    uint8_t *flags = allocate_operand(self, VALID);
    if (flags)
        fill_flags(random, valid->bits, tensor->capacity * (valid->bits ? 8 : 1), flags);
}

void print_nulls(const test_case *self, const lf_mask *valid, FILE *line) {
    if (self->layouts[VALID].present && valid->bits)
        fprintf(line, " first_bit=%" PRId64, valid->first_bit);
}

lf_mask mask_of(const test_case *self, lf_mask valid, const lf_tensor *tensors) {
    valid.flags = self->layouts[VALID].present ? &tensors[VALID] : nullptr;
    return valid;
}

size_t reduction_scratch(const test_case *self) {
    size_t items = (size_t)item_count(&self->layouts[INPUT]);
    return items * lf_type_size(self->type) / 50 + (self->layouts[VALID].present ? items / 8 : 0);
}
