# All that the program, the benchmark and the tests share.
file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER app_sources EXCLUDE REGEX "/(bench/[^/]*|cli/[^/]*|codecs_[a-z]*\\.cpp)$")
add_library(fragsight_apps STATIC ${app_sources})
target_link_libraries(fragsight_apps PUBLIC fragsight fragsight_private
                                     PRIVATE Threads::Threads liblinear::linear pugixml::pugixml stb::stb)
if(FRAGSIGHT_LEAN)
  target_sources(fragsight_apps PRIVATE media/codecs_stb.cpp)
  target_link_libraries(fragsight_apps PRIVATE exif::exif)
else()
  target_sources(fragsight_apps PRIVATE media/codecs_opencv.cpp media/codecs_video.cpp)
  target_link_libraries(fragsight_apps PRIVATE cv::imgcodecs cv::videoio)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(fragsight_cli ${cli_sources})
set_target_properties(fragsight_cli PROPERTIES OUTPUT_NAME fragsight)
target_compile_definitions(fragsight_cli PRIVATE FRAGSIGHT_VERSION="${PROJECT_VERSION}")
# These files only parse options and call the libraries, and optimising CLI11 would double their build time.
target_compile_options(fragsight_cli PRIVATE -O0)
target_link_libraries(fragsight_cli PRIVATE fragsight_apps CLI11::CLI11)

if(FRAGSIGHT_TESTS)
  file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
  add_executable(fragsight-bench ${bench_sources})
  target_link_libraries(fragsight-bench PRIVATE fragsight_apps cv::objdetect CLI11::CLI11)
  set_source_files_properties(bench/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
  # Optional, since Debian's package brings in all of OpenCV.
  find_library(opencv_tracking_LIBRARY opencv_tracking)
  if(opencv_tracking_LIBRARY)
    import_opencv(tracking video)
    target_link_libraries(fragsight-bench PRIVATE cv::tracking cv::video)
  endif()
  set_source_files_properties(bench/tracker_peers.cpp
                              PROPERTIES COMPILE_DEFINITIONS FRAGSIGHT_CSRT=$<BOOL:${opencv_tracking_LIBRARY}>)
  foreach(script faces_torch.py limbs_torch.py torch_peer.py words_torch.py)
    configure_file(bench/${script} ${PROJECT_BINARY_DIR}/${script} COPYONLY)
  endforeach()
endif()
