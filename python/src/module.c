/* The extension module lanefold._core. */
#include "module.h"

static PyObject *error_class;

bool raise_status(lf_status status) {
    PyObject *class = error_class;
    switch (status) {
    case LF_ERROR_ARGUMENT: class = PyExc_ValueError; break;
    case LF_ERROR_TYPE: class = PyExc_TypeError; break;
    case LF_ERROR_MEMORY: class = PyExc_MemoryError; break;
    default: break;
    }
    return RAISE(class, "%s", lf_last_error());
}

PyObject *glue_module(void) {
    static PyObject *module;
    if (!module)
        module = PyImport_ImportModule("lanefold._frameworks");
    return module;
}

static PyMethodDef functions[] = {
#define FUNCTION_NAME(name)                                                                        \
    {#name, (void *)module_##name, METH_FASTCALL | METH_KEYWORDS, name##_doc},
#include "functions.def"
    {"synchronize", module_synchronize, METH_O, synchronize_doc},
    {},
};

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lanefold._core",
                                     .m_size = -1, .m_methods = functions};
    error_class = PyErr_NewExceptionWithDoc(
        "lanefold.Error", "A device is missing, its driver failed, or a kernel met bad data.",
        PyExc_RuntimeError, nullptr);
    OWNED PyObject *module = error_class ? PyModule_Create(&definition) : nullptr;
    if (!module || PyModule_AddObjectRef(module, "Error", error_class) < 0 ||
        PyModule_AddStringConstant(module, "__version__", lf_version()) < 0)
        return nullptr;
    return Py_NewRef(module);
}
