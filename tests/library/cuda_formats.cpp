/* Compares lf_convert with the host code of CUDA's cuda_fp16.h, cuda_bf16.h, cuda_fp8.h, cuda_fp6.h
 * and cuda_fp4.h. They must differ in the ways that docs/formats.md lists, and in no other. */
#include <lanefold/formats.h>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>

struct comparison {
    lf_type from, to;
    lf_rule rule;
    double value;
    uint64_t ours, theirs;
};

static bool is_nan(lf_type type, uint64_t code) {
    return lf_type_is_float(type) && std::isnan(lf_decode(type, (uint32_t)code));
}

static struct {
    const char *text;
    bool (*explains)(const comparison &);
    uint64_t count;
} known[] = {
    {"a NaN has other bits",
     [](const comparison &c) { return is_nan(c.to, c.ours) && is_nan(c.to, c.theirs); }, 0},
    {"a NaN gives the 64-bit integer with only its top bit set",
     [](const comparison &c) {
         return std::isnan(c.value) && (c.to == LF_I64 || c.to == LF_U64) && c.theirs == 1ULL << 63;
     },
     0},
    {"a cast to e8m0 ignores the sign",
     [](const comparison &c) {
         return c.to == LF_E8M0 && c.value < 0 &&
                c.theirs == lf_convert_f64(c.to, -c.value, c.rule);
     },
     0},
};

static uint64_t compared, unexplained;

static void explain(const comparison &c) {
    for (auto &each : known)
        if (each.explains(c)) {
            each.count++;
            return;
        }
    if (unexplained++ < 20)
        printf("%s %a to %s, %s, saturate %d: Lanefold gives 0x%" PRIx64 " and CUDA 0x%" PRIx64
               "\n",
               lf_type_name(c.from), c.value, lf_type_name(c.to), lf_rounding_name(c.rule.rounding),
               c.rule.saturate, c.ours, c.theirs);
}

/* Every code of up to 16 bits. Wider floats get the top bits that can hold a boundary in every way,
 * and wider integers 12 bits at every place. Each comes with the codes on either side of it. */
template <typename Visit> static void each_code(lf_type type, Visit visit) {
    uint32_t bits = lf_code_bits(type);
    auto around = [&](uint64_t code) {
        for (uint64_t near : {code - 1, code, code + 1})
            visit(near & lf_code_mask(type));
    };
    for (uint64_t code = 0; bits <= 16 && code >> bits == 0; code++)
        visit(code);
    for (uint64_t top = 0; type == LF_F32 && top < 1 << 20; top++)
        around(top << 12);
    for (uint64_t top = 0; type == LF_F64 && top < 1 << 20; top++)
        around(lf_convert(LF_F64, LF_F32, top << 12, lf_rule()));
    for (uint32_t place = 0; bits > 16 && place < bits; place++)
        for (uint64_t top = 0; top < 1 << 12; top++) {
            around(top << place);
            around(0 - (top << place));
        }
}

/* `convert` is CUDA's, and takes a From. */
template <typename From, typename Convert>
static void compare(lf_type from, lf_type to, lf_rounding rounding, bool saturate,
                    Convert convert) {
    lf_rule rule = lf_make_rule(rounding, saturate, 0);
    each_code(from, [&](uint64_t code) {
        From input;
        memcpy((void *)&input, &code, sizeof input);
        auto output = convert(input);
        uint64_t ours = lf_convert(to, from, code, rule), theirs = 0;
        memcpy(&theirs, &output, sizeof output);
        compared++;
        if (ours != theirs)
            explain({from, to, rule, lf_f64_from_bits(lf_convert(LF_F64, from, code, lf_rule())),
                     ours, theirs});
    });
}

template <typename From, typename To>
static void compare(lf_type from, lf_type to, lf_rounding rounding, To (*convert)(From)) {
    compare<From>(from, to, rounding, false, convert);
}

#define EACH_WAY(from, to, stem)                                                                   \
    compare(from, to, LF_NEAREST_EVEN, stem##_rn), compare(from, to, LF_TOWARD_ZERO, stem##_rz),   \
        compare(from, to, LF_UP, stem##_ru), compare(from, to, LF_DOWN, stem##_rd)

static void compare_f16() {
    compare(LF_F64, LF_F16, LF_NEAREST_EVEN, __double2half);
    compare(LF_F16, LF_F32, LF_NEAREST_EVEN, __half2float);
    EACH_WAY(LF_F32, LF_F16, __float2half);
    EACH_WAY(LF_I16, LF_F16, __short2half);
    EACH_WAY(LF_U16, LF_F16, __ushort2half);
    EACH_WAY(LF_I32, LF_F16, __int2half);
    EACH_WAY(LF_U32, LF_F16, __uint2half);
    EACH_WAY(LF_I64, LF_F16, __ll2half);
    EACH_WAY(LF_U64, LF_F16, __ull2half);
    compare(LF_F16, LF_I8, LF_TOWARD_ZERO, __half2char_rz);
    compare(LF_F16, LF_U8, LF_TOWARD_ZERO, __half2uchar_rz);
    compare(LF_F16, LF_I16, LF_TOWARD_ZERO, __half2short_rz);
    compare(LF_F16, LF_U16, LF_TOWARD_ZERO, __half2ushort_rz);
    compare(LF_F16, LF_I32, LF_TOWARD_ZERO, __half2int_rz);
    compare(LF_F16, LF_U32, LF_TOWARD_ZERO, __half2uint_rz);
    compare(LF_F16, LF_I64, LF_TOWARD_ZERO, __half2ll_rz);
    compare(LF_F16, LF_U64, LF_TOWARD_ZERO, __half2ull_rz);
}

static void compare_bf16() {
    compare(LF_F64, LF_BF16, LF_NEAREST_EVEN, __double2bfloat16);
    compare(LF_BF16, LF_F32, LF_NEAREST_EVEN, __bfloat162float);
    EACH_WAY(LF_F32, LF_BF16, __float2bfloat16);
    compare(LF_I16, LF_BF16, LF_NEAREST_EVEN, __short2bfloat16_rn);
    compare(LF_U16, LF_BF16, LF_NEAREST_EVEN, __ushort2bfloat16_rn);
    compare(LF_I32, LF_BF16, LF_NEAREST_EVEN, __int2bfloat16_rn);
    compare(LF_U32, LF_BF16, LF_NEAREST_EVEN, __uint2bfloat16_rn);
    compare(LF_I64, LF_BF16, LF_NEAREST_EVEN, __ll2bfloat16_rn);
    compare(LF_U64, LF_BF16, LF_NEAREST_EVEN, __ull2bfloat16_rn);
    compare(LF_BF16, LF_I8, LF_TOWARD_ZERO, __bfloat162char_rz);
    compare(LF_BF16, LF_U8, LF_TOWARD_ZERO, __bfloat162uchar_rz);
    compare(LF_BF16, LF_I16, LF_TOWARD_ZERO, __bfloat162short_rz);
    compare(LF_BF16, LF_U16, LF_TOWARD_ZERO, __bfloat162ushort_rz);
    compare(LF_BF16, LF_I32, LF_TOWARD_ZERO, __bfloat162int_rz);
    compare(LF_BF16, LF_U32, LF_TOWARD_ZERO, __bfloat162uint_rz);
    compare(LF_BF16, LF_I64, LF_TOWARD_ZERO, __bfloat162ll_rz);
    compare(LF_BF16, LF_U64, LF_TOWARD_ZERO, __bfloat162ull_rz);
}

/* The arguments after `stem` follow the input in each call. */
#define FROM_EACH_FLOAT(to, rounding, saturate, stem, ...)                                         \
    compare<double>(LF_F64, to, rounding, saturate,                                                \
                    [=](double x) { return __nv_cvt_double_to_##stem(x, __VA_ARGS__); }),          \
        compare<float>(LF_F32, to, rounding, saturate,                                             \
                       [=](float x) { return __nv_cvt_float_to_##stem(x, __VA_ARGS__); }),         \
        compare<__nv_bfloat16_raw>(LF_BF16, to, rounding, saturate, [=](__nv_bfloat16_raw x) {     \
            return __nv_cvt_bfloat16raw_to_##stem(x, __VA_ARGS__);                                 \
        })

static void compare_fp8(lf_type type, __nv_fp8_interpretation_t kind) {
    for (__nv_saturation_t clamp : {__NV_NOSAT, __NV_SATFINITE}) {
        bool saturate = clamp == __NV_SATFINITE;
        FROM_EACH_FLOAT(type, LF_NEAREST_EVEN, saturate, fp8, clamp, kind);
        compare<__half_raw>(LF_F16, type, LF_NEAREST_EVEN, saturate,
                            [=](__half_raw x) { return __nv_cvt_halfraw_to_fp8(x, clamp, kind); });
    }
    compare<uint8_t>(type, LF_F16, LF_NEAREST_EVEN, false,
                     [=](uint8_t x) { return __nv_cvt_fp8_to_halfraw(x, kind); });
}

static void compare_e8m0(lf_rounding rounding, cudaRoundMode mode) {
    for (__nv_saturation_t clamp : {__NV_NOSAT, __NV_SATFINITE})
        FROM_EACH_FLOAT(LF_E8M0, rounding, clamp == __NV_SATFINITE, e8m0, clamp, mode);
}

static void compare_fp6(lf_type type, __nv_fp6_interpretation_t kind, lf_rounding rounding,
                        cudaRoundMode mode) {
    FROM_EACH_FLOAT(type, rounding, false, fp6, kind, mode);
    compare<__half_raw>(LF_F16, type, rounding, false,
                        [=](__half_raw x) { return __nv_cvt_halfraw_to_fp6(x, kind, mode); });
    compare<uint8_t>(type, LF_F16, rounding, false,
                     [=](uint8_t x) { return __nv_cvt_fp6_to_halfraw(x, kind); });
}

static void compare_under_8_bits(lf_rounding rounding, cudaRoundMode mode) {
    compare_fp6(LF_E2M3, __NV_E2M3, rounding, mode);
    compare_fp6(LF_E3M2, __NV_E3M2, rounding, mode);
    FROM_EACH_FLOAT(LF_E2M1, rounding, false, fp4, __NV_E2M1, mode);
    compare<__half_raw>(LF_F16, LF_E2M1, rounding, false,
                        [=](__half_raw x) { return __nv_cvt_halfraw_to_fp4(x, __NV_E2M1, mode); });
    compare<uint8_t>(LF_E2M1, LF_F16, rounding, false,
                     [](uint8_t x) { return __nv_cvt_fp4_to_halfraw(x, __NV_E2M1); });
}

int main() {
    compare_f16();
    compare_bf16();
    compare_fp8(LF_E4M3FN, __NV_E4M3);
    compare_fp8(LF_E5M2, __NV_E5M2);
    compare_e8m0(LF_TOWARD_ZERO, cudaRoundZero);
    compare_e8m0(LF_UP, cudaRoundPosInf);
    compare<uint8_t>(LF_E8M0, LF_BF16, LF_NEAREST_EVEN, false, __nv_cvt_e8m0_to_bf16raw);
    compare_under_8_bits(LF_NEAREST_EVEN, cudaRoundNearest);
    compare_under_8_bits(LF_TOWARD_ZERO, cudaRoundZero);

    bool all_seen = true;
    for (auto &each : known) {
        printf("%10" PRIu64 "  %s\n", each.count, each.text);
        all_seen &= each.count > 0;
    }
    printf("%10" PRIu64 "  of %" PRIu64 " differ in some other way\n", unexplained, compared);
    return unexplained == 0 && all_seen ? 0 : 1;
}
