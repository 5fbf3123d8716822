# These may fuse multiplications and additions, since each of their stages is compiled once.
rollsweep_model(cup
  SOURCES case.c contacts.c cup.c friction.c impact.c lyapunov.c playback.c record.c segment.c
          simulation.c support.c world.c
  WIDE kernel.c queue.c
  OPTIONS -ffp-contract=fast -Wno-psabi)
# Here only the multiply-adds written as wide_fma are fused, so that symmetric terms cancel exactly.
rollsweep_wide(models cup_taylor SOURCES taylor.c OPTIONS -ffp-contract=off)
