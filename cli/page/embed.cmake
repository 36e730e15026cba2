# Writes page_template.h: page.html as a string, with each @name.ext@ in it replaced by that file of this folder.
block()
  foreach(part IN ITEMS page.html page.css elements.js layout.js graph.js matrix.js panel.js page.js)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${part} ${part})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${part})
  endforeach()
  string(CONFIGURE "${page.html}" page @ONLY)
  file(CONFIGURE OUTPUT page_template.h @ONLY CONTENT [[
#pragma once
#include <string_view>
constexpr std::string_view kPageTemplate = R"page(@page@)page";
]])
endblock()
