#include "cases/draw.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int64_t draw_item_count(generator *random, const test_case *self) {
    size_class size = self->name.size;
    if (self->imagined)
        return random_magnitude(random, 1 << 28);
    if (size == HUGE_SIZE)
        return random_between(random, 100000000, 140000000) /
               MAX(self->name.family->huge_divisor, 1);
    if (size == LARGE)
        return random_between(random, 1 << 16, 1 << 17) << random_between(random, 0, 5);
    if (one_in(random, 3))
        return random_magnitude(random, 2048);
    return random_between(random, 1024, 2048)
           << random_between(random, 0, one_in(random, 8) ? 7 : 4);
}

void draw_input(generator *random, int32_t rank, test_case *self) {
    layout *input = &self->layouts[INPUT];
    input->type = self->type;
    if (self->basic) {
        input->rank = self->basic->lengths[1] ? 2 : 1;
        memcpy(input->shape, self->basic->lengths, sizeof self->basic->lengths);
    } else {
        draw_shape(random, draw_item_count(random, self), rank, input);
    }
    if (self->name.size == SMALL && input->rank > 0 && one_in(random, 50))
        input->shape[random_between(random, 0, input->rank - 1)] = 0;
}

void shape_like_input(test_case *self, operand which, lf_type type) {
    self->layouts[which] = self->layouts[INPUT];
    self->layouts[which].type = type;
}

void draw_rounding(generator *random, lf_rounding *rounding, uint64_t *seed,
                   uint64_t *first_index) {
    /* Indices soon cross 2^32, or wrap at 2^64. */
    static const uint64_t bases[] = {0, 1ULL << 32, 3ULL << 40};
    *rounding =
        one_in(random, 3) ? LF_NEAREST_EVEN : (lf_rounding)random_between(random, 0, LF_STOCHASTIC);
    *rounding = one_in(random, 8) ? LF_STOCHASTIC : *rounding;
    *seed = random_bits(random);
    uint64_t base = PICK(random, bases);
    *first_index = one_in(random, 2) ? 0 : base - (uint64_t)random_magnitude(random, 5000);
}

void print_rounding(FILE *line, lf_rounding rounding, uint64_t seed, uint64_t first_index) {
    fprintf(line, " rounding=%s", lf_rounding_name(rounding));
    if (rounding == LF_STOCHASTIC)
        fprintf(line, " seed=%" PRIu64 " first_index=%" PRIu64, seed, first_index);
}

void *allocate_operand(test_case *self, operand which) {
    if (!self->imagined)
        self->contents[which] = allocated(calloc(allocation_bytes(&self->layouts[which]) + 1, 1));
    return self->contents[which];
}

void fill_operand(generator *random, data_style style, int64_t rarity, test_case *self,
                  operand which) {
    const layout *tensor = &self->layouts[which];
    lf_type type = which == OUTPUT && self->in_place ? self->type : tensor->type;
    if (allocate_operand(self, which))
        fill_items(random, style, rarity, type, self->contents[which], tensor->capacity);
}

neatness draw_neatness(generator *random, const test_case *self) {
    static const neatness choices[] = {ALIGNED, ALIGNED, DENSE, ALIKE, ANY_LAYOUT, ANY_LAYOUT};
    return self->basic ? self->basic->neatness : PICK(random, choices);
}

void draw_contents(generator *random, contents_wanted wanted, test_case *self) {
    bool plain = self->basic || self->name.size == HUGE_SIZE;
    bool usual = plain || one_in(random, 2);
    self->style = usual ? wanted.telling : (data_style)random_between(random, 0, DATA_STYLES - 1);
    self->rarity = random_magnitude(random, item_count(&self->layouts[INPUT]) + 1);
    if (self->style == DATA_EDGES)
        self->rarity = MIN(self->rarity, random_magnitude(random, 256));
    neatness neat = plain && wanted.neatness != ALIGNED ? DENSE : wanted.neatness;
    generator common = {neat == ALIKE ? random_bits(random) : 0};
    for (operand i = INPUT; i < OPERANDS; i++) {
        layout *tensor = &self->layouts[i];
        if (!tensor->type || tensor->present || (i == self->overwritten && self->in_place))
            continue;
        generator again = common;
        draw_strides(neat == ALIKE ? &again : random, i >= OUTPUT, neat, tensor);
        if (i < OUTPUT || self->in_place)
            fill_operand(random, self->style, self->rarity, self, i);
        else
            fill_operand(random, wanted.reads_outputs ? DATA_SPECIAL : DATA_ANY_BITS, 16, self, i);
    }
}

void plant_peak(generator *random, test_case *self) {
    const layout *input = &self->layouts[INPUT];
    if (self->imagined || item_count(input) == 0)
        return;
    int64_t at = input->start;
    for (int32_t axis = 0; axis < input->rank; axis++) {
        int64_t last = input->shape[axis] - 1;
        const int64_t places[] = {0, last, last, random_between(random, 0, last)};
        at += PICK(random, places) * input->strides[axis];
    }
    set_item(input->type, self->contents[INPUT], at, item_from(input->type, -1000));
}
