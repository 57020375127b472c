/* Usage: bench_operators [DEVICE [LOG2_BYTES...]]
 * Times users' operators, beside CUB's on an NVIDIA GPU. CUB's reduction may reorder its items, so
 * only its time counts; both of Lanefold's results must agree with CUB's scan. */
#include "operators.h"
#include "harness.h"

#include <string.h>

#define DECLARE(module, ...) extern lf_module module;
OPERATORS(DECLARE)
extern peer *const cub_peers[];

static const struct {
    const char *name;
    lf_module *module;
    size_t size, side;
} operators[] = {
#define ROW(module, item, combine, side) {#module, &(module), sizeof(item), side},
    OPERATORS(ROW)};

typedef struct problem {
    const arrays *on;
    size_t number;
    int count;
    bool scans;
} problem;

static size_t bytes_of(const problem *self) {
    return (size_t)self->count * operators[self->number].size;
}

static void call(const void *argument, contender who) {
    const problem *self = argument;
    const arrays *on = self->on;
    lf_module *module = operators[self->number].module;
    size_t size = operators[self->number].size, scratch_bytes = on->scratch_bytes;
    if (who == CUB)
        check_peer(cub_peers[self->number](on->scratch, &scratch_bytes, on->input, on->output,
                                           self->count, self->scans));
    else if (self->scans)
        check(
            lf_scan_custom(on->context, module, on->input, on->output, self->count, size, nullptr));
    else
        check(lf_reduce_custom(on->context, module, on->input, on->output, self->count, size,
                               nullptr));
}

/* Odd on a matrix's diagonal and even below it, so that no product decays to 0. */
static void fill(const problem *self, uint32_t *words) {
    size_t side = operators[self->number].side;
    uint64_t state = 1;
    for (size_t i = 0; i < bytes_of(self) / sizeof *words; i++) {
        size_t row = i / side % side, column = i % side;
        words[i] = (next_word(&state) & (row > column ? ~1U : ~0U)) | (row == column);
    }
    check(lf_copy(self->on->context, self->on->input, words, bytes_of(self)));
}

static void fetch(problem self, contender who, bool scans, char *items) {
    self.scans = scans;
    call(&self, who);
    check(lf_copy(self.on->context, items, self.on->output,
                  scans ? bytes_of(&self) : operators[self.number].size));
    check(lf_synchronize(self.on->context));
}

static bool agrees(const problem *self, char *ours, char *theirs) {
    size_t size = operators[self->number].size;
    fetch(*self, LANEFOLD, true, ours);
    fetch(*self, CUB, true, theirs);
    bool same = memcmp(ours, theirs, bytes_of(self)) == 0;
    fetch(*self, LANEFOLD, false, ours);
    return same && memcmp(ours, theirs + bytes_of(self) - size, size) == 0;
}

bool measure(const arrays *on) {
    bool right = true;
    for (size_t i = 0; right && i < sizeof operators / sizeof *operators; i++) {
        problem self = {on, i, (int)(on->bytes / operators[i].size)};
        fill(&self, (uint32_t *)on->ours);
        report(on, operators[i].name, "reduce", bytes_of(&self), call, &self);
        self.scans = true;
        report(on, operators[i].name, "scan", 2 * bytes_of(&self), call, &self);
        right = !on->has_peer || agrees(&self, on->ours, on->theirs);
    }
    return right;
}
