#include "call.h"

#include "contexts.h"

/* Under a microsecond or two of work. Taking the GIL back from a busy thread costs milliseconds. */
enum { TINY_ITEMS = 4096 };

bool is_tiny(const array *self) {
    int64_t items = 1;
    for (int32_t axis = 0; axis < self->tensor.rank; axis++)
        if (__builtin_mul_overflow(items, self->shape[axis], &items))
            return false;
    return items <= TINY_ITEMS;
}

static lf_device device_for(const array *input) {
    lf_device device = input->tensor.device;
    if (device.kind == LF_DEVICE_CPU || device.kind == LF_DEVICE_CUDA_HOST ||
        device.kind == LF_DEVICE_HIP_HOST)
        return (lf_device){LF_DEVICE_CPU, 0};
    if (device.kind == LF_DEVICE_CUDA_MANAGED)
        device.kind = LF_DEVICE_CUDA;
    return device;
}

/* PyTorch's table gives the null stream for a device that it was not compiled to know, so for ROCm
 * the glue asks. */
static bool find_stream(const array *input, lf_device device, void **stream, bool *waits) {
    if (Py_TYPE(input->object) == torch_class && device.kind == LF_DEVICE_CUDA)
        return torch_stream(device, stream);
    OWNED PyObject *handle = PyObject_CallMethod(input->framework, "stream", "i", device.index);
    *waits = handle == Py_None;
    if (handle && !*waits)
        *stream = PyLong_AsVoidPtr(handle);
    return !PyErr_Occurred();
}

bool call_begin(const array *input, const array *output, call *self) {
    *self = (call){};
    lf_device device = device_for(input);
    void *stream = nullptr;
    bool on_cpu = device.kind == LF_DEVICE_CPU;
    if (!on_cpu && !find_stream(input, device, &stream, &self->waits))
        return false;
    if (!on_cpu || !is_tiny(input) || !is_tiny(output))
        self->thread = PyEval_SaveThread();
    lf_status status = context_find(device, stream, &self->context);
    return status == LF_OK || call_end(self, status);
}

bool call_end(call *self, lf_status status) {
    if (status == LF_OK && self->waits)
        status = lf_synchronize(self->context);
    if (self->thread)
        PyEval_RestoreThread(self->thread);
    return succeeded(status);
}

const char synchronize_doc[] =
    "synchronize($module, like, /)\n--\n\n"
    "Wait for the current stream on the device of the array `like`.\n\n"
    "Raises lanefold.Error if a kernel that this thread queued or captured on that device has met\n"
    "bad data, such as offsets that fall.";

PyObject *module_synchronize(PyObject *, PyObject *like) {
    ARRAY(input);
    call waiting;
    if (!array_from(like, "like", READ, &input) || !call_begin(&input, &input, &waiting))
        return nullptr;
    lf_status status = lf_synchronize(waiting.context);
    if (status == LF_OK)
        status = contexts_collect_error(device_for(&input));
    return call_end(&waiting, status) ? Py_NewRef(Py_None) : nullptr;
}
