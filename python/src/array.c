#include "array.h"

#include "arguments.h"
#include "storage.h"

bool array_describe(array *self, const lf_tensor *view, int64_t stride_unit, const char *name) {
    if (view->rank > LF_MAX_RANK)
        return RAISE(PyExc_ValueError, "%s has rank %d; the limit is %d", name, view->rank,
                     LF_MAX_RANK);
    self->tensor = *view;
    self->tensor.shape = self->shape;
    self->tensor.strides = self->strides;
    int shift = __builtin_ctzll((uint64_t)stride_unit);
    int64_t dense = 1;
#pragma clang loop vectorize(disable) unroll(disable)
    for (int32_t axis = view->rank - 1; axis >= 0; axis--) {
        self->shape[axis] = view->shape[axis];
        self->strides[axis] = view->strides ? view->strides[axis] >> shift : dense;
        dense *= view->shape[axis];
    }
    return view->type != E2M1_PAIR || unpack_bytes(self, LF_E2M1, name);
}

PyObject *tuple_of(int32_t count, const int64_t *numbers) {
    OWNED PyObject *tuple = PyTuple_New(count);
    for (int32_t i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) < 0)
            return nullptr;
    }
    return Py_XNewRef(tuple);
}

static PyObject *find_framework(PyObject *object) {
    if (!glue_module())
        return nullptr;
    OWNED PyObject *framework =
        PyObject_CallMethod(glue_module(), "framework_of", "(O)", Py_TYPE(object));
    OWNED PyObject *name = framework ? PyObject_GetAttrString(framework, "name") : nullptr;
    if (!name)
        return nullptr;
    if (!numpy_framework && PyUnicode_CompareWithASCIIString(name, "NumPy") == 0)
        return numpy_prepare(framework) ? framework : nullptr;
    if (!torch_framework && PyUnicode_CompareWithASCIIString(name, "PyTorch") == 0)
        return torch_prepare(framework) ? framework : nullptr;
    return framework;
}

static bool view_description(PyObject *description, const char *name, array *self) {
    unsigned long long address;
    const char *device, *type;
    PyObject *shape, *strides;
    lf_tensor view = {.shape = self->shape, .strides = self->strides};
    if (!PyArg_ParseTuple(description, "KssO!O!", &address, &device, &type, &PyTuple_Type, &shape,
                          &PyTuple_Type, &strides) ||
        !succeeded(lf_device_parse(device, &view.device)) ||
        !succeeded(lf_type_parse(type, &view.type)))
        return false;
    view.data = (void *)(uintptr_t)address;
    view.rank = (int32_t)Py_SIZE(shape);
    for (int32_t axis = 0; axis < view.rank && axis < LF_MAX_RANK; axis++) {
        self->shape[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
        self->strides[axis] = PyLong_AsLongLong(PyTuple_GetItem(strides, axis));
    }
    return !PyErr_Occurred() && array_describe(self, &view, 1, name);
}

/* A capsule that keeps its name frees its tensor when it goes. */
static bool view_through_glue(PyObject *object, const char *name, access_mode mode, array *self) {
    self->framework = find_framework(object);
    if (self->framework)
        self->owner = PyObject_CallMethod(self->framework, "export", "OsO", object, name,
                                          mode == WRITE ? Py_True : Py_False);
    if (!self->owner)
        return false;
    if (self->framework == numpy_framework)
        return numpy_view(self->owner, name, mode, true, self) == DONE;
    if (PyTuple_Check(self->owner))
        return view_description(self->owner, name, self);
    const lf_tensor *view = PyCapsule_GetPointer(self->owner, "dltensor");
    return view && array_describe(self, view, 1, name);
}

bool array_from(PyObject *object, const char *name, access_mode mode, array *self) {
    self->object = Py_NewRef(object);
    outcome result = UNUSUAL;
    if (Py_TYPE(object) == numpy_class)
        result = numpy_view(object, name, mode, false, self);
    else if (Py_TYPE(object) == torch_class)
        result = torch_view(object, name, mode, self);
    return result == UNUSUAL ? view_through_glue(object, name, mode, self) : result == DONE;
}

/* Each framework has its own current stream, and nothing orders one after another. */
bool check_same_stream(const array *input, const array *other, const char *name) {
    if (other->framework == input->framework || other->tensor.device.kind == LF_DEVICE_CPU)
        return true;
    return RAISE(PyExc_TypeError, "%s is a %S array on a GPU, but the input is a %S array", name,
                 other->framework, input->framework);
}

bool array_beside(const array *input, PyObject *object, const char *name, array *self,
                  const lf_tensor **tensor) {
    if (!is_given(object))
        return true;
    *tensor = &self->tensor;
    return array_from(object, name, READ, self) && check_same_stream(input, self, name);
}
