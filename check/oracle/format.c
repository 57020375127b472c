#include "oracle/format.h"

const lf_type every_type[] = {
    LF_F64,         LF_F32,      LF_F16,         LF_BF16, LF_E4M3FN,       LF_E5M2,
    LF_E4M3FNUZ,    LF_E5M2FNUZ, LF_E8M0,        LF_E2M3, LF_E2M3_PADDED,  LF_E3M2,
    LF_E3M2_PADDED, LF_E2M1,     LF_E2M1_PADDED, LF_I64,  LF_U64,          LF_I32,
    LF_U32,         LF_I16,      LF_U16,         LF_I8,   LF_U8,           LF_I4,
    LF_I4_PADDED,   LF_U4,       LF_U4_PADDED,   LF_BOOL, LF_TYPE_DEFAULT,
};

static format integer(family family, uint32_t bits) {
    uint64_t sign = family == SIGNED ? 1ULL << (bits - 1) : 0;
    return (format){family, bits, .sign = sign, .largest = low_bits(bits) - sign};
}

static format floating(family family, uint32_t exponent_bits, uint32_t fraction_bits,
                       uint64_t largest, uint64_t nan) {
    uint32_t bits = (family != POWERS) + exponent_bits + fraction_bits;
    return (format){family,
                    bits,
                    .fraction_bits = fraction_bits,
                    .bias = (1 << (exponent_bits - 1)) - (family != UNSIGNED_ZERO),
                    .sign = family == POWERS ? 0 : 1ULL << (bits - 1),
                    .largest = largest,
                    .nan = nan};
}

static format describe(lf_type type) {
    switch (type) {
    case LF_F64: return floating(IEEE, 11, 52, 0x7FEFFFFFFFFFFFFF, 0x7FF8000000000000);
    case LF_F32: return floating(IEEE, 8, 23, 0x7F7FFFFF, 0x7FC00000);
    case LF_F16: return floating(IEEE, 5, 10, 0x7BFF, 0x7E00);
    case LF_BF16: return floating(IEEE, 8, 7, 0x7F7F, 0x7FC0);
    case LF_E5M2: return floating(IEEE, 5, 2, 0x7B, 0x7F);
    case LF_E4M3FN: return floating(TOP_NAN, 4, 3, 0x7E, 0x7F);
    case LF_E4M3FNUZ: return floating(UNSIGNED_ZERO, 4, 3, 0x7F, 0x80);
    case LF_E5M2FNUZ: return floating(UNSIGNED_ZERO, 5, 2, 0x7F, 0x80);
    case LF_E8M0: return floating(POWERS, 8, 0, 0xFE, 0xFF);
    case LF_E2M3: return floating(FINITE, 2, 3, 0x1F, 0x1F);
    case LF_E3M2: return floating(FINITE, 3, 2, 0x1F, 0x1F);
    case LF_E2M1: return floating(FINITE, 2, 1, 0x7, 0x7);
    case LF_BOOL: return (format){BOOLEAN, 8, .largest = 1, .nan = 1};
    case LF_I4:
    case LF_I8:
    case LF_I16:
    case LF_I32:
    case LF_I64: return integer(SIGNED, (uint32_t)lf_type_bits(type));
    default: return integer(UNSIGNED, (uint32_t)lf_type_bits(type));
    }
}

format format_of(lf_type type) {
    format self = describe((lf_type)((int)type & ~LF_PADDED));
    self.stored_bits = (uint32_t)lf_type_bits(type);
    return self;
}
