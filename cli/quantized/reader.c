#include "quantized/reader.h"

#include "base/item.h"
#include "base/memory.h"
#include "base/text.h"
#include "files/load.h"
#include "files/raw.h"
#include "quantized/scales.h"

#include <string.h>

/* A quantised tensor takes the place of its values, and its other parts drop out. */
static void list_restored(reader *self, const char *picked) {
    const input_file *input = &self->input;
    input_file *restored = &self->restored;
    *restored =
        (input_file){input->path, .status = input->status, .listed = input->listed && !picked};
    input_add_tensors(restored, input->count);
    self->entries = allocated(calloc(input->count + 1, sizeof(manifest_entry *)));
    for (size_t i = 0; i < self->manifest.count; i++)
        for (int j = 0; j < (self->given.path ? SCALES : PARTS); j++)
            if (self->manifest.entries[i].parts[j])
                self->entries[self->manifest.entries[i].parts[j] - input->tensors] =
                    &self->manifest.entries[i];
    restored->count = 0;
    for (size_t i = 0; i < input->count; i++) {
        const manifest_entry *entry = self->entries[i];
        stored_tensor tensor =
            entry ? (stored_tensor){entry->name, entry->wide} : input->tensors[i];
        if ((entry && entry->parts[VALUES] != &input->tensors[i]) ||
            (picked && strcmp(picked, tensor.name) != 0))
            continue;
        self->entries[restored->count] = entry;
        restored->tensors[restored->count++] = tensor;
    }
}

void reader_open(reader *self, const char *argument) {
    const char *picked;
    *self = (reader){input_open_whole(argument, &(raw_format){LF_U8}, &picked)};
    if (!has_manifest(&self->input))
        fail("%s is not a file from lanefold quantize; for bare values, give --format and --scales",
             self->input.path);
    self->manifest = manifest_read(&self->input);
    manifest_remove(&self->input);
    list_restored(self, picked);
    if (picked && self->restored.count == 0)
        fail("%s had no tensor named \"%s\" before it was quantised", self->input.path, picked);
}

/* Bytes of packed values stand for as many items as their last axis holds, or else for --shape. */
static array shape_of_values(const input_file *file, const raw_format *raw, lf_type values) {
    const stored_tensor *tensor = file->tensors;
    array items = array_like(&tensor->items, values);
    if (tensor->items.type != LF_U8 || !is_packed(values) || !raw->shape.given) {
        raw_check_agreement(file, &(raw_format){.shape = raw->shape});
        if (tensor->items.type == LF_U8 && is_packed(values) && items.rank > 0)
            items.shape[items.rank - 1] =
                items.shape[items.rank - 1] * 8 / (int64_t)width_of(values);
    } else {
        array fitted = raw_fit_shape(raw, tensor->bytes * 8 / width_of(values));
        items = array_like(&fitted, values);
    }
    if (!array_shape_is_valid(&items) || array_bytes(&items) != tensor->bytes)
        fail_tensor(
            file, tensor->name,
            new_text("its %zu bytes are not %s items of shape %s; --shape gives their shape",
                     tensor->bytes, lf_type_name(values), array_shape_text(&items).text));
    return items;
}

static input_file open_one(const char *argument, raw_format raw) {
    raw.advisory = true;
    input_file file = input_open(argument, &raw);
    if (file.count != 1)
        fail_usage("%s holds %zu tensors; pick one as FILE:NAME, or for a file from lanefold "
                   "quantize, leave out the options that describe it",
                   file.path, file.count);
    if (*file.tensors->problem)
        fail_tensor(&file, file.tensors->name, file.tensors->problem);
    return file;
}

void reader_open_bare(reader *self, const char *values, const raw_format *raw, const char *scales,
                      const recipe *how) {
    *self =
        (reader){open_one(values, (raw_format){raw->type ? raw->type : how->values, raw->shape}),
                 open_one(scales, (raw_format){how->scheme->scales}),
                 {.entries = allocated(calloc(1, sizeof(manifest_entry))), .count = 1}};
    manifest_remove(&self->input);
    stored_tensor *tensor = self->input.tensors;
    manifest_entry *entry = self->manifest.entries;
    *entry = (manifest_entry){tensor->name, .recipe = *how, .parts = {tensor, self->given.tensors}};
    lf_type type = tensor->items.type;
    if (type == padded(how->values) || (type == LF_U8 && raw->type == padded(how->values)))
        entry->recipe.values = padded(how->values);
    else if (type != how->values && type != LF_U8)
        fail_tensor(&self->input, tensor->name,
                    new_text("it is %s, but the values of %s are %s, or their bytes as u8",
                             lf_type_name(type), how->scheme->name, lf_type_name(how->values)));
    input_make_plain(tensor);
    array items = shape_of_values(&self->input, raw, entry->recipe.values), parts[PARTS];
    entry->wide = array_like(&items, LF_F32);
    const char *problem = recipe_parts(how, &items, parts);
    if (problem)
        fail_tensor(&self->input, tensor->name, problem);
    if ((problem = scales_misfit(self->given.tensors, &parts[SCALES])))
        fail_tensor(&self->given, self->given.tensors->name, problem);
    list_restored(self, nullptr);
}

void reader_close(reader *self) {
    free(self->entries);
    free(self->restored.tensors);
    manifest_free(&self->manifest);
    input_close(&self->given);
    input_close(&self->input);
}
