#include "tflite/read_options.h"

#include <flatbuffers/reflection.h>
#include <schema_generated.h>

#include "base/error.h"
#include "tflite/flatbuffer.h"
#include "tflite/option_tables.h"

namespace litho::tflite {
namespace {

using flatbuffers::GetFieldI;
using flatbuffers::GetFieldV;
using flatbuffers::Table;

Options::Value read_vector(const Table& table, const reflection::Field& field) {
  switch (field.type()->element()) {
    case reflection::Bool:
      return to_vector<std::int64_t>(table.GetPointer<const flatbuffers::Vector<std::uint8_t>*>(field.offset()));
    case reflection::Int: return to_vector<std::int64_t>(GetFieldV<std::int32_t>(table, field));
    case reflection::UInt: return to_vector<std::int64_t>(GetFieldV<std::uint32_t>(table, field));
    case reflection::Long: return to_vector<std::int64_t>(GetFieldV<std::int64_t>(table, field));
    case reflection::Float: return to_vector<double>(GetFieldV<float>(table, field));
    case reflection::UByte: {
      const std::vector<char> bytes = to_vector<char>(GetFieldV<std::uint8_t>(table, field));
      return std::string(bytes.begin(), bytes.end());
    }
    default: LITHO_UNREACHABLE();
  }
}

Options::Value read_field(const Table& table, const reflection::Field& field) {
  switch (field.type()->base_type()) {
    case reflection::Bool:
    case reflection::Byte: return std::int64_t{GetFieldI<std::int8_t>(table, field)};
    case reflection::Int: return std::int64_t{GetFieldI<std::int32_t>(table, field)};
    case reflection::UInt: return std::int64_t{GetFieldI<std::uint32_t>(table, field)};
    case reflection::Long: return GetFieldI<std::int64_t>(table, field);
    case reflection::Float: return double{flatbuffers::GetFieldF<float>(table, field)};
    case reflection::String: return to_string(flatbuffers::GetFieldS(table, field));
    case reflection::Vector: return read_vector(table, field);
    default: LITHO_UNREACHABLE();
  }
}

void read_union(const char* name, std::int64_t tag, const void* table, Options& options) {
  const reflection::Schema& all = binary_schema();
  const reflection::EnumVal* member = all.enums()->LookupByKey(name)->values()->LookupByKey(tag);
  if (tag == 0 || member == nullptr || table == nullptr) {
    return;
  }
  for (const reflection::Field* field : *all.objects()->Get(member->union_type()->index())->fields()) {
    if (!field->deprecated()) {
      options.set(field->name()->str(), read_field(*static_cast<const Table*>(table), *field));
    }
  }
}

}  // namespace

Options read_options(const schema::Operator& op) {
  Options options;
  read_union("litho.tflite.schema.BuiltinOptions", static_cast<int>(op.options_type()), op.options(), options);
  read_union("litho.tflite.schema.BuiltinOptions2", static_cast<int>(op.more_options_type()), op.more_options(),
             options);
  return options;
}

}  // namespace litho::tflite
