/* The steps from which a family draws its cases, in the order that it takes them. */
#pragma once

#include "cases/case.h"

/* The input's type and shape. A rank below 0 leaves it to chance. */
void draw_input(generator *random, int32_t rank, test_case *self);

void shape_like_input(test_case *self, operand which, lf_type type);

/* For the options of those names. */
void draw_rounding(generator *random, lf_rounding *rounding, uint64_t *seed, uint64_t *first_index);
void print_rounding(FILE *line, lf_rounding rounding, uint64_t seed, uint64_t first_index);

/* For a family whose quickest paths need all its tensors to be neat at once. */
neatness draw_neatness(generator *random, const test_case *self);

/* For an operand that has its layout. Gives zeros, or in an imagined case null. */
void *allocate_operand(test_case *self, operand which);

/* The same, with data. */
void fill_operand(generator *random, data_style style, int64_t rarity, test_case *self,
                  operand which);

typedef struct contents_wanted {
    data_style telling; /* what half of the cases have */
    neatness neatness;  /* basic and huge cases are dense at least */
    bool reads_outputs; /* they start as numbers, and else as noise */
} contents_wanted;

/* Lays out and fills each operand that has a type, and no layout yet. */
void draw_contents(generator *random, contents_wanted wanted, test_case *self);

/* Gives the input one item above all ordinary ones, most often at an end of each axis. */
void plant_peak(generator *random, test_case *self);

/* shapes.c */

/* Fills in a rank and shape of at most `items` items. A rank below 0 leaves it to chance. */
void draw_shape(generator *random, int64_t items, int32_t rank, layout *self);

/* Gives a type and shape their strides and allocation. An output gets sentinels around it, and an
 * input ends where its allocation does. */
void draw_strides(generator *random, bool output, neatness neat, layout *self);

/* Returns `*count` offsets from `first` to `last`, which the caller frees. */
int64_t *draw_offsets(generator *random, int64_t first, int64_t last, int64_t *count,
                      const char **distribution);
