/* The device's own instructions. A GPU lists them itself, since they depend on the code it runs. */
#include "error.h"
#include "kernels/gpu.h"
#include "run/station.h"

#include <stdlib.h>

/* What a subject's `user` points to. They follow the subjects, in the same allocation. */
typedef struct instruction {
    uint32_t number, lanes;
} instruction;

static lf_status run_instruction(lf_context *context, const lf_check_batch *batch, void *user) {
    const instruction *self = user;
    instruction_call call = {*batch, self->number, (uint32_t)batch->count / self->lanes,
                             (uint32_t)lf_type_size(batch->task.from) * self->lanes,
                             (uint32_t)lf_type_size(batch->task.to) * self->lanes};
    if (batch->device.kind != LF_DEVICE_CPU)
        return launch(context, batch->device, "call_instruction", call.calls, &call, sizeof call);
    for (size_t i = 0; i < call.calls; i++)
        call_instruction_at(&call, i);
    return LF_OK;
}

static lf_status ask_gpu(lf_context *context, lf_device device, void *memory,
                         lf_check_subject *found) {
    size_t bytes = MOST_INSTRUCTIONS * sizeof *found;
    instruction_listing job = {memory};
    TRY(copy(context, memory, found, bytes));
    TRY(launch(context, device, "list_instructions", MOST_INSTRUCTIONS, &job, sizeof job));
    return copy(context, found, memory, bytes);
}

/* `found` is zeroed. */
static lf_status describe_all(lf_device device, lf_check_subject *found) {
    if (device.kind == LF_DEVICE_CPU) {
        for (uint32_t number = 0; number < MOST_INSTRUCTIONS; number++)
            describe_instruction(number, &found[number]);
        return LF_OK;
    }
    lf_context *context;
    void *memory = nullptr;
    TRY(relayed(lf_context_create(device, nullptr, &context)));
    lf_status status = relayed(lf_allocate(context, MOST_INSTRUCTIONS * sizeof *found, &memory));
    if (status == LF_OK)
        status = ask_gpu(context, device, memory, found);
    lf_free(context, memory);
    lf_context_destroy(context);
    return status;
}

static size_t keep_present(lf_check_subject *found) {
    instruction *instructions = (instruction *)(found + MOST_INSTRUCTIONS);
    size_t count = 0;
    for (uint32_t number = 0; number < MOST_INSTRUCTIONS; number++) {
        lf_check_subject each = found[number];
        instructions[number] = (instruction){number, (uint32_t)each.lanes};
        each.size = sizeof each;
        each.concurrent = true;
        each.run = run_instruction;
        each.user = &instructions[number];
        if (each.name[0])
            found[count++] = each;
    }
    return count;
}

lf_status lf_check_list_native(lf_device device, lf_check_subject **subjects, size_t *count) {
    if (!subjects || !count)
        return failure(LF_ERROR_ARGUMENT, "%s is null", subjects ? "count" : "subjects");
    lf_check_subject *found = calloc(MOST_INSTRUCTIONS, sizeof *found + sizeof(instruction));
    if (!found)
        return NO_MEMORY();
    lf_status status = describe_all(device, found);
    if (status != LF_OK) {
        free(found);
        return status;
    }
    *count = keep_present(found);
    *subjects = found;
    return LF_OK;
}
