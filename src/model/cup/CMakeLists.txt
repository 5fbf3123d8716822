# These may fuse multiplications and additions, since each of their stages is compiled once.
rollsweep_model(cup
  SOURCES case.c contacts.c cup.c friction.c impact.c lyapunov.c playback.c record.c
          simulation.c support.c world.c
  WIDE kernel.c queue.c segment.c
  OPTIONS -ffp-contract=fast -Wno-psabi)
