#include "files/raw.h"

#include "base/fail.h"
#include "base/item.h"
#include "base/text.h"

array raw_fit_shape(const raw_format *format, size_t items) {
    array fitted = format->shape.given ? format->shape.layout : (array){.rank = 1, .shape = {-1}};
    for (int32_t axis = 0; axis < fitted.rank; axis++)
        if (fitted.shape[axis] < 0) {
            fitted.shape[axis] = 1;
            size_t others = array_items(&fitted);
            fitted.shape[axis] = others ? (int64_t)(items / others) : 0;
        }
    return fitted;
}

bool is_named_as_text(const char *path) {
    return has_suffix(path, ".csv") || has_suffix(path, ".tsv") || has_suffix(path, ".txt") ||
           has_suffix(path, ".json");
}

void raw_read(input_file *file, const raw_format *format) {
    if (is_named_as_text(file->path) && format->type != LF_U8 && format->type != LF_I8 &&
        format->type != LF_BOOL)
        fail("%s is named as text, but --dtype reads binary items; save its numbers as .npy",
             file->path);
    array items = raw_fit_shape(format, file->size * 8 / lf_type_bits(format->type));
    items.type = format->type;
    items.data = file->bytes;
    if (array_bytes(&items) != file->size)
        fail("%s has %zu bytes, but %s items of shape %s take %zu", file->path, file->size,
             lf_type_name(items.type), array_shape_text(&items).text, array_bytes(&items));
    input_add_tensors(file, 1);
    file->tensors->items = items;
    file->tensors->bytes = file->size;
}

static bool has_shape(const array *items, const raw_format *format) {
    array wanted = raw_fit_shape(format, array_items(items));
    return array_same_shape(&wanted, items);
}

/* Where a file format lacks a type of one byte, people save its codes as u8. */
static bool holds_codes(lf_type stored, lf_type given) {
    return stored == LF_U8 && lf_type_size(given) == 1 && is_storage_format(given);
}

void raw_check_agreement(const input_file *file, const raw_format *format) {
    for (size_t i = 0; i < file->count; i++) {
        array *items = &file->tensors[i].items;
        if (*file->tensors[i].problem)
            continue;
        if (!file->listed && holds_codes(items->type, format->type))
            items->type = format->type;
        if (format->type && format->type != items->type && padded(format->type) != items->type)
            fail_usage("%s holds %s, but --dtype says %s; --dtype describes raw input, and "
                       "--out-dtype sets the result's type",
                       file->path, lf_type_name(items->type), lf_type_name(format->type));
        if (format->shape.given && !has_shape(items, format))
            fail_usage("%s has shape %s, but --shape says %s; --shape describes raw input",
                       file->path, array_shape_text(items).text,
                       array_shape_text(&format->shape.layout).text);
    }
}
