/* Merge sorts, radix sorts, ranks and histograms. */
#include "harness.h"

#include <lanefold/formats/basic.h>

/* Sorts the tile's real positions by `key`, which takes the number of an item in its area. Fills
 * `sources` with the number of the item that each position gets. */
static void sort_positions(tile self, uint64_t (*key)(tile, uint32_t), uint32_t *sources) {
    uint32_t items[self.length];
    uint64_t keys[self.length];
    for (uint32_t i = 0; i < self.length; i++) {
        uint32_t position = position_of(self, FROM(self.form), i);
        items[position] = i;
        keys[position] = position < self.real ? key(self, i) : UINT64_MAX;
    }
    order_by(keys, self.length, sources);
    for (uint32_t position = 0; position < self.length; position++)
        sources[position] = items[sources[position]];
}

static void model_sort(tile self, uint64_t (*key)(tile, uint32_t)) {
    uint32_t sources[self.length], size = self.other.size;
    sort_positions(self, key, sources);
    for (uint32_t i = 0; i < self.length; i++) {
        uint32_t source = sources[position_of(self, TO(self.form), i)];
        put_item(self, ITEMS, i, old_item(self, ITEMS, source));
        if (self.form & PAIRS)
            memcpy(self.areas[OTHERS] + i * size, self.before[OTHERS] + source * size, size);
    }
}

static void draw_merge_keys(tile self) {
    static const uint32_t masks[] = {0, 1, 0x3F, 0x300, 0xFFFF, 0xFFFF};
    mark_real(self, ITEMS, self.real);
    self.task->given = self.form & PAIRS ? PICK(self.random, masks) : 0xFFFF;
}

static uint64_t merge_key(tile self, uint32_t index) {
    return key_of(old_item(self, ITEMS, index), self.item.size) & self.task->given;
}

static void model_merge_sort(tile self) { model_sort(self, merge_key); }

void merge_sorts_are_stable(void **) {
    check_kernel((kit_check){"merge", "merge_sort", FORMS(MERGE_FORMS), false, draw_merge_keys,
                             model_merge_sort});
}

static char key_kind(tile self) {
    return self.task->type ? "iuf?b"[self.task->type & 7] : self.item.kind;
}

static void draw_options(tile self) {
    uint32_t width = 8 * self.item.size, codes = width == 16 ? 4 : width > 16 ? 3 : 2;
    self.task->descending = one_in(self.random, 2);
    if (one_in(self.random, 3))
        self.task->type = 1 << 16 | width << 8 | (uint32_t)"\0\1\2\4"[draw(self, 0, codes - 1)];
    if (strchr("iu", key_kind(self)) && one_in(self.random, 2)) {
        self.task->end_bit = draw(self, 0, width);
        self.task->begin_bit = draw(self, 0, self.task->end_bit ? self.task->end_bit : width);
    }
}

/* Of either sign: any bits, zeros and the smallest numbers, the largest integers, and the floats
 * around infinity, which the NaNs follow. */
static void draw_radix_keys(tile self) {
    if (self.form & OPTIONS)
        draw_options(self);
    uint32_t size = self.item.size, fraction = size == 8 ? 52 : size == 4 ? 23 : 10;
    fraction = key_kind(self) == 'b' || size == 1 ? 7 : fraction;
    uint64_t sign = 1ULL << (8 * size - 1), infinity = (sign - 1) >> fraction << fraction;
    for (uint32_t i = 0; i < self.length; i++) {
        const uint64_t keys[] = {random_bits(self.random), random_bits(self.random),
                                 draw(self, 0, 2), sign - draw(self, 1, 2),
                                 infinity - 1 + draw(self, 0, 3)};
        uint64_t key = PICK(self.random, keys) ^ (one_in(self.random, 2) ? sign : 0);
        put_item(self, ITEMS, i, &key);
    }
}

/* By the number that the key stands for. */
static uint64_t float_order(char kind, uint32_t size, uint64_t bits) {
    double number = size == 8     ? lf_f64_from_bits(bits)
                    : size == 4   ? lf_f32_from_bits((uint32_t)bits)
                    : kind == 'f' ? lf_f16_to_f32((uint16_t)bits)
                                  : lf_bf16_to_f32((uint16_t)bits);
    uint64_t distance = lf_f64_bits(fabs(number));
    return isnan(number) ? UINT64_MAX : (1ULL << 63) + (number < 0 ? -distance : distance);
}

static uint64_t radix_key(tile self, uint32_t index) {
    uint32_t width = 8 * self.item.size, end = self.task->end_bit ? self.task->end_bit : width;
    uint64_t order = 0;
    memcpy(&order, old_item(self, ITEMS, index), self.item.size);
    if (strchr("iu", key_kind(self))) {
        order ^= key_kind(self) == 'i' ? 1ULL << (width - 1) : 0;
        order = self.task->begin_bit < end
                    ? order << (64 - end) >> (64 - end + self.task->begin_bit)
                    : 0;
    } else {
        order = float_order(key_kind(self), self.item.size, order);
    }
    return self.task->descending ? ~order : order;
}

static void model_radix_sort(tile self) { model_sort(self, radix_key); }

void radix_sorts_are_stable(void **) {
    check_kernel((kit_check){"radix", "radix_sort", FORMS(RADIX_FORMS), false, draw_radix_keys,
                             model_radix_sort});
}

static uint32_t digit_values(tile self) {
    return 1U << (FROM(self.form) ? self.bits : COLUMN_BITS(self.bits));
}

/* Digits past the count stay random words. */
static void draw_digits(tile self) {
    uint32_t most = digit_values(self) - 1;
    const uint32_t ranges[][2] = {{0, most}, {0, most}, {0, 0}, {most, most}, {most / 2, most}};
    const uint32_t *range = PICK(self.random, ranges);
    for (uint32_t i = 0; i < self.length; i++)
        if (position_of(self, FROM(self.form), i) < self.real)
            words_in(self, NUMBERS)[i] = draw(self, range[0], range[1]);
}

static uint64_t digit_key(tile self, uint32_t index) { return words_in(self, NUMBERS)[index]; }

static void model_rank(tile self) {
    uint32_t sources[self.length];
    sort_positions(self, digit_key, sources);
    for (uint32_t position = 0; position < self.length; position++)
        words_in(self, OTHERS)[sources[position]] = position;
    for (uint32_t digit = 0, below = 0; self.form & STARTS && digit < digit_values(self); digit++) {
        while (below < self.real && digit_key(self, sources[below]) < digit)
            below++;
        words_in(self, EXTRAS)[digit] = below;
    }
}

void ranks_order_by_one_digit(void **) {
    check_kernel(
        (kit_check){"radix", "radix_rank", FORMS(RANK_FORMS), false, draw_digits, model_rank});
}

static void draw_bins(tile self) {
    self.task->given = (uint32_t)random_magnitude(self.random, MOST_BINS);
    for (uint32_t i = 0; i < self.real; i++) {
        self.areas[ITEMS][i] = (uint8_t)draw(self, 0, self.task->given - 1);
        words_in(self, NUMBERS)[i] = draw(self, 0, self.task->given - 1);
    }
}

static void model_histogram(tile self) {
    uint32_t *counters = memset(words_in(self, EXTRAS), 0, self.task->given * sizeof *counters);
    for (uint32_t i = 0; i < self.real; i++) {
        counters[self.areas[ITEMS][i]]++;
        counters[words_in(self, NUMBERS)[i]] += (self.form & ADDS) != 0;
    }
}

void histograms_count_real_items(void **) {
    check_kernel((kit_check){"radix", "histogram", FORMS(HISTOGRAM_FORMS), false, draw_bins,
                             model_histogram});
}
