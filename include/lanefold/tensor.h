/* Element types, and the view that every operation takes. */
#ifndef LANEFOLD_TENSOR_H
#define LANEFOLD_TENSOR_H

#include "device.h"

#define LF_MAX_RANK 12

/* Marks a type of under 8 bits whose items each have a byte, as DLPack's padded flag does. They lie
 * in its low bits; the others are ignored when read, and written as 0. */
#define LF_PADDED 0x40000000

/* Each value is DLPack's DLDataType read as one word: code | bits << 8 | lanes << 16. */
typedef enum lf_type {
    LF_TYPE_DEFAULT = 0, /* in options only */
    LF_BOOL = 0x10806,   /* one byte; any byte but 0 is true */
    LF_I8 = 0x10800,
    LF_I16 = 0x11000,
    LF_I32 = 0x12000,
    LF_I64 = 0x14000,
    LF_U8 = 0x10801,
    LF_U16 = 0x11001,
    LF_U32 = 0x12001,
    LF_U64 = 0x14001,
    LF_F16 = 0x11002,
    LF_BF16 = 0x11004,
    LF_F32 = 0x12002,
    LF_F64 = 0x14002,

    /* Storage formats: see docs/formats.md. */
    LF_E4M3FN = 0x1080A,
    LF_E4M3FNUZ = 0x1080B,
    LF_E5M2 = 0x1080C,
    LF_E5M2FNUZ = 0x1080D,
    LF_E8M0 = 0x1080E,
    /* Packed: the item at offset i starts at bit i * bits, counted from the lowest of byte 0. */
    LF_E2M3 = 0x1060F,
    LF_E3M2 = 0x10610,
    LF_E2M1 = 0x10411,
    LF_I4 = 0x10400,
    LF_U4 = 0x10401,
    LF_E2M3_PADDED = LF_E2M3 | LF_PADDED,
    LF_E3M2_PADDED = LF_E3M2 | LF_PADDED,
    LF_E2M1_PADDED = LF_E2M1 | LF_PADDED,
    LF_I4_PADDED = LF_I4 | LF_PADDED,
    LF_U4_PADDED = LF_U4 | LF_PADDED
} lf_type;

/* A view that owns nothing, laid out as DLPack's DLTensor: a pointer to one may be cast. */
typedef struct lf_tensor {
    void *data; /* data + byte_offset is the item at index 0, aligned to the item size */
    lf_device device;
    int32_t rank;
    lf_type type;
    const int64_t *shape;
    const int64_t *strides; /* in items; null means row-major; inputs may have any */
    uint64_t byte_offset;
} lf_tensor;

/* "f32", or null for a value that is no type. */
LF_API const char *lf_type_name(lf_type type);

/* Bytes per item; 0 for a packed type, and for a value that is no type. */
LF_API size_t lf_type_size(lf_type type);

/* Bits of memory per item, or 0 for a value that is no type. */
LF_API size_t lf_type_bits(lf_type type);

/* Reads "f32", "float32" or "float", and the like, in any case. */
LF_API lf_status lf_type_parse(const char *text, lf_type *type);

#endif
