/* lanefold.argsort_columns */
#include "call.h"
#include "names.h"

#include <string.h>

const char argsort_columns_doc[] =
    "argsort_columns($module, columns, axis=-1, descending=False, offsets=None, *, out=None, "
    "count=None, dtype=None)\n--\n\n"
    "Return the indices that sort by columns[0], its ties by columns[1], and so on.\n\n"
    "columns     a list or tuple of arrays of one shape, and of any types\n"
    "descending  one flag for all, or a list or tuple with one for each\n\n"
    "The other arguments are those of lanefold.argsort.";

enum { COLUMNS, AXIS, DESCENDING, OFFSETS, OUT, COUNT, DTYPE };

static signature parameters = {
    "argsort_columns",
    .positional = OUT,
    {"columns", "axis", "descending", "offsets", "out", "count", "dtype"}};

typedef struct table {
    int32_t count;
    array *arrays;
    lf_tensor *tensors;
    bool *descending;
} table;

static void table_release(table *self) {
    for (int32_t i = 0; i < self->count; i++)
        array_release(&self->arrays[i]);
    PyMem_Free(self->arrays);
    PyMem_Free(self->tensors);
    PyMem_Free(self->descending);
}

/* An array is a sequence too, but one that is more likely a mistake. */
static bool is_listing(PyObject *value) {
    return value && (PyList_Check(value) || PyTuple_Check(value));
}

/* The library would compare it with the indices, which the user never saw. */
static bool check_alike(const array *columns, int32_t number) {
    const array *other = &columns[number];
    if (other->tensor.rank == columns->tensor.rank &&
        memcmp(other->shape, columns->shape, (size_t)other->tensor.rank * sizeof(int64_t)) == 0)
        return true;
    OWNED PyObject *first = tuple_of(columns->tensor.rank, columns->shape);
    OWNED PyObject *shape = first ? tuple_of(other->tensor.rank, other->shape) : nullptr;
    return shape && RAISE(PyExc_ValueError, "columns[%d] has shape %R, but columns[0] has %R",
                          number, shape, first);
}

static bool read_columns(PyObject *value, table *self) {
    if (!is_listing(value))
        return refuse_type(value, "columns", "a list or tuple of arrays");
    OWNED PyObject *columns = PySequence_Tuple(value);
    if (!columns)
        return false;
    size_t count = (size_t)Py_SIZE(columns);
    if (count < 1 || count > INT32_MAX)
        return RAISE(PyExc_ValueError, "columns holds %zu arrays", count);
    self->arrays = PyMem_Calloc(count, sizeof *self->arrays);
    self->tensors = PyMem_Calloc(count, sizeof *self->tensors);
    self->descending = PyMem_Calloc(count, sizeof *self->descending);
    if (!self->arrays || !self->tensors || !self->descending)
        return RAISE(PyExc_MemoryError, "no memory for %zu columns", count);
    self->count = (int32_t)count;
    for (int32_t i = 0; i < self->count; i++) {
        if (!array_from(PyTuple_GetItem(columns, i), "a column", READ, &self->arrays[i]) ||
            !check_same_stream(self->arrays, &self->arrays[i], "a column"))
            return false;
        self->tensors[i] = self->arrays[i].tensor;
        if (!check_alike(self->arrays, i))
            return false;
    }
    return true;
}

static bool read_directions(PyObject *value, const table *self) {
    bool listed = is_listing(value);
    if (listed && Py_SIZE(value) != self->count)
        return RAISE(PyExc_ValueError, "descending has %zd flags, but there are %d columns",
                     Py_SIZE(value), self->count);
    for (int32_t i = 0; value && i < self->count; i++) {
        OWNED PyObject *flag = listed ? PySequence_GetItem(value, i) : Py_NewRef(value);
        if (!flag || !read_flag(flag, "descending", &self->descending[i]))
            return false;
    }
    return true;
}

static bool make_indices(PyObject **values, const array *first, array *indices) {
    layout wanted = {LF_I64, is_given(values[DTYPE]), .zeroed = is_given(values[COUNT])};
    layout_like(&wanted, first);
    return read_type(values[DTYPE], "dtype", &wanted.type) &&
           array_for_result(first, values[OUT], "out", &wanted, indices);
}

PyObject *module_argsort_columns(PyObject *, PyObject *const *given, Py_ssize_t count,
                                 PyObject *keywords) {
    PyObject *values[DTYPE + 1] = {};
    lf_sort_options options = {sizeof options, .axis = -1};
    [[gnu::cleanup(table_release)]] table self = {};
    ARRAY(offsets);
    ARRAY(item_count);
    ARRAY(indices);
    call running;
    if (!bind_arguments(&parameters, given, count, keywords, values) ||
        !read_axis(values[AXIS], &options.axis) || !read_columns(values[COLUMNS], &self) ||
        !read_directions(values[DESCENDING], &self) ||
        !array_beside(self.arrays, values[OFFSETS], "offsets", &offsets, &options.offsets) ||
        !array_beside(self.arrays, values[COUNT], "count", &item_count, &options.count) ||
        !make_indices(values, self.arrays, &indices) ||
        !call_begin(self.arrays, &indices, &running) ||
        !call_end(&running, lf_argsort_columns(running.context, self.tensors, self.count,
                                               self.descending, &indices.tensor, &options)))
        return nullptr;
    return array_result(&indices);
}
