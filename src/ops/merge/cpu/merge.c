/* A merge on the CPU. Threads take stretches of the result, a chunk at a time. A chunk that comes
 * from one run is copied. Otherwise its keys become words, which are merged and turned back; or, if
 * there are values or a word does not give back its key, all is moved by the words' sources. */
#include "core/error.h"
#include "ops/common/cpu/movers.h"
#include "ops/common/cpu/team.h"
#include "ops/merge/cpu/streams.h"
#include "ops/merge/plan.h"
#include "ops/sort/cpu/kernels.h"

#include <string.h>

LF_ISA_DECLARE(lf_sort_key_kernels, lf_sort_keys_u32);
LF_ISA_DECLARE(lf_sort_key_kernels, lf_sort_keys_u64);

typedef struct job {
    const lf_merge_plan *plan;
    const lf_sort_key_kernels *keys;
    const lf_mover *mover;
} job;

enum { WIDEST_GATHERED = 16 };

typedef struct workspace {
    int64_t words[2 * LF_MERGE_CHUNK + LF_SORT_SLACK_BYTES / 8];
    int64_t merged[LF_MERGE_CHUNK + LF_SORT_SLACK_BYTES / 8];
    char dense[LF_MERGE_CHUNK * WIDEST_GATHERED]; /* a copy of keys or values */
} workspace;

typedef struct chunk {
    int64_t starts[LF_MERGE_LINES], counts[LF_MERGE_LINES];
} chunk;

static lf_line piece_of(const lf_line *lines, const chunk *at, int line) {
    return (lf_line){lines[line].data + at->starts[line] * lines[line].stride, lines[line].stride};
}

static uint64_t number_at(const lf_merge_plan *plan, int run, int64_t index) {
    const char *key = plan->keys[run].data + index * plan->keys[run].stride;
    return lf_sort_number(&plan->order, lf_load_bits(key, plan->key_size), plan->key_size);
}

/* How many of the `taken` keys of the result from the chunk's start on are the first run's. The
 * extremes are tried first, since long stretches often come from one run. */
static int64_t split(const lf_merge_plan *plan, const chunk *at, int64_t taken) {
    int64_t low = LF_MAXIMUM(taken - (plan->counts[1].capacity - at->starts[1]), 0);
    int64_t high = LF_MINIMUM(taken, plan->counts[0].capacity - at->starts[0]);
    for (int round = 0; low < high; round++) {
        int64_t probe = round == 0 ? low : round == 1 ? high - 1 : (low + high) / 2;
        if (number_at(plan, 1, at->starts[1] + taken - 1 - probe) <
            number_at(plan, 0, at->starts[0] + probe))
            high = probe;
        else
            low = probe + 1;
    }
    return low;
}

static void copy(const job *self, lf_line to, lf_line from, int64_t count, int64_t size) {
    if (to.stride == size && from.stride == size)
        memcpy(to.data, from.data, (size_t)(count * size));
    else
        self->mover->move(to.data, from.data, &(lf_pieces){count, size, to.stride, from.stride});
}

/* `size` is a constant. */
LF_INLINE void gather(lf_line to, const char *from, const uint16_t *sources, int64_t count,
                      int64_t size) {
#pragma clang loop unroll_count(4)
    for (int64_t i = 0; i < count; i++)
        memcpy(to.data + i * to.stride, from + LF_MINIMUM((int64_t)sources[i], count - 1) * size,
               (size_t)size);
}

/* Moves the chunk's keys or values. The sources are null if they all come from one run. Narrow
 * items are first put side by side, so that no branch need choose their run. */
static void deliver(const job *self, const lf_line *lines, const chunk *at, const uint16_t *sources,
                    int64_t size, char *dense) {
    if (!lines[LF_MERGED].data)
        return;
    lf_line to = piece_of(lines, at, LF_MERGED);
    int64_t middle = at->counts[0], count = at->counts[LF_MERGED];
    if (!sources)
        return copy(self, to, piece_of(lines, at, middle == 0), count, size);
    const lf_line runs[] = {piece_of(lines, at, 0), piece_of(lines, at, 1)};
    if (size > WIDEST_GATHERED || (size & (size - 1) && size != 12)) {
        for (int64_t i = 0; i < count; i++) {
            int64_t source = LF_MINIMUM((int64_t)sources[i], count - 1), run = source >= middle;
            memcpy(to.data + i * to.stride,
                   runs[run].data + (source - run * middle) * runs[run].stride, (size_t)size);
        }
        return;
    }
    for (int run = 0; run < 2; run++)
        copy(self, (lf_line){dense + run * middle * size, size}, runs[run], at->counts[run], size);
    switch (size) {
    case 1: return gather(to, dense, sources, count, 1);
    case 2: return gather(to, dense, sources, count, 2);
    case 4: return gather(to, dense, sources, count, 4);
    case 8: return gather(to, dense, sources, count, 8);
    case 12: return gather(to, dense, sources, count, 12);
    default: return gather(to, dense, sources, count, 16);
    }
}

/* Returns whether the words lose anything of the keys. */
static bool encode(const job *self, const chunk *at, workspace *room) {
    const lf_merge_plan *plan = self->plan;
    uint32_t size = plan->key_size;
    bool lossy = plan->order.bits < 8 * size;
    for (int run = 0; run < 2; run++) {
        lf_line keys = piece_of(plan->keys, at, run);
        if (keys.stride != size) {
            copy(self, (lf_line){room->dense, size}, keys, at->counts[run], size);
            keys.data = room->dense;
        }
        char *words = (char *)room->words + run * at->counts[0] * (size == 8 ? 8 : 4);
        lossy |= self->keys->encode(&plan->order, size, words, keys.data, (int32_t)at->counts[run]);
    }
    return lossy;
}

static void merge_chunk(const job *self, const chunk *at, workspace *room) {
    const lf_merge_plan *plan = self->plan;
    const uint16_t *sources = nullptr;
    uint32_t size = plan->key_size;
    if (at->counts[0] > 0 && at->counts[1] > 0) {
        pieces both = {room->words, at->counts[0], at->counts[LF_MERGED]};
        if (!encode(self, at, room) && plan->value_size == 0 &&
            plan->keys[LF_MERGED].stride == size) {
            size == 8 ? merge_words(true, true, both, room->merged)
                      : merge_words(false, true, both, room->merged);
            return self->keys->decode(&plan->order, size, piece_of(plan->keys, at, LF_MERGED).data,
                                      room->merged, (int32_t)both.end);
        }
        size == 8 ? merge_words(true, false, both, room->merged)
                  : merge_words(false, false, both, room->merged);
        sources = (const uint16_t *)room->merged;
    }
    deliver(self, plan->keys, at, sources, size, room->dense);
    deliver(self, plan->values, at, sources, plan->value_size, room->dense);
}

static void merge_tasks(const void *given, lf_member *member) {
    const job *self = given;
    const lf_merge_plan *plan = self->plan;
    int64_t total = plan->counts[0].capacity + plan->counts[1].capacity;
    for (lf_range tasks; lf_member_next(member, &tasks);) {
        chunk at = {};
        int64_t taken = tasks.first * LF_MERGE_CHUNK,
                end = LF_MINIMUM(tasks.end * LF_MERGE_CHUNK, total);
        for (bool skips = true; at.starts[LF_MERGED] < end; skips = false) {
            at.counts[0] = split(plan, &at, taken);
            at.counts[1] = taken - at.counts[0];
            at.counts[LF_MERGED] = taken;
            if (!skips)
                merge_chunk(self, &at, (workspace *)member->memory);
            for (int line = 0; line < LF_MERGE_LINES; line++)
                at.starts[line] += at.counts[line];
            taken = LF_MINIMUM(end - at.starts[LF_MERGED], LF_MERGE_CHUNK);
        }
    }
}

lf_status lf_merge_cpu(lf_context *context, const lf_merge_plan *plan) {
    static const lf_sort_key_kernels *const kernels[2][LF_ISA_COUNT] = {
        LF_ISA_LIST(lf_sort_keys_u32), LF_ISA_LIST(lf_sort_keys_u64)};
    job self = {plan, kernels[plan->key_size == 8][context->cpu.isa],
                lf_mover_for(context->cpu.isa)};
    int64_t total = plan->counts[0].capacity + plan->counts[1].capacity;
    lf_team team = lf_team_for(context, total * (LF_MERGE_KEY_COST + plan->value_size));
    LF_TRY(lf_team_form(context, 0, lf_round_up(sizeof(workspace), LF_CACHE_LINE), 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, lf_divide_up(total, LF_MERGE_CHUNK), merge_tasks, &self);
    return LF_OK;
}
