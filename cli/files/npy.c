/* A file is the magic, two bytes of version, the header's length (2 bytes in version 1, else 4),
 * the header, and the items. The header is a Python literal:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
 */
#include "files/npy.h"

#include "base/common.h"
#include "base/fail.h"
#include "base/item.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>

static const char MAGIC[] = "\x93NUMPY";
static const char KIND_LETTERS[] = {
    [KIND_SIGNED] = 'i', [KIND_UNSIGNED] = 'u', [KIND_FLOAT] = 'f', [KIND_BOOL] = 'b'};

enum { MAGIC_SIZE = sizeof MAGIC - 1, ALIGNMENT = 64, LONGEST_HEADER = 1 << 20 };

typedef struct parser {
    const char *path;
    char *next;
} parser;

[[noreturn]] static void fail_expecting(const parser *self, const char *what) {
    fail("%s has a damaged .npy header: expected %s at \"%.20s\"", self->path, what, self->next);
}

static bool accept(parser *self, const char *token) {
    self->next += strspn(self->next, " \t\r\n");
    bool found = strncmp(self->next, token, strlen(token)) == 0;
    self->next += found ? strlen(token) : 0;
    return found;
}

static void expect(parser *self, const char *token) {
    if (!accept(self, token))
        fail_expecting(self, token);
}

/* Whether a dictionary or tuple goes on. A comma may follow its last item. */
static bool has_more(parser *self, bool first, const char *closer) {
    if (first || accept(self, ","))
        return !accept(self, closer);
    expect(self, closer);
    return false;
}

static const char *parse_string(parser *self) {
    char *end =
        accept(self, "'") || accept(self, "\"") ? strchr(self->next, self->next[-1]) : nullptr;
    if (!end)
        fail_expecting(self, "a string");
    const char *start = self->next;
    *end = '\0';
    self->next = end + 1;
    return start;
}

static void parse_shape(parser *self, array *items) {
    expect(self, "(");
    for (items->rank = 0; has_more(self, items->rank == 0, ")"); items->rank++) {
        if (!isdigit((unsigned char)*self->next))
            fail_expecting(self, "a length");
        if (items->rank == LF_MAX_RANK)
            fail("%s has more than %d axes, which is the limit", self->path, LF_MAX_RANK);
        items->shape[items->rank] = strtoll(self->next, &self->next, 10);
        accept(self, "L"); /* Python 2 */
    }
    if (!array_shape_is_valid(items))
        fail("%s has shape %s, whose size overflows 2^56", self->path,
             array_shape_text(items).text);
}

/* NumPy saves the types of ml_dtypes as untyped bytes, but for e5m2, which it calls a float. */
static bool is_untyped(const char *code) { return *code == 'V' || strcmp(code, "f1") == 0; }

static lf_type type_from_code(const char *code, lf_type opaque_type) {
    char *end;
    unsigned long size = *code ? strtoul(code + 1, &end, 10) : 0;
    if (size == 0 || size > sizeof(uint64_t) || *end)
        return LF_TYPE_DEFAULT;
    if (is_untyped(code))
        return opaque_type && size == lf_type_size(padded(opaque_type)) &&
                       (*code == 'V' || opaque_type == LF_E5M2)
                   ? padded(opaque_type)
                   : LF_TYPE_DEFAULT;
    const char *letter = memchr(KIND_LETTERS, *code, sizeof KIND_LETTERS);
    if (!letter)
        return LF_TYPE_DEFAULT;
    lf_type type = (lf_type)((unsigned long)(letter - KIND_LETTERS) | size * 8 << 8 | 1 << 16);
    return lf_type_name(type) ? type : LF_TYPE_DEFAULT;
}

static const char *explain_code(const char *code) {
    if (strcmp(code, "V1") == 0)
        return "untyped bytes, as NumPy saves the types of ml_dtypes; pass --dtype with one of "
               "e4m3fn, e4m3fnuz, e5m2, e5m2fnuz, e8m0, e2m3, e3m2, e2m1, i4 and u4";
    if (strcmp(code, "V2") == 0)
        return "untyped bytes, two an item; if they are bfloat16, pass --dtype bf16";
    if (strcmp(code, "f1") == 0)
        return "untyped bytes, as NumPy saves the float8_e5m2 of ml_dtypes; pass --dtype e5m2";
    switch (*code) {
    case 'c': return "complex numbers, which Lanefold does not take";
    case 'O': return "pickled Python objects, which Lanefold does not take";
    case 'S':
    case 'U': return "text, which Lanefold does not take";
    case 'M':
    case 'm': return "dates or durations, which Lanefold does not take";
    case 'V': return "untyped bytes; pass --dtype with a type of that size";
    default: return "a type that Lanefold does not take";
    }
}

static void parse_type(parser *self, lf_type opaque_type, stored_tensor *tensor) {
    if (accept(self, "["))
        fail("%s holds a structured array; save one field as a plain array", self->path);
    const char *descr = parse_string(self);
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    tensor->big_endian = *descr == '>';
    tensor->items.type = type_from_code(code, opaque_type);
    if (!tensor->items.type && opaque_type && is_untyped(code))
        fail("%s holds '%.20s', which --dtype %s does not fit: %s", self->path, descr,
             lf_type_name(opaque_type), explain_code(code));
    if (!tensor->items.type)
        fail("%s holds '%.20s': %s", self->path, descr, explain_code(code));
}

static void parse_header(parser *self, lf_type opaque_type, stored_tensor *tensor) {
    int fortran_order = -1;
    tensor->items.rank = -1;
    expect(self, "{");
    for (bool first = true; has_more(self, first, "}"); first = false) {
        const char *key = parse_string(self);
        expect(self, ":");
        if (strcmp(key, "descr") == 0) {
            parse_type(self, opaque_type, tensor);
        } else if (strcmp(key, "shape") == 0) {
            parse_shape(self, &tensor->items);
        } else if (strcmp(key, "fortran_order") == 0) {
            fortran_order = accept(self, "True");
            if (!fortran_order)
                expect(self, "False");
        } else {
            fail("%s has a damaged .npy header: '%.20s' is not a key", self->path, key);
        }
    }
    if (!tensor->items.type || tensor->items.rank < 0 || fortran_order < 0)
        fail("%s has a damaged .npy header: it lacks descr, fortran_order or shape", self->path);
    if (fortran_order)
        array_make_column_major(&tensor->items);
}

bool npy_recognise(const input_file *file) {
    return file->size >= MAGIC_SIZE && memcmp(file->bytes, MAGIC, MAGIC_SIZE) == 0;
}

void npy_read(input_file *file, lf_type opaque_type) {
    input_require_size(file, 0, MAGIC_SIZE + 2 + sizeof(uint32_t), "the header");
    const unsigned char *version = (unsigned char *)file->bytes + MAGIC_SIZE;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        fail("%s has .npy version %d.%d; the known ones are 1.0, 2.0 and 3.0", file->path,
             version[0], version[1]);
    size_t length = 0, length_size = version[0] == 1 ? 2 : 4, start = MAGIC_SIZE + 2 + length_size;
    memcpy(&length, version + 2, length_size);
    input_require_size(file, start, length, "the header");
    if (length > LONGEST_HEADER)
        fail("%s has a header of %zu bytes; the limit is %d", file->path, length, LONGEST_HEADER);

    char *header = allocated(strndup(file->bytes + start, length));
    input_add_tensors(file, 1);
    parse_header(&(parser){file->path, header}, opaque_type, file->tensors);
    free(header);

    start += length;
    size_t bytes = array_bytes(&file->tensors->items);
    input_require_size(file, start, bytes, "the array");
    file->tensors->items.data = file->bytes + start;
    file->tensors->bytes = bytes;
    if (file->size > start + bytes)
        warn("%s: ignoring %zu bytes after its first array", file->path,
             file->size - start - bytes);
}

bool npy_names(lf_type type) { return type != LF_BF16 && !is_storage_format(type); }

npy_header npy_make_header(const array *items) {
    enum { START = MAGIC_SIZE + 4 };
    npy_header header;
    size_t size = lf_type_size(items->type);
    char letter = npy_names(items->type) ? KIND_LETTERS[kind_of(items->type)] : 'V';
    size_t end =
        START + (size_t)snprintf(header.bytes + START, sizeof header.bytes - START,
                                 "{'descr': '%c%c%zu', 'fortran_order': False, "
                                 "'shape': %s, }",
                                 size == 1 ? '|' : '<', letter, size, array_shape_text(items).text);
    header.size = roundup(end + 1, ALIGNMENT);
    memset(header.bytes + end, ' ', header.size - end);
    header.bytes[header.size - 1] = '\n';
    uint16_t version_and_length[] = {1, (uint16_t)(header.size - START)};
    memcpy(header.bytes, MAGIC, MAGIC_SIZE);
    memcpy(header.bytes + MAGIC_SIZE, version_and_length, sizeof version_and_length);
    return header;
}
