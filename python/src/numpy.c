/* The short cut for NumPy arrays. It declares the little that it needs of NumPy's C interface,
 * which is frozen within one ABI version, so that building takes no NumPy. */
#include "names.h"
#include "storage.h"

#include <string.h>

enum { NUMPY_ABI_VERSION = 0x02000000 };
enum { ENTRY_ABI_VERSION = 0, ENTRY_ARRAY_CLASS = 2, ENTRY_SCALAR = 60, ENTRY_NEW_ARRAY = 94 };
enum { FLAG_ALIGNED = 0x100, FLAG_WRITEABLE = 0x400 };

/* The start of PyArray_Descr. */
typedef struct numpy_dtype {
    PyObject head;
    PyTypeObject *scalar_class;
    char kind, letter, byte_order, unused;
    int number;
} numpy_dtype;

/* The start of PyArrayObject. */
typedef struct numpy_array {
    PyObject head;
    void *data;
    int rank;
    const int64_t *shape, *strides;
    PyObject *base;
    const numpy_dtype *dtype;
    int flags;
} numpy_array;

PyObject *numpy_framework;
PyTypeObject *numpy_class;
static PyObject *(*new_scalar)(void *data, PyObject *dtype, PyObject *base);
static PyObject *(*new_array)(PyTypeObject *class, PyObject *stolen_dtype, int rank,
                              const int64_t *shape, const int64_t *strides, void *data, int flags,
                              PyObject *parent);

bool numpy_prepare(PyObject *framework) {
    OWNED PyObject *capsule = PyObject_GetAttrString(framework, "c_interface");
    void **table = capsule ? PyCapsule_GetPointer(capsule, nullptr) : nullptr;
    if (!table)
        return false;
    unsigned version = ((unsigned (*)(void))table[ENTRY_ABI_VERSION])();
    if (version != NUMPY_ABI_VERSION)
        return RAISE(PyExc_ImportError, "Lanefold needs NumPy 2, not one of ABI version 0x%x",
                     version);
    new_scalar = table[ENTRY_SCALAR];
    new_array = table[ENTRY_NEW_ARRAY];
    numpy_class = table[ENTRY_ARRAY_CLASS];
    numpy_framework = framework;
    return true;
}

/* ml_dtypes gets its numbers at run time, so its types are learnt as the glue lets them through.
 * Gives LF_TYPE_DEFAULT for any other, and has then raised if the array was `vetted`. */
static lf_type learnt_type_of(const numpy_dtype *dtype, bool vetted) {
    static memo learnt;
    PyObject *class = (PyObject *)dtype->scalar_class;
    intptr_t known = LF_TYPE_DEFAULT;
    if (memo_recall(&learnt, class, &known) || !vetted)
        return (lf_type)known;
    OWNED PyObject *name = PyObject_CallMethod(glue_module(), "stored_name", "(O)", class);
    lf_type type = LF_TYPE_DEFAULT;
    if (name && read_type(name, "a dtype", &type))
        memo_keep(&learnt, class, type);
    return type;
}

static lf_type type_of(const numpy_dtype *dtype, bool vetted) {
    static const lf_type by_number[] = {LF_BOOL, LF_I8,  LF_U8,  LF_I16,       LF_U16,
                                        LF_I32,  LF_U32, LF_I64, LF_U64,       LF_I64,
                                        LF_U64,  LF_F32, LF_F64, [23] = LF_F16};
    return (size_t)dtype->number < LENGTH(by_number) ? by_number[dtype->number]
                                                     : learnt_type_of(dtype, vetted);
}

outcome numpy_view(PyObject *object, const char *name, access_mode mode, bool vetted, array *self) {
    const numpy_array *source = (const numpy_array *)object;
    lf_type type = type_of(source->dtype, vetted);
    int needed = FLAG_ALIGNED | (mode == WRITE ? FLAG_WRITEABLE : 0);
    if (!vetted && (type == LF_TYPE_DEFAULT || source->dtype->byte_order == '>' ||
                    (source->flags & needed) != needed))
        return UNUSUAL;
    if (type == LF_TYPE_DEFAULT)
        return FAILED;
    self->framework = numpy_framework;
    lf_tensor view = {source->data, {LF_DEVICE_CPU}, source->rank,
                      type,         source->shape,   source->strides};
    return array_describe(self, &view, item_size(type), name) ? DONE : FAILED;
}

bool numpy_create(const layout *wanted, array *self) {
    PyObject *dtype = framework_dtype(numpy_framework, wanted->type);
    if (!dtype)
        return false;
    if (wanted->rank == 0 && !wanted->never_scalar) {
        self->tensor = (lf_tensor){&self->scalar, {LF_DEVICE_CPU}, .type = wanted->type};
        return true;
    }
    int64_t strides[LF_MAX_RANK];
    for (int32_t axis = 0; axis < wanted->rank; axis++)
        strides[axis] = wanted->strides[axis] * item_size(wanted->type);
    self->object = new_array(numpy_class, Py_NewRef(dtype), wanted->rank, wanted->shape,
                             wanted->rank > 1 ? strides : nullptr, nullptr, 0, nullptr);
    if (!self->object || numpy_view(self->object, "the result", WRITE, true, self) != DONE)
        return false;
    if (wanted->zeroed)
        memset(self->tensor.data, 0, (size_t)(array_items(self) * item_size(wanted->type)));
    return true;
}

PyObject *numpy_scalar(array *self) {
    return new_scalar(&self->scalar, framework_dtype(numpy_framework, self->tensor.type), nullptr);
}
