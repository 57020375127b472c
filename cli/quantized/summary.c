#include "quantized/summary.h"

#include "base/fail.h"
#include "base/memory.h"
#include "print/json.h"
#include "print/progress.h"
#include "print/report.h"

typedef struct totals {
    size_t quantized, bytes_before;
    outcome all;
} totals;

static totals add_up(const input_file *input, const outcome *outcomes) {
    totals sum = {};
    for (size_t i = 0; i < input->count; i++) {
        sum.quantized += !outcomes[i].kept;
        sum.bytes_before += input->tensors[i].bytes;
        sum.all.bytes += outcomes[i].bytes;
        add_loss(&sum.all.loss, &outcomes[i].loss);
    }
    return sum;
}

static void print_table(const input_file *input, const recipe *how, const outcome *outcomes,
                        const totals *sum) {
    static const char *const heading = "rel. error  RMS error  max error     clipped      NaNs";
    report table = {input, &heading, 1, .table = true};
    for (size_t i = 0; i < input->count; i++) {
        const loss *lost = &outcomes[i].loss;
        char text[128];
        if (outcomes[i].kept)
            snprintf(text, sizeof text, "kept: %s", outcomes[i].kept);
        else
            snprintf(text, sizeof text, "%9.3f%%  %9.3g  %9.3g  %10zu  %8zu",
                     100 * relative_error(lost), rms_error(lost), lost->largest_error,
                     lost->clipped, lost->nans);
        report_text(&table, &input->tensors[i], text);
    }
    report_end(&table);
    const loss *lost = &sum->all.loss;
    printf(
        "\n%s: %zu quantised, %zu kept; %s to %s; relative error %.3f%%, %zu clipped, %zu NaNs\n",
        how->scheme->name, sum->quantized, input->count - sum->quantized,
        size_to_text((double)sum->bytes_before).text, size_to_text((double)sum->all.bytes).text,
        100 * relative_error(lost), lost->clipped, lost->nans);
}

/* Adds the figures to `object`, and returns it. */
static json_t *with_figures(json_t *object, size_t bytes_before, const outcome *result) {
    const loss *lost = &result->loss;
    json_object_update_new(allocated(object),
                           json_pack("{s:I, s:I}", "bytes_before", (json_int_t)bytes_before,
                                     "bytes_after", (json_int_t)result->bytes));
    if (!result->kept)
        json_object_update_new(
            object, json_pack("{s:f, s:f, s:f, s:I, s:I, s:I}", "relative_error",
                              relative_error(lost), "rms_error", rms_error(lost), "max_error",
                              lost->largest_error, "clipped", (json_int_t)lost->clipped, "nans",
                              (json_int_t)lost->nans, "spoiled", (json_int_t)lost->spoiled));
    return object;
}

static json_t *tensor_to_json(const stored_tensor *tensor, const outcome *result) {
    json_t *object = json_pack("{s:o, s:s*, s:o*, s:b, s:s*}", "name", text_to_json(tensor->name),
                               "type", lf_type_name(tensor->items.type), "shape",
                               *tensor->problem ? nullptr : shape_to_json(&tensor->items),
                               "quantized", !result->kept, "kept", result->kept);
    return with_figures(object, tensor->bytes, result);
}

static void print_json(const input_file *input, const recipe *how, const outcome *outcomes,
                       const totals *sum) {
    json_t *tensors = allocated(json_array());
    for (size_t i = 0; i < input->count; i++)
        json_array_append_new(tensors, tensor_to_json(&input->tensors[i], &outcomes[i]));
    json_t *total = json_pack("{s:I, s:I}", "quantized", (json_int_t)sum->quantized, "kept",
                              (json_int_t)(input->count - sum->quantized));
    print_json_report(json_pack("{s:s, s:o, s:o}", "format", how->scheme->name, "tensors", tensors,
                                "total", with_figures(total, sum->bytes_before, &sum->all)));
}

void print_summary(const input_file *input, const recipe *how, const outcome *outcomes, bool json) {
    totals sum = add_up(input, outcomes);
    (json ? print_json : print_table)(input, how, outcomes, &sum);
    if (sum.all.loss.spoiled > 0)
        warn("%zu finite items will not come back finite%s", sum.all.loss.spoiled,
             sum.all.loss.nans ? ", since a NaN spreads to all that share its scale" : "");
    if (sum.quantized == 0)
        warn(
            "no tensor was quantised; the report says why, and --include takes floats of any rank");
}
