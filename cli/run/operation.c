#include "run/operation.h"

#include "base/fail.h"

bool has_count(const operation *self) {
    for (int i = 0; i < self->result_count; i++)
        if (self->counted[i])
            return true;
    return false;
}

array filled_result(const operation *self, const operands *arrays, int index) {
    array result = arrays->results[index];
    if (self->counted[index])
        result.shape[0] = arrays->found;
    return result;
}

size_t operands_bytes(const operands *arrays) {
    size_t bytes = array_bytes(&arrays->input) + array_bytes(&arrays->offsets);
    for (int i = 0; i < MOST_OTHERS; i++)
        bytes += array_bytes(&arrays->others[i]);
    for (int i = 0; i < MOST_RESULTS; i++)
        bytes += array_bytes(&arrays->results[i]);
    return bytes;
}

void allocate_results(const operation *self, operands *arrays) {
    for (int i = 0; i < self->result_count; i++)
        array_allocate(&arrays->results[i]);
}

void free_results(operands *arrays) {
    for (int i = 0; i < MOST_RESULTS; i++)
        array_free(&arrays->results[i]);
}

static bool is_host(const processor *on) { return on->device.kind == LF_DEVICE_CPU; }

/* Does nothing once `*status` is a failure, but leaves `items` safe to free. */
static void move_to_device(const processor *on, bool with_items, array *items, lf_status *status) {
    const void *host = items->data;
    items->data = nullptr;
    if (*status == LF_OK && items->type)
        *status = lf_allocate(on->context, array_bytes(items), &items->data);
    if (*status == LF_OK && items->type && with_items)
        *status = lf_copy(on->context, items->data, host, array_bytes(items));
}

lf_status stage(const operation *self, const processor *on, const operands *host,
                operands *staged) {
    lf_status status = LF_OK;
    *staged = *host;
    staged->count = (array){has_count(self) ? LF_I64 : LF_TYPE_DEFAULT, .data = &staged->found};
    if (is_host(on))
        return status;
    move_to_device(on, true, &staged->input, &status);
    move_to_device(on, true, &staged->offsets, &status);
    move_to_device(on, false, &staged->count, &status);
    for (int i = 0; i < MOST_OTHERS; i++)
        move_to_device(on, true, &staged->others[i], &status);
    for (int i = 0; i < MOST_RESULTS; i++)
        move_to_device(on, self->reads_results, &staged->results[i], &status);
    return status;
}

void unstage(const processor *on, const operands *staged) {
    if (is_host(on))
        return;
    lf_free(on->context, staged->input.data);
    lf_free(on->context, staged->offsets.data);
    lf_free(on->context, staged->count.data);
    for (int i = 0; i < MOST_OTHERS; i++)
        lf_free(on->context, staged->others[i].data);
    for (int i = 0; i < MOST_RESULTS; i++)
        lf_free(on->context, staged->results[i].data);
}

/* The library leaves the bits after a last packed item as they were. */
static void clear_spare_bits(const array *items) {
    size_t bits = array_items(items) * lf_type_bits(items->type);
    if (bits % 8 != 0)
        ((uint8_t *)items->data)[bits / 8] &= (uint8_t)((1U << bits % 8) - 1);
}

static lf_status fetch_count(const processor *on, const operands *staged, int64_t *found) {
    lf_status status = lf_copy(on->context, found, staged->count.data, sizeof *found);
    return status == LF_OK ? lf_synchronize(on->context) : status;
}

const char *run_from_host(const operation *self, const processor *on, operands *host) {
    operands staged;
    lf_status status = stage(self, on, host, &staged);
    if (status == LF_OK)
        status = self->run(self, on, &staged);
    if (status == LF_OK && has_count(self))
        status = fetch_count(on, &staged, &host->found);
    for (int i = 0; status == LF_OK && !is_host(on) && i < self->result_count; i++) {
        array result = filled_result(self, host, i);
        status = lf_copy(on->context, result.data, staged.results[i].data, array_bytes(&result));
    }
    if (status == LF_OK)
        status = lf_synchronize(on->context);
    for (int i = 0; status == LF_OK && i < self->result_count; i++)
        clear_spare_bits(&host->results[i]);
    unstage(on, &staged);
    return problem_from(status);
}

void rehearse(const operation *self, lf_type type) {
    operands arrays = {.input = {.type = type, .data = &(uint64_t){}}};
    const char *problem = self->describe(self, &arrays);
    if (!problem) {
        processor cpu = processor_open(HOST, nullptr);
        allocate_results(self, &arrays);
        problem = run_from_host(self, &cpu, &arrays);
        free_results(&arrays);
        processor_close(&cpu);
    }
    if (problem)
        fail_usage("%s", problem);
}
