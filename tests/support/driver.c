#include "support/driver.h"

#include <dlfcn.h>

#define DEFINE(name, hip_name, ...) int (*(name))(__VA_ARGS__);
DRIVER_FUNCTIONS(DEFINE)

enum { STREAM_NON_BLOCKING = 1, CAPTURE_MODE_GLOBAL = 0 };

void *own_stream;

/* In the driver that the library has opened. */
static void *find(const char *name) {
    static const char *const files[] = {"libcuda.so.1", "libamdhip64.so.7", "libamdhip64.so.6"};
    for (size_t i = 0; i < LF_LENGTH(files); i++) {
        void *library = dlopen(files[i], RTLD_NOW | RTLD_NOLOAD);
        void *function = library ? dlsym(library, name) : nullptr;
        if (function)
            return function;
    }
    give_up("no driver has %s", name);
}

/* Makes the stream on device 0. With HIP, the thread's own device is then put back. */
static void create_stream(void) {
    int device;
    if (on_hip()) {
        int (*set_device)(int) = find("hipSetDevice");
        DRIVER(((int (*)(int *))find("hipGetDevice"))(&device));
        DRIVER(set_device(0));
        DRIVER(cuStreamCreate(&own_stream, STREAM_NON_BLOCKING));
        DRIVER(set_device(device));
        return;
    }
    void *primary;
    DRIVER(((int (*)(int *, int))find("cuDeviceGet"))(&device, 0));
    DRIVER(((int (*)(void **, int))find("cuDevicePrimaryCtxRetain"))(&primary, device));
    DRIVER(((int (*)(void *))find("cuCtxSetCurrent"))(primary));
    DRIVER(cuStreamCreate(&own_stream, STREAM_NON_BLOCKING));
}

void use_own_stream(void) {
#define FIND(name, hip_name, ...) (name) = (typeof(name))find(on_hip() ? #hip_name : #name);
    DRIVER_FUNCTIONS(FIND)
    create_stream();
    backend streaming = *tested;
    streaming.options.stream = own_stream;
    lf_context_destroy(context);
    context = open_backend(&streaming);
}

void begin_capture(void) { DRIVER(cuStreamBeginCapture_v2(own_stream, CAPTURE_MODE_GLOBAL)); }

void *end_capture(size_t *nodes) {
    void *graph, *executable;
    DRIVER(cuStreamEndCapture(own_stream, &graph));
    DRIVER(cuGraphGetNodes(graph, nullptr, nodes));
    DRIVER(cuGraphInstantiateWithFlags(&executable, graph, 0));
    DRIVER(cuGraphDestroy(graph));
    return executable;
}
