/* How kernels find a sample's bin. For host and device code.
 *
 * Samples are widened to words of 32 or 64 bits, so that kernels depend on that width alone. */
#pragma once

#include "ops/histogram/operands.h"

typedef enum lf_bin_method {
    LF_BINS_SHIFTED,      /* integers, in bins whose width is a power of two */
    LF_BINS_SCALED,       /* in a range of up to 2^32, with fewer bins than that */
    LF_BINS_INTEGERS,     /* in any other exact range */
    LF_BINS_FLOATS,       /* rounding has moved no edge by half a bin */
    LF_BINS_ROUGH_FLOATS, /* nor by one and a half */
    LF_BINS_NEAREST,      /* as FLOATS, but a GPU looks the edge up: see gpu/finder.h */
    LF_BINS_TABLE         /* given edges, and all other even ones: see table.h */
} lf_bin_method;

enum { LF_FEWEST_CELLS = 8 }; /* of a table's guide */

/* What neighbouring channels have in common. */
typedef struct lf_binning {
    lf_edges edges;
    lf_type type; /* of the samples */
    uint32_t bins;
    lf_bin_method method;
    bool floating;
} lf_binning;

/* The even bins of one channel. */
typedef struct lf_bin_rule {
    union {
        struct {
            double low, high, step; /* as numpy.linspace has them */
        };
        struct {
            uint64_t lowest, span; /* a word counts if (word - lowest) <= span */
            union {
                uint64_t shift;
                uint64_t fraction; /* bins for each unit, times 2^64 and rounded up */
                uint64_t width;    /* of the range, modulo 2^64 */
            };
            uint64_t excess; /* (lowest - the range's start) * bins, likewise */
        };
    };
    double scale, offset; /* bins for each unit; and the place of `lowest`, in bins */
} lf_bin_rule;

/* The integer type whose order the words of such samples have. */
LF_INLINE lf_type lf_word_type(lf_type type) {
    return type == LF_U32 || type == LF_U64 ? type : lf_item_size(type) == 8 ? LF_I64 : LF_I32;
}

/* The number that is nearest to `value` among the words, and the one after them. */
LF_INLINE __int128 lf_clamp_to_words(lf_type type, __int128 value) {
    __int128 least = (int64_t)lf_lowest_integer(lf_word_type(type));
    __int128 end = (__int128)lf_highest_integer(lf_word_type(type)) + 1;
    return value < least ? least : value > end ? end : value;
}
