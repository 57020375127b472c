/* The dequantize command. */
#include "base/fail.h"
#include "commands/commands.h"
#include "files/load.h"
#include "print/report.h"
#include "quantized/reader.h"
#include "quantized/scales.h"
#include "quantized/stream.h"
#include "run/apply.h"

typedef struct job {
    file_settings files;
    recipe_choice choice;
    const char *scales_argument;
    lf_type result_type;
    reader reader;
    output_file output;
    team team;
    int status;
} job;

static array result_of(const job *self, size_t index) {
    const array *items = &self->reader.restored.tensors[index].items;
    return array_like(items, self->reader.entries[index] && self->result_type ? self->result_type
                                                                              : items->type);
}

/* A tensor that was never quantised may need another type in a file that is not safetensors. */
static bool is_copied(const job *self, size_t index) {
    return !self->reader.entries[index] && (self->output.format == OUTPUT_SAFETENSORS ||
                                            *self->reader.restored.tensors[index].problem);
}

/* Returns the bytes to be written. */
static size_t begin_output(job *self) {
    const input_file *restored = &self->reader.restored;
    size_t bytes = 0;
    self->output = output_prepare(self->files.output, restored->count, restored);
    output_spare(&self->output, &self->reader.input);
    output_spare(&self->output, &self->reader.given);
    for (size_t i = 0; i < restored->count; i++) {
        const stored_tensor *tensor = &restored->tensors[i];
        array result = result_of(self, i);
        if (is_copied(self, i))
            output_plan_copy(&self->output, tensor);
        else
            output_plan(&self->output, tensor->name ? tensor->name : "array", nullptr, &result);
        bytes += self->reader.entries[i] ? array_bytes(&result) : tensor->bytes;
    }
    output_begin(&self->output, self->reader.input.metadata);
    return bytes;
}

static void dequantize_tensor(job *self, size_t index, const array *result) {
    const manifest_entry *entry = self->reader.entries[index];
    const input_file *input = &self->reader.input;
    stream flow = {&self->team,
                   input,
                   entry->parts[VALUES],
                   entry->recipe,
                   *result,
                   load_scales(self->scales_argument ? &self->reader.given : input,
                               entry->parts[SCALES], &entry->recipe, result),
                   entry->parts[TENSOR_SCALE] ? load_tensor_scale(input, entry->parts[TENSOR_SCALE])
                                              : self->choice.tensor_scale,
                   self->files.output ? &self->output : nullptr,
                   index};
    dequantize_stream(&flow);
    array_free(&flow.scales);
}

static void write_all(job *self) {
    const input_file *restored = &self->reader.restored;
    size_t bytes = begin_output(self);
    team_open(&self->team, self->files.device, &self->output);
    progress_begin(&self->team.bar, "dequantising", bytes);
    for (size_t i = 0; i < restored->count; i++) {
        array result = result_of(self, i);
        if (self->reader.entries[i]) {
            dequantize_tensor(self, i, &result);
        } else if (is_copied(self, i)) {
            team_copy(&self->team, &self->reader.input, &restored->tensors[i], &self->output, i);
        } else {
            result = input_load(&restored->tensors[i]);
            output_write(&self->output, i, &result);
            input_unload(&restored->tensors[i], &result);
        }
    }
    output_commit(&self->output);
    progress_end(&self->team.bar);
}

static void print_tensor(job *self, report *list, size_t index) {
    const stored_tensor *tensor = &self->reader.restored.tensors[index];
    if (*tensor->problem && !self->reader.restored.listed && !self->files.output)
        fail_tensor(&self->reader.input, tensor->name, tensor->problem);
    if (*tensor->problem) {
        self->status = self->files.output ? EXIT_SUCCESS : EXIT_FAILURE;
        return report_problem(list, tensor, tensor->problem);
    }
    array result = result_of(self, index);
    if (!self->files.output) {
        array_allocate(&result);
        if (self->reader.entries[index])
            dequantize_tensor(self, index, &result);
        else
            input_read(&self->reader.input, tensor, 0, tensor->bytes, result.data);
    }
    report_results(list, tensor, &result);
    array_free(&result);
}

static void print_all(job *self) {
    static const char *const label = "dequantized";
    report list = {&self->reader.restored, &label, 1, self->files.json, self->files.full};
    for (size_t i = 0; i < self->reader.restored.count; i++)
        print_tensor(self, &list, i);
    report_end(&list);
}

static void open_input(job *self, const command_line *line) {
    const raw_format *raw = &self->files.raw;
    if (!self->choice.given && !self->scales_argument && !raw->type && !raw->shape.given)
        return reader_open(&self->reader, self->files.input);
    if (!self->choice.recipe.scheme || !self->scales_argument)
        fail_usage("bare values need both --format and --scales, and a file from lanefold quantize "
                   "needs no option to describe it; --out-dtype sets the result's type");
    settle_recipe(&self->choice, line);
    if (self->choice.recipe.has_tensor_scale && !self->choice.given_tensor_scale)
        fail_usage("%s needs --tensor-scale: a number, or none", self->choice.recipe.scheme->name);
    reader_open_bare(&self->reader, self->files.input, raw, self->scales_argument,
                     &self->choice.recipe);
}

int dequantize_command(int argc, char **argv) {
    job self = {};
    command_line line = {
        .name = "dequantize",
        .synopsis = "IN [-o OUT] [OPTION]...",
        .about =
            "Restores the names, shapes and types of a file from lanefold quantize, or of one "
            "tensor\n"
            "as FILE:NAME. With --format and --scales, IN is bare values instead: a .npy file,\n"
            "FILE:NAME or raw bytes, which the options from --format on describe.",
        .examples =
            "  lanefold dequantize small.safetensors -o restored.safetensors\n"
            "  lanefold dequantize small.safetensors:wte.weight --out-dtype f32 -o wte.npy\n"
            "  lanefold dequantize values.npy --format mxfp8 --scales scales.npy\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    const flag options[] = {
        {"out-dtype", 0, "TYPE", read_wide_type, &self.result_type,
         "f16, bf16, f32 or f64 (default: each tensor's original type, or\nf32 for bare values)"},
        {},
    };
    add_options(&line, options);
    add_file_options(&line, &self.files, true);
    add_recipe_options(&line, &self.choice, false);
    add_options(&line, (flag[]){{"scales", 0, "FILE", read_text, &self.scales_argument,
                                 "the scales of bare values"},
                                {}});
    add_tensor_scale_option(&line, &self.choice);
    self.files.input = *parse_command_line(&line, argc, argv);
    open_input(&self, &line);
    if (self.files.output)
        write_all(&self);
    else
        team_open(&self.team, self.files.device, nullptr);
    if (!self.files.output || self.files.json)
        print_all(&self);
    team_close(&self.team);
    reader_close(&self.reader);
    return self.status;
}
