set(FRAGSIGHT_SAMPLE /usr/share/doc/opencv-doc/examples/data/vtest.avi CACHE FILEPATH "OpenCV's sample street video")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/(fake_camera|plain_threads)\\.cpp$")
add_executable(fragsight-tests ${test_sources})
compile_by_folder(fragsight-tests)
target_link_libraries(fragsight-tests PRIVATE fragsight_apps doctest::doctest cv::objdetect
                                              GLEW::GLEW OpenGL::OpenGL OpenGL::EGL)
set_source_files_properties(support/support.cpp apps/video_test.cpp
                            PROPERTIES COMPILE_DEFINITIONS FRAGSIGHT_LEAN=$<BOOL:${FRAGSIGHT_LEAN}>)
target_compile_options(fragsight-tests PRIVATE -O1)
add_dependencies(fragsight-tests fragsight_cli)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/test-data SYMBOLIC)

# One CTest test for each file.
list(FILTER test_sources INCLUDE REGEX "_test\\.cpp$")
foreach(source IN LISTS test_sources)
  file(RELATIVE_PATH file ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REPLACE "_test.cpp" "" name ${file})
  add_test(NAME ${name} COMMAND fragsight-tests --source-file=*tests/${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT FRAGSIGHT_SAMPLE=${FRAGSIGHT_SAMPLE}
                                          FAIL_REGULAR_EXPRESSION "test cases: +0 "
                                          SKIP_REGULAR_EXPRESSION "SKIPPED: a CUDA test")
endforeach()
# What other programs write and read. `./run test` makes the environment.
set(FRAGSIGHT_PYTHON ${PROJECT_SOURCE_DIR}/build/venv/bin/python CACHE FILEPATH "With tests/python/requirements.txt")
add_test(NAME apps/python COMMAND ${FRAGSIGHT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(apps/python PROPERTIES ENVIRONMENT "FRAGSIGHT=$<TARGET_FILE:fragsight_cli>;FRAGSIGHT_SAMPLE=${FRAGSIGHT_SAMPLE}")

if(FRAGSIGHT_PYTHON_MODULE AND NOT FRAGSIGHT_LEAN)
  set(FRAGSIGHT_OPENCV4 ${PROJECT_SOURCE_DIR}/build/venv/opencv4 CACHE PATH "With tests/python/requirements-opencv4.txt")
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 FRAGSIGHT=$<TARGET_FILE:fragsight_cli>
                  FRAGSIGHT_SAMPLE=${FRAGSIGHT_SAMPLE} FRAGSIGHT_OPENCV4=${FRAGSIGHT_OPENCV4})
  file(GLOB module_tests CONFIGURE_DEPENDS module/test_*.py)
  foreach(file IN LISTS module_tests)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "module/\\1" name ${file})
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${file})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  endforeach()
endif()

if(FRAGSIGHT_VIEWER AND NOT FRAGSIGHT_LEAN)
  add_library(fake_camera MODULE viewer/fake_camera.cpp)
  add_test(NAME apps/viewer COMMAND ${FRAGSIGHT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/viewer)
  set_tests_properties(apps/viewer PROPERTIES ENVIRONMENT
    "FRAGSIGHT=$<TARGET_FILE:fragsight_cli>;FRAGSIGHT_SAMPLE=${FRAGSIGHT_SAMPLE};FAKE_CAMERA=$<TARGET_FILE:fake_camera>")
endif()

if(NOT FRAGSIGHT_LEAN)
  set(bench fragsight-bench ${FRAGSIGHT_SAMPLE} --executor fragment --seconds 0)
  add_test(NAME apps/bench-people COMMAND ${bench} people --size 384x288 --model opencv)
  set_tests_properties(apps/bench-people PROPERTIES PASS_REGULAR_EXPRESSION "5117 windows.*histograms.*HOGDescriptor")
  if(FRAGSIGHT_PYTHON_MODULE)
    add_test(NAME apps/bench-python COMMAND ${bench} people --size 96x136 --model default-colour --no-peers --from-python
                                            --python ${Python_EXECUTABLE})
    set_tests_properties(apps/bench-python PROPERTIES PASS_REGULAR_EXPRESSION "from Python"
                                                      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
  endif()
  add_test(NAME apps/bench-limbs COMMAND ${bench} limbs --part table2 --shrink 8 --python false)
  set_tests_properties(apps/bench-limbs PROPERTIES PASS_REGULAR_EXPRESSION "44x25.*ranks.*filter2D.*dft.*Skipped")
  add_test(NAME apps/bench-faces COMMAND ${bench} faces --size 64x48 --model paper --python false)
  set_tests_properties(apps/bench-faces PROPERTIES PASS_REGULAR_EXPRESSION "paper, fragment.*layer2.*Skipped")
  add_test(NAME apps/bench-track COMMAND ${bench} track --size 320x240 --objects 2 --endurance 4)
  set_tests_properties(apps/bench-track PROPERTIES PASS_REGULAR_EXPRESSION "0.[0-4]. px off.*resident.*vote.*SIFT.*threads")
  add_test(NAME apps/bench-shader
           COMMAND ${bench} shader --size 64x48 --chain 3 --pipeline ${PROJECT_SOURCE_DIR}/assets/pipelines/gaussian.glsl)
  set_tests_properties(apps/bench-shader PROPERTIES PASS_REGULAR_EXPRESSION "each pass added.*warm start.*blurred")
  add_test(NAME apps/bench-batch COMMAND ${bench} batch ${PROJECT_SOURCE_DIR}/assets/pipelines/pictures --command people-paper)
  set_tests_properties(apps/bench-batch PROPERTIES PASS_REGULAR_EXPRESSION "people-paper, .*of decoding alone")
  add_test(NAME apps/bench-scenes COMMAND ${bench} scenes --vectors 2000 --words 50 --python false)
  set_tests_properties(apps/bench-scenes PROPERTIES PASS_REGULAR_EXPRESSION "features.*words.*k-means.*from the host.*Skipped")
endif()
