/* Long spans that are in order already, or in the opposite order. If some probes say so, steps
 * check all keys, and move their items at once while those are in the cache. A failure costs
 * nothing but time, since no step changes the input. */
#include "ops/sort/cpu/move.h"

typedef struct inspection {
    const lf_sort_span *span;
    bool (*move_step)(const lf_sort_worker *worker, const lf_sort_span *span, int64_t first);
    bool *failed;
} inspection;

/* A step sees the next one's first key too. */
static bool move_rising(const lf_sort_worker *worker, const lf_sort_span *span, int64_t first) {
    int32_t seen = (int32_t)LF_MINIMUM(span->count - first, LF_SORT_CHECKED_ITEMS + 1);
    lf_sort_side from = lf_sort_side_from(span->from, first);
    if (worker->job->words->falls(lf_sort_read_words(worker, from.keys, seen), seen))
        return false;
    lf_sort_move_items(worker->job, lf_sort_side_from(span->to, first), from, nullptr,
                       LF_MINIMUM(seen, LF_SORT_CHECKED_ITEMS));
    return true;
}

/* The first word from `index` on that differs from the one before, or else `count`. */
static int32_t next_run(const lf_sort_job *job, const void *words, int32_t index, int32_t count) {
    while (index < count && lf_sort_word(job, words, index) == lf_sort_word(job, words, index - 1))
        index++;
    return LF_MINIMUM(index, count);
}

/* A step takes the runs of equal keys that start in it, and fails if the last goes on too far. */
static bool move_falling(const lf_sort_worker *worker, const lf_sort_span *span, int64_t first) {
    const lf_sort_job *job = worker->job;

    int32_t before = first > 0;
    int64_t base = first - before;
    int32_t seen =
        (int32_t)LF_MINIMUM(span->count - base, LF_SORT_CHECKED_ITEMS + LF_SORT_LONGEST_TURNED_RUN);
    const char *words =
        lf_sort_read_words(worker, lf_sort_column_from(span->from.keys, base), seen);
    int32_t begin = before ? next_run(job, words, 1, seen) : 0;
    int32_t end = next_run(job, words, before + LF_SORT_CHECKED_ITEMS, seen);
    if (end == seen ? base + end < span->count
                    : lf_sort_word(job, words, end - 1) < lf_sort_word(job, words, end))
        return false;
    lf_sort_span step = {lf_sort_side_from(span->from, base + begin),
                         lf_sort_side_from(span->to, span->count - base - end), end - begin};
    return begin == end || lf_sort_turn(worker, &step, words + (size_t)begin * job->word_size);
}

static void inspect(const void *argument, const lf_sort_worker *worker, int64_t step) {
    const inspection *self = argument;
    if (!__atomic_load_n(self->failed, __ATOMIC_RELAXED) &&
        !self->move_step(worker, self->span, step * LF_SORT_CHECKED_ITEMS))
        __atomic_store_n(self->failed, true, __ATOMIC_RELAXED);
}

bool lf_sort_if_monotone(const lf_sort_worker *worker, const lf_sort_span *span) {
    const lf_sort_job *job = worker->job;
    const void *probes = lf_sort_sample(worker, span, LF_SORT_PROBES);
    bool failed = false;
    inspection self = {span, move_rising, &failed};
    if (job->words->falls(probes, LF_SORT_PROBES)) {
        if (!lf_sort_is_apart(span) ||
            !job->words->turn(lf_sort_at(worker, job->places.tags), probes, LF_SORT_PROBES))
            return false;
        self.move_step = move_falling;
    }
    lf_sort_share(worker, lf_divide_up(span->count, LF_SORT_CHECKED_ITEMS), inspect, &self);
    return !failed;
}
