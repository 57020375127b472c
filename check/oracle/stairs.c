#include "oracle/stairs.h"

#include "oracle/place.h"

typedef struct builder {
    const lf_check_task *task;
    format from, to;
    bool negative;
} builder;

static place place_of(const builder *self, uint32_t magnitude) {
    return locate_code(&self->to, &self->from, magnitude | (uint32_t)self->negative << 31);
}

static uint64_t result_at(const builder *self, place at, uint32_t random) {
    return code_at(&self->to, at, self->task->rounding, self->task->saturate, random);
}

static uint64_t result_of_rank(const builder *self, uint64_t rank) {
    return result_at(self, (place){rank, .negative = self->negative}, 0);
}

/* The first magnitude from `low` up to `end` that rounds past `rank`, or else `end`. */
static uint32_t find_boundary(const builder *self, uint32_t low, uint32_t end, uint64_t rank) {
    while (low < end) {
        uint32_t middle = low + (end - low) / 2;
        if (round_place(place_of(self, middle), self->task->rounding, 0) > rank)
            end = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The magnitudes from `low` up to `end` are a binade, or have one result. */
static flight build_flight(const builder *self, uint32_t low, uint32_t end) {
    place start = place_of(self, low);
    uint64_t first = result_at(self, start, 0);
    if (first == result_at(self, place_of(self, end - 1), UINT32_MAX))
        return (flight){.last = first};

    number input = decode(self->from, low);
    int32_t binade = input.exponent + 63 - __builtin_clzll(input.significand);
    int32_t shift = spacing_of(&self->to, binade) - input.exponent;
    uint64_t stride = 1ULL << MAX(-shift, 0), top = top_rank(&self->to, self->negative);
    flight made = {
        .first = result_of_rank(self, start.rank),
        .last = result_of_rank(self, UINT64_MAX),
        .steps = (uint32_t)MIN((top - start.rank) / stride, INT32_MAX) + 1,
        /* A binade under the least result is a part of the step that starts at zero. */
        .origin = start.inexact ? low - (uint32_t)input.significand : low,
        .shift = (uint32_t)MIN(MAX(shift, 0), RANDOM_BITS),
        .widen = (uint32_t)MIN(MAX(RANDOM_BITS - shift, 0), RANDOM_BITS),
        .narrow = (uint32_t)MIN(MAX(shift - RANDOM_BITS, 0), RANDOM_BITS),
    };
    made.rise = result_of_rank(self, start.rank + stride) - made.first;
    for (uint32_t step = 0; step < 2; step++) {
        uint32_t foot = made.origin + (step << made.shift), next = foot + (1U << made.shift);
        made.boundaries[step] =
            find_boundary(self, MAX(foot, low), MIN(next, end), start.rank + step * stride) - foot;
    }
    return made;
}

static uint32_t first_magnitude(uint32_t number) {
    if (number < 24)
        return 1U << number >> 1;
    return number == FLIGHTS - 1 ? 0x7F800001U : (number - 23 - (number == FLIGHTS)) << 23;
}

void build_stairs(const lf_check_task *task, uint32_t first, uint32_t last, stairs *table) {
    builder self = {task, format_of(LF_F32), format_of(task->to)};
    for (uint32_t i = flight_of(first); i <= flight_of(last); i++)
        for (int sign = 0; sign < 2; sign++) {
            self.negative = sign;
            table->flights[i][sign] =
                build_flight(&self, first_magnitude(i), first_magnitude(i + 1));
        }
}
