/* Select and unique past 2^32 items, on a GPU. Needs 9 GiB there. */
#include "support/compaction.h"

static const int64_t ITEMS = (1LL << 32) + 20000;

/* All ones, but for a 7 at each of two places. */
static lf_tensor *long_line(void) {
    lf_tensor *bytes = filled(LF_U8, SHAPE(ITEMS), 1);
    store(view_of(bytes, 5, SCALAR, nullptr), &(uint8_t){7});
    store(view_of(bytes, (1LL << 32) + 9000, SCALAR, nullptr), &(uint8_t){7});
    return bytes;
}

static void indices_and_lengths_pass_32_bits(void **) {
    lf_tensor *bytes = long_line(), *numbers = blank(LF_I64, SHAPE(6));
    lf_tensor *offsets = blank(LF_I64, SHAPE(6));
    succeed(lf_select(context, bytes, &WHERE(LF_GREATER, uint8_t, 1), nullptr, numbers, nullptr,
                      nullptr));
    expect_only(numbers, 5, 0x1p32 + 9000);
    succeed(lf_run_length_encode(context, bytes, nullptr, numbers, offsets, nullptr, nullptr));
    expect_only(numbers, 5, 1, 0x1p32 + 8994, 1, 10999);
    expect(offsets, 0, 5, 6, 0x1p32 + 9000, 0x1p32 + 9001, 0x1p32 + 20000);
}

static void ranks_pass_32_bits(void **) {
    lf_tensor *bytes = long_line(), *parts = blank(LF_U8, SHAPE(ITEMS));
    lf_tensor *counts = blank(LF_I64, SHAPE(2));
    succeed(lf_partition(context, bytes, &WHERE(LF_EQUAL, uint8_t, 1), 1, PARTS(parts, parts),
                         counts, nullptr));
    expect(counts, (double)ITEMS - 2, 2);
    expect(rest_of(parts, ITEMS - 3), 1, 7, 7);
    expect(reduced(LF_SUM, parts, nullptr), (double)ITEMS + 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_and_lengths_pass_32_bits),
        cmocka_unit_test(ranks_pass_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), is_gpu);
}
