/* A sample sort, for long spans of bare keys of up to 32 bits. It crosses memory twice.
 *
 * Each block of the span is divided by the same splitters while it is in the cache, and written to
 * the spare memory. Each bucket then collects its piece of every block, is sorted in the cache, and
 * is written where it belongs.
 *
 *     spare:   | a  b  c | a  b  c | a  b  c |
 *     output:  | a  a  a | b  b  b | c  c  c |
 *
 * A key that is common in the sample gets a bucket of its own, which needs no sorting. A bucket
 * that keeps much of the span shows that samples mislead, and gets a radix pass instead. */
#include "ops/sort/cpu/blocks.h"
#include "ops/sort/cpu/move.h"

/* Zero and NaN take up to four more. */
enum { SPLITTER_ROOM = LF_SORT_MOST_SPLITTERS + 4 };

typedef struct division {
    const lf_sort_span *span;
    lf_sort_column spare;
    int64_t blocks, block_items;
    int32_t splitter_count;
    int32_t *pieces; /* for each block: where each bucket's piece starts, and the last one ends */
    bool *done;
    int32_t splitters[SPLITTER_ROOM], medians[SPLITTER_ROOM + 1]; /* of the buckets */
    int64_t starts[SPLITTER_ROOM + 2];
} division;

static int32_t *pieces_of(const division *self, int64_t block) {
    return self->pieces + block * (self->splitter_count + 2);
}

/* Of buckets that fill half the cache; or if those are too many, of ones to be divided again. */
static int32_t count_buckets(const lf_sort_worker *worker, const division *self) {
    int64_t items = self->span->count, leaf = worker->job->leaf;
    int64_t most = LF_MINIMUM(self->block_items / LF_SORT_LEAST_PIECE, LF_SORT_MOST_SPLITTERS);
    int64_t buckets = lf_divide_up(items, leaf / 2);
    if (2 * buckets > 3 * most)
        buckets = LF_MAXIMUM(items / (leaf * LF_SORT_BLOCKS_PER_SPAN), LF_SORT_LEAST_FAN);
    buckets = LF_MAXIMUM(buckets, LF_SORT_TASKS_PER_THREAD * lf_sort_threads(worker));
    return (int32_t)LF_MINIMUM(buckets, most);
}

/* Keeps the splitters rising, and leaves out those that would divide nothing. */
static void add_splitter(const lf_sort_job *job, division *self, int64_t word) {
    int32_t place = self->splitter_count;
    while (place > 0 && self->splitters[place - 1] > word)
        place--;
    if (word == job->greatest || (place > 0 && self->splitters[place - 1] == word))
        return;
    for (int32_t i = self->splitter_count++; i > place; i--)
        self->splitters[i] = self->splitters[i - 1];
    self->splitters[place] = (int32_t)word;
}

static void set_apart(const lf_sort_job *job, division *self, int64_t word) {
    if (word > job->least)
        add_splitter(job, self, word - 1);
    add_splitter(job, self, word);
}

static void choose_splitters(const lf_sort_worker *worker, division *self) {
    const lf_sort_job *job = worker->job;
    int32_t buckets = count_buckets(worker, self), count = buckets * LF_SORT_OVERSAMPLING;
    int32_t *sample = lf_sort_sample(worker, self->span, count);
    job->words->sort(sample, sample, count, lf_sort_at(worker, job->places.stack));
    for (int32_t i = LF_SORT_OVERSAMPLING; i < count; i += LF_SORT_OVERSAMPLING) {
        int64_t word = sample[i];
        if (word == sample[i - LF_SORT_OVERSAMPLING])
            set_apart(job, self, word);
        else
            add_splitter(job, self, word);
    }
    if (job->plan->order.floating) {
        set_apart(job, self, job->zero);
        set_apart(job, self, lf_sort_nan(job));
    }
    for (int32_t bucket = 0, first = 0, end = 0; bucket <= self->splitter_count;
         bucket++, first = end) {
        while (end < count &&
               (bucket == self->splitter_count || sample[end] <= self->splitters[bucket]))
            end++;
        self->medians[bucket] = sample[LF_MINIMUM((first + end) / 2, count - 1)];
    }
}

static void divide_block(const void *argument, const lf_sort_worker *worker, int64_t block) {
    const division *self = argument;
    int64_t first = block * self->block_items;
    lf_sort_divide(worker, lf_sort_column_from(self->spare, first).data,
                   lf_sort_column_from(self->span->from.keys, first),
                   (int32_t)LF_MINIMUM(self->span->count - first, self->block_items),
                   self->splitters, self->splitter_count, pieces_of(self, block));
}

static bool holds_one_word(const lf_sort_job *job, const division *self, int64_t bucket) {
    return (bucket > 0 ? self->splitters[bucket - 1] + 1 : job->least) ==
           (bucket < self->splitter_count ? self->splitters[bucket] : job->greatest);
}

static char *piece_at(const division *self, int64_t block, int64_t bucket) {
    return self->spare.data +
           (block * self->block_items + pieces_of(self, block)[bucket]) * self->spare.stride;
}

/* A bucket that is too long for the cache is only collected. */
static void collect_bucket(const void *argument, const lf_sort_worker *worker, int64_t bucket) {
    const division *self = argument;
    const lf_sort_job *job = worker->job;
    int64_t first = self->starts[bucket], count = self->starts[bucket + 1] - first;
    bool equal = holds_one_word(job, self, bucket), sorts = !equal && count <= job->leaf;
    self->done[bucket] = equal || sorts;
    lf_sort_column to = lf_sort_column_from(self->span->to.keys, first);
    lf_sort_intake intake = {worker, self->medians[bucket]};
    for (int64_t block = 0, taken = 0; taken < count; block++) {
        lf_sort_column piece = {piece_at(self, block, bucket), job->key_size};
        const char *next = piece_at(self, LF_MINIMUM(block + 1, self->blocks - 1), bucket);
        int32_t length = pieces_of(self, block)[bucket + 1] - pieces_of(self, block)[bucket];
        int64_t ahead = LF_MINIMUM(length * self->spare.stride, LF_SORT_PREFETCH_BYTES);
        for (int64_t at = 0; at < ahead; at += LF_CACHE_LINE)
            __builtin_prefetch(next + at);
        if (sorts)
            lf_sort_take_in(&intake, piece, length);
        else
            lf_sort_move(job, lf_sort_column_from(to, taken), piece, length, job->key_size);
        taken += length;
    }
    if (sorts)
        lf_sort_give_out(&intake, to);
}

void lf_sort_by_sample(const lf_sort_worker *worker, const lf_sort_span *span) {
    const lf_sort_job *job = worker->job;
    bool done[SPLITTER_ROOM + 1];
    division self = {span, lf_sort_column_from(job->spare.keys, span->place), .done = done,
                     .pieces = job->pieces + span->place / (LF_SORT_LEAST_PIECE / 2)};
    int64_t shares = LF_MINIMUM(span->count / LF_SORT_BATCH_ITEMS, 2 * lf_sort_threads(worker));
    self.block_items = lf_divide_up(
        span->count, lf_round_up(lf_divide_up(span->count, job->leaf), worker->team ? shares : 1));
    self.blocks = lf_divide_up(span->count, self.block_items);
    choose_splitters(worker, &self);
    lf_sort_share(worker, self.blocks, divide_block, &self);
    int32_t buckets = self.splitter_count + 1;
    for (int64_t block = 0; block < self.blocks; block++)
        for (int32_t bucket = 0; bucket <= buckets; bucket++)
            self.starts[bucket] += pieces_of(&self, block)[bucket];
    lf_sort_share(worker, buckets, collect_bucket, &self);
    lf_sort_span collected = *span;
    collected.from = span->to;
    lf_sort_buckets(worker, &collected, self.starts, done, buckets);
}
