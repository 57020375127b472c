/* Exchanges of 4- and 8-byte items have no bank conflicts. The emulator runs the kit's own
 * addressing; the nth access of each lane of a wave is taken to be one instruction. NVIDIA serves
 * it for as many lanes at a time as ask for 128 bytes, from 32 banks of 4 bytes. */
#include "support/unit.h"

#include <lanefold/kernel/vendor.h>

#include <string.h>

enum { THREADS = 96, MOST_EACH = 32, MOST_ACCESSES = 4 * MOST_EACH, BANKS = 32 };

static struct {
    uintptr_t word;
    size_t bytes;
} accesses[THREADS][MOST_ACCESSES];
static uint32_t counts[THREADS];

static void record(const void *shared, size_t bytes, bool) {
    uint32_t thread = lf_thread_index(), number = counts[thread]++;
    LF_CHECK(number < MOST_ACCESSES, "makes too many accesses");
    accesses[thread][number].word = (uintptr_t)shared / 4;
    accesses[thread][number].bytes = bytes;
}
#undef lf_note_access
#define lf_note_access record

#include <lanefold/kernel/exchange.h>

typedef struct job {
    lf_tile_shape shape;
    lf_arrangement from, to;
} job;

LF_KERNEL(exchange, THREADS, job) {
    lf_tile_shape shape = arguments.shape;
    uint64_t items[MOST_EACH] = {};
    uint32_t group = lf_thread_index() / LF_THREADS(shape.group);
    char *storage = (char *)lf_shared_memory() + group * lf_tile_items(shape) * shape.size;
    lf_tile_exchange(shape, lf_arranged(arguments.from), lf_arranged(arguments.to), items, items,
                     storage);
}

static bool conflicts(uint32_t first_lane, uint32_t lanes, uint32_t number) {
    uintptr_t served[BANKS] = {};
    for (uint32_t lane = first_lane; lane < first_lane + lanes; lane++)
        for (size_t i = 0; i < accesses[lane][number].bytes / 4; i++) {
            uintptr_t word = accesses[lane][number].word + i, *bank = &served[word % BANKS];
            if (*bank && *bank != word)
                return true;
            *bank = word;
        }
    return false;
}

static bool has_conflicts(job chosen) {
    memset(counts, 0, sizeof counts);
    assert_null(lf_emulator_launch(&exchange_kernel, (uint32_t[]){1, 1, 1},
                                   THREADS * MOST_EACH * sizeof(uint64_t), &chosen));
    assert_int_not_equal(counts[0], 0);
    for (uint32_t number = 0; number < counts[0]; number++) {
        uint32_t lanes = 4 * BANKS / (uint32_t)accesses[0][number].bytes;
        for (uint32_t first = 0; first < THREADS; first += lanes)
            if (conflicts(first, lanes, number))
                return true;
    }
    return false;
}

static int count_conflicts(lf_group group, uint32_t each) {
    int found = 0;
    for (uint32_t size = 4; size <= 8; size *= 2)
        for (lf_arrangement stripes = LF_STRIPED; stripes <= LF_WARP_STRIPED; stripes++) {
            lf_tile_shape shape = {group, each, size, size};
            if (has_conflicts((job){shape, LF_BLOCKED, stripes}) ||
                has_conflicts((job){shape, stripes, LF_BLOCKED})) {
                print_error("%u threads of %u items of %u bytes conflict in arrangement %d\n",
                            LF_THREADS(group), each, size, stripes);
                found++;
            }
        }
    return found;
}

static void blocks_and_waves_have_none_at_any_length(void **) {
    int found = 0;
    for (uint32_t each = 1; each <= MOST_EACH; each++)
        found += count_conflicts(THREADS, each) + count_conflicts(LF_WARP_OF(32), each);
    assert_int_equal(found, 0);
}

static void warps_of_8_and_16_keep_out_of_each_others_banks(void **) {
    int found = 0;
    for (uint32_t width = 8; width <= 16; width *= 2)
        for (uint32_t each = 1; each <= MOST_EACH; each++)
            found += count_conflicts(LF_WARP_OF(width), each);
    assert_int_equal(found, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_and_waves_have_none_at_any_length),
        cmocka_unit_test(warps_of_8_and_16_keep_out_of_each_others_banks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
