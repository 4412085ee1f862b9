#include "lab/grader/text.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>
#include <fstream>
#include <sstream>

#include "lab/bmp/error.hpp"
#include "lab/bmp/one_line.hpp"
#include "lab/runtime/backend.hpp"

namespace bmplab::grader {

std::string read_text(const std::filesystem::path& path, std::size_t most_bytes) {
  const std::string name = printable_line(path.string());
  std::ifstream file(path, std::ios::binary);
  std::string text(most_bytes + 1, '\0');
  if (!file || file.read(text.data(), std::ssize(text)).bad()) throw Error(name + ": " + std::strerror(errno));
  text.resize(file.gcount());
  if (text.size() > most_bytes) throw Error(name + ": larger than the limit of " + number(most_bytes / 1024.) + " KB");
  if (text.contains('\0')) throw Error(name + ": not plain text; save it as UTF-8");
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string printable_line(std::string_view text) {
  std::string line = one_line(text);
  for (std::size_t i = 0; i + 1 < line.size(); ++i) {  // U+0080 to U+009F steer a terminal too.
    if (line[i] == '\xC2' && (line[i + 1] & 0xE0) == 0x80) line.replace(i, 2, "?");
  }
  return line;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
  }
  return lines;
}

std::string excerpt(const std::string& text, int count) {
  constexpr std::size_t kLongest = 240;
  const std::vector<std::string> lines = lines_of(text);
  const std::size_t kept = std::min<std::size_t>(lines.size(), std::abs(count));
  const std::size_t first = count < 0 ? lines.size() - kept : 0;
  std::string result = first > 0 ? "...\n" : "";
  for (std::size_t i = first; i < first + kept; ++i) {
    std::string line = lines[i].substr(0, kLongest);
    std::ranges::replace(line, '\t', ' ');
    result += printable_line(line) + (lines[i].size() > kLongest ? "...\n" : "\n");
  }
  return first + kept < lines.size() ? result + "...\n" : result;
}

std::string indented(const std::string& text, std::string_view margin) {
  std::string result;
  for (const std::string& line : lines_of(text)) result.append(margin).append(line).append("\n");
  return result;
}

std::string number(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::format("{:.12g}", std::round(value * scale) / scale);
}

std::filesystem::path installed(const std::filesystem::path& path) { return install_prefix() / path; }

}  // namespace bmplab::grader
