file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(lanefold PRIVATE ${sources})
add_subdirectory(gpu)
