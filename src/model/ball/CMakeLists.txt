# Without contraction, only the multiply-adds written as wide_fma are fused. A case then has the
# same bits in every inlined copy of the equations.
rollsweep_model(ball SOURCES ball.c curvature.c trajectory.c WIDE native.c gsl.c
                OPTIONS -ffp-contract=off)
