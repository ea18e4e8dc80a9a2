# Leaves an importable package in python/fragsight of the build folder.
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
# Earlier ones misread NumPy 2's arrays.
find_package(pybind11 2.12 CONFIG REQUIRED HINTS ${pybind11_hint})

set(package ${PROJECT_BINARY_DIR}/python/fragsight)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(fragsight_python MODULE WITH_SOABI ${sources})
compile_in_units(fragsight_python)
set_target_properties(fragsight_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(fragsight_python PRIVATE FRAGSIGHT_VERSION="${PROJECT_VERSION}")
target_compile_options(fragsight_python PRIVATE -O2)
target_link_libraries(fragsight_python PRIVATE fragsight_lean_codecs pybind11::headers)
target_link_options(fragsight_python PRIVATE LINKER:--as-needed
                                             LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS fragsight_python LIBRARY DESTINATION fragsight COMPONENT python EXCLUDE_FROM_ALL)

add_custom_target(fragsight_python_classes
                  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py $<TARGET_FILE:fragsight_python>
                  COMMENT "Writing apps/python/fragsight/_catalog.py")

function(add_to_package folder)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  file(MAKE_DIRECTORY ${package}/${folder})
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${folder}/${name} SYMBOLIC)
  endforeach()
  install(FILES ${files} DESTINATION fragsight/${folder} COMPONENT python EXCLUDE_FROM_ALL)
endfunction()
add_to_package("" fragsight/*.py fragsight/*.pyi fragsight/py.typed)
add_to_package(_face_trainer ${PROJECT_SOURCE_DIR}/toolkit/training/faces/*.py)
