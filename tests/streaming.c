/* A CPU writes a large output past its caches, and turns a large input in tiles of their size, by
 * code that few cases of the table are large enough to reach. Such an output must equal the same
 * one made in bands, each too small for that. */
#include "backend/cpu/tuning.h"
#include "support/fixture.h"

#include <string.h>

enum { BANDS = 4, BLOCK = 32, MARGIN = 256, ROOM = 2 * LF_STREAM_BYTES };

typedef enum operation { CAST, QUANTIZE, DEQUANTIZE } operation;

typedef struct arrangement {
    int64_t columns;
    int32_t axis;       /* of the blocks */
    bool transposed;    /* the input */
    int64_t gap, start; /* of the output: after each row, and before the first */
} arrangement;

static const arrangement arrangements[] = {
    {4096, 1},
    {4096, 0, .start = 4},
    {4096, 0, true},
    {4096, 1, true},
    {5004, 1, .gap = 12, .start = 28},
    {1028, 0, .gap = 4, .start = 12},
    {2052, 1, true, 8, 4},
    {44, 1, .start = 4},
};

typedef struct call {
    operation kind;
    lf_type from, to;
    const arrangement *how;
    lf_tensor *input, *scales;
} call;

static lf_tensor *table_in(const lf_tensor *memory, int64_t rows, int64_t columns,
                           bool transposed) {
    return view_of(memory, 0, SHAPE(rows, columns),
                   transposed ? (int64_t[]){1, rows} : (int64_t[]){columns, 1});
}

static lf_tensor *band_of(const lf_tensor *table, int64_t band, int64_t bands) {
    int64_t rows = table->shape[0] / bands;
    return view_of(table, band * rows * table->strides[0], SHAPE(rows, table->shape[1]),
                   table->strides);
}

static void make_in_bands(const call *self, int64_t bands, const lf_tensor *memory) {
    const arrangement *how = self->how;
    memset(memory->data, 0x5A, ROOM);
    lf_tensor *output = view_of(retyped(memory, self->to), MARGIN + how->start,
                                SHAPE(self->input->shape[0], how->columns),
                                (int64_t[]){how->columns + how->gap, 1});
    const lf_quantize_options *options = QUANTIZE_OPTIONS(&how->axis);
    for (int64_t band = 0; band < bands; band++) {
        lf_tensor *from = band_of(self->input, band, bands), *to = band_of(output, band, bands);
        lf_tensor *scales = band_of(self->scales, band, bands);
        succeed(self->kind == CAST       ? lf_cast(context, from, to, nullptr)
                : self->kind == QUANTIZE ? lf_quantize(context, from, to, scales, options)
                                         : lf_dequantize(context, from, scales, to, options));
    }
}

static void large_outputs_equal_their_bands(void **) {
    call calls[] = {{CAST, LF_BF16, LF_F32},        {CAST, LF_E2M1, LF_F16},
                    {CAST, LF_BF16, LF_E4M3FN},     {CAST, LF_BF16, LF_E2M3},
                    {CAST, LF_E5M2, LF_I4},         {DEQUANTIZE, LF_E4M3FN, LF_F32},
                    {DEQUANTIZE, LF_E2M1, LF_BF16}, {QUANTIZE, LF_BF16, LF_E4M3FN},
                    {QUANTIZE, LF_BF16, LF_E3M2},   {QUANTIZE, LF_BF16, LF_E2M1}};
    lf_tensor *items = fractions(LF_BF16, SHAPE(3L * LF_STREAM_BYTES), 1),
              *scales = fractions(LF_E8M0, SHAPE(LF_STREAM_BYTES), 2);
    lf_tensor *whole = blank(LF_U8, SHAPE(ROOM)), *banded = blank(LF_U8, SHAPE(ROOM));
    size_t step = setting("LANEFOLD_TEST_SIZE", 2) < 2 ? LF_LENGTH(arrangements) : 1;
    for (call *self = calls; self < calls + LF_LENGTH(calls); self++)
        for (size_t i = (size_t)(self - calls) % step; i < LF_LENGTH(arrangements); i += step) {
            const arrangement *how = self->how = &arrangements[i];
            int64_t least = 8L * LF_STREAM_BYTES / (int64_t)lf_type_bits(self->to);
            int64_t rows = lf_round_up(least / how->columns + 1, (int64_t)BANDS * BLOCK);
            self->input = table_in(retyped(items, self->from), rows, how->columns, how->transposed);
            self->scales = how->axis == 0
                               ? table_in(scales, rows / BLOCK, how->columns, false)
                               : table_in(scales, rows, lf_divide_up(how->columns, BLOCK), false);
            make_in_bands(self, 1, whole);
            make_in_bands(self, BANDS, banded);
            if (memcmp(whole->data, banded->data, ROOM) != 0)
                fail_msg("call %td differs in arrangement %zu", self - calls, i);
        }
}

/* Sheets whose sides are no multiples of a tile's. */
enum { SHEETS = 3, ROWS = 1413, COLUMNS = 2068, PITCH = COLUMNS + 4, SLICE = 100 };

typedef struct turning {
    lf_type from, to;
    lf_rounding rounding;
    bool adds; /* a row, in place of the cast */
} turning;

static void turn_rows(turning how, const lf_tensor *items, const lf_tensor *memory, int64_t sheet,
                      int64_t row, dimensions shape) {
    lf_tensor inputs[] = {
        *view_of(retyped(items, how.from), sheet * ROWS * COLUMNS + row, shape,
                 (int64_t[]){(int64_t)ROWS * COLUMNS, 1, ROWS}),
        *view_of(retyped(items, how.from), 1, SHAPE(COLUMNS), nullptr),
    };
    int64_t before = sheet * ROWS + row;
    lf_tensor *output = view_of(retyped(memory, how.to), MARGIN + before * PITCH, shape,
                                (int64_t[]){(int64_t)ROWS * PITCH, PITCH, 1});
    const lf_cast_options *options =
        CAST_OPTIONS(how.rounding, .first_index = (uint64_t)(before * COLUMNS));
    succeed(how.adds ? lf_math(context, LF_FUNCTION_ADD, inputs, 2, output)
                     : lf_cast(context, inputs, output, options));
}

static void large_turned_maps_equal_their_bands(void **) {
    const turning calls[] = {{LF_F32, LF_BF16}, {LF_BF16, LF_E2M3},
                             {LF_F16, LF_E2M1}, {LF_E4M3FN, LF_E2M1},
                             {LF_E5M2, LF_F16}, {LF_BF16, LF_E4M3FN, LF_STOCHASTIC},
                             {LF_I64, LF_I32},  {LF_BF16, LF_BF16, .adds = true}};
    enum { BYTES = 4 * (SHEETS * ROWS * PITCH + 2 * MARGIN) };
    lf_tensor *items = fractions(LF_BF16, SHAPE(BYTES), 1);
    lf_tensor *whole = blank(LF_U8, SHAPE(BYTES)), *banded = blank(LF_U8, SHAPE(BYTES));
    for (size_t i = 0; i < LF_LENGTH(calls); i++) {
        turn_rows(calls[i], items, whole, 0, 0, SHAPE(SHEETS, ROWS, COLUMNS));
        for (int64_t sheet = 0; sheet < SHEETS; sheet++)
            for (int64_t row = 0; row < ROWS; row += SLICE)
                turn_rows(calls[i], items, banded, sheet, row,
                          SHAPE(1, LF_MINIMUM(ROWS - row, SLICE), COLUMNS));
        if (memcmp(whole->data, banded->data, BYTES) != 0)
            fail_msg("call %zu differs", i);
    }
}

/* One count of threads is enough for each instruction set. */
static bool wanted(const backend *target) {
    return target->device.kind == LF_DEVICE_CPU && target->options.threads == 3;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_outputs_equal_their_bands),
                                       cmocka_unit_test(large_turned_maps_equal_their_bands)};
    return run_on_backends(tests, LF_LENGTH(tests), wanted);
}
