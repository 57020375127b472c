/* Seeded shapes, strides and segments, weighted toward the edges of tiles, warps and vectors. */
#include "base/memory.h"
#include "cases/draw.h"

#include <stdlib.h>

enum { SENTINELS = 256, MOST_MISALIGNMENT = 17, MOST_SPREAD = 4 };

/* Often a power of two or a neighbour of one, or a round multiple. At most `length` + 1. */
static int64_t snap(generator *random, int64_t length) {
    int64_t power = 1LL << (63 - __builtin_clzll((uint64_t)length));
    switch (random_between(random, 0, 5)) {
    case 0: return power;
    case 1: return MAX(power - 1, 1);
    case 2: return length > 2 ? power + 1 : length;
    case 3: return length >= 16 ? length / 16 * 16 : length;
    default: return length;
    }
}

void draw_shape(generator *random, int64_t items, int32_t rank, layout *self) {
    static const int32_t ranks[] = {1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5};
    if (rank < 0 && one_in(random, 8))
        rank = (int32_t)random_between(random, items > 1 << 16, LF_MAX_RANK);
    self->rank = rank < 0 ? PICK(random, ranks) : rank;
    int32_t order[LF_MAX_RANK];
    random_order(random, self->rank, order);
    for (int32_t i = 0; i < self->rank; i++) {
        int32_t rest = self->rank - 1 - i;
        int64_t length = items;
        if (rest > 4)
            length = random_between(random, 1, 3);
        else if (rest > 0 && one_in(random, 3))
            length = random_between(random, 1, 9);
        else if (rest > 0)
            length = random_magnitude(random, MAX(items >> 2 * rest, 2));
        length = self->shape[order[i]] = snap(random, MIN(length, items));
        items = MAX(items / length, 1);
    }
}

static int64_t round_up(int64_t value, int64_t unit) { return howmany(value, unit) * unit; }

/* The fewest items that fill whole bytes. */
static int64_t group_of(lf_type type) { return !is_packed(type) ? 1 : width_of(type) == 4 ? 2 : 4; }

/* It makes the same draws for every tensor of a rank, so that equal generators give like layouts.
 * A packed output that is restricted has no gaps, or none in runs that start on whole bytes. */
void draw_strides(generator *random, bool output, neatness neat, layout *self) {
    bool dense = neat < ALIKE || one_in(random, 2);
    bool permuted = !dense && one_in(random, 2), sliced = !dense && one_in(random, 2);
    bool flipped = !dense && one_in(random, 3), repeated = !dense && one_in(random, 4) && !output;
    bool in_runs = output && is_packed(self->type) && !self->unrestricted && (sliced || flipped);
    int32_t order[LF_MAX_RANK];
    random_order(random, self->rank, order);
    int64_t step = 1, items = 1, last = 0, group = group_of(self->type);
    self->start = one_in(random, 2) || neat == ALIGNED
                      ? 0
                      : random_between(random, 1, MOST_MISALIGNMENT) * group;
    self->start += output ? SENTINELS : 0;
    for (int32_t i = self->rank - 1; i >= 0; i--) {
        int32_t axis = permuted ? order[i] : i;
        int64_t length = MAX(self->shape[axis], 1), gap = random_between(random, 1, 8);
        bool same = one_in(random, 2), spaced = one_in(random, 2), doubled = one_in(random, 2);
        bool is_run = in_runs && items == 1, backward = one_in(random, 2) && flipped && !is_run;
        self->strides[axis] = 0;
        if (repeated && same)
            continue;
        if (sliced && spaced && !is_run && step <= MOST_SPREAD * items)
            step += doubled ? step : gap;
        step = in_runs && !is_run ? round_up(step, group) : step;
        self->strides[axis] = backward ? -step : step;
        *(backward ? &self->start : &last) += step * (length - 1);
        step *= length;
        items *= length;
    }
    self->start = round_up(self->start, group);
    self->capacity = self->start + last + (item_count(self) > 0) + (output ? SENTINELS : 0);
    self->capacity = output ? round_up(self->capacity, group) : self->capacity;
    self->present = true;
    self->null_strides = dense && one_in(random, 2);
    self->uses_byte_offset = one_in(random, 4);
}

typedef enum lengths { TINY, EMPTY_RUNS, AROUND, EQUAL, LONG, POWER_LAW, ONE_GIANT } lengths;

static int64_t draw_length(generator *random, lengths kind, int64_t typical, int64_t total) {
    switch (kind) {
    case TINY: return random_between(random, 0, 3);
    case EMPTY_RUNS: return one_in(random, 200) ? random_magnitude(random, 4096) : 0;
    case AROUND: return typical + random_between(random, -2, 2);
    case EQUAL: return typical;
    case LONG: return snap(random, random_between(random, 1, total));
    case POWER_LAW: return (int64_t)(1 / (random_fraction(random) + 1 / (double)total));
    default: return one_in(random, total / 8 + 2) ? total / 2 : random_between(random, 0, 8);
    }
}

int64_t *draw_offsets(generator *random, int64_t first, int64_t last, int64_t *count,
                      const char **distribution) {
    static const char *const names[] = {"tiny", "empty-runs", "near-equal", "equal",
                                        "long", "power-law",  "giant"};
    static const int64_t typicals[] = {8, 8, 32, 64, 100, 256, 256, 1024, 1024, 4096, 8192};
    lengths kind = (lengths)random_between(random, TINY, ONE_GIANT);
    int64_t typical = PICK(random, typicals), total = last - first + 1;
    int64_t trailing = one_in(random, 4) ? random_magnitude(random, 3000) : 0;
    int64_t capacity = total + 4096, used = 0;
    int64_t *offsets = allocated(malloc((size_t)(capacity + trailing) * sizeof *offsets));
    for (int64_t at = first; at < last && used < capacity - 1;
         at += draw_length(random, kind, typical, total))
        offsets[used++] = at;
    for (int64_t i = 0; i <= trailing; i++)
        offsets[used++] = last;
    *count = used;
    *distribution = names[kind];
    return offsets;
}
