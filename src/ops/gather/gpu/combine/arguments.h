/* What the kernel that scatters by atomics is given. */
#pragma once

#include "ops/gather/gpu/sweep.h"

typedef enum lf_combine_mode {
    LF_COMBINE_INTEGERS,
    LF_COMBINE_FLOATS,  /* their minimum or maximum */
    LF_COMBINE_WINNERS, /* the steps are the values */
    LF_COMBINE_CLEAR    /* stores the identity */
} lf_combine_mode;

typedef struct lf_combine_arguments {
    lf_index_source source;
    lf_combine_mode mode;
    /* Items are flipped into terms, which are combined by sum, or, xor or max, from 0. */
    lf_operator on_terms;
    uint64_t flip;
    uint32_t slot_bits; /* of the cache */
    lf_sweep sweep;
} lf_combine_arguments;

/* Sets every bit of so many words of 16 bytes. */
typedef struct lf_reset_arguments {
    char *memory;
    int64_t words;
} lf_reset_arguments;

enum { LF_COMBINE, LF_COMBINE_RESET };
