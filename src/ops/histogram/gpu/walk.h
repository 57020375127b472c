/* How a block's threads read samples of any layout.
 *
 * One axis is walked, as *rows*. Each thread keeps one channel, and one place in any short axes
 * that lie inside the rows'. A *team* takes a *piece* of a row at a time, striped over its threads:
 *
 *     memory     r0 g0 b0   r1 g1 b1   r2 g2 b2   r3 g3 b3      three interleaved channels,
 *     thread     0  1  2    3  4  5    0  1  2    3  4  5       and a team of width 2
 *
 * A dense row is read in aligned vectors. If it is ragged, each end is a piece of single samples.
 */
#pragma once

#include "ops/histogram/gpu/arguments.h"
#include "ops/histogram/words.h"

#include <lanefold/kernel/vendor/relay.h>

typedef LF_FOUR_WORDS vector;

enum { THREADS = LF_HISTOGRAM_THREADS, EACH = LF_HISTOGRAM_EACH(WORD_BITS / 8) };

/* A block's work. */
typedef struct task {
    int64_t length; /* of a row */
    uint32_t share;
    int64_t first_channel;
    uint32_t channels;
    uint32_t first_bin, bins;
} task;

/* A thread's part in it. */
typedef struct seat {
    const char *samples; /* null if it has none */
    uint32_t channel;    /* in the group */
    uint32_t rank;       /* among that channel's threads */
    uint32_t team, place;
} seat;

/* A thread's part of a piece. */
typedef struct piece {
    const char *first;
    int64_t step;
    uint32_t count; /* of vectors, or of samples */
    uint32_t phase; /* the first's place in the row, modulo the period */
    bool vectors;
} piece;

LF_DEVICE task task_of(const lf_histogram_arguments *job, int64_t length) {
    uint32_t rest = lf_divide(lf_block_index(), &job->slices),
             share = lf_divide(rest, &job->groups);
    uint32_t slice = lf_block_index() - rest * job->slices.value;
    task self = {length, share, (int64_t)(rest - share * job->groups.value) * job->group_channels};
    self.channels = (uint32_t)LF_MINIMUM(job->channels - self.first_channel, job->group_channels);
    self.first_bin = slice * job->slice_bins;
    self.bins = LF_MINIMUM(job->binning.bins - self.first_bin, job->slice_bins);
    return self;
}

LF_DEVICE const lf_bin_rule *rule_of(const lf_histogram_arguments *job, int64_t channel) {
    return &job->rules[job->each_rule ? channel : 0];
}

LF_DEVICE int64_t locate(const lf_sample_walk *walk, uint32_t first_axis, uint32_t end_axis,
                         uint64_t index) {
    int64_t offset = 0;
    LF_ROLLED
    for (uint32_t axis = first_axis; axis < end_axis; axis++) {
        uint64_t length = (uint64_t)walk->lengths[axis];
        uint64_t rest = axis + 1 < end_axis ? index / length : 0;
        offset += (int64_t)(index - rest * length) * walk->strides[axis];
        index = rest;
    }
    return offset;
}

LF_DEVICE seat seat_of(const lf_histogram_arguments *job, const task *work) {
    const lf_sample_walk *walk = &job->walk;
    uint32_t thread = lf_thread_index(), channels = walk->period ? 1 : job->group_channels;
    uint32_t outer = lf_divide(thread, &walk->inner), inner = thread - outer * walk->inner.value;
    seat self = {.channel = walk->interleaved ? inner : outer,
                 .rank = walk->interleaved ? outer : inner};
    uint32_t along = lf_divide(self.rank, &walk->across);
    self.team = lf_divide(along, &walk->width);
    self.place = along - self.team * walk->width.value;
    if (self.channel < LF_MINIMUM(work->channels, channels) && self.team < walk->teams &&
        work->length > 0)
        self.samples = walk->samples + (work->first_channel + self.channel) * walk->channel_stride +
                       locate(walk, 0, walk->inner_axes, self.rank - along * walk->across.value);
    else
        self.channel = 0;
    return self;
}

/* A block's teams take neighbouring pieces, from these on. */
LF_DEVICE int64_t first_turn(const lf_histogram_arguments *job, const task *work) {
    return job->walk.first_piece + (int64_t)work->share * job->walk.teams;
}

LF_DEVICE int64_t next_turn(const lf_histogram_arguments *job, int64_t turn) {
    return turn + (int64_t)job->shares * job->walk.teams;
}

/* Takes `each` units for each thread from unit `first` on, out of `units`. */
LF_DEVICE piece cut(const lf_sample_walk *walk, const seat *own, const char *start, int64_t stride,
                    int64_t first, int64_t units, uint32_t each) {
    uint32_t width = walk->width.value;
    int64_t left = LF_MINIMUM(LF_MAXIMUM(units - first, 0), each * width);
    return (piece){start + (first + own->place) * stride, width * stride,
                   lf_divide((uint32_t)left + width - 1 - own->place, &walk->width)};
}

/* `size` is that of a sample. */
LF_DEVICE piece piece_at(const lf_sample_walk *walk, const task *work, const seat *own,
                         int64_t turn, uint32_t size) {
    int64_t index = turn + own->team, length = work->length;
    const char *start = own->samples;
    if (!start || index >= walk->end_piece)
        return (piece){};
    if (walk->axes > walk->inner_axes) {
        uint64_t row = (uint64_t)index / (uint64_t)walk->row_pieces;
        index -= (int64_t)row * walk->row_pieces;
        start += locate(walk, walk->inner_axes, walk->axes, row);
    }
    uint32_t width = walk->width.value,
             skipped = walk->vectors ? -(uint32_t)(uintptr_t)start % LF_VECTOR_SIZE : 0;
    uint32_t levels = (uint32_t)__builtin_ctz(size), each = LF_HISTOGRAM_VECTORS(size);
    if ((index + 1) * walk->piece_length + (skipped >> levels) <= length) { /* a whole piece */
        int64_t stride = walk->vectors ? LF_VECTOR_SIZE : walk->stride;
        return (piece){start + skipped + index * walk->piece_bytes + own->place * stride,
                       width * stride, walk->vectors ? each : EACH,
                       skipped + own->place * LF_VECTOR_SIZE, walk->vectors};
    }
    if (!walk->vectors)
        return cut(walk, own, start, walk->stride, index * width * EACH, length, EACH);
    uint32_t head = (uint32_t)LF_MINIMUM(length, skipped >> levels);
    int64_t vectors = (length - head) << levels >> 4, end = walk->row_pieces - index;
    if (walk->ragged && end <= 2) {
        int64_t first = end == 1 ? head + (vectors << 4 >> levels) : 0;
        piece self = cut(walk, own, start, size, first, end == 1 ? length : head, EACH);
        if (size == 1 && walk->period)
            self.phase = (uint32_t)((uint64_t)first % walk->period) + own->place;
        return self;
    }
    piece self = cut(walk, own, start + (head << levels), LF_VECTOR_SIZE, index * width * each,
                     vectors, each);
    self.phase = head + own->place * LF_VECTOR_SIZE;
    self.vectors = true;
    return self;
}

/* `size` is a constant in these two. Absent items are zeros. */
LF_DEVICE void load_singly(const piece *from, uint32_t size, word samples[EACH]) {
    const char *at = from->first;
    if (size < 8 && from->count == EACH) { /* narrow samples have few instructions to spare */
        LF_KEEP_BRANCH(size);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++, at += from->step)
            samples[i] = (word)lf_load_bits(lf_global((uintptr_t)at), size);
        return;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++, at += from->step)
        samples[i] = i < from->count ? (word)lf_load_bits(lf_global((uintptr_t)at), size) : 0;
}

LF_DEVICE void load_vectors(const piece *from, uint32_t size, vector *vectors) {
    const char *at = from->first;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_HISTOGRAM_VECTORS(size); i++, at += from->step)
        vectors[i] = i < from->count ? *(const vector *)lf_global((uintptr_t)at) : (vector){};
}

/* Loads samples of two bytes or more, and returns how many. */
LF_DEVICE uint32_t load_sized(const piece *from, uint32_t size, word samples[EACH]) {
    if (!from->vectors) {
        load_singly(from, size, samples);
        return from->count;
    }
    vector vectors[LF_HISTOGRAM_VECTORS(sizeof(word))];
    load_vectors(from, size, vectors);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++) {
        uint32_t at = i * size / 4, low = vectors[at / 4][at % 4];
        samples[i] = size == 2   ? (uint16_t)(low >> i % 2 * 16)
                     : size == 4 ? low
                                 : (word)((uint64_t)vectors[at / 4][at % 4 | 1] << 32 | low);
    }
    return from->count * (LF_VECTOR_SIZE / size);
}

LF_DEVICE void widen_all(lf_type type, word samples[EACH]) {
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        samples[i] = widened(type, (uint32_t)samples[i]);
}

/* Loads this thread's samples of a turn, and returns how many. */
LF_DEVICE uint32_t load_samples(const lf_sample_walk *walk, const task *work, const seat *own,
                                int64_t turn, word samples[EACH]) {
    bool narrow = WORD_BITS == 32 && walk->size == 2;
    piece from = piece_at(walk, work, own, turn, narrow ? 2 : sizeof(word));
    return narrow ? load_sized(&from, 2, samples) : load_sized(&from, sizeof(word), samples);
}

LF_DEVICE void widen(lf_type type, word samples[EACH]) {
    if (WORD_BITS == 64)
        return;
    if (type == LF_F16)
        widen_all(LF_F16, samples);
    else if (type == LF_BF16)
        widen_all(LF_BF16, samples);
    else if (type == LF_I16)
        widen_all(LF_I16, samples);
}
