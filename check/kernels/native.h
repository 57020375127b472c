/* The device's own instructions, as subjects. */
#pragma once

#include "common.h"

#include <lanefold/kernel/vendor/instructions.h>

enum { MOST_INSTRUCTIONS = 192 };

typedef struct instruction_call {
    lf_check_batch batch;
    uint32_t number, calls;
    uint32_t input_width, output_width; /* of all lanes together */
} instruction_call;

/* `subject` is zeroed, and stays so if the device lacks the instruction. */
LF_INLINE void describe_instruction(uint32_t number, lf_check_subject *subject) {
    lf_instruction found = lf_instruction_at(number, false, 0, 0, 0);
    if (!found.name)
        return;
    subject->task = found.task;
    subject->lanes = found.lanes;
    LF_ROLLED
    for (size_t i = 0; i + 1 < sizeof subject->name && found.name[i]; i++)
        subject->name[i] = found.name[i];
}

LF_INLINE void call_instruction_at(const instruction_call *call, size_t index) {
    const lf_check_batch *batch = &call->batch;
    uint64_t a = load_item(batch->inputs[0], call->input_width, index), b = 0, c = 0;
    if (batch->task.function) {
        b = load_item(batch->inputs[1], call->input_width, index);
        c = load_item(batch->inputs[2], call->input_width, index);
    }
    store_item(batch->output, call->output_width, index,
               lf_instruction_at(call->number, true, a, b, c).result);
}
