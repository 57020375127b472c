#include "files/output.h"

#include "base/common.h"
#include "base/copy.h"
#include "base/fail.h"
#include "base/item.h"
#include "base/memory.h"
#include "base/text.h"
#include "files/npy.h"
#include "files/raw.h"

#include <lanefold/formats.h>

#include <string.h>

enum { CONVERTED_ITEMS = 1 << 18 }; /* at a time */

static output_format format_of(const char *path) {
    static const char *const foreign[] = {".npz", ".pt", ".pth", ".h5", ".gz", ".zip"};
    for (size_t i = 0; i < LENGTH(foreign); i++)
        if (has_suffix(path, foreign[i]))
            fail_usage("-o writes .npy, .safetensors or raw bytes, not %s", foreign[i]);
    if (is_named_as_text(path))
        fail_usage("-o does not write text; redirect --full or --json to %s", path);
    if (strcmp(path, "-") == 0)
        fail_usage("-o needs a file; for raw bytes on standard output, give /dev/stdout");
    if (has_suffix(path, ".safetensors"))
        return OUTPUT_SAFETENSORS;
    return has_suffix(path, ".npy") ? OUTPUT_NPY : OUTPUT_RAW;
}

bool output_holds_several(const char *argument) {
    return has_suffix(argument, ".safetensors") || strcasestr(argument, ".safetensors:");
}

static bool is_same_file(const char *path, const input_file *input) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == input->status.st_dev &&
           status.st_ino == input->status.st_ino;
}

output_file output_prepare(const char *argument, size_t capacity, const input_file *input) {
    output_file output = {.path = allocated(strdup(argument))};
    char *suffix = strcasestr(output.path, ".safetensors:");
    if (suffix) {
        char *colon = strchr(suffix, ':');
        *colon = '\0';
        output.name = colon + 1;
    }
    output.format = format_of(output.path);
    if (capacity != 1 && output.format != OUTPUT_SAFETENSORS)
        fail_usage("there are %zu results, but %s can hold one; write a .safetensors file",
                   capacity, output.path);
    if (input && output.name && input->count != 1)
        fail_usage("-o gives the one name \"%s\" to the results of %zu tensors", output.name,
                   input->count);
    if (input && input->left_out > 0 && is_same_file(output.path, input))
        fail_usage("writing %s would drop the tensors that were not read (%zu); name another file",
                   output.path, input->left_out);
    return output;
}

void output_spare(const output_file *output, const input_file *input) {
    if (output->path && input->path && is_same_file(output->path, input))
        fail_usage("writing %s would destroy the input %s; name another file", output->path,
                   input->path);
}

static lf_type stored_type(const output_file *output, const array *items) {
    if (output->format == OUTPUT_RAW)
        return items->type;
    if (output->format == OUTPUT_NPY)
        return items->type == LF_BF16 && !output->keeps_bf16 ? LF_F32 : padded(items->type);
    array packed = array_like(items, lf_unpadded(items->type));
    if (safetensors_holds(&packed))
        return packed.type;
    return is_float(packed.type) ? LF_E4M3FN : packed.type == LF_I4 ? LF_I8 : LF_U8;
}

static void note_type(output_file *output, const planned_tensor *tensor, lf_type given) {
    const char *from = lf_type_name(lf_unpadded(given)), *to = lf_type_name(tensor->items.type);
    bool npy = output->format == OUTPUT_NPY;
    if (lf_unpadded(given) != lf_unpadded(tensor->items.type)) {
        if (npy || !is_float(given))
            warn("%s has no %s type, so %s holds the same values as %s",
                 npy ? ".npy" : "safetensors", from, output->path, to);
        else
            warn("safetensors takes %s only in whole bytes, so %s holds the same values as %s for "
                 "\"%s\" and any like it",
                 from, output->path, to, tensor->name);
        output->noted = true;
    } else if (npy && !npy_names(given)) {
        warn(".npy has no %s type, so %s holds untyped bytes, as NumPy saves the types of "
             "ml_dtypes; read it with --dtype %s",
             from, output->path, from);
    }
}

static planned_tensor *add(output_file *output, const char *name, const char *label) {
    if ((output->count & (output->count + 1)) == 0) /* room for 1, 3, 7 and so on */
        output->tensors = allocated(
            reallocarray(output->tensors, 2 * output->count + 1, sizeof *output->tensors));
    planned_tensor *tensor = &output->tensors[output->count++];
    *tensor = (planned_tensor){};
    if (output->name)
        name = output->name;
    tensor->name =
        new_text("%s%s%s", name ? name : "", name && label ? "." : "", label ? label : "");
    return tensor;
}

size_t output_plan(output_file *output, const char *name, const char *label, const array *items) {
    planned_tensor *tensor = add(output, name, label);
    tensor->items = array_like(items, stored_type(output, items));
    tensor->converted = tensor->items.type != items->type;
    if (!output->noted)
        note_type(output, tensor, items->type);
    return output->count - 1;
}

size_t output_plan_copy(output_file *output, const stored_tensor *tensor) {
    if (output->format != OUTPUT_SAFETENSORS)
        fail("\"%s\" would only be copied, and %s is no .safetensors file", tensor->name,
             output->path);
    planned_tensor *copy = add(output, tensor->name, nullptr);
    copy->items = tensor->items;
    copy->original = tensor;
    return output->count - 1;
}

void output_begin(output_file *output, json_t *metadata) {
    whole_file_begin(&output->file, output->path);
    if (output->format == OUTPUT_NPY) {
        npy_header header = npy_make_header(&output->tensors->items);
        whole_file_write(&output->file, 0, header.bytes, header.size);
        output->tensors->offset = header.size;
    } else if (output->format == OUTPUT_SAFETENSORS) {
        size_t size;
        char *header = safetensors_make_header(output->tensors, output->count, metadata, &size);
        whole_file_write(&output->file, 0, header, size);
        free(header);
    }
    size_t end = 0;
    for (size_t i = 0; i < output->count; i++)
        end = MAX(end, output->tensors[i].offset + planned_bytes(&output->tensors[i]));
    whole_file_reserve(&output->file, end);
}

static void write_converted(output_file *output, const planned_tensor *tensor, size_t first,
                            const array *items) {
    lf_type type = tensor->items.type;
    void *converted = allocated(calloc(1, bytes_of(type, CONVERTED_ITEMS)));
    for (size_t done = 0, count = array_items(items); done < count; done += CONVERTED_ITEMS) {
        array from = {items->type,
                      1,
                      {(int64_t)MIN(count - done, CONVERTED_ITEMS)},
                      .data = (char *)items->data + bytes_of(items->type, done)};
        array to = array_like(&from, type);
        to.data = converted;
        cast_on_host(&to, &from, 1);
        whole_file_write(&output->file, tensor->offset + bytes_of(type, first + done), to.data,
                         array_bytes(&to));
    }
    free(converted);
}

void output_write_part(output_file *output, size_t index, size_t first, const array *items) {
    const planned_tensor *tensor = &output->tensors[index];
    if (tensor->converted)
        write_converted(output, tensor, first, items);
    else
        whole_file_write(&output->file, tensor->offset + bytes_of(items->type, first), items->data,
                         array_bytes(items));
}

void output_write(output_file *output, size_t index, const array *items) {
    output_write_part(output, index, 0, items);
}

void output_write_copy(output_file *output, size_t index, size_t offset, const void *bytes,
                       size_t size) {
    whole_file_write(&output->file, output->tensors[index].offset + offset, bytes, size);
}

void output_commit(output_file *output) {
    whole_file_commit(&output->file);
    for (size_t i = 0; i < output->count; i++)
        free(output->tensors[i].name);
    free(output->tensors);
    free(output->path);
}

void save_array(const char *path, const array *items) {
    output_file output = output_prepare(path, 1, nullptr);
    output_plan(&output, "array", nullptr, items);
    output_begin(&output, nullptr);
    output_write(&output, 0, items);
    output_commit(&output);
}
