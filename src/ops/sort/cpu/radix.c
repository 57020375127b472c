/* A stable pass over the leading digit, for long spans of ranked keys.
 *
 * A sample sets the scale of the digits, and keys beyond it take the first or the last. The keys of
 * each digit are counted, neighbouring digits are joined into buckets of about one size, and the
 * items are scattered: to the output, or to the spare memory if they come from there.
 *
 * A bucket that kept much of its span is scaled by all its keys and not by a sample. So two passes
 * narrow the keys' range by a digit at least, whatever the input. */
#include "ops/sort/cpu/move.h"

#include <string.h>

typedef struct pass {
    lf_sort_span span;
    lf_sort_side target;
    const lf_sort_worker *leader;
    int64_t parts, part_items;
    lf_sort_scale scale;
    int32_t bins;
} pass;

/* A part's extent, then its count of each digit, and then its cursor in each bucket. The members
 * hold the tables, whoever works on them. */
static int64_t *table_of(const pass *self, int64_t part) {
    const lf_sort_worker *leader = self->leader;
    int64_t seat = part / LF_SORT_PARTS_PER_THREAD;
    char *tables = lf_sort_at(leader, leader->job->places.counts);
    return (int64_t *)(tables + (seat > 0 ? seat * leader->team->member_bytes : 0)) +
           (part % LF_SORT_PARTS_PER_THREAD << LF_SORT_MOST_BIN_BITS);
}

/* Moves on to the next items of a part. Start from zeros. */
static bool next_step(const pass *self, int64_t part, lf_sort_side *from, int64_t *done,
                      int32_t *count) {
    int64_t first = part * self->part_items + (*done += *count);
    int64_t end = LF_MINIMUM((part + 1) * self->part_items, self->span.count);
    if (first >= end)
        return false;
    *count = (int32_t)LF_MINIMUM(end - first, LF_SORT_STEP_ITEMS);
    *from = lf_sort_side_from(self->span.from, first);
    return true;
}

static void survey_part(const void *argument, const lf_sort_worker *worker, int64_t part) {
    lf_sort_extent *extent = (lf_sort_extent *)table_of(argument, part);
    *extent = LF_SORT_NO_EXTENT;
    lf_sort_side from;
    int32_t count = 0;
    for (int64_t done = 0; next_step(argument, part, &from, &done, &count);)
        worker->job->words->survey(lf_sort_read_words(worker, from.keys, count), count,
                                   worker->job->zero, extent);
}

static void choose_scale(pass *self) {
    const lf_sort_job *job = self->leader->job;
    lf_sort_extent extent = LF_SORT_NO_EXTENT;
    if (self->span.wary)
        lf_sort_share(self->leader, self->parts, survey_part, self);
    else
        job->words->survey(lf_sort_sample(self->leader, &self->span, LF_SORT_RADIX_SAMPLES),
                           LF_SORT_RADIX_SAMPLES, job->zero, &extent);
    for (int64_t part = 0; self->span.wary && part < self->parts; part++) {
        const lf_sort_extent *own = (const lf_sort_extent *)table_of(self, part);
        extent = (lf_sort_extent){
            LF_MINIMUM(extent.low, own->low), LF_MAXIMUM(extent.high, own->high),
            LF_MINIMUM(extent.above, own->above), LF_MINIMUM(extent.below, own->below)};
    }
    int32_t bits = lf_log2_up(self->part_items / LF_SORT_ITEMS_PER_BIN);
    bits = LF_MINIMUM(LF_MAXIMUM(bits, LF_SORT_LEAST_BIN_BITS), LF_SORT_MOST_BIN_BITS);
    self->scale = lf_sort_scale_for(job, &extent, bits);
    self->bins = 1 << bits;
}

static const int32_t *read_digits(const pass *self, const lf_sort_worker *worker,
                                  lf_sort_column keys, int32_t count) {
    int32_t *digits = lf_sort_at(worker, worker->job->places.tags);
    worker->job->words->digits(digits, lf_sort_read_words(worker, keys, count), count,
                               &self->scale);
    return digits;
}

static void count_part(const void *argument, const lf_sort_worker *worker, int64_t part) {
    const pass *self = argument;
    int64_t *counts = memset(table_of(self, part), 0, (size_t)self->bins * sizeof *counts);
    lf_sort_side from;
    int32_t count = 0;
    for (int64_t done = 0; next_step(self, part, &from, &done, &count);) {
        const int32_t *digits = read_digits(self, worker, from.keys, count);
#pragma clang loop unroll_count(4)
        for (int32_t i = 0; i < count; i++)
            counts[digits[i]]++;
    }
}

/* Two neighbouring buckets together pass the aim, which bounds their number. */
[[gnu::noinline]] static int32_t form_buckets(const pass *self, int64_t *starts) {
    const lf_sort_job *job = self->leader->job;
    uint16_t *bucket_of = lf_sort_at(self->leader, job->places.bucket_of);
    int64_t aim =
        LF_MAXIMUM(self->span.count / (LF_SORT_MOST_BUCKETS / 2 - 1), LF_SORT_BUCKET_ITEMS);
    if (aim > job->leaf)
        aim = self->span.count / LF_SORT_FIRST_FAN;
    int32_t bucket = 0;
    starts[0] = starts[1] = 0;
    for (int32_t bin = 0; bin < self->bins; bin++) {
        int64_t count = 0, held = starts[bucket + 1] - starts[bucket];
        for (int64_t part = 0; part < self->parts; part++)
            count += table_of(self, part)[bin];
        if (held > 0 && count > 0 && held + count > aim) {
            bucket++;
            starts[bucket + 1] = starts[bucket];
        }
        starts[bucket + 1] += count;
        bucket_of[bin] = (uint16_t)bucket;
    }
    int64_t cursors[LF_SORT_MOST_BUCKETS];
    memcpy(cursors, starts, (size_t)(bucket + 1) * sizeof *cursors);
    for (int64_t part = 0; part < self->parts; part++) {
        int64_t *table = table_of(self, part);
        for (int32_t bin = 0, last = -1; bin < self->bins; last = bucket_of[bin++]) {
            int64_t count = table[bin];
            if (bucket_of[bin] != last)
                table[bucket_of[bin]] = cursors[bucket_of[bin]];
            cursors[bucket_of[bin]] += count;
        }
    }
    return bucket + 1;
}

static void scatter_part(const void *argument, const lf_sort_worker *worker, int64_t part) {
    const pass *self = argument;
    const lf_sort_job *job = worker->job;
    lf_sort_scattering to = {self->target.keys.data, self->target.values.data, table_of(self, part),
                             lf_sort_at(self->leader, job->places.bucket_of)};
    lf_sort_column indices = {lf_sort_at(worker, job->places.values), job->value_size};
    lf_sort_side from;
    int32_t count = 0;
    for (int64_t done = 0; next_step(self, part, &from, &done, &count);) {
        if (!from.values.data) {
            lf_sort_move_items(job, (lf_sort_side){from.keys, indices}, from, count);
            from.values = indices;
        }
        from.keys =
            (lf_sort_column){(char *)lf_sort_reach_keys(worker, from.keys, count), job->key_size};
        lf_sort_scatter(job, &to, from.keys.data, from.values,
                        read_digits(self, worker, from.keys, count), count);
    }
}

void lf_sort_by_radix(const lf_sort_worker *worker, const lf_sort_span *span) {
    const lf_sort_job *job = worker->job;
    lf_sort_side spare = lf_sort_side_from(job->spare, span->place);
    pass self = {*span, spare, worker, .parts = 1};
    lf_sort_side *from = &self.span.from, *to = &self.span.to;
    if (!to->keys.data)
        to->keys = (lf_sort_column){job->second_keys + span->place * job->key_size, job->key_size};
    bool dense = to->keys.stride == job->key_size && to->values.stride == job->value_size;
    if (!dense && from->keys.data == spare.keys.data) {
        lf_sort_move(job, to->keys, from->keys, span->count, job->key_size);
        lf_sort_move(job, to->values, from->values, span->count, job->value_size);
        *from = *to;
    }
    if (dense && from->keys.data != to->keys.data &&
        (!to->values.data || from->values.data != to->values.data))
        self.target = *to;
    if (worker->team)
        self.parts = LF_MINIMUM(span->count / LF_SORT_BATCH_ITEMS,
                                LF_SORT_PARTS_PER_THREAD * worker->team->size);
    self.part_items = lf_divide_up(span->count, self.parts);
    choose_scale(&self);
    lf_sort_share(worker, self.parts, count_part, &self);
    int64_t starts[LF_SORT_MOST_BUCKETS + 1];
    int32_t buckets = form_buckets(&self, starts);
    lf_sort_share(worker, self.parts, scatter_part, &self);
    *from = self.target;
    lf_sort_buckets(worker, &self.span, starts, nullptr, buckets);
}
