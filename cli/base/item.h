/* One item of any type, as a number and as text. Items travel as their bits, zero-extended. */
#pragma once

#include "base/array.h"

/* DLPack's type codes, which are the low byte of an lf_type. */
typedef enum type_kind {
    KIND_SIGNED = 0,
    KIND_UNSIGNED = 1,
    KIND_FLOAT = 2,
    KIND_BRAIN_FLOAT = 4,
    KIND_BOOL = 6
} type_kind;

typedef struct item_text {
    char text[32];
} item_text;

static inline type_kind kind_of(lf_type type) { return (type_kind)(type & 0xFF); }
static inline size_t width_of(lf_type type) { return type >> 8 & 0xFF; } /* in bits, unpadded */

static inline bool is_float(lf_type type) {
    return kind_of(type) > KIND_UNSIGNED && kind_of(type) != KIND_BOOL;
}

static inline lf_type unsigned_type(size_t bits) { return (LF_U8 & ~0xFF00) | (unsigned)bits << 8; }

/* Whether items share bytes. */
static inline bool is_packed(lf_type type) { return width_of(type) < 8 && !(type & LF_PADDED); }

/* The form of a type in which no items share a byte. */
static inline lf_type padded(lf_type type) { return is_packed(type) ? type | LF_PADDED : type; }

/* The floats of 8 bits or fewer, and the integers of 4. */
static inline bool is_storage_format(lf_type type) {
    return width_of(type) < 8 || (width_of(type) == 8 && is_float(type));
}

/* `index` counts items in memory order. A padded item is its whole byte. */
uint64_t item_at(lf_type type, const void *items, int64_t index);
void set_item(lf_type type, void *items, int64_t index, uint64_t bits);

/* For float types. Narrowing rounds once. */
double item_to_double(lf_type type, uint64_t bits);
uint64_t item_from_double(lf_type type, double value);

/* A float gets the fewest digits that read back as the same item, or for a storage format, whose
 * neighbours lie far apart, as the same f32. */
item_text item_to_text(lf_type type, uint64_t bits);

/* False if `text` is no number, or one outside the type's range. Floats round. */
bool item_from_text(lf_type type, const char *text, uint64_t *bits);
