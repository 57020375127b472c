/* The rarer paths of the GPU's top-k: keys that mislead its samples, in lines that one team takes
 * or that blocks share, and a k of several windows or that is gathered. */
#include "ops/topk/gpu/job.h"
#include "support/fixture.h"

#include <stdlib.h>

typedef enum pattern {
    SCATTERED,
    RISING,
    SAMPLED_LOW,
    SAMPLED_HIGH,
    TIED_BUT_SAMPLED,
    PATTERNS
} pattern;

typedef struct entry {
    uint64_t key;
    int64_t index;
} entry;

typedef struct line {
    lf_tensor *keys;
    entry *sorted;
} line;

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

/* The keys that any sample can hold lie apart from all others, if the pattern says so. */
static line line_of(lf_type type, int64_t length, pattern kind) {
    entry *entries = host_memory(sizeof(entry) * (size_t)length);
    void *keys = host_memory(sizeof(uint64_t) * (size_t)length);
    generator random = {kind};
    uint64_t quarter = 1ULL << (lf_type_bits(type) - 2);
    for (int64_t i = 0; i < length; i++) {
        uint64_t key = kind == RISING ? (uint64_t)i : random_bits(&random) % quarter;
        entries[i] = (entry){quarter + (kind == TIED_BUT_SAMPLED ? 0 : key), i};
    }
    for (uint32_t levels = 5; kind >= SAMPLED_LOW && length >> levels > 8; levels++)
        for (uint32_t number = 0; number < 1U << levels; number++)
            entries[lf_topk_sampled_index((uint64_t)length, levels, number)].key =
                random_bits(&random) % quarter + (kind == SAMPLED_LOW ? 0 : 2 * quarter);
    for (int64_t i = 0; i < length; i++)
        set_item(type, keys, i, entries[i].key);
    qsort(entries, (size_t)length, sizeof *entries, compare_entries);
    return (line){tensor_of(type, SHAPE(length), keys), entries};
}

/* In each of `rows` rows that are the same line. */
static void expect_ranks(const line *self, int64_t rows, int64_t k, bool last_only) {
    int64_t places = last_only ? 1 : k;
    lf_tensor *keys = view_of(self->keys, 0, SHAPE(rows, items_of(self->keys)), (int64_t[]){0, 1});
    lf_tensor *indices = blank(LF_I64, SHAPE(rows, places));
    int64_t *expected = host_memory(sizeof(int64_t) * (size_t)(rows * places));
    for (int64_t i = 0; i < rows * places; i++)
        expected[i] = self->sorted[k - places + i % places].index;
    lf_topk_options options = {sizeof options, .axis = 1};
    succeed((last_only ? lf_kth : lf_topk)(context, keys, k, nullptr, indices, &options));
    expect_items(indices, expected);
}

static void expect_every_pattern(int64_t rows, int64_t length, int64_t large_k) {
    for (pattern kind = SCATTERED; kind < PATTERNS; kind++) {
        line self = line_of(kind % 2 ? LF_U64 : LF_U32, length, kind);
        expect_ranks(&self, rows, 20, false);
        expect_ranks(&self, rows, large_k, false);
        expect_ranks(&self, rows, length / 2, true);
    }
}

static void a_warp_for_each_line(void **) { expect_every_pattern(300, 1200, 100); }
static void a_block_for_each_line(void **) { expect_every_pattern(1, 40001, 9000); }
static void blocks_share_a_line(void **) { expect_every_pattern(1, 150001, 15000); }

/* Two long segments, one for a block, one for a warp, and an empty one. */
static void blocks_share_segments(void **) {
    static const int64_t offsets[] = {0, 70001, 70001, 80000, 80500, 250000};
    enum { SEGMENTS = LF_LENGTH(offsets) - 1, K = 3 };
    int64_t expected[SEGMENTS][K];
    for (pattern kind = SCATTERED; kind <= RISING; kind++) {
        line self = line_of(kind % 2 ? LF_U32 : LF_U64, offsets[SEGMENTS], kind);
        for (int segment = 0; segment < SEGMENTS; segment++) {
            int found = 0;
            for (const entry *at = self.sorted; at < self.sorted + offsets[SEGMENTS] && found < K;
                 at++)
                if (at->index >= offsets[segment] && at->index < offsets[segment + 1])
                    expected[segment][found++] = at->index;
            while (found < K)
                expected[segment][found++] = -1;
        }
        lf_tensor *indices = blank(LF_I64, SHAPE(SEGMENTS, K));
        lf_topk_options options = {sizeof options,
                                   .offsets = tensor_of(LF_I64, SHAPE(SEGMENTS + 1), offsets)};
        succeed(lf_topk(context, self.keys, K, nullptr, indices, &options));
        expect_items(indices, expected);
    }
}

static bool has_kernels(const backend *self) { return self->device.kind != LF_DEVICE_CPU; }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warp_for_each_line),
        cmocka_unit_test(a_block_for_each_line),
        cmocka_unit_test(blocks_share_a_line),
        cmocka_unit_test(blocks_share_segments),
    };
    return run_on_backends(tests, LF_LENGTH(tests), has_kernels);
}
