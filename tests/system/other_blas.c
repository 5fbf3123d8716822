/* Preloaded, this stands in for a BLAS that rounds differently. */
#include <dlfcn.h>
#include <float.h>
#include <gsl/gsl_cblas.h>

void cblas_dtrsv(const enum CBLAS_ORDER order, const enum CBLAS_UPLO Uplo,
                 const enum CBLAS_TRANSPOSE TransA, const enum CBLAS_DIAG Diag, const int N,
                 const double *A, const int lda, double *X, const int incX) {
    __typeof__(cblas_dtrsv) *real = dlsym(RTLD_NEXT, "cblas_dtrsv");
    real(order, Uplo, TransA, Diag, N, A, lda, X, incX);
    X[0] *= 1 + DBL_EPSILON;
}
