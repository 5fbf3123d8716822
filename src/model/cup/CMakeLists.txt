# The kernel may fuse multiplications and additions, since each of its stages is compiled once.
rollsweep_model(cup
  SOURCES case.c contacts.c cup.c impact.c lyapunov.c record.c segment.c simulation.c world.c
  WIDE kernel.c
  OPTIONS -ffp-contract=fast)
