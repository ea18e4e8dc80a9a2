# The toolkit leaves the functions of media/codecs.hpp to one of two sets of codecs, and each binary names its set.
# The library and the Python module always take the lean one, which keeps their dependencies few.
function(add_codecs target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} OBJECT ${sources})
  compile_in_units(${target})
  target_link_libraries(${target} PUBLIC fragsight_toolkit PRIVATE ${ARGN})
endfunction()

file(GLOB media CONFIGURE_DEPENDS media/*.cpp)
add_layer(fragsight_toolkit FOLDERS drawing evaluation labels outputs training SOURCES ${media})
target_link_libraries(fragsight_toolkit PUBLIC fragsight_passes Threads::Threads
                                        PRIVATE exif::exif liblinear::linear pugixml::pugixml yaml::yaml)
add_codecs(fragsight_lean_codecs media/lean)
if(NOT FRAGSIGHT_APPS)
  return()
endif()

# Only the programs run batches, shader tests and the self-test, and download models.
add_layer(fragsight_batch FOLDERS batch download following regression selftest)
# It hands the work to the layers below, and optimising it fully would take half as long again.
target_compile_options(fragsight_batch PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(fragsight_batch PUBLIC fragsight_toolkit PRIVATE CURL::libcurl OpenSSL::Crypto pugixml::pugixml)
embed_files(fragsight_batch selftest ${PROJECT_SOURCE_DIR} assets/selftest/cases.json assets/selftest/astronaut.png
            assets/pipelines/canny.glsl assets/pipelines/grey.glsl tests/data/networks/mask.onnx
            tests/data/networks/toys/movenet.onnx tests/data/networks/toys/yolox.onnx tests/data/networks/toys/yunet.onnx)
if(FRAGSIGHT_LEAN)
  add_library(fragsight_program_codecs ALIAS fragsight_lean_codecs)
else()
  add_codecs(fragsight_full_codecs media/full cv::imgcodecs cv::videoio av::avformat av::avcodec av::avutil av::swresample av::swscale
             heif::heif jpeg::jpeg tiff::tiff)
  add_library(fragsight_program_codecs ALIAS fragsight_full_codecs)
endif()
