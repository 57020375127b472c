/* Number formats, for host and device code: see docs/formats.md. Nothing here needs the library. */
#ifndef LANEFOLD_FORMATS_H
#define LANEFOLD_FORMATS_H

#include "formats/basic.h"
#include "formats/convert.h"
#include "formats/names.h"
#include "formats/random.h"

#endif
