/* What the emulator says of the kit's wrong uses. Compiled at each wave size. */
#include "support/unit.h"

#include <lanefold/kernel/vendor.h>

#include <string.h>

enum { THREADS = 192, EACH = 4, TILE = THREADS * EACH, CULPRIT = 77, NONE = -1 };

/* Every block barrier of this file and of the kit is counted, and number `dropped` is left out. */
static int barriers[THREADS], dropped = NONE;
#undef lf_block_barrier
#define lf_block_barrier()                                                                         \
    (barriers[lf_thread_index()]++ == dropped ? (void)0 : lf_emulator_barrier(LF_EMULATOR_SITE))

#undef LF_DEVICE
#define LF_DEVICE [[gnu::noinline, maybe_unused]] static

#include <lanefold/kernel.h>

LF_DEVICE bool is_less(uint32_t a, uint32_t b) { return a < b; }
#define LF_COMPARE is_less
#define LF_ITEM uint32_t
#include <lanefold/kernel/compare.h>

/* clang-format off */
typedef enum call {
    EXCHANGE, SLICED_EXCHANGE, SCATTER, GUARDED, FLAGGED, GATHER, REDUCE, SCAN, SHUFFLE, HISTOGRAM,
    RUNS, COLUMN_RANK, ROW_RANK, RADIX_SORT, MERGE_SORT, WARP_EXCHANGE, OTHER_BLOCK, WRONG_BITS,
} call;
/* clang-format on */

/* The items are a permutation of the tile, but for `odd` in slot 2 of the culprit, if it is not 0.
 */
typedef struct job {
    call first, second;
    bool twice, apart; /* whether there is a second call, and a barrier before it */
    int32_t odd;
} job;

typedef LF_STORAGE(32 << 10) ample;

static void make_call(call chosen, uint32_t (*given)[EACH], ample *storage) {
    uint32_t items[EACH], ranks[EACH], digits[EACH] = {1, 2, 3, 4};
    memcpy(items, given, sizeof items);
    memcpy(ranks, given, sizeof ranks);
    digits[2] = ranks[2] < TILE ? ranks[2] % 16 : ranks[2];
    switch (chosen) {
    case EXCHANGE: lf_group_exchange(THREADS, LF_BLOCKED, LF_STRIPED, items, items, storage); break;
    case SLICED_EXCHANGE:
        lf_group_exchange(LF_SLICED(THREADS), LF_BLOCKED, LF_STRIPED, items, items, storage);
        break;
    case SCATTER: lf_group_scatter(THREADS, LF_BLOCKED, items, items, ranks, storage); break;
    case GUARDED:
        lf_group_scatter_guarded(THREADS, LF_BLOCKED, items, items, ranks, storage);
        break;
    case FLAGGED:
        lf_group_scatter_flagged(THREADS, LF_BLOCKED, items, items, ranks, digits, storage);
        break;
    case GATHER: lf_group_gather(THREADS, LF_STRIPED, items, items, ranks, storage); break;
    case REDUCE: lf_group_all_reduce_items(THREADS, lf_sum_u32, items, LF_WHOLE, storage); break;
    case SCAN: lf_group_scan_items(THREADS, lf_sum_u32, items, LF_WHOLE, storage); break;
    case SHUFFLE: lf_group_next(THREADS, items, items, NULL, storage); break;
    case HISTOGRAM: lf_group_histogram(THREADS, digits, LF_WHOLE, (uint32_t *)storage, 16); break;
    case RUNS:
        lf_group_decode_runs(THREADS, lf_group_stage_runs(THREADS, items, digits, storage), 0,
                             items);
        break;
    case COLUMN_RANK:
        lf_group_radix_rank(THREADS, LF_BLOCKED, 4, digits, ranks, LF_WHOLE, NULL, storage);
        break;
    case ROW_RANK:
        lf_group_radix_rank(THREADS, LF_WARP_STRIPED, 4, digits, ranks, LF_WHOLE, NULL, storage);
        break;
    case RADIX_SORT: lf_group_radix_sort(THREADS, items, LF_WHOLE, storage, .end_bit = 16); break;
    case MERGE_SORT: lf_group_merge_sort(THREADS, is_less, items, LF_WHOLE, storage); break;
    case WARP_EXCHANGE:
        lf_group_exchange(LF_WARP_OF(8), LF_BLOCKED, LF_STRIPED, items, items, storage);
        break;
    case OTHER_BLOCK: lf_group_scan_items(128, lf_sum_u32, items, LF_WHOLE, storage); break;
    case WRONG_BITS: lf_group_radix_sort(THREADS, items, LF_WHOLE, storage, .end_bit = 33); break;
    }
}

LF_KERNEL(calls, THREADS, job) {
    LF_SHARED(ample, storage);
    uint32_t thread = lf_thread_index(), items[EACH];
    for (uint32_t slot = 0; slot < EACH; slot++)
        items[slot] = (thread * EACH + slot) * 101 % TILE;
    if (arguments.odd && thread == CULPRIT)
        items[2] = (uint32_t)arguments.odd;
    make_call(arguments.first, &items, storage);
    if (arguments.first == HISTOGRAM) /* as its caller would */
        lf_note_access(storage, 16 * sizeof(uint32_t), false);
    if (arguments.apart)
        lf_group_barrier(THREADS);
    if (arguments.twice)
        make_call(arguments.second, &items, storage);
}

static const char *launch(job chosen) {
    memset(barriers, 0, sizeof barriers);
    const char *report = lf_emulator_launch(&calls_kernel, (uint32_t[]){1, 1, 1}, 0, &chosen);
    return report ? report : "none";
}

static void expect_report(job chosen, const char *words, const char *more_words) {
    const char *report = launch(chosen);
    if (!strstr(report, words) || !strstr(report, more_words))
        fail_msg("call %d without barrier %d should report \"%s\" and \"%s\", but reports: %s",
                 chosen.first, dropped, words, more_words, report);
}

static void a_rank_out_of_range_is_reported_with_its_thread(void **) {
    expect_report((job){SCATTER, .odd = TILE}, "thread 77 of block 0 has the rank 768 in slot 2",
                  "lf_group_scatter at");
    expect_report((job){SCATTER, .odd = -1}, "thread 77 of block 0 has the rank -1", "reports.c:");
    expect_report((job){GUARDED, .odd = TILE}, "thread 77 ", "outside a tile of 768 items");
    expect_report((job){FLAGGED, .odd = -3}, "thread 77 ", "rank -3 in slot 2, outside a tile");
    expect_report((job){GATHER, .odd = TILE}, "thread 77 ", "lf_group_gather at");
    assert_string_equal(launch((job){GUARDED, .odd = -1}), "none");
}

static void other_values_out_of_range_are_reported(void **) {
    expect_report((job){HISTOGRAM, .odd = -1}, "thread 77 ", "bin -1 in slot 2, outside 16 bins");
    expect_report((job){COLUMN_RANK, .odd = TILE}, "thread 77 ", "digit 768 in slot 2");
    expect_report((job){ROW_RANK, .odd = TILE}, "thread 77 ", "which is not of 4 bits");
    expect_report((job){RUNS, .odd = -1}, "2^32 items or more", "lf_group_stage_runs at");
    expect_report((job){WRONG_BITS}, "sorts by bits 0 to 33 of 32", "lf_group_radix_sort at");
    expect_report((job){OTHER_BLOCK}, "a block of 128 threads along x", "the kernel's has 192");
}

static void two_writers_of_one_place_are_reported(void **) {
    expect_report((job){SCATTER, .odd = 1}, "writes byte", "wrote with no barrier since");
    expect_report((job){WARP_EXCHANGE}, "with no barrier since", "lf_group_exchange at");
}

static void a_barrier_missing_between_two_primitives_is_reported(void **) {
    for (call first = EXCHANGE; first <= MERGE_SORT; first++) {
        job both = {first, first == GATHER ? EXCHANGE : SCATTER, .twice = true};
        expect_report(both, "with no barrier since", "its latest call is lf_group_");
        both.apart = true;
        assert_string_equal(launch(both), "none");
    }
}

/* Staging runs checks a total, which a race can spoil before its second access is made. */
static void each_barrier_removed_from_a_primitive_is_reported(void **) {
    for (call chosen = EXCHANGE; chosen <= MERGE_SORT; chosen++) {
        assert_string_equal(launch((job){chosen}), "none");
        assert_int_not_equal(barriers[0], 0);
        for (dropped = barriers[0] - 1; dropped > NONE; dropped--)
            expect_report((job){chosen}, chosen == RUNS ? "thread" : "with no barrier since",
                          "its latest call is lf_group_");
    }
}

static void declared_shared_memory_counts_against_the_limit(void **) {
    size_t limit = LF_WAVE_SIZE == 32 ? 232448 : 65536, room = limit - sizeof(ample);
    uint32_t blocks[] = {1, 1, 1};
    assert_null(lf_emulator_launch(&calls_kernel, blocks, room, &(job){SCATTER}));
    const char *report = lf_emulator_launch(&calls_kernel, blocks, room + 1, &(job){SCATTER});
    assert_true(report && strstr(report, "of shared memory beside the launch's"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_out_of_range_is_reported_with_its_thread),
        cmocka_unit_test(declared_shared_memory_counts_against_the_limit),
        cmocka_unit_test(other_values_out_of_range_are_reported),
        cmocka_unit_test(two_writers_of_one_place_are_reported),
        cmocka_unit_test(a_barrier_missing_between_two_primitives_is_reported),
        cmocka_unit_test(each_barrier_removed_from_a_primitive_is_reported),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
