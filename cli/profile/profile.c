#include "profile/profile.h"

#include "base/fail.h"
#include "base/item.h"
#include "base/memory.h"
#include "files/output.h"
#include "profile/trial.h"
#include "run/offsets.h"

#include <string.h>

enum { INPUT_SEED = 1, RESULT_SEED = 2, OTHER_SEED = 3 };

/* A dry run reads no items, so the library can refuse its arguments before any are generated. */
static void check_arguments(trial *self, const processor *reference) {
    check(lf_context_set_dry_run(reference->context, true));
    const char *problem = run_from_host(self->operation, reference, &self->actual);
    if (problem)
        fail_usage("%s", problem);
    check(lf_context_set_dry_run(reference->context, false));
}

/* Results start as noise: a beta reads it, and an item that is never written cannot pass. */
static void run_once(const trial *self, const processor *on, operands *arrays) {
    for (int i = 0; i < self->operation->result_count; i++)
        fill(&arrays->results[i], FILL_RANDOM, false, RESULT_SEED);
    const char *problem = run_from_host(self->operation, on, arrays);
    if (problem)
        fail("%s", problem);
}

static size_t count_mismatches(const char *label, const array *actual, const array *expected) {
    if (memcmp(actual->data, expected->data, array_bytes(actual)) == 0)
        return 0;
    size_t mismatches = 0, count = array_items(actual);
    for (size_t i = 0; i < count; i++) {
        uint64_t got = item_at(actual->type, actual->data, (int64_t)i);
        uint64_t wanted = item_at(actual->type, expected->data, (int64_t)i);
        if (got != wanted && mismatches++ == 0)
            warn("item %zu of the %s is %s (bits %jx), but the reference gives %s (bits %jx)", i,
                 label, item_to_text(actual->type, got).text, (uintmax_t)got,
                 item_to_text(actual->type, wanted).text, (uintmax_t)wanted);
    }
    return mismatches;
}

static void verify(trial *self, const processor *reference) {
    allocate_results(self->operation, &self->expected);
    run_once(self, reference, &self->expected);
    if (self->actual.found != self->expected.found && ++self->mismatches)
        return warn("the count is %jd, but the reference gives %jd", (intmax_t)self->actual.found,
                    (intmax_t)self->expected.found);
    for (int i = 0; i < self->operation->result_count; i++) {
        array actual = filled_result(self->operation, &self->actual, i);
        self->mismatches +=
            count_mismatches(self->operation->labels[i], &actual, &self->expected.results[i]);
    }
}

static void dump_results(const trial *self, const operands *arrays, const char *suffix) {
    for (int i = 0; i < self->operation->result_count; i++) {
        bool indices = strncmp(self->operation->labels[i], "arg", 3) == 0;
        bool second = i > 0 && strncmp(self->operation->labels[0], "arg", 3) != 0;
        static const char *const numbered[MOST_RESULTS] = {"out", "out2", "out3", "out4"};
        const char *values = numbered[second ? i : 0];
        char path[64];
        snprintf(path, sizeof path, "dump_%s%s.bin", indices ? "indices" : values, suffix);
        array result = filled_result(self->operation, arrays, i);
        save_array(path, &result);
    }
}

static void dump(const trial *self) {
    save_array("dump_in.bin", &self->actual.input);
    for (int i = 0; i < MOST_OTHERS && self->actual.others[i].type; i++)
        save_array(i ? "dump_in3.bin" : "dump_in2.bin", &self->actual.others[i]);
    dump_results(self, &self->actual, "");
    if (self->settings->verify)
        dump_results(self, &self->expected, "_host");
}

static void call_staged(void *user) {
    const trial *self = user;
    check(self->operation->run(self->operation, &self->processor, &self->staged));
}

static void measure(trial *self) {
    check(stage(self->operation, &self->processor, &self->actual, &self->staged));
    self->seconds = time_calls(&self->processor, call_staged, self);
    unstage(&self->processor, &self->staged);
    self->copy_rate = measure_copy_rate(&self->processor);
}

/* The least that the operation must read and write. */
static size_t bytes_moved(const operation *op, const operands *arrays) {
    operands filled = *arrays;
    for (int i = 0; i < op->result_count; i++)
        filled.results[i] = filled_result(op, arrays, i);
    return operands_bytes(&filled) + (op->reads_results ? array_bytes(arrays->results) : 0);
}

static void generate_and_run(trial *self) {
    const profile_settings *settings = self->settings;
    processor reference = processor_open(
        HOST, &(lf_context_options){.size = sizeof(lf_context_options), .reference = true});
    array_allocate(&self->actual.input);
    for (int i = 0; i < MOST_OTHERS; i++)
        if (self->actual.others[i].type && !self->actual.others[i].data) {
            self->generated[i] = true;
            array_allocate(&self->actual.others[i]);
            fill(&self->actual.others[i], settings->pattern, false, OTHER_SEED + (uint64_t)i);
        }
    self->expected = self->actual;
    allocate_results(self->operation, &self->actual);
    check_arguments(self, &reference);
    self->processor = processor_open(
        settings->device.given ? settings->device.device : first_gpu_or_cpu(0), nullptr);
    fill(&self->actual.input, settings->pattern, settings->for_product, INPUT_SEED);
    run_once(self, &self->processor, &self->actual);
    if (settings->verify)
        verify(self, &reference);
    processor_close(&reference);
}

int profile(const operation *op, const profile_settings *settings) {
    offsets_file offsets = offsets_open(settings->offsets);
    trial self = {op, settings, .actual = {settings->input, offsets.items}};
    const char *problem = op->describe(op, &self.actual);
    if (problem)
        fail_usage("%s", problem);
    size_t bytes = operands_bytes(&self.actual), memory = memory_limit();
    if (bytes > memory)
        fail("the arrays take %zu bytes, but this machine has %zu of memory", bytes, memory);
    generate_and_run(&self);
    self.bytes = bytes_moved(op, &self.actual);
    if (settings->dump)
        dump(&self);
    if (settings->time)
        measure(&self);
    print_trial(&self);

    free_results(&self.actual);
    free_results(&self.expected);
    array_free(&self.actual.input);
    for (int i = 0; i < MOST_OTHERS; i++)
        if (self.generated[i])
            array_free(&self.actual.others[i]);
    offsets_close(&offsets);
    processor_close(&self.processor);
    return self.mismatches > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
