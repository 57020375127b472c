/* The report of formats or math, as JSON. */
#include "check/numbers.h"

#include "base/item.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>

/* JSON has no infinity. */
static json_t *error_to_json(double error) {
    return isinf(error) ? json_string("inf") : json_real(error);
}

static json_t *tally_to_json(lf_check_tally tally) {
    return allocated(json_pack(
        "{s:I, s:I, s:I, s:o, s:o, s:o}", "inputs", (json_int_t)tally.tried, "different",
        (json_int_t)tally.different, "failed", (json_int_t)tally.failed, "worst_ulps",
        error_to_json(tally.worst_ulps), "worst_absolute", error_to_json(tally.worst_absolute),
        "worst_relative", error_to_json(tally.worst_relative)));
}

static json_t *item_to_json(lf_type type, uint64_t bits) {
    return json_pack("{s:o, s:s}", "bits",
                     json_sprintf("0x%0*" PRIx64, (int)(lf_type_bits(type) + 3) / 4, bits), "value",
                     item_to_text(type, bits).text);
}

static json_t *examples_to_json(const lf_check_task *task, const lf_check_report *report) {
    json_t *examples = allocated(json_array());
    for (int32_t i = 0; i < report->example_count; i++) {
        const lf_check_example *each = &report->examples[i];
        json_t *inputs = allocated(json_array());
        for (int32_t j = 0; j < operand_count(task); j++)
            json_array_append_new(inputs, item_to_json(task->from, each->inputs[j]));
        json_array_append_new(examples,
                              json_pack("{s:o, s:i, s:o, s:o}", "inputs", inputs, "lane",
                                        each->lane, "got", item_to_json(task->to, each->got),
                                        "expected", item_to_json(task->to, each->expected)));
    }
    return examples;
}

static json_t *subject_to_json(const number_check *self, size_t index) {
    const lf_check_subject *subject = &self->subjects[index];
    const lf_check_task *task = &subject->task;
    const lf_check_report *report = &self->reports[index];
    json_t *row = allocated(json_pack("{s:s, s:s, s:s}", "name", subject->name, "from",
                                      lf_type_name(task->from), "to", lf_type_name(task->to)));
    json_object_update_new(
        row, task->function
                 ? json_pack("{s:s}", "function", lf_function_describe(task->function)->name)
                 : json_pack("{s:s, s:b}", "rounding", lf_rounding_name(task->rounding), "saturate",
                             task->saturate));
    json_object_update_new(row, tally_to_json(report->all));
    if (subject->lanes > 1)
        json_object_set_new(
            row, "lanes",
            json_pack("[o, o]", tally_to_json(report->lanes[0]), tally_to_json(report->lanes[1])));
    if (report->all.failed)
        json_object_update_new(row, json_pack("{s:o, s:s}", "first_failures",
                                              examples_to_json(task, report), "repeat",
                                              repeat_subject(self, subject).text));
    return row;
}

json_t *numbers_to_json(const number_check *self) {
    json_t *rows = allocated(json_array());
    for (size_t i = 0; i < self->count; i++)
        json_array_append_new(rows, subject_to_json(self, i));
    return json_pack("{s:b, s:b, s:s, s:f, s:I, s:o}", "full", (int)self->settings->full, "native",
                     (int)self->settings->native, "validator",
                     validators_to_text(self->validators).text, "seconds", self->seconds, "failed",
                     (json_int_t)self->failures, "checks", rows);
}
