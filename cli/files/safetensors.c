/* A file is the header's length in 8 bytes, the header, and the data. The header is JSON:
 *
 *     {"__metadata__": {...}, "NAME": {"dtype": "F32", "shape": [3], "data_offsets": [0, 12]}}
 */
#include "files/safetensors.h"

#include "base/common.h"
#include "base/fail.h"
#include "base/item.h"
#include "base/memory.h"
#include "print/json.h"

#include <string.h>

static const char METADATA[] = "__metadata__";

enum { LENGTH_SIZE = 8, WIDEST_ITEM = 8, LONGEST_HEADER = 100'000'000 /* the format's limit */ };

static const struct {
    lf_type type;
    const char *name;
} TYPES[] = {
    {LF_BOOL, "BOOL"},
    {LF_I8, "I8"},
    {LF_I16, "I16"},
    {LF_I32, "I32"},
    {LF_I64, "I64"},
    {LF_U8, "U8"},
    {LF_U16, "U16"},
    {LF_U32, "U32"},
    {LF_U64, "U64"},
    {LF_F16, "F16"},
    {LF_BF16, "BF16"},
    {LF_F32, "F32"},
    {LF_F64, "F64"},
    {LF_E4M3FN, "F8_E4M3"},
    {LF_E5M2, "F8_E5M2"},
    {LF_E4M3FNUZ, "F8_E4M3FNUZ"},
    {LF_E5M2FNUZ, "F8_E5M2FNUZ"},
    {LF_E8M0, "F8_E8M0"},
    {LF_E2M3, "F6_E2M3"},
    {LF_E3M2, "F6_E3M2"},
    {LF_E2M1, "F4"},
};

static lf_type type_named(const char *name) {
    for (size_t i = 0; i < LENGTH(TYPES); i++)
        if (strcasecmp(TYPES[i].name, name) == 0)
            return TYPES[i].type;
    return LF_TYPE_DEFAULT;
}

static const char *name_of(lf_type type) {
    for (size_t i = 0; i < LENGTH(TYPES); i++)
        if (TYPES[i].type == type)
            return TYPES[i].name;
    return nullptr;
}

/* A tensor must end with a byte, and PyTorch's loader wants that of each row of F4. */
bool safetensors_holds(const array *items) {
    bool rows = items->type == LF_E2M1 && items->rank > 0;
    size_t run = rows ? (size_t)items->shape[items->rank - 1] : array_items(items);
    return name_of(items->type) && run * width_of(items->type) % 8 == 0;
}

static size_t header_length(const input_file *file) {
    uint64_t length;
    memcpy(&length, file->bytes, sizeof length);
    return length;
}

bool safetensors_recognise(const input_file *file) {
    return file->size >= LENGTH_SIZE + 2 && header_length(file) >= 2 &&
           header_length(file) <= LONGEST_HEADER &&
           memcmp(file->bytes + LENGTH_SIZE, "{\"", 2) == 0;
}

[[noreturn]] static void fail_entry(const input_file *file, const char *name, const char *why) {
    fail("%s has a damaged header: tensor \"%.200s\" %s", file->path, name, why);
}

static void read_shape_list(const input_file *file, json_t *shape, stored_tensor *tensor) {
    if (!json_is_array(shape))
        fail_entry(file, tensor->name, "has a shape that is no list");
    if (json_array_size(shape) > LF_MAX_RANK) {
        snprintf(tensor->problem, sizeof tensor->problem, "it has %zu axes, and the limit is %d",
                 json_array_size(shape), LF_MAX_RANK);
        return;
    }
    if (!shape_from_json(shape, &tensor->items))
        fail_entry(file, tensor->name,
                   "has a length that is negative or no integer, or a size that overflows");
}

static void read_entry(const input_file *file, json_t *entry, stored_tensor *tensor) {
    const char *type;
    json_t *shape;
    json_int_t begin, end;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &begin, &end) != 0)
        fail_entry(file, tensor->name, "needs a dtype, a shape and two data_offsets");
    if (begin < 0 || end < begin)
        fail_entry(file, tensor->name, "has data_offsets that are negative or fall");
    size_t start = LENGTH_SIZE + header_length(file);
    input_require_size(file, start, (size_t)end, "the tensor data");
    read_shape_list(file, shape, tensor);
    tensor->entry = entry;
    tensor->bytes = (size_t)(end - begin);
    tensor->items.type = type_named(type);
    if (!tensor->items.type)
        snprintf(tensor->problem, sizeof tensor->problem, "Lanefold does not take its type, %.20s",
                 type);
    if (!*tensor->problem && array_bytes(&tensor->items) != tensor->bytes)
        fail_entry(file, tensor->name, "has data_offsets that do not match its shape and type");
    tensor->items.data = file->bytes + start + begin;
}

void safetensors_read(input_file *file) {
    input_require_size(file, 0, LENGTH_SIZE, "the header");
    size_t length = header_length(file);
    if (length > LONGEST_HEADER)
        fail("%s is not a safetensors file: its header would take %zu bytes, and the limit is %d",
             file->path, length, LONGEST_HEADER);
    input_require_size(file, LENGTH_SIZE, length, "the header");
    json_error_t error;
    file->header = json_loadb(file->bytes + LENGTH_SIZE, length,
                              JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (!json_is_object(file->header))
        fail("%s has a damaged header: %s", file->path,
             file->header ? "it is no JSON object" : error.text);
    file->listed = true;
    file->places = allocated(json_object());
    json_t *metadata = json_object_get(file->header, METADATA);
    file->metadata = json_is_object(metadata) ? metadata : nullptr;
    input_add_tensors(file, json_object_size(file->header) - (metadata != nullptr));
    stored_tensor *tensor = file->tensors;
    const char *name;
    json_t *entry;
    json_object_foreach(file->header, name, entry) {
        if (strcmp(name, METADATA) == 0)
            continue;
        tensor->name = name;
        json_object_set_new(file->places, name, allocated(json_integer(tensor - file->tensors)));
        read_entry(file, entry, tensor++);
    }
}

size_t planned_bytes(const planned_tensor *tensor) {
    return tensor->original ? tensor->original->bytes : array_bytes(&tensor->items);
}

/* An item of an unknown type is no wider than any power of two that divides the tensor's size. */
static size_t alignment_of(const planned_tensor *tensor) {
    return tensor->items.type ? bytes_of(tensor->items.type, 1)
                              : (size_t)1 << __builtin_ctzll(planned_bytes(tensor) | WIDEST_ITEM);
}

/* The format allows no gaps, so only putting the widest types first aligns every tensor. */
static void place(planned_tensor *tensors, size_t count) {
    size_t offset = 0;
    for (size_t width = WIDEST_ITEM; width > 0; width /= 2)
        for (planned_tensor *tensor = tensors; tensor < tensors + count; tensor++)
            if (alignment_of(tensor) == width) {
                tensor->offset = offset;
                offset += planned_bytes(tensor);
            }
}

static json_t *make_entry(const planned_tensor *tensor) {
    json_t *entry =
        allocated(tensor->original ? json_copy(tensor->original->entry)
                                   : json_pack("{s:s, s:o}", "dtype", name_of(tensor->items.type),
                                               "shape", shape_to_json(&tensor->items)));
    json_int_t begin = (json_int_t)tensor->offset, end = begin + (json_int_t)planned_bytes(tensor);
    json_object_set_new(entry, "data_offsets", allocated(json_pack("[II]", begin, end)));
    return entry;
}

char *safetensors_make_header(planned_tensor *tensors, size_t count, json_t *metadata,
                              size_t *size) {
    json_t *header = allocated(json_pack("{s:O*}", METADATA, metadata));
    place(tensors, count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(tensors[i].name, METADATA) == 0 || json_object_get(header, tensors[i].name) ||
            json_object_set_new(header, tensors[i].name, make_entry(&tensors[i])) != 0)
            fail("\"%s\" cannot name a tensor: it is reserved, taken, or not UTF-8",
                 tensors[i].name);
    uint64_t length = roundup(json_dumpb(header, nullptr, 0, JSON_COMPACT), WIDEST_ITEM);
    if (length > LONGEST_HEADER)
        fail("the output's header would take %zu bytes, and the limit is %d", (size_t)length,
             LONGEST_HEADER);
    *size = LENGTH_SIZE + length;
    char *bytes = allocated(malloc(*size));
    memcpy(bytes, &length, LENGTH_SIZE);
    memset(bytes + LENGTH_SIZE, ' ', length);
    json_dumpb(header, bytes + LENGTH_SIZE, length, JSON_COMPACT);
    json_decref(header);
    for (size_t i = 0; i < count; i++)
        tensors[i].offset += *size;
    return bytes;
}
