#include "lab/drivers/shared/jobs.hpp"

#include <algorithm>
#include <map>

#include "lab/bmp/input_file.hpp"
#include "lab/bmp/one_line.hpp"
#include "lab/bmp/output_file.hpp"

namespace bmplab {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code unknown;
  return path != "-" && fs::is_directory(path, unknown);
}

/// In the order of their names, so that every shard sees the same list.
std::vector<fs::path> pictures_in(const fs::path& folder) {
  std::error_code failure;
  std::vector<fs::path> pictures;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && has_picture_extension(entry.path()) && !is_folder(entry.path())) pictures.push_back(entry.path());
  }
  if (failure) throw Error(input_name(folder) + ": " + failure.message());
  if (pictures.empty()) throw Error(input_name(folder) + ": this folder has no BMP, PNG or JPEG file");
  std::ranges::sort(pictures);
  return pictures;
}

fs::path output_in(const fs::path& folder, const fs::path& input, const Settings& settings) {
  if (input == "-") throw UsageError("-o: stdin has no name to use in a folder; give it alone, with -o FILE");
  fs::path name = input.filename();
  if (!settings.format.empty()) {
    name.replace_extension(settings.format);
  } else if (!has_picture_extension(name)) {
    name += ".bmp";
  }
  return folder / name;
}

std::vector<fs::path> files_written(const Job& job, const Work& work) {
  return work.outputs ? work.outputs(job.output) : std::vector{job.output};
}

/// One spelling for each file, through links and dots.
std::string identity(const fs::path& path) {
  std::error_code unknown;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), unknown);
  return (unknown ? path : resolved).string();
}

/// An input may be replaced only by its own result, under the name that the user gave for that.
void refuse_collisions(const std::vector<Job>& jobs, const Settings& settings, const Work& work) {
  std::map<std::string, const Job*> readers, writers;
  for (const Job& job : jobs) {
    if (job.input != "-") readers.emplace(identity(job.input), &job);
  }
  for (const Job& job : jobs) {
    for (const fs::path& file : files_written(job, work)) {
      const std::string key = identity(file);
      if (const Job* other = writers.emplace(key, &job).first->second; other != &job) {
        throw UsageError(input_name(other->input) + " and " + input_name(job.input) + " would both write " +
                         input_name(file));
      }
      const auto reader = readers.find(key);
      if (reader == readers.end()) continue;
      if (reader->second != &job || file != job.output) {
        throw UsageError(input_name(job.input) + " would overwrite the input " + input_name(file) +
                         "; name another output");
      }
      if (settings.skip_existing) {
        throw UsageError("--skip-existing: " + input_name(file) +
                         " is its own output, so it would never be done; give another -o");
      }
    }
  }
}

void make_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error(input_name(folder) + ": cannot make this folder: " + failure.message());
}

}  // namespace

Jobs plan_jobs(const Arguments& arguments, const Settings& settings, const Work& work) {
  const std::vector<std::string>& operands = arguments.operands();
  const fs::path output = arguments.text("output");
  if (operands.empty()) throw UsageError("give an input, as in: photo.bmp -o out.bmp; see --help");
  if (output.empty()) throw UsageError("give -o OUTPUT: the file or folder to write");

  Jobs jobs;
  jobs.is_batch = operands.size() > 1 || is_folder(operands.front());
  const bool into_folder = jobs.is_batch || is_folder(output) || !output.has_filename();
  std::error_code unknown;
  if (into_folder && !is_folder(output) &&
      (output == "-" || has_picture_extension(output) || output.extension() == ".npy" || fs::exists(output, unknown))) {
    throw UsageError("-o: with several inputs or a folder, give a folder, not '" + one_line(output.native()) + "'");
  }
  if (!into_folder && !settings.format.empty()) {
    throw UsageError("--format is for a folder; the extension of -o picks one file's format");
  }

  std::vector<Job> all;
  for (const fs::path operand : operands) {
    for (const fs::path& input : is_folder(operand) ? pictures_in(operand) : std::vector(1, operand)) {
      all.push_back({input, into_folder ? output_in(output, input, settings) : output});
    }
  }
  refuse_collisions(all, settings, work);

  for (std::size_t index = settings.shard.index; index < all.size(); index += settings.shard.count) {
    Job& job = all[index];
    const std::vector<fs::path> files = files_written(job, work);
    for (const fs::path& file : files) output_format(file);  // Refuses an unknown extension before any work.
    const auto is_there = [&](const fs::path& file) { return file != "-" && fs::exists(file, unknown); };
    if (settings.skip_existing && std::ranges::all_of(files, is_there)) continue;
    jobs.uses_stdout |= std::ranges::any_of(files, is_standard_output);
    if (const auto bytes = fs::file_size(job.input, unknown); !unknown) job.bytes += static_cast<double>(bytes);
    jobs.list.push_back(std::move(job));
  }
  if (into_folder) make_folder(output);
  return jobs;
}

}  // namespace bmplab
