#include "kernels/cpu.h"

#include <string.h>

LF_INLINE void climb_all(const sweeping job, const flight both[2], uint32_t width,
                         bool stochastic) {
    flight low = both[job.swapped], high = both[!job.swapped];
    VECTOR_LOOP
    for (uint32_t pair = 0; pair < job.pairs; pair++)
        make_cast_results(&job, pair, low, high, width, stochastic);
}

LF_INLINE void climb_at_width(const sweeping *job, const flight both[2], uint32_t width) {
    if (both[0].steps == 0 && both[1].steps == 0)
        climb_all(*job, (flight[]){{.last = both[0].last}, {.last = both[1].last}}, width, false);
    else if (job->task.rounding == LF_STOCHASTIC)
        climb_all(*job, both, width, true);
    else
        climb_all(*job, both, width, false);
}

static void make_casts(const sweeping job) {
    uint32_t number = flight_of(job.first_pair);
    if (number != flight_of(job.first_pair + job.pairs - 1)) {
        for (uint32_t pair = 0; pair < job.pairs; pair++)
            make_cast_pair(&job, pair);
        return;
    }
    VECTOR_LOOP
    for (uint32_t pair = 0; pair < job.pairs; pair++)
        make_cast_inputs(&job, pair);
    const flight *both = job.stairs->flights[number];
    switch (job.width) {
    case 1: climb_at_width(&job, both, 1); break;
    case 2: climb_at_width(&job, both, 2); break;
    case 4: climb_at_width(&job, both, 4); break;
    default: climb_at_width(&job, both, 8);
    }
}

typedef struct operands {
    half_format half;
    const uint16_t *a, *b;
    void *results;
    size_t count;
} operands;

LF_INLINE void expect_all(operands all, lf_function function) {
    VECTOR_LOOP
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

static void make_operands(const sweeping job) {
    VECTOR_LOOP
    for (uint32_t pair = 0; pair < job.pairs; pair++) {
        store_item(job.inputs[0], 4, pair, sweep_operand(&job, pair, 0));
        store_item(job.inputs[1], 4, pair, sweep_operand(&job, pair, 1));
    }
    expect(&job.task, job.inputs[0], job.inputs[1], job.expected, 2 * (size_t)job.pairs);
}

static void make(const sweeping *job) { (job->task.function ? make_operands : make_casts)(*job); }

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
    default: return memcmp(job->got, job->expected, job->count * job->format.stored_bits / 8) == 0;
    }
}

const cpu_kernels FOR_ISA(cpu_kernels) = {make, expect, all_right, FOR_ISA(call_header),
                                          FOR_ISA(call_halves)};
