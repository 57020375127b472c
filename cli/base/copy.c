#include "base/copy.h"

#include "base/common.h"
#include "base/fail.h"
#include "base/threads.h"

#include <lanefold/cast.h>

#include <string.h>

enum { GRAIN = 2 << 20 }; /* a huge page, so that two threads seldom wait for the same fault */

typedef struct copy {
    char *to;
    const char *from;
    size_t bytes, swap_size, threads;
} copy;

/* With a constant size, this becomes vector shuffles. */
[[gnu::always_inline]] static inline void copy_swapped(char *restrict to, const char *restrict from,
                                                       size_t bytes, size_t size) {
    for (size_t start = 0; start < bytes; start += size) {
        uint64_t bits = 0;
        memcpy(&bits, from + start, size);
        bits = __builtin_bswap64(bits) >> (64 - 8 * size);
        memcpy(to + start, &bits, size);
    }
}

static void copy_share(size_t index, void *user) {
    const copy *self = user;
    size_t grains = howmany(self->bytes, GRAIN), start = grains * index / self->threads * GRAIN;
    size_t bytes = MIN(grains * (index + 1) / self->threads * GRAIN, self->bytes) - start;
    switch (self->swap_size) {
    case 2: copy_swapped(self->to + start, self->from + start, bytes, 2); break;
    case 4: copy_swapped(self->to + start, self->from + start, bytes, 4); break;
    case 8: copy_swapped(self->to + start, self->from + start, bytes, 8); break;
    default: memcpy(self->to + start, self->from + start, bytes);
    }
}

void copy_on_threads(void *to, const void *from, size_t bytes, size_t swap_size) {
    size_t grains = MAX(howmany(bytes, GRAIN), 1), most = thread_count();
    copy self = {to, from, bytes, swap_size, MIN(grains, most)};
    run_on_threads(self.threads, copy_share, &self);
}

void cast_on_host(const array *to, const array *from, int32_t threads) {
    lf_device cpu = {LF_DEVICE_CPU, 0};
    lf_tensor input = array_view(from, cpu), output = array_view(to, cpu);
    lf_context_options options = {.size = sizeof options, .threads = threads};
    lf_context *context;
    check(lf_context_create(cpu, &options, &context));
    check(lf_cast(context, &input, &output, nullptr));
    lf_context_destroy(context);
}
