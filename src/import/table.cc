#include "import/table.h"

#include "import/missing.h"

namespace litho::importer {

std::span<const Row> operator_table() {
  static const std::vector<Row> kRows = [] {
    std::vector<Row> rows;
    for (const Family& family : {
             activation_operators(), arithmetic_operators(), control_operators(),   conversion_operators(),
             detection_operators(),  gather_operators(),     generate_operators(),  image_operators(),
             layout_operators(),     logic_operators(),      mediapipe_operators(), norm_operators(),
             product_operators(),    random_operators(),     rearrange_operators(), recurrent_operators(),
             reduction_operators(),  signal_operators(),     sort_operators(),      stablehlo_operators(),
             state_operators(),      table_operators(),
         }) {
      rows.insert(rows.end(), family.begin(), family.end());
    }
    std::ranges::sort(rows, {}, &Row::name);
    return rows;
  }();
  return kRows;
}

Parser find_parser(const OperatorInfo& op) {
  for (const Row& row : std::ranges::equal_range(operator_table(), std::string_view(op.name), {}, &Row::name)) {
    if (row.is_custom == op.is_custom) {
      return row.parse;
    }
  }
  refuse("{}", explain_missing(op).text());
}

}  // namespace litho::importer
