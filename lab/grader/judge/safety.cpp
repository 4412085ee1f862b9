#include "lab/grader/judge/safety.hpp"

#include <algorithm>
#include <set>

#include "lab/grader/text.hpp"

namespace bmplab::grader {
namespace {

constexpr std::string_view kSanitizerMark = "========= ";
constexpr int kMostLines = 12;
constexpr std::size_t kRepeats = 24;
constexpr std::string_view kLeak = "leak";
constexpr const char* kLeakSummary = "Each call leaks device memory.";

std::string describe(const Finding& finding, const Case& job) {
  const auto triple = [](const std::array<unsigned, 3>& place) {
    return "(" + number(place[0]) + ", " + number(place[1]) + ", " + number(place[2]) + ")";
  };
  std::string text = std::filesystem::path(finding.file).filename().string() + ":" + std::to_string(finding.line) +
                     ": " + finding.kind + " at " + job.name();
  if (finding.kind != kLeak) text += ", block " + triple(finding.block) + ", thread " + triple(finding.thread);
  return printable_line(text) + "\n  " + printable_line(finding.message.substr(0, 400)) + "\n";
}

/// compute-sanitizer's reports, each a line and the indented lines after it.
std::vector<std::string> sanitizer_reports(const std::string& printed) {
  std::vector<std::string> reports;
  for (const std::string& whole : lines_of(printed)) {
    if (!whole.starts_with(kSanitizerMark)) continue;
    const std::string line = whole.substr(kSanitizerMark.size());
    if (line.empty() || line == "COMPUTE-SANITIZER" || line.contains("SUMMARY:")) continue;
    if (line[0] != ' ' || reports.empty()) reports.emplace_back();
    reports.back() += line + "\n";
  }
  return reports;
}

Result failure(std::string summary, const std::string& detail = "") {
  return {.status = Status::failed, .summary = std::move(summary), .detail = excerpt(detail, kMostLines)};
}

std::vector<const Case*> repeated_case(std::span<const Run> runs) {
  return std::vector(kRepeats, runs[0].outcomes.back().job);
}

Result judge_on_emulator(const Submission& submission, std::span<const Run> runs) {
  if (Result result = judge_findings(runs); result.status == Status::failed) return result;
  const Run run = submission.call(repeated_case(runs));
  const Outcome& last = run.outcomes.back();
  const auto leak = std::ranges::find(last.inspection.findings, kLeak, &Finding::kind);
  if (leak == last.inspection.findings.end() || run.outcomes.size() < kRepeats) return {};
  return failure(kLeakSummary, describe(*leak, *last.job));
}

Result judge_on_gpu(const Submission& submission, std::span<const Run> runs) {
  for (const std::string tool : {"memcheck", "racecheck", "initcheck", "synccheck"}) {
    std::vector<std::string> options = {"--tool", tool, "--show-backtrace", "no", "--print-limit", "200"};
    std::vector<const Case*> cases;
    if (tool == "memcheck") {
      options.insert(options.end(), {"--leak-check", "full"});
      cases = repeated_case(runs);
    }
    for (const Run& run : runs) {
      // racecheck is by far the slowest, so it gets no large picture, and only some of a long series.
      const std::size_t count = run.outcomes.size(), step = tool == "racecheck" && count > 8 ? 5 : 1;
      for (std::size_t i = 0; i < count; i += step) {
        const Case* const job = run.outcomes[i].job;
        if (tool != "racecheck" || job->in.shape().pixels() < 5000) cases.push_back(job);
      }
    }
    const Run run = submission.sanitize(cases, options);
    std::vector<std::string> reports = sanitizer_reports(run.ending.printed);
    const std::size_t leaks =
        std::erase_if(reports, [](const std::string& text) { return text.starts_with("Leaked"); });
    if (!reports.empty()) return failure("compute-sanitizer's " + tool + " found faults.", reports[0]);
    if (leaks >= kRepeats) return failure(kLeakSummary, "Call cudaFree for each cudaMalloc, on every path.");
    if (const Outcome& last = run.outcomes.back(); !last.failure.empty()) {
      return failure("Under " + tool + ", at " + last.job->name() + ": solve() " + last.failure + ".");
    }
  }
  return {};
}

}  // namespace

Result judge_findings(std::span<const Run> runs) {
  std::set<std::pair<std::string, int>> seen;
  std::string faults;
  for (const Run& run : runs) {
    for (const Outcome& outcome : run.outcomes) {
      for (const Finding& finding : outcome.inspection.findings) {
        const bool is_new = finding.kind != kLeak && seen.emplace(finding.kind, finding.line).second;
        if (is_new) faults += describe(finding, *outcome.job);
      }
    }
  }
  return faults.empty() ? Result() : failure("The checker found faults.", faults);
}

Result judge_safety(const Submission& submission, std::span<const Run> runs) {
  return submission.toolchain.for_gpu() ? judge_on_gpu(submission, runs) : judge_on_emulator(submission, runs);
}

}  // namespace bmplab::grader
