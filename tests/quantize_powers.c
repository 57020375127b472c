/* A CPU divides a bf16 by a moderate power of two in its exponent alone, and by others as an f32.
 * Every bf16 must get the reference's code, on either side of where one way gives to the other. */
#include "ops/quantize/cpu/kernels.h"
#include "support/fixture.h"

#include <string.h>

enum { CODES = 1 << 16, BLOCK = 32, ONE = 127 };
enum { LEAST = LF_LEAST_MODERATE, MOST = LF_MOST_MODERATE };

static void every_bf16_matches_the_reference(void **) {
    const lf_type types[] = {LF_E4M3FN, LF_E5M2, LF_E5M2FNUZ, LF_E2M3_PADDED, LF_E2M1_PADDED};
    const int powers[] = {0, LEAST - 1, LEAST, ONE, MOST, MOST + 1, 227, 254, 255};
    lf_context *reference;
    succeed(lf_context_create(tested->device,
                              &(lf_context_options){sizeof(lf_context_options), .reference = true},
                              &reference));
    lf_tensor *input = blank(LF_BF16, SHAPE(CODES)), *bytes = blank(LF_U8, SHAPE(CODES)),
              *wanted = blank(LF_U8, SHAPE(CODES)), *scales = blank(LF_E8M0, SHAPE(CODES / BLOCK));
    for (int i = 0; i < CODES; i++)
        ((uint16_t *)input->data)[i] = (uint16_t)i;
    for (const lf_type *type = types; type < types + LF_LENGTH(types); type++)
        for (const int *power = powers; power < powers + LF_LENGTH(powers); power++)
            for (lf_rounding rounding = LF_NEAREST_EVEN; rounding <= LF_STOCHASTIC; rounding++) {
                const lf_quantize_options *options =
                    QUANTIZE_OPTIONS(.given_scales = true, .rounding = rounding);
                memset(scales->data, *power, CODES / BLOCK);
                succeed(lf_quantize(reference, input, retyped(wanted, *type), scales, options));
                succeed(lf_quantize(context, input, retyped(bytes, *type), scales, options));
                if (memcmp(bytes->data, wanted->data, CODES) != 0)
                    fail_msg("%s differs under scale %d, rounding %s", lf_type_name(*type), *power,
                             lf_rounding_name(rounding));
            }
    lf_context_destroy(reference);
}

static bool is_two_threads(const backend *self) {
    return self->device.kind == LF_DEVICE_CPU && self->options.threads == 2;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_bf16_matches_the_reference)};
    return run_on_backends(tests, LF_LENGTH(tests), is_two_threads);
}
