# The releases' folders are never edited. Whatever they need to know of this tree, they are told here.

function(add_release_pytest version name python)
  add_test(NAME release/${version}/${name}
           COMMAND ${python} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${version}/test_${name}.py)
  set(environment FRAGSIGHT=$<TARGET_FILE:fragsight_cli> FRAGSIGHT_VIDEO=$<NOT:$<BOOL:${FRAGSIGHT_LEAN}>>
                  FRAGSIGHT_VIEWER=$<BOOL:${FRAGSIGHT_VIEWER}> PYTHONDONTWRITEBYTECODE=1 ${ARGN})
  set_tests_properties(release/${version}/${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

# BENCHMARK says that the release has test_benchmark.py, and MODULE names its tests of the Python module.
function(add_release version)
  cmake_parse_arguments(PARSE_ARGV 1 tests BENCHMARK "" MODULE)
  set(program fragsight-release-${version})
  file(GLOB sources CONFIGURE_DEPENDS ${version}/cpp/*.cpp)
  add_executable(${program} ${sources})
  # EGL and OpenGL are for the context that the program hands to Context::adopt.
  target_link_libraries(${program} PRIVATE fragsight::fragsight OpenGL::OpenGL OpenGL::EGL Threads::Threads)
  target_compile_options(${program} PRIVATE -O0)
  add_test(NAME release/${version}/cpp COMMAND ${program} ${CMAKE_CURRENT_BINARY_DIR}/${version}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${version})

  add_release_pytest(${version} commands ${FRAGSIGHT_PYTHON})
  add_release_pytest(${version} stored_files ${FRAGSIGHT_PYTHON})
  if(tests_BENCHMARK)
    add_release_pytest(${version} benchmark ${FRAGSIGHT_PYTHON} FRAGSIGHT_BENCH=$<TARGET_FILE:fragsight-bench>
                       PYTHONPATH=${PROJECT_SOURCE_DIR}/apps/bench)
  endif()
  if(FRAGSIGHT_PYTHON_MODULE)
    foreach(name IN LISTS tests_MODULE)
      add_release_pytest(${version} ${name} ${Python_EXECUTABLE} PYTHONPATH=${PROJECT_BINARY_DIR}/python)
    endforeach()
  endif()
endfunction()

add_release(0.1.0 BENCHMARK MODULE module pickles)
add_release(0.2.0 MODULE module)
# Its pictures are tiny, so its time goes on compiling shaders, which llvmpipe does sooner without optimising.
get_directory_property(tests TESTS)
list(FILTER tests INCLUDE REGEX "^release/0\\.2\\.0/")
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT GALLIVM_PERF=nopt LP_NATIVE_VECTOR_WIDTH=128)
