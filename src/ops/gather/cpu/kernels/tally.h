/* A float fold with no sort. Each item of a few lines of the output has a *tally* in scratch: the
 * total of its current chunk, and the terms in that. One whose chunk fills gets a stack for the
 * levels above. */
#pragma once

#include "ops/gather/cpu/kernels/in_place.h"
#include "ops/gather/cpu/kernels/levels.h"

typedef struct entry {
    lane total;
    uint32_t state; /* the terms, and above them 0 or the number of its stack, from 1 */
} entry;

typedef struct ledger {
    entry *entries; /* a row for each index, and one more for those that are not taken */
    lf_fold_stack *stacks;
    uint32_t stack_count;
    lf_axis along, across;
    const char *list, *indices;
    char *table;
    int64_t low, span;
} ledger;

[[gnu::noinline]] static void close_chunk(lf_operator op, ledger *self, entry *full) {
    uint32_t number = (full->state >> LF_FOLD_LEVELS) - 1;
    if (number == 0)
        self->stacks[(number = ++self->stack_count) - 1].chunks = 0;
    lf_fold_stack *stack = &self->stacks[number - 1];
    push_chunk(op, (lane *)stack->totals, stack->chunks++, &full->total, 1);
    full->state = number << LF_FOLD_LEVELS;
}

LF_INLINE bool add_values(const lf_index_job *job, ledger *given, lf_type type, lf_operator op,
                          bool wide, int64_t width) {
    const ledger self = *given;
    const int64_t *leaps = self.along.strides, *hops = self.across.strides, ahead = job->ahead;
    const uint64_t low = (uint64_t)self.low, span = (uint64_t)self.span;
    uint64_t highest = 0;
    for (int64_t step = 0; step < self.along.length; step++) {
        const char *indices = self.indices + step * leaps[LF_INDICES];
        if (ahead && step + ahead < self.along.length) {
            uint64_t later = (uint64_t)lf_segments_read(indices + ahead * leaps[LF_INDICES], wide);
            __builtin_prefetch(self.entries + LF_MINIMUM(later - low, span) * (uint64_t)width);
        }
        for (int64_t i = 0; i < width; i++) {
            uint64_t index = (uint64_t)lf_segments_read(indices + i * hops[LF_INDICES], wide);
            entry *own = self.entries + LF_MINIMUM(index - low, span) * (uint64_t)width + i;
            lane term = load_term(type, 0, self.list + (step * leaps[LF_LIST] + i * hops[LF_LIST]));
            highest = LF_MAXIMUM(highest, index);
            own->total = term_combine(op, own->total, term);
            if (__builtin_expect(++own->state % LF_FOLD_TERMS == 0, false))
                close_chunk(op, given, own);
        }
    }
    return highest < (uint64_t)job->plan->length;
}

LF_INLINE void open_entries(const lf_index_job *job, ledger self, lf_type type, int64_t width) {
    lane identity = term_identity(job->rule.op);
    bool replace = job->plan->replace;
    int64_t step = job->plan->step, hop = self.across.strides[LF_TABLE];
    for (int64_t row = 0; row < self.span; row++)
        for (int64_t i = 0; i < width; i++)
            *self.entries++ = (entry){
                replace ? identity
                        : load_term(type, 0, self.table + ((self.low + row) * step + i * hop))};
    for (int64_t i = 0; i < width; i++)
        *self.entries++ = (entry){};
}

LF_INLINE void store_entries(const lf_index_job *job, ledger self, lf_type type, int64_t width) {
    int64_t step = job->plan->step, hop = self.across.strides[LF_TABLE], own = !job->plan->replace;
    bool mean = job->plan->op == LF_MEAN;
    uint64_t spare;
    for (int64_t row = 0; row < self.span; row++)
        for (int64_t i = 0; i < width; i++, self.entries++) {
            uint32_t state = self.entries->state;
            int64_t terms = state % LF_FOLD_TERMS;
            if (state >= LF_FOLD_TERMS) {
                const lf_fold_stack *stack = &self.stacks[(state >> LF_FOLD_LEVELS) - 1];
                finish_levels(job->rule.op, (const lane *)stack->totals, stack->chunks,
                              &self.entries->total, 1);
                terms += stack->chunks * LF_FOLD_TERMS;
            }
            if (mean)
                self.entries->total /= (lane)(terms + own);
            char *item = self.table + ((self.low + row) * step + i * hop);
            store_term(type, 0, __builtin_unpredictable(state) ? item : (char *)&spare,
                       self.entries->total);
        }
}

LF_INLINE bool tally_as(const lf_index_job *job, ledger *self, lf_type type, int64_t width) {
    bool wide = job->plan->wide, sound;
    open_entries(job, *self, type, width);
    if (job->rule.op == LF_PROD)
        sound = add_values(job, self, type, LF_PROD, wide, width);
    else if (wide)
        sound = add_values(job, self, type, LF_SUM, true, width);
    else
        sound = add_values(job, self, type, LF_SUM, false, width);
    store_entries(job, *self, type, width);
    return sound;
}

LF_INLINE bool tally_of(const lf_index_job *job, ledger *self, lf_type type) {
    return job->along_inner ? tally_as(job, self, type, 1)
                            : tally_as(job, self, type, self->across.length);
}

static bool tally(const lf_index_job *job, const lf_sheet *sheet, char *memory) {
    bool inner = job->along_inner, sound = true;
    lf_axis across = inner ? sheet->outer : sheet->inner;
    entry *entries = (entry *)memory;
    for (int64_t line = 0; line < (inner ? across.length : 1); line++) {
        ledger self = {entries,
                       (lf_fold_stack *)(entries + (sheet->span + 1) * (inner ? 1 : across.length)),
                       .along = inner ? sheet->inner : sheet->outer,
                       .across = across,
                       .list = sheet->list + line * across.strides[LF_LIST],
                       .indices = sheet->indices + line * across.strides[LF_INDICES],
                       .table = sheet->table + line * across.strides[LF_TABLE],
                       .low = sheet->low,
                       .span = sheet->span};
        if (LANE_WIDTH == 64 || job->rule.type == LF_F32)
            sound &= tally_of(job, &self, LANE_TYPE);
        else if (job->rule.type == LF_F16)
            sound &= tally_of(job, &self, LF_F16);
        else
            sound &= tally_of(job, &self, LF_BF16);
    }
    return sound;
}
