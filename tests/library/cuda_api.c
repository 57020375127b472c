/* The library's own declarations of the CUDA driver, against the toolkit's. */
#include "backend/cuda/api.h"
#include "support/unit.h"

#include <cuda.h>
#include <dlfcn.h>

static void constants_match(void **) {
    assert_int_equal(CUDA_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
    assert_int_equal(CUDA_DEVICE_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    assert_int_equal(CUDA_DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    assert_int_equal(CUDA_DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    assert_int_equal(CUDA_DEVICE_SHARED_BYTES_OPT_IN,
                     CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    assert_int_equal(CUDA_FUNCTION_STATIC_SHARED_BYTES, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    assert_int_equal(CUDA_FUNCTION_DYNAMIC_SHARED_BYTES,
                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    assert_int_equal(CUDA_POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
    assert_int_equal(CUDA_POINTER_IS_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED);
    assert_int_equal(CUDA_POINTER_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
    assert_int_equal(CUDA_MEMORY_HOST, CU_MEMORYTYPE_HOST);
    assert_int_equal(CUDA_MEMORY_DEVICE, CU_MEMORYTYPE_DEVICE);
    assert_int_equal(CUDA_HOST_PORTABLE_AND_MAPPED,
                     CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    assert_int_equal(CUDA_CAPTURE_NONE, CU_STREAM_CAPTURE_STATUS_NONE);
    assert_int_equal(CUDA_CAPTURE_MODE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
    assert_int_equal(CUDA_LAUNCH_OVERLAPPED, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
}

static_assert(sizeof(lf_cuda_launch_attribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(lf_cuda_launch_attribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(sizeof(lf_cuda_launch) == sizeof(CUlaunchConfig));
static_assert(offsetof(lf_cuda_launch, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
static_assert(offsetof(lf_cuda_launch, stream) == offsetof(CUlaunchConfig, hStream));
static_assert(offsetof(lf_cuda_launch, attributes) == offsetof(CUlaunchConfig, attrs));
static_assert(offsetof(lf_cuda_launch, attribute_count) == offsetof(CUlaunchConfig, numAttrs));

static void the_driver_has_every_function(void **) {
    void *stub = dlopen(CUDA_STUB, RTLD_NOW);
    assert_non_null(stub);
#define EXPECT_FUNCTION(name, ...) assert_non_null(dlsym(stub, #name));
    LF_CUDA_FUNCTIONS(EXPECT_FUNCTION)
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_match),
        cmocka_unit_test(the_driver_has_every_function),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
