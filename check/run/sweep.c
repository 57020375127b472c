/* Running subjects on all 2^32 inputs, which are made and judged on the device. */
#include "error.h"
#include "oracle/place.h"
#include "run/trial.h"

#include <inttypes.h>

enum { PART_PAIRS = (1U << 31) / SWEEP_PARTS, SAMPLES = 1 << 11 };

/* The pair for a sample of a part: the multiples of an odd number are spread evenly. */
static uint32_t sample_pair(uint32_t first_pair, uint32_t sample) {
    return first_pair + sample * 0x9E3779B9U % PART_PAIRS;
}

static lf_status confirm_stairs(const trial *self, const stairs *table, uint32_t magnitude,
                                uint32_t negative, uint32_t random) {
    const lf_check_task *task = &self->subjects->task;
    uint32_t code = magnitude | negative << 31;
    uint64_t result = climb(table->flights[flight_of(magnitude)][negative], width_of(self->to.bits),
                            magnitude, task->rounding == LF_STOCHASTIC, random);
    if (result == cast_result(task, &self->to, &self->from, code,
                              locate_code(&self->to, &self->from, code), random))
        return LF_OK;
    return failure(LF_ERROR_DATA,
                   "the checker is at fault: its table casts the f32 0x%08x to the %s 0x%" PRIx64
                   ", and MPFR does not",
                   code, lf_type_name(task->to), result);
}

static lf_status prepare_cast(const trial *self, uint32_t first_pair) {
    stairs table = {};
    build_stairs(&self->subjects->task, first_pair, first_pair + PART_PAIRS - 1, &table);
    for (uint32_t i = 0; i < SAMPLES; i++)
        TRY(confirm_stairs(self, &table, sample_pair(first_pair, i), i % 2, lf_random(0, i)));
    return copy(self->station->context, self->station->stairs, &table, sizeof table);
}

static lf_status prepare_binary(const trial *self, uint32_t first_pair) {
    const lf_check_task *task = &self->subjects->task;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint32_t pair = sample_pair(first_pair, i);
        uint16_t a = (uint16_t)(pair >> 16 | i % 4 / 2 << 15), b = (uint16_t)pair;
        TRY(confirm_binary(self, a, b,
                           binary_result(half_format_of(task->from), task->function, a, b)));
    }
    return LF_OK;
}

lf_status run_sweep(const trial *self, uint32_t part) {
    sweeping job = {self->subjects->task, .key = lf_random_key(self->options->seed),
                    .pairs = (uint32_t)self->station->capacity / 2,
                    .width = width_of(self->to.bits)};
    uint32_t first_pair = part * PART_PAIRS;
    TRY((job.task.function ? prepare_binary : prepare_cast)(self, first_pair));
    for (uint32_t done = 0; done < PART_PAIRS; done += job.pairs)
        for (job.swapped = 0; job.swapped <= has_pairs(self); job.swapped++) {
            job.first_pair = first_pair + done;
            uint64_t position = job.swapped * SWEEP_ITEMS + 2 * job.first_pair;
            TRY(make_sweep_batch(self->station, job));
            TRY(try_batch(self, (stretch){position, position, 2 * job.pairs, job.swapped}));
        }
    count_tried(self, 2 * PART_PAIRS);
    return LF_OK;
}
