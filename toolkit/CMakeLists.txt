# The toolkit leaves the functions of media/codecs.hpp to one of two sets of codecs, and each binary names its set.
# The library and the Python module always take the lean one, which keeps their dependencies few.
function(add_codecs target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} OBJECT ${sources})
  compile_by_folder(${target})
  target_link_libraries(${target} PUBLIC fragsight_toolkit PRIVATE ${ARGN})
endfunction()

add_layer(fragsight_toolkit drawing evaluation labels outputs training)
file(GLOB media CONFIGURE_DEPENDS media/*.cpp)
target_sources(fragsight_toolkit PRIVATE ${media})
compile_by_folder(fragsight_toolkit)
target_link_libraries(fragsight_toolkit PUBLIC fragsight_passes Threads::Threads
                                        PRIVATE exif::exif liblinear::linear pugixml::pugixml stb::stb yaml::yaml)
add_codecs(fragsight_lean_codecs media/lean stb::stb)
if(NOT FRAGSIGHT_APPS)
  return()
endif()

# Only the programs run batches and shader tests, and download models.
add_layer(fragsight_batch batch download following regression)
target_link_libraries(fragsight_batch PUBLIC fragsight_toolkit PRIVATE CURL::libcurl OpenSSL::Crypto pugixml::pugixml)
if(FRAGSIGHT_LEAN)
  add_library(fragsight_program_codecs ALIAS fragsight_lean_codecs)
else()
  add_codecs(fragsight_full_codecs media/full cv::imgcodecs cv::videoio av::avformat av::avcodec av::avutil av::swresample av::swscale
             heif::heif jpeg::jpeg tiff::tiff)
  add_library(fragsight_program_codecs ALIAS fragsight_full_codecs)
endif()
