/* lanefold.Quantized, and the settings that it shares with the arguments of quantize. */
#pragma once

#include "array.h"

/* Its fields, in their order. */
enum { Q_VALUES, Q_SCALES, Q_SCHEME, Q_SHAPE, Q_AXIS, Q_BLOCK, Q_LAYOUT, Q_TENSOR_SCALE, Q_FIELDS };

/* Owns its references. Declare one as RECORD(name). */
typedef struct record {
    PyObject *fields[Q_FIELDS];
} record;

#define RECORD(name) [[gnu::cleanup(record_release)]] record name = {}

void record_release(record *self);

bool record_from(PyObject *object, const char *name, record *self);

/* Not to be copied: `options` points into it. */
typedef struct settings {
    const lf_scheme *scheme;
    int32_t axis;
    lf_quantize_options options;
} settings;

bool read_settings(PyObject *scheme, PyObject *axis, PyObject *block, PyObject *scale_layout,
                   settings *self);
bool record_settings(const record *self, settings *found);

/* A new lanefold.Quantized. `tensor_scale` may hold nothing. */
PyObject *quantized_new(const settings *how, const array *values, const array *scales,
                        const array *tensor_scale);

/* Reads scales that the user has, in `wanted`'s type. A number stands for all of its shape. */
bool read_scales(const array *input, PyObject *object, const char *name, const layout *wanted,
                 array *self);

/* The row-major layout of the scales of `items`. */
bool plan_scales(const settings *how, const array *items, layout *wanted);

static const layout ONE_SCALE = {LF_F32, .type_chosen = true, .never_scalar = true};

/* Checks that a shape, unless it is None, is that of `items`. */
bool check_shape(PyObject *shape, const char *name, const array *items, const char *items_name);

/* Sees the values of `q` as items of `type`, in its shape if it has one. */
bool read_values(const record *q, lf_type type, array *self);
