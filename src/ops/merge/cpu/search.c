/* A search on the CPU. Threads take batches of queries, which may span many lines. */
#include "core/error.h"
#include "ops/common/boxes.h"
#include "ops/common/cpu/movers.h"
#include "ops/common/cpu/team.h"
#include "ops/merge/cpu/kernels.h"

LF_ISA_DECLARE(lf_search_kernels, lf_search_keys_u8);
LF_ISA_DECLARE(lf_search_kernels, lf_search_keys_u16);
LF_ISA_DECLARE(lf_search_kernels, lf_search_keys_u32);
LF_ISA_DECLARE(lf_search_kernels, lf_search_keys_u64);

typedef struct job {
    const lf_search_plan *plan;
    const lf_search_kernels *kernels;
    const lf_mover *mover;
    int64_t length, stride;
    int64_t scale; /* a line that repeats one key is searched as that key, and counts so often */
} job;

/* Queries that are evenly spaced. */
typedef struct stretch {
    lf_offsets at;
    int64_t count;
} stretch;

static uintptr_t line_of(const job *self, const stretch *part, int64_t index) {
    int64_t step = lf_innermost(&self->plan->axes)->strides[LF_LINE_OF_KEYS];
    return (uintptr_t)self->plan->keys.data +
           (uintptr_t)(part->at.of[LF_LINE_OF_KEYS] + index * step);
}

/* Lists the queries from `first` up to `end`. Returns how many stretches they make. */
static int64_t gather(const job *self, int64_t first, int64_t end, stretch *parts,
                      lf_search_batch *batch) {
    const lf_search_plan *plan = self->plan;
    const lf_axis *inner = lf_innermost(&plan->axes);
    int64_t count = 0, size = plan->key_size;
    batch->shared = inner->strides[LF_LINE_OF_KEYS] == 0;
    for (int64_t done = 0, place = first % inner->length; done < end - first; place = 0, count++) {
        stretch part = parts[count] =
            (stretch){lf_axes_locate(&plan->axes, first + done),
                      LF_MINIMUM(inner->length - place, end - first - done)};
        self->mover->move((char *)batch->queries + done * size,
                          plan->queries + part.at.of[LF_QUERIES],
                          &(lf_pieces){part.count, size, size, inner->strides[LF_QUERIES]});
        uintptr_t line = line_of(self, &part, 0), step = (uintptr_t)inner->strides[LF_LINE_OF_KEYS];
        for (int64_t i = 0; i < part.count; i++, line += step)
            batch->places[done++] = line;
        batch->shared &= part.at.of[LF_LINE_OF_KEYS] == parts[0].at.of[LF_LINE_OF_KEYS];
    }
    batch->count = end - first;
    return count;
}

/* `size` is a constant. The divisions by the stride are exact, so they are multiplications. */
LF_INLINE void scatter(const job *self, const stretch *parts, int64_t count,
                       const uintptr_t *places, uint32_t size) {
    const int64_t *strides = lf_innermost(&self->plan->axes)->strides;
    int64_t index_stride = strides[LF_INDICES];
    int shift = __builtin_ctzll((uint64_t)self->stride);
    uint64_t odd = (uint64_t)(self->stride >> shift), factor = odd;
    for (int bits = 3; bits < 64; bits *= 2) /* Newton's method for the inverse */
        factor *= 2 - odd * factor;
    factor *= (uint64_t)self->scale;
    for (const stretch *part = parts; part < parts + count; places += part++->count) {
        char *indices = self->plan->indices + part->at.of[LF_INDICES];
        uintptr_t line = line_of(self, part, 0), step = (uintptr_t)strides[LF_LINE_OF_KEYS];
        for (int64_t i = 0, end = part->count; i < end; i++, line += step)
            lf_store_bits(indices + i * index_stride, size,
                          (uint64_t)((int64_t)(places[i] - line) >> shift) * factor);
    }
}

static void search_tasks(const void *given, lf_member *member) {
    const job *self = given;
    const lf_search_plan *plan = self->plan;
    stretch parts[LF_SEARCH_BATCH];
    lf_search_batch batch;
    batch.length = self->length;
    batch.stride = self->stride;
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t task = tasks.first; task < tasks.end; task++) {
            int64_t end = LF_MINIMUM((task + 1) * LF_SEARCH_BATCH, plan->query_count.capacity);
            int64_t count = gather(self, task * LF_SEARCH_BATCH, end, parts, &batch);
            self->kernels->search(&plan->order, plan->upper, &batch);
            if (plan->index_size == 8)
                scatter(self, parts, count, batch.places, 8);
            else
                scatter(self, parts, count, batch.places, 4);
        }
}

lf_status lf_search_cpu(lf_context *context, const lf_search_plan *plan) {
    static const lf_search_kernels *const kernels[][LF_ISA_COUNT] = {
        LF_ISA_LIST(lf_search_keys_u8), LF_ISA_LIST(lf_search_keys_u16),
        LF_ISA_LIST(lf_search_keys_u32), LF_ISA_LIST(lf_search_keys_u64)};
    int64_t length = plan->count.capacity, queries = plan->query_count.capacity;
    job self = {plan,
                kernels[lf_log2_up(plan->key_size)][context->cpu.isa],
                lf_mover_for(context->cpu.isa),
                length,
                plan->keys.stride,
                1};
    if (self.stride == 0)
        self.length = length > 0, self.stride = 1, self.scale = length;
    lf_team team = lf_team_for(context, LF_MINIMUM(queries, INT32_MAX) * (lf_log2_up(length) + 2) *
                                            LF_SEARCH_LEVEL_COST);
    LF_TRY(lf_team_form(context, 0, 0, 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, lf_divide_up(queries, LF_SEARCH_BATCH), search_tasks, &self);
    return LF_OK;
}
