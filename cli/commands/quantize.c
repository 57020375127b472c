/* The quantize command: plans every tensor, and then streams each. */
#include "base/fail.h"
#include "base/memory.h"
#include "base/text.h"
#include "commands/commands.h"
#include "files/load.h"
#include "quantized/manifest.h"
#include "quantized/options.h"
#include "quantized/scales.h"
#include "quantized/stream.h"
#include "quantized/summary.h"
#include "quantized/writer.h"
#include "run/apply.h"

typedef struct job {
    file_settings files;
    recipe_choice choice;
    const char *scales_argument, *scales_output;
    input_file input, given;
    writer writer;
    team team;
    outcome *outcomes;
    size_t *places; /* of each tensor in the output */
} job;

/* A tensor that was asked for by name, or is the whole input, is quantised whatever its rank. */
static const char *why_kept(const job *self, const stored_tensor *tensor) {
    const selection *chosen = &self->files.chosen;
    if (!self->input.listed && *tensor->problem)
        fail_tensor(&self->input, tensor->name, tensor->problem);
    if (!self->input.listed && !is_wide_float(tensor->items.type))
        fail_tensor(&self->input, tensor->name,
                    new_text("quantize takes f16, bf16, f32 or f64, not %s",
                             lf_type_name(tensor->items.type)));
    const char *refusal = selection_refuses(chosen, tensor);
    if (refusal)
        return refusal;
    if (!is_wide_float(tensor->items.type))
        return "not f16, bf16, f32 or f64";
    if (*tensor->problem)
        return "more than 12 axes";
    return self->input.listed && chosen->include.count == 0 && tensor->items.rank < 2
               ? "fewer than 2 axes"
               : nullptr;
}

/* The one tensor of --scales if the input has one too, or else NAME.scales. A tensor scale can only
 * be NAME.tensor_scale, and may be absent. */
static stored_tensor *find_given(const job *self, const stored_tensor *tensor, part which) {
    if (!self->given.path)
        return nullptr;
    if (self->given.count == 1 && self->input.count == 1)
        return which == SCALES ? self->given.tensors : nullptr;
    const char *own = tensor->name ? tensor->name : "array";
    char *name = new_text("%s.%s", own, PART_NAMES[which]);
    stored_tensor *found = input_find(&self->given, name);
    if (!found && which == SCALES)
        fail("%s has no scales for \"%s\", which would be named \"%s\"", self->given.path, own,
             name);
    free(name);
    return found;
}

static void plan_tensor(job *self, size_t index) {
    const stored_tensor *tensor = &self->input.tensors[index];
    const recipe *how = &self->choice.recipe;
    outcome *result = &self->outcomes[index];
    result->kept = why_kept(self, tensor);
    if (result->kept) {
        result->bytes = tensor->bytes;
        if (self->files.output)
            self->places[index] = output_plan_copy(&self->writer.values, tensor);
        return;
    }
    array parts[PARTS];
    const char *problem = recipe_parts(how, &tensor->items, parts);
    if (problem)
        fail_tensor(&self->input, tensor->name, problem);
    for (part which = VALUES; (int)which < recipe_part_count(how); which++) {
        const stored_tensor *given = which == VALUES ? nullptr : find_given(self, tensor, which);
        if (given && (problem = scales_misfit(given, &parts[which])))
            fail_tensor(&self->given, given->name, problem);
        result->bytes += array_bytes(&parts[which]);
    }
    self->places[index] = writer_plan(&self->writer, tensor, how, parts);
}

static void quantize_tensor(job *self, size_t index, output_file *output) {
    stored_tensor *tensor = &self->input.tensors[index];
    const recipe *how = &self->choice.recipe;
    input_make_plain(tensor);
    stream flow = {&self->team,
                   &self->input,
                   tensor,
                   *how,
                   array_like(&tensor->items, tensor->items.type),
                   .tensor_scale = self->choice.tensor_scale,
                   .output = output,
                   .index = self->places[index]};
    stored_tensor *scales = find_given(self, tensor, SCALES);
    stored_tensor *second = how->has_tensor_scale && !self->choice.given_tensor_scale
                                ? find_given(self, tensor, TENSOR_SCALE)
                                : nullptr;
    if (scales)
        flow.scales = load_scales(&self->given, scales, how, &flow.wide);
    if (second)
        flow.tensor_scale = load_tensor_scale(&self->given, second);
    self->outcomes[index].loss = quantize_stream(&flow, second || self->choice.given_tensor_scale);
    lay_out_scales(&flow.scales, how, &flow.wide);
    writer_write_scales(&self->writer, flow.index, &flow.scales,
                        how->has_tensor_scale ? &flow.tensor_scale : nullptr);
    array_free(&flow.scales);
}

static void quantize_all(job *self) {
    output_file *output = self->files.output ? &self->writer.values : nullptr;
    size_t bytes = 0;
    for (size_t i = 0; i < self->input.count; i++) {
        plan_tensor(self, i);
        bytes += output || !self->outcomes[i].kept ? self->input.tensors[i].bytes : 0;
    }
    if (self->scales_output && self->outcomes->kept)
        fail("--scales-output has nothing to hold, since the tensor is kept: %s",
             self->outcomes->kept);
    writer_begin(&self->writer);
    team_open(&self->team, self->files.device, output);
    progress_begin(&self->team.bar, "quantising", bytes);
    for (size_t i = 0; i < self->input.count; i++)
        if (!self->outcomes[i].kept)
            quantize_tensor(self, i, output);
        else if (output)
            team_copy(&self->team, &self->input, &self->input.tensors[i], output, self->places[i]);
    writer_commit(&self->writer);
    team_close(&self->team);
}

static void read_command_line(job *self, int argc, char **argv) {
    command_line line = {
        .name = "quantize",
        .synopsis = "IN --format FORMAT [-o OUT.safetensors] [OPTION]...",
        .about =
            "Quantises a model or an array, and reports each tensor's error, clipped values and "
            "NaNs.\n"
            "IN is a safetensors file (or one tensor, as FILE:NAME), a .npy file, or raw bytes "
            "with\n"
            "--dtype and --shape. Of a whole file, the floats with two or more axes are "
            "quantised,\n"
            "or those that --include names, and the rest is copied. Without -o it only reports.",
        .examples =
            "  lanefold quantize model.safetensors --format mxfp4 -o out.safetensors\n"
            "  lanefold quantize model.safetensors --format int8 --block row --exclude '*embed*'\n"
            "  lanefold quantize x.npy --format mxfp8 -o values.npy --scales-output scales.npy\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    const flag options[] = {
        {"scales", 0, "FILE", read_text, &self->scales_argument,
         "use these scales: one array, or NAME.scales for each tensor"},
        {"scales-output", 0, "FILE", read_text, &self->scales_output,
         "write one tensor's scales here; -o may then be .npy or raw"},
        {},
    };
    add_recipe_options(&line, &self->choice, true);
    add_tensor_scale_option(&line, &self->choice);
    add_options(&line, options);
    add_selection_options(&line, &self->files.chosen);
    add_file_options(&line, &self->files, false);
    self->files.input = *parse_command_line(&line, argc, argv);
    settle_recipe(&self->choice, &line);
}

int quantize_command(int argc, char **argv) {
    job self = {};
    read_command_line(&self, argc, argv);
    self.input = input_open(self.files.input, &self.files.raw);
    manifest_refuse(&self.input);
    selection_check(&self.files.chosen, &self.input);
    if (self.scales_argument)
        self.given = input_open(self.scales_argument,
                                &(raw_format){self.choice.recipe.scheme->scales, .advisory = true});
    writer_open(&self.writer, self.files.output, self.scales_output, &self.input, &self.given);
    self.outcomes = allocated(calloc(self.input.count + 1, sizeof *self.outcomes));
    self.places = allocated(calloc(self.input.count + 1, sizeof *self.places));
    quantize_all(&self);
    print_summary(&self.input, &self.choice.recipe, self.outcomes, self.files.json);
    free(self.outcomes);
    free(self.places);
    input_close(&self.given);
    input_close(&self.input);
    return EXIT_SUCCESS;
}
