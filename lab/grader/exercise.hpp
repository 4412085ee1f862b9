// What the grader knows of a lab. Each lab says it in lab/exercises/LAB/exercise.cpp.
#pragma once

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "lab/bmp/image.hpp"
#include "lab/runtime/plan.hpp"

namespace bmplab::grader {

struct Size {
  int width = 0, height = 0;
};

/// The same numbers for a seed with every standard library, which the standard's distributions do not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}
  /// Both ends are included.
  int integer(int lowest, int highest) { return lowest + static_cast<int>(engine_() % (highest - lowest + 1)); }
  /// A multiple of 1/4096, which a float holds exactly.
  float real(double lowest, double highest);
  /// 8-bit noise, or floats from 0 to 1.
  Image noise(Size size, Format format);

 private:
  std::mt19937_64 engine_;
};

/// One call of `solve`.
struct Case {
  Image in;
  std::shared_ptr<const LabPlan> plan;  ///< The same job as the lab itself does it.
  std::vector<float> reals;             ///< The call's host array, if it has one,
  int integer = 0;                      ///< and its last argument.
  std::string detail;                   ///< Such as "7x7 filter".
  Image expected;                       ///< The grader fills this in.

  /// "33x17, 7x7 filter".
  std::string name() const;
};

/// Cases that earn their points together, smallest first.
struct Test {
  std::string name;  ///< Its key in the rubric.
  std::string title;
  std::vector<Case> cases;
};

/// A wrong answer.
struct Evidence {
  const Case& job;
  ConstView actual;
  double tolerance = 0;
  bool earlier_cases_passed = false;  ///< Those before it in its test.

  /// Whether the answer is the one that a given mistake leads to.
  bool matches(ConstView mistaken) const;
  /// The same, where the mistake amounts to another plan, or to another input.
  bool matches(const LabPlan& plan, ConstView in = {}) const;
};

struct Exercise {
  std::string lab;
  std::string signature;  ///< Of `solve`, with no semicolon.
  /// C++ that calls `solve`, given `void* in, void* out, int width, int height, float* reals, int integer`.
  std::string call;
  bool in_place = false;  ///< `in` and `out` are one buffer.
  double tolerance = 0;
  Case (*ordinary)(Random&, Size) = nullptr;  ///< For the tests of picture sizes that every lab has.
  Case (*timed)(Random&, Size) = nullptr;     ///< For the speed test, at these sizes:
  Size gpu_size, emulator_size;
  std::vector<Test> (*own_tests)(Random&) = nullptr;
  /// The likely cause, where the answer shows a mistake that is particular to this lab; or else empty.
  std::string (*diagnose)(const Evidence&) = nullptr;

  /// Source that does nothing, which tells a fault of the tools from a fault of the submission.
  std::string empty_solution() const { return "#include <cstdint>\n" + signature + " {}\n"; }
};

/// Makes an exercise known. Call it to initialise a variable at namespace scope.
bool register_exercise(const Exercise& exercise);
/// Throws a UsageError that names the choices.
const Exercise& find_exercise(const std::string& lab);

/// The tests of sizes and then the lab's own, with their expected results.
std::vector<Test> make_tests(const Exercise& exercise, Random& random);

// Helpers for diagnosis.
int channel_count(Format format);
double sample(ConstView picture, int x, int y, int channel = 0, int plane = 0);
Image with_red_and_blue_swapped(ConstView bgr);

}  // namespace bmplab::grader
