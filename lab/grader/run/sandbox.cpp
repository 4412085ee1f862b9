#include "lab/grader/run/sandbox.hpp"

#include <dlfcn.h>
#include <pwd.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "lab/drivers/cli/command_line.hpp"
#include "lab/grader/text.hpp"

namespace bmplab::grader {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRemedy =
    "; pass --no-sandbox for files that you trust, or --run-as USER inside a container that holds nothing of yours";

/// The parts of an installation prefix that hold programs, libraries and headers, and none that hold people's files.
void add_software(const fs::path& prefix, std::set<fs::path>& folders) {
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(prefix, missing)) {
    const std::string name = entry.path().filename();
    const std::set<std::string> known = {"bin",     "lib",     "lib64", "libexec",
                                         "include", "targets", "nvvm",  "compute-sanitizer"};
    if (known.contains(name) || name.ends_with("-linux-gnu")) folders.insert(entry.path());
  }
}

/// Where NVIDIA's driver keeps its libraries, which on hosted machines only LD_LIBRARY_PATH may tell.
fs::path driver_folder() {
  Dl_info found{};
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr || dladdr(dlsym(driver, "cuInit"), &found) == 0) throw Error("cannot find NVIDIA's driver");
  return fs::canonical(found.dli_fname).parent_path();
}

User find_user(const std::string& name) {
  const passwd* const entry = getpwnam(name.c_str());
  if (entry == nullptr) throw UsageError("--run-as: there is no user '" + name + "'");
  if (entry->pw_uid == 0) throw UsageError("--run-as: '" + name + "' is root; name a user without privileges");
  if (geteuid() != 0) throw UsageError("--run-as: only root can run a program as another user");
  return {entry->pw_uid, entry->pw_gid};
}

std::vector<std::string> bubblewrap_command(const std::set<fs::path>& readable, bool gpu) {
  const fs::path program = find_program("bwrap");
  if (program.empty()) throw Error(std::string("the sandbox needs bwrap, of the package bubblewrap") + kRemedy);
  std::vector<std::string> words = {program, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"};
  // The kernel's settings belong to root, so a sandbox that root starts must not be able to write them.
  words.insert(words.end(), {"--dev", "/dev", "--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys"});
  for (const fs::path& folder : readable) words.insert(words.end(), {"--ro-bind-try", folder, folder});
  if (gpu) {
    words.insert(words.end(), {"--ro-bind-try", "/sys", "/sys"});
    for (const auto& device : fs::directory_iterator("/dev")) {
      const std::string name = device.path().filename();
      if (!name.starts_with("nvidia") && name != "dxg") continue;  // dxg is the GPU under WSL.
      words.insert(words.end(), {"--dev-bind", device.path(), device.path()});
    }
  }
  return words;
}

}  // namespace

fs::path find_program(const std::string& name, const fs::path& preferred) {
  if (access(preferred.c_str(), X_OK) == 0) return preferred;
  const char* const search = std::getenv("PATH");
  for (const std::string& folder : split(search != nullptr ? search : "/usr/bin", ':')) {
    if (const fs::path path = fs::path(folder) / name; access(path.c_str(), X_OK) == 0) return fs::absolute(path);
  }
  return {};
}

Sandbox::Sandbox(const Options& options) {
  std::set<fs::path> readable(options.readable.begin(), options.readable.end());
  readable.insert({"/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d"});
  for (const char* prefix : {"/", "/usr", "/usr/local"}) add_software(prefix, readable);
  std::string search = "PATH=";
  for (const fs::path& tool : options.tools) {
    add_software(tool.parent_path().parent_path(), readable);
    search += tool.parent_path().string() + ":";
  }
  environment_ = {search + "/usr/bin:/bin", "LC_ALL=C"};
  if (options.gpu) {
    const fs::path driver = driver_folder();
    readable.insert(driver);
    environment_.push_back("LD_LIBRARY_PATH=" + driver.string());
    if (const char* const chosen = std::getenv("CUDA_VISIBLE_DEVICES")) {
      environment_.push_back(std::string("CUDA_VISIBLE_DEVICES=") + chosen);
    }
  }
  if (!options.user.empty()) user_ = find_user(options.user);
  if (!options.bubblewrap) return;

  wrapper_ = bubblewrap_command(readable, options.gpu);
  const Scratch scratch;
  const ProcessLimits limits{.seconds = 30, .memory_mb = 4096, .output_kb = 64, .files_mb = 1};
  const Ending trial = run({{"/bin/true"}, scratch.path(), limits});
  if (trial.succeeded()) return;
  const std::string why = trial.printed.empty() ? "bwrap " + trial.describe(limits) : lines_of(trial.printed)[0];
  throw Error("the sandbox cannot start here (" + why + ")" + kRemedy);
}

Ending Sandbox::run(Process process, const fs::path& also_readable) const {
  const std::string folder = process.folder;
  process.environment = environment_;
  process.environment.insert(process.environment.end(), {"HOME=" + folder, "TMPDIR=" + folder});
  process.user = user_;
  if (user_) {
    std::vector<fs::path> owned(fs::directory_iterator(folder), {});
    owned.emplace_back(folder);
    for (const fs::path& path : owned) {
      if (lchown(path.c_str(), user_->uid, user_->gid) != 0) throw Error(path.string() + ": " + std::strerror(errno));
    }
  }
  if (wrapper_.empty()) return run_process(process);

  std::vector<std::string> words = wrapper_;
  for (const std::string& place : {std::string("/dev/shm"), folder}) {
    words.insert(words.end(), {"--bind", folder, place});
  }
  if (!also_readable.empty()) words.insert(words.end(), {"--ro-bind", also_readable, also_readable});
  words.insert(words.end(), {"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", folder, "--"});
  process.command.insert(process.command.begin(), words.begin(), words.end());
  return run_process(process);
}

}  // namespace bmplab::grader
