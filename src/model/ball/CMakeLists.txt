rollsweep_model(ball SOURCES ball.c curvature.c SYSTEM system.c)
