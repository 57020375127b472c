#include "quantized/writer.h"

#include "base/item.h"
#include "base/memory.h"
#include "base/text.h"
#include "quantized/manifest.h"

static bool is_bare(const writer *self) { return self->values.format != OUTPUT_SAFETENSORS; }

static output_file prepare(const char *argument, const input_file *input, const input_file *given) {
    if (!argument)
        return (output_file){};
    output_file file = output_prepare(argument, input->count, input);
    output_spare(&file, input);
    output_spare(&file, given);
    return file;
}

void writer_open(writer *self, const char *output, const char *scales_output,
                 const input_file *input, const input_file *given) {
    if (scales_output && input->count != 1)
        fail_usage("--scales-output is for one tensor, and %s has %zu", input->path, input->count);
    *self = (writer){input, prepare(output, input, given), prepare(scales_output, input, given),
                     .record = allocated(json_object()),
                     .taken = allocated(input->listed ? json_copy(input->places) : json_object())};
    if (output && is_bare(self) && !scales_output && !given->path)
        fail_usage("%s can hold the values but not their scales; write a .safetensors file, or add "
                   "--scales-output FILE",
                   output);
    self->name = self->values.name;
    self->values.name = nullptr;
}

/* NAME.values or the like, with as many _ after it as make it new. It is to be freed. */
static char *name_part(writer *self, const char *name, part which) {
    char *chosen = new_text("%s.%s", name, PART_NAMES[which]);
    while (json_object_get(self->taken, chosen)) {
        char *longer = new_text("%s_", chosen);
        free(chosen);
        chosen = longer;
    }
    json_object_set_new(self->taken, chosen, json_true());
    return chosen;
}

size_t writer_plan(writer *self, const stored_tensor *tensor, const recipe *how,
                   const array parts[PARTS]) {
    const char *name = self->name ? self->name : tensor->name ? tensor->name : "array";
    size_t index = self->values.count;
    if (self->values.path && is_bare(self)) {
        output_plan(&self->values, name, nullptr, &parts[VALUES]);
    } else if (self->values.path) {
        const char *names[PARTS] = {};
        for (part which = VALUES; (int)which < recipe_part_count(how); which++) {
            char *chosen = name_part(self, name, which);
            array stored = stored_part(&parts[which]);
            size_t place = output_plan(&self->values, chosen, nullptr, &stored);
            names[which] = self->values.tensors[place].name;
            free(chosen);
        }
        manifest_add(self->record, name, &tensor->items, how, names);
    }
    if (self->scales.path)
        output_plan(&self->scales, name, self->scales.name ? nullptr : PART_NAMES[SCALES],
                    &parts[SCALES]);
    return index;
}

void writer_begin(writer *self) {
    json_t *metadata = manifest_metadata(self->input->metadata, self->record);
    if (self->values.path)
        output_begin(&self->values, metadata);
    json_decref(metadata);
    if (self->scales.path)
        output_begin(&self->scales, nullptr);
    if (self->values.file.shares_standard_output || self->scales.file.shares_standard_output)
        fail_usage("the report goes to standard output, so the results need another file");
    if (whole_files_clash(&self->values.file, &self->scales.file))
        fail_usage("-o and --scales-output name the same file");
}

void writer_write_scales(writer *self, size_t index, const array *scales,
                         const float *tensor_scale) {
    if (self->scales.path)
        output_write(&self->scales, 0, scales);
    if (!is_bare(self)) {
        output_write(&self->values, index + SCALES, scales);
        if (tensor_scale)
            output_write(&self->values, index + TENSOR_SCALE,
                         &(array){LF_F32, .data = (void *)tensor_scale});
    } else if (tensor_scale && (self->values.path || self->scales.path)) {
        warn("no file holds the tensor scale, so dequantize will need --tensor-scale %s",
             item_to_text(LF_F32, item_from_double(LF_F32, *tensor_scale)).text);
    }
}

void writer_commit(writer *self) {
    if (self->values.path)
        output_commit(&self->values);
    if (self->scales.path)
        output_commit(&self->scales);
    json_decref(self->record);
    json_decref(self->taken);
}
