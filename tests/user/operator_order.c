/* The order of users' operators is the one in docs/kernels.md. */
#include "base/random.h"
#include "operators.h"
#include "witnesses.h"

extern lf_module fingerprint, striped_fingerprint;

enum { VECTOR = 4, RUN = 36, TEAM = 32, RUNS = 256, TILE = RUN * RUNS, INITIAL = 77 };

static uint32_t tree(const uint32_t *items, int64_t count) {
    if (count == 1)
        return items[0];
    int64_t half = (1LL << lf_log2_up(count)) / 2;
    return scramble(tree(items, half), tree(items + half, count - half));
}

/* Item `last` of Hillis and Steele's scan, after the steps below `step`. */
static uint32_t doubled(const uint32_t *items, int64_t last, int64_t step) {
    if (step == 1)
        return items[last];
    uint32_t own = doubled(items, last, step / 2);
    return last < step / 2 ? own : scramble(doubled(items, last - step / 2, step / 2), own);
}

/* Returns how many runs have items. */
static int64_t fold_runs(const uint32_t *tile, int64_t count, bool striped, uint32_t *totals) {
    int64_t runs = 0;
    for (int64_t i = 0; i < LF_MINIMUM(count, TILE); i++) {
        int64_t run = striped ? i / VECTOR % RUNS : i / RUN;
        totals[run] = run < runs ? scramble(totals[run], tile[i]) : tile[i];
        runs += run == runs;
    }
    return runs;
}

static uint32_t reduce(const uint32_t *items, int64_t count, bool striped) {
    int64_t tiles = lf_divide_up(count, TILE);
    uint32_t runs[RUNS], *totals = host_memory((size_t)tiles * sizeof *totals);
    for (int64_t tile = 0; tile < tiles; tile++)
        totals[tile] =
            tree(runs, fold_runs(&items[tile * TILE], count - tile * TILE, striped, runs));
    return tiles == 1 ? totals[0] : reduce(totals, tiles, striped);
}

static uint32_t before_tile(const uint32_t *totals, int64_t tile) {
    uint32_t prefix = INITIAL;
    for (int64_t unit = 32 * 32 * 32, start = 0; unit > 0; unit /= 32) {
        int64_t length = (tile - start) / unit * unit;
        prefix = length ? scramble(prefix, tree(totals + start, length)) : prefix;
        start += length;
    }
    return prefix;
}

static uint32_t *scan(const uint32_t *items, int64_t count) {
    uint32_t *output = host_memory((size_t)count * sizeof *output);
    uint32_t *totals = host_memory((size_t)lf_divide_up(count, TILE) * sizeof *totals);
    for (int64_t first = 0; first < count; first += TILE) {
        uint32_t runs[RUNS] = {}, teams[RUNS / TEAM], prefix = 0;
        fold_runs(&items[first], count - first, false, runs);
        for (int team = 0; team < RUNS / TEAM; team++)
            teams[team] = doubled(&runs[team * TEAM], TEAM - 1, TEAM);
        totals[first / TILE] = doubled(teams, RUNS / TEAM - 1, TEAM);
        uint32_t before = before_tile(totals, first / TILE);
        for (int64_t i = 0; i < LF_MINIMUM(count - first, TILE); i++) {
            int64_t team = i / RUN / TEAM, lane = i / RUN % TEAM;
            if (i % RUN == 0) {
                prefix = team ? scramble(before, doubled(teams, team - 1, TEAM)) : before;
                prefix =
                    lane ? scramble(prefix, doubled(&runs[team * TEAM], lane - 1, TEAM)) : prefix;
            }
            output[first + i] = prefix = scramble(prefix, items[first + i]);
        }
    }
    return output;
}

static void check(int64_t count, int64_t shift) {
    generator random = {(uint64_t)count};
    uint32_t *items = host_memory((size_t)(count + shift) * sizeof *items), initial = INITIAL;
    for (int64_t i = 0; i < count + shift; i++)
        items[i] = (uint32_t)random_bits(&random);
    uint32_t *input = (uint32_t *)tensor_of(LF_U32, SHAPE(count + shift), items)->data + shift;
    lf_tensor *total = blank(LF_U32, SCALAR), *output = blank(LF_U32, SHAPE(count));
    for (int striped = 0; striped < 2; striped++) {
        succeed(lf_reduce_custom(context, striped ? &striped_fingerprint : &fingerprint, input,
                                 total->data, count, sizeof *items, REDUCE_CUSTOM(&initial)));
        expect(total, scramble(INITIAL, reduce(items + shift, count, striped)));
    }
    succeed(lf_scan_custom(context, &striped_fingerprint, input, output->data, count, sizeof *items,
                           SCAN_CUSTOM(&initial)));
    expect_items(output, scan(items + shift, count));
}

static void few_tiles_at_any_alignment(void **) {
    const int64_t counts[] = {1, 5, 37, 1023, 1030, 5000, TILE, 3 * TILE + 1, 67 * TILE - 1};
    for (size_t i = 0; i < 2 * LF_LENGTH(counts); i++)
        check(counts[i / 2], i % 2);
}

/* Three levels of the board; on a GPU, also three passes of a reduction. */
static void many_tiles(void **) {
    if (setting("LANEFOLD_TEST_SIZE", 2) < 2)
        skip();
    check((on_cpu() || on_emulator() ? 1060 : TILE + 40) * (int64_t)TILE + 9, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(few_tiles_at_any_alignment),
                                       cmocka_unit_test(many_tiles)};
    return run_on_backends(tests, LF_LENGTH(tests), tests_operators);
}
