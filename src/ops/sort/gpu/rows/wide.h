/* Moves wide values straight from the input to the output, where those are apart. A team of threads
 * copies each value, so that it takes whole sectors. Device code. */
#pragma once

#include "ops/sort/gpu/rows/batch.h"

/* Where the value lies that belongs at `to`. */
LF_DEVICE const char *source_address(const work *self, const cursor *from, spot to) {
    uint32_t source = staged_sources(self)[place_of(self, to.slot)];
    int64_t offset = ((int64_t)source - to.slot) * self->tile->strides[LF_VALUES];
    if (self->kind == MERGER)
        return from->data + source * from->stride + (source >= from->left ? from->jump : 0);
    if (self->kind != BOX)
        return from->data + to.item * from->stride + offset;
    const lf_rows_job *rows = self->rows;
    uint32_t level = self->tile->level, line = source >> level, inner = rows->extents[LF_BOX_INNER];
    return from->data + line / inner * rows->box[LF_BOX_OUTER].strides[LF_VALUES] +
           line % inner * rows->box[LF_BOX_INNER].strides[LF_VALUES] +
           (source - (line << level)) * from->stride;
}

LF_DEVICE bool can_copy_values(const work *self) {
    const lf_sort_job *job = self->job;
    return job->value_size >= LF_NARROWEST_COPIED && job->value_unit >= sizeof(uint32_t) &&
           self->tile->data[LF_VALUES] != self->tile->data[LF_SORTED_VALUES];
}

LF_DEVICE void copy_values(const work *self) {
    enum { WORD = sizeof(uint32_t) };
    cursor from = cursor_at(self, LF_VALUES, 0, true),
           to = cursor_at(self, LF_SORTED_VALUES, 0, false);
    int64_t size = self->job->value_size;
    uint32_t team_bits =
        (uint32_t)LF_MINIMUM(lf_log2_up(size / WORD / LF_COPIED_WORDS), __builtin_ctz(LF_BLOCK));
    uint32_t step = (uint32_t)WORD << team_bits;
    LF_ROLLED
    for (uint32_t item = lf_thread_index() >> team_bits; item < to.items;
         item += LF_BLOCK >> team_bits) {
        spot own = spot_at(self, &to, item / LF_WARP, item % LF_WARP);
        const char *source = source_address(self, &from, own);
        LF_ROLLED
        for (int64_t at = lf_thread_index() * WORD & (step - 1); at < size;
             at += LF_COPIED_WORDS * step) {
            uint32_t words[LF_COPIED_WORDS];
            LF_UNROLL
            for (uint32_t i = 0; i < LF_COPIED_WORDS; i++)
                words[i] =
                    at + i * step < size ? (uint32_t)read_sized(source + at + i * step, WORD) : 0;
            LF_UNROLL
            for (uint32_t i = 0; i < LF_COPIED_WORDS; i++)
                if (at + i * step < size)
                    write_sized(own.address + at + i * step, words[i], WORD);
        }
    }
}
