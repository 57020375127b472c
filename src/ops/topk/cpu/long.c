/* Chooses the candidates of a long line in one pass, after Floyd and Rivest.
 *
 * A sample from all over the line gives a bound that the k-th word is very likely to lie under, and
 * for the k-th value one that it lies over. The pass lists the words strictly between them, so
 * neither the line's order nor its ties make the list long. Words that equal a bound are looked for
 * only if they turn out to be needed.
 *
 * If the sample misleads, passes that count halve the range of words until the k-th is known: at
 * most one for each bit.
 *
 * Threads take *parts* of the line, each with a small slot for its list. A part that needs more is
 * listed again once its place in the whole list is known. */
#include "ops/topk/cpu/job.h"

#include <string.h>

enum { STEP = LF_TOPK_STEP };

typedef struct part {
    lf_topk_census census;
    int64_t listed, start;
} part;

/* A pass lists the words from `low` to `high`, and counts beside `pivot`. */
typedef struct pass {
    const lf_topk_worker *worker;
    lf_topk_keys keys;
    lf_topk_list list;
    bool lists, counts;
    int64_t low, high, pivot;
    int64_t part_count, part_keys, slot_items;
    part all, *parts;
} pass;

/* Lists as many as there is room for, after skipping some. With `stops`, it counts no further. */
static part scan(const pass *self, int64_t first, int64_t end, lf_topk_list to, int64_t room,
                 int64_t skipped, bool stops) {
    const lf_topk_job *job = self->worker->job;
    const lf_topk_keys *keys = &self->keys;
    part found = {.listed = -skipped};
    alignas(LF_CACHE_LINE) char words[STEP * sizeof(int64_t) + 2 * LF_WIDEST_VECTOR];
    int32_t places[STEP + LF_WIDEST_VECTOR];
    for (; first < end && !(stops && found.listed >= room); first += STEP) {
        int32_t count = (int32_t)LF_MINIMUM(end - first, STEP);
        lf_topk_encode(job, words,
                       (lf_topk_keys){keys->data + first * keys->stride, keys->stride, count});
        if (self->counts)
            job->kernels->count(words, count, self->pivot, &found.census);
        int64_t listed =
            self->lists ? job->kernels->list(places, words, count, self->low, self->high) : 0;
        int64_t at = found.listed, index = keys->first + first, size = job->word_size == 8 ? 8 : 4;
        for (int64_t i = LF_MAXIMUM(-at, 0), last = LF_MINIMUM(listed, room - at); i < last; i++) {
            lf_store_bits(to.words + (at + i) * size, (uint32_t)size,
                          lf_load_bits(words + places[i] * size, (uint32_t)size));
            to.indices[at + i] = index + places[i];
        }
        found.listed += listed;
    }
    return found;
}

static part scan_part(const pass *self, int64_t index, lf_topk_list to, int64_t room) {
    int64_t first = index * self->part_keys;
    return scan(self, first, LF_MINIMUM(first + self->part_keys, self->keys.count), to, room, 0,
                false);
}

static void fill_slots(const void *argument, lf_member *member) {
    const pass *self = argument;
    const lf_topk_job *job = self->worker->job;
    for (lf_range parts; lf_member_next(member, &parts);)
        for (int64_t index = parts.first; index < parts.end; index++)
            self->parts[index] =
                scan_part(self, index, lf_topk_list_from(job, job->slots, index * self->slot_items),
                          self->slot_items);
}

static void place_part(const pass *self, int64_t index) {
    const lf_topk_job *job = self->worker->job;
    const part *own = &self->parts[index];
    lf_topk_list to = lf_topk_list_from(job, self->list, own->start);
    lf_topk_list slot = lf_topk_list_from(job, job->slots, index * self->slot_items);
    if (own->listed > self->slot_items) {
        scan_part(self, index, to, own->listed);
    } else {
        memcpy(to.words, slot.words, (size_t)own->listed * job->word_size);
        memcpy(to.indices, slot.indices, (size_t)own->listed * sizeof *to.indices);
    }
}

static void place_parts(const void *argument, lf_member *member) {
    for (lf_range parts; lf_member_next(member, &parts);)
        for (int64_t index = parts.first; index < parts.end; index++)
            place_part(argument, index);
}

/* Returns whether the list is complete. */
static bool run_pass(pass *self) {
    const lf_topk_job *job = self->worker->job;
    if (self->part_count == 1) {
        self->all = self->parts[0] = scan_part(self, 0, self->list, job->list_items);
        return self->all.listed <= job->list_items;
    }
    lf_team_run(&job->scanners, self->part_count, fill_slots, self);
    self->all = (part){};
    for (part *each = self->parts; each < self->parts + self->part_count; each++) {
        each->start = self->all.listed;
        self->all.listed += each->listed;
        self->all.census.less += each->census.less;
        self->all.census.equal += each->census.equal;
    }
    if (self->all.listed > 0 && self->all.listed <= job->list_items)
        lf_team_run(&job->scanners, self->part_count, place_parts, self);
    return self->all.listed <= job->list_items;
}

/* Lists up to `wanted` of the words that equal one, from a key on, and after skipping some. */
static int64_t list_ties(pass self, int64_t word, int64_t first, int64_t skipped, lf_topk_list to,
                         int64_t wanted) {
    self.lists = true, self.counts = false;
    self.low = self.high = word;
    return LF_MINIMUM(scan(&self, first, self.keys.count, to, wanted, skipped, true).listed,
                      wanted);
}

static bool is_pivot(const pass *self, int64_t k) {
    return k > self->all.census.less && k <= self->all.census.less + self->all.census.equal;
}

/* Leaves the k-th word as the pivot, with its census. The first try is `guess`. */
static void bisect(pass *self, int64_t k, int64_t guess) {
    int64_t low = self->worker->job->least, high = self->worker->job->greatest;
    self->lists = false, self->counts = true;
    for (self->pivot = guess; run_pass(self), !is_pivot(self, k);) {
        if (k <= self->all.census.less)
            high = self->pivot - 1;
        else
            low = self->pivot + 1;
        self->pivot = (low & high) + ((low ^ high) >> 1);
    }
}

static int64_t choose_first(pass *self, int64_t k, int64_t bound) {
    const lf_topk_job *job = self->worker->job;
    for (;; bisect(self, k, bound), bound = self->pivot) {
        self->lists = bound > job->least, self->counts = false;
        self->low = job->least, self->high = bound - self->lists;
        if (!run_pass(self))
            continue;
        int64_t listed = self->all.listed;
        if (listed < k)
            listed += list_ties(*self, bound, 0, 0, lf_topk_list_from(job, self->list, listed),
                                k - listed);
        if (listed >= k && listed <= lf_topk_most_candidates(job->plan, k))
            return listed;
        if (listed >= k && listed <= job->select_items)
            return lf_topk_choose(self->worker, self->list, self->list, 0, listed, k);
    }
}

static int64_t choose_kth(pass *self, int64_t k, int64_t low, int64_t high) {
    self->lists = low < high && low + 1 < high, self->counts = true;
    self->low = low + self->lists, self->high = high - self->lists, self->pivot = low;
    bool complete = run_pass(self);
    int64_t rank = k - self->all.census.less - self->all.census.equal;
    if (complete && rank > 0 && rank <= self->all.listed)
        return lf_topk_choose(self->worker, self->list, self->list, 0, self->all.listed, rank);
    if (!is_pivot(self, k))
        bisect(self, k, high);
    int64_t skipped = k - self->all.census.less - 1, index = 0;
    for (; skipped >= self->parts[index].census.equal; index++)
        skipped -= self->parts[index].census.equal;
    return list_ties(*self, self->pivot, index * self->part_keys, skipped, self->list, 1);
}

int64_t lf_topk_choose_by_sample(const lf_topk_worker *worker, lf_topk_list to, lf_topk_keys keys,
                                 int64_t k) {
    const lf_topk_job *job = worker->job;
    part parts[LF_TOPK_MOST_PARTS];
    pass self = {worker, keys, to, .part_keys = keys.count, .parts = parts};
    if (worker->leads && job->scanners.size > 1)
        self.part_keys = LF_MAXIMUM(lf_round_up(lf_divide_up(keys.count, LF_TOPK_MOST_PARTS), STEP),
                                    LF_TOPK_PART_KEYS);
    self.part_count = lf_divide_up(keys.count, self.part_keys);
    self.slot_items = job->slot_items / self.part_count;
    lf_topk_bounds bounds = lf_topk_sample(worker, keys, k);
    return job->plan->last_only ? choose_kth(&self, k, bounds.low, bounds.high)
                                : choose_first(&self, k, bounds.high);
}
