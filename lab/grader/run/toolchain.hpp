// Turns a submission into a program, for the GPU or for the emulator's checker.
#pragma once

#include "lab/grader/exercise.hpp"
#include "lab/grader/run/gpu.hpp"
#include "lab/grader/run/sandbox.hpp"

namespace bmplab::grader {

/// The submission's fault: it cannot be read, or does not compile.
struct BuildFailure : std::exception {
  explicit BuildFailure(std::string what, std::string messages = "", std::string why = "")
      : summary(std::move(what)), detail(std::move(messages)), cause(std::move(why)) {}

  std::string summary, detail, cause;
};

class Toolchain {
 public:
  /// Throws an Error when a compiler or the sandbox is missing. `definitions` are NAME=VALUE.
  Toolchain(const std::optional<Gpu>& gpu, const std::vector<std::string>& definitions, Sandbox::Options sandbox);

  bool for_gpu() const { return !nvcc_.empty(); }
  const Sandbox& sandbox() const { return sandbox_; }
  /// Throws an Error when the toolkit has none.
  std::filesystem::path sanitizer() const;

  /// Returns the program, which is in `folder`. Throws a BuildFailure, or an Error if the compiler is at fault.
  std::filesystem::path build(const Exercise& exercise, const std::filesystem::path& file, const Scratch& folder) const;

 private:
  Sandbox::Options with_tools(Sandbox::Options options) const;
  Ending compile(const Exercise& exercise, const std::string& source, const std::string& name,
                 const Scratch& folder) const;

  std::filesystem::path cxx_, nvcc_, sanitizer_;
  std::vector<std::vector<std::string>> steps_;  ///< The commands that compile and link.
  Sandbox sandbox_;
};

}  // namespace bmplab::grader
