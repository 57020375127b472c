/* The calls of a warp, and the ready operators. A block's warps are its waves, and the last may be
 * short. */
#include "frame.h"

typedef uint32_t thread_words[THREADS];
typedef LF_STORAGE(LF_REDUCE_BYTES(GROUP, uint64_t)) reduce_storage;

LF_DEVICE void meet_lanes(work self, uint32_t form, uint32_t *words) {
    uint32_t width = lf_group_width(GROUP), number = AREA(uint32_t, NUMBERS)[self.rank];
    item value = AREA(item, ITEMS)[self.rank];
    if (FROM(form) == 0)
        lf_warp_shuffle(&value, sizeof value, number % width, width);
    else if (FROM(form) == 1)
        lf_warp_shuffle_xor(&value, sizeof value, self.task->given, width);
    else if (FROM(form) == 2)
        lf_warp_shuffle_up(&value, sizeof value, self.task->given, width);
    else
        lf_warp_shuffle_down(&value, sizeof value, self.task->given, width);
    AREA(item, ITEMS)[self.rank] = value;

    lf_note_access(&words[self.rank], sizeof *words, true);
    words[self.rank] = number;
    lf_warp_barrier(width);
    lf_note_access(&words[self.rank / width * width], sizeof *words, false);
    AREA(votes, OTHERS)
    [self.rank] = (votes){lf_warp_ballot(number < (uint32_t)self.task->count, width),
                          lf_warp_match(number, MATCHED_BITS, width),
                          lf_warp_any(number == 1, width), words[self.rank / width * width]};
}

#define TOTAL_BY(combine)                                                                          \
    AREA(combine##_item, OTHERS)                                                                   \
    [self.rank] = lf_group_all_reduce(GROUP, combine, AREA(combine##_item, ITEMS)[self.rank],      \
                                      COUNT, storage)
#define READY_CASES(number, type)                                                                  \
    case 3 * (number): TOTAL_BY(lf_sum_##type); break;                                             \
    case 3 * (number) + 1: TOTAL_BY(lf_min_##type); break;                                         \
    case 3 * (number) + 2: TOTAL_BY(lf_max_##type); break;

LF_DEVICE void use_operator(work self, uint32_t form, reduce_storage *storage) {
    switch (self.task->given) { READY_TYPES(READY_CASES) default : break; }
}

LF_KERNEL(lanes, BLOCK, job) {
    OWN_SHARED(thread_words, words);
#define CALL(form) meet_lanes(self, form, *words)
    RUN_TASKS(LANE_FORMS)
#undef CALL
}

LF_KERNEL(ready, BLOCK, job) {
    OWN_SHARED(reduce_storage, storage);
#define CALL(form) use_operator(self, form, storage)
    RUN_TASKS(READY_FORMS)
#undef CALL
}
