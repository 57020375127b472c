/* The inputs of a cast from a type of 32 or 64 bits. */
#include "inputs/list.h"
#include "oracle/place.h"

enum { SAMPLES = 1 << 11, FULL_SAMPLES = 1 << 17 };

/* The last input that does not pass the value of `rank`, or the point halfway to the next. */
static uint64_t input_near(const format *from, const format *to, uint64_t rank, bool halfway) {
    REAL(real);
    number value = number_at(*to, rank);
    mpfr_set_ui(real, value.significand, MPFR_RNDZ);
    if (halfway) {
        REAL(half);
        mpfr_set_ui_2exp(half, 1, -1, MPFR_RNDZ);
        mpfr_add(real, real, half, MPFR_RNDZ);
    }
    mpfr_mul_2si(real, real, value.exponent, MPFR_RNDZ);
    return MIN(locate(from, real).rank, from->largest);
}

/* Adds the inputs at and on either side of a rank's two boundaries, from `*next` on. */
static void add_boundaries(input_list *list, const format *to, uint64_t rank, uint64_t *next) {
    for (int halfway = 0; halfway < 2; halfway++) {
        uint64_t middle = input_near(&list->format, to, rank, halfway);
        for (uint64_t code = middle - (middle > 0), i = 0; i < 3; i++, code++)
            if (code >= *next && code < UINT64_MAX) {
                add_inputs(list, code, 0, 0);
                *next = code + 1;
            }
    }
}

/* Floats have a binade for each exponent, and all types one for each leading bit below those. */
static uint64_t next_binade(const format *type, uint64_t rank) {
    uint64_t step = is_float(*type) ? MIN(rank, 1ULL << type->fraction_bits) : rank;
    return rank + step;
}

/* All of them, or for a target of over 16 bits, those at each end of each binade. */
static void add_all_boundaries(input_list *list, const format *to) {
    uint64_t next = 0;
    if (to->bits <= 16) {
        for (uint64_t rank = 0; rank <= to->largest + 2; rank++)
            add_boundaries(list, to, rank, &next);
        return;
    }
    for (uint64_t start = 1; start - 1 <= to->largest; start = next_binade(to, start)) {
        for (uint64_t rank = start - MIN(start, 2); rank != start + 2; rank++)
            add_boundaries(list, to, rank, &next);
        if (start == 0) /* past the last of u64 */
            break;
    }
}

/* The ends of the input's binades, infinity, and a NaN for each bit of its payload. */
static void add_edges(input_list *list) {
    const format *from = &list->format;
    for (uint64_t start = 1; start && start - 1 <= from->largest; start = next_binade(from, start))
        for (uint64_t code = start - 1; code <= start + 1; code++)
            add_inputs(list, code, 0, 0);
    for (uint32_t bit = 0; bit < from->fraction_bits; bit++)
        add_inputs(list, from->largest + 1 + (1ULL << bit), 0, 0);
    add_inputs(list, UINT64_MAX, 0, 0);
}

/* Any bits, an input in the target's range, a boundary, and one that is off by a single bit. The
 * last shows a rounding that is done twice, or that looks at too few bits. */
static void add_samples(input_list *list, const format *to, size_t count) {
    const format *from = &list->format;
    for (size_t i = 0; i < count; i += 4) {
        uint64_t rank =
            draw_below(list, to->largest) >> (is_float(*to) ? 0 : draw(list) % to->bits);
        if (!is_float(*from) && is_float(*to))
            rank = locate_code(to, from, draw(list) >> draw(list) % 64).rank;
        rank = MIN(rank, to->largest);
        uint64_t low = input_near(from, to, rank, false), middle = input_near(from, to, rank, true);
        uint64_t boundary = draw(list) >> 63 ? low : middle;
        uint32_t places = 64 - (uint32_t)__builtin_clzll((middle - low) | 1);
        uint64_t bit = 1ULL << draw_below(list, places);
        add_inputs(list, draw(list), 0, 0);
        add_inputs(list, low + draw_below(list, 2 * (middle - low) + 1), 0, 0);
        add_inputs(list, boundary, 0, 0);
        add_inputs(list, draw(list) >> 63 ? boundary + bit : boundary - bit, 0, 0);
    }
}

void list_cast_inputs(input_list *list, const format *to, bool full) {
    if (is_float(list->format) || is_float(*to))
        add_all_boundaries(list, to);
    add_edges(list);
    add_samples(list, to, full ? FULL_SAMPLES : SAMPLES);
}
