/* The references: a merge and a binary search, a key at a time. */
#include "backend/context.h"
#include "ops/merge/plan.h"

#include <string.h>

static char *item_of(const lf_line *line, int64_t index) {
    return line->data + index * line->stride;
}

static uint64_t number_at(const lf_sort_order *order, const char *key, uint32_t size) {
    return lf_sort_number(order, lf_load_bits(key, size), size);
}

static int next_run(const lf_merge_plan *plan, const int64_t taken[2]) {
    uint64_t numbers[2];
    for (int run = LF_FIRST_RUN; run <= LF_SECOND_RUN; run++) {
        if (taken[run] == plan->counts[run].capacity)
            return !run;
        numbers[run] =
            number_at(&plan->order, item_of(&plan->keys[run], taken[run]), plan->key_size);
    }
    return numbers[LF_SECOND_RUN] < numbers[LF_FIRST_RUN];
}

lf_status lf_merge_reference(lf_context *context, const lf_merge_plan *plan) {
    int64_t total = plan->counts[LF_FIRST_RUN].capacity + plan->counts[LF_SECOND_RUN].capacity;
    int64_t taken[2] = {};
    for (int64_t i = 0; i < total && !context->dry_run; i++) {
        int run = next_run(plan, taken);
        if (plan->keys[LF_MERGED].data)
            memcpy(item_of(&plan->keys[LF_MERGED], i), item_of(&plan->keys[run], taken[run]),
                   plan->key_size);
        if (plan->value_size > 0)
            memcpy(item_of(&plan->values[LF_MERGED], i), item_of(&plan->values[run], taken[run]),
                   (size_t)plan->value_size);
        taken[run]++;
    }
    return LF_OK;
}

lf_status lf_search_reference(lf_context *context, const lf_search_plan *plan) {
    for (int64_t i = 0; i < plan->query_count.capacity && !context->dry_run; i++) {
        lf_offsets at = lf_axes_locate(&plan->axes, i);
        uint64_t query = number_at(&plan->order, plan->queries + at.of[LF_QUERIES], plan->key_size);
        int64_t low = 0, high = plan->count.capacity;
        while (low < high) {
            int64_t middle = (low + high) / 2;
            const char *key = item_of(&plan->keys, middle) + at.of[LF_LINE_OF_KEYS];
            uint64_t number = number_at(&plan->order, key, plan->key_size);
            if (plan->upper ? number <= query : number < query)
                low = middle + 1;
            else
                high = middle;
        }
        lf_store_bits(plan->indices + at.of[LF_INDICES], plan->index_size, (uint64_t)low);
    }
    return LF_OK;
}
