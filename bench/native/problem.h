// The one C signature behind which CUB is a peer. As in CUB, a null `scratch` asks for its size.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>

struct problem {
    const void *input;
    void *outputs[2];
    const int *offsets;
    int64_t items, segments; // with no offsets, the segments are rows of equal length
    cudaStream_t stream;
    const void *values;
};

using peer = cudaError_t(void *scratch, size_t *bytes, const problem *);

struct named_peer {
    const char *name;
    peer *function;
};

template <size_t count> peer *find_peer(const named_peer (&peers)[count], const char *name) {
    for (const named_peer &entry : peers)
        if (std::strcmp(entry.name, name) == 0)
            return entry.function;
    return nullptr;
}
