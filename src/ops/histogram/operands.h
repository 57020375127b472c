/* A histogram's given edges and its counts. For host and device code. */
#pragma once

#include "core/type.h"

#include <lanefold/formats/convert.h>

/* Strides are in bytes. */
typedef struct lf_edges {
    const char *data; /* null if the bins are even */
    int64_t stride, channel_stride;
    lf_type type;
} lf_edges;

typedef struct lf_counts {
    char *data;
    int64_t stride, channel_stride;
    uint32_t size; /* 4 or 8 */
} lf_counts;

LF_INLINE char *lf_count_at(const lf_counts *counts, int64_t channel, int64_t bin) {
    return counts->data + channel * counts->channel_stride + bin * counts->stride;
}

LF_INLINE uint64_t lf_edge_bits(const lf_edges *edges, int64_t channel, int64_t index) {
    return lf_load_bits(edges->data + channel * edges->channel_stride + index * edges->stride,
                        lf_item_size(edges->type));
}

/* The value of an integer or a bool. */
LF_INLINE __int128 lf_whole_value(lf_type type, uint64_t bits) {
    uint64_t value = lf_decode_integer(type, bits);
    return type == LF_U64 ? (__int128)value : (__int128)(int64_t)value;
}

/* The value of an edge, which only a 64-bit integer may lose digits of. */
LF_INLINE double lf_edge_value(lf_type type, uint64_t bits) {
    switch (type) {
    case LF_F64: return lf_f64_from_bits(bits);
    case LF_F32: return lf_f32_from_bits((uint32_t)bits);
    case LF_F16: return lf_f16_to_f32((uint16_t)bits);
    case LF_BF16: return lf_bf16_to_f32((uint16_t)bits);
    case LF_U64: return (double)bits;
    default: return (double)(int64_t)lf_decode_integer(type, bits);
    }
}

/* Whether the edges of a bin are in order. A NaN is not. */
LF_INLINE bool lf_edges_rise(const lf_edges *edges, int64_t channel, int64_t bin) {
    uint64_t left = lf_edge_bits(edges, channel, bin);
    uint64_t right = lf_edge_bits(edges, channel, bin + 1);
    if (lf_is_float(edges->type))
        return lf_edge_value(edges->type, left) <= lf_edge_value(edges->type, right);
    return lf_whole_value(edges->type, left) <= lf_whole_value(edges->type, right);
}

/* An edge of even bins, as numpy.linspace rounds it for samples of `type`. */
LF_INLINE double lf_round_edge(lf_type type, double edge) {
    if (type == LF_F16)
        return lf_f16_to_f32(lf_f64_to_f16(edge));
    return lf_type_is_float(type) && type != LF_F64 ? (float)edge : edge;
}
