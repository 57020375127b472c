/* Bounds on the k-th word of a long line, from one key of each of its equal stretches. */
#include "ops/sort/cpu/samples.h"
#include "ops/topk/cpu/job.h"

static int64_t sample_size(int64_t length, int64_t k) {
    double weight = (double)length + (double)(LF_TOPK_SAMPLE_WEIGHT * LF_MINIMUM(k, length / 2));
    return LF_MINIMUM((int64_t)__builtin_sqrt(weight), LF_TOPK_HELD_KEYS);
}

/* How far a bound lies from its expected rank in the sample. */
static double slack_for(int64_t size, double share) {
    return (double)LF_TOPK_DEVIATIONS * (__builtin_sqrt((double)size * share * (1 - share)) + 1);
}

int64_t lf_topk_margin(int64_t length, int64_t k) {
    int64_t size = sample_size(length, k);
    double slack = slack_for(size, (double)LF_MINIMUM(k, length / 2) / (double)length);
    double ranks = 2 * slack + 2 * (double)LF_TOPK_DEVIATIONS * __builtin_sqrt(slack);
    return (int64_t)(ranks * (double)length / (double)size);
}

lf_topk_bounds lf_topk_sample(const lf_topk_worker *worker, lf_topk_keys keys, int64_t k) {
    const lf_topk_job *job = worker->job;
    uint32_t key_size = job->plan->key_size;
    int64_t size = sample_size(keys.count, k), stretch = keys.count / size, less;
    size = LF_MINIMUM(keys.count / stretch, LF_TOPK_HELD_KEYS); /* so that few keys are left over */
    char *taken = worker->memory + job->at.low, *words = worker->memory + job->at.held;
    for (int32_t i = 0; i < size; i++)
        lf_store_bits(
            taken + (int64_t)i * key_size, key_size,
            lf_load_bits(keys.data + lf_sort_sample_place(i, stretch) * keys.stride, key_size));
    lf_topk_encode(job, words, (lf_topk_keys){taken, key_size, size});
    double share = (double)k / (double)keys.count, slack = slack_for(size, share);
    int64_t low = (int64_t)(share * (double)size - slack),
            high = (int64_t)(share * (double)size + slack) + 1;
    return (lf_topk_bounds){
        low > 0 && job->plan->last_only ? lf_topk_select(worker, words, size, low, &less)
                                        : job->least,
        high <= size ? lf_topk_select(worker, words, size, high, &less) : job->greatest};
}
