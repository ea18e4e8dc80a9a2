# fragsight::fragsight, which other projects link. It is shared, so that they need none of its dependencies to build
# but OpenCV's core, and no CUDA toolkit. It exports what the public headers declare.
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/fragsight/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(exported "")
foreach(header IN LISTS public_headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\n(class|struct) [A-Za-z]+ [:{]" types "${text}")
  list(TRANSFORM types REPLACE "\n[a-z]+ ([A-Za-z]+) ." "fragsight::\\1::*")
  string(REGEX MATCHALL "\n[A-Za-z][A-Za-z:<>]* [a-z][A-Za-z]*\\(" functions "${text}")
  list(TRANSFORM functions REPLACE "[^ ]* ([A-Za-z]+)." "fragsight::\\1*")
  list(APPEND exported ${types} ${functions})
endforeach()
file(CONFIGURE OUTPUT exports.map @ONLY
     CONTENT "{ global: extern \"C++\" { @exported@; typeinfo*fragsight::Error; }; local: *; };\n")

add_library(fragsight_shared SHARED $<TARGET_OBJECTS:fragsight>)
add_library(fragsight::fragsight ALIAS fragsight_shared)
# Options structs may grow in a minor version: programs then need compiling again, but no change.
set_target_properties(fragsight_shared PROPERTIES OUTPUT_NAME fragsight EXPORT_NAME fragsight LINKER_LANGUAGE CXX
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LINK_DEPENDS ${PROJECT_BINARY_DIR}/exports.map)
target_compile_features(fragsight_shared INTERFACE cxx_std_20)
target_sources(fragsight_shared INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${public_headers})
target_link_libraries(fragsight_shared INTERFACE cv::core PRIVATE fragsight)
target_link_options(fragsight_shared PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map LINKER:--as-needed)
