#include "parameters.h"

#include <string.h>

const char *const parameter_names[PARAMETERS] = {
#define PARAMETER(id, name) [id] = (name),
#include "parameters.def"
#undef PARAMETER
};

static bool add_parameter(parameter_list *self, const char *text) {
    size_t length = strcspn(text, "=,)");
    for (parameter id = 0; id < PARAMETERS && self->count + 1 < MOST_PARAMETERS; id++)
        if (strncmp(parameter_names[id], text, length) == 0 && !parameter_names[id][length]) {
            self->required += text[length] != '=';
            self->names.names[self->count] = parameter_names[id];
            self->ids[self->count++] = id;
            return true;
        }
    return RAISE(PyExc_SystemError, "%s() cannot bind %.20s", self->function, text);
}

/* Reads "name($module, a, b=1, *, c=None)". No default holds a comma. */
static bool read_signature(parameter_list *self) {
    *self = (parameter_list){self->doc};
    memcpy(self->function, self->doc, strcspn(self->doc, "("));
    const char *end = strchr(self->doc, ')');
    for (const char *comma = strchr(self->doc, ','); comma && comma < end;
         comma = strchr(comma + 1, ','))
        if (comma[2] == '*')
            self->names.positional = self->count;
        else if (!add_parameter(self, comma + 2))
            return false;
    self->names.function = self->function;
    return true;
}

bool bind_parameters(parameter_list *self, PyObject *const *given, Py_ssize_t count,
                     PyObject *keywords, PyObject *values[PARAMETERS]) {
    PyObject *bound[MOST_PARAMETERS] = {};
    if ((!self->names.function && !read_signature(self)) ||
        !bind_arguments(&self->names, given, count, keywords, bound))
        return false;
    for (int i = 0; i < self->count; i++) {
        if (!bound[i] && i < self->required)
            return RAISE(PyExc_TypeError, "%s() needs %s", self->function, self->names.names[i]);
        values[self->ids[i]] = bound[i];
    }
    return true;
}
