/* Find first on the CPU. The caller searches the start alone. Threads then draw chunks in order,
 * until one lies past the least place that any has found. */
#include "core/error.h"
#include "ops/common/cpu/team.h"
#include "ops/sequence/cpu/kernels.h"
#include "ops/sequence/tuning.h"

/* Places count items, and so a bitmap's bytes. */
typedef struct job {
    const lf_find_plan *plan;
    const lf_sequence_kernels *kernels;
    int64_t end, chunk;
    int64_t *next, *found;
} job;

/* Gives `self->end` if none passes. */
static int64_t find_from(const job *self, int64_t first, int64_t count) {
    lf_line items = self->plan->items;
    count = LF_MINIMUM(count, self->end - first);
    if (count <= 0)
        return self->end;
    items.data += first * items.stride;
    int64_t place = self->kernels->find(&self->plan->arc, items, count);
    return place < count ? first + place : self->end;
}

static void find_chunks(const void *given, lf_member *) {
    const job *self = given;
    for (;;) {
        int64_t first = __atomic_fetch_add(self->next, self->chunk, __ATOMIC_RELAXED);
        if (first >= __atomic_load_n(self->found, __ATOMIC_RELAXED))
            return;
        int64_t place = find_from(self, first, self->chunk);
        if (place < self->end)
            __atomic_fetch_min(self->found, place, __ATOMIC_RELAXED);
    }
}

lf_status lf_find_cpu(lf_context *context, const lf_find_plan *plan, int64_t *index) {
    int64_t count = plan->count.capacity, alone = LF_SHARED_BYTES / plan->size;
    int64_t end = plan->bits ? lf_divide_up(count + plan->first_bit, 8) : count, next, found;
    job self = {plan,  lf_sequence_kernels_for(context->cpu.isa, plan->size),
                end,   LF_FIND_CHUNK_BYTES / plan->size,
                &next, &found};
    lf_team team = lf_team_for(context, (end - alone) * plan->size);
    LF_TRY(lf_team_form(context, 0, 0, 0, &team));
    *index = count;
    if (context->dry_run || count == 0)
        return LF_OK;
    const uint8_t *bytes = (const uint8_t *)plan->items.data;
    int64_t first = plan->bits && lf_first_flag(plan, 0, bytes[0]) == INT64_MAX;
    found = find_from(&self, first, alone);
    next = first + alone;
    if (found == end && next < end)
        lf_team_run(&team, team.size, find_chunks, &self);
    if (found < end)
        *index = plan->bits ? LF_MINIMUM(lf_first_flag(plan, found, bytes[found]), count) : found;
    return LF_OK;
}
