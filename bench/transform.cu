#include <nppi_color_conversion.h>

#include "bench/pixels.cuh"
#include "lab/kernels/transform/plan.hpp"

namespace bmplab::bench {
namespace {

PeerTime time_npp(ConstView picture) {
  const Ring in(picture), out(picture.shape());
  const NppStreamContext context = npp_context();
  Npp32f twist[3][4] = {};
  for (int i = 0; i < 9; ++i) twist[i / 3][i % 3] = static_cast<float>(transform::kSepia[2 - i / 3][2 - i % 3]);
  const double us = time_us([&](int turn) {
    check_npp(nppiColorTwist32f_8u_C3R_Ctx(in[turn].data, in[0].stride, out[turn].data, out[0].stride,
                                           {picture.width, picture.height}, twist, context));
  });
  check_output("NPP", transform::Plan(transform::kSepia), picture, out, 1);
  return {"NPP", us};
}

const Jobs kJobs("transform", [] {
  per_pixel_jobs("transform", transform::Plan(transform::kSepia), rung<transform::optimized>, 0.9, 1.6, time_npp);
});
const UntunedJob kUntuned("transform", [](Dice& dice) {
  untuned_pixel_job("transform", transform::Plan(transform::kSepia), rung<transform::optimized>, dice, time_npp);
});

}  // namespace
}  // namespace bmplab::bench
