# Without contraction, only the multiply-adds written as wide_fma are fused. A case then has the
# same bits in every inlined copy of the equations.
set(options -ffp-contract=off)
if(ROLLSWEEP_SANITIZE)
  list(APPEND options -O1) # at -O3 the instrumented kernels take four times as long to compile
endif()
rollsweep_model(ball SOURCES ball.c curvature.c trajectory.c WIDE native.c gsl.c OPTIONS ${options})
