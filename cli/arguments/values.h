/* Readers for the values of options, as people type them. Each comment gives the target's type. */
#pragma once

#include "arguments/options.h"
#include "base/array.h"

enum { WORD_BYTES = 64 };

/* Walks a list of any length. */
typedef struct list_reader {
    const char *name, *text, *separators, *next, *end;
    int32_t count; /* of the words read */
    char word[WORD_BYTES];
} list_reader;

typedef struct word_list {
    int32_t count;
    char words[LF_MAX_RANK][WORD_BYTES];
} word_list;

typedef struct axis_list {
    bool given;
    int32_t count;
    int32_t axes[LF_MAX_RANK];
} axis_list;

typedef struct shape_choice {
    bool given;
    array layout; /* its rank and shape */
} shape_choice;

/* Takes "0,2", "0, 2", "0 2", "(0, 2)" or "[0, 2,]". Only brackets can hold an empty list. */
list_reader open_list(const char *name, const char *text, const char *separators);
bool next_word(list_reader *self);

/* The same for a short list, all at once. */
word_list split_list(const char *name, const char *text, const char *separators);

int64_t parse_integer(const char *name, const char *text, int64_t lowest, int64_t highest);

/* Fails as wrong usage, with the library's message, unless `status` is LF_OK. */
void check_value(const char *name, lf_status status);

flag_reader set_true;        /* bool */
flag_reader read_switch;     /* bool, from 0 or 1 */
flag_reader read_text;       /* const char * */
flag_reader read_real;       /* double, finite */
flag_reader read_unsigned;   /* uint64_t */
flag_reader read_type;       /* lf_type */
flag_reader read_index_type; /* lf_type, i32 or i64 */
flag_reader read_axis;       /* int32_t */
flag_reader read_axes;       /* axis_list */
flag_reader read_shape;      /* shape_choice; also from "3x4" */
flag_reader read_open_shape; /* the same, and one length may be -1 */
