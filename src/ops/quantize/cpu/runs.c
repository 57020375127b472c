#include "ops/quantize/cpu/runs.h"

#include "ops/quantize/tuning.h"

lf_item_runs lf_runs_along(const lf_quantize_task *task, const lf_rectangle *rectangle, int operand,
                           int side) {
    lf_item_runs self = {
        .offset = rectangle->at.of[operand],
        .count = rectangle->lengths[!side],
        .spacing = task->sides[!side].strides[operand],
        .length = rectangle->lengths[side],
        .step = task->sides[side].strides[operand],
        .staged_spacing = rectangle->lengths[side],
        .staged_step = 1,
    };
    if (task->listed[operand]) {
        self = side == task->along ? self : lf_runs_across(self);
        self.places = rectangle->places + operand * LF_LISTED_ROWS;
    } else if (self.length == 1) {
        self = lf_runs_across(self);
    } else if (self.spacing == self.length * self.step) {
        self.length *= self.count;
        self.count = 1;
    }
    return self;
}

/* A store that misses the cache holds up those after it, so later runs are prefetched. */
LF_INLINE void move_each_as(uint32_t size, bool out, char *data, char *stage, lf_item_runs runs) {
    for (int64_t i = 0; i < runs.count; i++, stage += runs.staged_spacing * size) {
        char *item = data + lf_run_offset(&runs, i) * size, *staged = stage;
        __builtin_prefetch(
            data + lf_run_offset(&runs, LF_MINIMUM(i + LF_RUNS_AHEAD, runs.count - 1)) * size);
#pragma clang loop vectorize(disable) unroll(disable)
        for (int64_t j = 0; j < runs.length; j++)
            __builtin_memcpy(
                out ? item + j * runs.step * size : staged + j * runs.staged_step * size,
                out ? staged + j * runs.staged_step * size : item + j * runs.step * size, size);
    }
}

LF_INLINE void move_each(int64_t size, bool out, char *data, char *stage, lf_item_runs runs) {
    if (size == 1 && runs.length == 1 && runs.places) /* scattered scales get a loop of their own */
        return move_each_as(1, out, data, stage, runs);
    switch (size) {
    case 1: return move_each_as(1, out, data, stage, runs);
    case 2: return move_each_as(2, out, data, stage, runs);
    case 4: return move_each_as(4, out, data, stage, runs);
    default: return move_each_as(8, out, data, stage, runs);
    }
}

/* Whether the runs are not worth a call each. */
static bool are_short(const lf_item_runs *runs) {
    return runs->length < LF_SHORT_MOVE || runs->staged_step != 1;
}

static bool are_pieces(const lf_item_runs *runs) {
    return runs->step == 1 && runs->staged_step == 1 && !runs->places;
}

void lf_move_in(const lf_quantize_task *task, char *stage, const char *data, int64_t size,
                lf_item_runs from, int64_t ahead) {
    int64_t bytes = from.length * size, staged = from.staged_spacing * size;
    if (are_pieces(&from))
        return task->mover->move(
            stage, data + from.offset * size,
            &(lf_pieces){from.count, bytes, staged, from.spacing * size, ahead});
    if (are_short(&from))
        return move_each(size, false, (char *)data, stage, from);
    lf_pieces run = from.step == 1 ? (lf_pieces){1, bytes}
                                   : (lf_pieces){from.length, size, size, from.step * size, ahead};
    for (int64_t i = 0; i < from.count; i++)
        task->mover->move(stage + i * staged, data + lf_run_offset(&from, i) * size, &run);
}

void lf_move_out(const lf_quantize_task *task, char *data, const char *stage, int64_t size,
                 lf_item_runs to, lf_writer *writer) {
    char *first = data + to.offset * size;
    int64_t bytes = to.length * size, spacing = to.spacing * size,
            staged = to.staged_spacing * size;
    bool streams = are_pieces(&to) && writer &&
                   lf_is_streamed(task, (uintptr_t)first | (uintptr_t)spacing, bytes);
    if (are_pieces(&to) && !streams)
        return task->mover->move(first, stage, &(lf_pieces){to.count, bytes, spacing, staged});
    if (are_short(&to) && !streams)
        return move_each(size, true, data, (char *)stage, to);
    lf_pieces run =
        to.step == 1 ? (lf_pieces){1, bytes} : (lf_pieces){to.length, size, to.step * size, size};
    for (int64_t i = 0; i < to.count; i++)
        if (streams)
            lf_writer_stream(writer, first + i * spacing, stage + i * staged, bytes);
        else
            task->mover->move(data + lf_run_offset(&to, i) * size, stage + i * staged, &run);
}
