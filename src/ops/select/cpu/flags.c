/* Finds which part each item of a link falls in. */
#include "ops/select/cpu/link.h"

#include <string.h>

static const lf_arc SET_BYTES = {.low = 1, .span = 0xFE, .stray = 256};

/* Flags items by an arc, or if that is null, the heads of runs. The kernels read items where they
 * lie if they can, and else a copy of a batch, which starts with the item before it. */
static void flag_items(const lf_link *self, const lf_source *from, const lf_arc *arc,
                       uint64_t *flags) {
    const lf_compact_kernels *kernels = lf_compact_kernels_for(self->isa, from->size);
    alignas(LF_WORD) uint8_t buffer[LF_WORD + LF_BATCH_ITEMS * sizeof(uint64_t)];
    for (int32_t done = 0, count; done < self->length; done += count) {
        int64_t first = self->first + done;
        int32_t left = self->length - done;
        const uint8_t *items = from->data + first * from->stride;
        bool dense = from->stride == from->size;
        count = left / LF_WORD * LF_WORD;
        int32_t overlap = dense && count == 0 && first > LF_WORD ? LF_WORD - left : 0;
        if (overlap > 0) { /* the last word starts early, and then drops what it has read twice */
            count = left;
            items -= overlap * from->size;
        } else if (!dense || count == 0 || (!arc && first == 0)) {
            uint8_t *copy = buffer + LF_WORD;
            count = LF_MINIMUM(left, dense ? LF_WORD : LF_BATCH_ITEMS);
            lf_copy_items(copy - from->size, 0, from, first - (first > 0), nullptr, 1);
            lf_copy_items(copy, from->size, from, first, nullptr, count);
            memset(copy + count * from->size, 0, (size_t)((-count & (LF_WORD - 1)) * from->size));
            items = copy;
        }
        int32_t words = (int32_t)lf_divide_up(count, LF_WORD);
        if (arc)
            kernels->test(flags + done / LF_WORD, items, words, arc);
        else
            kernels->heads(flags + done / LF_WORD, items, words, &self->plan->order);
        flags[done / LF_WORD] >>= overlap;
    }
}

static void read_mask(const lf_link *self, const lf_flags *mask, uint64_t *flags) {
    if (!mask->bits) {
        flag_items(self, &(lf_source){mask->data, mask->stride, 1}, &SET_BYTES, flags);
        return;
    }
    const uint8_t *bytes = mask->data + self->first / 8;
    int32_t word = 0;
    for (uint32_t shift = mask->first_bit; word < self->words - 1; word++, bytes += 8) {
        memcpy(&flags[word], bytes, 8);
        flags[word] = flags[word] >> shift | (uint64_t)bytes[8] << 1 << (63 - shift);
    }
    int64_t first = self->first + word * LF_WORD;
    uint32_t left = (uint32_t)(self->length - word * LF_WORD);
    flags[word] = lf_flags_of_bitmap(mask, first, LF_MINIMUM(left, 32));
    if (left > 32)
        flags[word] |= (uint64_t)lf_flags_of_bitmap(mask, first + 32, left - 32) << 32;
}

void lf_link_flag(lf_link *self) {
    const lf_compaction *plan = self->plan;
    const lf_source *keys = &plan->sources[LF_FROM_KEYS];
    uint32_t last = LF_MAXIMUM(plan->test_count, 1);
    int32_t words = self->words;
    uint64_t *first = self->flags[0], *second = self->flags[1], *rest = self->flags[last];
    for (uint32_t i = 0; i < plan->test_count; i++)
        if (plan->tests[i].compares)
            flag_items(self, keys, &plan->tests[i].arc, self->flags[i]);
        else
            read_mask(self, &plan->tests[i].flags, self->flags[i]);
    if (plan->test_count == 0) {
        flag_items(self, keys, nullptr, first);
        first[0] |= self->first == 0;
    }
    if (plan->valid.data) {
        read_mask(self, &plan->valid, rest);
        for (uint32_t i = 0; i < last; i++)
            for (int32_t word = 0; word < words; word++)
                self->flags[i][word] &= rest[word];
    }
    for (int32_t word = 0; word < words && last == 2; word++) {
        second[word] &= ~first[word];
        rest[word] = ~(first[word] | second[word]);
    }
    for (int32_t word = 0; word < words && last == 1; word++)
        rest[word] = ~first[word];
    self->sizes[last] = self->length;
    for (uint32_t part = 0; part <= last; part++)
        self->flags[part][words - 1] &= ~0ULL >> (-self->length & (LF_WORD - 1));
    for (uint32_t part = 0; part < last; part++) {
        self->sizes[part] = lf_compact_kernels_for(self->isa, 1)->count(self->flags[part], words);
        self->sizes[last] -= self->sizes[part];
    }
}
