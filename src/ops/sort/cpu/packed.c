/* The indices alone, of many keys of 16 bits. A pass over the high byte moves one word for each
 * key, which has its index above its low byte; and one over the low byte writes the indices. */
#include "core/type.h"
#include "ops/sort/cpu/pass.h"

enum { BYTE = 256, GROUP = 8 };

typedef struct packing {
    const lf_sort_pass *pass;
    uint32_t *packed;
    int64_t starts[BYTE + 1];
} packing;

/* Of a group of items, whose digits are at `shift`. As in scatter.c, these come before any store.
 */
LF_INLINE void take_places(uint32_t *cursors, const uint32_t *items, int shift, int count,
                           uint32_t *places) {
    LF_UNROLL
    for (int i = 0; i < count; i++)
        places[i] = cursors[(uint8_t)(items[i] >> shift)]++;
}

LF_INLINE void pack_group(uint32_t *packed, uint32_t *cursors, const uint32_t *words,
                          uint32_t index, int count) {
    uint32_t places[GROUP];
    take_places(cursors, words, 8, count, places);
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        __builtin_prefetch((char *)(packed + places[i]) + 2 * LF_SORT_SCATTER_AHEAD_BYTES, 1);
        packed[places[i]] = (index + (uint32_t)i) << 8 | (uint8_t)words[i];
    }
}

static void pack_part(const void *argument, const lf_sort_worker *worker, int64_t part) {
    const packing *self = argument;
    uint32_t cursors[BYTE];
    for (int32_t bin = 0; bin < BYTE; bin++)
        cursors[bin] = (uint32_t)self->starts[bin];
    for (int64_t earlier = 0; earlier < part; earlier++) {
        const int64_t *counts = lf_sort_counts(self->pass, earlier);
        for (int32_t bin = 0; bin < BYTE; bin++)
            cursors[bin] += (uint32_t)counts[bin];
    }
    for (lf_sort_step step = {}; lf_sort_next_step(self->pass, part, LF_SORT_STEP_ITEMS, &step);) {
        const uint32_t *words = lf_sort_read_words(worker, step.from.keys, step.count);
        uint32_t *packed = self->packed, i = 0, count = (uint32_t)step.count;
        for (; i + GROUP <= count; i += GROUP)
            pack_group(packed, cursors, words + i, (uint32_t)step.from.index + i, GROUP);
        for (; i < count; i++)
            pack_group(packed, cursors, words + i, (uint32_t)step.from.index + i, 1);
    }
}

LF_INLINE void unpack_group(char *to, uint32_t size, uint32_t *cursors, const uint32_t *packed,
                            int count) {
    uint32_t places[GROUP];
    take_places(cursors, packed, 0, count, places);
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        __builtin_prefetch(to + (size_t)places[i] * size + 2 * LF_SORT_SCATTER_AHEAD_BYTES, 1);
        lf_store_bits(to + (size_t)places[i] * size, size, packed[i] >> 8);
    }
}

LF_INLINE void unpack(char *to, uint32_t size, uint32_t *cursors, const uint32_t *packed,
                      const uint32_t *end) {
    for (; end - packed >= GROUP; packed += GROUP)
        unpack_group(to, size, cursors, packed, GROUP);
    for (; packed < end; packed++)
        unpack_group(to, size, cursors, packed, 1);
}

static void unpack_bucket(const void *argument, const lf_sort_worker *worker, int64_t bucket) {
    const packing *self = argument;
    const uint32_t *begin = self->packed + self->starts[bucket];
    const uint32_t *end = self->packed + self->starts[bucket + 1];
    uint32_t cursors[BYTE + 1] = {(uint32_t)self->starts[bucket]};
#pragma clang loop unroll_count(GROUP)
    for (const uint32_t *word = begin; word < end; word++)
        cursors[(uint8_t)*word + 1]++;
    for (int32_t bin = 0; bin < BYTE; bin++)
        cursors[bin + 1] += cursors[bin];
    if (worker->job->value_size == sizeof(int64_t))
        unpack(self->pass->span.to.values.data, sizeof(int64_t), cursors, begin, end);
    else
        unpack(self->pass->span.to.values.data, sizeof(int32_t), cursors, begin, end);
}

bool lf_sort_if_packed(const lf_sort_pass *pass) {
    const lf_sort_job *job = pass->leader->job;
    const lf_sort_span *span = &pass->span;
    if (job->plan->sorted_keys || job->word_size != sizeof(uint32_t) || span->from.values.data ||
        span->to.values.stride != job->value_size || span->from.index + span->count > 1 << 24)
        return false;
    packing self = {pass, (uint32_t *)lf_sort_side_from(job->spare, span->place).values.data};
    for (int32_t bin = 0; bin < BYTE; bin++) {
        int64_t count = 0;
        for (int64_t part = 0; part < pass->parts; part++)
            count += lf_sort_counts(pass, part)[bin];
        if (count > span->count / lf_sort_threads(pass->leader))
            return false; /* one thread would have too much */
        self.starts[bin + 1] = self.starts[bin] + count;
    }
    lf_sort_share(pass->leader, pass->parts, pack_part, &self);
    lf_sort_share(pass->leader, BYTE, unpack_bucket, &self);
    return true;
}
