#include <nppi_color_conversion.h>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "bench/pixels.cuh"
#include "lab/kernels/gray/plan.hpp"

namespace bmplab::bench {
namespace {

struct ToGray {
  __device__ std::uint8_t operator()(uchar3 bgr) const { return Luma{}(bgr.z, bgr.y, bgr.x); }
};

PeerTime time_peers(ConstView picture) {
  const gray::Plan plan;
  const Ring in(picture), out(plan.output(picture));
  const NppStreamContext context = npp_context();
  const Npp32f weights[] = {0.114F, 0.587F, 0.299F};
  const double npp = time_us([&](int turn) {
    check_npp(nppiColorToGray_8u_C3C1R_Ctx(in[turn].data, in[0].stride, out[turn].data, out[0].stride,
                                           {picture.width, picture.height}, weights, context));
  });
  check_output("NPP", plan, picture, out, 1);

  const Ring flat_in(picture, Rows::tight), flat_out(plan.output(picture), Rows::tight);
  const double thrust = time_us([&](int turn) {
    const auto* const first = reinterpret_cast<const uchar3*>(flat_in[turn].data);
    thrust::transform(thrust::cuda::par_nosync.on(stream()), first, first + picture.pixels(), flat_out[turn].data,
                      ToGray{});
  });
  check_output("Thrust", plan, picture, flat_out, 0);
  return npp < thrust ? PeerTime{"NPP", npp} : PeerTime{"Thrust", thrust};
}

const Jobs kJobs("gray", [] { per_pixel_jobs("gray", gray::Plan(), rung<gray::optimized>, 0.95, 1, time_peers); });
const UntunedJob kUntuned("gray", [](Dice& dice) {
  untuned_pixel_job("gray", gray::Plan(), rung<gray::optimized>, dice, time_peers);
});

}  // namespace
}  // namespace bmplab::bench
