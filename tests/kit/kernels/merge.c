/* Merge sorts: of keys by a plain comparison, and of pairs by one that has a context. */
#include "frame.h"

LF_DEVICE bool is_less(item a, item b) { return key_of(&a, sizeof a) < key_of(&b, sizeof b); }
#define LF_COMPARE is_less
#define LF_ITEM item
#include <lanefold/kernel/compare.h>

LF_DEVICE bool is_less_masked(item a, item b, task *context) {
    if (!is_real(&a) || !is_real(&b))
        context->fault = 1;
    return (key_of(&a, sizeof a) & context->given) < (key_of(&b, sizeof b) & context->given);
}
#define LF_COMPARE is_less_masked
#define LF_ITEM item
#define LF_CONTEXT task *
#include <lanefold/kernel/compare.h>

typedef LF_STORAGE(LF_LARGER(LF_MERGE_SORT_BYTES(GROUP, EACH, item),
                             LF_MERGE_SORT_BYTES(GROUP, EACH, other))) sort_storage;

LF_DEVICE void sort_tile(work self, uint32_t form, sort_storage *storage) {
    item keys[EACH];
    other values[EACH];
    READ(keys, ITEMS);
    READ(values, OTHERS);
    if (form & PAIRS)
        lf_group_merge_sort_pairs(GROUP, is_less_masked, keys, values, COUNT, storage,
                                  .context = self.task);
    else
        lf_group_merge_sort(GROUP, is_less, keys, COUNT, storage);
    WRITE(keys, ITEMS);
    WRITE(values, OTHERS);
}

LF_KERNEL(merge_sort, BLOCK, job) {
    OWN_SHARED(sort_storage, storage);
#define CALL(form) sort_tile(self, form, storage)
    RUN_TASKS(MERGE_FORMS)
#undef CALL
}
