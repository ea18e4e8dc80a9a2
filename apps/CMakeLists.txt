add_library(fragsight_media STATIC media/confusion.cpp media/drawing.cpp media/sources.cpp)
target_link_libraries(fragsight_media PUBLIC fragsight fragsight_private)
if(FRAGSIGHT_LEAN)
  target_sources(fragsight_media PRIVATE media/codecs_stb.cpp)
  target_link_libraries(fragsight_media PRIVATE stb::stb)
else()
  target_sources(fragsight_media PRIVATE media/codecs_opencv.cpp)
  target_link_libraries(fragsight_media PRIVATE cv::imgcodecs cv::videoio)
endif()

add_library(fragsight_training STATIC training/augment.cpp training/detector_trainer.cpp training/linear_svm.cpp
                                      training/samples.cpp training/scene_trainer.cpp)
target_link_libraries(fragsight_training PUBLIC fragsight fragsight_private PRIVATE liblinear::linear)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(fragsight_cli ${cli_sources})
set_target_properties(fragsight_cli PROPERTIES OUTPUT_NAME fragsight)
target_compile_definitions(fragsight_cli PRIVATE FRAGSIGHT_VERSION="${PROJECT_VERSION}")
# These files only parse options and call the libraries, and optimising CLI11 would double their build time.
target_compile_options(fragsight_cli PRIVATE -O0)
target_link_libraries(fragsight_cli PRIVATE fragsight_media fragsight_training CLI11::CLI11)

if(FRAGSIGHT_TESTS)
  file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
  add_executable(fragsight-bench ${bench_sources})
  target_link_libraries(fragsight-bench PRIVATE fragsight_media cv::objdetect CLI11::CLI11)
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
