# Compiles a target as a few large units, which takes a fraction of the time, for clang-tidy too: nearly all of a small
# file's time goes on its headers and their templates. So names in unnamed namespaces must differ within a unit. A file
# with options of its own is still compiled alone.
option(FRAGSIGHT_BY_FOLDER "Compile whole folders as one unit" ON)

# Each further argument names the folders of one unit, with spaces between them. What is left makes one more.
function(compile_in_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FRAGSIGHT_BY_FOLDER} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    file(RELATIVE_PATH file ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    set(unit ${target})
    foreach(folders IN LISTS ARGN)
      string(REPLACE " " "|" pattern ${folders})
      if(file MATCHES "^(${pattern})/")
        string(MAKE_C_IDENTIFIER ${folders} unit)
      endif()
    endforeach()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()

# A static library of all sources under FOLDERS, compiled in UNITS. Those in a folder named `cuda` need CUDA.
function(add_layer target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "FOLDERS;SOURCES;UNITS")
  set(sources ${given_SOURCES})
  foreach(folder IN LISTS given_FOLDERS)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.cu)
    list(APPEND sources ${found})
  endforeach()
  if(NOT with_cuda)
    list(FILTER sources EXCLUDE REGEX "(^|/)cuda/")
  endif()
  add_library(${target} STATIC ${sources})
  compile_in_units(${target} ${given_UNITS})
endfunction()
