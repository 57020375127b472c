#include "kernels/cpu.h"

/* Each loop works on a copy of the job, which its stores cannot change. */
LF_INLINE void climb_all(sweeping job, flight low, flight high, uint32_t width, bool stochastic) {
    VECTOR_LOOP
    for (size_t pair = 0; pair < job.pairs; pair++)
        make_cast_results(&job, pair, low, high, width, stochastic);
}

/* Leaves one result in a flight, if the batch lies between two of its boundaries. */
LF_INLINE bool flatten(const sweeping *job, flight *self, uint32_t width, bool stochastic) {
    uint64_t first = climb(*self, width, job->first_pair, stochastic, 0);
    if (first != climb(*self, width, job->first_pair + job->pairs - 1, stochastic, UINT32_MAX))
        return false;
    *self = (flight){.last = first};
    return true;
}

LF_INLINE void climb_at_width(const sweeping *job, const flight both[2], uint32_t width) {
    flight low = both[job->swapped], high = both[!job->swapped];
    bool stochastic = job->task.rounding == LF_STOCHASTIC;
    if (flatten(job, &low, width, stochastic) && flatten(job, &high, width, stochastic))
        climb_all(*job, (flight){.last = low.last}, (flight){.last = high.last}, width, false);
    else if (stochastic)
        climb_all(*job, low, high, width, true);
    else
        climb_all(*job, low, high, width, false);
}

static void make_casts(const sweeping *job) {
    uint32_t number = flight_of(job->first_pair);
    if (number != flight_of(job->first_pair + job->pairs - 1)) {
        for (uint32_t pair = 0; pair < job->pairs; pair++)
            make_cast_pair(job, pair);
        return;
    }
    uint64_t *inputs = job->inputs[0], input = sweep_input(job, 0);
    uint64_t step = sweep_input(job, 1) - input;
    VECTOR_LOOP
    for (size_t pair = 0, count = job->pairs; pair < count; pair++, input += step)
        inputs[pair] = input;
    const flight *both = job->stairs->flights[number];
    switch (job->width) {
    case 1: climb_at_width(job, both, 1); break;
    case 2: climb_at_width(job, both, 2); break;
    case 4: climb_at_width(job, both, 4); break;
    default: climb_at_width(job, both, 8);
    }
}

typedef struct operands {
    half_format half;
    const uint16_t *a, *b;
    void *results;
    size_t count;
} operands;

LF_INLINE void expect_all(operands all, lf_function function) {
#pragma clang loop vectorize(assume_safety) interleave_count(2)
    for (size_t i = 0; i < all.count; i++)
        store_item(all.results, 2, i, binary_result(all.half, function, all.a[i], all.b[i]));
}

static void expect(const lf_check_task *task, const uint16_t *a, const uint16_t *b, void *results,
                   size_t count) {
    operands all = {half_format_of(task->from), a, b, results, count};
    lf_function function = task->function;
#define CASE(name)                                                                                 \
    case LF_FUNCTION_##name: expect_all(all, LF_FUNCTION_##name); break;
    switch (function) {
        EACH_BINARY_ARITHMETIC(CASE)
    default:
        uint32_t accepted = relations_of(function);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            store_item(results, 1, i, is_related(all.half, accepted, a[i], b[i]));
    }
}

LF_INLINE void swap_results(sweeping job, uint32_t width) {
    VECTOR_LOOP
    for (size_t pair = 0; pair < job.pairs; pair++) {
        uint32_t both = (uint32_t)load_item(job.expected, 2 * width, pair);
        store_pair(job.expected, width, pair, both >> 8 * width, both);
    }
}

static void make_operands(const sweeping *given) {
    sweeping job = *given;
    VECTOR_LOOP
    for (size_t pair = 0; pair < job.pairs; pair++) {
        store_item(job.inputs[0], 4, pair, sweep_operand(&job, pair, 0));
        store_item(job.inputs[1], 4, pair, sweep_operand(&job, pair, 1));
    }
    if (!job.swapped)
        expect(&job.task, job.inputs[0], job.inputs[1], job.expected, 2 * (size_t)job.pairs);
    else if (job.width == 1)
        swap_results(job, 1);
    else
        swap_results(job, 2);
}

static void make(const sweeping *job) { (job->task.function ? make_operands : make_casts)(job); }

static bool bytes_are_right(const judging *job) {
    const uint64_t *got = job->got, *expected = job->expected;
    uint64_t difference = 0;
    VECTOR_LOOP
    for (size_t i = 0; i < (size_t)job->count * job->format.stored_bits / 64; i++)
        difference |= got[i] ^ expected[i];
    return difference == 0;
}

LF_INLINE bool packed_are_right(const judging *job, uint32_t bits) {
    const uint32_t *expected = job->expected;
    const uint8_t *got = job->got;
    uint32_t difference = 0;
    for (size_t i = 0; i < job->count / 4; i++) {
        uint32_t found =
            bits == 4 ? (uint32_t)load_item(got, 2, i)
                      : got[3 * i] | (uint32_t)got[3 * i + 1] << 8 | (uint32_t)got[3 * i + 2] << 16;
        difference |= found ^ squeeze(expected[i], bits);
    }
    return difference == 0;
}

static bool all_right(const judging *job) {
    switch (job->format.stored_bits) {
    case 4: return packed_are_right(job, 4);
    case 6: return packed_are_right(job, 6);
    default: return bytes_are_right(job);
    }
}

const cpu_kernels FOR_ISA(cpu_kernels) = {make, expect, all_right, FOR_ISA(call_header),
                                          FOR_ISA(call_halves)};
