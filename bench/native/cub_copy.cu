// CUB's batched copy as a peer. `values` holds three arrays of `segments` words: the ranges'
// addresses in the input, those in the output, and their bytes as u32.
#include "problem.h"

#include <cub/device/device_memcpy.cuh>

namespace {

cudaError_t batched(void *scratch, size_t *bytes, const problem *p) {
    auto addresses = (void *const *)p->values;
    return cub::DeviceMemcpy::Batched(scratch, *bytes, addresses, addresses + p->segments,
                                      (const uint32_t *)(addresses + 2 * p->segments), p->segments,
                                      p->stream);
}

const named_peer peers[] = {{"batched", batched}};

} // namespace

extern "C" [[gnu::visibility("default")]] peer *bench_cub_find(const char *name) {
    return find_peer(peers, name);
}

extern "C" [[gnu::visibility("default")]] int bench_cub_version() { return CUB_VERSION; }
