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

}  // namespace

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
