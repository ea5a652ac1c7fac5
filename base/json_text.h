// JSON that we write. Strings are always quoted, so a value stays a value. Value type.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace base {

class JsonText {
 public:
  using Members = std::vector<std::pair<std::string, JsonText>>;

  static JsonText Object(const Members& members);
  // Leaves out the members that are null.
  static JsonText SparseObject(Members members);
  // Null unless `text` is JSON.
  static JsonText Raw(const std::string& text);

  JsonText();
  // NOLINTBEGIN(google-explicit-constructor): so that a document reads like its output.
  JsonText(const std::string& text);
  JsonText(const char* text) : JsonText(std::string(text)) {}
  JsonText(bool value);
  JsonText(int value);
  // To 12 digits.
  JsonText(double value);
  JsonText(const std::vector<JsonText>& items);
  template <typename T>
  JsonText(const std::vector<T>& items)
      : JsonText(std::vector<JsonText>(items.begin(), items.end())) {}
  template <typename T>
  JsonText(const std::map<std::string, T>& map)
      : JsonText(Object(Members(map.begin(), map.end()))) {}
  template <typename T>
  JsonText(const std::optional<T>& value) : JsonText(value ? JsonText(*value) : JsonText()) {}
  // NOLINTEND(google-explicit-constructor)

  // With U+FFFD for bytes that are not UTF-8.
  std::string str() const;

 private:
  // The library's header is slow to compile, so only the source file has it.
  struct Value;
  explicit JsonText(Value value);

  std::shared_ptr<const Value> value_;
};

}  // namespace base
