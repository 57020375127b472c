/* Moving pieces that start anywhere and may be short, by aligned chunks. Device code. */
#pragma once

#include "ops/quantize/gpu/along/piece.h"

/* The word that starts some `bits` into `low`, and goes on in `high`. */
LF_DEVICE uint32_t funnel(uint32_t low, uint32_t high, uint32_t bits) {
    return __builtin_elementwise_fshr(high, low, bits);
}

/* Loads the chunks that a piece could touch, and shifts its items to their start. If there are from
 * 1 to 31, zeros or copies follow them. */
LF_DEVICE void load_ragged(uint32_t size, const lf_held_arguments *self, const char *first,
                           int32_t items, chunk *chunks) {
    uint32_t count = LF_PIECE * size / 4, skipped = (uint32_t)(uintptr_t)first % CHUNK;
    uint32_t words[LF_PIECE + 4] = {};
    const chunk *from = (const chunk *)(first - skipped);
    if (__builtin_expect((uintptr_t)from - (uintptr_t)self->job.plan.wide_low >= self->safe_span,
                         false))
        return gather_as(size, (int32_t)count / 4, first, 1, (range){0, items}, chunks);
    LF_UNROLL
    for (uint32_t i = 0; i <= count; i += 4) {
        chunk four = i < count || skipped ? from[i / 4] : (chunk){};
        words[i] = four[0], words[i + 1] = four[1], words[i + 2] = four[2], words[i + 3] = four[3];
    }
    LF_UNROLL
    for (uint32_t bytes = CHUNK / 2; bytes >= size; bytes /= 2) {
        if (!(skipped & bytes))
            continue;
        LF_KEEP_BRANCH(bytes);
        LF_UNROLL
        for (uint32_t i = 0; i < count + bytes / 4; i++)
            words[i] = bytes == 2 ? funnel(words[i], words[i + 1], 16) : words[i + bytes / 4];
    }
    if (items < LF_PIECE) {
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (uint32_t i = 0; i < count; i++)
            words[i] &= self->last_piece[i];
    }
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++)
        chunks[i / 4][i % 4] = words[i];
}

/* What a warp's values pass through, at the places that they have within chunks. */
typedef chunk warp_buffer[LF_WARP * LF_PIECE / CHUNK + 2];

/* A thread writes each word that starts in its piece; then the bytes before the first of those. */
LF_DEVICE void buffer_piece(uint32_t bits, const codes *groups, char *buffer, uint32_t place,
                            uint32_t bytes) {
    uint32_t words[2 * PIECE_GROUPS + 1] = {}, lead = -place % 4;
    pack_piece(bits, groups, words);
    LF_UNROLL
    for (int32_t i = 0; i < (int32_t)bits; i++)
        if (4 * i < (int32_t)(bytes - lead))
            ((uint32_t *)(buffer + (place + lead)))[i] = funnel(words[i], words[i + 1], 8 * lead);
    lf_warp_barrier(LF_WARP);
    LF_UNROLL
    for (uint32_t i = 0; i < 3; i++)
        if (i < lf_lesser(lead, bytes))
            (buffer + place)[i] = (char)(words[0] >> 8 * i);
}

/* The whole warp calls this, with pieces of whole bytes that follow each other in memory. */
LF_DEVICE void store_ragged(char *first, uint32_t bytes, uint32_t bits, const codes *groups) {
    LF_SHARED(typeof(warp_buffer[LF_WARPS]), buffers);
    uint32_t address = (uint32_t)(uintptr_t)first, lane = lf_thread_index() % LF_WARP;
    if (!lf_warp_any(bytes != 4 * bits || address & (piece_alignment(bits) - 1), LF_WARP))
        return store_piece(first, bits, groups);
    char *buffer = (char *)(*buffers)[lf_thread_index() / LF_WARP];
    uint32_t origin = lf_shuffle_word(address, 0, LF_WARP), start = origin % CHUNK;
    uint32_t place = address - origin + start;
    uint32_t end = lf_shuffle_word(place + bytes, LF_WARP - 1, LF_WARP);
    if (bits == 8)
        buffer_piece(8, groups, buffer, place, bytes);
    else if (bits == 4)
        buffer_piece(4, groups, buffer, place, bytes);
    else
        buffer_piece(6, groups, buffer, place, bytes);
    lf_warp_barrier(LF_WARP);

    /* Whole chunks go at once, and then each half of the warp takes the bytes at one end. */
    first -= place;
    uint32_t byte = (start ? CHUNK : 0) + lane * CHUNK;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_WARP * LF_PIECE; i += LF_WARP * CHUNK)
        if (byte + i + CHUNK <= end)
            *(chunk *)(first + byte + i) = *(const chunk *)(buffer + byte + i);
    byte = lane < CHUNK ? lane : end / CHUNK * CHUNK + lane - CHUNK;
    if (byte >= start && byte < end)
        first[byte] = buffer[byte];
}
