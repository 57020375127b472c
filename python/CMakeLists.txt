# The Python package: importable from <build>/python, and installed into a wheel by `pip install`.

if(CMAKE_CROSSCOMPILING)
  return()
endif()
if(SKBUILD)
  set(required REQUIRED)
endif()
find_package(Python 3.11 ${required} COMPONENTS Interpreter Development.SABIModule)
if(NOT Python_FOUND)
  message(STATUS "Leaving out the Python package, which needs Python 3.11 or later and its headers")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/lanefold)
file(GLOB_RECURSE glue CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  lanefold/*.py lanefold/*.pyi lanefold/py.typed)
foreach(file IN LISTS glue)
  configure_file(${file} ${PROJECT_BINARY_DIR}/python/${file} COPYONLY)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
Python_add_library(lanefold_python MODULE USE_SABI 3.11 ${sources})
target_link_libraries(lanefold_python PRIVATE lanefold)
# A small call is mostly calls between these files.
target_compile_options(lanefold_python PRIVATE $<$<CONFIG:Release>:-flto> -fno-plt)
target_link_options(lanefold_python PRIVATE $<$<CONFIG:Release>:-flto>)
set_target_properties(lanefold_python PROPERTIES
  OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package}
  BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH $ORIGIN)

if(SKBUILD)
  install(TARGETS lanefold lanefold_check lanefold_cli lanefold_python
    DESTINATION lanefold COMPONENT python)
  if(TARGET lanefold_emulator)
    install(TARGETS lanefold_emulator lanefold_emulator_kernels
      DESTINATION lanefold COMPONENT python)
  endif()
endif()
