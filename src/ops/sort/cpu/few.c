/* Long spans with few different keys: those that differ in one byte, or those that a sample shows,
 * with each of which vectors compare every key. Bare keys are then written from the counts alone,
 * and others take one pass. */
#include "core/type.h"
#include "ops/sort/cpu/pass.h"

enum { BYTE_WORDS = 256 };

typedef struct tally {
    lf_sort_pass pass;

    int64_t words[BYTE_WORDS], starts[BYTE_WORDS + 1];
} tally;

/* Lists the different words of a sample, unless there are more than `most`. */
static bool list_words(tally *self, int32_t samples, int32_t most) {
    const lf_sort_worker *leader = self->pass.leader;
    const lf_sort_job *job = leader->job;
    void *sample = lf_sort_sample(leader, &self->pass.span, samples);
    job->words->sort(sample, sample, samples, lf_sort_at(leader, job->places.stack));
    int32_t count = 0;
    for (int32_t i = 0; i < samples; i++) {
        int64_t word = lf_sort_word(job, sample, i);
        if (count > 0 && word == self->words[count - 1])
            continue;
        if (count == most)
            return false;
        self->words[count++] = word;
    }
    self->pass.bins = count;
    self->pass.words = self->words;
    return true;
}

static bool list_few(tally *self) {
    const lf_sort_job *job = self->pass.leader->job;
    int32_t most = job->bare ? LF_SORT_FEW_KEYS : LF_SORT_FEW_KEYS_PER_LANE * job->words->lanes;
    if (job->plan->order.mask < BYTE_WORDS)
        most = job->words->lanes;
    return !self->pass.span.narrow &&
           list_words(self, LF_SORT_PROBES, LF_MINIMUM(most, LF_SORT_PROBES * 3 / 4)) &&
           list_words(self, LF_SORT_SAMPLES, most);
}

/* Lists all words, if they differ in their lowest byte alone. */
static bool list_bytes(tally *self) {
    lf_sort_pass *pass = &self->pass;
    const lf_sort_job *job = pass->leader->job;
    if (!pass->span.narrow && job->plan->order.mask >= BYTE_WORDS)
        return false;
    const void *first = lf_sort_read_words(pass->leader, pass->span.from.keys, 1);
    lf_sort_pass_by_byte(pass, lf_sort_word(job, first, 0), 0);
    pass->words = nullptr;
    for (int32_t i = 0; i < BYTE_WORDS; i++)
        self->words[i] = pass->scale.low + i;
    return true;
}

/* Writes a part of the output. */
static void fill_part(const void *argument, const lf_sort_worker *worker, int64_t part) {
    const tally *self = argument;
    const lf_sort_job *job = worker->job;
    int64_t begin = part * self->pass.part_items;
    char *words = lf_sort_at(worker, job->places.words);
    for (int32_t i = 0; i < self->pass.bins; i++) {
        int64_t first = LF_MAXIMUM(self->starts[i], begin);
        int64_t end = LF_MINIMUM(self->starts[i + 1], begin + self->pass.part_items);
        for (int64_t j = 0; j < LF_MINIMUM(end - first, LF_SORT_STEP_ITEMS); j++)
            lf_store_bits(words + j * job->word_size, job->word_size, (uint64_t)self->words[i]);
        for (; first < end; first += LF_SORT_STEP_ITEMS)
            lf_sort_write_words(worker, lf_sort_column_from(self->pass.span.to.keys, first), words,
                                (int32_t)LF_MINIMUM(end - first, LF_SORT_STEP_ITEMS));
    }
}

bool lf_sort_if_few(const lf_sort_worker *worker, const lf_sort_span *span) {
    const lf_sort_job *job = worker->job;
    tally self = {lf_sort_pass_over(worker, span)};
    self.pass.exact = true;
    if (!(list_few(&self) && lf_sort_pass_count(&self.pass)) &&
        !(list_bytes(&self) && lf_sort_pass_count(&self.pass)))
        return false;
    if (!job->bare) {
        lf_sort_pass_finish(&self.pass, 1);
        return true;
    }
    for (int32_t i = 0; i < self.pass.bins; i++) {
        self.starts[i + 1] = self.starts[i];
        for (int64_t part = 0; part < self.pass.parts; part++)
            self.starts[i + 1] += lf_sort_counts(&self.pass, part)[i];
    }
    lf_sort_share(worker, self.pass.parts, fill_part, &self);
    return true;
}
