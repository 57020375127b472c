/* Merges two pieces of words (see ops/sort/cpu/kernels.h) with no branch on their values. Each step
 * of a merge waits for the one before, so the result is cut into a few streams that take turns. */
#pragma once

#include "core/arithmetic.h"
#include "ops/merge/tuning.h"

/* The second piece follows the first. There is room for a chunk's words after that. */
typedef struct pieces {
    void *words;
    int64_t middle, end;
} pieces;

/* In all of these, `wide` and `direct` are constants. */
LF_INLINE int64_t word_at(bool wide, const void *words, int64_t index) {
    return wide ? ((const int64_t *)words)[index] : ((const int32_t *)words)[index];
}

LF_INLINE void set_word(bool wide, void *words, int64_t index, int64_t word) {
    if (wide)
        ((int64_t *)words)[index] = word;
    else
        ((int32_t *)words)[index] = (int32_t)word;
}

/* How many of the first `taken` words of the result are the first piece's. */
LF_INLINE int64_t find_path(bool wide, pieces self, int64_t taken) {
    int64_t found = LF_MAXIMUM(taken - (self.end - self.middle), 0);
    for (int64_t range = LF_MINIMUM(taken, self.middle) - found + 1; range > 1;
         range -= range / 2) {
        int64_t probe = found + range / 2;
        bool fails = word_at(wide, self.words, self.middle + taken - probe) <
                     word_at(wide, self.words, probe - 1);
        found = __builtin_unpredictable(fails) ? found : probe;
    }
    return found;
}

/* Where the second piece's words stop being under the first's last. */
LF_INLINE int64_t find_tail(bool wide, pieces self) {
    int64_t found = self.middle, last = word_at(wide, self.words, self.middle - 1);
    for (int64_t range = self.end - self.middle + 1; range > 1; range -= range / 2)
        found += __builtin_unpredictable(word_at(wide, self.words, found + range / 2 - 1) < last)
                     ? range / 2
                     : 0;
    return found;
}

/* The first piece outlasts the second, which ends in the greatest word. So no step checks a bound.
 */
LF_INLINE void run_streams(bool wide, bool direct, pieces self, int64_t steps, void *merged) {
    int64_t left[LF_MERGE_STREAMS], right[LF_MERGE_STREAMS];
    LF_UNROLL
    for (int64_t stream = 0; stream < LF_MERGE_STREAMS; stream++) {
        int64_t taken = LF_MINIMUM(stream * steps, self.end);
        left[stream] = find_path(wide, self, taken);
        right[stream] = self.middle + taken - left[stream];
    }
    for (int64_t step = 0; step < steps; step++) {
        LF_UNROLL
        for (int64_t stream = 0; stream < LF_MERGE_STREAMS; stream++) {
            int64_t first = word_at(wide, self.words, left[stream]);
            int64_t second = word_at(wide, self.words, right[stream]);
            bool overtakes = second < first;
            if (direct)
                set_word(wide, merged, stream * steps + step,
                         __builtin_unpredictable(overtakes) ? second : first);
            else
                ((uint16_t *)merged)[stream * steps + step] =
                    (uint16_t)(left[stream] ^
                               ((left[stream] ^ right[stream]) & -(int64_t)overtakes));
            left[stream] += !overtakes;
            right[stream] += overtakes;
        }
    }
}

/* Gives the merged words if `direct`, and else their sources, which may pass the end if the pieces
 * are not sorted. Neither piece is empty. */
LF_INLINE void merge_words(bool wide, bool direct, pieces self, void *merged) {
    int64_t end = self.end;
    self.end = find_tail(wide, self);
    int64_t hidden = word_at(wide, self.words, self.end);
    set_word(wide, self.words, self.end, wide ? INT64_MAX : INT32_MAX);
    if (self.end > LF_MERGE_CHUNK - LF_MERGE_CHUNK / 8) /* a constant spares registers */
        run_streams(wide, direct, self, LF_MERGE_CHUNK / LF_MERGE_STREAMS, merged);
    else
        run_streams(wide, direct, self, lf_divide_up(self.end, LF_MERGE_STREAMS), merged);
    set_word(wide, self.words, self.end, hidden);
    for (int64_t i = self.end; i < end; i++)
        if (direct)
            set_word(wide, merged, i, word_at(wide, self.words, i));
        else
            ((uint16_t *)merged)[i] = (uint16_t)i;
}
