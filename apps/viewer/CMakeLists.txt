find_file(FRAGSIGHT_FONT OpenSans-Regular.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/open-sans open-sans TTF
          DOC "The viewer's TrueType font" REQUIRED)

# The shaders and the font are gathered in one folder, and embedded from there.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} shaders/*.glsl)
foreach(shader IN LISTS embedded)
  configure_file(${shader} ${shader} COPYONLY)
endforeach()
configure_file(${FRAGSIGHT_FONT} font.ttf COPYONLY)
list(APPEND embedded font.ttf)
list(JOIN embedded "," embedded_list)
list(TRANSFORM embedded PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_BINARY_DIR} -DFILES=${embedded_list} -DOUTPUT=embedded.cpp
          -DPART=viewer -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding the viewer's shaders and font"
  VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

file(GLOB viewer_sources CONFIGURE_DEPENDS *.cpp)
add_library(fragsight_viewer STATIC ${viewer_sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(fragsight_viewer SYSTEM PRIVATE ${imgui_INCLUDE_DIR}/imgui)
# Its time is all spent in the libraries.
target_compile_options(fragsight_viewer PRIVATE -O0)
target_link_libraries(fragsight_viewer PUBLIC fragsight_apps
                                       PRIVATE imgui::imgui glfw stb::stb GLEW::GLEW OpenGL::OpenGL Threads::Threads)
