/* The options of quantize, dequantize and their profilers. */
#pragma once

#include "arguments/options.h"
#include "quantized/recipe.h"

typedef struct recipe_choice {
    recipe recipe;
    bool given;              /* any option that a quantised file has no need of */
    bool given_tensor_scale; /* as a number or as "none" */
    float tensor_scale;      /* 0 for none */
} recipe_choice;

/* Starts `self` with the defaults. */
void add_recipe_options(command_line *line, recipe_choice *self, bool quantizes);
void add_tensor_scale_option(command_line *line, recipe_choice *self);

/* Completes the recipe, or fails as wrong usage if no tensor could take it. */
void settle_recipe(recipe_choice *self, const command_line *line);

flag_reader read_wide_type; /* lf_type */
