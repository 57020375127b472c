/* The CPU's batched copy. Threads share the ranges, and set the long ones aside; then they share
 * the pieces of those. */
#include "core/error.h"
#include "ops/common/cpu/team.h"
#include "ops/gather/copy/plan.h"
#include "ops/gather/cpu/bytes.h"
#include "ops/gather/cpu/tuning.h"

typedef struct waiting_range {
    lf_copy_range range;
    int64_t first_piece;
} waiting_range;

typedef struct progress {
    int64_t count; /* may pass the room */
    bool faulty;
    waiting_range ranges[LF_COPY_LONG_RANGES];
} progress;

typedef struct job {
    lf_copy_plan plan;
    int64_t task_ranges, piece_rows;
    progress *shared;
} job;

LF_INLINE void copy_rows(const lf_copy_plan *plan, lf_copy_range range, size_t bytes) {
    const char *from = plan->input.data + range.from * plan->input.stride;
    char *to = plan->output.data + range.to * plan->output.stride;
    for (int64_t row = 0; row < range.length; row++)
        lf_copy_row(to + row * plan->output.stride, from + row * plan->input.stride, bytes);
}

LF_INLINE void copy_range(const lf_copy_plan *plan, lf_copy_range range) {
    int64_t bytes = plan->row_bytes;
    if (plan->input.stride == bytes && plan->output.stride == bytes)
        copy_rows(plan, (lf_copy_range){range.from, range.to, 1}, (size_t)(range.length * bytes));
    else
        copy_rows(plan, range, (size_t)bytes);
}

static bool set_aside(progress *shared, lf_copy_range range) {
    int64_t place = __atomic_fetch_add(&shared->count, 1, __ATOMIC_RELAXED);
    if (place < LF_COPY_LONG_RANGES)
        shared->ranges[place].range = range;
    return place < LF_COPY_LONG_RANGES;
}

static void copy_short(const void *given, lf_member *member) {
    enum { AHEAD = 8 };
    const job self = *(const job *)given;
    const lf_copy_plan *plan = &self.plan;
    for (lf_range tasks; lf_member_next(member, &tasks);) {
        int64_t end = LF_MINIMUM(tasks.end * self.task_ranges, plan->ranges);
        for (int64_t number = tasks.first * self.task_ranges; number < end; number++) {
            lf_copy_range later = lf_copy_range_at(plan, LF_MINIMUM(number + AHEAD, end - 1));
            uintptr_t from =
                (uintptr_t)plan->input.data + (uintptr_t)later.from * (uintptr_t)plan->input.stride;
            __builtin_prefetch((const void *)from);
            __builtin_prefetch((const void *)(from + (later.length > 8 ? LF_CACHE_LINE : 0)));
            __builtin_prefetch(
                (const void *)((uintptr_t)plan->output.data +
                               (uintptr_t)later.to * (uintptr_t)plan->output.stride));
            lf_copy_range range = lf_copy_range_at(plan, number);
            if (!lf_copy_range_is_good(plan, range))
                __atomic_store_n(&self.shared->faulty, true, __ATOMIC_RELAXED);
            else if (range.length > 0 && plan->row_bytes > 0 &&
                     (range.length <= self.piece_rows || !set_aside(self.shared, range)))
                copy_range(plan, range);
        }
    }
}

static void copy_long(const void *given, lf_member *member) {
    const job *self = given;
    const waiting_range *ranges = self->shared->ranges;
    for (lf_range pieces; lf_member_next(member, &pieces);)
        for (int64_t i = 0; i < self->shared->count && ranges[i].first_piece < pieces.end; i++) {
            lf_copy_range range = ranges[i].range;
            int64_t first = LF_MAXIMUM(pieces.first - ranges[i].first_piece, 0) * self->piece_rows;
            int64_t end =
                LF_MINIMUM((pieces.end - ranges[i].first_piece) * self->piece_rows, range.length);
            if (first < end)
                copy_range(&self->plan,
                           (lf_copy_range){range.from + first, range.to + first, end - first});
        }
}

lf_status lf_copy_cpu(lf_context *context, const lf_copy_plan *plan) {
    /* Ranges that do not overlap fill the output at most. */
    lf_team team = lf_team_for(context, plan->ranges * LF_INDEX_COST +
                                            2 * plan->output.rows * plan->row_bytes);
    LF_TRY(lf_team_form(context, 0, 0, lf_divide_up(sizeof(progress), team.size), &team));
    if (context->dry_run)
        return LF_OK;
    job self = {*plan,
                LF_MINIMUM(lf_divide_up(plan->ranges, (int64_t)team.size * LF_CLAIMS_PER_THREAD),
                           LF_COPY_TASK_RANGES),
                lf_divide_up(LF_COPY_PIECE_BYTES, LF_MAXIMUM(plan->row_bytes, 1)),
                (progress *)team.shared};
    progress *shared = self.shared;
    shared->count = 0;
    shared->faulty = false;
    lf_team_run(&team, lf_divide_up(plan->ranges, self.task_ranges), copy_short, &self);
    shared->count = LF_MINIMUM(shared->count, LF_COPY_LONG_RANGES);
    int64_t pieces = 0;
    for (int64_t i = 0; i < shared->count; i++) {
        shared->ranges[i].first_piece = pieces;
        pieces += lf_divide_up(shared->ranges[i].range.length, self.piece_rows);
    }
    lf_team_run(&team, pieces, copy_long, &self);
    return shared->faulty ? lf_copy_explain(plan) : LF_OK;
}
