/* Shuffles, differences, flags and run-length decoding. */
#include "frame.h"

typedef LF_STORAGE(LF_SHUFFLE_BYTES(GROUP, item)) shuffle_storage;
typedef LF_STORAGE(LF_RUNS_BYTES(GROUP, EACH, item)) run_storage;

LF_DEVICE item checked_subtract(task *context, item own, item neighbour) {
    if (!is_real(&own) || !is_real(&neighbour))
        context->fault = 1;
    twist(&own, &neighbour, sizeof own);
    return neighbour;
}

LF_DEVICE bool checked_rises(task *context, item earlier, item later) {
    if (!is_real(&earlier) || !is_real(&later))
        context->fault = 1;
    return key_of(&earlier, sizeof earlier) < key_of(&later, sizeof later);
}

#define subtract(...) checked_subtract(self.task, __VA_ARGS__)
#define rises(...) checked_rises(self.task, __VA_ARGS__)

/* The second array of the primitives that have one is `items` or `output`. */
#define NEIGHBOURS_INTO(output)                                                                    \
    if (form & DIFFERENCE && form & LATER)                                                         \
        lf_group_difference_right(GROUP, subtract, items, output, COUNT, edge, storage);           \
    else if (form & DIFFERENCE)                                                                    \
        lf_group_difference_left(GROUP, subtract, items, output, COUNT, edge, storage);            \
    else if (form & LATER)                                                                         \
        lf_group_next(GROUP, items, output, edge, storage);                                        \
    else                                                                                           \
        lf_group_previous(GROUP, items, output, edge, storage)

LF_DEVICE void find_neighbours(work self, uint32_t form, shuffle_storage *storage) {
    const item *edge = form & EDGE ? &AREA(item, EXTRAS)[self.rank] : NULL;
    item items[EACH];
    READ(items, ITEMS);
    if (form & SHUFFLE) {
        lf_group_shuffle(GROUP, items[0], AREA(int32_t, NUMBERS)[self.rank], storage);
    } else if (form & FLAGS) {
        int32_t flags[EACH];
        READ(flags, NUMBERS);
        if (form & LATER)
            lf_group_flag_tails(GROUP, rises, items, flags, COUNT, edge, storage);
        else
            lf_group_flag_heads(GROUP, rises, items, flags, COUNT, edge, storage);
        WRITE(flags, NUMBERS);
    } else if (form & APART) {
        item output[EACH];
        READ(output, OTHERS);
        NEIGHBOURS_INTO(output);
        WRITE(output, OTHERS);
    } else {
        NEIGHBOURS_INTO(items);
    }
    WRITE(items, ITEMS);
}

LF_DEVICE void decode_runs(work self, uint32_t form, run_storage *storage) {
    item values[EACH], items[WINDOW_EACH(EACH)];
    uint32_t lengths[EACH], offsets[WINDOW_EACH(EACH)], rank = self.rank;
    READ(values, ITEMS);
    READ(lengths, NUMBERS);
    lf_staged_runs runs = lf_group_stage_runs(GROUP, values, lengths, storage);
    AREA(uint32_t, NUMBERS)[rank * EACH] = runs.total;
    LF_ROLLED
    for (uint32_t window = 0; window < WINDOWS; window++) {
        uint32_t first = self.task->given + window * THREADS * WINDOW_EACH(EACH);
        self.rank = window * THREADS + rank;
        if (form & OFFSETS) {
            lf_group_decode_runs_with_offsets(GROUP, runs, first, items, offsets);
            WRITE(offsets, EXTRAS);
        } else {
            lf_group_decode_runs(GROUP, runs, first, items);
        }
        WRITE(items, OTHERS);
    }
}

LF_KERNEL(neighbours, BLOCK, job) {
    OWN_SHARED(shuffle_storage, storage);
#define CALL(form) find_neighbours(self, form, storage)
    RUN_TASKS(NEIGHBOUR_FORMS)
#undef CALL
}

LF_KERNEL(runs, BLOCK, job) {
    OWN_SHARED(run_storage, storage);
#define CALL(form) decode_runs(self, form, storage)
    RUN_TASKS(RUN_FORMS)
#undef CALL
}
