#include "quantized/manifest.h"

#include "base/common.h"
#include "base/fail.h"
#include "base/item.h"
#include "base/memory.h"
#include "base/text.h"
#include "print/json.h"

#include <string.h>

static const char VERSION_KEY[] = "lanefold.format_version", RECORD_KEY[] = "lanefold.quantized";
static const char VERSION[] = "1";

bool has_manifest(const input_file *file) {
    return json_object_get(file->metadata, VERSION_KEY) ||
           json_object_get(file->metadata, RECORD_KEY);
}

void manifest_refuse(const input_file *file) {
    if (has_manifest(file))
        fail("%s is already quantised; start from the original, or run lanefold dequantize first",
             file->path);
}

void manifest_remove(input_file *file) {
    if (!has_manifest(file))
        return;
    json_object_del(file->metadata, VERSION_KEY);
    json_object_del(file->metadata, RECORD_KEY);
    if (json_object_size(file->metadata) == 0)
        file->metadata = nullptr;
}

array stored_part(const array *items) {
    array stored = array_like(items, is_storage_format(items->type) ? LF_U8 : items->type);
    if (!is_packed(items->type))
        return stored;
    size_t row = items->rank ? (size_t)items->shape[items->rank - 1] : 1;
    if (row * width_of(items->type) % 8 != 0)
        return (array){LF_U8, 1, {(int64_t)array_bytes(items)}};
    stored.shape[stored.rank - 1] = (int64_t)bytes_of(items->type, row);
    return stored;
}

void manifest_add(json_t *record, const char *name, const array *wide, const recipe *how,
                  const char *const names[PARTS]) {
    json_t *block = how->block > 0 ? json_integer(how->block)
                                   : json_string(how->block == LF_PER_ROW ? "row" : "tensor");
    json_t *entry = json_pack(
        "{s:s, s:s, s:o, s:i, s:o, s:s, s:s, s:s, s:s, s:s, s:s*, s:s*, s:s}", "format",
        how->scheme->name, "type", lf_type_name(wide->type), "shape", shape_to_json(wide), "axis",
        how->axis < 0 ? how->axis + MAX(wide->rank, 1) : how->axis, "block", block, "layout",
        lf_scale_layout_name(how->layout), "value_type", lf_type_name(how->values), "scale_type",
        lf_type_name(how->scheme->scales), PART_NAMES[VALUES], names[VALUES], PART_NAMES[SCALES],
        names[SCALES], PART_NAMES[TENSOR_SCALE], names[TENSOR_SCALE], "scale_rule",
        how->scheme->scales == LF_E8M0 ? lf_scale_rule_name(how->scale_rule) : nullptr, "rounding",
        lf_rounding_name(how->rounding.rounding));
    if (!entry || json_object_set_new(record, name, entry) != 0)
        fail("\"%s\" cannot name a tensor: it is not UTF-8", name);
}

json_t *manifest_metadata(json_t *metadata, json_t *record) {
    char *text = allocated(json_dumps(record, JSON_COMPACT));
    json_t *result = allocated(json_pack("{s:s, s:s}", VERSION_KEY, VERSION, RECORD_KEY, text));
    json_object_update_missing(result, metadata);
    free(text);
    return result;
}

[[noreturn]] static void fail_entry(const input_file *file, const char *name, const char *why) {
    fail("%s has damaged metadata: in %s, tensor \"%.200s\": %s", file->path, RECORD_KEY, name,
         why);
}

static void check_version(const input_file *file) {
    const char *version = json_string_value(json_object_get(file->metadata, VERSION_KEY));
    if (version && strcmp(version, VERSION) == 0)
        return;
    if (version && *version > '0' && !version[strspn(version, "0123456789")])
        fail("%s is a quantised file of format version %.20s, but Lanefold %s reads only version "
             "%s; use a later Lanefold",
             file->path, version, lf_version(), VERSION);
    fail("%s has damaged metadata: %s is %s", file->path, VERSION_KEY,
         version ? "no version" : "missing");
}

/* Returns why not, or null. */
static const char *read_recipe(json_t *json, manifest_entry *entry) {
    recipe *how = &entry->recipe;
    const char *format, *type, *layout, *values, *scales;
    json_t *shape, *block;
    json_int_t axis;
    static json_error_t error;
    if (json_unpack_ex(json, &error, 0, "{s:s, s:s, s:o, s:I, s:o, s:s, s:s, s:s}", "format",
                       &format, "type", &type, "shape", &shape, "axis", &axis, "block", &block,
                       "layout", &layout, "value_type", &values, "scale_type", &scales) != 0)
        return error.text;
    if (lf_scheme_parse(format, &how->scheme) != LF_OK ||
        lf_type_parse(type, &entry->wide.type) != LF_OK ||
        lf_scale_layout_parse(layout, &how->layout) != LF_OK)
        return lf_last_error();
    how->values = how->scheme->values;
    if (strcmp(values, lf_type_name(how->values)) != 0 ||
        strcmp(scales, lf_type_name(how->scheme->scales)) != 0)
        return "its value_type or scale_type is not that of its format";
    if (!is_wide_float(entry->wide.type))
        return "its type is not f16, bf16, f32 or f64";
    if (!shape_from_json(shape, &entry->wide))
        return "its shape is not a list of up to 12 lengths, or its size overflows";
    if (axis < 0 || axis >= MAX(entry->wide.rank, 1))
        return "its axis is out of range";
    how->axis = (int32_t)axis;
    const char *word = json_is_string(block) ? json_string_value(block) : "";
    how->block = strcmp(word, "row") == 0      ? LF_PER_ROW
                 : strcmp(word, "tensor") == 0 ? LF_PER_TENSOR
                                               : MAX(json_integer_value(block), 0);
    if (how->block == 0)
        return "its block is not a length, \"row\" or \"tensor\"";
    how->has_tensor_scale = json_object_get(json, PART_NAMES[TENSOR_SCALE]) != nullptr;
    return how->has_tensor_scale && !how->scheme->has_tensor_scale
               ? "its format has no tensor_scale"
               : nullptr;
}

/* `used` is the set of the names that are some tensor's parts. */
static void read_parts(const input_file *file, json_t *json, manifest_entry *entry, json_t *used) {
    array parts[PARTS];
    const char *problem = recipe_parts(&entry->recipe, &entry->wide, parts);
    if (problem)
        fail_entry(file, entry->name, problem);
    for (int i = 0; i < recipe_part_count(&entry->recipe); i++) {
        const char *name = json_string_value(json_object_get(json, PART_NAMES[i]));
        stored_tensor *part = entry->parts[i] = name ? input_find(file, name) : nullptr;
        if (!part)
            fail_entry(file, entry->name,
                       new_text("the tensor of its %s is missing", PART_NAMES[i]));
        if (json_object_get(used, name))
            fail_entry(file, entry->name, new_text("\"%s\" is used twice", name));
        json_object_set_new(used, name, json_true());
        array wanted = stored_part(&parts[i]);
        if (*part->problem || part->items.type != wanted.type ||
            !array_same_shape(&part->items, &wanted))
            fail_entry(file, entry->name,
                       new_text("\"%s\" should be %s of shape %s", name, lf_type_name(wanted.type),
                                array_shape_text(&wanted).text));
    }
}

manifest manifest_read(const input_file *file) {
    check_version(file);
    const char *text = json_string_value(json_object_get(file->metadata, RECORD_KEY)), *name;
    json_error_t error;
    manifest self = {text ? json_loads(text, JSON_REJECT_DUPLICATES, &error) : nullptr};
    if (!json_is_object(self.record))
        fail("%s has damaged metadata: %s: %s", file->path, RECORD_KEY,
             !text         ? "it is missing"
             : self.record ? "it is no JSON object"
                           : error.text);
    self.entries = allocated(calloc(json_object_size(self.record) + 1, sizeof *self.entries));
    json_t *used = allocated(json_object()), *json;
    json_object_foreach(self.record, name, json) {
        manifest_entry *entry = &self.entries[self.count++];
        entry->name = name;
        const char *problem = read_recipe(json, entry);
        if (problem)
            fail_entry(file, name, problem);
        read_parts(file, json, entry, used);
    }
    json_object_foreach(self.record, name,
                        json) if (input_find(file, name) && !json_object_get(used, name))
        fail_entry(file, name, "a tensor that is not quantised has the same name");
    json_decref(used);
    return self;
}

void manifest_free(manifest *self) {
    json_decref(self->record);
    free(self->entries);
}
