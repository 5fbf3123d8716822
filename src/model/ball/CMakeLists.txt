rollsweep_model(ball SOURCES ball.c coulomb.c curvature.c SYSTEM system.c)
