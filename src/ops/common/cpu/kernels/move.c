/* Moves, which depend on width alone, and the reading of offsets. */
#include "backend/cpu/tuning.h"
#include "ops/common/cpu/kernels/vector.h"

/* With constant strides, clang turns this into whole vectors and shuffles. */
LF_INLINE void move_items(char *restrict to, const char *restrict from, int64_t count,
                          uint32_t size, int64_t to_stride, int64_t from_stride) {
    for (int64_t i = 0; i < count; i++)
        lf_store_bits(to + i * to_stride, size, lf_load_bits(from + i * from_stride, size));
}

LF_INLINE void prefetch(const char *from, int64_t ahead) {
    __builtin_prefetch((const void *)((uintptr_t)from + (uintptr_t)ahead));
}

/* Copies from `size` bytes up to twice that. */
LF_INLINE void copy_ends(char *to, const char *from, int64_t bytes, uint32_t size) {
    __builtin_memcpy(to, from, size);
    __builtin_memcpy(to + bytes - size, from + bytes - size, size);
}

LF_INLINE void move_short(char *to, const char *from, lf_pieces pieces, uint32_t size) {
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int64_t i = 0; i < pieces.count; i++) {
        const char *piece = from + i * pieces.from_stride;
        prefetch(piece, pieces.ahead);
        copy_ends(to + i * pieces.to_stride, piece, pieces.bytes, size);
    }
}

LF_INLINE void move_sized(char *to, const char *from, lf_pieces pieces, uint32_t size) {
    int64_t count = pieces.count, item = size;
    bool aligned = (((uintptr_t)to | (uintptr_t)from) & (size - 1)) == 0;
    int64_t gathered = aligned && pieces.to_stride == item ? pieces.from_stride : 0;
    pieces.bytes = size;
    if (gathered == -item)
        move_items(to, from, count, size, item, -item);
    else if (gathered == 2 * item)
        move_items(to, from, count, size, item, 2 * item);
    else if (gathered == 3 * item)
        move_items(to, from, count, size, item, 3 * item);
    else if (gathered == 4 * item)
        move_items(to, from, count, size, item, 4 * item);
    else if (aligned && pieces.to_stride == item && pieces.from_stride == 0)
        move_items(to, from, count, size, item, 0);
    else if (aligned && pieces.to_stride == -item && pieces.from_stride == item)
        move_items(to, from, count, size, -item, item);
    else
        move_short(to, from, pieces, size);
}

/* Copies a vector's bytes or more. */
LF_INLINE void copy_long(char *to, const char *from, int64_t bytes, int64_t ahead) {
    int64_t last = bytes - LF_VECTOR_BYTES;
    for (int64_t at = 0; at < last; at += LF_VECTOR_BYTES) {
        prefetch(from + at, ahead);
        vector_store(to + at, vector_load(from + at));
    }
    prefetch(from + bytes - 1, ahead);
    vector_store(to + last, vector_load(from + last));
}

static void move(char *to, const char *from, const lf_pieces *given) {
    lf_pieces pieces = *given;
    switch (pieces.bytes) {
    case 0: break;
    case 1: move_sized(to, from, pieces, 1); break;
    case 2: move_sized(to, from, pieces, 2); break;
    case 3: move_short(to, from, pieces, 2); break;
    case 4: move_sized(to, from, pieces, 4); break;
    case 5 ... 7: move_short(to, from, pieces, 4); break;
    case 8: move_sized(to, from, pieces, 8); break;
    case 9 ... 16: move_short(to, from, pieces, 8); break;
    case 17 ... 32: move_short(to, from, pieces, 16); break;
    case 33 ... 64: move_short(to, from, pieces, 32); break;
    default:
        for (int64_t i = 0; i < pieces.count; i++)
            copy_long(to + i * pieces.to_stride, from + i * pieces.from_stride, pieces.bytes,
                      pieces.ahead);
    }
}

/* Only whole cache lines bypass the cache. */
static void stream(char *to, const char *from, const lf_pieces *given) {
    lf_pieces pieces = *given;
    for (int64_t i = 0; i < pieces.count; i++) {
        char *target = to + i * pieces.to_stride;
        const char *source = from + i * pieces.from_stride;
        int64_t head = (int64_t)(-(uintptr_t)target % LF_CACHE_LINE);
        int64_t end = head + ((pieces.bytes - head) & -LF_CACHE_LINE);
        move(target, source, &(lf_pieces){1, head});
        for (int64_t at = head; at < end; at += LF_VECTOR_BYTES)
            __builtin_nontemporal_store(vector_load(source + at), (vector *)(target + at));
        move(target + end, source + end, &(lf_pieces){1, pieces.bytes - end});
    }
}

/* The usual forms of offsets, with constants in place of what describes them. */
LF_INLINE bool is_plain(const lf_segments *segments, bool wide) {
    return segments->wide == wide && segments->stride == (wide ? 8 : 4);
}
LF_INLINE lf_segments as_plain(const lf_segments *segments, bool wide) {
    return (lf_segments){.offsets = segments->offsets, .stride = wide ? 8 : 4, .wide = wide};
}

/* Of two offsets that are not negative, the difference is negative if they fall. */
LF_INLINE bool any_falls(lf_segments segments, int64_t first, int64_t end) {
    uint64_t signs = (uint64_t)lf_segments_given(&segments, end);
    for (int64_t i = first; i < end; i++) {
        uint64_t from = (uint64_t)lf_segments_given(&segments, i);
        signs |= from | ((uint64_t)lf_segments_given(&segments, i + 1) - from);
    }
    return signs >> 63;
}

static bool offsets_fall(const lf_segments *segments, int64_t first, int64_t end) {
    if (is_plain(segments, true))
        return any_falls(as_plain(segments, true), first, end);
    if (is_plain(segments, false))
        return any_falls(as_plain(segments, false), first, end);
    return any_falls(*segments, first, end);
}

LF_INLINE void list_starts(lf_segments segments, int64_t first, int32_t count, int lane_shift,
                           int64_t *restrict starts) {
    for (int32_t i = 0; i <= count; i++)
        starts[i] = lf_segments_start(&segments, first + i) << lane_shift;
}

static int32_t list_segments(const lf_segments *segments, int64_t first, int32_t count,
                             int lane_shift, int64_t *restrict starts, int32_t *restrict lengths) {
    if (!segments->mirrored && is_plain(segments, true))
        list_starts(as_plain(segments, true), first, count, lane_shift, starts);
    else if (!segments->mirrored && is_plain(segments, false))
        list_starts(as_plain(segments, false), first, count, lane_shift, starts);
    else
        list_starts(*segments, first, count, lane_shift, starts);
    int64_t step = segments->mirrored ? -segments->stride : segments->stride;
    const char *listed = segments->offsets +
                         (segments->mirrored ? segments->count - first : first) * segments->stride;
    for (int32_t i = 0; count == LF_BATCH_RUNS && i < count; i += LF_CACHE_LINE / sizeof(int64_t))
        prefetch(listed, (count + i) * step);
    int32_t longest = 0;
    for (int32_t i = 0; i < count; i++) {
        uint64_t length = (uint64_t)(starts[i + 1] - starts[i]) >> lane_shift;
        lengths[i] = (int32_t)LF_MINIMUM(length, INT32_MAX);
        longest = LF_MAXIMUM(longest, lengths[i]);
    }
    return longest;
}

const lf_mover LF_KERNEL_NAME(lf_cpu) = {move, stream, offsets_fall, list_segments};
