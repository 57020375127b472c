// The library's own declarations of the HIP runtime, against ROCm's. Compiling it is the test.
#include "backend/hip/api.h"

#define __HIP_DISABLE_CPP_FUNCTIONS__ // which overload the C ones
#include <hip/hip_runtime_api.h>

#include <type_traits>

static_assert(HIP_VERSION / HIP_MAJOR_STEP == HIP_VERSION_MAJOR);
static_assert(HIP_VERSION % HIP_MAJOR_STEP / HIP_MINOR_STEP == HIP_VERSION_MINOR);

#define SAME_VALUE(ours, theirs) static_assert(long(ours) == long(theirs))
SAME_VALUE(HIP_OUT_OF_MEMORY, hipErrorOutOfMemory);
SAME_VALUE(HIP_DEVICE_WALL_CLOCK_KILOHERTZ, hipDeviceAttributeWallClockRate);
SAME_VALUE(HIP_FUNCTION_STATIC_SHARED_BYTES, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME_VALUE(HIP_MEMORY_HOST, hipMemoryTypeHost);
SAME_VALUE(HIP_MEMORY_DEVICE, hipMemoryTypeDevice);
SAME_VALUE(HIP_MEMORY_MANAGED, hipMemoryTypeManaged);
SAME_VALUE(HIP_HOST_PORTABLE_MAPPED_AND_COHERENT,
           hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
SAME_VALUE(HIP_COPY_BY_ADDRESS, hipMemcpyDefault);
SAME_VALUE(HIP_STREAM_NON_BLOCKING, hipStreamNonBlocking);
SAME_VALUE(HIP_CAPTURE_NONE, hipStreamCaptureStatusNone);
SAME_VALUE(HIP_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed);

// These are pointers, which only folding can compare.
#define SAME_KEY(ours, theirs) static_assert(__builtin_constant_p(0) ? (ours) == (theirs) : false)
SAME_KEY(HIP_ARGUMENTS, HIP_LAUNCH_PARAM_BUFFER_POINTER);
SAME_KEY(HIP_ARGUMENT_BYTES, HIP_LAUNCH_PARAM_BUFFER_SIZE);
SAME_KEY(HIP_END_OF_LIST, HIP_LAUNCH_PARAM_END);

// The type that the library writes for one of ROCm's.
template <class T> struct ours {
    using type = std::conditional_t<std::is_enum_v<T>, int, T>;
};
template <class T> using ours_t = typename ours<T>::type;
template <class T> struct ours<T *> {
    using type = ours_t<T> *;
};
template <> struct ours<ihipStream_t> {
    using type = void;
};
template <> struct ours<ihipModule_t> {
    using type = void;
};
template <> struct ours<ihipModuleSymbol_t> {
    using type = void;
};
template <> struct ours<hipDeviceProp_t> {
    using type = lf_hip_properties;
};
template <> struct ours<hipPointerAttribute_t> {
    using type = lf_hip_pointer;
};
template <class... Parameters> struct ours<hipError_t(Parameters...)> {
    using type = int(ours_t<Parameters>...);
};

#define SAME_SIGNATURE(name, ...)                                                                  \
    static_assert(std::is_same_v<int(__VA_ARGS__), ours_t<decltype(name)>>, #name);
LF_HIP_FUNCTIONS(SAME_SIGNATURE)

#define SAME_FIELD(theirs, their_field, our_field)                                                 \
    static_assert(sizeof(ours_t<theirs>) == sizeof(theirs) &&                                      \
                  alignof(ours_t<theirs>) == alignof(theirs) &&                                    \
                  offsetof(ours_t<theirs>, our_field) == offsetof(theirs, their_field) &&          \
                  std::is_same_v<decltype(ours_t<theirs>::our_field),                              \
                                 ours_t<decltype(theirs::their_field)>>)
SAME_FIELD(hipDeviceProp_t, name, model);
SAME_FIELD(hipDeviceProp_t, totalGlobalMem, memory_bytes);
SAME_FIELD(hipDeviceProp_t, sharedMemPerBlock, shared_bytes);
SAME_FIELD(hipDeviceProp_t, warpSize, wave_size);
SAME_FIELD(hipDeviceProp_t, multiProcessorCount, units);
SAME_FIELD(hipDeviceProp_t, gcnArchName, target_id);
SAME_FIELD(hipPointerAttribute_t, type, type);
SAME_FIELD(hipPointerAttribute_t, device, device);
SAME_FIELD(hipPointerAttribute_t, isManaged, managed);
