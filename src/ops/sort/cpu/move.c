#include "ops/sort/cpu/move.h"

#include <string.h>

void lf_sort_move(const lf_sort_job *job, lf_sort_column to, lf_sort_column from, int64_t count,
                  int64_t size) {
    if (to.data == from.data)
        return;
    if (to.stride == size && from.stride == size)
        memcpy(to.data, from.data, (size_t)(count * size));
    else
        job->mover->move(to.data, from.data, &(lf_pieces){count, size, to.stride, from.stride});
}

void lf_sort_make_indices(const lf_sort_job *job, lf_sort_column to, const lf_sort_indices *indices,
                          int32_t count) {
    const lf_sort_word_kernels *kernels = job->value_size == 8 ? job->words64 : job->words32;
    kernels->write_indices(to.data, to.stride, indices, count);
}

void lf_sort_move_values(const lf_sort_job *job, lf_sort_column to, lf_sort_side from,
                         int64_t count) {
    if (from.values.data)
        lf_sort_move(job, to, from.values, count, job->value_size);
    else if (job->value_size > 0)
        lf_sort_make_indices(job, to, &(lf_sort_indices){from.index}, (int32_t)count);
}

void lf_sort_move_items(const lf_sort_job *job, lf_sort_side to, lf_sort_side from, int64_t count) {
    if (job->plan->sorted_keys)
        lf_sort_move(job, to.keys, from.keys, count, job->key_size);
    lf_sort_move_values(job, to.values, from, count);
}

const char *lf_sort_reach_keys(const lf_sort_worker *worker, lf_sort_column keys, int32_t count) {
    const lf_sort_job *job = worker->job;
    if (keys.stride == job->key_size)
        return keys.data;
    lf_sort_column copy = {lf_sort_at(worker, job->places.keys), job->key_size};
    lf_sort_move(job, copy, keys, count, job->key_size);
    return copy.data;
}

bool lf_sort_encode(const lf_sort_worker *worker, lf_sort_column keys, int32_t count) {
    const lf_sort_job *job = worker->job;
    return job->keys->encode(&job->plan->order, job->key_size,
                             lf_sort_at(worker, job->places.words),
                             lf_sort_reach_keys(worker, keys, count), count);
}

void *lf_sort_read_words(const lf_sort_worker *worker, lf_sort_column keys, int32_t count) {
    lf_sort_encode(worker, keys, count);
    return lf_sort_at(worker, worker->job->places.words);
}

lf_sort_ahead lf_sort_ahead_of(const lf_sort_job *job, const lf_sort_span *span) {
    lf_sort_ahead ahead = {};
    const lf_sort_side *from = &span->from, *to = &span->to;
    bool writes_keys = job->plan->sorted_keys && to->keys.data != from->keys.data;
    lf_sort_column columns[] = {lf_sort_column_from(from->keys, span->count),
                                writes_keys ? to->keys : (lf_sort_column){},
                                from->values.data ? from->values : to->values};
    for (size_t i = 0; job->prefetches && i < LF_LENGTH(columns); i++) {
        ahead.streams[i].next = (uintptr_t)columns[i].data;
        ahead.streams[i].bytes = columns[i].stride <= 16 ? LF_MAXIMUM(columns[i].stride, 0) : 0;
    }
    return ahead;
}

/* Small values of odd sizes are not worth a call. */
LF_INLINE void copy_item(char *to, const char *from, size_t size) {
    if (__builtin_constant_p(size) || size < 4 || size > 16) {
        memcpy(to, from, size);
    } else if (size < 8) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    }
}

LF_INLINE void gather(lf_sort_column to, const char *from, const int32_t *order, int32_t count,
                      size_t size) {
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int64_t i = 0; i < count; i++)
        copy_item(to.data + i * to.stride, from + (size_t)order[i] * size, size);
}

void lf_sort_gather(lf_sort_column to, const char *from, const int32_t *order, int32_t count,
                    int64_t size) {
    switch (size) {
    case 1: gather(to, from, order, count, 1); break;
    case 2: gather(to, from, order, count, 2); break;
    case 4: gather(to, from, order, count, 4); break;
    case 8: gather(to, from, order, count, 8); break;
    default: gather(to, from, order, count, (size_t)size);
    }
}

/* No prefetcher follows so many streams, so each store asks for the memory a little way on. */
LF_INLINE void put(char *to, const char *from, size_t size) {
    __builtin_prefetch(to + size + LF_SORT_SCATTER_AHEAD_BYTES, 1);
    copy_item(to, from, size);
}

LF_INLINE void scatter_one(lf_sort_scattering to, const char *keys, lf_sort_column values,
                           int32_t digit, size_t i, size_t key_size, size_t value_size) {
    size_t place = (size_t)to.cursors[to.bucket_of[digit]]++;
    if (key_size)
        put(to.keys + place * key_size, keys + i * key_size, key_size);
    if (value_size)
        put(to.values + place * value_size, values.data + (int64_t)i * values.stride, value_size);
}

/* Meanwhile it fetches as many items as follow these. */
LF_INLINE void scatter(lf_sort_scattering to, const char *keys, lf_sort_column values,
                       const int32_t *digits, size_t count, size_t key_size, size_t value_size) {
    enum { GROUP = 4 };
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        __builtin_prefetch(keys + (count + i) * key_size, 0, 2);
        if (value_size)
            __builtin_prefetch(values.data + (int64_t)(count + i) * values.stride, 0, 2);
        LF_UNROLL
        for (size_t j = i; j < i + GROUP; j++)
            scatter_one(to, keys, values, digits[j], j, key_size, value_size);
    }
    LF_ROLLED
    for (; i < count; i++)
        scatter_one(to, keys, values, digits[i], i, key_size, value_size);
}

LF_INLINE void scatter_keys(const lf_sort_scattering *to, const char *keys, lf_sort_column values,
                            const int32_t *digits, int32_t count, size_t key_size,
                            int64_t value_size) {
    if (value_size == 0)
        scatter(*to, keys, values, digits, (size_t)count, key_size, 0);
    else if (value_size == 4)
        scatter(*to, keys, values, digits, (size_t)count, key_size, 4);
    else if (value_size == 8)
        scatter(*to, keys, values, digits, (size_t)count, key_size, 8);
    else
        scatter(*to, keys, values, digits, (size_t)count, key_size, (size_t)value_size);
}

void lf_sort_scatter(const lf_sort_job *job, const lf_sort_scattering *to, const char *keys,
                     lf_sort_column values, const int32_t *digits, int32_t count) {
    switch (to->keys ? job->key_size : 0) {
    case 0: scatter_keys(to, keys, values, digits, count, 0, job->value_size); break;
    case 1: scatter_keys(to, keys, values, digits, count, 1, job->value_size); break;
    case 2: scatter_keys(to, keys, values, digits, count, 2, job->value_size); break;
    case 4: scatter_keys(to, keys, values, digits, count, 4, job->value_size); break;
    default: scatter_keys(to, keys, values, digits, count, 8, job->value_size);
    }
}
