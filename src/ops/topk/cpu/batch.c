/* Collects the candidates of a run of lines, sorts them a batch at a time, and writes the results.
 */
#include "ops/common/boxes.h"
#include "ops/topk/cpu/job.h"

enum { BATCH = LF_SORT_BATCH_ITEMS, LINES = LF_TOPK_BATCH_LINES };

/* One line alone may have more candidates than a batch. */
typedef struct batch {
    const lf_topk_worker *worker;
    const lf_topk_run *run;
    lf_topk_list list;
    int64_t first_line, lines, items;
    int32_t lengths[LINES];
    int64_t wanted[LINES]; /* of each line's sorted candidates */
} batch;

/* Makes candidates of all the keys from `first` up to `end`, as the last of the batch's. */
static void take_all(const batch *self, int64_t first, int64_t end) {
    const lf_topk_job *job = self->worker->job;
    const lf_topk_run *run = self->run;
    for (; first < end; first += BATCH) {
        lf_topk_list to = lf_topk_list_from(job, self->list, self->items - (end - first));
        int32_t count = (int32_t)LF_MINIMUM(end - first, BATCH);
        lf_topk_encode(job, to.words,
                       (lf_topk_keys){run->keys + first * run->stride, run->stride, count});
        job->sort.words64->write_indices((char *)to.indices, sizeof *to.indices,
                                         &(lf_sort_indices){first}, count);
    }
}

/* Gives the indices in order. */
static const int64_t *sort_candidates(const batch *self) {
    const lf_topk_worker *worker = self->worker;
    const lf_topk_job *job = worker->job;
    const lf_team *team = &job->sorters;
    lf_sort_worker sorter = {&job->sort,
                             team->members + worker->seat * team->member_bytes + LF_CACHE_LINE,
                             worker->leads ? team : nullptr};
    lf_sort_side list = {{self->list.words, job->word_size},
                         {(char *)self->list.indices, sizeof(int64_t)}};
    lf_sort_span span = {list, list, self->items, worker->seat * job->sorting.along.length};
    if (self->items < 2)
        return self->list.indices;
    if (self->items <= BATCH)
        span.to.values.data = worker->memory + job->at.sorted;
    if (self->lines == 1) {
        lf_sort_one(&sorter, &span);
    } else {
        lf_sort_rows rows = {(int32_t)self->items, .lengths = self->lengths};
        job->sort.words32->number_places(&rows, (int32_t *)(worker->memory + job->at.places));
        lf_sort_batch(&sorter, &span, &rows);
    }
    return (const int64_t *)span.to.values.data;
}

/* Writes one output. `size` is a constant, and so is whether it takes keys or their indices. */
LF_INLINE void write_as(uint32_t size, bool takes_keys, const batch *self, const int64_t *sorted) {
    const lf_topk_job *job = self->worker->job;
    const lf_topk_plan *plan = job->plan;
    int operand = takes_keys ? LF_TOPK_VALUES : LF_TOPK_INDICES;
    int64_t step = plan->along.strides[operand],
            line_step = lf_innermost(&job->lines)->strides[operand];
    char *output = takes_keys ? plan->values : plan->indices;
    const char *keys = self->run->keys;
    int64_t stride = self->run->stride, places = lf_topk_places(plan), lines = self->lines;
    int64_t length = plan->segments.offsets ? 0 : plan->along.length,
            first = self->first_line * length;
    int64_t start = self->run->start.of[operand] + self->first_line * line_step;
    bool last_only = plan->last_only;
    for (int64_t line = 0; line < lines;
         sorted += self->lengths[line++], start += line_step, first += length) {
        int64_t wanted = self->wanted[line], filled = LF_MINIMUM(wanted, places), place = 0;
        const int64_t *chosen = sorted + (last_only ? wanted - filled : 0);
#pragma clang loop vectorize(disable) unroll(disable)
        for (; place < filled; place++)
            lf_store_bits(output + start + place * step, size,
                          takes_keys ? lf_load_bits(keys + chosen[place] * stride, size)
                                     : (uint64_t)(chosen[place] - first));
#pragma clang loop vectorize(disable) unroll(disable)
        for (; place < places; place++)
            lf_store_bits(output + start + place * step, size, takes_keys ? 0 : UINT64_MAX);
    }
}

static void finish(batch *self) {
    const lf_topk_plan *plan = self->worker->job->plan;
    const int64_t *sorted = sort_candidates(self);
    switch (plan->values ? plan->key_size : 0) {
    case 1: write_as(1, true, self, sorted); break;
    case 2: write_as(2, true, self, sorted); break;
    case 4: write_as(4, true, self, sorted); break;
    case 8: write_as(8, true, self, sorted); break;
    default:
    }
    if (plan->index_size == 8)
        write_as(8, false, self, sorted);
    else if (plan->index_size == 4)
        write_as(4, false, self, sorted);
    self->first_line += self->lines;
    self->lines = self->items = 0;
}

static int64_t choose(const batch *self, int64_t begin, int64_t end, int64_t k) {
    const lf_topk_worker *worker = self->worker;
    const lf_topk_run *run = self->run;
    lf_topk_keys keys = {run->keys + begin * run->stride, run->stride, end - begin, begin};
    lf_topk_list to = lf_topk_list_from(worker->job, self->list, self->items);
    if (keys.count > LF_TOPK_HELD_KEYS)
        return lf_topk_choose_by_sample(worker, to, keys, k);
    lf_topk_list held = {worker->memory + worker->job->at.held};
    lf_topk_encode(worker->job, held.words, keys);
    return lf_topk_choose(worker, to, held, begin, keys.count, k);
}

void lf_topk_take_run(const lf_topk_worker *worker, const lf_topk_run *run) {
    const lf_topk_job *job = worker->job;
    const lf_topk_plan *plan = job->plan;
    const lf_segments *segments = plan->segments.offsets ? &plan->segments : nullptr;
    int64_t k_step = lf_innermost(&job->lines)->strides[LF_TOPK_EACH_K];
    batch self;
    self.worker = worker, self.run = run;
    self.list = (lf_topk_list){worker->memory + job->at.words,
                               (int64_t *)(worker->memory + job->at.indices)};
    self.first_line = self.lines = self.items = 0;
    lf_topk_line line = {.end = segments ? lf_segments_given(segments, run->first_segment) : 0,
                         .k = plan->k};
    /* The keys from here on are all candidates, and are not in the list yet. */
    int64_t waiting = line.end;
    for (int64_t index = 0; index < run->lines; index++) {
        line.begin = line.end;
        line.end = segments ? lf_segments_given(segments, run->first_segment + index + 1)
                            : line.begin + plan->along.length;
        if (plan->each_k)
            line.k = lf_segments_read(plan->each_k + run->start.of[LF_TOPK_EACH_K] + index * k_step,
                                      plan->wide_k);
        int64_t wanted = lf_topk_wanted(plan, &line), most = lf_topk_most_candidates(plan, wanted);
        int64_t count = line.end - line.begin;
        bool full =
            self.lines == LINES || (self.lines > 0 && self.items + LF_MINIMUM(count, most) > BATCH);
        if (full || count > most) {
            take_all(&self, waiting, line.begin);
            waiting = count > most ? line.end : line.begin;
        }
        if (full)
            finish(&self);
        if (count > most) {
            count = wanted ? choose(&self, line.begin, line.end, wanted) : 0;
            wanted = LF_MINIMUM(wanted, count);
        }
        self.lengths[self.lines] = (int32_t)LF_MINIMUM(count, BATCH);
        self.wanted[self.lines++] = wanted;
        self.items += count;
    }
    take_all(&self, waiting, line.end);
    finish(&self);
}
