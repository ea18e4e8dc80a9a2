set(FRAGSIGHT_SAMPLE /usr/share/doc/opencv-doc/examples/data/vtest.avi CACHE FILEPATH "OpenCV's sample street video")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/(fake_camera|faulty_disk|plain_threads|shader_stats)\\.cpp$")
if(NOT with_cuda)
  list(FILTER test_sources EXCLUDE REGEX "/cuda_[^/]*$")
endif()
list(FILTER test_sources EXCLUDE REGEX "/tests/release/[0-9.]+/cpp/[^/]*$")
add_executable(fragsight-tests ${test_sources} ../examples/pipeline/glare.cpp)
compile_in_units(fragsight-tests passes "apps labels toolkit" "engine/public fuzz reference support")
target_link_libraries(fragsight-tests PRIVATE fragsight_program_codecs fragsight_batch doctest::doctest cv::${opencv_hog}
                                              GLEW::GLEW OpenGL::OpenGL OpenGL::EGL)
set_source_files_properties(support/support.cpp apps/video_test.cpp
                            PROPERTIES COMPILE_DEFINITIONS FRAGSIGHT_LEAN=$<BOOL:${FRAGSIGHT_LEAN}>)
set_source_files_properties(support/main.cpp ../examples/pipeline/glare.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(fragsight-tests PRIVATE -O1)
add_executable(shader-stats EXCLUDE_FROM_ALL platforms/shader_stats.cpp)
target_link_libraries(shader-stats PRIVATE fragsight_passes GLEW::GLEW OpenGL::OpenGL)
add_library(faulty_disk MODULE support/faulty_disk.cpp)
set_target_properties(faulty_disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(fragsight-tests fragsight_cli faulty_disk)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/test-data SYMBOLIC)

function(add_cases name)
  add_test(NAME ${name} COMMAND fragsight-tests ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT FRAGSIGHT_SAMPLE=${FRAGSIGHT_SAMPLE})
endfunction()
# One CTest test for each file, which fails if it has no case. Cases with a need are apart, so that a skip shows as one.
list(FILTER test_sources INCLUDE REGEX "_test\\.cpp$")
list(FILTER test_sources EXCLUDE REGEX "/(cuda_[^/]*|strict_driver_test.cpp)$")
foreach(source IN LISTS test_sources)
  file(RELATIVE_PATH file ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REPLACE "_test.cpp" "" name ${file})
  add_cases(${name} --source-file=*tests/${file} --test-suite-exclude=needs*)
endforeach()
foreach(need CUDA sample software)
  add_cases(needs/${need} --test-suite=needs*${need})
  set_tests_properties(needs/${need} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
# What other programs write and read. `./run test` makes the environment.
set(FRAGSIGHT_PYTHON ${PROJECT_SOURCE_DIR}/build/venv/bin/python CACHE FILEPATH "With tests/python/requirements.txt")
add_test(NAME apps/python COMMAND ${FRAGSIGHT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(apps/python PROPERTIES ENVIRONMENT "FRAGSIGHT=$<TARGET_FILE:fragsight_cli>;FRAGSIGHT_SAMPLE=${FRAGSIGHT_SAMPLE}")

if(NOT FRAGSIGHT_LEAN AND NOT CMAKE_PREFIX_PATH) # It configures the project anew, with the system's libraries.
  add_test(NAME platforms/configure COMMAND ${FRAGSIGHT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                            ${CMAKE_CURRENT_SOURCE_DIR}/platforms)
endif()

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
  # These run thousands of shaders on tiny tensors. llvmpipe compiles them sooner without optimising, and for four lanes.
  set_property(TEST module/network_graphs module/onnx_cases APPEND PROPERTY ENVIRONMENT GALLIVM_PERF=nopt
                                                                                        LP_NATIVE_VECTOR_WIDTH=128)
endif()

if(FRAGSIGHT_VIEWER AND NOT FRAGSIGHT_LEAN)
  add_library(fake_camera MODULE viewer/fake_camera.cpp)
  add_test(NAME apps/viewer COMMAND ${FRAGSIGHT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/viewer)
  set_tests_properties(apps/viewer PROPERTIES ENVIRONMENT
    "FRAGSIGHT=$<TARGET_FILE:fragsight_cli>;FRAGSIGHT_SAMPLE=${FRAGSIGHT_SAMPLE};FAKE_CAMERA=$<TARGET_FILE:fake_camera>")
endif()

if(NOT FRAGSIGHT_LEAN)
  file(GLOB video_tests CONFIGURE_DEPENDS video/test_*.py)
  foreach(file IN LISTS video_tests)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "video/\\1" name ${file})
    add_test(NAME ${name} COMMAND ${FRAGSIGHT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "FRAGSIGHT=$<TARGET_FILE:fragsight_cli>;FRAGSIGHT_FFMPEG=${ffmpeg_version}")
  endforeach()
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
  add_test(NAME apps/bench-video COMMAND ${bench} video --size 96x136 --clips 2 --frames 8 --command scenes --command draw
                                         --decoder auto)
  set_tests_properties(apps/bench-video PROPERTIES PASS_REGULAR_EXPRESSION "decoding alone.*GPU's part alone.*encoder alone")
  add_test(NAME apps/bench-live COMMAND ${bench} live --size 96x64 --streams 2 --length 0.5 --warm-up 0 --network
                                        ${CMAKE_CURRENT_SOURCE_DIR}/data/networks/toys/yolox.onnx --names a,b,c)
  set_tests_properties(apps/bench-live PROPERTIES PASS_REGULAR_EXPRESSION "2 streams.*dropped. delay")
  add_test(NAME apps/bench-ids COMMAND ${bench} ids)
  set_tests_properties(apps/bench-ids PROPERTIES PASS_REGULAR_EXPRESSION "50 objects.*1000 objects")
  add_test(NAME apps/bench-network COMMAND ${bench} --python ${FRAGSIGHT_PYTHON} network
                                           ${CMAKE_CURRENT_SOURCE_DIR}/data/networks/mask.onnx --batch 2 --layers)
  set_tests_properties(apps/bench-network PROPERTIES PASS_REGULAR_EXPRESSION "one image.*a batch of 2.*mask.*ONNX Runtime")
  add_test(NAME apps/bench-scenes COMMAND ${bench} scenes --vectors 2000 --words 50 --python false)
  set_tests_properties(apps/bench-scenes PROPERTIES PASS_REGULAR_EXPRESSION "features.*words.*k-means.*from the host.*Skipped")
endif()

add_subdirectory(release)
