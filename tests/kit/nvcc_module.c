/* A module around nvcc's PTX, as cmake/Modules.cmake would write it around clang's. */
#include "backend/module.h"

static const unsigned char image[] = {
#embed IMAGE
};

static const lf_signature signatures[] = {
#include SIGNATURES
    {},
};

static const lf_image images[] = {
    {NAME, "ptx80", image, sizeof image, .signatures = signatures},
    {},
};

lf_module MODULE = {NAME, .version = LF_VERSION, .images = images};
