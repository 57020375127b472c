/* The operands of a binary function's reduced run, and those of fma. */
#include "inputs/list.h"
#include "oracle/binary.h"

enum { SAMPLES = 1 << 17, FULL_SAMPLES = 1 << 22, EDGES = 14 };

static half_format half_of(const input_list *list) {
    return half_format_of(list->format.fraction_bits == 10 ? LF_F16 : LF_BF16);
}

/* Products with 1/2, 3/4 and 3/2 tie, and so do quotients by 2. Those with the neighbours of 1 come
 * as near to a tie as any can. */
static uint32_t edge(half_format f, uint32_t number) {
    uint32_t binade = 1U << f.fraction_bits;
    const uint32_t magnitudes[EDGES] = {
        0,
        1,
        binade - 1,
        binade,
        f.one - binade,
        f.one - binade / 2,
        f.one - 1,
        f.one,
        f.one + 1,
        f.one + binade / 2,
        f.one + binade,
        f.infinity - 1,
        f.infinity,
        f.infinity + 1,
    };
    return magnitudes[number];
}

static uint32_t random_sign(input_list *list) { return draw(list) >> 63 ? HALF_SIGN : 0; }

static uint32_t random_code(input_list *list) { return (uint32_t)(draw(list) >> 48); }

/* One whose exponent is within the reach of a sum with `code`. */
static uint32_t random_near(input_list *list, half_format f, uint32_t code) {
    uint32_t reach = (f.fraction_bits + 2) << f.fraction_bits;
    return (code - reach + (uint32_t)draw_below(list, 2 * reach)) & 0xFFFFU;
}

/* Half the distance from a magnitude to the next, as nearly as the format holds it. */
static uint32_t half_step(half_format f, uint32_t magnitude) {
    return nearest(f, (scaled){1, unpack(f, magnitude).scale - 1});
}

/* Every value meets each edge, its own neighbours, and what brings a sum or a difference to the
 * boundary above it, and to either side of that. */
static void list_binary(input_list *list, half_format f) {
    for (uint32_t a = 0; a <= HALF_MAGNITUDE; a++) {
        for (uint32_t i = 0; i < EDGES; i++) {
            uint32_t b = edge(f, i) | random_sign(list);
            add_inputs(list, a, b, 0);
            if (b << 17 == 0 || (b & HALF_MAGNITUDE) >= f.infinity - 1)
                add_inputs(list, b, a, 0);
        }
        for (uint32_t i = 0; i < 3; i++) {
            add_inputs(list, a, half_step(f, a) + i - 1, 0);
            add_inputs(list, a, (half_step(f, a) + i - 1) ^ HALF_SIGN, 0);
            add_inputs(list, a, (a + i - 1) ^ random_sign(list), 0);
        }
        add_inputs(list, a, random_code(list), 0);
        add_inputs(list, a, random_near(list, f, a) ^ random_sign(list), 0);
    }
}

/* Any operands; an addend that overlaps the product; one that cancels it; and a product with few
 * digits, which often ties, beside an addend that is far smaller. */
static void sample_fma(input_list *list, half_format f) {
    uint32_t a = random_code(list), b = random_near(list, f, f.one) ^ random_sign(list);
    uint32_t product = exact_mul(f, a, b);
    add_inputs(list, a, random_code(list), random_code(list));
    add_inputs(list, a, b, random_near(list, f, product) ^ random_sign(list));
    add_inputs(list, a, b, (product + draw_below(list, 5) - 2) ^ random_sign(list));
    uint32_t short_b = b >> (f.fraction_bits - 2) << (f.fraction_bits - 2);
    uint64_t small = draw_below(list, half_step(f, product & HALF_MAGNITUDE) + 2);
    add_inputs(list, a, short_b, small ^ random_sign(list));
}

static void list_fma(input_list *list, half_format f, size_t samples) {
    for (uint32_t i = 0; i < EDGES * EDGES * EDGES; i++)
        for (uint32_t signs = 0; signs < 4; signs++)
            add_inputs(list, edge(f, i % EDGES), edge(f, i / EDGES % EDGES) | (signs & 1) << 15,
                       edge(f, i / EDGES / EDGES) | signs >> 1 << 15);
    add_inputs(list, 0x520B, 0x00E9, 0x2FF6); /* in f16, wrong if it is rounded to f32 first */
    for (size_t i = 0; i < samples; i += 4)
        sample_fma(list, f);
}

void list_function_inputs(input_list *list, bool full) {
    if (list->operands == 2)
        list_binary(list, half_of(list));
    else
        list_fma(list, half_of(list), full ? FULL_SAMPLES : SAMPLES);
}
