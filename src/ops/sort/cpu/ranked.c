/* Ranked keys that fit a thread's caches.
 *
 * Each word is scaled to as many bits as fit above its place in its row. These tags differ, and
 * sort at the speed of 32-bit keys whatever the keys' width. Neighbours whose digits tie are then
 * compared in full, and the few ties that are out of order are sorted by the bits left over. */
#include "core/type.h"
#include "ops/sort/cpu/move.h"

/* A word's digit before its shift. */
LF_INLINE uint64_t closed(const lf_sort_scale *scale, int64_t word) {
    return (uint64_t)LF_MINIMUM(word, scale->gap_low) - (uint64_t)scale->low +
           (uint64_t)LF_MAXIMUM(word, scale->gap_high) - (uint64_t)scale->gap_high;
}

/* All but `open` of the unused words on each side of zero's count as its own. */
static lf_sort_scale close_gap(int64_t zero, const lf_sort_extent *extent, uint64_t open,
                               int32_t bits) {
    int64_t low = extent->low, high = extent->high;
    lf_sort_scale scale = {low, low, high, high};
    uint64_t below = __builtin_elementwise_sub_sat(extent->below, open);
    uint64_t above = __builtin_elementwise_sub_sat(extent->above, open);
    if (low < zero)
        scale.gap_low = LF_MINIMUM((int64_t)((uint64_t)zero - below), high);
    if (high > zero)
        scale.gap_high = LF_MAXIMUM((int64_t)((uint64_t)zero + above), low);
    scale.shift = LF_MAXIMUM(64 - __builtin_clzg(closed(&scale, high), 64) - bits, 0);
    return scale;
}

/* Two digits' worth stays open, or zero and the keys nearest to it would always tie. */
lf_sort_scale lf_sort_scale_for(const lf_sort_job *job, const lf_sort_extent *extent,
                                int32_t bits) {
    lf_sort_scale scale = close_gap(job->zero, extent, 0, bits);
    return scale.shift == 0 ? scale : close_gap(job->zero, extent, 2ULL << scale.shift, bits);
}

typedef struct ranking {
    const lf_sort_worker *worker;
    const void *words;
    lf_sort_scale scale;
    int32_t *order;
} ranking;

static void settle(const ranking *self, int32_t first, int32_t count) {
    enum { INDEX_BITS = __builtin_ctz(LF_SORT_RANKED_ITEMS) };
    const lf_sort_job *job = self->worker->job;
    int32_t *order = self->order + first;
    int64_t *rest = lf_sort_at(self->worker, job->places.tie_words);
    bool few = count <= LF_SORT_SHORT_TIE;
    for (int32_t i = 0; i < count; i++) {
        uint64_t bits = closed(&self->scale, lf_sort_word(job, self->words, order[i]));
        int64_t each = (int64_t)(bits % (1ULL << self->scale.shift) << INDEX_BITS) | order[i];
        int32_t place = i;
        for (; few && place > 0 && rest[place - 1] > each; place--)
            rest[place] = rest[place - 1];
        rest[place] = each;
    }
    if (!few)
        job->words64->sort(rest, rest, count, lf_sort_at(self->worker, job->places.tie_stack));
    for (int32_t i = 0; i < count; i++)
        order[i] = (int32_t)(rest[i] & (LF_SORT_RANKED_ITEMS - 1));
}

/* `ties` lists the items that tie with the next. */
LF_INLINE void settle_ties(const ranking *self, const int32_t *ties, int32_t count, uint32_t size) {
    const int32_t *order = self->order;
    const int32_t *narrow = self->words;
    const int64_t *wide = self->words;
    for (int32_t i = 0; i < count; i++) {
        int32_t a = order[ties[i]], b = order[ties[i] + 1];
        if (size == 8 ? wide[a] <= wide[b] : narrow[a] <= narrow[b])
            continue;
        int32_t first = i;
        while (first > 0 && ties[first - 1] == ties[first] - 1)
            first--;
        while (i + 1 < count && ties[i + 1] == ties[i] + 1)
            i++;
        settle(self, ties[first], i - first + 2);
    }
}

/* Where there are many ties, they are mostly of equal keys. */
static bool is_settled(const ranking *self, const lf_sort_rows *rows) {
    const lf_sort_job *job = self->worker->job;
    lf_sort_column ordered = {lf_sort_at(self->worker, job->places.tie_words), job->word_size};
    lf_sort_gather(ordered, self->words, self->order, rows->items, job->word_size);
    return !job->words->any_row_falls(ordered.data, rows);
}

static const int32_t *find_order(const lf_sort_worker *worker, const lf_sort_span *span,
                                 const void *words, const lf_sort_rows *rows) {
    const lf_sort_job *job = worker->job;
    int32_t place_bits = LF_MAXIMUM(lf_log2_up(rows->longest), 1);
    lf_sort_extent extent = LF_SORT_NO_EXTENT;
    job->words->survey(words, rows->items, job->zero, &extent);
    ranking self = {worker, words, lf_sort_scale_for(job, &extent, 32 - place_bits),
                    lf_sort_at(worker, job->places.tags)};
    int32_t *sorted = lf_sort_at(worker, job->places.sorted);
    int32_t *ties = lf_sort_at(worker, job->places.ties);
    job->words->tag(self.order, words, rows, &self.scale, place_bits);
    lf_sort_ahead ahead = lf_sort_ahead_of(job, span);
    job->words32->sort_rows(sorted, self.order, rows, ties, &ahead);
    int32_t count = job->words32->untag(self.order, self.scale.shift ? ties : nullptr, sorted, rows,
                                        place_bits);
    if (count > rows->items / LF_SORT_MANY_TIES && is_settled(&self, rows))
        return self.order;
    if (job->word_size == 8)
        settle_ties(&self, ties, count, 8);
    else
        settle_ties(&self, ties, count, 4);
    return self.order;
}

/* Items that have gaps, or lie where they must go, pass through `room` a slice at a time. */
static void permute(const lf_sort_job *job, lf_sort_column to, lf_sort_column from,
                    const int32_t *order, int32_t count, int64_t size, char *room, int64_t slice) {
    if (from.stride == size && from.data != to.data)
        return lf_sort_gather(to, from.data, order, count, size);
    for (; size > 0; size -= slice, to.data += slice, from.data += slice) {
        slice = LF_MINIMUM(slice, size);
        lf_sort_move(job, (lf_sort_column){room, slice}, from, count, slice);
        lf_sort_gather(to, room, order, count, slice);
    }
}

static void move_in_order(const lf_sort_worker *worker, const lf_sort_span *span,
                          const int32_t *order, const int32_t *places, bool backwards) {
    const lf_sort_job *job = worker->job;
    int32_t count = (int32_t)span->count;
    lf_sort_column to = span->to.values;
    if (job->plan->sorted_keys)
        permute(job, span->to.keys, span->from.keys, order, count, job->key_size,
                lf_sort_at(worker, job->places.keys), job->key_size);
    if (span->from.values.data)
        permute(job, to, span->from.values, order, count, job->value_size,
                lf_sort_at(worker, job->places.values), job->value_room / count);
    else if (job->value_size > 0)
        lf_sort_make_indices(job, to,
                             &(lf_sort_indices){span->from.index, order, places, backwards}, count);
}

bool lf_sort_turn(const lf_sort_worker *worker, const lf_sort_span *span, const void *words) {
    int32_t *order = lf_sort_at(worker, worker->job->places.tags);
    if (!worker->job->words->turn(order, words, (int32_t)span->count))
        return false;
    move_in_order(worker, span, order, nullptr, true);
    return true;
}

void lf_sort_ranked(const lf_sort_worker *worker, const lf_sort_span *span,
                    const lf_sort_rows *rows) {
    const lf_sort_job *job = worker->job;
    int32_t count = (int32_t)span->count;
    const void *words = lf_sort_read_words(worker, span->from.keys, count);
    const int32_t *places = rows && !job->plan->segments.offsets ? rows->places : nullptr;
    if (rows ? !job->words->any_row_falls(words, rows) : !job->words->falls(words, count)) {
        lf_sort_move_items(job, span->to, span->from, places, count);
    } else if (rows) {
        move_in_order(worker, span, find_order(worker, span, words, rows), places, false);
    } else if (!lf_sort_turn(worker, span, words)) {
        lf_sort_rows row = {count, count, &count};
        move_in_order(worker, span, find_order(worker, span, words, &row), nullptr, false);
    }
}
