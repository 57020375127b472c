/* Input files, mapped into memory. A file that cannot be read ends the program. */
#pragma once

#include "arguments/values.h"

#include <jansson.h>
#include <sys/stat.h>

/* What --dtype and --shape say. A file that describes itself must agree. */
typedef struct raw_format {
    lf_type type;
    shape_choice shape;
    bool advisory; /* they describe only what a file leaves unsaid */
} raw_format;

typedef struct stored_tensor {
    const char *name; /* null in formats without names */
    array items;      /* as in the file, so maybe unaligned; read them through input_load */
    bool big_endian;
    bool copied;      /* see input_make_plain */
    json_t *entry;    /* in a safetensors header, or null */
    size_t bytes;     /* in the file, known even if there is a problem */
    char problem[96]; /* if not empty, why this tensor alone cannot be read */
} stored_tensor;

typedef struct input_file {
    char *path;
    int descriptor;
    struct stat status;
    char *bytes;
    size_t size;
    json_t *header;   /* of a safetensors file; it owns the names */
    json_t *metadata; /* within the header, or null */
    json_t *places;   /* from each name to its index, while `listed` */
    stored_tensor *tensors;
    size_t count;
    size_t left_out; /* tensors that FILE:NAME did not pick */
    bool listed;     /* every tensor of a format with names, however many there are */
} input_file;

/* Takes FILE or FILE:NAME. `raw` is null where no options describe raw files. */
input_file input_open(const char *argument, const raw_format *raw);
void input_close(input_file *file);

/* Takes the same, but picks nothing: `*name` is NAME or null. */
input_file input_open_whole(const char *argument, const raw_format *raw, const char **name);

/* Null unless the file is listed and has it. */
stored_tensor *input_find(const input_file *file, const char *name);

/* Ends the program with a message about one tensor, which it names as FILE:NAME. */
[[noreturn]] void fail_tensor(const input_file *file, const char *name, const char *problem);

/* For the readers of formats. */
void input_add_tensors(input_file *file, size_t count);
void input_require_size(const input_file *file, size_t offset, size_t bytes, const char *part);
