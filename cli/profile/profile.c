#include "profile/profile.h"

#include "base/fail.h"
#include "base/item.h"
#include "base/memory.h"
#include "files/output.h"
#include "print/json.h"
#include "profile/timing.h"
#include "run/offsets.h"

#include <string.h>

enum { INPUT_SEED = 1, RESULT_SEED = 2, OTHER_SEED = 3 };

typedef struct trial {
    const operation *operation;
    const profile_settings *settings;
    processor processor;
    operands actual, expected, staged; /* the first two share their inputs */
    size_t mismatches, bytes;
    timing seconds;
    double copy_rate;
} trial;

/* A dry run reads no items, so the library can refuse its arguments before any are generated. */
static void check_arguments(const trial *self, const processor *reference) {
    check(lf_context_set_dry_run(reference->context, true));
    const char *problem = run_from_host(self->operation, reference, &self->actual);
    if (problem)
        fail_usage("%s", problem);
    check(lf_context_set_dry_run(reference->context, false));
}

/* Results start as noise: a beta reads it, and an item that is never written cannot pass. */
static void run_once(const trial *self, const processor *on, const operands *arrays) {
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
    for (int i = 0; i < self->operation->result_count; i++)
        self->mismatches += count_mismatches(self->operation->labels[i], &self->actual.results[i],
                                             &self->expected.results[i]);
}

static void dump_results(const trial *self, const operands *arrays, const char *suffix) {
    for (int i = 0; i < self->operation->result_count; i++) {
        bool indices = strncmp(self->operation->labels[i], "arg", 3) == 0;
        bool second = i > 0 && strncmp(self->operation->labels[0], "arg", 3) != 0;
        const char *values = !second ? "out" : i == 1 ? "out2" : "out3";
        char path[64];
        snprintf(path, sizeof path, "dump_%s%s.bin", indices ? "indices" : values, suffix);
        save_array(path, &arrays->results[i]);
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
    return operands_bytes(arrays) + (op->reads_results ? array_bytes(arrays->results) : 0);
}

static double rate(const trial *self) { return (double)self->bytes / self->seconds.median; }

static void print_text(const trial *self) {
    const lf_device_info *info = &self->processor.info;
    const array *input = &self->actual.input;
    printf("device      %s, %s, %s\n", info->name, info->model, info->target);
    printf("input       %s %s\n", lf_type_name(input->type), array_shape_text(input).text);
    for (int i = 0; i < self->operation->result_count; i++) {
        const array *result = &self->actual.results[i];
        printf("%-11s %s %s\n", self->operation->labels[i], lf_type_name(result->type),
               array_shape_text(result).text);
    }
    if (self->mismatches > 0)
        printf("verified    NO: items that differ from the reference: %zu\n", self->mismatches);
    else
        printf("verified    %s\n",
               self->settings->verify ? "same bits as the reference" : "skipped");
    if (!self->settings->time)
        return;
    printf("time        %.2f us (batches from %.2f to %.2f)\n", self->seconds.median * 1e6,
           self->seconds.fastest * 1e6, self->seconds.slowest * 1e6);
    printf("rate        %.1f GB/s, %.1f%% of the limit (a copy moves %.1f GB/s)\n",
           rate(self) / 1e9, 100 * rate(self) / self->copy_rate, self->copy_rate / 1e9);
}

static json_t *describe_array(const char *name, const array *items) {
    return json_pack("{s:s*, s:s, s:o}", "op", name, "type", lf_type_name(items->type), "shape",
                     shape_to_json(items));
}

static void print_json(const trial *self) {
    const lf_device_info *info = &self->processor.info;
    json_t *results = json_array();
    for (int i = 0; i < self->operation->result_count; i++)
        json_array_append_new(results,
                              describe_array(self->operation->labels[i], &self->actual.results[i]));
    json_t *report =
        json_pack("{s:s, s:o, s:s, s:o, s:o, s:I, s:o, s:I}", "device", info->name, "model",
                  text_to_json(info->model), "target", info->target, "input",
                  describe_array(nullptr, &self->actual.input), "results", results, "bytes",
                  (json_int_t)self->bytes, "verified",
                  self->settings->verify ? json_boolean(self->mismatches == 0) : json_null(),
                  "mismatches", (json_int_t)self->mismatches);
    if (self->settings->time)
        json_object_update_new(report,
                               json_pack("{s:f, s:f, s:f, s:f}", "seconds", self->seconds.median,
                                         "gb_per_second", rate(self) / 1e9, "copy_gb_per_second",
                                         self->copy_rate / 1e9, "share_of_limit",
                                         rate(self) / self->copy_rate));
    print_json_report(report);
}

static void generate_and_run(trial *self) {
    const profile_settings *settings = self->settings;
    processor reference = processor_open(
        HOST, &(lf_context_options){.size = sizeof(lf_context_options), .reference = true});
    array_allocate(&self->actual.input);
    for (int i = 0; i < MOST_OTHERS; i++)
        if (self->actual.others[i].type) {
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
    self.bytes = bytes_moved(op, &self.actual);
    size_t memory = memory_limit();
    if (self.bytes > memory)
        fail("the arrays take %zu bytes, but this machine has %zu of memory", self.bytes, memory);
    generate_and_run(&self);
    if (settings->dump)
        dump(&self);
    if (settings->time)
        measure(&self);
    (settings->json ? print_json : print_text)(&self);

    free_results(&self.actual);
    free_results(&self.expected);
    array_free(&self.actual.input);
    for (int i = 0; i < MOST_OTHERS; i++)
        array_free(&self.actual.others[i]);
    offsets_close(&offsets);
    processor_close(&self.processor);
    return self.mismatches > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
