/* The case table, which `lanefold check ops` and the tests share. A case is one call of the
 * library, and its name and a seed determine all of it. */
#pragma once

#include "cases/values.h"

#include <stdio.h>

/* Basic cases cross each operation with each type and each of its family's basic shapes. The rest
 * are drawn at random. */
typedef enum size_class { BASIC, SMALL, LARGE, HUGE_SIZE, SIZE_CLASSES } size_class;

typedef struct family family;

/* As text, "reduce:small:12". */
typedef struct case_name {
    const family *family;
    size_class size;
    int64_t number;
} case_name;

/* Where a tensor lies in an allocation of its own. */
typedef struct layout {
    lf_type type;
    int32_t rank;
    int64_t shape[LF_MAX_RANK], strides[LF_MAX_RANK];
    int64_t start;     /* the item at index 0 */
    int64_t capacity;  /* of the allocation, in items; 0 for a tensor that the case lacks */
    bool unrestricted; /* the call takes it as an output of any strides, even if it is packed */
    bool present, null_strides, uses_byte_offset;
} layout;

/* Outputs are reset before each call, and compared after it. */
typedef enum operand {
    INPUT,
    SECOND_INPUT,
    THIRD_INPUT,
    FOURTH_INPUT,
    OUTPUT,
    SECOND_OUTPUT,
    THIRD_OUTPUT,
    FOURTH_OUTPUT,
    OPERANDS
} operand;

/* What layouts a case's tensors may have. */
typedef enum neatness {
    DENSE,   /* row-major, from any address */
    ALIGNED, /* row-major, from that of an allocation */
    ALIKE,   /* any, but with the same choices for all */
    ANY_LAYOUT
} neatness;

typedef struct basic_shape {
    int64_t lengths[2]; /* the second is 0 in a line */
    int32_t axis;
    int choice; /* the family's own */
    neatness neatness;
} basic_shape;

typedef struct test_case {
    case_name name;
    int operation;            /* an index into its family's */
    const basic_shape *basic; /* null in the other classes */
    bool imagined;            /* it has no contents, and serves for dry runs alone */
    lf_type type;             /* one of its family's: the input's, unless that says otherwise */
    bool in_place;            /* an input is absent, and the output stands for it */
    operand overwritten;      /* which that is */
    data_style style;
    int64_t rarity;
    const char *names[OPERANDS]; /* in descriptions and messages */
    layout layouts[OPERANDS];
    void *contents[OPERANDS]; /* of the allocations, before the call */
    void *options;            /* the family's own; they start as zeros */
} test_case;

enum { MOST_FAMILIES = 32, MOST_OPERATIONS = 48 };

/* Each is a file in families/, and is listed in case.c. */
struct family {
    const char *name;
    const char *operations[MOST_OPERATIONS]; /* huge cases take only the first few */
    const lf_type *types;                    /* a stretch of all_types */
    int type_count;
    int favoured_types; /* if not 0, every other cycle of random cases has only so many of them */
    int share;          /* of the random cases */
    int huge_divisor;   /* if not 0, huge cases have so many times fewer items */
    basic_shape shapes[12]; /* between them, they reach every GPU kernel */
    size_t option_bytes;
    /* Gets a case with its operation and type chosen, and fills in the rest; see draw.h. */
    void (*draw)(generator *random, test_case *self);
    void (*print_options)(const test_case *self, FILE *line);
    lf_status (*call)(const test_case *self, lf_context *context, const lf_tensor *tensors);
    /* The documented bytes of scratch, beyond 8 a segment and 4 MiB. Null means 2% of the input. */
    size_t (*scratch)(const test_case *self);
};

/* Ends with null. */
extern const family *const families[MOST_FAMILIES];

int operation_count(const family *self);

/* The family's cases of a class, when all families together have `small` small ones. */
int64_t case_count(const family *self, size_class size, int64_t small);

void draw_case(uint64_t seed, case_name name, test_case *self);

/* A random case of up to 2^28 items, without contents. */
void imagine_case(uint64_t seed, const family *owner, int64_t number, test_case *self);

void free_case(test_case *self);

typedef struct case_text {
    char text[1024];
} case_text;

case_text case_name_text(case_name name);
bool parse_case_name(const char *text, case_name *name);

/* One line. */
case_text describe_case(const test_case *self);

/* "[3,4]". */
void print_lengths(FILE *line, const char *brackets, int32_t count, const int64_t *values);

int64_t item_count(const layout *self);
size_t allocation_bytes(const layout *self);
