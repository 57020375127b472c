target_sources(lanefold PRIVATE decode.c difference.c find.c pending.c reference.c)
