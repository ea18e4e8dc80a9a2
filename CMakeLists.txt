cmake_minimum_required(VERSION 3.25)
project(fragsight VERSION 0.1.0 LANGUAGES CXX)

option(FRAGSIGHT_LEAN "Read and write images with stb, and leave out OpenCV's codecs and video" OFF)
if(FRAGSIGHT_LEAN)
  set(viewer_by_default OFF)
else()
  set(viewer_by_default ON)
endif()
option(FRAGSIGHT_VIEWER "Build `fragsight view`, which needs GLFW and Dear ImGui" ${viewer_by_default})
set(FRAGSIGHT_CUDA AUTO CACHE STRING "Build the CUDA kernels: ON, OFF, or AUTO for wherever nvcc is found")
option(FRAGSIGHT_APPS "Build the program, and not the library alone" ${PROJECT_IS_TOP_LEVEL})
option(FRAGSIGHT_PYTHON_MODULE "Build the Python module, for Python_EXECUTABLE with pybind11" OFF)
option(FRAGSIGHT_INSTALL "Make the rules for `cmake --install` and CPack" ${PROJECT_IS_TOP_LEVEL})
option(FRAGSIGHT_TESTS "Build the tests and the benchmark" ${FRAGSIGHT_APPS})
option(FRAGSIGHT_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release)
  else()
    add_compile_options(-O3) # The type is the outer project's to choose, but fragsight should not be slow by default.
  endif()
endif()
# Without contraction, the pyramid's tables and trained models do not depend on the processor.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-ffp-contract=off>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${FRAGSIGHT_WERROR})

include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
include(cmake/folders.cmake)

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} shaders/*.glsl assets/models/*.safetensors)
list(JOIN embedded_files "," embedded_list)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embedded_list} -DOUTPUT=embedded.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_files} cmake/embed.cmake
  COMMENT "Embedding shaders and models"
  VERBATIM)
set_source_files_properties(${PROJECT_BINARY_DIR}/embedded.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

# What fragsight's own code needs beyond the public headers.
add_library(fragsight_private INTERFACE)
target_include_directories(fragsight_private INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(fragsight_private INTERFACE fmt::fmt nlohmann_json::nlohmann_json cv::imgproc cv::calib3d
                                                  cv::features2d)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS engine/*.cpp passes/*.cpp passes/*.cu)
if(with_cuda)
  target_link_libraries(fragsight_private INTERFACE CUDA::cudart_static)
  set_source_files_properties(passes/tracker/cuda/kernels.cu PROPERTIES COMPILE_OPTIONS -fmad=false)
else()
  list(FILTER library_sources EXCLUDE REGEX "/cuda/[^/]*$")
endif()
target_compile_definitions(fragsight_private INTERFACE FRAGSIGHT_CUDA=$<BOOL:${with_cuda}>)
# Lets the compiler clamp in vectors. No value changes.
set_source_files_properties(passes/tracker/host_booster.cpp passes/tracker/rectifier.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
add_library(fragsight STATIC ${library_sources} ${PROJECT_BINARY_DIR}/embedded.cpp)
compile_by_folder(fragsight)
set_target_properties(fragsight PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(fragsight PUBLIC cxx_std_20)
target_include_directories(fragsight PUBLIC include)
target_link_libraries(fragsight PUBLIC cv::core
                                PRIVATE fragsight_private GLEW::GLEW OpenGL::OpenGL OpenGL::EGL OpenGL::GLX stb::stb ZLIB::ZLIB)

include(cmake/shared_library.cmake)
if(FRAGSIGHT_APPS OR FRAGSIGHT_PYTHON_MODULE)
  add_subdirectory(apps)
endif()
if(FRAGSIGHT_INSTALL)
  include(cmake/install.cmake)
endif()
if(FRAGSIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
