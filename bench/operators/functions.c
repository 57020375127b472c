/* Usage: bench_functions [DEVICE [LOG2_BYTES...]]
 * Times sorts and selections with users' functions, beside CUB's on an NVIDIA GPU, whose results
 * they must equal. */
#include "functions.h"
#include "harness.h"

#include <string.h>

#define DECLARE(item) extern lf_module sort_##item, select_##item;
ITEMS(DECLARE)
extern function_peer *const cub_function_peers[];

static const struct {
    const char *name;
    lf_module *sort, *select;
    size_t size;
} items[] = {
#define ROW(item) {#item, &sort_##item, &select_##item, sizeof(item)},
    ITEMS(ROW)};

typedef struct problem {
    const arrays *on;
    size_t number;
    int64_t *selected; /* null for a sort */
} problem;

static void call(const void *argument, contender who) {
    const problem *self = argument;
    const arrays *on = self->on;
    size_t size = items[self->number].size, scratch_bytes = on->scratch_bytes;
    int count = (int)(on->bytes / size);
    if (who == CUB)
        check_peer(cub_function_peers[self->number](on->scratch, &scratch_bytes, on->input,
                                                    on->output, count, self->selected));
    else if (self->selected)
        check(lf_select_custom(on->context, items[self->number].select, on->input, on->output,
                               self->selected, count, size, nullptr));
    else
        check(lf_sort_custom(on->context, items[self->number].sort, on->input, on->output, count,
                             size, nullptr));
}

static void fetch(const problem *self, contender who, char *result) {
    const arrays *on = self->on;
    check(lf_copy(on->context, on->output, on->input, on->bytes));
    call(self, who);
    check(lf_copy(on->context, result, on->output, on->bytes));
    check(lf_synchronize(on->context));
}

bool measure(const arrays *on) {
    uint64_t state = 1;
    for (size_t i = 0; i < on->bytes / sizeof(word); i++)
        ((word *)on->ours)[i] = next_word(&state);
    check(lf_copy(on->context, on->input, on->ours, on->bytes));
    void *selected;
    check(lf_allocate(on->context, sizeof(int64_t), &selected));
    bool right = true;
    for (size_t i = 0; right && i < 2 * (sizeof items / sizeof *items); i++) {
        problem self = {on, i / 2, i % 2 ? selected : nullptr};
        report(on, items[self.number].name, self.selected ? "select" : "sort",
               on->bytes * (self.selected ? 3 : 4) / 2, call, &self);
        if (!on->has_peer)
            continue;
        fetch(&self, LANEFOLD, on->ours);
        fetch(&self, CUB, on->theirs);
        right = memcmp(on->ours, on->theirs, on->bytes) == 0;
    }
    check(lf_free(on->context, selected));
    return right;
}
