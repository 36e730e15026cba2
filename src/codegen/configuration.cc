#include "codegen/configuration.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/suggest.h"
#include "targets/document.h"

namespace litho::codegen {
namespace {

using targets::Entry;

constexpr std::int64_t kConfigurationFormat = 1;

const Entry& required_key(const Entry& table, std::string_view key) {
  const Entry* entry = table.find(key);
  if (entry == nullptr) {
    table.reject(fmt::format("lacks {}", quote(key)));
  }
  return *entry;
}

/// A number of bytes, or a string such as "64K". As in a linker script, a K is 1024.
std::size_t read_size(const Entry& entry) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 32;
  static const std::map<std::string, std::int64_t> kUnits = {
      {"", 1},         {"B", 1},         {"K", 1 << 10}, {"KB", 1 << 10}, {"KIB", 1 << 10}, {"M", 1 << 20},
      {"MB", 1 << 20}, {"MIB", 1 << 20}, {"G", 1 << 30}, {"GB", 1 << 30}, {"GIB", 1 << 30}};
  const std::string text = entry.is_integer() ? std::to_string(entry.integer()) : replace_all(entry.text(), " ", "");
  std::int64_t count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const auto unit = kUnits.find(upper_case(rest));
  if (error != std::errc() || unit == kUnits.end() || count < 0 || count > kLargest / unit->second) {
    entry.reject(fmt::format(R"(must be a whole number of bytes up to 4G, as in 65536 or "64K", not {})", quote(text)));
  }
  return count * unit->second;
}

std::string read_identifier(const Entry& entry) {
  if (!is_identifier(entry.text())) {
    entry.reject(fmt::format("must be a C identifier, not {}", quote(entry.text())));
  }
  return entry.text();
}

MemoryMap::Bank read_bank(const Entry& table, std::span<const MemoryMap::Bank> earlier) {
  table.expect_keys({"name", "kind", "size", "section"});
  const Entry& name = required_key(table, "name");
  const Entry& kind = required_key(table, "kind");
  if (kind.text() != "ram" && kind.text() != "flash") {
    kind.reject(fmt::format(R"(must be "ram" or "flash", not {})", quote(kind.text())));
  }
  MemoryMap::Bank bank = {read_identifier(name), table.text_or("section"), kind.text() == "ram"};
  if (const Entry* size = table.find("size")) {
    bank.capacity = read_size(*size);
  }
  if (!is_identifier('_' + replace_all(bank.section, ".", ""))) {
    table.find("section")->reject(
        fmt::format("must be letters, digits, dots and underscores, not {}", quote(bank.section)));
  }
  for (const MemoryMap::Bank& other : earlier) {
    if (upper_case(other.name) == upper_case(bank.name)) {
      name.reject(fmt::format("is {}, which an earlier bank has", quote(bank.name)));
    }
    if (!bank.section.empty() && other.section == bank.section) {
      table.find("section")->reject(fmt::format("is {}, which the bank {} has", quote(bank.section), other.name));
    }
  }
  return bank;
}

void read_banks(const Entry& root, Configuration& configuration) {
  std::vector<MemoryMap::Bank> banks;
  for (const Entry* table : root.elements_of("bank")) {
    banks.push_back(read_bank(*table, banks));
  }
  configuration.names_ram = std::ranges::any_of(banks, &MemoryMap::Bank::is_writable);
  for (const MemoryMap::Bank& usual : configuration.banks) {
    if (std::ranges::count(banks, usual.is_writable, &MemoryMap::Bank::is_writable) == 0) {
      require(std::ranges::count(banks, usual.name, &MemoryMap::Bank::name) == 0,
              "the bank named {0} is not of the kind \"{0}\", and no other is", usual.name);
      banks.push_back(usual);
    }
  }
  configuration.banks = std::move(banks);
}

std::size_t find_bank(const Entry& entry, const Configuration& configuration) {
  std::vector<std::string_view> names;
  for (const MemoryMap::Bank& bank : configuration.banks) {
    if (names.emplace_back(bank.name) == entry.text()) {
      return names.size() - 1;
    }
  }
  entry.reject(fmt::format("is {}, which is no bank: there are {}{}", quote(entry.text()), fmt::join(names, ", "),
                           did_you_mean(entry.text(), names)));
}

/// By index, or all that have a name.
std::vector<int> find_tensors(const Entry& entry, const SubgraphInfo& subgraph) {
  if (entry.is_integer()) {
    if (entry.integer() < 0 || entry.integer() >= std::ssize(subgraph.tensors)) {
      entry.reject(fmt::format("has {}, which is no tensor: there are {}", entry.integer(), subgraph.tensors.size()));
    }
    return {static_cast<int>(entry.integer())};
  }
  const std::string name = entry.text();
  std::vector<int> found;
  std::vector<std::string_view> names;
  for (const TensorInfo& tensor : subgraph.tensors) {
    if (names.emplace_back(tensor.name) == name) {
      found.push_back(static_cast<int>(names.size()) - 1);
    }
  }
  if (found.empty()) {
    entry.reject(fmt::format("has {}, which is no tensor{}", quote(name), did_you_mean(name, names)));
  }
  return found;
}

void read_place(const Entry& table, const tflite::Model& model, int subgraph, Configuration& configuration) {
  table.expect_keys({"tensors", "subgraph", "bank"});
  const std::size_t bank = find_bank(required_key(table, "bank"), configuration);
  if (const Entry* other = table.find("subgraph")) {
    if (other->integer() < 0 || other->integer() >= std::ssize(model.subgraphs)) {
      other->reject(fmt::format("is {}, and the model has {}", other->integer(), model.subgraphs.size()));
    }
    subgraph = static_cast<int>(other->integer());
  }
  required_key(table, "tensors");
  for (const Entry* entry : table.elements_of("tensors")) {
    for (const int tensor : find_tensors(*entry, model.subgraphs[subgraph])) {
      if (const std::size_t earlier = configuration.places.try_emplace({subgraph, tensor}, bank).first->second;
          earlier != bank) {
        entry->reject(fmt::format("has {}, which is in the bank {} already",
                                  tflite::describe_tensor(model.subgraphs[subgraph], tensor),
                                  configuration.banks[earlier].name));
      }
    }
  }
}

void read_custom(const Entry& table, CustomFunctions& functions) {
  table.expect_keys({"operator", "function", "scratch"});
  const Entry& op = required_key(table, "operator");
  const Entry* scratch = table.find("scratch");
  const CustomFunction function = {read_identifier(required_key(table, "function")),
                                   scratch != nullptr ? read_size(*scratch) : 0};
  if (!functions.emplace(op.text(), function).second) {
    op.reject(fmt::format("is {}, which has a function already", quote(op.text())));
  }
}

Configuration parse_configuration(std::string_view text, const tflite::Model& model, int subgraph) {
  const Entry root = Entry::parse(text);
  root.expect_format(kConfigurationFormat, "a configuration");
  root.expect_keys({"format", "weights", "keep_inputs", "bank", "place", "custom"});
  Configuration configuration;
  read_banks(root, configuration);
  if (const Entry* weights = root.find("weights")) {
    configuration.weights = find_bank(*weights, configuration);
  }
  if (const Entry* keep_inputs = root.find("keep_inputs")) {
    configuration.keep_inputs = keep_inputs->boolean();
  }
  for (const Entry* table : root.elements_of("place")) {
    read_place(*table, model, subgraph, configuration);
  }
  for (const Entry* table : root.elements_of("custom")) {
    read_custom(*table, configuration.functions);
  }
  return configuration;
}

}  // namespace

Configuration read_configuration(const std::filesystem::path& path, const tflite::Model& model, int subgraph) {
  try {
    const SharedBytes file = SharedBytes::map_file(path);
    return parse_configuration({reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size()}, model, subgraph);
  } catch (const Error&) {
    rethrow_within(quote(path.string()));
  }
}

}  // namespace litho::codegen
