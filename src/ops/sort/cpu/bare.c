/* Bare keys that fit a thread's caches: encode, sort the words, decode.
 *
 * Both zeros have one word, and so have all NaNs. Where there is a -0 or a NaN, the keys of these
 * two words are picked from the input in their order, and written over what was decoded. */
#include "ops/sort/cpu/move.h"

void lf_sort_write_words(const lf_sort_worker *worker, lf_sort_column to, const void *words,
                         int32_t count) {
    const lf_sort_job *job = worker->job;
    lf_sort_column keys = {
        to.stride == job->key_size ? to.data : lf_sort_at(worker, job->places.keys), job->key_size};
    job->keys->decode(&job->plan->order, job->key_size, keys.data, words, count);
    lf_sort_move(job, to, keys, count, job->key_size);
}

bool lf_sort_bare_rows(const lf_sort_worker *worker, const lf_sort_span *span,
                       const lf_sort_rows *rows) {
    const lf_sort_job *job = worker->job;
    void *words = lf_sort_at(worker, job->places.words);
    void *sorted = lf_sort_at(worker, job->places.sorted);
    if (lf_sort_encode(worker, span->from.keys, rows->items))
        return false;
    lf_sort_ahead ahead = lf_sort_ahead_of(job, span);
    if (job->words->any_row_falls(words, rows))
        job->words->sort_rows(sorted, words, rows, lf_sort_at(worker, job->places.stack), &ahead);
    else
        sorted = words;
    lf_sort_write_words(worker, span->to.keys, sorted, rows->items);
    return true;
}

/* How many words are less than `word`. They are sorted. */
static int32_t count_below(const lf_sort_job *job, const void *words, int32_t count, int64_t word) {
    int32_t low = 0;
    while (low < count) {
        int32_t middle = (low + count) / 2;
        if (lf_sort_word(job, words, middle) < word)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void lf_sort_bare(const lf_sort_worker *worker, const lf_sort_span *span) {
    const lf_sort_job *job = worker->job;
    const lf_sort_order *order = &job->plan->order;
    int32_t count = (int32_t)span->count;
    uint32_t size = job->key_size;
    char *words = lf_sort_at(worker, job->places.words);
    char *stack = lf_sort_at(worker, job->places.stack);
    const char *keys = lf_sort_reach_keys(worker, span->from.keys, count);
    bool lossy = job->keys->encode(order, size, words, keys, count);
    if (job->words->falls(words, count))
        job->words->sort(words, words, count, stack);
    int64_t shared[] = {job->zero, lf_sort_nan(job)};
    int32_t firsts[2], counts[2] = {};
    for (int i = 0; lossy && i < 2; i++) {
        firsts[i] = count_below(job, words, count, shared[i]);
        counts[i] = job->keys->filter(order, size, stack + (size_t)counts[0] * size, keys, count,
                                      shared[i]);
    }
    lf_sort_write_words(worker, span->to.keys, words, count);
    for (int i = 0; lossy && i < 2; i++)
        lf_sort_move(job, lf_sort_column_from(span->to.keys, firsts[i]),
                     (lf_sort_column){stack + (size_t)(i * counts[0]) * size, size}, counts[i],
                     size);
}
