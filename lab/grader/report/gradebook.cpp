#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <set>

#include "lab/drivers/cli/command_line.hpp"
#include "lab/grader/report/report.hpp"
#include "lab/grader/text.hpp"

namespace bmplab::grader {
namespace {

constexpr int kFormat = 1;
// The columns that merging reads come first, and never need quotes.
constexpr std::string_view kColumns = "format,lab,number,of,file,score,max_score,passed";

/// A cell that a spreadsheet shows as text, never as a formula, whether it splits at commas or at semicolons.
std::string text_cell(const std::string& text) {
  std::string cell;
  bool at_start = true;
  for (const char letter : printable_line(text)) {
    if (at_start && std::string_view("=+-@").contains(letter)) cell += '\'';
    cell += letter;
    at_start = letter == ';' || (at_start && (letter == ' ' || letter == '"'));
  }
  const bool plain = cell.find_first_of(",;\"") == std::string::npos;
  return plain ? cell : '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

std::string first_problem(const Grade& grade) {
  for (const Result& result : grade.results) {
    if (result.status == Status::failed || result.status == Status::flagged) {
      return result.name + ": " + (result.cause.empty() ? result.summary : result.cause);
    }
  }
  return {};
}

}  // namespace

std::string gradebook(const Occasion& occasion, const std::vector<std::string>& tests,
                      const std::vector<Grade>& grades) {
  std::string csv(kColumns);
  for (const std::string& test : tests) csv += "," + test;
  csv += ",device,seed,problem\n";
  for (const Grade& grade : grades) {
    csv += number(kFormat) + "," + occasion.lab + "," + number(grade.index) + "," + number(occasion.files) + "," +
           text_cell(grade.file) + "," + number(grade.score) + "," + number(grade.max_score) +
           (grade.passed ? ",yes" : ",no");
    for (const Result& result : grade.results) csv += "," + number(result.score);
    csv +=
        "," + text_cell(occasion.device) + "," + number(occasion.seed) + "," + text_cell(first_problem(grade)) + "\n";
  }
  return csv;
}

std::string merge_gradebooks(const std::vector<std::string>& files) {
  std::set<std::string> headers, runs;
  std::map<std::int64_t, std::string> rows;
  std::int64_t total = 0;
  for (const std::string& file : files) {
    const std::vector<std::string> lines = lines_of(read_text(file, 1 << 24));
    if (lines.empty() || !lines[0].starts_with(kColumns))
      throw Error(file + ": not a gradebook that bmplab-grade wrote");
    headers.insert(lines[0]);
    for (const std::string& line : std::span(lines).subspan(1)) {
      if (line.empty()) continue;
      const std::vector<std::string> cells = split(line, ',');
      if (cells.size() < 8 || cells[0] != number(kFormat))
        throw Error(file + ": a row is damaged, or of a newer format");
      total = parse_integer(cells[3], file + ": of", 1, 1 << 30);
      runs.insert(cells[1] + "," + cells[3]);
      const auto [row, added] = rows.emplace(parse_integer(cells[2], file + ": number", 0, total - 1), line);
      if (!added && row->second != line) throw Error(file + ": file number " + cells[2] + " has another grade already");
    }
    if (headers.size() > 1 || runs.size() > 1) throw Error(file + ": of another lab or list of files than " + files[0]);
  }
  std::string csv = *headers.begin() + "\n";
  for (std::int64_t index = 0; index < total; ++index) {
    if (!rows.contains(index))
      throw Error("file number " + std::to_string(index) + " has no grade; a shard is missing");
    csv += rows[index] + "\n";
  }
  return csv;
}

}  // namespace bmplab::grader
