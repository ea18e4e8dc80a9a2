# Gives the target `fragsight::PART::embeddedFile`, over the files that follow, which are named from `root`.
function(embed_files target part root)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  list(JOIN ARGN "," names)
  list(TRANSFORM ARGN PREPEND ${root}/)
  add_custom_command(OUTPUT ${output}
                     COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DFILES=${names} -DOUTPUT=${output} -DPART=${part} -P ${script}
                     DEPENDS ${ARGN} ${script} COMMENT "Embedding the ${part}'s files" VERBATIM)
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${output})
endfunction()
