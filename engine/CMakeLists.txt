add_layer(fragsight_engine FOLDERS .)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/shaders/*.glsl ${PROJECT_SOURCE_DIR}/assets/models/*.safetensors)
if(NOT FRAGSIGHT_NONCOMMERCIAL_MODELS)
  list(FILTER embedded EXCLUDE REGEX "^assets/models/faces")
endif()
embed_files(fragsight_engine engine ${PROJECT_SOURCE_DIR} ${embedded})

target_include_directories(fragsight_engine PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
                                                   ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(fragsight_engine PUBLIC FRAGSIGHT_CUDA=$<BOOL:${with_cuda}>)
target_link_libraries(fragsight_engine PUBLIC cv::core fmt::fmt glm::glm $<$<BOOL:${with_cuda}>:CUDA::cudart_static>
                                       PRIVATE GLEW::GLEW OpenGL::OpenGL OpenGL::EGL OpenGL::GLX)
