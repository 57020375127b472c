/* The short cut for PyTorch tensors, through DLPack's table of C functions. Without that table,
 * which older versions lack, every tensor goes through the glue. */
#include "storage.h"

/* DLPackExchangeAPI, major version 1. */
typedef struct exchange_table {
    uint32_t major, minor;
    void *previous, *allocate, *export_owned, *import_owned;
    int (*view)(PyObject *tensor, lf_tensor *view); /* may be null */
    int (*current_stream)(lf_device_kind kind, int32_t index, void **stream);
} exchange_table;

PyObject *torch_framework;
PyTypeObject *torch_class;
static const exchange_table *exchange;

/* Looked up once; see Torch.short_cut. */
static PyObject *requires_grad, *is_neg, *forward_ad, *dual_level, *new_on_cpu, *new_like,
    *mark_written;

bool torch_prepare(PyObject *framework) {
    PyObject *class, *capsule;
    PyObject *kept_for_ever = PyObject_CallMethod(framework, "short_cut", nullptr);
    if (!kept_for_ever ||
        !PyArg_ParseTuple(kept_for_ever, "OOOOOOOOO", &class, &capsule, &requires_grad, &is_neg,
                          &forward_ad, &dual_level, &new_on_cpu, &new_like, &mark_written))
        return false;
    torch_framework = framework;
    if (PyCapsule_IsValid(capsule, "dlpack_exchange_api")) {
        exchange = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
        if (exchange->major == 1 && exchange->view)
            torch_class = (PyTypeObject *)class;
    }
    return true;
}

/* The glue will meet any error again, and explain it. */
static outcome leave_to_glue(void) {
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))
        return FAILED;
    PyErr_Clear();
    return UNUSUAL;
}

/* Whether a tensor's memory is all there is to it. False may leave an exception set. */
static bool is_plain(PyObject *object) {
    OWNED PyObject *needs_gradient = PyObject_GetAttr(object, requires_grad);
    if (needs_gradient != Py_False)
        return false;
    OWNED PyObject *negated = PyObject_CallFunctionObjArgs(is_neg, object, nullptr);
    if (negated != Py_False)
        return false;
    OWNED PyObject *level = PyObject_GetAttr(forward_ad, dual_level);
    return level && PyLong_AsLong(level) < 0 && !PyErr_Occurred();
}

static outcome view_memory(PyObject *object, const char *name, array *self) {
    lf_tensor view;
    if (exchange->view(object, &view) != 0 || !type_spelling(view.type) ||
        (view.device.kind != LF_DEVICE_CPU && view.device.kind != LF_DEVICE_CUDA &&
         view.device.kind != LF_DEVICE_HIP))
        return leave_to_glue();
    self->framework = torch_framework;
    return array_describe(self, &view, 1, name) ? DONE : FAILED;
}

outcome torch_view(PyObject *object, const char *name, access_mode mode, array *self) {
    outcome result = is_plain(object) ? view_memory(object, name, self) : leave_to_glue();
    if (result != DONE)
        return result;
    if (!self->tensor.data) /* empty, or a wrapper with no memory */
        return UNUSUAL;
    if (mode == READ)
        return DONE;
    OWNED PyObject *marked = PyObject_CallFunctionObjArgs(mark_written, object, nullptr);
    return marked ? DONE : FAILED;
}

outcome torch_create(const array *input, const layout *wanted, array *self) {
    PyObject *dtype = framework_dtype(torch_framework, wanted->type);
    OWNED PyObject *shape = dtype ? tuple_of(wanted->rank, wanted->shape) : nullptr;
    OWNED PyObject *strides = shape ? tuple_of(wanted->rank, wanted->strides) : nullptr;
    if (!strides)
        return FAILED;
    OWNED PyObject *made =
        input->tensor.device.kind == LF_DEVICE_CPU
            ? PyObject_CallFunctionObjArgs(new_on_cpu, shape, strides, dtype, nullptr)
            : PyObject_CallFunctionObjArgs(new_like, input->object, shape, strides, dtype, nullptr);
    outcome result = made ? view_memory(made, "the result", self) : leave_to_glue();
    if (result == DONE)
        self->object = Py_NewRef(made);
    return result;
}

bool torch_stream(lf_device device, void **stream) {
    return exchange->current_stream(device.kind, device.index, stream) == 0;
}
