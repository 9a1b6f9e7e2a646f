# add_folders(TARGET FOLDER... [EXCEPT REGEX])
#
# Adds every source below the folders. Each folder compiles as one translation unit, since parsing the
# standard headers is most of a small file's cost. A file that includes a heavy library stands alone,
# so that editing its neighbours stays cheap.
function(add_folders target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" EXCEPT "")
  list(TRANSFORM given_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  if(given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${given_EXCEPT}")
  endif()
  foreach(source ${sources})
    file(STRINGS ${source} heavy LIMIT_COUNT 1
      REGEX "^#include <(CLI/|nlohmann/|toml\\+\\+/|fmt/format-inl)|^#define CATCH_CONFIG_")
    if(NOT heavy)
      get_filename_component(folder ${source} DIRECTORY)
      string(MAKE_C_IDENTIFIER "${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
