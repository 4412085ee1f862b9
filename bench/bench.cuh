// What each lab's file of GPU benchmarks uses. A job is checked first, then timed beside its peers and a device copy.
#pragma once

#include <nppdefs.h>

#include <functional>
#include <string>
#include <vector>

#include "bench/dice.hpp"
#include "lab/bmp/image.hpp"
#include "lab/runtime/cuda.cuh"
#include "lab/runtime/variant.hpp"

namespace bmplab::bench {

/// `pitched` rows are aligned as cudaMallocPitch aligns them, which is what NPP likes; `tight` rows have no padding.
enum class Rows { pitched, tight };

/// Copies of a picture on the device, together larger than L2, for launches to rotate over.
class Ring {
 public:
  /// Poisoned.
  explicit Ring(Shape shape, Rows rows = Rows::pitched);
  explicit Ring(ConstView content, Rows rows = Rows::pitched);
  View operator[](int turn) const;
  /// A part of copy 0: all of it by default.
  Image download(int first_row = 0, int rows = -1) const;

 private:
  Shape shape_;
  std::ptrdiff_t stride_, step_;
  int copies_;
  DeviceBuffer<std::uint8_t> memory_;
};

/// Seeded noise: any byte, or floats from 0 to 1. Made once for each shape, and kept until the next untuned job.
ConstView noise(Shape shape);
/// The photographs in $BMPLAB_SHARED/photos by name, mirrored out to this size: all, or the one named.
/// Empty where there are none.
std::vector<std::pair<std::string, Image>> photographs(Shape shape, const std::string& only = "");

cudaStream_t stream();
NppStreamContext npp_context();
void check_npp(NppStatus status);

/// Microseconds a call, queued back to back on `stream()`. `call` picks its buffers by turn.
double time_us(const std::function<void(int turn)>& call);

/// Throws unless copy 0 of `out` holds the plan's reference result: at the top, at the bottom and in bands between.
void check_output(const std::string& who, const LabPlan& plan, ConstView in, const Ring& out, double tolerance);

/// Checks, then times, the library call: `prepare` is a lab's `rung<optimized>`.
double time_ours(const LabPlan& plan, Kernel (*prepare)(const LabPlan&, const Setup&), ConstView in,
                 Rows rows = Rows::pitched);

/// A device copy that moves as many bytes as reading `in` and writing `out` once.
double time_copy(Shape in, Shape out);

/// The fastest of the ways offered.
struct PeerTime {
  std::string name;
  double us = INFINITY;

  void offer(const char* library, double time) {
    if (time < us) name = library, us = time;
  }
};

struct Row {
  std::string job;
  double ours_us = 0;
  std::string peer;  ///< A library; "copy"; or for a "no cliffs" row the case that it is held to, scaled by pixels.
  double peer_us = 0;
  double copy_us = 0;
  double target = 1;      ///< The least `peer_us / ours_us` that we aim for.
  bool headline = false;  ///< Shown in the README's chart.
};

/// Whether `--only` lets a job run. Ask before preparing its data.
bool wanted(const std::string& job);
void report(const Row& row);

/// The "no cliffs" rows for noise of 4001x3001, pitched and tight: within 1.25x, a pixel, of 4096x3000.
void odd_width_jobs(const std::string& job, const LabPlan& plan, Kernel (*prepare)(const LabPlan&, const Setup&),
                    Format format);

/// "8192x8192 BGR".
std::string describe(Shape shape);

/// `const Jobs kJobs("gray", function);` at namespace scope adds a lab's jobs. Their names start with the lab's.
struct Jobs {
  Jobs(const char* lab, void (*run)());
};

/// Likewise for `--untuned`: the function makes up one job, and reports it.
struct UntunedJob {
  UntunedJob(const char* lab, void (*run)(Dice&));
};

}  // namespace bmplab::bench
