set_source_files_properties(tracker/cuda/kernels.cu PROPERTIES COMPILE_OPTIONS -fmad=false)
# This lets the compiler clamp in vectors. No value changes.
set_source_files_properties(tracker/host_booster.cpp tracker/rectifier.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# One kernel needs the instructions that only Hopper has. Where its code is lacking, another kernel stands in.
if(90 IN_LIST CMAKE_CUDA_ARCHITECTURES OR 90-real IN_LIST CMAKE_CUDA_ARCHITECTURES)
  set_source_files_properties(words/cuda/hopper.cu PROPERTIES COMPILE_OPTIONS -gencode=arch=compute_90a,code=sm_90a)
endif()

add_layer(fragsight_passes .)
target_link_libraries(fragsight_passes PUBLIC fragsight_engine nlohmann_json::nlohmann_json cv::imgproc
                                       PRIVATE cv::calib3d cv::features2d stb::stb yaml::yaml ZLIB::ZLIB)
target_include_directories(fragsight_passes SYSTEM PRIVATE ${protozero_INCLUDE_DIR})
