/* Somewhere to run a case: a device, and the options of its contexts. */
#pragma once

#include <lanefold/context.h>

typedef struct backend {
    char name[32]; /* "reference", "cpu/avx2/3" (with 3 threads), "emu64", "cuda:0" */
    lf_device device;
    lf_context_options options;
} backend;

enum { MOST_BACKENDS = 32 };

static const backend reference_backend = {
    "reference", {LF_DEVICE_CPU}, {sizeof(lf_context_options), .reference = 1}};
