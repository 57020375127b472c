target_sources(lanefold PRIVATE board.c check.c functions.c operators.c pass.c)
