#include "suite/yaml_tree.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "harness/words.hpp"

namespace bench::suite {
namespace {

/// Turns a map's children from key, value, key, value into values that know their keys.
void pair_up(node& map) {
  std::vector<node> items = std::exchange(map.children, {});
  for (std::size_t index = 0; index + 1 < items.size(); index += 2) {
    const node& key = items[index];
    if (key.is != node::kind::text) throw mistake(key.line, "a key has to be a name");
    node& value = items[index + 1];
    value.key = normal_name(key.text);
    value.line = key.line;
    if (const node* earlier = map.find(value.key)) {
      throw mistake(key.line, fmt::format("{} is given twice, first on line {}", quote(key.text), earlier->line));
    }
    map.children.push_back(std::move(value));
  }
}

void merge(node& map) {
  const node* const found = map.find("<<");
  if (found == nullptr) return;
  const node merged = *found;
  if (merged.is != node::kind::map) throw mistake(merged.line, "'<<' takes one map");
  map.children.erase(map.children.begin() + (found - map.children.data()));
  for (const node& each : merged.children) {
    if (map.find(each.key) == nullptr) map.children.push_back(each);
  }
}

/// Builds from the parser's events, so that a limit stops it before the memory is spent. YAML::Load would pass over a
/// second document, and YAML::LoadAll never ends after a stray comma.
class tree_builder : public YAML::EventHandler {
 public:
  node root;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(node::kind::nothing, mark, anchor);
    close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    require_at(mark.line + 1, text.size() <= max_text_bytes, "a value is longer than the limit of {} bytes",
               max_text_bytes);
    open(node::kind::text, mark, anchor).text = text;
    close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw mistake(mark.line + 1, "an alias stands inside what it refers to");
    count(found->second, open_.size(), mark);
    open_.emplace_back(found->second, YAML::NullAnchor).first.line = mark.line + 1;
    close();
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(node::kind::list, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(node::kind::map, mark, anchor);
  }
  void OnMapEnd() override {
    pair_up(open_.back().first);
    merge(open_.back().first);
    close();
  }

 private:
  void count(const node& added, std::size_t depth, const YAML::Mark& mark) {  // NOLINT(misc-no-recursion)
    require_at(mark.line + 1, depth < max_depth, "this is nested deeper than the limit of {} levels", max_depth);
    require_at(mark.line + 1, ++nodes_ <= max_nodes,
               "with its aliases expanded, the file is over the limit of {} items", max_nodes);
    for (const node& child : added.children) count(child, depth + 1, mark);
  }

  node& open(node::kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    const node opened{kind, mark.line + 1};
    count(opened, open_.size(), mark);
    return open_.emplace_back(opened, anchor).first;
  }

  void close() {
    auto [closed, anchor] = std::move(open_.back());
    open_.pop_back();
    if (anchor != YAML::NullAnchor) anchored_[anchor] = closed;
    (open_.empty() ? root : open_.back().first.children.emplace_back()) = std::move(closed);
  }

  std::vector<std::pair<node, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, node> anchored_;
  std::size_t nodes_ = 0;
};

}  // namespace

const node* node::find(const std::string& wanted) const {
  const auto found =
      std::find_if(children.begin(), children.end(), [&](const node& each) { return each.key == wanted; });
  return found == children.end() ? nullptr : &*found;
}

std::string unseen_cause(const std::string& text, int line) {
  std::istringstream lines(text);
  std::string each;
  for (int number = 1; number <= line && std::getline(lines, each); ++number) {
    if (each.find("\u00a0") < each.find('#')) {
      return fmt::format(" (line {} has a no-break space, which YAML takes for a letter)", number);
    }
  }
  return "";
}

node parse_yaml(const std::string& text) {
  require_at(1, text.size() <= max_file_bytes, "the file is larger than the limit of {} KiB", max_file_bytes >> 10);
  // In UTF-16 these bytes may be halves of letters.
  const std::size_t first_return = text.find('\r');
  if (text.find_first_of(std::string{'\n', '\0'}) == std::string::npos &&
      text.find_first_not_of('\r', first_return) != std::string::npos) {
    throw mistake(1, "the lines end with CR alone; save the file with LF or CRLF");
  }
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    tree_builder first;
    parser.HandleNextDocument(first);
    // A closing "---" makes an empty document. This is no loop, because after a stray comma they never end.
    tree_builder rest;
    if (parser.HandleNextDocument(rest) && (rest.root.is != node::kind::nothing || parser.HandleNextDocument(rest))) {
      throw mistake(rest.root.line, "there is more after the end of the suite; a file holds one");
    }
    return first.root;
  } catch (const YAML::Exception& failure) {
    const char* const hint = text.find('\t') == std::string::npos ? "" : " (YAML is indented with spaces, not tabs)";
    throw mistake(std::max(failure.mark.line + 1, 1), fmt::format("this is not YAML: {}{}", failure.msg, hint));
  }
}

}  // namespace bench::suite
