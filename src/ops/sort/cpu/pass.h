/* A stable counting pass over a span, which threads share in parts. Each part counts its items by
 * *digit*, digits are joined into buckets, and each part then scatters its items. */
#pragma once

#include "ops/sort/cpu/move.h"

typedef struct lf_sort_pass {
    const lf_sort_worker *leader;
    lf_sort_span span;
    int64_t parts, part_items;
    int32_t bins;
    bool exact;           /* keys with one digit are equal */
    const int64_t *words; /* if not null, a digit is a place in this list */
    lf_sort_scale scale;  /* or else this gives it */
} lf_sort_pass;

/* Some neighbouring items of a part. */
typedef struct lf_sort_step {
    lf_sort_side from;
    int64_t done;
    int32_t count;
} lf_sort_step;

lf_sort_pass lf_sort_pass_over(const lf_sort_worker *leader, const lf_sort_span *span);

/* Makes the digit a byte of the numbers, which all have the higher bits of `word`. */
void lf_sort_pass_by_byte(lf_sort_pass *pass, int64_t word, int32_t byte);

/* Moves on by up to `items`, unless the part is over. Start from zeros. */
bool lf_sort_next_step(const lf_sort_pass *pass, int64_t part, int32_t items, lf_sort_step *step);

/* A part's count of each digit. */
int64_t *lf_sort_counts(const lf_sort_pass *pass, int64_t part);

/* Fails if a word is not in the list; or, in an exact pass over bare keys, at a -0 or a NaN. */
bool lf_sort_pass_count(const lf_sort_pass *pass);

/* Takes the counts, forms buckets of about `aim` items, fills them and sorts them. */
void lf_sort_pass_finish(lf_sort_pass *pass, int64_t aim);

/* packed.c: finishes a counted pass over the high byte of 16 bits, unless it refuses. */
bool lf_sort_if_packed(const lf_sort_pass *pass);
