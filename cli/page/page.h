#pragma once

#include <string>

namespace litho::cli {

struct CheckReport;

/// One HTML file that needs no other: the files of this folder, around the report as JSON.
std::string make_page(const CheckReport& report);

}  // namespace litho::cli
