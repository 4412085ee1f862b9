#include "lab/grader/grader.hpp"

#include <algorithm>
#include <cmath>

#include "lab/bmp/error.hpp"
#include "lab/bmp/output_file.hpp"
#include "lab/grader/judge/correctness.hpp"
#include "lab/grader/judge/safety.hpp"
#include "lab/grader/judge/speed.hpp"
#include "lab/grader/text.hpp"

namespace bmplab::grader {
namespace {

std::vector<std::filesystem::path> rubric_files(const Exercise& exercise, const Settings& settings) {
  std::vector files = {installed("share/bmplab/exercises") / exercise.lab / "rubric.ini"};
  if (!settings.rubric.empty()) files.push_back(settings.rubric);
  return files;
}

std::optional<Gpu> choose_gpu(const Exercise& exercise, Device device) {
  std::optional<Gpu> gpu = device == Device::emu ? std::nullopt : Gpu::find(exercise.lab);
  if (!gpu && device == Device::gpu) throw Error("--device gpu: no GPU found, or built without CUDA; use --device emu");
  return gpu;
}

Result result_of(const BuildFailure& failure) {
  return {.status = Status::failed, .summary = failure.summary, .detail = failure.detail, .cause = failure.cause};
}

bool has_passed(const Result& result) { return result.status == Status::passed; }

/// Tiny pictures show no pattern, so a failed test with no cause of its own takes another's, or points to the checker.
void share_causes(std::vector<Result>& answers, const Result& safety) {
  const auto known = std::ranges::find_if(answers, [](const Result& result) { return !result.cause.empty(); });
  std::string cause = known != answers.end() ? known->cause : "";
  if (cause.empty() && safety.status == Status::failed) {
    cause = "What the safety test found: " + lines_of(safety.detail.empty() ? safety.summary : safety.detail).front();
  }
  for (Result& result : answers) {
    if (!has_passed(result) && result.cause.empty()) result.cause = cause;
  }
}

}  // namespace

Grader::Grader(const Exercise& exercise, const Settings& settings)
    : exercise_(exercise),
      seed_(settings.seed),
      random_(settings.seed),
      tests_(make_tests(exercise, random_)),
      rubric_(read_rubric(rubric_files(exercise, settings), test_names())),
      gpu_(choose_gpu(exercise, settings.device)),
      toolchain_(gpu_, settings.definitions, settings.sandbox) {}

Occasion Grader::occasion(int files) const {
  return {exercise_.lab, gpu_ ? gpu_->info().name : "emulator", gpu_.has_value(), seed_, files};
}

std::vector<std::string> Grader::test_names() const {
  std::vector<std::string> names(tests_.size());
  std::ranges::transform(tests_, names.begin(), &Test::name);
  names.insert(names.end(), {"safety", "speed"});
  return names;
}

Result Grader::judge_speed(const Submission& submission, std::optional<Speed>& speed) {
  if (timed_cases_.empty()) {
    timed_cases_ = make_timed_cases(exercise_, random_, gpu_.has_value());
    if (gpu_) yardsticks_ = gpu_->time_rungs(timed_cases_[0], kTimedCalls);
  }
  Result result = measure_speed(submission, timed_cases_, speed);
  if (!speed) return result;
  speed->yardsticks = yardsticks_;
  return score_speed(rubric_, timed_cases_[0], *speed);
}

/// A GPU or a sanitizer that does not work must not become a student's grade. An empty solve() shows which it is.
void Grader::require_working_sanitizer() const {
  const Scratch folder;
  const std::filesystem::path file = folder.path() / "empty.cu";
  write_file(file, exercise_.empty_solution());
  const Submission empty{exercise_, rubric_, toolchain_, toolchain_.build(exercise_, file, folder)};
  const Case* const job = tests_[0].cases.data();
  const Run run = empty.sanitize({&job, 1}, {"--tool", "memcheck"});
  if (run.outcomes[0].failure.empty()) return;
  throw Error("an empty solve(), under compute-sanitizer, " + run.outcomes[0].failure +
              ", so this GPU cannot grade; use --device emu");
}

void Grader::judge(const Submission& submission, Grade& grade) {
  std::vector<Result>& results = grade.results;
  const std::vector<Run> runs = run_tests(submission, tests_);
  for (const Run& run : runs) results.push_back(judge_answers(exercise_, run));

  Result safety = judge_safety(submission, runs);
  if (gpu_ && !has_passed(safety) && !std::exchange(sanitizer_tried_, true)) require_working_sanitizer();
  const bool cut_short = std::ranges::any_of(runs, [](const Run& run) { return !run.outcomes.back().failure.empty(); });
  if (safety.detail.empty() && (cut_short || std::ranges::none_of(results, has_passed))) {
    safety = {.status = Status::skipped, .summary = "It counts once every call returns and some test passes."};
  }
  share_causes(results, safety);
  results.push_back(std::move(safety));
  results.push_back(std::ranges::all_of(results, has_passed)
                        ? judge_speed(submission, grade.speed)
                        : Result{.status = Status::skipped, .summary = "It counts once every other test passes."});
}

Grade Grader::grade(const std::filesystem::path& file) {
  const std::vector<std::string> names = test_names();
  Grade grade{file};
  try {
    const Scratch folder;
    judge({exercise_, rubric_, toolchain_, toolchain_.build(exercise_, file, folder)}, grade);
  } catch (const BuildFailure& failure) {
    while (grade.results.size() < names.size()) grade.results.push_back(result_of(failure));
  }

  std::vector<std::string> titles(tests_.size());
  std::ranges::transform(tests_, titles.begin(), &Test::title);
  titles.emplace_back(gpu_ ? "Safety, by compute-sanitizer" : "Safety, by the emulator's checker");
  titles.emplace_back(gpu_ ? "Speed, timed on the GPU" : "Speed, from counters, not a time");
  for (std::size_t i = 0; i < names.size(); ++i) {
    Result& result = grade.results[i];
    result.name = names[i], result.title = titles[i], result.max_score = rubric_.points.at(names[i]);
    if (has_passed(result)) {
      result.score = result.share == 1 ? result.max_score : std::floor(result.share * result.max_score * 10) / 10;
    }
    grade.score += result.score, grade.max_score += result.max_score;
    grade.passed &= result.status != Status::failed;
  }
  return grade;
}

Grade Grader::measure(const std::filesystem::path& file, ConstView picture) {
  const std::vector<Case> cases = make_timed_cases(exercise_, random_, gpu_.has_value(), picture);
  Rubric patient = rubric_;  // The time limit grows with the picture.
  const Size usual = gpu_ ? exercise_.gpu_size : exercise_.emulator_size;
  patient.seconds *= std::max(1., static_cast<double>(picture.pixels()) / usual.width / usual.height);
  Grade grade{file};
  try {
    const Scratch folder;
    const Submission submission{exercise_, patient, toolchain_, toolchain_.build(exercise_, file, folder)};
    grade.results.push_back(measure_speed(submission, cases, grade.speed));
  } catch (const BuildFailure& failure) {
    grade.results.push_back(result_of(failure));
  }
  grade.results[0].title = cases[0].name();
  grade.passed = grade.speed.has_value();
  return grade;
}

}  // namespace bmplab::grader
