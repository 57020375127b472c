/* One step of a linear recurrence, which takes x to scale * x + shift. */
#pragma once

typedef struct step {
    double scale, shift;
} step;
