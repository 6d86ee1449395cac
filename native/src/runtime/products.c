// Sends ggml's matrix products to the build of them that suits this processor. See build.cmake.
#include <stdlib.h>

struct ggml_compute_params;
#include "llamafile/sgemm.h"

__typeof__(llamafile_sgemm) products_avx2, products_avx512;

static __typeof__(llamafile_sgemm) *chosen;

__attribute__((constructor, target("no-avx"))) static void choose(void) {
    __builtin_cpu_init();
    bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vnni");
    chosen = has_avx512 && !getenv("VOICELANE_NO_AVX512") ? products_avx512 : products_avx2;
}

bool llamafile_sgemm(const struct ggml_compute_params *params, int64_t m, int64_t n, int64_t k, const void *a,
                     int64_t lda, const void *b, int64_t ldb, void *c, int64_t ldc, int a_type, int b_type, int c_type) {
    return chosen(params, m, n, k, a, lda, b, ldb, c, ldc, a_type, b_type, c_type);
}
