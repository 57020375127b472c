#include "backend/scratch.h"

#include "backend/context.h"
#include "backend/held_scratch.h"
#include "core/arithmetic.h"
#include "core/error.h"

#include <stdlib.h>

enum { GROWTH_STEP = 1 << 20 };

struct lf_scratch_block {
    lf_scratch_block *next;
    void *memory;
    size_t bytes;
    uint64_t capture;
    lf_scratch_pool inner; /* see held_scratch.h */
};

static void release_pool(lf_context *context, lf_scratch_pool *pool);

/* Releases a whole list. */
static void release(lf_context *context, lf_scratch_block **list) {
    const lf_processor *processor = context->processor;
    const lf_allocator *allocator = &context->allocator;
    while (*list) {
        lf_scratch_block *block = *list;
        *list = block->next;
        release_pool(context, &block->inner);
        if (allocator->release)
            allocator->release(allocator->user, block->memory, block->bytes, context->stream);
        else
            processor->backend->release(processor, context->stream, LF_DEVICE_MEMORY,
                                        block->memory);
        free(block);
    }
}

static void release_pool(lf_context *context, lf_scratch_pool *pool) {
    release(context, &pool->eager);
    release(context, &pool->reserved);
    release(context, &pool->captured);
}

static lf_status allocate(lf_context *context, size_t bytes, void **memory) {
    const lf_processor *processor = context->processor;
    const lf_allocator *allocator = &context->allocator;
    if (!allocator->allocate)
        return processor->backend->allocate(processor, LF_DEVICE_MEMORY, bytes, memory);
    *memory = allocator->allocate(allocator->user, bytes, context->stream);
    if (!*memory)
        return LF_FAIL(LF_ERROR_MEMORY, "the allocator has no memory for %zu bytes of scratch",
                       bytes);
    return LF_OK;
}

/* Makes `*place` a block of at least `bytes`. */
static lf_status provide(lf_context *context, lf_scratch_block **place, size_t bytes) {
    if (*place && (*place)->bytes >= bytes)
        return LF_OK;
    lf_scratch_block *block = calloc(1, sizeof *block);
    if (!block)
        return LF_FAIL(LF_ERROR_MEMORY, "no memory to keep track of scratch");
    if (*place) { /* what a dry run reserved in there stays reserved */
        block->inner = (*place)->inner;
        (*place)->inner = (lf_scratch_pool){};
    }
    release(context, place);
    block->bytes = (size_t)lf_round_up((int64_t)bytes, GROWTH_STEP);
    lf_status status = allocate(context, block->bytes, &block->memory);
    if (status != LF_OK) {
        release_pool(context, &block->inner);
        free(block);
        return status;
    }
    *place = block;
    const lf_processor *processor = context->processor;
    status = processor->backend->zero(processor, context->stream, block->memory,
                                      LF_SCRATCH_HEADER_BYTES);
    if (status != LF_OK)
        release(context, place);
    return status;
}

static lf_status provide_for_capture(lf_context *context, uint64_t capture, size_t bytes) {
    lf_scratch_pool *pool = &context->scratch;
    if (pool->captured && pool->captured->capture == capture && pool->captured->bytes >= bytes)
        return LF_OK;
    lf_scratch_block *block = nullptr;
    if (pool->reserved && pool->reserved->bytes >= bytes) {
        block = pool->reserved;
        pool->reserved = nullptr;
    }
    LF_TRY(provide(context, &block, bytes));
    block->capture = capture;
    block->next = pool->captured;
    pool->captured = block;
    return LF_OK;
}

static lf_status find_block(lf_context *context, size_t bytes, lf_scratch_block **block) {
    const lf_processor *processor = context->processor;
    lf_scratch_pool *pool = &context->scratch;
    lf_scratch_block **place = &pool->eager;
    uint64_t capture;
    bytes += LF_SCRATCH_HEADER_BYTES;
    LF_TRY(processor->backend->capture(processor, context->stream, &capture));
    if (capture) {
        place = &pool->captured;
        LF_TRY(provide_for_capture(context, capture, bytes));
    } else if (context->dry_run && lf_context_has_graphs(context)) {
        /* The graph may be launched on another stream, so the header must be zero by then. */
        place = &pool->reserved;
        LF_TRY(provide(context, place, bytes));
        LF_TRY(processor->backend->synchronize(processor, context->stream));
    } else {
        LF_TRY(provide(context, place, bytes));
    }
    *block = *place;
    return LF_OK;
}

static void *body_of(const lf_scratch_block *block) {
    return (char *)block->memory + LF_SCRATCH_HEADER_BYTES;
}

lf_status lf_scratch_get(lf_context *context, size_t bytes, lf_scratch *scratch) {
    lf_scratch_block *block;
    LF_TRY(find_block(context, bytes, &block));
    *scratch = (lf_scratch){block->memory, body_of(block)};
    return LF_OK;
}

lf_status lf_scratch_hold(lf_context *context, size_t bytes, lf_held_scratch *held) {
    lf_scratch_block *block;
    LF_TRY(find_block(context, bytes, &block));
    *held = (lf_held_scratch){body_of(block), block, context->scratch};
    context->scratch = block->inner;
    return LF_OK;
}

void lf_scratch_let_go(lf_context *context, const lf_held_scratch *held) {
    held->block->inner = context->scratch;
    context->scratch = held->outer;
}

void lf_scratch_discard(lf_context *context) { release(context, &context->scratch.eager); }

void lf_scratch_release_all(lf_context *context) { release_pool(context, &context->scratch); }

static size_t pool_bytes(const lf_scratch_pool *pool) {
    const lf_scratch_block *lists[] = {pool->eager, pool->reserved, pool->captured};
    size_t bytes = 0;
    for (size_t i = 0; i < LF_LENGTH(lists); i++)
        for (const lf_scratch_block *block = lists[i]; block; block = block->next)
            bytes += block->bytes + pool_bytes(&block->inner);
    return bytes;
}

size_t lf_context_scratch_bytes(const lf_context *context) {
    return context ? pool_bytes(&context->scratch) : 0;
}
