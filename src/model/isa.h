/* The instruction sets for which the kernels are built. */
#ifndef ROLLSWEEP_ISA_H
#define ROLLSWEEP_ISA_H

/* Each includes those before it. Off x86-64 there is only the baseline. */
enum isa {
    ISA_BASELINE,
    ISA_AVX2,
    ISA_AVX512,
    ISA_COUNT,
};

extern const char *const isa_names[ISA_COUNT + 1]; /* NULL-terminated */

/* The widest that this CPU runs. */
enum isa isa_best(void);

/* ISA_COUNT for an unknown name. */
enum isa isa_find(const char *name);

/* For what a wide file exports as WIDE_NAME(name): ISA_DECLARE(type, name) declares every build of
 * it, and {ISA_LIST(name)} initialises an array of pointers to them, indexed by enum isa. */
#ifdef __x86_64__
#define ISA_DECLARE(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define ISA_LIST(name) &name##_baseline, &name##_avx2, &name##_avx512
#else
#define ISA_DECLARE(type, name) extern type name##_baseline
#define ISA_LIST(name) &name##_baseline
#endif

#endif
