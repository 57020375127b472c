#include "ops/sort/cpu/pass.h"

#include "ops/sort/cpu/scatter.h"

lf_sort_pass lf_sort_pass_over(const lf_sort_worker *leader, const lf_sort_span *span) {
    int64_t parts = leader->team ? LF_SORT_PARTS_PER_THREAD * leader->team->size : 1;
    parts = LF_MINIMUM(parts, lf_divide_up(span->count, LF_SORT_BATCH_ITEMS));
    return (lf_sort_pass){leader, *span, parts, lf_divide_up(span->count, parts)};
}

void lf_sort_pass_by_byte(lf_sort_pass *pass, int64_t word, int32_t byte) {
    int64_t mask = (256 << 8 * byte) - 1, high = word | mask;
    pass->scale = (lf_sort_scale){word & ~mask, high, high, high, 8 * byte};
    pass->bins = 256;
}

bool lf_sort_next_step(const lf_sort_pass *pass, int64_t part, int32_t items, lf_sort_step *step) {
    step->done += step->count;
    int64_t first = part * pass->part_items + step->done;
    int64_t end = LF_MINIMUM((part + 1) * pass->part_items, pass->span.count);
    if (first >= end)
        return false;
    step->count = (int32_t)LF_MINIMUM(end - first, items);
    step->from = lf_sort_side_from(pass->span.from, first);
    return true;
}

/* The members hold the tables, whoever works on them. */
int64_t *lf_sort_counts(const lf_sort_pass *pass, int64_t part) {
    const lf_sort_worker *leader = pass->leader;
    int64_t seat = part / LF_SORT_PARTS_PER_THREAD;
    char *tables = lf_sort_at(leader, leader->job->places.counts);
    return (int64_t *)(tables + (seat > 0 ? seat * leader->team->member_bytes : 0)) +
           (part % LF_SORT_PARTS_PER_THREAD << LF_SORT_MOST_BIN_BITS);
}

/* Of the words in the worker's buffer. */
static const int32_t *find_digits(const lf_sort_pass *pass, const lf_sort_worker *worker,
                                  int32_t count) {
    const lf_sort_job *job = worker->job;
    int32_t *digits = lf_sort_at(worker, job->places.tags);
    const void *words = lf_sort_at(worker, job->places.words);
    if (pass->words)
        job->words->look_up(digits, words, count, pass->words, pass->bins);
    else
        job->words->digits(digits, words, count, &pass->scale);
    return digits;
}

typedef struct counting {
    const lf_sort_pass *pass;
    bool *failed;
} counting;

static void count_part(const void *argument, const lf_sort_worker *worker, int64_t part) {
    const counting *self = argument;
    const lf_sort_pass *pass = self->pass;
    const lf_sort_job *job = worker->job;
    int64_t *counts = memset(lf_sort_counts(pass, part), 0, (size_t)pass->bins * sizeof *counts);
    int32_t items = pass->words ? LF_SORT_BATCH_ITEMS : LF_SORT_STEP_ITEMS;
    for (lf_sort_step step = {}; !__atomic_load_n(self->failed, __ATOMIC_RELAXED) &&
                                 lf_sort_next_step(pass, part, items, &step);) {
        bool fails = lf_sort_encode(worker, step.from.keys, step.count) && pass->exact && job->bare;
        if (pass->words)
            fails |= !job->words->tally(counts, lf_sort_at(worker, job->places.words), step.count,
                                        pass->words, pass->bins);
        else
            lf_sort_count_digits(counts, find_digits(pass, worker, step.count), step.count,
                                 lf_sort_column_from(step.from.keys, step.count));
        if (fails)
            __atomic_store_n(self->failed, true, __ATOMIC_RELAXED);
    }
}

bool lf_sort_pass_count(const lf_sort_pass *pass) {
    bool failed = false;
    lf_sort_share(pass->leader, pass->parts, count_part, &(counting){pass, &failed});
    return !failed;
}

/* Adds to each part's counts those of the parts before it, and returns the last. */
static const int64_t *accumulate(const lf_sort_pass *pass) {
    int64_t *before = lf_sort_counts(pass, 0);
    for (int64_t part = 1; part < pass->parts; part++) {
        int64_t *counts = lf_sort_counts(pass, part);
        for (int32_t bin = 0, bins = pass->bins; bin < bins; bin++)
            counts[bin] += before[bin];
        before = counts;
    }
    return before;
}

/* Any two neighbouring buckets together pass the aim, which bounds their number. */
static int32_t form_buckets(const lf_sort_pass *pass, int64_t aim, uint16_t *bucket_of,
                            int64_t *starts) {
    const int64_t *totals = accumulate(pass);
    int32_t bucket = 0;
    int64_t start = starts[0] = 0, end = 0;
    for (int32_t bin = 0, bins = pass->bins; bin < bins; end += totals[bin++]) {
        if (end + totals[bin] - start > aim && end > start && totals[bin] > 0)
            starts[++bucket] = start = end;
        bucket_of[bin] = (uint16_t)bucket;
    }
    starts[bucket + 1] = end;
    return bucket + 1;
}

typedef struct scattering {
    const lf_sort_pass *pass;
    lf_sort_side target; /* has no keys if they are not needed again */
    const uint16_t *bucket_of;
    const int64_t *starts;
    int32_t buckets;
} scattering;

/* Where a part starts in each bucket. */
static int64_t *find_cursors(const scattering *self, const lf_sort_worker *worker, int64_t part) {
    int64_t *cursors = lf_sort_at(worker, worker->job->places.cursors);
    memcpy(cursors, self->starts, (size_t)self->buckets * sizeof *cursors);
    if (part == 0)
        return cursors;
    const int64_t *before = lf_sort_counts(self->pass, part - 1);
    for (int32_t bin = 0; bin < self->pass->bins; bin++)
        cursors[self->bucket_of[bin]] += before[bin];
    return cursors;
}

/* As keys that are nearly sorted or reversed are. */
static bool is_one_bucket(const scattering *self, const int32_t *digits, int32_t count) {
    uint16_t bucket = self->bucket_of[digits[0]];
    if (self->bucket_of[digits[count - 1]] != bucket)
        return false;
    lf_sort_extent extent = LF_SORT_NO_EXTENT;
    self->pass->leader->job->words32->survey(digits, count, 0, &extent);
    return self->bucket_of[extent.low] == self->bucket_of[extent.high];
}

static void scatter_part(const void *argument, const lf_sort_worker *worker, int64_t part) {
    const scattering *self = argument;
    const lf_sort_job *job = worker->job;
    lf_sort_scattering to = {self->target.keys.data, self->target.values.data,
                             find_cursors(self, worker, part), self->bucket_of};
    for (lf_sort_step step = {}; lf_sort_next_step(self->pass, part, LF_SORT_STEP_ITEMS, &step);) {
        lf_sort_side from = step.from;
        from.keys = (lf_sort_column){(char *)lf_sort_reach_keys(worker, from.keys, step.count),
                                     job->key_size};
        lf_sort_encode(worker, from.keys, step.count);
        const int32_t *digits = find_digits(self->pass, worker, step.count);
        if (is_one_bucket(self, digits, step.count)) {
            int64_t *cursor = &to.cursors[self->bucket_of[digits[0]]];
            lf_sort_side there = lf_sort_side_from(self->target, *cursor);
            if (there.keys.data)
                lf_sort_move(job, there.keys, from.keys, step.count, job->key_size);
            lf_sort_move_values(job, there.values, from, step.count);
            *cursor += step.count;
        } else {
            lf_sort_scatter(job, &to, &from, digits, step.count);
        }
    }
}

/* The output, unless it has gaps, the items come from there, or just one more pass will follow. Or
 * else the spare memory, which the items must first leave. */
static lf_sort_side choose_target(const lf_sort_job *job, lf_sort_pass *pass) {
    lf_sort_span *span = &pass->span;
    lf_sort_side *from = &span->from, *to = &span->to;
    lf_sort_side spare = lf_sort_side_from(job->spare, span->place);
    if (!to->keys.data)
        to->keys = (lf_sort_column){job->second_keys + span->place * job->key_size, job->key_size};
    bool dense = to->keys.stride == job->key_size && to->values.stride == job->value_size;
    if (dense && lf_sort_is_apart(span) && (pass->exact || !span->narrow))
        return *to;
    if (from->keys.data == spare.keys.data) {
        lf_sort_move(job, to->keys, from->keys, span->count, job->key_size);
        lf_sort_move_values(job, to->values, *from, span->count);
        *from = *to;
    }
    return spare;
}

void lf_sort_pass_finish(lf_sort_pass *pass, int64_t aim) {
    const lf_sort_job *job = pass->leader->job;
    uint16_t *bucket_of = lf_sort_at(pass->leader, job->places.bucket_of);
    int64_t starts[LF_SORT_MOST_BUCKETS + 1];
    int32_t buckets = form_buckets(pass, aim, bucket_of, starts);

    scattering self = {pass, choose_target(job, pass), bucket_of, starts, buckets};
    bool last = pass->exact && self.target.keys.data == pass->span.to.keys.data;
    if (last && !job->plan->sorted_keys)
        self.target.keys.data = nullptr;
    lf_sort_share(pass->leader, pass->parts, scatter_part, &self);
    pass->span.from = self.target;
    if (!last)
        lf_sort_buckets(pass->leader, &pass->span, starts, nullptr, buckets);
}
