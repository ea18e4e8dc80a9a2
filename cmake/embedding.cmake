# Gives the target `fragsight::PART::embeddedFile`, over the files that follow, which are named from `root`.
function(embed_files target part root)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  list(JOIN ARGN "," names)
  list(TRANSFORM ARGN PREPEND ${root}/)
  add_custom_command(OUTPUT ${output}
                     COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DFILES=${names} -DOUTPUT=${output} -DPART=${part} -P ${script}
                     DEPENDS ${ARGN} ${script} COMMENT "Embedding the ${part}'s files" VERBATIM)
  # As the target's own source, it would make all of the target's files wait for the layers below to be linked.
  add_library(${target}_files OBJECT ${output})
  target_compile_options(${target}_files PRIVATE -Wno-overlength-strings)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_files>)
endfunction()
