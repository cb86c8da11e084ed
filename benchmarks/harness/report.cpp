#include "harness/report.hpp"

#include <nlohmann/json.hpp>

namespace bench {
namespace {

using json = nlohmann::ordered_json;

json to_object(const record& fields) {
  json object = json::object();
  for (const field& each : fields) std::visit([&](const auto& value) { object[each.name] = value; }, each.value);
  return object;
}

field to_field(const std::string& name, const json& value) {
  if (value.is_boolean()) return {name, value.get<bool>()};
  if (value.is_number_integer()) return {name, value.get<std::int64_t>()};
  if (value.is_number()) return {name, value.get<double>()};
  return {name, value.get<std::string>()};
}

}  // namespace

std::string to_cbor(const std::vector<record>& records) {
  json list = json::array();
  for (const record& each : records) list.push_back(to_object(each));
  std::string bytes;
  json::to_cbor(list, bytes);
  return bytes;
}

std::vector<record> from_cbor(const std::string& bytes) {
  std::vector<record> records;
  for (const json& object : json::from_cbor(bytes)) {
    record& fields = records.emplace_back();
    for (const auto& [name, value] : object.items()) fields.push_back(to_field(name, value));
  }
  return records;
}

std::string to_json(const report& results) {
  json document{{"format", "gpukit-bench"},
                {"format_version", report::format_version},
                {"command", results.command},
                {"platform", to_object(results.platform)},
                {"summary", to_object(results.summary)},
                {"results", json::array()}};
  for (const record& result : results.results) document["results"].push_back(to_object(result));
  return document.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace bench
