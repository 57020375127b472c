#include "run/apply.h"

#include "base/common.h"
#include "base/fail.h"
#include "base/memory.h"
#include "files/load.h"
#include "files/output.h"
#include "print/report.h"
#include "quantized/manifest.h"
#include "run/offsets.h"
#include "run/others.h"

enum { SHARE_OF_MEMORY = 3 }; /* for results that wait for their output's header */

typedef struct job {
    const operation *operation;
    const file_settings *settings;
    input_file input;
    offsets_file offsets;
    other_input others[MOST_OTHERS];
    output_file output;
    processor processor;
    report report;
    operands *ahead; /* for each tensor, if the output waits for their counts */
} job;

static const char *describe(job *self, const stored_tensor *tensor, operands *arrays) {
    *arrays = (operands){.input = tensor->items, .offsets = self->offsets.items};
    if (*tensor->problem)
        return tensor->problem;
    for (int i = 0; i < MOST_OTHERS; i++) {
        const stored_tensor *other = other_for(&self->others[i], tensor);
        if (*other->problem)
            return other->problem;
        arrays->others[i] = other->items;
    }
    return self->operation->describe(self->operation, arrays);
}

/* In a printed list the other tensors go on. Anywhere else, a result would be missing. */
static void stop_unless_listing(const job *self, const stored_tensor *tensor, const char *problem) {
    if (!self->input.listed || self->settings->output)
        fail_tensor(&self->input, tensor->name, problem);
}

static void plan_results(job *self, const stored_tensor *tensor, const operands *arrays) {
    const operation *op = self->operation;
    bool labelled = op->result_count > 1 || !(tensor->name || self->output.name);
    for (int i = 0; i < op->result_count; i++) {
        array result = filled_result(op, arrays, i);
        output_plan(&self->output, tensor->name, labelled ? op->labels[i] : nullptr, &result);
    }
}

/* Lays out the output and sums the work, so that most mistakes show before any of it is done. */
static workload plan(job *self) {
    const operation *op = self->operation;
    workload work = {.thread_rate = op->thread_rate};
    for (size_t i = 0; i < self->input.count; i++) {
        const stored_tensor *tensor = &self->input.tensors[i];
        if (selection_refuses(&self->settings->chosen, tensor)) {
            if (self->settings->output)
                output_plan_copy(&self->output, tensor);
            continue;
        }
        operands arrays;
        const char *problem = describe(self, tensor, &arrays);
        if (problem) {
            stop_unless_listing(self, tensor, problem);
            continue;
        }
        work.items += (double)array_items(&arrays.input);
        work.bytes += (double)operands_bytes(&arrays);
        work.largest_bytes = MAX(work.largest_bytes, operands_bytes(&arrays));
        if (self->settings->output && !has_count(op))
            plan_results(self, tensor, &arrays);
    }
    return work;
}

static void deliver(job *self, size_t index, const operands *arrays) {
    size_t count = (size_t)self->operation->result_count;
    array results[MOST_RESULTS];
    for (size_t i = 0; i < count; i++) {
        results[i] = filled_result(self->operation, arrays, (int)i);
        if (self->settings->output) {
            output_write(&self->output, index * count + i, &results[i]);
            results[i].data = nullptr;
        }
    }
    if (!self->settings->output || self->settings->json)
        report_results(&self->report, &self->input.tensors[index], results);
}

static const char *compute(job *self, const stored_tensor *tensor, operands *arrays) {
    const char *problem = describe(self, tensor, arrays);
    if (problem)
        return problem;
    arrays->input = input_load(tensor);
    for (int i = 0; i < MOST_OTHERS; i++)
        if (self->settings->others[i])
            arrays->others[i] = input_load(other_for(&self->others[i], tensor));
    allocate_results(self->operation, arrays);
    problem = run_from_host(self->operation, &self->processor, arrays);
    input_unload(tensor, &arrays->input);
    for (int i = 0; i < MOST_OTHERS; i++)
        if (self->settings->others[i])
            input_unload(other_for(&self->others[i], tensor), &arrays->others[i]);
    return problem;
}

/* A file's header needs every shape. Results that memory cannot keep are computed again later. */
static void plan_by_computing(job *self) {
    self->ahead = allocated(calloc(self->input.count + 1, sizeof *self->ahead));
    size_t kept = 0, room = memory_limit() / SHARE_OF_MEMORY;
    for (size_t i = 0; i < self->input.count; i++) {
        const stored_tensor *tensor = &self->input.tensors[i];
        const char *problem = compute(self, tensor, &self->ahead[i]);
        if (problem)
            fail_tensor(&self->input, tensor->name, problem);
        plan_results(self, tensor, &self->ahead[i]);
        kept += operands_bytes(&self->ahead[i]);
        if (kept > room && i > 0)
            free_results(&self->ahead[i]);
    }
}

static bool apply_to_tensor(job *self, size_t index) {
    const stored_tensor *tensor = &self->input.tensors[index];
    if (selection_refuses(&self->settings->chosen, tensor)) {
        if (self->settings->output)
            output_write_copy(&self->output, index, 0, tensor->items.data, tensor->bytes);
        return true;
    }
    operands arrays = self->ahead ? self->ahead[index] : (operands){};
    const char *problem = arrays.results->data ? nullptr : compute(self, tensor, &arrays);
    if (problem) {
        stop_unless_listing(self, tensor, problem);
        report_problem(&self->report, tensor, problem);
    } else {
        deliver(self, index, &arrays);
    }
    free_results(&arrays);
    return !problem;
}

/* Returns how many tensors failed. */
static size_t apply_to_all(job *self) {
    const file_settings *settings = self->settings;
    self->report = (report){&self->input, self->operation->labels, self->operation->result_count,
                            settings->json, settings->full};
    if (settings->output)
        output_begin(&self->output, self->input.metadata);
    size_t failures = 0;
    for (size_t i = 0; i < self->input.count; i++)
        failures += !apply_to_tensor(self, i);
    if (settings->output)
        output_commit(&self->output);
    if (!settings->output || settings->json)
        report_end(&self->report);
    return failures;
}

static void prepare_output(job *self) {
    const operation *op = self->operation;
    if (self->input.listed)
        manifest_refuse(&self->input);
    manifest_remove(&self->input);
    self->output = output_prepare(self->settings->output,
                                  self->input.count * (size_t)op->result_count, &self->input);
    self->output.keeps_bf16 = op->keeps_bf16;
    for (int i = 0; i < MOST_OTHERS; i++)
        if (self->others[i].file.count + self->others[i].file.left_out > 1)
            output_spare(&self->output, &self->others[i].file);
}

int apply_to_file(const operation *op, const file_settings *settings) {
    return apply_to_input(op, settings, input_open(settings->input, &settings->raw));
}

int apply_to_input(const operation *op, const file_settings *settings, input_file input) {
    job self = {op, settings, input};
    self.offsets = offsets_open(settings->offsets);
    for (int i = 0; i < MOST_OTHERS; i++)
        self.others[i] = other_open(settings->others[i], format_of_other(settings, i));
    selection_check(&settings->chosen, &self.input);
    if (settings->output)
        prepare_output(&self);
    workload work = plan(&self);
    self.processor = processor_open(
        settings->device.given ? settings->device.device : soonest_device(&work), nullptr);
    if (settings->output && has_count(op))
        plan_by_computing(&self);
    size_t failures = apply_to_all(&self);
    free(self.ahead);
    if (failures > 0)
        warn("%zu of the %zu tensors in %s gave no result; their rows say why", failures,
             self.input.count, self.input.path);
    processor_close(&self.processor);
    offsets_close(&self.offsets);
    for (int i = 0; i < MOST_OTHERS; i++)
        other_close(&self.others[i]);
    input_close(&self.input);
    return failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
