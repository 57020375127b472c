/* The record of what is quantised in a safetensors file. docs/quantized-files.md is its definition,
 * and files of every version that was ever written must stay readable. */
#pragma once

#include "files/input.h"
#include "quantized/recipe.h"

typedef struct manifest_entry {
    const char *name;
    array wide; /* the original's type and shape */
    recipe recipe;
    stored_tensor *parts[PARTS];
} manifest_entry;

typedef struct manifest {
    json_t *record; /* owns the names */
    manifest_entry *entries;
    size_t count;
} manifest;

bool has_manifest(const input_file *file);

/* Fails if the file is quantised. */
void manifest_refuse(const input_file *file);

/* Leaves the file with the metadata that it had before it was quantised. */
void manifest_remove(input_file *file);

/* A part as the file stores it: in a type that every loader has. */
array stored_part(const array *items);

/* Adds a tensor to `record`, a JSON object. `names` are those of its parts. */
void manifest_add(json_t *record, const char *name, const array *wide, const recipe *how,
                  const char *const names[PARTS]);

/* A new object: `metadata`, which may be null, and the record. */
json_t *manifest_metadata(json_t *metadata, json_t *record);

/* Takes a listed file that has one. Fails unless its version is known and all of it is sound. */
manifest manifest_read(const input_file *file);
void manifest_free(manifest *self);
