/* Allocations, copies and fills. All memory is the host's. */
#include "double.h"

enum { POISON = 0xEE, MOST_POISON_BYTES = 16 << 20 };

typedef struct allocation {
    struct allocation *next;
    char *memory;
    size_t bytes;
    hipMemoryType type;
    int device;
} allocation;

static allocation *allocations;

bool has_allocations(void) { return allocations; }

static allocation **find(const void *pointer) {
    allocation **place = &allocations;
    while (*place && (uintptr_t)pointer - (uintptr_t)(*place)->memory >= (*place)->bytes)
        place = &(*place)->next;
    return place;
}

static hipError_t allocate(void **memory, size_t bytes, hipMemoryType type) {
    require_no_strict_capture("an allocation");
    RULE(bytes > 0, "an allocation of no bytes gives a null pointer");
    if (bytes > 1ULL << 40 || posix_memalign(memory, 256, bytes) != 0)
        return fail(hipErrorOutOfMemory);
    memset(*memory, POISON, bytes < MOST_POISON_BYTES ? bytes : MOST_POISON_BYTES);
    allocation *made = malloc(sizeof *made);
    *made = (allocation){allocations, *memory, bytes, type, current_device};
    allocations = made;
    return hipSuccess;
}

static hipError_t release(void *memory, bool pinned) {
    require_no_strict_capture("freeing");
    allocation **place = find(memory), *self = *place;
    RULE(self && self->memory == memory && (self->type == hipMemoryTypeHost) == pinned,
         "%p is not this function's to free", memory);
    finish_device();
    *place = self->next;
    free(memory);
    free(self);
    return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes) {
    ENTER;
    return allocate(memory, bytes, hipMemoryTypeDevice);
}

hipError_t hipMallocManaged(void **memory, size_t bytes, unsigned) {
    ENTER;
    return allocate(memory, bytes, hipMemoryTypeManaged);
}

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags) {
    ENTER;
    RULE(flags == hipHostMallocDefault ||
             (flags & hipHostMallocMapped && flags & hipHostMallocCoherent),
         "with flags %#x, the host may not see a kernel's stores", flags);
    return allocate(memory, bytes, hipMemoryTypeHost);
}

hipError_t hipFree(void *memory) {
    ENTER;
    return release(memory, false);
}

hipError_t hipHostFree(void *memory) {
    ENTER;
    return release(memory, true);
}

/* For a pointer that is not the runtime's, the header promises an error, and programs meet
 * hipMemoryTypeUnregistered. This gives one or the other by the version. */
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
    ENTER;
    const allocation *self = *find(pointer);
    if (!self && runtime_version() < 70000000)
        return fail(hipErrorInvalidValue);
    *attributes = (hipPointerAttribute_t){self ? self->type : hipMemoryTypeUnregistered,
                                          self ? self->device : hipInvalidDeviceId};
    attributes->isManaged = attributes->type == hipMemoryTypeManaged;
    return hipSuccess;
}

/* Whether the runtime knows the range, which must then lie within one allocation. */
static bool is_known(const void *pointer, size_t bytes) {
    const allocation *self = *find(pointer);
    RULE(!self || bytes <= self->bytes - (size_t)((const char *)pointer - self->memory),
         "%zu bytes at %p pass the end of their allocation", bytes, pointer);
    return self;
}

/* A copy to or from pageable memory is done before the call returns. */
hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
    ENTER;
    RULE(kind == hipMemcpyDefault, "copies of kind %d are not modelled", kind);
    bool known_target = is_known(to, bytes), known_source = is_known(from, bytes);
    enqueue(stream, &(operation){.to = to, .from = from, .bytes = bytes});
    if ((known_target && known_source) || is_capturing(stream))
        return hipSuccess;
    hipError_t error = finish_stream(stream);
    if (!known_target && has_fault("download"))
        *(char *)to ^= 1;
    return error;
}

hipError_t hipMemsetAsync(void *memory, int value, size_t bytes, hipStream_t stream) {
    ENTER;
    RULE(is_known(memory, bytes), "%p is not the runtime's to fill", memory);
    enqueue(stream, &(operation){.to = memory, .value = value, .bytes = bytes});
    return hipSuccess;
}
