/* The vector kernels of sort. They work on *words*: the keys' numbers (see order.h) with the top
 * bit flipped, which compare as signed integers. A word has 32 bits, or 64 for a key of 64. */
#pragma once

#include "backend/cpu/cpu.h"
#include "core/arithmetic.h"
#include "ops/common/variant.h"
#include "ops/sort/order.h"

enum {
    LF_SORT_SLACK_BYTES = 1024,           /* that a kernel may read or spoil past any buffer */
    LF_SORT_STACK_SLACK_BYTES = 16 << 10, /* a vector for each level of the deepest quicksort */
};

/* Rows that follow each other without gaps. */
typedef struct lf_sort_rows {
    int32_t items, longest;
    const int32_t *lengths;
    /* Of each item in its row, and of some items of one more row. May be null for one row. */
    const int32_t *places;
} lf_sort_rows;

/* Memory that is needed next. It is prefetched as short rows are sorted, so many bytes a word. */
typedef struct lf_sort_ahead {
    struct {
        uintptr_t next;
        int64_t bytes;
    } streams[3];
} lf_sort_ahead;

/* Indices count on from `first`; or they are `first` plus the order; or with `places` too, they are
 * the places that the order chose. */
typedef struct lf_sort_indices {
    int64_t first;
    const int32_t *order, *places;
    bool backwards; /* the next ones will be written before these */
} lf_sort_indices;

/* Where words lie. `above` and `below` count the unused words on either side of zero's. */
typedef struct lf_sort_extent {
    int64_t low, high;
    uint64_t above, below;
} lf_sort_extent;

/* Maps words to small digits, in order. The gap around zero's word shrinks to a point, since most
 * exponents of a float lie there unused. */
typedef struct lf_sort_scale {
    int64_t low, gap_low, gap_high, high;
    int32_t shift;
} lf_sort_scale;

typedef struct lf_sort_key_kernels {
    /* Returns whether there may be a key that its word does not give back: a -0 or a NaN. */
    bool (*encode)(const lf_sort_order *order, uint32_t size, void *words, const void *keys,
                   int32_t count);
    void (*decode)(const lf_sort_order *order, uint32_t size, void *keys, const void *words,
                   int32_t count);
    /* Lists the keys that have this word, in order, and counts them. */
    int32_t (*filter)(const lf_sort_order *order, uint32_t size, void *chosen, const void *keys,
                      int32_t count, int64_t word);
} lf_sort_key_kernels;

/* A `stack` has room for as many words as there are. */
typedef struct lf_sort_word_kernels {
    /* `sorted` may be `words`. */
    void (*sort)(void *sorted, const void *words, int32_t count, void *stack);
    /* Here it may not. */
    void (*sort_rows)(void *sorted, const void *words, const lf_sort_rows *rows, void *stack,
                      lf_sort_ahead *ahead);
    /* Returns how many words are at most the pivot. Either side may be written over the words. */
    int32_t (*split)(void *low, void *high, const void *words, int32_t count, int64_t pivot);
    int64_t (*pivot)(const void *words, int32_t count); /* of hundreds at least */
    bool (*falls)(const void *words, int32_t count);
    bool (*any_row_falls)(const void *words, const lf_sort_rows *rows);
    /* Gives the stable order of words that never rise, and fails on others. */
    bool (*turn)(int32_t *order, const void *words, int32_t count);
    /* Widens the extent. */
    void (*survey)(const void *words, int32_t count, int64_t zero, lf_sort_extent *extent);
    void (*digits)(int32_t *digits, const void *words, int32_t count, const lf_sort_scale *scale);
    /* These take a rising list of words, with room for a multiple of 8. The first adds to the count
     * of each, and fails if a word is none of them. The second gives each word's place in it. */
    bool (*tally)(int64_t *counts, void *words, int32_t count, const int64_t *list, int32_t length);
    void (*look_up)(int32_t *digits, const void *words, int32_t count, const int64_t *list,
                    int32_t length);
    /* A *tag* is a 32-bit word: a digit, and below it a place of so many bits. */
    void (*tag)(int32_t *tags, const void *words, const lf_sort_rows *rows,
                const lf_sort_scale *scale, int32_t place_bits);
    /* From sorted tags, gives each item's index in the batch. If `ties` is not null, lists and
     * counts the items that have the digit of the next in their row. For 32-bit words only. */
    int32_t (*untag)(int32_t *order, int32_t *ties, const int32_t *tags, const lf_sort_rows *rows,
                     int32_t place_bits);
    /* Completes rows that have items and lengths. For 32-bit words only. */
    void (*number_places)(lf_sort_rows *rows, int32_t *places);
    /* As wide as a word. */
    void (*write_indices)(char *to, int64_t stride, const lf_sort_indices *indices, int32_t count);
    /* Of items as wide as a word. Both counts are at least `lanes`. */
    void (*transpose)(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                      int64_t rows, int64_t columns);
    int32_t lanes;
} lf_sort_word_kernels;
