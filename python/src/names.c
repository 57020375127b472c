#include "names.h"

#include <strings.h>

bool memo_recall(const memo *self, PyObject *object, intptr_t *meaning) {
    for (size_t i = 0; i < LENGTH(self->objects); i++)
        if (self->objects[i] == object) {
            *meaning = self->meanings[i];
            return true;
        }
    return false;
}

void memo_keep(memo *self, PyObject *object, intptr_t meaning) {
    size_t place = self->kept++ % LENGTH(self->objects);
    OWNED PyObject *previous = self->objects[place];
    self->objects[place] = Py_NewRef(object);
    self->meanings[place] = meaning;
}

typedef enum topic { OPERATOR, ROUNDING, FUNCTION, SCHEME, SCALE_RULE, LAYOUT, TYPE, TOPICS } topic;

typedef union meaning {
    intptr_t word;
    lf_operator op;
    lf_rounding rounding;
    lf_function function;
    const lf_scheme *scheme;
    lf_scale_rule scale_rule;
    lf_scale_layout layout;
    lf_type type;
} meaning;

static lf_status parse(topic about, const char *text, meaning *found) {
    switch (about) {
    case OPERATOR: return lf_operator_parse(text, &found->op);
    case ROUNDING: return lf_rounding_parse(text, &found->rounding);
    case FUNCTION: return lf_function_parse(text, &found->function);
    case SCHEME: return lf_scheme_parse(text, &found->scheme);
    case SCALE_RULE: return lf_scale_rule_parse(text, &found->scale_rule);
    case LAYOUT: return lf_scale_layout_parse(text, &found->layout);
    default: return lf_type_parse(text, &found->type);
    }
}

/* The name of a type that is given as a framework's dtype. */
static PyObject *spell(topic about, PyObject *value) {
    if (about != TYPE || PyUnicode_Check(value))
        return Py_NewRef(value);
    return glue_module() ? PyObject_CallMethod(glue_module(), "type_name", "(O)", value) : nullptr;
}

static bool read_name(topic about, PyObject *value, const char *name, meaning *found) {
    static memo memos[TOPICS];
    if (!value || memo_recall(&memos[about], value, &found->word))
        return true;
    OWNED PyObject *spelled = spell(about, value);
    const char *text;
    if (!spelled || !read_text(spelled, name, &text) || !succeeded(parse(about, text, found)))
        return false;
    memo_keep(&memos[about], value, found->word);
    return true;
}

bool read_operator(PyObject *value, lf_operator *op) {
    meaning found = {.op = *op};
    return read_name(OPERATOR, value, "op", &found) && (*op = found.op, true);
}

bool read_rounding(PyObject *value, lf_rounding *rounding) {
    meaning found = {.rounding = *rounding};
    return read_name(ROUNDING, value, "rounding", &found) && (*rounding = found.rounding, true);
}

bool read_function(PyObject *value, lf_function *function) {
    meaning found = {.function = *function};
    return read_name(FUNCTION, value, "function", &found) && (*function = found.function, true);
}

bool read_scheme(PyObject *value, const lf_scheme **scheme) {
    meaning found = {.scheme = *scheme};
    return read_name(SCHEME, value, "scheme", &found) && (*scheme = found.scheme, true);
}

bool read_scale_rule(PyObject *value, lf_scale_rule *rule) {
    meaning found = {.scale_rule = *rule};
    return read_name(SCALE_RULE, value, "scale_rule", &found) && (*rule = found.scale_rule, true);
}

bool read_scale_layout(PyObject *value, lf_scale_layout *layout) {
    meaning found = {.layout = *layout};
    return read_name(LAYOUT, value, "layout", &found) && (*layout = found.layout, true);
}

bool read_type(PyObject *value, const char *name, lf_type *type) {
    meaning found = {.type = *type};
    return value == Py_None || (read_name(TYPE, value, name, &found) && (*type = found.type, true));
}

bool read_either(PyObject *value, const char *name, const char *first, const char *second,
                 bool *is_second) {
    const char *text = nullptr;
    if (!value || !read_text(value, name, &text))
        return !value;
    *is_second = strcasecmp(text, second) == 0;
    return *is_second || strcasecmp(text, first) == 0 ||
           RAISE(PyExc_ValueError, "%s is %.80R, but must be '%s' or '%s'", name, value, first,
                 second);
}

bool read_nan_policy(PyObject *value, lf_nan_policy *policy) {
    bool ignores = false;
    if (!read_either(value, "nan", "propagate", "ignore", &ignores))
        return false;
    *policy = ignores ? LF_NAN_IGNORE : LF_NAN_PROPAGATE;
    return true;
}
