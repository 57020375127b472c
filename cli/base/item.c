#include "base/item.h"

#include "base/common.h"

#include <lanefold/formats.h>

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "items and files are little-endian");

/* A packed item lies in the byte of its first bit, and maybe in the next. */
typedef struct bit_place {
    int64_t byte;
    unsigned shift, mask;
} bit_place;

static bit_place place_of(lf_type type, int64_t index) {
    int64_t bit = index * (int64_t)width_of(type);
    return (bit_place){bit >> 3, bit & 7, (unsigned)lf_code_mask(type) << (bit & 7)};
}

static uint64_t packed_item_at(const uint8_t *bytes, bit_place at) {
    unsigned next = at.mask >> 8 ? bytes[at.byte + 1] : 0;
    return ((bytes[at.byte] | next << 8) & at.mask) >> at.shift;
}

static void set_packed_item(uint8_t *bytes, bit_place at, uint64_t bits) {
    bits <<= at.shift;
    for (uint8_t *byte = bytes + at.byte; at.mask; byte++, at.mask >>= 8, bits >>= 8)
        *byte = (uint8_t)((*byte & ~at.mask) | (bits & at.mask));
}

uint64_t item_at(lf_type type, const void *items, int64_t index) {
    switch (width_of(type)) {
    case 16: return ((const uint16_t *)items)[index];
    case 32: return ((const uint32_t *)items)[index];
    case 64: return ((const uint64_t *)items)[index];
    default:
        return is_packed(type) ? packed_item_at(items, place_of(type, index))
                               : ((const uint8_t *)items)[index];
    }
}

void set_item(lf_type type, void *items, int64_t index, uint64_t bits) {
    if (is_packed(type))
        return set_packed_item(items, place_of(type, index), bits);
    switch (width_of(type)) {
    case 16: ((uint16_t *)items)[index] = (uint16_t)bits; break;
    case 32: ((uint32_t *)items)[index] = (uint32_t)bits; break;
    case 64: ((uint64_t *)items)[index] = bits; break;
    default: ((uint8_t *)items)[index] = (uint8_t)bits;
    }
}

double item_to_double(lf_type type, uint64_t bits) {
    return type == LF_F64 ? lf_f64_from_bits(bits) : lf_decode(type, (uint32_t)bits);
}

uint64_t item_from_double(lf_type type, double value) {
    switch (type) {
    case LF_F16: return lf_f64_to_f16(value);
    case LF_BF16: return lf_f64_to_bf16(value);
    case LF_F32: return lf_f32_bits((float)value);
    case LF_F64: return lf_f64_bits(value);
    default: return lf_convert_f64(type, value, (lf_rule){});
    }
}

static uint64_t read_float(lf_type type, const char *text, char **end) {
    return type == LF_F32 ? lf_f32_bits(strtof(text, end))
                          : item_from_double(type, strtod(text, end));
}

/* Writes `value` with so many digits, and tells whether they read back as it. Just above a power
 * of two the floats are twice as far apart, so the farther decimal may do where the nearer fails.
 */
static bool try_digits(lf_type type, double value, int digits, item_text *result) {
    uint64_t bits = item_from_double(type, value);
    snprintf(result->text, sizeof result->text, "%.*e", digits - 1, value);
    if (read_float(type, result->text, nullptr) == bits)
        return true;
    if (fabs(frexp(value, &(int){})) != 0.5)
        return false;
    fesetround(signbit(value) ? FE_DOWNWARD : FE_UPWARD);
    snprintf(result->text, sizeof result->text, "%.*e", digits - 1, value);
    fesetround(FE_TONEAREST);
    return read_float(type, result->text, nullptr) == bits;
}

/* Uses an exponent where Python does. Whole numbers below that are written exactly. */
static item_text float_to_text(lf_type type, double value) {
    item_text result, trial;
    if (!isfinite(value) || (value == trunc(value) && fabs(value) < 1e16)) {
        snprintf(result.text, sizeof result.text, "%.1f", isnan(value) ? NAN : value);
        return result;
    }
    int too_few = 0, enough = (type == LF_F64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG) + 1;
    while (too_few + 1 < enough) {
        int digits = (too_few + enough + 1) / 2;
        bool reads_back = try_digits(type, value, digits, &trial);
        *(reads_back ? &enough : &too_few) = digits;
        if (reads_back)
            result = trial;
    }
    int exponent = (int)strtol(strchr(result.text, 'e') + 1, nullptr, 10);
    if (exponent >= -4 && exponent < 16)
        snprintf(result.text, sizeof result.text, "%.*f", enough - 1 - exponent,
                 type == LF_F64 ? value : strtod(result.text, nullptr));
    return result;
}

item_text item_to_text(lf_type type, uint64_t bits) {
    if (is_float(type))
        return float_to_text(is_storage_format(type) ? LF_F32 : type, item_to_double(type, bits));
    item_text result;
    bits = lf_decode_integer(type, bits);
    if (type == LF_BOOL)
        snprintf(result.text, sizeof result.text, "%s", bits ? "true" : "false");
    else if (kind_of(type) == KIND_SIGNED)
        snprintf(result.text, sizeof result.text, "%" PRId64, (int64_t)bits);
    else
        snprintf(result.text, sizeof result.text, "%" PRIu64, bits);
    return result;
}

static bool read_integer(lf_type type, const char *text, char **end, uint64_t *bits) {
    uint64_t mask = UINT64_MAX >> (64 - width_of(type));
    if (kind_of(type) != KIND_SIGNED) {
        *bits = strtoull(text, end, 10);
        return !errno && *bits <= (type == LF_BOOL ? 1 : mask) && !(*bits && strchr(text, '-'));
    }
    int64_t value = strtoll(text, end, 10), highest = (int64_t)(mask >> 1);
    *bits = (uint64_t)value & mask;
    return !errno && value <= highest && value >= -highest - 1;
}

bool item_from_text(lf_type type, const char *text, uint64_t *bits) {
    if (strcasecmp(text, "true") == 0)
        text = "1";
    else if (strcasecmp(text, "false") == 0)
        text = "0";
    char *end;
    bool fits;
    errno = 0;
    if (is_float(type)) {
        *bits = read_float(type, text, &end);
        fits = isfinite(item_to_double(type, *bits)) || strpbrk(text, "nN"); /* inf or nan */
    } else {
        fits = read_integer(type, text, &end, bits);
        if (end > text && *end == '.') /* "5.0" is whole */
            end += 1 + strspn(end + 1, "0");
    }
    return fits && end > text && end[strspn(end, " \t\r\n")] == '\0';
}
