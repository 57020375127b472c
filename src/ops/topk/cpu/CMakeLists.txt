target_sources(lanefold PRIVATE run.c)
