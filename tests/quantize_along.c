/* Quantisations along memory whose ways through a GPU's kernels the case table seldom draws. */
#include "support/fixture.h"

#include <string.h>

typedef struct call {
    const char *scheme;
    int64_t rows, length, block;
    bool turns_scales;
} call;

static const call calls[] = {
    {"mxfp8", 21, 96, .turns_scales = true},
    {"mxfp8", 300, 33},
    {"mxfp6", 70, 52, .turns_scales = true},
    {"nvfp4", 90, 42},
    {"int8", 5, 2048, LF_PER_ROW}, /* teams of several warps */
    {"int8", 19, 211, LF_PER_ROW}, /* and with idle members */
    {"int4", 3, 30002, LF_PER_ROW},
    {"int8", 3, 70001, LF_PER_ROW}, /* tiles share a block */
    {"fp8", 2, 140003, 70000},      /* of which the last leaves some empty */
    {"fp8", 2, 250001, LF_PER_ROW},
};

/* Gives the values, and then the scales. The input is the host's. */
static uint8_t *quantized(lf_context *on, lf_device device, const call *self, const void *items,
                          size_t *bytes) {
    const lf_scheme *scheme;
    succeed(lf_scheme_parse(self->scheme, &scheme));
    lf_quantize_options options = {sizeof options, .block = self->block};
    int64_t shape[] = {self->rows, self->length}, grid[LF_MAX_RANK], turned[] = {1, self->rows};
    lf_tensor input = {nullptr, device, 2, LF_BF16, shape}, values = input, scales = input;
    succeed(lf_scales_shape(&values, scheme->scales, &options, &scales.rank, grid));
    size_t count = (size_t)(self->rows * self->length);
    size_t value_bytes =
        (size_t)lf_round_up((int64_t)(count * lf_type_bits(scheme->values) / 8), 4);
    *bytes = value_bytes + (size_t)(grid[0] * grid[1]) * lf_type_size(scheme->scales);
    uint8_t *result = host_memory(*bytes);
    succeed(lf_allocate(on, 2 * count, &input.data));
    succeed(lf_allocate(on, *bytes, &values.data));
    succeed(lf_copy(on, input.data, items, 2 * count));
    succeed(lf_copy(on, values.data, result, *bytes));
    values.type = scheme->values;
    scales = (lf_tensor){values.data,    device, 2,
                         scheme->scales, grid,   self->turns_scales ? turned : nullptr,
                         value_bytes};
    succeed(lf_quantize(on, &input, &values, &scales, &options));
    succeed(lf_copy(on, result, values.data, *bytes));
    succeed(lf_synchronize(on));
    succeed(lf_free(on, input.data));
    succeed(lf_free(on, values.data));
    return result;
}

/* Each row has a peak of its own, and the first an infinity too. */
static void calls_match_the_reference(void **) {
    lf_context *reference;
    lf_device host = {LF_DEVICE_CPU};
    succeed(lf_context_create(
        host, &(lf_context_options){sizeof(lf_context_options), .reference = true}, &reference));
    generator random = {(uint64_t)setting("LANEFOLD_TEST_SEED", 1)};
    for (const call *self = calls; self < calls + LF_LENGTH(calls); self++) {
        uint16_t *items = fetch(fractions(LF_BF16, SHAPE(self->rows, self->length), 1));
        for (int64_t row = 0; row < self->rows; row++)
            items[row * self->length + random_between(&random, 0, self->length - 1)] =
                (uint16_t)random_between(&random, 0x4100, 0x4300);
        items[self->length / 2] = 0x7F80;
        size_t bytes;
        uint8_t *wanted = quantized(reference, host, self, items, &bytes);
        if (memcmp(quantized(context, tested->device, self, items, &bytes), wanted, bytes) != 0)
            fail_msg("%s differs in rows of %d", self->scheme, (int)self->length);
    }
    lf_context_destroy(reference);
}

static bool runs_kernels(const backend *self) { return self->device.kind != LF_DEVICE_CPU; }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(calls_match_the_reference)};
    return run_on_backends(tests, LF_LENGTH(tests), runs_kernels);
}
