/* The compressed GPU code that the build embeds. */
#pragma once

#include <lanefold/status.h>

#include <stddef.h>
#include <stdint.h>

/* What a kernel's LF_KERNEL says. */
typedef struct lf_signature {
    const char *name;
    uint32_t threads[3];
    uint32_t argument_bytes;
} lf_signature;

/* One module's code for one target. A list of images ends with one that is all zero. */
typedef struct lf_image {
    const char *module;
    const char *target;
    const unsigned char *data;
    size_t bytes;
    const char *base_module, *base_target; /* the library's image that it was compressed against */
    const lf_signature *signatures;        /* of a user's kernels; the last is all zero */
} lf_image;

/* The library's own, written by cmake/Kernels.cmake. */
extern const lf_image lf_images[];
extern const char lf_image_targets[];
extern const int lf_image_assembler; /* the major version of the ptxas that made the native code */

/* Null if the list has none. A null `module` matches any. */
const lf_image *lf_image_find(const lf_image *images, const char *module, const char *target);

bool lf_images_have_target(const char *target);

/* The image's code, followed by a zero byte that is not counted. The caller frees it. */
lf_status lf_image_unpack(const lf_image *image, void **code, size_t *bytes);
