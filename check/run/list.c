/* Running subjects on listed inputs, whose right results the host works out. */
#include "inputs/list.h"

#include "error.h"
#include "oracle/function.h"
#include "oracle/place.h"
#include "run/trial.h"

#include <lanefold/formats/random.h>

#include <stdlib.h>
#include <string.h>

/* Indices start just under 2^32, so that both of their halves count. */
static const uint64_t FIRST_INDEX = (1ULL << 32) - 4001;

/* One in so many results of the integer oracle is compared with MPFR's. */
enum { CONFIRM_EVERY = 61 };

/* With pairs, the arrays hold the list twice: the second time with the lanes swapped. */
typedef struct listed {
    input_list list;
    size_t count;
    void *inputs[3], *expected;
    place *places; /* of a cast's inputs, which all of its roundings share */
} listed;

static size_t source_of(const listed *self, size_t index) {
    return index < self->list.count ? index : (index - self->list.count) ^ 1;
}

static void lay_out(const listed *self, const uint64_t *codes, void *items) {
    uint32_t bits = self->list.format.stored_bits;
    for (size_t i = 0; i < self->count; i++)
        store_item(items, width_of(bits), i, codes[source_of(self, i)]);
    for (size_t i = 0; bits < 8 && i < self->count / 4; i++) {
        uint32_t packed = squeeze((uint32_t)load_item(items, 4, i), bits);
        memcpy((char *)items + i * bits / 2, &packed, bits / 2);
    }
}

static lf_status prepare(const trial *subjects, listed *self) {
    const lf_check_task *task = &subjects->subjects->task;
    TRY(list_inputs(task, subjects->options, &self->list));
    self->count = self->list.count << has_pairs(subjects);
    for (int32_t i = 0; i < self->list.operands; i++) {
        if (!(self->inputs[i] = calloc(self->count, width_of(subjects->from.bits))))
            return NO_MEMORY();
        lay_out(self, self->list.codes[i], self->inputs[i]);
    }
    if (!(self->expected = calloc(self->count, width_of(subjects->to.bits))))
        return NO_MEMORY();
    if (task->function)
        return LF_OK;
    if (!(self->places = malloc(self->list.count * sizeof *self->places)))
        return NO_MEMORY();
    for (size_t i = 0; i < self->list.count; i++)
        self->places[i] = locate_code(&subjects->to, &subjects->from, self->list.codes[0][i]);
    return LF_OK;
}

static void expect_cast(const trial *subjects, const listed *self) {
    const lf_check_task *task = &subjects->subjects->task;
    for (size_t i = 0; i < self->count; i++) {
        size_t from = source_of(self, i);
        uint32_t random = task->rounding == LF_STOCHASTIC
                              ? lf_random(subjects->options->seed, FIRST_INDEX + i)
                              : 0;
        store_item(self->expected, width_of(subjects->to.bits), i,
                   cast_result(task, &subjects->to, &subjects->from, self->list.codes[0][from],
                               self->places[from], random));
    }
}

static lf_status expect_binary(const trial *subjects, const listed *self) {
    const uint16_t *a = self->inputs[0], *b = self->inputs[1];
    subjects->station->cpu->expect(&subjects->subjects->task, a, b, self->expected, self->count);
    for (size_t i = 0; i < self->list.count; i += CONFIRM_EVERY)
        TRY(confirm_binary(subjects, a[i], b[i],
                           load_item(self->expected, width_of(subjects->to.bits), i)));
    return LF_OK;
}

static void expect_function(const trial *subjects, const listed *self) {
    uint32_t width = width_of(subjects->to.bits);
    for (size_t i = 0; i < self->list.count; i++) {
        uint16_t inputs[3] = {};
        for (int32_t j = 0; j < self->list.operands; j++)
            inputs[j] = (uint16_t)self->list.codes[j][i];
        store_item(self->expected, width, i,
                   function_result(&subjects->from, subjects->subjects->task.function, inputs));
    }
    for (size_t i = self->list.count; i < self->count; i++)
        store_item(self->expected, width, i, load_item(self->expected, width, source_of(self, i)));
}

static lf_status send(const trial *subjects, void *to, const void *items, uint32_t bits,
                      stretch batch) {
    return copy(subjects->station->context, to, (const char *)items + batch.position * bits / 8,
                batch.count * bits / 8);
}

/* The subjects have one task. */
static lf_status run_task(const trial *subjects, const listed *self) {
    if (self->places)
        expect_cast(subjects, self);
    else if (self->list.operands == 2)
        TRY(expect_binary(subjects, self));
    else
        expect_function(subjects, self);

    const station *at = subjects->station;
    size_t round = self->list.count;
    for (size_t first = 0; first < round << has_pairs(subjects);) {
        stretch batch = {first, FIRST_INDEX + first, MIN(round - first % round, at->capacity),
                         first >= round};
        for (int32_t i = 0; i < self->list.operands; i++)
            TRY(send(subjects, at->inputs[i], self->inputs[i], subjects->from.stored_bits, batch));
        TRY(send(subjects, at->expected, self->expected, 8 * width_of(subjects->to.bits), batch));
        TRY(try_batch(subjects, batch));
        first += batch.count;
    }
    count_tried(subjects, round);
    return LF_OK;
}

lf_status run_list(const trial *subjects) {
    listed self = {};
    lf_status status = prepare(subjects, &self);
    for (size_t first = 0; first < subjects->count && status == LF_OK;) {
        trial part = same_task(subjects, first);
        status = run_task(&part, &self);
        first += part.count;
    }
    free_list(&self.list);
    for (int i = 0; i < 3; i++)
        free(self.inputs[i]);
    free(self.expected);
    free(self.places);
    return status;
}
