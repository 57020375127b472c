target_sources(lanefold PRIVATE histogram.c range.c reference.c)
