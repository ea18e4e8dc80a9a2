add_library(fragsight_media STATIC media/drawing.cpp media/sources.cpp)
target_link_libraries(fragsight_media PUBLIC fragsight fragsight_private)
if(FRAGSIGHT_LEAN)
  target_sources(fragsight_media PRIVATE media/codecs_stb.cpp)
  target_link_libraries(fragsight_media PRIVATE stb::stb)
else()
  target_sources(fragsight_media PRIVATE media/codecs_opencv.cpp)
  target_link_libraries(fragsight_media PRIVATE cv::imgcodecs cv::videoio)
endif()

add_library(fragsight_training STATIC training/augment.cpp training/detector_trainer.cpp training/linear_svm.cpp
                                      training/samples.cpp)
target_link_libraries(fragsight_training PUBLIC fragsight fragsight_private PRIVATE liblinear::linear)

add_executable(fragsight_cli cli/detect.cpp cli/info.cpp cli/main.cpp cli/outputs.cpp cli/runner.cpp cli/train.cpp)
set_target_properties(fragsight_cli PROPERTIES OUTPUT_NAME fragsight)
target_compile_definitions(fragsight_cli PRIVATE FRAGSIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(fragsight_cli PRIVATE fragsight_media fragsight_training CLI11::CLI11)

if(FRAGSIGHT_TESTS)
  add_executable(fragsight-bench bench/main.cpp bench/people.cpp)
  target_link_libraries(fragsight-bench PRIVATE fragsight_media cv::objdetect CLI11::CLI11)
endif()
