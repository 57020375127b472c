#include "profile/trial.h"

#include "print/json.h"

static double rate(const trial *self) { return (double)self->bytes / self->seconds.median; }

static void print_text(const trial *self) {
    const lf_device_info *info = &self->processor.info;
    const array *input = &self->actual.input;
    printf("device      %s, %s, %s\n", info->name, info->model, info->target);
    printf("input       %s %s\n", lf_type_name(input->type), array_shape_text(input).text);
    for (int i = 0; i < self->operation->result_count; i++) {
        array result = filled_result(self->operation, &self->actual, i);
        printf("%-11s %s %s\n", self->operation->labels[i], lf_type_name(result.type),
               array_shape_text(&result).text);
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
    for (int i = 0; i < self->operation->result_count; i++) {
        array result = filled_result(self->operation, &self->actual, i);
        json_array_append_new(results, describe_array(self->operation->labels[i], &result));
    }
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

void print_trial(const trial *self) { (self->settings->json ? print_json : print_text)(self); }
