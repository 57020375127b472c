/* Chooses candidates among words that lie in memory.
 *
 * Where k is small, the words are dealt into a few more than k groups. The k-th least of the
 * groups' minima bounds the first k words, and lets few others pass, in whatever order the line is.
 * If it does let many pass, a quickselect finds the exact bound. */
#include "ops/topk/cpu/job.h"

enum { STEP = LF_TOPK_STEP, STEP_ROOM = STEP + LF_WIDEST_VECTOR };

void lf_topk_encode(const lf_topk_job *job, char *words, lf_topk_keys keys) {
    const lf_topk_plan *plan = job->plan;
    int64_t step = keys.stride == plan->key_size ? INT32_MAX : STEP;
    for (int64_t done = 0; done < keys.count; done += step) {
        int32_t count = (int32_t)LF_MINIMUM(keys.count - done, step);
        const char *from = keys.data + done * keys.stride;
        alignas(LF_CACHE_LINE) char dense[STEP * sizeof(uint64_t)];
        if (step == STEP)
            job->sort.mover->move(dense, from,
                                  &(lf_pieces){count, plan->key_size, plan->key_size, keys.stride});
        job->sort.keys->encode(&plan->order, plan->key_size, words + done * job->word_size,
                               step == STEP ? dense : from, count);
    }
}

/* As in the sort, a bad split is followed by one at the middle of the words' range. */
int64_t lf_topk_select(const lf_topk_worker *worker, const char *words, int64_t given, int64_t k,
                       int64_t *less) {
    const lf_topk_job *job = worker->job;
    const lf_sort_word_kernels *kernels = job->sort.words;
    char *lows = worker->memory + job->at.low, *highs = worker->memory + job->at.high;
    int32_t count = (int32_t)given;
    lf_sort_extent known = {job->least, job->greatest};
    *less = 0;
    for (bool wary = false; count > LF_TOPK_SORTED_WORDS;) {
        if (wary && known.low < known.high) {
            known = LF_SORT_NO_EXTENT;
            kernels->survey(words, count, 0, &known);
        }
        if (known.low == known.high)
            return known.low;
        int64_t pivot = wary ? (known.low & known.high) + ((known.low ^ known.high) >> 1)
                             : LF_MINIMUM(kernels->pivot(words, count), known.high - 1);
        int32_t low = kernels->split(lows, highs, words, count, pivot);
        bool is_low = k <= *less + low;
        int32_t kept = is_low ? low : count - low;
        wary = count - kept < count / LF_SORT_BAD_SPLIT;
        known =
            is_low ? (lf_sort_extent){known.low, pivot} : (lf_sort_extent){pivot + 1, known.high};
        *less += is_low ? 0 : low;
        words = is_low ? lows : highs;
        count = kept;
    }
    kernels->sort(lows, words, count, worker->memory + job->at.stack);
    int64_t place = k - *less - 1, word = lf_topk_word(job, lows, place);
    while (place > 0 && lf_topk_word(job, lows, place - 1) == word)
        place--;
    *less += place;
    return word;
}

/* Returns how many of the listed words it keeps: those under the bound, and `*ties` of the others.
 */
LF_INLINE int64_t keep_as(uint32_t size, lf_topk_list to, lf_topk_list from, int64_t first,
                          const int32_t *places, int32_t count, int64_t bound, int64_t *ties) {
    int64_t kept = 0, left = *ties;
    for (int32_t i = 0; i < count; i++) {
        int64_t place = places[i];
        uint64_t word = lf_load_bits(from.words + place * size, size);
        bool tied = size == 8 ? word == (uint64_t)bound : word == (uint32_t)bound;
        lf_store_bits(to.words + kept * size, size, word);
        to.indices[kept] = from.indices ? from.indices[place] : first + place;
        left -= tied;
        kept += !tied | (left >= 0);
    }
    *ties = left;
    return kept;
}

/* Keeps the words under a bound, and the first few that equal it. Gives up after `most`. */
static int64_t keep(const lf_topk_job *job, lf_topk_list to, lf_topk_list from, int64_t first,
                    int64_t count, int64_t bound, int64_t ties, int64_t most) {
    int64_t kept = 0;
    for (int64_t done = 0; done < count && kept <= most && (ties > 0 || bound > job->least);
         done += STEP) {
        int32_t places[STEP_ROOM];
        lf_topk_list rest = {from.words + done * job->word_size,
                             from.indices ? from.indices + done : nullptr};
        int32_t listed =
            job->kernels->list(places, rest.words, (int32_t)LF_MINIMUM(count - done, STEP),
                               job->least, ties > 0 ? bound : bound - 1);

        lf_topk_list next = lf_topk_list_from(job, to, kept);
        int32_t taken = listed; /* a long list may be all ties */
        if (ties > 0 && listed > 2 * ties + LF_TOPK_SPARE_CANDIDATES) {
            lf_topk_census census = {};
            job->kernels->count(rest.words, (int32_t)LF_MINIMUM(count - done, STEP), bound,
                                &census);
            taken = census.less ? listed : (int32_t)ties;
        }
        kept += job->word_size == 8
                    ? keep_as(8, next, rest, first + done, places, taken, bound, &ties)
                    : keep_as(4, next, rest, first + done, places, taken, bound, &ties);
    }
    return kept;
}

/* The place of the n-th word that equals one, counting from 0. */
static int64_t find(const lf_topk_job *job, const char *words, int64_t count, int64_t word,
                    int64_t n) {
    for (int64_t done = 0;; done += STEP) {
        int32_t places[STEP_ROOM];
        int32_t listed = job->kernels->list(places, words + done * job->word_size,
                                            (int32_t)LF_MINIMUM(count - done, STEP), word, word);
        if (n < listed)
            return done + places[n];
        n -= listed;
    }
}

int64_t lf_topk_choose(const lf_topk_worker *worker, lf_topk_list to, lf_topk_list from,
                       int64_t first, int64_t count, int64_t k) {
    const lf_topk_job *job = worker->job;
    int64_t less, groups = lf_round_up(k * LF_TOPK_GROUPS_PER_PLACE, 2 * job->sort.words->lanes);
    if (!job->plan->last_only && !from.indices && 2 * groups <= count) {
        char *minima = worker->memory + job->at.minima;
        job->kernels->minima(minima, (int32_t)groups, from.words, (int32_t)count);
        int64_t bound = lf_topk_select(worker, minima, groups, k, &less);
        int64_t most = lf_topk_most_candidates(job->plan, k);
        int64_t kept = keep(job, to, from, first, count, bound, k - less, most);
        if (kept <= most)
            return kept;
    }
    int64_t bound = lf_topk_select(worker, from.words, count, k, &less);
    if (!job->plan->last_only)
        return keep(job, to, from, first, count, bound, k - less, k);
    int64_t place = find(job, from.words, count, bound, k - less - 1);
    lf_store_bits(to.words, job->word_size, (uint64_t)bound);
    to.indices[0] = from.indices ? from.indices[place] : first + place;
    return 1;
}
