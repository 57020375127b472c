#include "cases/place.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

void release_placement(placement *placed) {
    for (operand i = INPUT; placed->context && i < OPERANDS; i++)
        lf_free(placed->context, placed->memory[i]);
    *placed = (placement){};
}

lf_status place_case(const test_case *self, lf_context *context, lf_device device,
                     placement *placed) {
    if (placed->device.kind == device.kind)
        return LF_OK;
    release_placement(placed);
    *placed = (placement){context, device};
    lf_status status = LF_OK;
    for (operand i = INPUT; i < OPERANDS && status == LF_OK; i++) {
        size_t bytes = allocation_bytes(&self->layouts[i]);
        if (self->layouts[i].present)
            status = lf_allocate(context, bytes, &placed->memory[i]);
        if (i < OUTPUT && status == LF_OK)
            status = lf_copy(context, placed->memory[i], self->contents[i], bytes);
    }
    return status == LF_OK ? lf_synchronize(context) : status;
}

placement place_nowhere(lf_device device) {
    placement placed = {.device = device};
    for (operand i = INPUT; i < OPERANDS; i++)
        placed.memory[i] = (void *)((uintptr_t)(i + 1) << 44);
    return placed;
}

static lf_tensor tensor_of(const layout *self, lf_device device, char *memory) {
    size_t start = bytes_of(self->type, (size_t)self->start);
    return (lf_tensor){
        .data = self->uses_byte_offset || !memory ? memory : memory + start,
        .device = device,
        .rank = self->rank,
        .type = self->type,
        .shape = self->shape,
        .strides = self->null_strides ? nullptr : self->strides,
        .byte_offset = self->uses_byte_offset ? start : 0,
    };
}

lf_status copy_outputs(const test_case *self, lf_context *context, void *const *to,
                       void *const *from) {
    lf_status status = LF_OK;
    for (operand i = OUTPUT; i < OPERANDS && status == LF_OK; i++)
        status = lf_copy(context, to[i], from[i], allocation_bytes(&self->layouts[i]));
    return status;
}

lf_status call_case(const test_case *self, lf_context *context, const placement *placed) {
    lf_tensor tensors[OPERANDS];
    for (operand i = INPUT; i < OPERANDS; i++)
        tensors[i] = tensor_of(&self->layouts[i], placed->device, placed->memory[i]);
    if (self->in_place) {
        tensors[self->overwritten] = tensors[OUTPUT];
        tensors[self->overwritten].type = self->type;
    }
    return self->name.family->call(self, context, tensors);
}

lf_status run_case(const test_case *self, lf_context *context, const placement *placed,
                   void *const results[OPERANDS]) {
    lf_status status = copy_outputs(self, context, placed->memory, self->contents);
    if (status == LF_OK)
        status = call_case(self, context, placed);
    if (status == LF_OK)
        status = copy_outputs(self, context, results, placed->memory);
    return status == LF_OK ? lf_synchronize(context) : status;
}

/* Finds the index of the item that lies at `offset` from the start. False if none does. */
static bool find_index(const layout *self, int64_t offset, int64_t *index) {
    for (int64_t item = 0, count = item_count(self); item < count; item++) {
        int64_t rest = item, at = 0;
        for (int32_t axis = self->rank - 1; axis >= 0; rest /= self->shape[axis--]) {
            index[axis] = rest % self->shape[axis];
            at += index[axis] * self->strides[axis];
        }
        if (at == offset)
            return true;
    }
    return false;
}

static void print_item(FILE *line, const char *words, lf_type type, uint64_t bits) {
    fprintf(line, "%s %s (0x%" PRIx64 ")", words, item_to_text(type, bits).text, bits);
}

static void explain(const test_case *self, operand which, const void *expected, const void *actual,
                    FILE *line) {
    const layout *output = &self->layouts[which];
    lf_type type = output->type;
    int64_t first = 0, count = 0, index[LF_MAX_RANK];
    for (int64_t item = 0; item < output->capacity; item++)
        if (item_at(type, expected, item) != item_at(type, actual, item) && count++ == 0)
            first = item;
    if (find_index(output, first - output->start, index)) {
        fputs(self->names[which], line);
        print_lengths(line, "[]", output->rank, index);
    } else {
        fprintf(line, "the sentinel at %s%+" PRId64, self->names[which], first - output->start);
    }
    print_item(line, " is", type, item_at(type, actual, first));
    print_item(line, " and should be", type, item_at(type, expected, first));
    if (item_at(type, actual, first) == item_at(type, self->contents[which], first))
        fputs(", as if it was not written", line);
    fprintf(line, "; wrong items: %" PRId64, count);
}

bool results_differ(const test_case *self, void *const expected[OPERANDS],
                    void *const actual[OPERANDS], case_text *problem) {
    for (operand i = OUTPUT; i < OPERANDS; i++) {
        size_t bytes = allocation_bytes(&self->layouts[i]);
        if (bytes == 0 || memcmp(expected[i], actual[i], bytes) == 0)
            continue;
        FILE *line = allocated(fmemopen(problem->text, sizeof problem->text, "w"));
        explain(self, i, expected[i], actual[i], line);
        fclose(line);
        return true;
    }
    return false;
}
