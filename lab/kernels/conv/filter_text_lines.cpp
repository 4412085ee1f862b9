#include "lab/kernels/conv/filter_text_lines.hpp"

#include <iconv.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "lab/bmp/error.hpp"
#include "lab/bmp/one_line.hpp"

namespace bmplab::conv {
namespace {

/// Excel's "Unicode text" and PowerShell's redirection write UTF-16, with a mark that says so.
std::string to_utf8(std::string text) {
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return text;
  std::string converted(2 * text.size(), '\0');
  char *from = text.data(), *to = converted.data();
  std::size_t left = text.size(), room = converted.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  if (left != 0) throw Error("its UTF-16 text cannot be read; save it as UTF-8");
  converted.resize(converted.size() - room);
  return converted;
}

std::string to_ascii(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> kLookAlikes[] = {
      {"\r\n", "\n"},  {"\r", "\n"},    {"\t", " "},     {"\x1A", ""},     {"\uFEFF", ""},  {"\u200B", ""},
      {"\u00A0", " "}, {"\u2009", " "}, {"\u202F", " "}, {"\u3000", " "},  {"\u2212", "-"}, {"\u2013", "-"},
      {"\u2011", "-"}, {"\u00D7", "*"}, {"\u2044", "/"}, {"\u201C", "\""}, {"\u201D", "\""}};
  std::string plain;
  while (!text.empty()) {
    // U+FF01 to U+FF3F, the full-width digits and signs, follow ASCII's order.
    if (text.size() >= 3 && text.substr(0, 3) >= "\uFF01" && text.substr(0, 3) <= "\uFF3F") {
      plain += static_cast<char>(' ' + (text[2] & 0x3F));
      text.remove_prefix(3);
      continue;
    }
    const auto* const found =
        std::ranges::find_if(kLookAlikes, [&](auto& pair) { return text.starts_with(pair.first); });
    const bool known = found != std::end(kLookAlikes);
    plain += known ? found->second : text.substr(0, 1);
    text.remove_prefix(known ? found->first.size() : 1);
  }
  return plain;
}

std::string_view without_comment(std::string_view line, int number) {
  const std::size_t start = std::min({line.find_first_of("#%"), line.find("//"), line.find("```")});
  if (start == std::string_view::npos) return line;
  const std::string_view comment = line.substr(start), before = trimmed(line.substr(0, start));
  for (const std::string_view error : {"#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"}) {
    if (comment.starts_with(error)) refuse_line(number, excerpt(error) + " is a spreadsheet's error, not a number");
  }
  const bool after_number = !before.empty() && is_digit(before.back());
  if (comment[0] == '%' && after_number && (line[start - 1] != ' ' || std::ranges::none_of(comment, is_letter))) {
    refuse_line(number, "write percentages as plain numbers, such as 0.25");
  }
  return before;
}

}  // namespace

void refuse_line(int number, const std::string& cause) { throw Error("line " + std::to_string(number) + ": " + cause); }

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 24;
  std::string shown = one_line(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char code) { return code > 0x7F; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

std::optional<double> to_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), value);
  const std::string_view suffix = word.substr(end - word.data());
  if (failure != std::errc{} || !(suffix.empty() || suffix == "f" || suffix == "F")) return std::nullopt;
  return value;
}

std::vector<std::string_view> pieces(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> found;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of(separators), text.size());
    if (length != 0) found.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return found;
}

std::vector<TextLine> clean_lines(std::string_view text) {
  const std::string plain = to_ascii(to_utf8(std::string(text))) + '\n';
  if (plain.contains('\0')) throw Error("not a text file; export the numbers as CSV or plain text");
  std::vector<TextLine> lines;
  bool after_blank = false, continued = false;
  int number = 0;
  for (std::size_t start = 0, end = 0; start < plain.size(); start = end + 1) {
    end = plain.find('\n', start);
    const std::string_view whole = std::string_view(plain).substr(start, end - start);
    std::string_view line = trimmed(without_comment(whole, ++number));
    if (trimmed(line, " ,;\"").empty()) {
      after_blank |= !has_any(whole, "#%/");
      continue;
    }
    // MATLAB continues a line with three dots.
    const bool continues = line.size() > 3 && line.ends_with("...");
    if (continues) line = trimmed(line.substr(0, line.size() - 3));
    if (std::exchange(continued, continues)) {
      (lines.back().text += ' ') += line;
    } else {
      lines.push_back({number, std::string(line), std::exchange(after_blank, false)});
    }
  }
  return lines;
}

}  // namespace bmplab::conv
