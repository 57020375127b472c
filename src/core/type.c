/* The table of element types. */
#include "core/type.h"

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/words.h"

static const struct {
    lf_type type;
    const char *names[3]; /* ours; NumPy's or ml_dtypes'; C's or safetensors' */
} types[] = {
    {LF_F32, {"f32", "float32", "float"}},
    {LF_F64, {"f64", "float64", "double"}},
    {LF_F16, {"f16", "float16", "half"}},
    {LF_BF16, {"bf16", "bfloat16"}},
    {LF_I8, {"i8", "int8"}},
    {LF_I16, {"i16", "int16"}},
    {LF_I32, {"i32", "int32"}},
    {LF_I64, {"i64", "int64"}},
    {LF_U8, {"u8", "uint8"}},
    {LF_U16, {"u16", "uint16"}},
    {LF_U32, {"u32", "uint32"}},
    {LF_U64, {"u64", "uint64"}},
    {LF_BOOL, {"bool"}},
    {LF_E4M3FN, {"e4m3fn", "float8_e4m3fn", "f8_e4m3"}},
    {LF_E5M2, {"e5m2", "float8_e5m2", "f8_e5m2"}},
    {LF_E4M3FNUZ, {"e4m3fnuz", "float8_e4m3fnuz", "f8_e4m3fnuz"}},
    {LF_E5M2FNUZ, {"e5m2fnuz", "float8_e5m2fnuz", "f8_e5m2fnuz"}},
    {LF_E8M0, {"e8m0", "float8_e8m0fnu", "f8_e8m0"}},
    {LF_E2M3, {"e2m3", "float6_e2m3fn", "f6_e2m3"}},
    {LF_E3M2, {"e3m2", "float6_e3m2fn", "f6_e3m2"}},
    {LF_E2M1, {"e2m1", "float4_e2m1fn"}},
    {LF_I4, {"i4", "int4"}},
    {LF_U4, {"u4", "uint4"}},
    {LF_E2M3_PADDED, {"e2m3_padded"}},
    {LF_E3M2_PADDED, {"e3m2_padded"}},
    {LF_E2M1_PADDED, {"e2m1_padded"}},
    {LF_I4_PADDED, {"i4_padded"}},
    {LF_U4_PADDED, {"u4_padded"}},
};

const char *lf_type_name(lf_type type) {
    for (size_t i = 0; i < LF_LENGTH(types); i++)
        if (types[i].type == type)
            return types[i].names[0];
    return nullptr;
}

size_t lf_type_bits(lf_type type) { return lf_type_name(type) ? lf_stored_bits(type) : 0; }

size_t lf_type_size(lf_type type) { return lf_type_bits(type) / 8; }

lf_status lf_type_parse(const char *text, lf_type *type) {
    LF_REQUIRE(text);
    LF_REQUIRE(type);
    for (size_t i = 0; i < LF_LENGTH(types); i++)
        for (size_t j = 0; j < LF_LENGTH(types[i].names); j++)
            if (lf_word_matches(text, types[i].names[j])) {
                *type = types[i].type;
                return LF_OK;
            }
    return LF_FAIL(LF_ERROR_TYPE,
                   "\"%.64s\" is not a type; the types are bool, i8, i16, i32, i64, u8, u16, u32, "
                   "u64, f16, bf16, f32 and f64, and for storage e4m3fn, e5m2, e4m3fnuz, "
                   "e5m2fnuz, e8m0, e2m3, e3m2, e2m1, i4 and u4",
                   text);
}
