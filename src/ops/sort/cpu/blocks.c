/* A pass over the second-level cache costs more than a split does. So keys are encoded on their way
 * to the first split, and decoded as soon as a part is done. Parts lie as in kernels/quicksort.h.
 */
#include "ops/sort/cpu/blocks.h"

#include "ops/sort/cpu/move.h"

#include <string.h>

static int32_t *low_words(const lf_sort_worker *worker) {
    return (int32_t *)lf_sort_at(worker, worker->job->places.words) + LF_SORT_INTAKE_ITEMS +
           LF_SORT_SLACK_BYTES / 4;
}

static int32_t *high_words(const lf_sort_worker *worker) {
    return lf_sort_at(worker, worker->job->places.stack);
}

static int32_t *top_after(int32_t *stack, int32_t count) {
    return stack + lf_round_up(count, LF_WIDEST_VECTOR / 4);
}

void lf_sort_take_in(lf_sort_intake *self, lf_sort_column keys, int32_t count) {
    const lf_sort_worker *worker = self->worker;
    const lf_sort_job *job = worker->job;
    for (int32_t first = 0; first < count; first += LF_SORT_INTAKE_ITEMS) {
        int32_t step = LF_MINIMUM(count - first, LF_SORT_INTAKE_ITEMS);
        self->lossy |= lf_sort_encode(worker, lf_sort_column_from(keys, first), step);
        int32_t low =
            job->words->split(low_words(worker) + self->low, high_words(worker) + self->high,
                              lf_sort_at(worker, job->places.words), step, self->pivot);
        self->low += low;
        self->high += step - low;
    }
}

/* The words lie at `home` or at the stack's top. After a bad split the kernel does the rest. */
static void sort_part(const lf_sort_worker *worker, lf_sort_column to, int32_t *home,
                      const int32_t *words, int32_t count, int32_t *stack) {
    const lf_sort_word_kernels *kernels = worker->job->words;
    while (count > LF_SORT_NEAR_BYTES / 4) {
        int32_t low =
            kernels->split(home, stack, words, count, (int32_t)kernels->pivot(words, count));
        int32_t high = count - low;
        bool bad = LF_MINIMUM(low, high) < count / LF_SORT_BAD_SPLIT;
        if (bad) {
            kernels->sort(home, home, low, top_after(stack, high));
            lf_sort_write_words(worker, to, home, low);
        } else {
            sort_part(worker, to, home, home, low, top_after(stack, high));
        }
        to = lf_sort_column_from(to, low), words = stack, count = high;
        if (bad)
            break;
    }
    kernels->sort(home, words, count, stack);
    lf_sort_write_words(worker, to, home, count);
}

void lf_sort_give_out(const lf_sort_intake *self, lf_sort_column to) {
    int32_t *home = low_words(self->worker), *stack = high_words(self->worker);
    sort_part(self->worker, to, home, home, self->low, top_after(stack, self->high));
    sort_part(self->worker, lf_sort_column_from(to, self->low), home, stack, self->high, stack);
}

/* `starts` holds the start of the part's first piece, and the end of its last. */
static void divide_part(const lf_sort_worker *worker, lf_sort_column to, const int32_t *words,
                        const int32_t *splitters, int32_t count, int32_t *starts, int32_t *stack) {
    int32_t *home = low_words(worker);
    while (count > 0) {
        int32_t half = count / 2, length = starts[count + 1] - starts[0];
        int32_t low = worker->job->words->split(home, stack, words, length, splitters[half]);
        starts[half + 1] = starts[0] + low;
        divide_part(worker, to, home, splitters, half, starts, top_after(stack, length - low));
        words = stack, splitters += half + 1, starts += half + 1, count -= half + 1;
    }
    lf_sort_write_words(worker, lf_sort_column_from(to, starts[0]), words, starts[1] - starts[0]);
}

void lf_sort_divide(const lf_sort_worker *worker, char *to, lf_sort_column from, int32_t count,
                    const int32_t *splitters, int32_t splitter_count, int32_t *starts) {
    const lf_sort_job *job = worker->job;
    lf_sort_column keys = {to, job->key_size};
    int32_t half = splitter_count / 2, *stack = high_words(worker);
    lf_sort_intake intake = {worker, splitters[half]};
    lf_sort_take_in(&intake, from, count);
    starts[0] = 0, starts[half + 1] = intake.low, starts[splitter_count + 1] = count;
    divide_part(worker, keys, low_words(worker), splitters, half, starts,
                top_after(stack, intake.high));
    divide_part(worker, keys, stack, splitters + half + 1, splitter_count - half - 1,
                starts + half + 1, stack);
    int64_t shared[] = {job->zero, lf_sort_nan(job)};
    for (int i = 0; intake.lossy && i < 2; i++) {
        int32_t piece = 0;
        while (piece < splitter_count && splitters[piece] < shared[i])
            piece++;
        int32_t found =
            job->keys->filter(&job->plan->order, job->key_size, stack,
                              lf_sort_reach_keys(worker, from, count), count, shared[i]);
        memcpy(lf_sort_column_from(keys, starts[piece]).data, stack, (size_t)found * job->key_size);
    }
}
