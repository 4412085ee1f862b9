#include "bench/harness.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "lab/bmp/bmp_image.hpp"
#include "lab/bmp/compare.hpp"
#include "lab/runtime/launch_math.hpp"
#include "lab/runtime/timer.cuh"

namespace bmplab::bench {
namespace {

/// A sample's launches each get a copy of their own, or come round again after this many bytes.
constexpr int kBatch = 10;
constexpr std::int64_t kRingBytes = 200 << 20;

std::uint64_t mix(std::uint64_t index) {
  std::uint64_t z = (index + 1) * 0x9E3779B97F4A7C15ULL;
  z = (z ^ z >> 31) * 0xD6E8FEB86659FD93ULL;
  return z ^ z >> 32;
}

int fold(int index, int size) { return std::min(index % (2 * size), 2 * size - 1 - index % (2 * size)); }

}  // namespace

Session& session() {
  static Session one;
  return one;
}

Jobs::Jobs(const char* lab, void (*run)()) { session().labs[lab].push_back(run); }

UntunedJob::UntunedJob(const char* lab, void (*run)(Dice&)) { session().untuned[lab] = run; }

Ring::Ring(Shape shape, Rows rows)
    : shape_(shape),
      stride_(round_up(shape.row_bytes(), rows == Rows::pitched ? 512 : 1)),
      step_(round_up(stride_ * shape.height * shape.planes, 4096)),
      copies_(static_cast<int>(std::min<std::int64_t>(kBatch, ceil_div(kRingBytes, step_) + 1))),
      memory_(step_ * copies_) {
  BMPLAB_CUDA(cudaMemsetAsync(memory_.data(), 0xFF, memory_.size(), stream()));
}

Ring::Ring(ConstView content, Rows rows) : Ring(content.shape(), rows) {
  BMPLAB_CUDA(cudaMemcpy2DAsync(memory_.data(), stride_, content.data, content.stride, content.row_bytes(),
                                content.height, cudaMemcpyHostToDevice, stream()));
  for (int copy = 1; copy < copies_; ++copy) {
    BMPLAB_CUDA(cudaMemcpyAsync((*this)[copy].data, memory_.data(), step_, cudaMemcpyDeviceToDevice, stream()));
  }
}

View Ring::operator[](int turn) const { return {memory_.data() + turn % copies_ * step_, shape_, stride_}; }

Image Ring::download(int first_row, int rows) const {
  const View from = (*this)[0].rows(first_row, rows < 0 ? shape_.height : rows);
  Image image(from.shape());
  for (int plane = 0; plane < from.planes; ++plane) {
    BMPLAB_CUDA(cudaMemcpy2DAsync(image.view().plane(plane).data, from.row_bytes(), from.plane(plane).data, stride_,
                                  from.row_bytes(), from.height, cudaMemcpyDeviceToHost, stream()));
  }
  BMPLAB_CUDA(cudaStreamSynchronize(stream()));
  return image;
}

ConstView noise(Shape shape) {
  Image& image = session().noise[{shape.width, shape.height, shape.format}];
  if (!image.view().empty()) return image.view();
  image = Image(shape);
  const View view = image.view();
#pragma omp parallel for
  for (int y = 0; y < shape.height; ++y) {
    const std::uint64_t first = y * shape.row_bytes();
    if (shape.format == Format::float32) {
      for (int x = 0; x < shape.width; ++x) view.floats(y)[x] = static_cast<float>(mix(first + x) >> 40) / 0x1p24F;
    } else {
      for (int i = 0; i < shape.row_bytes(); ++i) view.row(y)[i] = mix(first + i) >> 24;
    }
  }
  return view;
}

std::vector<std::pair<std::string, Image>> photographs(Shape shape, const std::string& only) {
  const char* const root = std::getenv("BMPLAB_SHARED");
  const std::filesystem::path folder = std::filesystem::path(root != nullptr ? root : "../shared") / "photos";
  std::vector<std::pair<std::string, Image>> photos;
  if (!std::filesystem::is_directory(folder)) {
    std::printf("skipped: no photographs at %s\n", folder.c_str());
    return photos;
  }
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".bmp" || (!only.empty() && entry.path().stem() != only)) continue;
    const BmpImage photo = BmpImage::load(entry.path());
    const ConstView from = photo.view();
    const View to = photos.emplace_back(entry.path().stem(), Image(shape)).second.view();
#pragma omp parallel for
    for (int y = 0; y < to.height; ++y) {
      for (int x = 0; x < to.width; ++x) {
        const std::uint8_t* const pixel = from.pixel(fold(x, from.width), fold(y, from.height));
        for (int i = 0; i < to.pixel_bytes(); ++i) to.pixel(x, y)[i] = i == 3 ? 255 : pixel[i % from.pixel_bytes()];
      }
    }
  }
  std::ranges::sort(photos, {}, &std::pair<std::string, Image>::first);
  return photos;
}

cudaStream_t stream() {
  static const auto* const one = new Stream;  // Never destroyed: CUDA may have shut down by then.
  return *one;
}

NppStreamContext npp_context() {
  NppStreamContext context{};
  context.hStream = stream();
  context.nStreamFlags = cudaStreamNonBlocking;
  BMPLAB_CUDA(cudaGetDevice(&context.nCudaDeviceId));
  context.nMultiProcessorCount = device_attribute(cudaDevAttrMultiProcessorCount);
  context.nMaxThreadsPerMultiProcessor = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  context.nMaxThreadsPerBlock = device_attribute(cudaDevAttrMaxThreadsPerBlock);
  context.nSharedMemPerBlock = device_attribute(cudaDevAttrMaxSharedMemoryPerBlock);
  context.nCudaDevAttrComputeCapabilityMajor = device_attribute(cudaDevAttrComputeCapabilityMajor);
  context.nCudaDevAttrComputeCapabilityMinor = device_attribute(cudaDevAttrComputeCapabilityMinor);
  return context;
}

void check_npp(NppStatus status) {
  if (status < 0) throw Error("NPP failed with status " + std::to_string(status));
}

double time_us(const std::function<void(int)>& call) {
  // A call of a millisecond or more needs no batch to hide its start and end.
  const double single = time_launches(call, stream(), {.max_samples = 1}).median;
  const int batch = single < 1000 ? kBatch : 1;
  return time_launches(call, stream(), {.batch = batch, .min_samples = 5, .max_samples = 9, .budget_ms = 30}).median;
}

void check_output(const std::string& who, const LabPlan& plan, ConstView in, const Ring& out, double tolerance) {
  constexpr int kBands = 16, kBandRows = 2;
  const bool whole = plan.reach().whole || in.height < kBands * kBandRows;
  const int bands = whole ? 1 : kBands, rows = whole ? in.height : kBandRows;
  const auto first_row = [&](int band) { return whole ? 0 : (in.height - rows) * band / (kBands - 1); };
  std::vector<Image> expected(bands);
#pragma omp parallel for if (!whole)
  for (int band = 0; band < bands; ++band) {
    expected[band] = Image(plan.output(in).with_height(rows));
    plan.reference({in, expected[band].view(), {}, first_row(band)});
  }
  for (int band = 0; band < bands; ++band) {
    const Difference found = compare(expected[band].view(), out.download(first_row(band), rows).view(), tolerance);
    if (found.count == 0) continue;
    throw Error(who + " is wrong on " + describe(in) + " from row " + std::to_string(first_row(band)) + ": " +
                found.describe());
  }
}

double time_ours(const LabPlan& plan, Kernel (*prepare)(const LabPlan&, const Setup&), ConstView in, Rows rows) {
  const Ring source(in, rows), result(plan.output(in), rows);
  const Kernel kernel = prepare(plan, {in, session().block});
  const auto call = [&](int turn) { kernel.launch({source[turn], result[turn]}, stream()); };
  call(0);
  check_output("bmplab", plan, in, result, plan.tolerance());
  return time_us(call);
}

double time_copy(Shape in, Shape out) {
  static std::map<std::int64_t, double> known;
  const std::int64_t bytes = (in.bytes() + out.bytes()) / 2;
  if (known.contains(bytes)) return known[bytes];
  const Shape flat{4096, static_cast<int>(ceil_div(bytes, 4096))};
  const Ring from(flat), to(flat);
  return known[bytes] = time_us([&](int turn) {
           BMPLAB_CUDA(cudaMemcpyAsync(to[turn].data, from[turn].data, bytes, cudaMemcpyDeviceToDevice, stream()));
         });
}

bool wanted(const std::string& job) {
  const std::vector<std::string>& only = session().only;
  return only.empty() || std::ranges::any_of(only, [&](const auto& part) { return job.find(part) != job.npos; });
}

void report(const Row& row) {
  const double ratio = row.peer_us / row.ours_us;
  std::printf("%-52s %8.1f us  copy %6.1f  %-14s %8.1f  %6.2fx of %.3g%s\n", row.job.c_str(), row.ours_us, row.copy_us,
              row.peer.c_str(), row.peer_us, ratio, row.target, ratio < row.target ? "  MISSED" : "");
  std::fflush(stdout);
  session().rows.push_back(row);
}

void odd_width_jobs(const std::string& job, const LabPlan& plan, Kernel (*prepare)(const LabPlan&, const Setup&),
                    Format format) {
  const Shape aligned{4096, 3000, format}, odd{4001, 3001, format};
  const std::string name = job + ", " + describe(odd);
  if (!wanted(name)) return;
  const double share = static_cast<double>(odd.pixels()) / static_cast<double>(aligned.pixels());
  const double base = share * time_ours(plan, prepare, noise(aligned)), copy = time_copy(odd, plan.output(odd));
  report({name, time_ours(plan, prepare, noise(odd)), "aligned", base, copy, 0.8});
  report({name + ", tight rows", time_ours(plan, prepare, noise(odd), Rows::tight), "aligned", base, copy, 0.8});
}

std::string describe(Shape shape) {
  constexpr const char* kNames[] = {"gray", "BGR", "BGRA", "float"};
  return std::to_string(shape.width) + "x" + std::to_string(shape.height) + " " +
         kNames[static_cast<int>(shape.format)];
}

}  // namespace bmplab::bench
