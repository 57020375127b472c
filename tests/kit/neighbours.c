/* Shuffles, differences, flags and run-length decoding. */
#include "harness.h"

/* Each thread points to an edge of its own, so it shows who read one. */
static void draw_neighbours(tile self) {
    mark_real(self, ITEMS, self.real);
    mark_real(self, EXTRAS, self.threads);
    for (uint32_t rank = 0; rank < self.threads; rank++)
        words_in(self, NUMBERS)[rank] = draw(self, -2, self.threads + 1);
}

static void model_shuffle(tile self) {
    for (uint32_t rank = 0; rank < self.threads; rank++) {
        uint32_t source = words_in(self, NUMBERS)[rank];
        if (source < self.threads)
            put_item(self, ITEMS, rank * self.each, old_item(self, ITEMS, source * self.each));
    }
}

static void model_neighbours(tile self) {
    if (self.form & SHUFFLE)
        return model_shuffle(self);
    bool later = self.form & LATER;
    area output = self.form & APART ? OTHERS : ITEMS;
    for (uint32_t i = 0, size = self.item.size; i < self.real; i++) {
        uint32_t next = later ? i + 1 : i - 1;
        const uint8_t *own = old_item(self, ITEMS, i);
        bool alone = next >= self.real && !(self.form & EDGE);
        const uint8_t *beside =
            next < self.real ? old_item(self, ITEMS, next) : old_item(self, EXTRAS, i / self.each);
        if (self.form & FLAGS) {
            words_in(self, NUMBERS)[i] =
                alone || key_of(later ? own : beside, size) < key_of(later ? beside : own, size);
            continue;
        }
        put_item(self, output, i, alone ? own : beside);
        if (!alone && self.form & DIFFERENCE)
            twist(own, item_in(self, output, i), size);
    }
}

void items_meet_their_neighbours(void **) {
    check_kernel((kit_check){"neighbours", "neighbours", FORMS(NEIGHBOUR_FORMS), false,
                             draw_neighbours, model_neighbours});
}

/* The count is how many runs are likely to have items. One of them may take the total to its
 * limit. The windows lie at the start, across the end, or anywhere. */
static void draw_runs(tile self) {
    uint32_t *lengths = words_in(self, NUMBERS), total = 0;
    uint32_t span = WINDOWS * self.threads * WINDOW_EACH(self.each);
    int64_t longest = random_magnitude(self.random, 40);
    for (uint32_t i = 0; i < self.length; i++)
        total += lengths[i] = draw(self, 1, self.length) <= self.real ? draw(self, 1, longest) : 0;
    if (self.real > 0 && one_in(self.random, 4)) {
        lengths[draw(self, 0, self.length - 1)] += UINT32_MAX - total;
        total = UINT32_MAX;
    }
    const uint32_t firsts[] = {0, total - LF_MINIMUM(total, span / 2 + 3), draw(self, 0, total)};
    self.task->given = PICK(self.random, firsts);
}

static void model_runs(tile self) {
    uint32_t *lengths = words_in(self, NUMBERS), window = self.threads * WINDOW_EACH(self.each);
    uint32_t total = 0;
    for (uint32_t run = 0; run < self.length; run++)
        total += lengths[run];
    for (uint32_t i = 0, run = 0, start = 0; i < WINDOWS * window; i++) {
        uint64_t position = (uint64_t)(self.task->given + i / window * window) + i % window;
        if (position >= total) {
            accept_any(self, OTHERS, i, self.item.size);
            accept_any(self, EXTRAS, i, sizeof(uint32_t));
            continue;
        }
        if (position < start)
            run = start = 0;
        for (; position - start >= lengths[run]; run++)
            start += lengths[run];
        put_item(self, OTHERS, i, old_item(self, ITEMS, run));
        if (self.form & OFFSETS)
            words_in(self, EXTRAS)[i] = (uint32_t)position - start;
    }
    for (uint32_t rank = 0; rank < self.threads; rank++)
        lengths[rank * self.each] = total;
}

void runs_decode_in_windows(void **) {
    check_kernel((kit_check){"neighbours", "runs", FORMS(RUN_FORMS), false, draw_runs, model_runs});
}
