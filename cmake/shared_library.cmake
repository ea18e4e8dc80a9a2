# fragsight::fragsight, which other projects link. It is shared, so that they need none of its dependencies to build
# but OpenCV's core and GLM's headers, and no CUDA toolkit. It exports what the public headers mark FRAGSIGHT_EXPORT.
add_library(fragsight_shared SHARED $<TARGET_OBJECTS:fragsight_engine> $<TARGET_OBJECTS:fragsight_passes>
                                    $<TARGET_OBJECTS:fragsight_toolkit> $<TARGET_OBJECTS:fragsight_engine_files>)
add_library(fragsight::fragsight ALIAS fragsight_shared)
include(GenerateExportHeader)
set(export_header ${PROJECT_BINARY_DIR}/include/fragsight/export.hpp)
generate_export_header(fragsight_shared BASE_NAME fragsight EXPORT_FILE_NAME ${export_header})

# Classes and options structs may grow from one ABI to the next: programs then need compiling again, but no change.
set_target_properties(fragsight_shared PROPERTIES OUTPUT_NAME fragsight EXPORT_NAME fragsight LINKER_LANGUAGE CXX
                                                  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(fragsight_shared INTERFACE cxx_std_20)
target_include_directories(fragsight_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                      $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(fragsight_shared INTERFACE cv::core $<BUILD_INTERFACE:glm::glm> PRIVATE fragsight_lean_codecs)
target_link_options(fragsight_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed LINKER:--no-undefined)
