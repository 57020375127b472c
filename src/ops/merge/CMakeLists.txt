target_sources(lanefold PRIVATE merge.c pending.c reference.c search.c)
