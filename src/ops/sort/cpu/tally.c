/* Short spans of bare 8-byte keys with few values, where vectors are narrow. Their tags would
 * nearly all tie. A hash table counts the keys instead, and only the values are sorted. */
#include "core/type.h"
#include "ops/sort/cpu/move.h"

enum { SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS };

typedef struct tally {
    uint8_t slots[SLOTS]; /* each 0, or the number of a value */
    int32_t values;
    uint64_t keys[LF_SORT_FEW_KEYS + 2]; /* by number */
    int32_t counts[LF_SORT_FEW_KEYS + 2];
} tally;

/* Lists the key if it is new. */
LF_INLINE int32_t number_of(tally *self, uint64_t key) {
    uint32_t slot = (uint32_t)((key ^ key >> 32) * 0x9E3779B97F4A7C15 >> (64 - SLOT_BITS));
    for (; self->slots[slot]; slot = (slot + 1) % SLOTS)
        if (self->keys[self->slots[slot]] == key)
            return self->slots[slot];
    self->slots[slot] = (uint8_t)++self->values;
    self->keys[self->values] = key;
    self->counts[self->values] = 0;
    return self->values;
}

static bool count_keys(tally *self, lf_sort_column keys, int64_t first, int64_t end) {
    for (int64_t i = first; i < end && self->values <= LF_SORT_FEW_KEYS; i++)
        self->counts[number_of(self, lf_load_bits(keys.data + i * keys.stride, 8))]++;
    return self->values <= LF_SORT_FEW_KEYS;
}

bool lf_sort_if_tallied(const lf_sort_worker *worker, const lf_sort_span *span) {
    const lf_sort_job *job = worker->job;
    tally self;
    memset(self.slots, 0, sizeof self.slots);
    self.values = 0;
    /* The first keys tell most spans that have many values, or just one. */
    count_keys(&self, span->from.keys, 0, LF_SORT_TALLY_PROBES);
    if (self.values == 1 || self.values == LF_SORT_TALLY_PROBES ||
        !count_keys(&self, span->from.keys, LF_SORT_TALLY_PROBES, span->count))
        return false;
    lf_sort_column values = {lf_sort_at(worker, job->places.keys), 8}, to = span->to.keys;
    void *words = lf_sort_at(worker, job->places.words);
    memcpy(values.data, self.keys + 1, (size_t)self.values * sizeof *self.keys);
    if (lf_sort_encode(worker, values, self.values))
        return false;
    job->words->sort(words, words, self.values, lf_sort_at(worker, job->places.stack));
    lf_sort_write_words(worker, values, words, self.values);
    for (int32_t i = 0; i < self.values; i++) {
        uint64_t key = lf_load_bits(values.data + i * values.stride, 8);
        for (int32_t left = self.counts[number_of(&self, key)]; left > 0; left--) {
            lf_store_bits(to.data, 8, key);
            to.data += to.stride;
        }
    }
    return true;
}
