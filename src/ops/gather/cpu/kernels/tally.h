/* A float fold with no sort. Each item of a few lines of the output has the total of its current
 * chunk, and a byte that counts the terms in that. When the byte wraps, the chunk is full, and goes
 * onto the item's stack. The totals are the output's own items where those are dense lanes, and
 * else lie in scratch. */
#pragma once

#include "ops/gather/cpu/kernels/in_place.h"
#include "ops/gather/cpu/kernels/levels.h"

static_assert(LF_FOLD_TERMS == UINT8_MAX + 1);

/* An entry's number is its index times the width, plus its line. */
typedef struct ledger {
    lane *totals;
    uint8_t *counts;
    uint32_t *stack_numbers; /* each is any number, unless that stack names the entry */
    lf_fold_stack *stacks;
    uint32_t stack_count;
    lf_axis along, across;
    const char *list, *indices;
    char *table;
    uint64_t length; /* of a line */
} ledger;

[[gnu::noinline]] static void close_chunk(lf_operator op, ledger *self, uint64_t entry) {
    uint32_t number = self->stack_numbers[entry];
    if (number >= self->stack_count || self->stacks[number].entry != entry) {
        number = self->stack_numbers[entry] = self->stack_count++;
        self->stacks[number] = (lf_fold_stack){entry};
    }
    lf_fold_stack *stack = &self->stacks[number];
    push_chunk(op, (lane *)stack->totals, stack->chunks++, &self->totals[entry], 1);
}

LF_INLINE void add_term(lf_operator op, ledger *self, lane *totals, uint8_t *counts, uint64_t entry,
                        lane term) {
    lane total = totals[entry] = term_combine(op, totals[entry], term);
    if (__builtin_expect(lane_is_nan(total), false))
        *(volatile lane_bits *)&totals[entry] = lane_encode(LANE_TYPE, total);
    if (__builtin_expect(++counts[entry] == 0, false))
        close_chunk(op, self, entry);
}

/* Takes any number. */
LF_INLINE void prefetch_entry(const ledger *self, uint64_t entry) {
    lf_prefetch_row((uintptr_t)self->totals + entry * sizeof(lane), 1);
    lf_prefetch_row((uintptr_t)self->counts + entry, 1);
}

/* Sums a dense line as far as its indices are good, and returns how far that is. */
LF_INLINE int64_t add_dense(ledger *given, lf_type type, bool wide, bool prefetches) {
    const ledger self = *given;
    int64_t step = 0;
    for (int64_t end = self.along.length - (prefetches ? LF_AHEAD_ITEMS : 0); step < end; step++) {
        uint64_t index = lf_index_in((uintptr_t)self.indices, step, wide);
        if (__builtin_expect(index >= self.length, false))
            break;
        if (prefetches)
            prefetch_entry(&self,
                           lf_index_in((uintptr_t)self.indices, step + LF_AHEAD_ITEMS, wide));
        add_term(LF_SUM, given, self.totals, self.counts, index,
                 load_term(type, 0, self.list + step * lf_item_size(type)));
    }
    return step;
}

LF_INLINE bool add_values(const lf_index_job *job, ledger *given, lf_type type, int64_t step) {
    const ledger self = *given;
    const int64_t *leaps = self.along.strides, *hops = self.across.strides,
                  width = self.across.length;
    const bool wide = job->plan->wide;
    const lf_operator op = job->rule.op;
    uint64_t highest = 0;
    bool far = (width == 1 || hops[LF_INDICES] == 0) &&
               self.length * (uint64_t)width * sizeof(lane) > LF_STRIP_BYTES;
    for (; step < self.along.length; step++) {
        if (far && step + LF_AHEAD_ITEMS < self.along.length)
            prefetch_entry(&self, lf_index_in((uintptr_t)(self.indices + (step + LF_AHEAD_ITEMS) *
                                                                             leaps[LF_INDICES]),
                                              0, wide) *
                                      (uint64_t)width);
        for (int64_t i = 0; i < width; i++) {
            uint64_t index = (uint64_t)lf_segments_read(
                self.indices + (step * leaps[LF_INDICES] + i * hops[LF_INDICES]), wide);
            highest = LF_MAXIMUM(highest, index);
            if (index < self.length)
                add_term(
                    op == LF_PROD ? LF_PROD : LF_SUM, given, self.totals, self.counts,
                    index * (uint64_t)width + (uint64_t)i,
                    load_term(type, 0, self.list + (step * leaps[LF_LIST] + i * hops[LF_LIST])));
        }
    }
    return highest < self.length;
}

LF_INLINE char *item_of(const lf_index_job *job, const ledger *self, uint64_t row, int64_t line) {
    return self->table + ((int64_t)row * job->plan->step + line * self->across.strides[LF_TABLE]);
}

LF_INLINE void finish_stacks(const lf_index_job *job, const ledger *self, lf_type type) {
    uint64_t width = (uint64_t)self->across.length;
    for (const lf_fold_stack *stack = self->stacks; stack < self->stacks + self->stack_count;
         stack++) {
        uint64_t entry = stack->entry;
        lane total = self->totals[entry];
        finish_levels(job->rule.op, (const lane *)stack->totals, stack->chunks, &total, 1);
        lf_store_bits(
            item_of(job, self, entry / width, (int64_t)(entry % width)), lf_item_size(type),
            item_for(&job->rule, type, total, stack->chunks * LF_FOLD_TERMS + self->counts[entry]));
        self->counts[entry] = 0;
    }
}

/* Moves the totals between scratch and the output. */
LF_INLINE void exchange(const lf_index_job *job, const ledger *given, lf_type type, bool opens) {
    const ledger self = *given;
    const lf_index_rule rule = job->rule;
    bool single = self.across.length == 1;
    const int64_t step = job->plan->step, hop = single ? step : self.across.strides[LF_TABLE];
    const int64_t rows = single ? 1 : (int64_t)self.length,
                  width = single ? (int64_t)self.length : self.across.length;
    uint64_t spare;
    for (int64_t row = 0, entry = 0; row < rows; row++)
        for (int64_t i = 0; i < width; i++, entry++) {
            char *item = self.table + (row * step + i * hop);
            if (opens)
                self.totals[entry] =
                    rule.replace ? term_identity(rule.op) : load_term(type, 0, item);
            else
                lf_store_bits(__builtin_unpredictable(self.counts[entry]) ? item : (char *)&spare,
                              lf_item_size(type),
                              item_for(&rule, type, self.totals[entry], self.counts[entry]));
        }
}

LF_INLINE bool tally_lines(const lf_index_job *job, ledger *self, lf_type type) {
    bool in_place = type == LANE_TYPE && !job->rule.mean && !job->rule.replace &&
                    job->plan->step == self->across.length * (int64_t)sizeof(lane) &&
                    (self->across.length == 1 || self->across.strides[LF_TABLE] == sizeof(lane));
    memset(self->counts, 0, self->length * (size_t)self->across.length);
    if (in_place)
        self->totals = (lane *)self->table;
    else
        exchange(job, self, type, true);
    int64_t done = 0;
    bool dense = type == LANE_TYPE && job->dense && job->rule.op == LF_SUM;
    if (dense && job->ahead)
        done = add_dense(self, type, job->plan->wide, true);
    else if (dense)
        done = job->plan->wide ? add_dense(self, type, true, false)
                               : add_dense(self, type, false, false);
    bool sound = add_values(job, self, type, done);
    finish_stacks(job, self, type);
    if (!in_place)
        exchange(job, self, type, false);
    return sound;
}

static bool tally(const lf_index_job *job, const lf_sheet *sheet, char *memory) {
    bool inner = job->along_inner, sound = true;
    lf_axis across = inner ? sheet->outer : sheet->inner;
    int64_t turns = inner ? across.length : 1;
    across.length /= turns;
    lf_tally_layout at = lf_tally_lay_out(job->plan, across.length);
    for (int64_t line = 0; line < turns; line++) {
        ledger self = {(lane *)memory,
                       (uint8_t *)memory + at.counts,
                       (uint32_t *)(memory + at.stack_numbers),
                       (lf_fold_stack *)(memory + at.stacks),
                       .along = inner ? sheet->inner : sheet->outer,
                       .across = across,
                       .list = sheet->list + line * across.strides[LF_LIST],
                       .indices = sheet->indices + line * across.strides[LF_INDICES],
                       .table = sheet->table + line * across.strides[LF_TABLE],
                       .length = (uint64_t)job->plan->length};
        WITH_TERM_TYPE(job->rule.type, sound &= tally_lines(job, &self, type));
    }
    return sound;
}
