/* Loads, stores and exchanges. */
#include "harness.h"

static void choose_offset(tile self) {
    self.task->given = one_in(self.random, 2) ? 0 : draw(self, 1, 4);
}

static void model_move(tile self) {
    for (uint32_t i = 0; i < self.length; i++) {
        uint32_t position = position_of(self, FROM(self.form), i);
        if (position < self.real && self.form & STORES)
            put_item(self, OTHERS, self.task->given + position, old_item(self, ITEMS, i));
        else if (position < self.real)
            put_item(self, ITEMS, i, old_item(self, OTHERS, self.task->given + position));
    }
}

void loads_and_stores_touch_real_items_only(void **) {
    check_kernel((kit_check){"moves", "move", FORMS(MOVE_FORMS), false, choose_offset, model_move});
}

/* The count is how many items are likely to be kept. A dropped one's rank may be anything. */
static void choose_ranks(tile self) {
    int32_t *ranks = (int32_t *)words_in(self, NUMBERS);
    random_order(self.random, (int32_t)self.length, ranks);
    for (uint32_t i = 0; i < self.length; i++) {
        bool kept = !(self.form & (GUARDED | FLAGGED)) || draw(self, 1, self.length) <= self.real;
        self.areas[EXTRAS][i] = (uint8_t)(kept ? draw(self, 1, 255) : 0);
        if (self.form & GATHER)
            ranks[i] = (int32_t)draw(self, 0, self.length - 1);
        else if (!kept && self.form & GUARDED)
            ranks[i] = (int32_t)-random_magnitude(self.random, 1LL << 31);
        else if (!kept)
            ranks[i] = (int32_t)draw(self, -(int64_t)self.length, 2 * self.length);
    }
}

/* Types that differ are an integer, and another integer or an f32. */
static void convert(item_type from, const void *input, item_type to, void *output) {
    if (from.kind == to.kind && from.size == to.size) {
        memcpy(output, input, to.size);
        return;
    }
    uint64_t bits = 0, sign = from.kind == 'i' ? 1ULL << (8 * from.size - 1) : 0;
    memcpy(&bits, input, from.size);
    bits = (bits ^ sign) - sign;
    float rounded = sign ? (float)(int64_t)bits : (float)bits;
    memcpy(output, to.kind == 'f' ? (void *)&rounded : &bits, to.size);
}

static void model_exchange(tile self) {
    const uint32_t *ranks = words_in(self, NUMBERS);
    const uint8_t *staged[self.length];
    memset(staged, 0, sizeof staged);
    for (uint32_t i = 0; i < self.length; i++)
        if (self.areas[EXTRAS][i])
            staged[self.form & SCATTER ? ranks[i] : position_of(self, FROM(self.form), i)] =
                old_item(self, ITEMS, i);
    area output = self.form & APART ? OTHERS : ITEMS;
    item_type type = self.form & APART ? self.other : self.item;
    for (uint32_t i = 0; i < self.length; i++) {
        uint32_t position = self.form & GATHER ? ranks[i] : position_of(self, TO(self.form), i);
        if (staged[position])
            convert(self.item, staged[position], type, self.areas[output] + i * type.size);
        else
            accept_any(self, output, i, type.size);
    }
}

void exchanges_rearrange_in_place(void **) {
    check_kernel((kit_check){"moves", "exchange", FORMS(EXCHANGE_FORMS), false, choose_ranks,
                             model_exchange});
}

void exchanges_convert_into_another_array(void **) {
    check_kernel(
        (kit_check){"moves", "convert", FORMS(CONVERT_FORMS), false, choose_ranks, model_exchange});
}
