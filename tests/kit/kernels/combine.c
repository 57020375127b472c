/* Reductions and scans. The kind of the item picks the operator, as ../combine.c says. */
#include "frame.h"

#if defined(KIND_f)
#define OPERATOR LF_JOIN(sum_of_, ITEM)
#define sum_of_f4 lf_sum_f32
#define sum_of_f8 lf_sum_f64
#elif defined(KIND_i)
#define OPERATOR LF_JOIN(sum_of_, ITEM)
#define sum_of_i4 lf_sum_i32
#define sum_of_i8 lf_sum_i64
#elif defined(KIND_r)
/* An item is a range of positions, and only real ones that touch may meet. */
LF_DEVICE item join(item earlier, item later, task *context) {
    if (earlier.parts[0] >= earlier.parts[1] || earlier.parts[1] != later.parts[0] ||
        later.parts[0] >= later.parts[1])
        context->fault = 1;
    later.parts[0] = earlier.parts[0];
    return later;
}
#define OPERATOR join
#define CONTEXT .context = self.task
#define LF_CONTEXT task *
#define LF_IDENTITY {{7, 7}}
#else
LF_DEVICE item twisted(item earlier, item later) {
    twist(&earlier, &later, sizeof later);
    return later;
}
#define OPERATOR twisted
#endif

#if !defined(KIND_f) && !defined(KIND_i)
#define LF_COMBINE OPERATOR
#define LF_ITEM item
#include <lanefold/kernel/combine.h>
#endif

#ifndef CONTEXT
#define CONTEXT
#endif

typedef LF_STORAGE(LF_REDUCE_BYTES(GROUP, item)) small_storage;
typedef LF_STORAGE(LF_QUICK_REDUCE_BYTES(GROUP, item)) quick_storage;
typedef LF_STORAGE(LF_SCAN_BYTES(GROUP, item)) scan_storage;

LF_DEVICE void reduce_tile(work self, uint32_t form, small_storage *small, quick_storage *quick) {
    item items[EACH], value = AREA(item, ITEMS)[self.rank], total;
    READ(items, ITEMS);
    if (form & SINGLE && form & EVERYWHERE)
        total = lf_group_all_reduce(GROUP, OPERATOR, value, COUNT, quick, CONTEXT);
    else if (form & SINGLE)
        total = lf_group_reduce(GROUP, OPERATOR, value, COUNT, small, CONTEXT);
    else if (form & EVERYWHERE)
        total = lf_group_all_reduce_items(GROUP, OPERATOR, items, COUNT, small, CONTEXT);
    else if (form & QUICK)
        total = lf_group_reduce_items(GROUP, OPERATOR, items, COUNT, quick, CONTEXT);
    else
        total = lf_group_reduce_items(GROUP, OPERATOR, items, COUNT, small, CONTEXT);
    if (form & EVERYWHERE || self.rank == 0)
        AREA(item, OTHERS)[self.rank] = total;
}

/* Keeps the total that each caller was given, and returns another prefix to each. */
LF_DEVICE item look_back(item total, void *state) {
    work self = *(work *)state;
    if (lf_warp_ballot(true, lf_team_width(GROUP)) & 1)
        AREA(item, EXTRAS)[self.rank] = total;
    return AREA(item, OTHERS)[self.rank];
}

LF_DEVICE void scan_tile(work self, uint32_t form, scan_storage *storage) {
    item items[EACH], running = AREA(item, OTHERS)[self.rank], total = {};
#define SCAN_OPTIONS                                                                               \
    .exclusive = (form & EXCLUSIVE) != 0, .prefix = form & PREFIX ? &running : NULL,               \
    .total = form & TOTAL ? &total : NULL, .look_back = form & LOOK_BACK ? look_back : NULL,       \
    .state = &self, CONTEXT
    if (form & SINGLE) {
        item *value = &AREA(item, ITEMS)[self.rank];
        *value = lf_group_scan(GROUP, OPERATOR, *value, COUNT, storage, SCAN_OPTIONS);
    } else {
        READ(items, ITEMS);
        lf_group_scan_items(GROUP, OPERATOR, items, COUNT, storage, SCAN_OPTIONS);
        WRITE(items, ITEMS);
    }
    if (form & PREFIX)
        AREA(item, OTHERS)[self.rank] = running;
    if (form & TOTAL)
        AREA(item, NUMBERS)[self.rank] = total;
}

LF_KERNEL(reduce, BLOCK, job) {
    OWN_SHARED(small_storage, small);
    OWN_SHARED(quick_storage, quick);
#define CALL(form) reduce_tile(self, form, small, quick)
    RUN_TASKS(REDUCE_FORMS)
#undef CALL
}

LF_KERNEL(scan, BLOCK, job) {
    OWN_SHARED(scan_storage, storage);
#define CALL(form) scan_tile(self, form, storage)
    RUN_TASKS(SCAN_FORMS)
#undef CALL
}

#ifdef WARP
LF_DEVICE void reduce_segments(work self, uint32_t form) {
    bool is_head = AREA(uint8_t, NUMBERS)[self.rank];
    bool is_tail = self.rank + 1 < LF_THREADS(GROUP) && AREA(uint8_t, NUMBERS)[self.rank + 1];
    item own = AREA(item, ITEMS)[self.rank], total;
    if (form & BY_TAILS)
        total = lf_group_reduce_segments_by_tails(GROUP, OPERATOR, own, is_tail, CONTEXT);
    else
        total = lf_group_reduce_segments(GROUP, OPERATOR, own, is_head, CONTEXT);
    if (is_head || self.rank == 0)
        AREA(item, OTHERS)[self.rank] = total;
}

LF_KERNEL(segments, BLOCK, job) {
#define CALL(form) reduce_segments(self, form)
    RUN_TASKS(SEGMENT_FORMS)
#undef CALL
}
#endif
