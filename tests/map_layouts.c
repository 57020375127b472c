/* Casts and functions in drawn layouts, whose every byte must come out as the reference's does.
 * Lengths, gaps and starts are often multiples of a power of two, which the wider moves need. */
#include "support/fixture.h"

#include <inttypes.h>
#include <stdlib.h>

enum { OUTPUT, INPUT, OPERANDS = 4 };
enum { MOST_RANK = 6, CALLS = 1000 };

typedef struct operand {
    lf_type type;
    int64_t strides[MOST_RANK];
    size_t start, bytes;
    unsigned char *memory;
} operand;

typedef struct call {
    int32_t rank, count; /* of operands */
    int64_t shape[MOST_RANK], grain;
    operand operands[OPERANDS];
    lf_function function; /* none, for a cast */
    lf_cast_options options;
} call;

static void draw_lengths(generator *random, int64_t items, call *self) {
    int32_t order[MOST_RANK];
    self->rank = PICK(random, ((int32_t[]){1, 2, 2, 2, 2, 3, 3, 4, MOST_RANK}));
    self->grain = PICK(random, ((int64_t[]){1, 1, 2, 4, 4, 16, 64}));
    random_order(random, self->rank, order);
    for (int32_t i = 0; i < self->rank; i++) {
        int64_t even = (int64_t)pow((double)items, 1.0 / (self->rank - i));
        int64_t length =
            i + 1 == self->rank || one_in(random, 2) ? even : random_magnitude(random, 4 * even);
        if (length >= self->grain && !one_in(random, 8))
            length -= length % self->grain;
        self->shape[order[i]] = length = LF_MAXIMUM(length, 1);
        items /= length;
    }
}

/* A packed output is dense, or in runs that start at whole bytes. */
static void lay_out(generator *random, const call *whole, bool written, operand *self) {
    int32_t order[MOST_RANK];
    int64_t bits = (int64_t)lf_type_bits(self->type), span = 1, below = 0;
    bool strict = written && bits < 8, turned = one_in(random, written ? 6 : 2);
    bool gaps = one_in(random, 3), odd = !strict && one_in(random, 4);
    random_order(random, whole->rank, order);
    for (int32_t i = whole->rank - 1; i >= 0; i--) {
        int32_t axis = turned ? order[i] : i;
        if (gaps && span > 1)
            span = lf_round_up(span + random_between(random, 0, 1), strict ? 4 : whole->grain);
        span += odd && one_in(random, 4);
        int64_t sign = odd && one_in(random, 3) ? -1 : written || !one_in(random, 10);
        self->strides[axis] = sign * span;
        below += sign < 0 ? span * (whole->shape[axis] - 1) : 0;
        span += llabs(sign) * span * (whole->shape[axis] - 1);
    }
    int64_t start = lf_divide_up(below * bits, 8);
    if (one_in(random, 4))
        start += random_between(random, 1, 15) * lf_divide_up(bits, 8);
    self->start = (size_t)start;
    self->bytes = (size_t)(start + lf_divide_up((span - below) * bits, 8));
    self->memory = host_memory(self->bytes);
    for (size_t i = 0; i < self->bytes; i++)
        self->memory[i] = (unsigned char)random_bits(random);
}

static void draw(generator *random, int64_t most, call *self) {
    static const lf_type types[] = {LF_F64, LF_F32, LF_BF16, LF_F16, LF_E4M3FN, LF_E2M3, LF_E2M1};
    static const lf_function functions[] = {LF_FUNCTION_NEG, LF_FUNCTION_LT, LF_FUNCTION_FMA};
    *self = (call){.count = 2, .options = {sizeof self->options, .seed = random_bits(random)}};
    draw_lengths(random, random_between(random, most / 8, most), self);
    if (one_in(random, 4)) {
        int32_t inputs = (int32_t)random_between(random, 1, 3);
        self->function = functions[inputs - 1];
        self->count = 1 + inputs;
    }
    self->options.rounding = one_in(random, 6) ? LF_STOCHASTIC : LF_NEAREST_EVEN;
    for (int32_t i = 0; i < self->count; i++) {
        bool compared = i == OUTPUT && self->function == LF_FUNCTION_LT;
        self->operands[i].type = compared ? LF_BOOL : self->function ? LF_F16 : PICK(random, types);
        lay_out(random, self, i == OUTPUT, &self->operands[i]);
    }
}

static void describe(const call *self) {
    for (const operand *each = self->operands; each < self->operands + self->count; each++) {
        print_error("  %s from byte %zu:", lf_type_name(each->type), each->start);
        for (int32_t axis = 0; axis < self->rank; axis++)
            print_error(" %" PRId64 " by %" PRId64 ",", self->shape[axis], each->strides[axis]);
        print_error("\n");
    }
}

/* Returns the output's memory afterwards. */
static unsigned char *run(lf_context *on, lf_device device, const call *self) {
    lf_tensor *tensors = host_memory(sizeof(lf_tensor[OPERANDS]));
    for (int32_t i = 0; i < self->count; i++) {
        const operand *each = &self->operands[i];
        tensors[i] = (lf_tensor){nullptr,     device,        self->rank, each->type,
                                 self->shape, each->strides, each->start};
        succeed(lf_allocate(on, each->bytes, &tensors[i].data));
        succeed(lf_copy(on, tensors[i].data, each->memory, each->bytes));
    }
    succeed(self->function
                ? lf_math(on, self->function, &tensors[INPUT], self->count - 1, &tensors[OUTPUT])
                : lf_cast(on, &tensors[INPUT], &tensors[OUTPUT], &self->options));
    unsigned char *result = host_memory(self->operands[OUTPUT].bytes);
    succeed(lf_copy(on, result, tensors[OUTPUT].data, self->operands[OUTPUT].bytes));
    succeed(lf_synchronize(on));
    for (int32_t i = 0; i < self->count; i++)
        succeed(lf_free(on, tensors[i].data));
    return result;
}

static void compare(lf_context *reference, uint64_t seed, int64_t most) {
    call self;
    draw(&(generator){seed}, most, &self);
    unsigned char *wanted = run(reference, (lf_device){LF_DEVICE_CPU}, &self);
    unsigned char *found = run(context, tested->device, &self);
    for (size_t byte = 0; byte < self.operands[OUTPUT].bytes; byte++)
        if (found[byte] != wanted[byte]) {
            describe(&self);
            fail_msg("call %" PRIu64 ": byte %zu is %02X, not %02X", seed, byte, found[byte],
                     wanted[byte]);
        }
    for (int32_t i = 0; i < self.count + 4; i++)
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
    /* A GPU's tiles reach their full size only when there are enough for all its units. */
    for (uint64_t i = 0; i < CALLS; i++)
        compare(reference, seed + i, i % 40 ? 20000 : on_emulator() ? 500000 : 12000000);
    lf_context_destroy(reference);
}

static bool runs_kernels(const backend *self) { return self->device.kind != LF_DEVICE_CPU; }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(drawn_calls_match_the_reference)};
    return run_on_backends(tests, LF_LENGTH(tests), runs_kernels);
}
