// Each intrinsic on 1,024 seeded and extreme operands, printed as one hash.
#include <algorithm>
#include <random>

#include "lab/kernels/ptx.cuh"
#include "tests/emulator/cases.cuh"

namespace bmplab::cases {
namespace {

constexpr int kThreads = 1024;
constexpr unsigned kAll = ~0U;

// clang-format off
#define BMPLAB_PAIR(X, name) X(name##2(a, b)) X(name##4(a, b))
#define BMPLAB_ROUNDINGS(X, name) X(name##_rn(f)) X(name##_rz(f)) X(name##_rd(f)) X(name##_ru(f))
#define BMPLAB_EXPRESSIONS(X) \
  X(__popc(a)) X(__clz(a)) X(__ffs(a)) X(__brev(a)) X(__clzll(wide)) X(__ffsll(wide)) X(__brevll(wide) >> 7) \
  X(__mulhi(i, j)) X(__umulhi(a, b)) X(__umul64hi(wide, ~wide)) X(__mul24(i, j)) X(__umul24(a, b)) X(__sad(i, j, c)) \
  X(__usad(a, b, c)) X(__rhadd(i, j)) X(__uhadd(a, b)) X(min(i, b)) X(max(i, j)) X(__byte_perm(a, b, c)) \
  X(__funnelshift_l(a, b, c)) X(__funnelshift_r(a, b, c)) X(__funnelshift_lc(a, b, c % 64)) \
  X(__funnelshift_rc(a, b, c % 64)) X(__dp4a(a, b, c)) X(__dp4a(i, j, k)) X(__dp2a_lo(a, b, c)) X(__dp2a_hi(i, j, k)) \
  BMPLAB_PAIR(X, __vadd) BMPLAB_PAIR(X, __vsub) BMPLAB_PAIR(X, __vaddus) BMPLAB_PAIR(X, __vsubss) \
  BMPLAB_PAIR(X, __vavgu) BMPLAB_PAIR(X, __vavgs) BMPLAB_PAIR(X, __vmaxu) BMPLAB_PAIR(X, __vmins) \
  BMPLAB_PAIR(X, __vabsdiffs) BMPLAB_PAIR(X, __vsadu) BMPLAB_PAIR(X, __vcmpgtu) BMPLAB_PAIR(X, __vsetles) \
  X(__vcmpeq4(a, b)) X(__vabsss4(a)) X(__vneg2(a)) X(__vimin3_u32(a, b, c)) X(__vimax3_s16x2(a, b, c)) \
  X(__vimin_s32_relu(i, j)) X(__viaddmax_u32(a, b, c)) \
  BMPLAB_ROUNDINGS(X, __float2int) BMPLAB_ROUNDINGS(X, __float2uint) X(__float2int_rn(__uint_as_float(a))) \
  X(__float_as_uint(__saturatef(f / 64))) X(__float_as_uint(__fmaf_rn(f, f, 0.1F))) X(__float_as_uint(max(f, 1.0F))) \
  X(ptx::dot2<true>(a, b, k)) X(ptx::pack_clamped(i >> 22, j >> 22, c)) \
  X(__shfl_sync(kAll, a, b)) X(__shfl_sync(kAll, a, b, 8)) X(__shfl_up_sync(kAll, a, 3)) \
  X(__shfl_up_sync(kAll, a, 3, 8)) X(__shfl_down_sync(kAll, a, 5)) X(__shfl_down_sync(kAll, a, 5, 16)) \
  X(__shfl_xor_sync(kAll, a, 9)) X(__shfl_xor_sync(kAll, a, 9, 8)) X(__shfl_xor_sync(kAll, wide, 1) >> 13) \
  X(__shfl_xor_sync(half, a, 2)) X(__float_as_uint(__shfl_down_sync(kAll, f, 1))) X(__ballot_sync(kAll, a & 1)) \
  X(__ballot_sync(half, a & 1) & half) X(__any_sync(half, a % 16 == 1)) X(__all_sync(kAll, a % 32 != 1)) \
  X(__match_any_sync(kAll, a % 5)) X(__syncthreads_count(a & 1)) X(__syncthreads_or(a == 1)) \
  X(__syncthreads_and(a != 1)) BMPLAB_AMPERE(X)
#if defined(BMPLAB_EMULATED) || !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define BMPLAB_AMPERE(X) \
  X(__reduce_add_sync(kAll, i)) X(__reduce_min_sync(half, i)) X(__reduce_max_sync(kAll, a)) X(__reduce_xor_sync(half, a))
#else
#define BMPLAB_AMPERE(X)
#endif
// clang-format on

__global__ void __launch_bounds__(kThreads) evaluate(const unsigned* operands, unsigned* results) {
  const unsigned t = threadIdx.x, a = operands[t], b = operands[kThreads + t], c = operands[2 * kThreads + t];
  const int i = a, j = b, k = c;
  const unsigned long long wide = static_cast<unsigned long long>(b) << 32 | a;
  const float f = float(i % 1000) / 4;
  const unsigned half = t % 32 < 16 ? 0xFFFF : 0xFFFF0000;
  results += t;
#define BMPLAB_EVALUATE(...) *results = unsigned(__VA_ARGS__), results += kThreads;
  BMPLAB_EXPRESSIONS(BMPLAB_EVALUATE)
}

__global__ void __launch_bounds__(kThreads) multiply(const unsigned* operands, unsigned* results) {
  __shared__ uint4 rows[768];
  const unsigned t = threadIdx.x;
  if (t < 768) ptx::copy_async<16>(&rows[t], &operands[4 * t]);
  ptx::commit_copies();
  ptx::wait_for_copies();
  __syncthreads();
  std::uint32_t a[4], b[2], one[1];
  ptx::load_matrices<4>(a, &rows[t * 7 % 768]);
  ptx::load_matrices<2>(b, &rows[t * 5 % 768]);
  ptx::load_matrices<1>(one, &rows[t % 768]);
  int c[4] = {int(t), 1, -2, 3};
  ptx::multiply_add(c, {a[0], a[1], a[2], a[3]}, b[0], b[1]);
  results[t] = a[0] + 3 * a[1] + 5 * a[2] + 7 * a[3] + 11 * b[0] + 13 * b[1] + 17 * one[0];
  results[kThreads + t] = c[0] + 3U * c[1] + 5U * c[2] + 7U * c[3];
}

void print_hashes(void (*kernel)(const unsigned*, unsigned*), const std::vector<const char*>& names) {
  const unsigned extremes[] = {0, 1, kAll, 0x80000000, 0x7FFFFFFF, 0x80808080, 0x7F7F7F7F, 0x8000FFFF};
  std::mt19937 random(1);
  std::vector<unsigned> words(3 * kThreads);
  for (unsigned& word : words) word = random() % 4 == 0 ? extremes[random() % 8] : unsigned(random());
  const Buffer<unsigned> operands(3 * kThreads), results(int(names.size()) * kThreads);
  cudaMemcpy(operands, words.data(), words.size() * sizeof(unsigned), cudaMemcpyHostToDevice);
  kernel<<<1, kThreads>>>(operands, results);
  const std::vector<unsigned> values = results.values();
  for (std::size_t row = 0; row < names.size(); ++row) {
    std::uint64_t hash = 0;
    for (int t = 0; t < kThreads; ++t) hash = hash * 1000003 + values[row * kThreads + t];
    printf("%s: %016lx\n", names[row], hash);
  }
}

#define BMPLAB_NAME(...) #__VA_ARGS__,
void expressions() { print_hashes(evaluate, {BMPLAB_EXPRESSIONS(BMPLAB_NAME)}); }
void tensor_cores() { print_hashes(multiply, {"ldmatrix", "mma"}); }

}  // namespace

std::span<const Case> intrinsics() {
  static const Case cases[] = {BMPLAB_CASE(expressions), BMPLAB_CASE(tensor_cores)};
  return cases;
}

}  // namespace bmplab::cases
