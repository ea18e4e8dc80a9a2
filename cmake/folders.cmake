# Compiles each folder of a target as one unit, which halves the time of a build and of clang-tidy: nearly all of a small
# file's time goes on its headers. So names in unnamed namespaces must differ within a folder. A file with options of its
# own is still compiled alone.
option(FRAGSIGHT_BY_FOLDER "Compile each folder as one unit" ON)

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FRAGSIGHT_BY_FOLDER} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    file(RELATIVE_PATH file ${PROJECT_SOURCE_DIR} ${source})
    cmake_path(GET file PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# A static library of all sources under the folders that follow. Those in a folder named `cuda` need CUDA.
function(add_layer target)
  set(sources "")
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.cu)
    list(APPEND sources ${found})
  endforeach()
  if(NOT with_cuda)
    list(FILTER sources EXCLUDE REGEX "(^|/)cuda/")
  endif()
  add_library(${target} STATIC ${sources})
  compile_by_folder(${target})
endfunction()
