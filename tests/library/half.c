/* The functions of formats.h give the library's bits under other compilers, which are free to
 * contract. Under nvcc they run on the GPU, if there is one. */
#include <lanefold.h>
#include <lanefold/formats.h>
#include <stdio.h>

enum { CODES = 1 << 16, PAIRS = CODES / 2, BLOCK = 256 };

typedef struct operands {
    uint32_t from[3][PAIRS], results[PAIRS];
} operands;

LF_INLINE void apply_at(lf_type type, lf_function function, operands *at, uint32_t i) {
    at->results[i] = lf_pair_apply(type, function, at->from[0][i], at->from[1][i], at->from[2][i]);
}

#ifdef __CUDACC__
static __global__ void kernel(lf_type type, lf_function function, operands *at) {
    apply_at(type, function, at, blockIdx.x * BLOCK + threadIdx.x);
}
#endif

static bool apply(lf_type type, lf_function function, operands *at) {
#ifdef __CUDACC__
    static operands *copy;
    if (copy || cudaMalloc(&copy, sizeof *at) == cudaSuccess) {
        cudaMemcpy(copy, at, sizeof *at, cudaMemcpyHostToDevice);
        kernel<<<PAIRS / BLOCK, BLOCK>>>(type, function, copy);
        return cudaMemcpy(at, copy, sizeof *at, cudaMemcpyDeviceToHost) == cudaSuccess;
    }
#endif
    for (uint32_t i = 0; i < PAIRS; i++)
        apply_at(type, function, at, i);
    return true;
}

static bool agrees(lf_context *context, lf_type type, lf_function function, operands *at) {
    static uint16_t wanted[CODES];
    const int64_t length = CODES;
    const lf_function_info *info = lf_function_describe(function);
    lf_tensor output = {wanted, {LF_DEVICE_CPU, 0}, 1, type, &length, NULL, 0};
    lf_tensor inputs[3] = {output, output, output};
    for (int k = 0; k < 3; k++)
        inputs[k].data = at->from[k];
    output.type = info->compares ? LF_BOOL : type;
    bool same = lf_math(context, function, inputs, info->inputs, &output) == LF_OK &&
                apply(type, function, at);
    for (uint32_t i = 0; same && i < CODES; i++)
        same = (uint16_t)(at->results[i / 2] >> i % 2 * 16) ==
               (info->compares ? ((uint8_t *)wanted)[i] : wanted[i]);
    if (!same)
        printf("%s of %s differs\n", info->name, lf_type_name(type));
    return same;
}

int main(void) {
    static operands at;
    for (uint32_t k = 0; k < 3; k++)
        for (uint32_t i = 0; i < CODES; i++)
            at.from[k][i / 2] |= (i * (1 + 20250 * k) & 0xFFFFU) << i % 2 * 16;
    const lf_device cpu = {LF_DEVICE_CPU, 0};
    lf_context *context;
    if (lf_context_create(cpu, NULL, &context) != LF_OK)
        return 1;
    int failures = 0;
    for (int function = 1; function <= LF_FUNCTION_TANH; function++)
        failures += !agrees(context, LF_F16, (lf_function)function, &at) +
                    !agrees(context, LF_BF16, (lf_function)function, &at);
    lf_context_destroy(context);
    return failures != 0;
}
