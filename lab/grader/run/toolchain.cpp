#include "lab/grader/run/toolchain.hpp"

#include <algorithm>
#include <format>

#include "grader_config.hpp"
#include "lab/bmp/output_file.hpp"
#include "lab/drivers/cli/command_line.hpp"
#include "lab/emulator/rewrite/rewrite.hpp"
#include "lab/grader/text.hpp"

namespace bmplab::grader {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::size_t kLargestSource = 1 << 20;
constexpr ProcessLimits kCompilerLimits{.seconds = 120, .memory_mb = 4096, .output_kb = 1024, .files_mb = 512};
constexpr const char* kCallName = "the grader's call of solve";

fs::path libraries() { return installed("lib/bmplab/grader"); }
fs::path emulator_headers() { return installed("include/bmplab/emulator"); }

fs::path find_compiler(const std::string& name, const fs::path& preferred) {
  fs::path path = find_program(name, preferred);
  if (path.empty()) throw Error(name + " is not on PATH, and the grader needs it to build submissions");
  return fs::canonical(path.parent_path()) / path.filename();
}

/// The compiler's own `bin` folder. The command that starts it may be a script or a cache that lives elsewhere.
fs::path home_of(const fs::path& compiler) {
  const Scratch scratch;
  const Ending ending = run_process({{compiler, "-print-libgcc-file-name"}, scratch.path(), kCompilerLimits});
  if (!ending.succeeded()) throw Error(compiler.string() + " " + ending.describe(kCompilerLimits));
  // PREFIX/lib/gcc/TARGET/VERSION/libgcc.a
  return (fs::path(lines_of(ending.printed).back()).parent_path() / "../../../../bin").lexically_normal();
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The name that messages give the file: its own, as far as that is safe in a #line directive.
std::string source_name(const fs::path& file) {
  std::string name = file.stem().string().substr(0, 100);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name + ".cu";
}

BuildFailure explain(const Exercise& exercise, const Ending& ending) {
  if (ending.why != Ending::exited) return BuildFailure("The compiler " + ending.describe(kCompilerLimits) + ".");
  const std::size_t first_error = std::min(ending.printed.find("error"), ending.printed.find("undefined reference"));
  const std::size_t start = first_error == std::string::npos ? 0 : ending.printed.rfind('\n', first_error) + 1;
  const std::string errors = ending.printed.substr(start);
  const bool in_call = errors.starts_with(kCallName) || errors.contains("reference to `solve");
  return BuildFailure("It does not compile.", excerpt(errors, 12),
                      in_call ? "The file must define " + exercise.signature : "");
}

}  // namespace

Toolchain::Toolchain(const std::optional<Gpu>& gpu, const Words& definitions, Sandbox::Options sandbox)
    : cxx_(find_compiler("g++", gpu ? kBuildNvccHost : kBuildCxx)),
      nvcc_(gpu ? find_compiler("nvcc", kBuildNvcc) : ""),
      sanitizer_(gpu ? find_program("compute-sanitizer", nvcc_.parent_path() / "compute-sanitizer") : ""),
      sandbox_(with_tools(std::move(sandbox))) {
  // A submission may keep a main() of its own, for its author's tests.
  Words common = {"-w", "-Dmain=submission_main"};
  for (const std::string& definition : definitions) common.push_back("-D" + definition);
  if (gpu) {
    const std::string architecture = "-arch=sm_" + std::to_string(10 * gpu->info().major + gpu->info().minor);
    steps_ = {Words{nvcc_, "-ccbin", cxx_, "-std=c++20", "-O2", "-lineinfo", architecture, "--expt-relaxed-constexpr"} +
              common + Words{"whole.file.cu", libraries() / "libbmplab_harness_gpu.a", "-o", "program"}};
  } else {
    steps_ = {Words{cxx_} + split(kCheckFlags, ';') + common +
                  Words{"-pipe", "-isystem", emulator_headers(), "-include", "cuda_runtime.h", "-xc++", "-c",
                        "whole.file.cu", "-o", "program.o"},
              Words{cxx_, "program.o", libraries() / "libbmplab_harness_emu.a",
                    libraries() / "libbmplab_emulator_check.a", "-o", "program"} +
                  split(kCheckLibraries, ';')};
  }
  // Were a part of the grader missing, every student would get its error message for a grade.
  for (const std::string& word : steps_.back() + Words{emulator_headers()}) {
    if (word.starts_with('/') && !fs::exists(word)) throw Error(word + " is missing; build or install bmplab again");
  }
}

Sandbox::Options Toolchain::with_tools(Sandbox::Options options) const {
  for (const fs::path& tool : {cxx_, nvcc_, sanitizer_}) {
    if (!tool.empty()) options.tools.insert(options.tools.end(), {tool, fs::canonical(tool)});
  }
  options.tools.push_back(home_of(cxx_) / cxx_.filename());
  options.readable = {libraries(), emulator_headers()};
  options.gpu = for_gpu();
  return options;
}

fs::path Toolchain::sanitizer() const {
  if (sanitizer_.empty()) throw Error("the safety test needs compute-sanitizer; install it, or use --device emu");
  return sanitizer_;
}

fs::path Toolchain::build(const Exercise& exercise, const fs::path& file, const Scratch& folder) const {
  std::string source;
  try {
    source = read_text(file, kLargestSource);
  } catch (const Error& error) {
    throw BuildFailure(std::string("It cannot be read: ") + error.what() + ".");
  }
  const Ending ending = compile(exercise, source, source_name(file), folder);
  if (ending.succeeded()) return folder.path() / "program";
  // A compiler that cannot build an empty solution must not cost a student the grade.
  const Ending trial = compile(exercise, exercise.empty_solution(), "empty.cu", Scratch());
  if (trial.why == Ending::exited && !trial.succeeded()) {
    throw Error(
        std::format("{} cannot build even an empty solution:\n{}", steps_.front().front(), excerpt(trial.printed, 6)));
  }
  throw explain(exercise, ending);
}

Ending Toolchain::compile(const Exercise& exercise, const std::string& source, const std::string& name,
                          const Scratch& folder) const {
  write_file(folder.path() / name, source);  // The compiler quotes lines from it.
  write_file(folder.path() / "whole.file.cu",
             (for_gpu() ? "#line 1 \"" + name + "\"\n" + source : emulator::rewrite_cuda(source, name)) +
                 "\n\n#line 1 \"" + kCallName + "\"\n" +
                 "extern \"C\" void bmplab_call_solve(void* in, void* out, int width, int height, float* reals, "
                 "int integer) { ::" +
                 exercise.call + "; }\n");
  Ending ending;
  for (const Words& command : steps_) {
    ending = sandbox_.run({command, folder.path(), kCompilerLimits});
    if (!ending.succeeded()) break;
  }
  return ending;
}

}  // namespace bmplab::grader
