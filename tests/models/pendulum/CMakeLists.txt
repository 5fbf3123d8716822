rollsweep_model(pendulum SOURCES pendulum.c SYSTEM system.c LIBRARY test_support)
