find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
find_package(GLEW REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)

# Makes an imported target of a library that comes without a CMake package.
function(import_library target library header)
  find_path(${library}_INCLUDE_DIR ${header} PATH_SUFFIXES opencv4 opencv5 REQUIRED)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${${library}_LIBRARY}
                                             INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
endfunction()

# Module by module: Debian's OpenCVConfig.cmake is in libopencv-dev, which installs all of OpenCV, Qt and VTK.
function(import_opencv)
  foreach(module IN LISTS ARGN)
    import_library(cv::${module} opencv_${module} opencv2/${module}.hpp)
  endforeach()
endfunction()

import_opencv(core imgproc calib3d features2d)
import_library(liblinear::linear linear linear.h)
import_library(stb::stb stb stb/stb_image.h)
if(NOT FRAGSIGHT_LEAN)
  import_opencv(imgcodecs videoio)
endif()
if(FRAGSIGHT_TESTS)
  find_package(doctest REQUIRED)
  import_opencv(objdetect)
endif()
