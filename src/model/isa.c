#include "model/isa.h"

#include <strings.h>

const char *const isa_names[ISA_COUNT + 1] = {"baseline", "avx2", "avx512"};

enum isa isa_best(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return ISA_BASELINE;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl"))
        return ISA_AVX2;
    return ISA_AVX512;
#else
    return ISA_BASELINE;
#endif
}

enum isa isa_find(const char *name) {
    enum isa isa = ISA_BASELINE;
    while (isa < ISA_COUNT && strcasecmp(isa_names[isa], name) != 0)
        isa++;
    return isa;
}
