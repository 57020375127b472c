#include "print/json.h"

#include "base/memory.h"
#include "base/text.h"

json_t *shape_to_json(const array *items) {
    json_t *list = allocated(json_array());
    for (int32_t axis = 0; axis < items->rank; axis++)
        json_array_append_new(list, allocated(json_integer(items->shape[axis])));
    return list;
}

bool shape_from_json(json_t *list, array *items) {
    if (!json_is_array(list) || json_array_size(list) > LF_MAX_RANK)
        return false;
    items->rank = (int32_t)json_array_size(list);
    for (int32_t axis = 0; axis < items->rank; axis++) {
        json_t *length = json_array_get(list, (size_t)axis);
        items->shape[axis] = json_is_integer(length) ? json_integer_value(length) : -1;
    }
    return array_shape_is_valid(items);
}

json_t *text_to_json(const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;
    char *escaped;
    size_t length;
    FILE *stream = allocated(open_memstream(&escaped, &length));
    print_escaped(stream, text);
    fclose(stream);
    value = allocated(json_stringn(escaped, length));
    free(escaped);
    return value;
}

static void print_and_free(json_t *value, size_t flags) {
    json_dumpf(allocated(value), stdout, flags | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    json_decref(value);
}

void print_json_report(json_t *value) {
    print_and_free(value, JSON_INDENT(2));
    putchar('\n');
}

void print_json_members(json_t *value) { print_and_free(value, JSON_EMBED); }
