// CUB's histograms as peers, with 32-bit counters, which are its quickest. A problem's `segments`
// are the counts, its `offsets` any edges, and its `values` the range, as two doubles on the host.
#include "problem.h"

#include <cub/device/device_histogram.cuh>

namespace {

template <class T, class Level, int channels>
cudaError_t even(void *scratch, size_t *bytes, const problem *p) {
    cuda::std::array<unsigned *, channels> counts;
    cuda::std::array<int, channels> levels;
    cuda::std::array<Level, channels> low, high;
    for (int channel = 0; channel < channels; channel++) {
        counts[channel] = (unsigned *)p->outputs[0] + channel * (p->segments / channels);
        levels[channel] = (int)(p->segments / channels) + 1;
        low[channel] = (Level)((const double *)p->values)[0];
        high[channel] = (Level)((const double *)p->values)[1];
    }
    return cub::DeviceHistogram::MultiHistogramEven<channels, channels>(
        scratch, *bytes, (const T *)p->input, counts, levels, low, high, (int)(p->items / channels),
        p->stream);
}

template <class T> cudaError_t edges(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceHistogram::HistogramRange(scratch, *bytes, (const T *)p->input,
                                                (unsigned *)p->outputs[0], (int)p->segments + 1,
                                                (const T *)p->offsets, (int)p->items, p->stream);
}

// Kind of bins, type of the samples, and interleaved channels.
const named_peer peers[] = {
    {"even u8 1", even<uint8_t, int, 1>},    {"even u8 3", even<uint8_t, int, 3>},
    {"even u8 4", even<uint8_t, int, 4>},    {"even i16 1", even<int16_t, int, 1>},
    {"even i32 1", even<int32_t, int, 1>},   {"even i64 1", even<int64_t, int64_t, 1>},
    {"even f32 1", even<float, float, 1>},   {"even f32 3", even<float, float, 3>},
    {"even f64 1", even<double, double, 1>}, {"edges f32 1", edges<float>},
};

} // namespace

extern "C" [[gnu::visibility("default")]] peer *bench_cub_find(const char *name) {
    return find_peer(peers, name);
}
