#include "run/station.h"

#include "error.h"
#include "kernels/gpu.h"

#include <stdlib.h>
#include <string.h>

/* A CPU's batch stays in its cache, and a GPU's takes longer than its launches. */
enum { CPU_ITEMS = 1 << 14, GPU_ITEMS = 1 << 20, GPU_SWEEP_ITEMS = 1 << 24 };
enum { GPU_BLOCKS = 4096, EMULATOR_BLOCKS = 2 };

extern lf_module check_kernels;

/* A set that the build leaves out has a null address, and no context chooses it. */
[[gnu::weak, gnu::visibility("hidden")]] extern const cpu_kernels cpu_kernels_baseline,
    cpu_kernels_avx2, cpu_kernels_avx512, cpu_kernels_neon;

lf_status choose_cpu_kernels(const cpu_kernels **kernels) {
    lf_device_info info = {.size = sizeof info};
    TRY(relayed(lf_device_describe((lf_device){LF_DEVICE_CPU}, &info)));
    *kernels = strcmp(info.target, "avx512") == 0 ? &cpu_kernels_avx512
               : strcmp(info.target, "avx2") == 0 ? &cpu_kernels_avx2
               : strcmp(info.target, "neon") == 0 ? &cpu_kernels_neon
                                                  : &cpu_kernels_baseline;
    return LF_OK;
}

static bool on_cpu(const station *self) { return self->device.kind == LF_DEVICE_CPU; }

static size_t most_blocks(lf_device device) {
    return device.kind == LF_DEVICE_EMULATOR ? EMULATOR_BLOCKS : GPU_BLOCKS;
}

lf_status launch(lf_context *context, lf_device device, const char *kernel, size_t work,
                 const void *arguments, size_t argument_bytes) {
    lf_blocks blocks = {(int64_t)MIN((work + THREADS - 1) / THREADS, most_blocks(device)), 1, 1};
    return relayed(
        lf_module_launch(context, &check_kernels, kernel, blocks, 0, arguments, argument_bytes));
}

lf_status copy(lf_context *context, void *to, const void *from, size_t bytes) {
    TRY(relayed(lf_copy(context, to, from, bytes)));
    return relayed(lf_synchronize(context));
}

static lf_status allocate(const station *self, void *pointer, size_t bytes) {
    return relayed(lf_allocate(self->context, bytes, pointer));
}

lf_status open_station(station *self, lf_device device, const lf_check_options *options) {
    *self = (station){device, .capacity = options->full ? GPU_SWEEP_ITEMS : GPU_ITEMS};
    if (on_cpu(self) || device.kind == LF_DEVICE_EMULATOR)
        self->capacity = on_cpu(self) ? CPU_ITEMS : GPU_ITEMS;
    lf_context_options wanted = {sizeof wanted, options->stream, .threads = 1};
    TRY(relayed(lf_context_create(device, &wanted, &self->context)));
    TRY(choose_cpu_kernels(&self->cpu));
    for (int i = 0; i < 3; i++)
        TRY(allocate(self, &self->inputs[i], self->capacity * (i == 0 ? 8 : 2)));
    TRY(allocate(self, &self->expected, self->capacity * 8));
    TRY(allocate(self, &self->got, self->capacity * 8));
    TRY(allocate(self, &self->stairs, sizeof *self->stairs));
    if (on_cpu(self))
        return LF_OK;
    TRY(allocate(self, &self->tallies, most_blocks(device) * THREADS * 2 * sizeof *self->tallies));
    TRY(allocate(self, &self->finders, sizeof *self->finders));
    return copy(self->context, self->finders, &(uint32_t){0}, sizeof *self->finders);
}

void close_station(station *self) {
    void *blocks[] = {self->inputs[0], self->inputs[1], self->inputs[2], self->expected,
                      self->got,       self->stairs,    self->tallies,   self->finders};
    for (size_t i = 0; i < LENGTH(blocks) && self->context; i++)
        lf_free(self->context, blocks[i]);
    lf_context_destroy(self->context);
}

lf_status make_sweep_batch(const station *self, sweeping job) {
    job.inputs[0] = self->inputs[0];
    job.inputs[1] = self->inputs[1];
    job.expected = self->expected;
    job.stairs = self->stairs;
    if (!on_cpu(self))
        return launch(self->context, self->device,
                      job.task.function ? "make_operands" : "make_casts", job.pairs, &job,
                      sizeof job);
    self->cpu->make(&job);
    return LF_OK;
}

lf_status poison_output(const station *self, size_t bytes) {
    poisoning job = {self->got, (uint32_t)(bytes / 8)};
    if (!on_cpu(self))
        return launch(self->context, self->device, "poison", job.words, &job, sizeof job);
    memset(self->got, POISON, bytes);
    return LF_OK;
}

static lf_status gather_tallies(const station *self, size_t finders, lf_check_tally tallies[2]) {
    lf_check_tally *found = malloc(2 * finders * sizeof *found);
    if (!found)
        return NO_MEMORY();
    lf_status status = copy(self->context, found, self->tallies, 2 * finders * sizeof *found);
    for (size_t i = 0; i < 2 * finders && status == LF_OK; i++)
        merge_tally(&tallies[i % 2], found[i]);
    free(found);
    TRY(status);
    return copy(self->context, self->finders, &(uint32_t){0}, sizeof *self->finders);
}

lf_status judge_batch(const station *self, judging job, lf_check_tally tallies[2]) {
    job.got = self->got;
    job.expected = self->expected;
    if (on_cpu(self)) {
        if (!self->cpu->all_right(&job))
            judge_groups(&job, 0, 1, tallies);
        return LF_OK;
    }
    job.tallies = self->tallies;
    job.finders = self->finders;
    uint32_t finders;
    TRY(launch(self->context, self->device, "judge", job.count / group_items(&job), &job,
               sizeof job));
    TRY(copy(self->context, &finders, self->finders, sizeof finders));
    return finders ? gather_tallies(self, finders, tallies) : LF_OK;
}
