target_sources(lanefold PRIVATE custom.c pass.c)
