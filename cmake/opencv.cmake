# Finds OpenCV module by module, since Debian's OpenCVConfig.cmake is in libopencv-dev, which installs all of OpenCV, Qt
# and VTK. The core chooses the installation, and no module comes from another: two versions in one process crash.
if(TARGET opencv_core) # An outer project's, from find_package(OpenCV).
  set(opencv_version ${OpenCV_VERSION})
else()
  # OpenCV_DIR is how most people name an installation. It is a folder such as PREFIX/lib/cmake/opencv4.
  string(REGEX REPLACE "/(lib|lib64|share)(/[^/]+)?/cmake/opencv[45]/?$" "" opencv_prefix "${OpenCV_DIR}")
  if(opencv_prefix)
    find_path(opencv_core_INCLUDE_DIR opencv2/core/version.hpp HINTS ${opencv_prefix}/include NO_DEFAULT_PATH
              PATH_SUFFIXES opencv5 opencv4)
    if(NOT opencv_core_INCLUDE_DIR)
      message(WARNING "OpenCV_DIR is passed over, since ${OpenCV_DIR} is not in an installed OpenCV.")
    endif()
  endif()
  find_path(opencv_core_INCLUDE_DIR opencv2/core/version.hpp PATH_SUFFIXES opencv5 opencv4)
  read_version(opencv_version ${opencv_core_INCLUDE_DIR}/opencv2/core/version.hpp
               "#define CV_VERSION_(MAJOR|MINOR|REVISION)")
  string(REGEX REPLACE "/include(/opencv[45])?/?$" "" opencv_prefix ${opencv_core_INCLUDE_DIR})
  find_library(opencv_core_LIBRARY opencv_core HINTS ${opencv_prefix} NO_DEFAULT_PATH
               PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib)
  find_library(opencv_core_LIBRARY opencv_core)
  cmake_path(GET opencv_core_LIBRARY PARENT_PATH opencv_library_folder)
endif()
require_version(OpenCV "${opencv_version}")

# Makes the target cv::MODULE if the core's installation has that module.
function(find_opencv_module module)
  if(TARGET cv::${module})
    return()
  elseif(TARGET opencv_core)
    if(TARGET opencv_${module})
      add_library(cv::${module} INTERFACE IMPORTED GLOBAL)
      target_link_libraries(cv::${module} INTERFACE opencv_${module})
    endif()
    return()
  endif()
  find_library(opencv_${module}_LIBRARY opencv_${module} HINTS ${opencv_library_folder} NO_DEFAULT_PATH)
  set(library ${opencv_${module}_LIBRARY})
  if(NOT library OR NOT EXISTS ${opencv_core_INCLUDE_DIR}/opencv2/${module}.hpp)
    return()
  endif()
  file(REAL_PATH ${library} file)
  if(file MATCHES "\\.so\\.([0-9]+\\.[0-9]+\\.[0-9]+)" AND NOT CMAKE_MATCH_1 VERSION_EQUAL opencv_version)
    note_unfit("${file} does not belong to the OpenCV ${opencv_version} in ${opencv_core_INCLUDE_DIR}. Name one \
installation in CMAKE_PREFIX_PATH, and build in a new folder.")
  endif()
  add_library(cv::${module} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(cv::${module} PROPERTIES IMPORTED_LOCATION ${library}
                                                 INTERFACE_INCLUDE_DIRECTORIES ${opencv_core_INCLUDE_DIR})
endfunction()

function(import_opencv)
  foreach(module IN LISTS ARGN)
    find_opencv_module(${module})
    if(TARGET cv::${module})
      continue()
    elseif(NOT opencv_version OR opencv_prefix STREQUAL "/usr")
      note_missing(OpenCV)
    else()
      note_unfit("fragsight needs OpenCV's module ${module}, which the OpenCV ${opencv_version} that was found lacks.")
    endif()
  endforeach()
endfunction()

# OpenCV 5 renamed these, and moved its HOG, which only the tests and the benchmark compare with, to opencv_contrib.
if(opencv_version VERSION_GREATER_EQUAL 5)
  set(opencv_geometry geometry)
  set(opencv_features features)
  set(opencv_hog xobjdetect)
else()
  set(opencv_geometry calib3d)
  set(opencv_features features2d)
  set(opencv_hog objdetect)
endif()
