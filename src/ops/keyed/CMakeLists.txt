target_sources(lanefold PRIVATE keyed.c cpu.c gpu/run.c)
