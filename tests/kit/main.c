/* The kit's primitives, against models on the host. LANEFOLD_TEST_MATCH chooses shapes by name. */
#include "harness.h"

static bool runs_kernels(const backend *self) { return self->device.kind != LF_DEVICE_CPU; }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_shuffle_and_vote),
        cmocka_unit_test(ready_operators_keep_nans_zeros_and_infinities),
        cmocka_unit_test(loads_and_stores_touch_real_items_only),
        cmocka_unit_test(exchanges_rearrange_in_place),
        cmocka_unit_test(exchanges_convert_into_another_array),
        cmocka_unit_test(reductions_follow_the_tree),
        cmocka_unit_test(segments_reduce_into_their_heads),
        cmocka_unit_test(scans_follow_their_order),
        cmocka_unit_test(items_meet_their_neighbours),
        cmocka_unit_test(runs_decode_in_windows),
        cmocka_unit_test(merge_sorts_are_stable),
        cmocka_unit_test(radix_sorts_are_stable),
        cmocka_unit_test(ranks_order_by_one_digit),
        cmocka_unit_test(histograms_count_real_items),
    };
    return run_on_backends(tests, LF_LENGTH(tests), runs_kernels);
}
