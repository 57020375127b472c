/* A pass over the leading digit, for long spans of ranked keys.
 *
 * A sample sets the scale of the digits, and keys beyond it take the first or the last. A bucket
 * that kept much of its span is scaled by all its keys instead. So two passes narrow the keys'
 * range by a digit at least, whatever the input. Many keys of 16 bits need no scale. */
#include "ops/sort/cpu/pass.h"

/* A part's extent lies where its counts will. */
static lf_sort_extent *extent_of(const lf_sort_pass *pass, int64_t part) {
    return (lf_sort_extent *)lf_sort_counts(pass, part);
}

static void survey_part(const void *pass, const lf_sort_worker *worker, int64_t part) {
    const lf_sort_job *job = worker->job;
    *extent_of(pass, part) = LF_SORT_NO_EXTENT;
    for (lf_sort_step step = {}; lf_sort_next_step(pass, part, LF_SORT_BATCH_ITEMS, &step);)
        job->words->survey(lf_sort_read_words(worker, step.from.keys, step.count), step.count,
                           job->zero, extent_of(pass, part));
}

static lf_sort_extent find_extent(const lf_sort_pass *pass) {
    const lf_sort_job *job = pass->leader->job;
    lf_sort_extent all = LF_SORT_NO_EXTENT;
    if (!pass->span.wary) {
        job->words->survey(lf_sort_sample(pass->leader, &pass->span, LF_SORT_SAMPLES),
                           LF_SORT_SAMPLES, job->zero, &all);
        return all;
    }
    lf_sort_share(pass->leader, pass->parts, survey_part, pass);
    for (int64_t part = 0; part < pass->parts; part++) {
        const lf_sort_extent *own = extent_of(pass, part);
        all =
            (lf_sort_extent){LF_MINIMUM(all.low, own->low), LF_MAXIMUM(all.high, own->high),
                             LF_MINIMUM(all.above, own->above), LF_MINIMUM(all.below, own->below)};
    }
    return all;
}

static void sort_by_two_bytes(lf_sort_pass *pass) {
    lf_sort_pass_by_byte(pass, pass->leader->job->least, 1);
    pass->span.narrow = true;
    lf_sort_pass_count(pass);
    if (!lf_sort_if_packed(pass))
        lf_sort_pass_finish(pass, 1);
}

void lf_sort_by_radix(const lf_sort_worker *worker, const lf_sort_span *span) {
    lf_sort_pass pass = lf_sort_pass_over(worker, span);
    if (!worker->job->bare && worker->job->plan->order.bits <= 16 &&
        span->count >= LF_SORT_TWO_BYTE_ITEMS)
        return sort_by_two_bytes(&pass);
    lf_sort_extent extent = find_extent(&pass);
    int32_t bits = lf_log2_up(span->count / LF_SORT_ITEMS_PER_BIN);
    bits = LF_MINIMUM(LF_MAXIMUM(bits, LF_SORT_LEAST_BIN_BITS), LF_SORT_MOST_BIN_BITS);
    pass.scale = lf_sort_scale_for(worker->job, &extent, bits);
    pass.bins = 1 << bits;
    lf_sort_pass_count(&pass);
    int64_t aim = LF_MAXIMUM(span->count / (LF_SORT_MOST_BUCKETS / 2 - 1), LF_SORT_BUCKET_ITEMS);
    lf_sort_pass_finish(&pass, aim > worker->job->leaf ? span->count / LF_SORT_FIRST_FAN : aim);
}
