/* One thread's share of a histogram: see job.h. */
#include "ops/histogram/cpu/count.h"
#include "ops/histogram/cpu/job.h"

#include <string.h>

enum { BATCH = LF_HISTOGRAM_BATCH };
static_assert(LF_HISTOGRAM_BYTE_BATCH <= BATCH * sizeof(uint64_t));

/* The part that a thread is counting. */
typedef struct part {
    const lf_histogram_job *job;
    char *memory;
    int64_t number; /* -1 before the first */
    int64_t first_channel, channels;
    int64_t counted; /* samples of each channel */
    lf_bin_finder finders[LF_HISTOGRAM_GROUP];
} part;

static lf_tally tally_of(const part *self, int64_t member) {
    const lf_histogram_job *job = self->job;
    return (lf_tally){(uint32_t *)(self->memory + member * job->tally_bytes), job->copies,
                      job->pitch};
}

static lf_counts counts_of(const part *self, int64_t member) {
    return lf_counts_from(&self->job->plan->counts, self->first_channel + member,
                          self->finders[member].first_bin);
}

static void aim_finders(part *self, uint32_t first_bin) {
    const lf_histogram_job *job = self->job;
    char *tables = self->memory + job->group_channels * job->tally_bytes;
    for (int64_t member = 0; member < self->channels; member++) {
        lf_bin_finder *finder = &self->finders[member];
        if (!job->own_tables &&
            (member > 0 || (self->number >= 0 && self->finders[0].first_bin == first_bin))) {
            *finder = self->finders[0];
            continue;
        }
        finder->binning = lf_binning_of(job->plan, self->first_channel + member, &finder->rule);
        finder->first_bin = first_bin;
        finder->bins = LF_MINIMUM(job->plan->bins - first_bin, job->slice_bins);
        finder->cells = job->cells;
        finder->memory = tables + member * job->table_bytes;
        if (job->table_bytes && finder->binning.method == LF_BINS_TABLE)
            job->kernels->build_table(finder);
    }
}

static void begin(part *self, int64_t number) {
    const lf_histogram_job *job = self->job;
    self->first_channel = number / job->slices * job->group_channels;
    self->channels = LF_MINIMUM(job->plan->channels - self->first_channel, job->group_channels);
    aim_finders(self, (uint32_t)(number % job->slices) * job->slice_bins);
    self->number = number;
    self->counted = 0;
    memset(self->memory, 0, (size_t)(self->channels * job->tally_bytes));
    for (int64_t member = 0; job->direct && member < self->channels; member++) {
        lf_counts row = counts_of(self, member);
        lf_write_counts(&row, nullptr, self->finders[member].bins, false);
    }
}

static void add_to_bin(const lf_counts *row, uint32_t bin, uint32_t outside, uint32_t amount) {
    if (bin < outside)
        lf_add_to_count(lf_count_at(row, 0, bin), row->size, amount);
}

static void write_channel(const part *self, int64_t member) {
    const lf_histogram_job *job = self->job;
    const lf_bin_finder *finder = &self->finders[member];
    lf_tally tally = tally_of(self, member);
    lf_counts row = counts_of(self, member);
    lf_tally_merge(&tally);
    if (job->plan->size > 1)
        return lf_write_counts(&row, tally.counters, finder->bins, job->lock);
    if (!job->lock)
        lf_write_counts(&row, nullptr, finder->bins, false);
    uint32_t codes[LF_BYTE_VALUES], bins[LF_BYTE_VALUES];
    int32_t found = 0;
    for (uint32_t code = 0; code < LF_BYTE_VALUES; code++) {
        codes[found] = code;
        found += tally.counters[code] != 0;
    }
    job->kernels->find_bytes(finder, codes, found, bins);
    for (int32_t i = 0; i < found; i++)
        add_to_bin(&row, bins[i], finder->bins, tally.counters[codes[i]]);
}

static void finish(const part *self) {
    const lf_histogram_job *job = self->job;
    if (self->number < 0 || job->direct)
        return;
    if (job->lock)
        pthread_mutex_lock(job->lock);
    for (int64_t member = 0; member < self->channels; member++)
        write_channel(self, member);
    if (job->lock)
        pthread_mutex_unlock(job->lock);
}

static bool are_equal(const void *items, int32_t count, uint32_t size) {
    const char *first = items;
    size_t rest = (size_t)(count - 1) * size;
    return lf_load_bits(first, size) == lf_load_bits(first + rest, size) &&
           memcmp(first, first + size, rest) == 0;
}

static void tally_bins(const lf_histogram_job *job, const lf_tally *tally, const uint32_t *bins,
                       int32_t count, uintptr_t ahead) {
    uint32_t size = job->plan->size;
    if (job->slice_bins <= job->kernels->few_bins)
        return job->kernels->tally_few(tally->counters, job->slice_bins, bins, count);
    /* Samples in order would wait for each other at one counter. */
    bool runs = tally->copies < LF_HISTOGRAM_COPIES &&
                bins[0] == bins[LF_MINIMUM(count, LF_HISTOGRAM_RUN) - 1];
    int32_t step = runs ? LF_HISTOGRAM_RUN : count;
    for (int32_t done = 0; done < count; done += step) {
        int32_t length = LF_MINIMUM(count - done, step);
        if (runs && are_equal(bins + done, length, sizeof *bins))
            tally->counters[bins[done]] += (uint32_t)length;
        else
            lf_tally_bins(tally, bins + done, length, ahead + (uintptr_t)done * size, size);
    }
}

/* A batch that has one bin takes one addition. */
static void count_batch(const part *self, int64_t member, const char *lanes, int32_t count,
                        uintptr_t ahead) {
    const lf_histogram_job *job = self->job;
    const lf_bin_finder *finder = &self->finders[member];
    uint32_t size = job->plan->size, bins[BATCH];
    lf_tally tally = tally_of(self, member);
    lf_counts row = counts_of(self, member);
    bool equal = are_equal(lanes, count, (uint32_t)job->port.lane_size);
    if (size == 1 && !equal)
        return lf_tally_bytes(&tally, (const uint8_t *)lanes, count, ahead);
    if (size == 1)
        bins[0] = (uint8_t)*lanes;
    else
        job->kernels->find(finder, lanes, equal ? 1 : count, bins);
    equal = equal || are_equal(bins, count, sizeof *bins);
    if (equal && job->direct)
        add_to_bin(&row, bins[0], finder->bins, (uint32_t)count);
    else if (equal)
        tally.counters[bins[0]] += (uint32_t)count;
    else if (job->direct)
        lf_count_directly(&row, bins, job->kernels->keep_inside(bins, count, finder->bins));
    else
        tally_bins(job, &tally, bins, count, ahead);
}

/* Takes a batch from each channel in turn, while they share the cache. */
static void count_samples(const part *self, int64_t first, int64_t end) {
    const lf_histogram_job *job = self->job;
    const lf_histogram_plan *plan = job->plan;
    const lf_axis *row = &job->pooled.axes[job->pooled.count - 1];
    int64_t stride = row->strides[LF_INPUT],
            batch = plan->size == 1 && lf_magnitude(stride) <= 4 ? LF_HISTOGRAM_BYTE_BATCH : BATCH;
    alignas(LF_CACHE_LINE) char buffer[BATCH * sizeof(uint64_t) + LF_WIDEST_VECTOR],
        spare[sizeof buffer];
    while (first < end) {
        const char *run = plan->samples + self->first_channel * plan->channel_stride +
                          lf_axes_locate(&job->pooled, first).of[LF_INPUT];
        int64_t length = LF_MINIMUM(end - first, row->length - first % row->length);
        for (int64_t done = 0; done < length; done += batch) {
            int32_t count = (int32_t)LF_MINIMUM(length - done, batch);
            for (int64_t member = 0; member < self->channels; member++) {
                const char *from = run + done * stride + member * plan->channel_stride;
                bool direct = lf_port_is_direct(&job->port, stride);
                if (!direct)
                    lf_port_read_run(&job->port, buffer, from, count, stride, spare);
                count_batch(self, member, direct ? from : buffer, count,
                            (uintptr_t)from +
                                (uintptr_t)(batch * (2 * stride + member * plan->size)));
            }
        }
        first += length;
    }
}

void lf_histogram_work(const void *shared, lf_member *member) {
    const lf_histogram_job *job = shared;
    part self;
    self.job = job;
    self.memory = member->memory;
    self.number = -1;
    self.first_channel = self.channels = self.counted = self.finders[0].first_bin = 0;
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t task = tasks.first; task < tasks.end; task++) {
            int64_t number = task / job->part_tasks,
                    first = task % job->part_tasks * job->task_length;
            if (number != self.number || self.counted > INT32_MAX) {
                finish(&self);
                begin(&self, number);
            }
            count_samples(&self, first, LF_MINIMUM(first + job->task_length, job->length));
            self.counted += job->task_length;
        }
    finish(&self);
}
