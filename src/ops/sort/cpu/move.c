#include "ops/sort/cpu/move.h"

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

void lf_sort_move_items(const lf_sort_job *job, lf_sort_side to, lf_sort_side from,
                        const int32_t *places, int32_t count) {
    if (job->plan->sorted_keys)
        lf_sort_move(job, to.keys, from.keys, count, job->key_size);
    if (places && job->plan->payload == LF_PAYLOAD_INDICES)
        lf_sort_make_indices(job, to.values, &(lf_sort_indices){.order = places}, count);
    else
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

LF_INLINE void gather(lf_sort_column to, const char *from, const int32_t *order, int32_t count,
                      size_t size) {
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int64_t i = 0; i < count; i++)
        lf_sort_copy_item(to.data + i * to.stride, from + (size_t)order[i] * size, size);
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
