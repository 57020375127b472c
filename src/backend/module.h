/* Compiled kernel files, the library's and users', which are loaded at first use. */
#pragma once

#include "backend/context.h"

#include <lanefold/module.h>

/* The library defines its own static, with the names alone. cmake/Modules.cmake writes a user's;
 * `version` keeps its place in every version. */
struct lf_module {
    const char *name;
    const char *const *kernel_names; /* LF_MODULE_KERNELS at most */
    const char *version;
    const lf_image *images;
    const struct lf_custom_code *custom; /* if the module is an operator */
    struct lf_loaded_module *loaded[LF_PROCESSOR_SLOTS];
};

enum { LF_MODULE_KERNELS = 8 };

/* A user's kernel on one processor. */
typedef struct lf_user_kernel {
    const lf_signature *signature;
    lf_kernel loaded;
} lf_user_kernel;

/* `number` is a place among the module's kernel names, or among its image's signatures. */
lf_status lf_module_load(const lf_processor *processor, lf_module *module, int number,
                         lf_kernel *kernel);

/* These two take users' modules. */
lf_status lf_module_check(const lf_module *module);
lf_status lf_module_find(const lf_context *context, lf_module *module, const char *name,
                         lf_user_kernel *kernel);
