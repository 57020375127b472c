/* The scales of blocks too long to keep on chip, and of the whole tensor.
 *
 * A team of threads reads a part of a block, taking its items or chunks in turn. Of the blocks of
 * threads that share a scale, the last to arrive merges their peaks, so nothing waits. */
#pragma once

#include "ops/quantize/gpu/scales.h"
#include "ops/quantize/gpu/wide.h"

enum { CHUNKS_AT_ONCE = 4 };

/* A type of the same size, of which the compiler can see that it is not f64. */
LF_DEVICE lf_type without_f64(lf_type type) { return type == LF_F32 ? LF_F32 : LF_F16; }

/* Tallies one in every `members` of `count` chunks. */
LF_DEVICE void tally_aligned(lf_type type, const chunk *chunks, int64_t count, int32_t members,
                             tally *found) {
    LF_ROLLED
    for (; count > 0; count -= CHUNKS_AT_ONCE * members, chunks += CHUNKS_AT_ONCE * members) {
        chunk items[CHUNKS_AT_ONCE];
        LF_UNROLL
        for (int32_t i = 0; i < CHUNKS_AT_ONCE; i++)
            items[i] = i * members < count ? chunks[i * members] : (chunk){};
        LF_UNROLL
        for (int i = 0; i < CHUNKS_AT_ONCE; i++)
            tally_chunk(type, items[i], found);
    }
}

LF_DEVICE void tally_spaced(lf_type type, const char *first, int64_t stride, int64_t count,
                            tally *found) {
    if (type == LF_F64) {
        LF_ROLLED
        for (; count > 0; count -= 4, first += stride * 4 * 8) {
            chunk items;
            gather_as(8, 1, first, stride, (range){0, (int32_t)LF_MINIMUM(count, 4)}, &items);
            tally_chunk(LF_F32, items, found);
        }
        return;
    }
    int32_t each = CHUNKS_AT_ONCE * chunk_items(type);
    LF_ROLLED
    for (; count > 0; count -= each, first += stride * each * lf_item_size(type)) {
        chunk items[CHUNKS_AT_ONCE];
        gather(without_f64(type), CHUNKS_AT_ONCE, first, stride,
               (range){0, (int32_t)LF_MINIMUM(count, each)}, items);
        LF_UNROLL
        for (int i = 0; i < CHUNKS_AT_ONCE; i++)
            tally_chunk(type, items[i], found);
    }
}

/* Neighbours are read by chunks, and the items at their two ends singly. */
LF_DEVICE void tally_part(const lf_peaks_arguments *self, const unit *part, int32_t member,
                          tally *found) {
    const lf_quantize_plan *plan = &self->job.plan;
    lf_type type = plan->wide_type;
    int32_t size = (int32_t)lf_item_size(type), level = __builtin_ctz(LF_BLOCK / self->job.teams);
    int64_t stride = plan->along.strides[LF_WIDE], items = part->items;
    const char *first = plan->wide + part->at.of[LF_WIDE] * size;
    if (stride != 1 || size > 4 || items < CHUNK)
        return tally_spaced(type, first + member * stride * size, stride * (1 << level),
                            (items - member + (1 << level) - 1) >> level, found);
    const char *end = first + items * size;
    const chunk *from = (const chunk *)(first + (-(uintptr_t)first % CHUNK));
    const chunk *to = (const chunk *)(end - (uintptr_t)end % CHUNK);
    LF_ROLLED
    for (int side = 0; side < 2 && member == 0; side++) {
        const char *start = side ? (const char *)to : first,
                   *stop = side ? end : (const char *)from;
        chunk few = {};
        if (start < stop)
            gather(without_f64(type), 1, start, 1, (range){0, (int32_t)(stop - start) >> size / 2},
                   &few);
        tally_chunk(type, few, found);
    }
    tally_aligned(type, from + member, to - from - member, 1 << level, found);
}

/* Returns false in every block of threads but the last, which gets its teams' peaks over all. */
LF_DEVICE bool merge_peaks(const lf_peaks_arguments *self, uint32_t share, uint32_t teams,
                           uint32_t *shared, uint32_t *peak) {
    LF_SHARED(bool, is_last);
    uint32_t thread = lf_thread_index(), count = self->sharers * teams;
    if (thread < teams)
        self->peaks[lf_block_index() * teams + thread] = *peak;
    lf_block_barrier();
    if (thread == 0) {
        *is_last = lf_device_arrive(&self->arrivals[share]) == self->sharers - 1;
        if (*is_last)
            self->arrivals[share] = 0;
    }
    lf_block_barrier();
    if (!*is_last)
        return false;
    for (uint32_t i = thread; i < count; i += LF_BLOCK)
        *peak = lf_greater(*peak, self->peaks[share * count + i]);
    *peak = team_peak(*peak, teams, shared);
    return true;
}

LF_KERNEL(quantize_peaks, LF_BLOCK, lf_peaks_arguments) {
    LF_SHARED(typeof(uint32_t[LF_BLOCK]), shared);
    const lf_quantize_job *job = &arguments.job;
    const lf_quantize_plan *plan = &job->plan;
    uint32_t thread = lf_thread_index(), teams = job->teams, members = LF_BLOCK / teams;
    uint32_t team = arguments.across ? thread % teams : thread / members;
    uint32_t member = arguments.across ? thread / teams : thread % members;
    bool whole = arguments.use != LF_BLOCK_SCALES;
    /* For one peak in all, the parts are units; else each is a block of threads. */
    uint32_t share = whole ? 0 : lf_block_index() / arguments.sharers;
    int64_t number = (int64_t)(whole ? lf_block_index() : share) * teams + team;
    int64_t step = whole ? (int64_t)lf_block_count(0) * teams : job->total;
    unit part = {};
    tally found = {};
    lf_await_earlier_kernels();
    LF_ROLLED
    for (int64_t next = number; next < job->total; next += step) {
        part = numbered_unit(job, next, whole ? 0 : lf_block_index() % arguments.sharers);
        tally_part(&arguments, &part, (int32_t)member, &found);
    }
    if (!whole && plan->padded_columns)
        pad_scales(plan);
    teams = whole ? 1 : teams;
    uint32_t peak = tallied_peak(plan->wide_type, found, arguments.use == LF_TENSOR_SCALE);
    peak = team_peak(peak, teams, *shared);
    if (arguments.sharers > 1 && !merge_peaks(&arguments, share, teams, *shared, &peak))
        return;
    if (thread >= teams || (!whole && number >= job->total))
        return;
    if (arguments.use == LF_TENSOR_SCALE)
        *plan->tensor_scale = lf_tensor_scale(peak);
    else
        store_scale(plan, part.at.of[LF_SCALES], part.block,
                    lf_scale_code(plan->scaling, peak, tensor_scale_of(plan)));
}
