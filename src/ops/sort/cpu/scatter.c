#include "ops/sort/cpu/scatter.h"

#include "core/type.h"
#include "ops/sort/cpu/move.h"

enum { GROUP = 8 }; /* items that are unrolled */

void lf_sort_count_digits(int64_t *counts, const int32_t *digits, int32_t count,
                          lf_sort_column next) {
    int32_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        __builtin_prefetch(next.data + i * next.stride);
        LF_UNROLL
        for (int32_t j = i; j < i + GROUP; j++)
            counts[digits[j]]++;
    }
    LF_ROLLED
    for (; i < count; i++)
        counts[digits[i]]++;
}

/* What each loop takes as constants, but for the last loop of values. */
typedef struct form {
    size_t key_size, value_size;
    bool counted; /* the values are indices that are in no memory yet */
} form;

/* No prefetcher follows so many streams. */
LF_INLINE void fetch_after(const char *items, size_t place, size_t size) {
    if (size)
        __builtin_prefetch(items + (place + 1) * size + LF_SORT_SCATTER_AHEAD_BYTES, 1);
}

/* A group takes its places before it stores any item, or else each load of a cursor would wait for
 * the address of the store before. */
LF_INLINE void scatter_group(form as, lf_sort_scattering to, lf_sort_side from,
                             const int32_t *digits, int64_t first, int count) {
    size_t places[GROUP];
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        places[i] = (size_t)to.cursors[to.bucket_of[digits[first + i]]]++;
        fetch_after(to.keys, places[i], as.key_size);
        fetch_after(to.values, places[i], as.value_size);
    }
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        int64_t item = first + i;
        if (as.key_size)
            memcpy(to.keys + places[i] * as.key_size, from.keys.data + (size_t)item * as.key_size,
                   as.key_size);
        if (as.counted)
            lf_store_bits(to.values + places[i] * as.value_size, (uint32_t)as.value_size,
                          (uint64_t)(from.index + item));
        else if (as.value_size)
            lf_sort_copy_item(to.values + places[i] * as.value_size,
                              from.values.data + item * from.values.stride, as.value_size);
    }
}

LF_INLINE void scatter(form as, lf_sort_scattering to, lf_sort_side from, const int32_t *digits,
                       int64_t count) {
    int64_t i = 0;
    if (__builtin_constant_p(as.value_size))
        for (; i + GROUP <= count; i += GROUP) {
            if (as.key_size)
                __builtin_prefetch(from.keys.data + (size_t)(count + i) * as.key_size, 0, 2);
            if (as.value_size && !as.counted)
                __builtin_prefetch(from.values.data + (count + i) * from.values.stride, 0, 2);
            scatter_group(as, to, from, digits, i, GROUP);
        }
    LF_ROLLED
    for (; i < count; i++)
        scatter_group(as, to, from, digits, i, 1);
}

LF_INLINE void scatter_words(size_t key_size, size_t value_size, lf_sort_scattering to,
                             lf_sort_side from, const int32_t *digits, int32_t count) {
    from.values.stride = (int64_t)value_size;
    if (from.values.data)
        scatter((form){key_size, value_size}, to, from, digits, count);
    else
        scatter((form){key_size, value_size, true}, to, from, digits, count);
}

LF_INLINE void scatter_keys(size_t key_size, int64_t value_size, lf_sort_scattering to,
                            lf_sort_side from, const int32_t *digits, int32_t count) {
    bool dense = !from.values.data || from.values.stride == value_size;
    if (value_size == 0)
        scatter((form){key_size}, to, from, digits, count);
    else if (value_size == 4 && dense)
        scatter_words(key_size, 4, to, from, digits, count);
    else if (value_size == 8 && dense)
        scatter_words(key_size, 8, to, from, digits, count);
    else
        scatter((form){key_size, (size_t)value_size}, to, from, digits, count);
}

void lf_sort_scatter(const lf_sort_job *job, const lf_sort_scattering *to, const lf_sort_side *from,
                     const int32_t *digits, int32_t count) {
    switch (to->keys ? job->key_size : 0) {
    case 0: scatter_keys(0, job->value_size, *to, *from, digits, count); break;
    case 1: scatter_keys(1, job->value_size, *to, *from, digits, count); break;
    case 2: scatter_keys(2, job->value_size, *to, *from, digits, count); break;
    case 4: scatter_keys(4, job->value_size, *to, *from, digits, count); break;
    default: scatter_keys(8, job->value_size, *to, *from, digits, count);
    }
}
