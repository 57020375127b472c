/* Moving values of any width by a list of their sources, in the widest units that their alignment
 * allows. Neighbouring threads write neighbouring units. */
#pragma once

#include "ops/common/gpu/divisor.h"
#include "ops/common/operands.h"

enum {
    LF_MOST_MOVED_UNITS = 1 << 30,
    LF_MOVE_DEPTH_BYTES = 64, /* that a thread loads before it stores, */
    LF_MOVE_DEPTH = 8         /* in so many units at most */
};

typedef struct lf_value_form {
    int64_t units; /* in a value */
    uint32_t unit; /* its bytes */
    lf_divisor by_units;
} lf_value_form;

/* A list must have one source, or fewer than LF_MOST_MOVED_UNITS units. */
LF_INLINE lf_value_form lf_value_form_of(int64_t size, uint32_t alignment) {
    int64_t units = size / alignment;
    return (lf_value_form){
        units, alignment,
        lf_divisor_for((uint32_t)LF_MINIMUM(LF_MAXIMUM(units, 1), LF_MOST_MOVED_UNITS))};
}

/* Source s is value s of the first line if it is under `split`, and else value s - split of the
 * second. */
typedef struct lf_sources {
    const uint16_t *list;
    uint32_t count, split;
    lf_line from[2], to;
} lf_sources;

LF_INLINE void lf_move_units(const lf_sources *self, const lf_value_form *form, int64_t skipped,
                             uint32_t thread, uint32_t threads, uint32_t unit) {
    typedef LF_FOUR_WORDS four_words;
    uint32_t depth = LF_MINIMUM(LF_MOVE_DEPTH_BYTES / unit, LF_MOVE_DEPTH);
    uint32_t end = (uint32_t)LF_MINIMUM(self->count * form->units - skipped, LF_MOST_MOVED_UNITS);
    LF_ROLLED
    for (uint32_t first = thread; first < end; first += depth * threads) {
        four_words wide[LF_MOVE_DEPTH];
        uint64_t narrow[LF_MOVE_DEPTH];
        LF_UNROLL
        for (uint32_t i = 0; i < depth; i++) {
            uint32_t at = LF_MINIMUM(first + i * threads, end - 1);
            uint32_t item = lf_divide(at, &form->by_units), source = self->list[item];
            bool second = source >= self->split;
            const char *from = (second ? self->from[1].data : self->from[0].data) +
                               (source - (second ? self->split : 0)) *
                                   (second ? self->from[1].stride : self->from[0].stride) +
                               (skipped + (at - item * form->by_units.value)) * unit;
            if (unit == 16)
                wide[i] = *(const four_words *)from;
            else
                narrow[i] = lf_load_bits(from, unit);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < depth; i++) {
            uint32_t at = first + i * threads, item = lf_divide(at, &form->by_units);
            char *to = self->to.data + item * self->to.stride +
                       (skipped + (at - item * form->by_units.value)) * unit;
            if (at < end && unit == 16)
                *(four_words *)to = wide[i];
            else if (at < end)
                lf_store_bits(to, unit, narrow[i]);
        }
    }
}

/* All `threads`, a constant, call this. */
LF_INLINE void lf_move_values(const lf_sources *self, const lf_value_form *form, uint32_t thread,
                              uint32_t threads) {
    LF_FORGET(thread); /* or what follows from it would be kept in registers between calls */
    LF_ROLLED
    for (int64_t skipped = 0; skipped < form->units; skipped += LF_MOST_MOVED_UNITS) {
        LF_UNROLL
        for (uint32_t unit = 1; unit <= 16; unit *= 2)
            if (form->unit == unit)
                lf_move_units(self, form, skipped, thread, threads, unit);
    }
}
