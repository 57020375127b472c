/* Operations by key on runs that many blocks share, and past 32 bits. */
#include "support/fixture.h"

/* Enough for a second level in the tree of the blocks' tallies. */
enum { ITEMS = 35 * 8192 + 5 };

/* Runs end on each side of tiles and sheets, and the last is most of the input. */
static const int32_t OFFSETS[] = {0,    1,    2,    1024, 2049,  3072,  3073,  3075,
                                  4099, 8191, 8192, 8193, 16384, 16640, 17665, ITEMS};
enum { RUNS = LF_LENGTH(OFFSETS) - 1 };

static lf_tensor *keys_of_runs(lf_type type, const int32_t *offsets, int64_t runs) {
    void *keys = host_memory((size_t)offsets[runs] * lf_type_size(type));
    for (int64_t run = 0; run < runs; run++)
        for (int64_t i = offsets[run]; i < offsets[run + 1]; i++)
            set_item(type, keys, i, (uint64_t)run % 2);
    return tensor_of(type, SHAPE(offsets[runs]), keys);
}

static void expect_bits_of_offsets(lf_type key, lf_type type, const int32_t *starts, int64_t runs) {
    lf_tensor *keys = keys_of_runs(key, starts, runs);
    lf_tensor *values = fractions(type, SHAPE(starts[runs]), 1);
    lf_tensor *offsets = tensor_of(LF_I32, SHAPE(runs + 1), starts);
    lf_tensor *results = blank(type, SHAPE(runs)), *prefixes = blank(type, SHAPE(starts[runs]));
    succeed(lf_reduce_by_key(context, LF_SUM, keys, values, nullptr, results, nullptr, nullptr));
    expect_items(results, fetch(reduced(LF_SUM, values, REDUCE_OPTIONS(.offsets = offsets))));
    succeed(lf_scan_by_key(context, LF_SUM, keys, values, prefixes, nullptr));
    expect_items(prefixes, fetch(scanned(LF_SUM, values, SCAN_OPTIONS(.offsets = offsets))));
}

/* A GPU takes these sums in one launch, unless the keys are narrow. */
static void long_runs_have_the_bits_of_their_offsets(void **) {
    expect_bits_of_offsets(LF_I32, LF_F32, OFFSETS, RUNS);
    expect_bits_of_offsets(LF_I16, LF_F32, OFFSETS, RUNS);
}

static void mixed_runs_have_the_bits_of_their_offsets(void **) {
    enum { MIXED = 1500, ALIKE = 100 };
    int32_t *starts = host_memory((MIXED + 1) * sizeof *starts);
    generator random = {1};
    for (int run = 0; run < MIXED; run++) {
        int64_t longest = one_in(&random, 60) ? 3000 : 1 << run / ALIKE % 8;
        starts[run + 1] = starts[run] + (int32_t)random_magnitude(&random, longest);
    }
    expect_bits_of_offsets(LF_I64, LF_F32, starts, MIXED);
    expect_bits_of_offsets(LF_U32, LF_F64, starts, MIXED);
}

static void an_output_may_end_among_long_runs(void **) {
    enum { ROOM = 12, TAKEN = 40000 };
    lf_tensor *keys = view_of(keys_of_runs(LF_I32, OFFSETS, RUNS), 0, SHAPE(TAKEN), nullptr);
    for (int64_t stride = 0; stride < 2; stride++) {
        lf_tensor *ones = view_of(filled(LF_I32, SHAPE(TAKEN), 1), 0, SHAPE(TAKEN), &stride);
        lf_tensor *lengths = filled(LF_I32, SHAPE(ROOM + 1), -1), *count = blank(LF_I64, SCALAR);
        lf_status status =
            lf_reduce_by_key(context, LF_SUM, keys, ones, nullptr,
                             view_of(lengths, 0, SHAPE(ROOM), nullptr), count, nullptr);
        expect_error(on_cpu() ? status : lf_synchronize(context),
                     on_cpu() ? LF_ERROR_ARGUMENT : LF_ERROR_DATA, "15");
        expect(lengths, 1, 1, 1022, 1025, 1023, 1, 2, 1024, 4092, 1, 1, 8191, -1);
        expect(count, RUNS);
    }
}

static void past_32_bits(void **) {
    constexpr int64_t LENGTH = (1LL << 32) + 3;
    if (on_cpu() || on_emulator())
        skip();
    lf_tensor *bytes = filled(LF_U8, SHAPE(LENGTH), 1), *count = blank(LF_I64, SCALAR);
    lf_tensor *end = view_of(bytes, LENGTH - 3, SHAPE(3), nullptr);
    store(end, (uint8_t[]){1, 7, 0});
    lf_tensor *unique = blank(LF_U8, SHAPE(3)), *sums = blank(LF_I64, SHAPE(3));
    succeed(lf_reduce_by_key(context, LF_SUM, bytes, bytes, unique, sums, count, nullptr));
    expect(unique, 1, 7, 0);
    expect(sums, 0x1p32 + 1, 7, 0);
    expect(count, 3);
    expect_error(lf_reduce_by_key(context, LF_SUM, bytes, bytes, unique, sums,
                                  blank(LF_I32, SCALAR), nullptr),
                 LF_ERROR_TYPE, "run_count is i32");
    expect(reduced(LF_ARGMAX, bytes, REDUCE_OPTIONS(.valid = {bytes})), 0x1p32 + 1);
    expect(reduced(LF_MEAN, bytes, REDUCE_OPTIONS(.valid = {bytes})), (0x1p32 + 8) / (0x1p32 + 2));
    lf_tensor *prefixes = blank(LF_U8, SHAPE(LENGTH));
    succeed(lf_scan_by_key(context, LF_SUM, bytes, bytes, prefixes, nullptr));
    expect(view_of(prefixes, LENGTH - 5, SHAPE(5), nullptr), 255, 0, 1, 7, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_runs_have_the_bits_of_their_offsets),
        cmocka_unit_test(mixed_runs_have_the_bits_of_their_offsets),
        cmocka_unit_test(an_output_may_end_among_long_runs),
        cmocka_unit_test(past_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
