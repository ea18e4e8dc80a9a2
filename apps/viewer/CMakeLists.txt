find_file(FRAGSIGHT_FONT OpenSans-Regular.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/open-sans open-sans TTF
          DOC "The viewer's TrueType font" REQUIRED)

# The shaders and the font are gathered in one folder, and embedded from there.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} shaders/*.glsl)
foreach(shader IN LISTS embedded)
  configure_file(${shader} ${shader} COPYONLY)
endforeach()
configure_file(${FRAGSIGHT_FONT} font.ttf COPYONLY)

add_layer(fragsight_viewer FOLDERS .)
embed_files(fragsight_viewer viewer ${CMAKE_CURRENT_BINARY_DIR} ${embedded} font.ttf)
# Debian keeps ImGui's backends in a folder of their own, and leaves its font code to a compiled stb.
target_include_directories(fragsight_viewer SYSTEM PRIVATE ${imgui_HEADERS}/backends)
if(imgui_LIBRARY MATCHES "\\.a$")
  find_library(imgui_stb_LIBRARY stb)
  if(imgui_stb_LIBRARY)
    target_link_libraries(imgui::imgui INTERFACE ${imgui_stb_LIBRARY})
  endif()
endif()
# Its time is all spent in the libraries.
target_compile_options(fragsight_viewer PRIVATE -O0)
target_link_libraries(fragsight_viewer PUBLIC fragsight_batch
                                       PRIVATE imgui::imgui glfw GLEW::GLEW OpenGL::OpenGL Threads::Threads)
