/* Quantises and dequantises drawn calls, and compares all their memory with the reference's. */
#include "support/fixture.h"

#include <inttypes.h>
#include <lanefold/formats.h>
#include <stdio.h>
#include <string.h>

enum { INPUT, VALUES, SCALES, TENSOR_SCALE, OUTPUT, OPERANDS };
enum { MOST_RANK = 4, CALLS = 600, EMULATED_CALLS = 400 };

typedef struct operand {
    lf_type type;
    int32_t rank;
    int64_t shape[LF_MAX_RANK], strides[LF_MAX_RANK];
    size_t start, bytes;
    unsigned char *memory;
} operand;

typedef struct call {
    operand operands[OPERANDS];
    lf_quantize_options options;
    int32_t axis;
    bool has_tensor_scale;
} call;

/* Half of all layouts are row-major. The rest turn, pad, step or reverse some axes. */
static void lay_out(generator *random, operand *self, bool plain, bool read_only) {
    int32_t order[MOST_RANK];
    int64_t bits = (int64_t)lf_type_bits(self->type), span = 1, below = 0;
    bool turned = !plain && one_in(random, 2);
    random_order(random, self->rank, order);
    for (int32_t i = self->rank - 1; i >= 0; i--) {
        int32_t axis = turned ? order[i] : i;
        if (!plain && one_in(random, i == self->rank - 1 ? 8 : 3))
            span += one_in(random, 2) && span > 1 ? -span & 7 : 1;
        int64_t sign = plain || !one_in(random, 10) ? 1 : read_only && one_in(random, 2) ? 0 : -1;
        self->strides[axis] = sign * span;
        below += sign < 0 ? span * (self->shape[axis] - 1) : 0;
        span *= self->shape[axis];
    }
    int64_t start = lf_divide_up(below * bits, 8);
    if (!plain && one_in(random, 3))
        start += random_between(random, 1, 7) * lf_divide_up(bits, 8);
    self->start = (size_t)start;
    self->bytes = (size_t)(start + lf_divide_up((span - below) * bits, 8));
    self->memory = host_memory(self->bytes);
    for (size_t i = 0; i < self->bytes; i++)
        self->memory[i] = (unsigned char)random_bits(random);
}

/* Few significant bits make many ties. Some tensors keep their random bits, NaN and all. */
static void fill_floats(generator *random, operand *self, bool positive) {
    const double rare[] = {0, -0.0, INFINITY, -INFINITY, NAN, 0x1p-140, -0x1p-100, 3e38};
    int64_t rarity = PICK(random, ((int64_t[]){1 << 30, 1 << 30, 2000, 30}));
    int64_t steps = PICK(random, ((int64_t[]){14, 254, 896, 1 << 24}));
    int64_t exponent = one_in(random, 4) ? random_between(random, -135, 110) : -5;
    int64_t spread = PICK(random, ((int64_t[]){0, 3, 20})),
            zeros = one_in(random, 8) ? 70 : 1 << 30;
    size_t size = lf_type_size(self->type);
    for (size_t i = 0, count = one_in(random, 12) ? 0 : self->bytes / size; i < count; i++) {
        double value = (double)random_between(random, positive ? 1 : -steps, steps) * 16 /
                       (double)(1LL << lf_log2_up(steps));
        value = ldexp(value, (int)(exponent - random_between(random, 0, spread)));
        value = one_in(random, rarity) ? PICK(random, rare) : (int64_t)i / zeros % 2 ? 0 : value;
        uint64_t bits = lf_convert_f64(self->type, value, (lf_rule){});
        memcpy(self->memory + i * size, &bits, size);
    }
}

static void draw_shape(generator *random, int64_t most, operand *input, int32_t *axis) {
    int32_t order[MOST_RANK];
    input->rank = PICK(random, ((int32_t[]){1, 2, 2, 2, 2, 3, 3, 4}));
    random_order(random, input->rank, order);
    for (int32_t i = 0; i < input->rank; i++) {
        int64_t length = i + 1 < input->rank ? random_magnitude(random, most) : most;
        length = one_in(random, 2) && length > 32 ? length & -32 : length;
        input->shape[order[i]] = length;
        most /= length;
    }
    *axis = one_in(random, 2) ? -1 : (int32_t)random_between(random, 0, input->rank - 1);
}

static void draw_scheme(generator *random, call *self) {
    const lf_type values[] = {LF_E4M3FN, LF_E5M2, LF_E4M3FNUZ, LF_E5M2FNUZ,    LF_E2M3,     LF_E3M2,
                              LF_E2M1,   LF_I8,   LF_I4,       LF_E3M2_PADDED, LF_I4_PADDED};
    const int64_t blocks[] = {0,
                              0,
                              0,
                              LF_PER_ROW,
                              LF_PER_ROW,
                              LF_PER_TENSOR,
                              16,
                              128,
                              1024,
                              random_magnitude(random, 40),
                              random_magnitude(random, 60000)};
    lf_type scales = PICK(random, ((lf_type[]){LF_E8M0, LF_E8M0, LF_F32, LF_F32, LF_E4M3FN}));
    lf_quantize_options *options = &self->options;
    self->operands[SCALES].type = scales;
    self->operands[VALUES].type = scales == LF_E4M3FN ? LF_E2M1 : PICK(random, values);
    self->has_tensor_scale = scales == LF_E4M3FN && !one_in(random, 4);
    options->block = PICK(random, blocks);
    options->layout = scales != LF_F32 && options->block != LF_PER_TENSOR && one_in(random, 4);
    options->scale_rule = scales == LF_E8M0 && one_in(random, 2);
    options->given_scales = one_in(random, 6);
    options->given_tensor_scale = self->has_tensor_scale && one_in(random, 4);
    options->rounding = one_in(random, 3) ? (lf_rounding)random_between(random, 1, 4) : 0;
    options->seed = random_bits(random);
    options->first_index = (1ULL << 32) - (uint64_t)random_between(random, 0, 5000);
}

static void draw(generator *random, int64_t most, bool one_given_scale, call *self) {
    const lf_type floats[] = {LF_F32, LF_F32, LF_BF16, LF_BF16, LF_F16, LF_F16, LF_F64};
    operand *all = self->operands;
    *self = (call){.options = {sizeof self->options, &self->axis}};
    draw_shape(random,
               one_in(random, 3) ? random_magnitude(random, most) : random_between(random, 1, most),
               &all[INPUT], &self->axis);
    all[VALUES] = all[OUTPUT] = all[INPUT];
    all[INPUT].type = PICK(random, floats);
    all[OUTPUT].type = PICK(random, floats);
    all[TENSOR_SCALE].type = LF_F32;
    draw_scheme(random, self);
    if (one_given_scale) {
        all[INPUT].type = LF_F32;
        self->options.block = LF_PER_TENSOR;
        self->options.layout = LF_ROW_MAJOR;
        self->options.given_scales = true;
        self->has_tensor_scale = self->options.given_tensor_scale = false;
    }
    succeed(lf_scales_shape(&(lf_tensor){.rank = all[INPUT].rank, .shape = all[INPUT].shape},
                            all[SCALES].type, &self->options, &all[SCALES].rank,
                            all[SCALES].shape));
    bool plain = one_in(random, 2);
    for (int i = 0; i < OPERANDS; i++)
        lay_out(random, &all[i],
                plain || one_in(random, 3) || (i == SCALES && self->options.layout),
                i == INPUT || (i == SCALES && self->options.given_scales));
    fill_floats(random, &all[INPUT], false);
    fill_floats(random, &all[TENSOR_SCALE], true);
    fill_floats(random, &all[SCALES], true);
}

/* Makes each quotient a value or a tie, or a few last places from one. */
static void aim_at_boundaries(generator *random, call *self) {
    const operand *input = &self->operands[INPUT], *scales = &self->operands[SCALES];
    lf_type values = self->operands[VALUES].type;
    uint32_t code = 0;
    memcpy(&code, scales->memory + scales->start, lf_type_size(scales->type));
    float scale = lf_decode(scales->type, code);
    for (size_t i = 0; i < input->bytes / sizeof(float); i++) {
        code = (uint32_t)random_bits(random);
        float boundary =
            (lf_to_f32(values, code) + lf_to_f32(values, code + one_in(random, 2))) / 2;
        float item = isfinite(boundary) ? boundary * scale : 0;
        uint32_t bits = lf_f32_bits(item);
        bits += (uint32_t)random_between(random, item == 0 ? 0 : -3, 3);
        memcpy(input->memory + i * sizeof bits, &bits, sizeof bits);
    }
}

static void describe(const call *self) {
    const lf_quantize_options *options = &self->options;
    print_error("axis %d, block %" PRId64 ", layout %d, rule %d, given %d, rounding %d\n",
                self->axis, options->block, options->layout, options->scale_rule,
                options->given_scales, options->rounding);
    for (const operand *each = self->operands; each < self->operands + OPERANDS; each++) {
        print_error("  %s from byte %zu:", lf_type_name(each->type), each->start);
        for (int32_t axis = 0; axis < each->rank; axis++)
            print_error(" %" PRId64 " by %" PRId64 ",", each->shape[axis], each->strides[axis]);
        print_error("\n");
    }
}

/* Gives the memory of each operand afterwards. */
static void run(lf_context *on, lf_device device, const call *self, unsigned char **results) {
    lf_tensor tensors[OPERANDS];
    lf_quantize_options options = self->options;
    for (int i = 0; i < OPERANDS; i++) {
        const operand *each = &self->operands[i];
        tensors[i] = (lf_tensor){nullptr,     device,        each->rank, each->type,
                                 each->shape, each->strides, each->start};
        succeed(lf_allocate(on, each->bytes, &tensors[i].data));
        succeed(lf_copy(on, tensors[i].data, each->memory, each->bytes));
    }
    options.tensor_scale = self->has_tensor_scale ? &tensors[TENSOR_SCALE] : nullptr;
    succeed(lf_quantize(on, &tensors[INPUT], &tensors[VALUES], &tensors[SCALES], &options));
    succeed(lf_dequantize(on, &tensors[VALUES], &tensors[SCALES], &tensors[OUTPUT], &options));
    for (int i = 0; i < OPERANDS; i++) {
        results[i] = host_memory(self->operands[i].bytes);
        succeed(lf_copy(on, results[i], tensors[i].data, self->operands[i].bytes));
        succeed(lf_synchronize(on));
        succeed(lf_free(on, tensors[i].data));
    }
}

static void compare(lf_context *reference, uint64_t seed, int64_t most, bool at_boundaries) {
    unsigned char *wanted[OPERANDS], *found[OPERANDS];
    call self;
    generator random = {seed};
    draw(&random, most, at_boundaries, &self);
    if (at_boundaries)
        aim_at_boundaries(&random, &self);
    run(reference, (lf_device){LF_DEVICE_CPU}, &self, wanted);
    run(context, tested->device, &self, found);
    const int order[] = {INPUT, TENSOR_SCALE, SCALES, VALUES, OUTPUT};
    for (const int *i = order; i < order + OPERANDS; i++)
        for (size_t byte = 0; byte < self.operands[*i].bytes; byte++)
            if (found[*i][byte] != wanted[*i][byte]) {
                describe(&self);
                fail_msg("call %" PRIu64 ": byte %zu of operand %d is %02X, not %02X", seed, byte,
                         *i, found[*i][byte], wanted[*i][byte]);
            }
    for (int i = 0; i < 3 * OPERANDS; i++)
        free_newest_host_memory();
}

static void drawn_calls_match_the_reference(void **) {
    lf_context *reference;
    succeed(lf_context_create((lf_device){LF_DEVICE_CPU},
                              &(lf_context_options){sizeof(lf_context_options), .reference = true},
                              &reference));
    uint64_t seed = (uint64_t)setting("LANEFOLD_TEST_SEED", 1) * 1000000;
    for (const char *letter = tested->name; *letter; letter++) /* each gets calls of its own */
        seed += (uint64_t)(*letter * (letter - tested->name)) << 32;
    for (uint64_t i = 0; i < (on_emulator() ? EMULATED_CALLS : CALLS); i++)
        compare(reference, seed + i, i % 16 ? 12000 : 250000, i % 5 == 0);
    lf_context_destroy(reference);
}

/* On the CPU, outputs this large bypass the cache, and those of a few rows do not. */
static void large_outputs_match_their_parts(void **) {
    enum { ROWS = 8200, COLUMNS = 4098, BLOCKS = 129, PART = 200, ITEMS = ROWS * COLUMNS };
    lf_tensor *input = view_of(fractions(LF_BF16, SHAPE(ROWS + COLUMNS), 1), 0,
                               SHAPE(ROWS, COLUMNS), (int64_t[]){1, 1});
    lf_tensor *values[2], *scales = blank(LF_U8, SHAPE(ROWS, BLOCKS)), *outputs[2];
    for (int i = 0; i < 2; i++) {
        values[i] = blank(LF_U8, SHAPE(ITEMS / 2 + 3));
        outputs[i] = blank(LF_BF16, SHAPE(ITEMS + 3));
        for (int64_t row = 0, rows = i ? PART : ROWS; row < ROWS; row += rows) {
            dimensions shape = SHAPE(rows, COLUMNS);
            lf_tensor *codes = view_of(values[i], row * COLUMNS / 2 + 3, shape, nullptr);
            lf_tensor *powers = view_of(scales, row * BLOCKS, SHAPE(rows, BLOCKS), nullptr);
            codes->type = LF_E2M1;
            powers->type = LF_E8M0;
            succeed(lf_quantize(context, view_of(input, row, shape, input->strides), codes, powers,
                                nullptr));
            succeed(lf_dequantize(context, codes, powers,
                                  view_of(outputs[i], row * COLUMNS + 3, shape, nullptr), nullptr));
        }
    }
    expect_items(values[0], values[1]->data);
    expect_items(outputs[0], outputs[1]->data);
}

static bool is_not_reference(const backend *self) { return strcmp(self->name, "reference") != 0; }

static bool is_two_threads(const backend *self) {
    return self->device.kind == LF_DEVICE_CPU && strstr(self->name, "/2");
}

int main(void) {
    const struct CMUnitTest drawn[] = {cmocka_unit_test(drawn_calls_match_the_reference)};
    const struct CMUnitTest large[] = {cmocka_unit_test(large_outputs_match_their_parts)};
    if (run_on_backends(large, LF_LENGTH(large), is_two_threads) == 1)
        return 1;
    return run_on_backends(drawn, LF_LENGTH(drawn), is_not_reference);
}
