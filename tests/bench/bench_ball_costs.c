/* The ball's kernel by itself: what its options cost, and its share of the core's peak rate. */
#include "model/ball/curvature.h"
#include "unit/ball_cases.h"

#include <signal.h>
#include <time.h>
#ifdef __x86_64__
#include <immintrin.h>
#include <ucontext.h>
#endif

enum {
    CASES = 960,
    ROUNDS = 5
};

static struct trial trials[CASES];

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The best time for one case, of a sweep that alternates between two. */
static double seconds_per_case(struct trial even, struct trial odd) {
    for (int i = 0; i < CASES; i++)
        trials[i] = i % 2 ? odd : even;
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = cpu_seconds();
        trials_solve(trials, CASES, isa_best());
        best = fmin(best, cpu_seconds() - start);
    }
    return best / CASES;
}

/* Each is another street, from gentle to steep. */
static double seconds_per_street(int harmonics) {
    enum {
        SIDE = 100
    };
    const double start = cpu_seconds();
    for (int i = 1; i <= SIDE; i++)
        for (int j = 1; j <= SIDE; j++)
            CHECK(curvature_min_radius(2.0 * i / SIDE, 1.0 * j / SIDE, harmonics, 1) > 0);
    return (cpu_seconds() - start) / (SIDE * SIDE);
}

static void print_cost(const char *what, double seconds, double usual) {
    printf("| %s | %.3g | %.3g |\n", what, 1e6 * seconds, seconds / usual);
}

static void print_costs(struct trial usual, double seconds) {
    const struct trial paired = WITH(usual, {"lyapunov", 1});
    const struct trial other = WITH(usual, {"kinematics", 1}, {"ball_inertia_z", 0.5});
    const struct trial brief = WITH(usual, {"duration", 0.01});
    printf("\n### Costs within the model\n\n| Work | µs | Default cases |\n|---|---|---|\n");
    print_cost("The default case", seconds, seconds);
    print_cost("With `lyapunov: on`", seconds_per_case(paired, paired), seconds);
    print_cost("With `arc_length` and unequal inertias", seconds_per_case(other, other), seconds);
    print_cost("Those in every other case", seconds_per_case(usual, other), seconds);
    print_cost("With `duration: 0.01`", seconds_per_case(brief, brief), seconds);
    print_cost("Osculating radius of a new street", seconds_per_street(1), seconds);
    print_cost("With 3 harmonics", seconds_per_street(3), seconds);
    print_cost("With 64 harmonics", seconds_per_street(MAX_HARMONICS), seconds);
}

/* The time of `free` over that of the same cases glued, by turns so that both meet the same noise.
 */
static double free_over_glued(struct trial (*free)(int index), bool must_roll) {
    double best[2] = {INFINITY, INFINITY};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        const int contact = round % 2 ? CONTACT_FREE : CONTACT_GLUED;
        for (int i = 0; i < CASES; i++)
            trials[i] = WITH(free(i), {"contact", contact});
        const double start = cpu_seconds();
        trials_solve(trials, CASES, isa_best());
        best[contact] = fmin(best[contact], cpu_seconds() - start);
    }
    for (int i = 0; i < CASES; i++)
        CHECK(trials[i].status == STATUS_OK &&
              (!must_roll || trial_result(&trials[i], "friction_required") < 0.5));
    return best[CONTACT_FREE] / best[CONTACT_GLUED];
}

static struct trial gentle_case(int index) {
    return BALL({"observer_mass", 0.05}, {"shake_acceleration", 1.0 * index / CASES});
}

/* A spread over the grid of configs/bench_ball.yaml */
static struct trial grid_case(int index) {
    const int frequency = index / 8 % 8, radius = index / 64 % 4;
    return BALL({"street_amplitude", 0.5 * (index % 8) / 7},
                {"street_frequency", 0.05 + 0.05 * frequency}, {"ball_radius", 0.5 + 0.5 * radius},
                {"shake_acceleration", index * 27 % 64 / 63.0});
}

static void print_free_costs(void) {
    printf("\n### A free ball\n\n| Cases | Time over glued |\n|---|---|\n");
    printf("| That never slip | %.2f |\n", free_over_glued(gentle_case, true));
    printf("| Of the benchmark's grid | %.2f |\n", free_over_glued(grid_case, false));
}

#ifdef __x86_64__
/* Virtual machines seldom have performance counters, so the kernel's arithmetic is counted by
 * trapping after every instruction. */
static volatile struct {
    long fused, multiplies, others;
    bool wanted;
} counted;

enum {
    TRAP_FLAG = 0x100
};

/* Looks for packed double arithmetic in the VEX and EVEX encodings. */
static void count_instruction(const unsigned char *code) {
    const int length = code[0] == 0x62 ? 4 : code[0] == 0xc4 ? 3 : code[0] == 0xc5 ? 2 : 0;
    if (length == 0 || (code[length == 2 ? 1 : 2] & 3) != 1)
        return;
    const int map = length == 2 ? 1 : code[1] & 7, opcode = code[length];
    if (map == 2 && opcode >= 0x98 && opcode <= 0xbe && (opcode & 9) == 8)
        counted.fused++;
    else if (map == 1 && opcode == 0x59)
        counted.multiplies++;
    else if (map == 1 && (opcode == 0x51 || opcode == 0x58 || opcode == 0x5c || opcode == 0x5e))
        counted.others++; /* root, sum, difference, quotient */
}

static void on_trap(int signal, siginfo_t *info, void *context) {
    (void)signal;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (info->si_code == TRAP_TRACE)
        count_instruction(info->si_addr);
    registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (counted.wanted ? TRAP_FLAG : 0);
}

/* Defines a function that times independent multiply-adds, in seconds each. */
#define PEAK(name, isa, type, fmadd)                                                               \
    __attribute__((target(isa))) static double name(void) {                                        \
        enum {                                                                                     \
            CHAINS = 12,                                                                           \
            TURNS = 10000000                                                                       \
        };                                                                                         \
        type sums[CHAINS] = {{0}}, factor = {0};                                                   \
        const double start = cpu_seconds();                                                        \
        for (int turn = 0; turn < TURNS; turn++)                                                   \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) {                            \
                type sum = sums[i];                                                                \
                __asm__ volatile(fmadd " %1, %1, %0" : "+v"(sum) : "v"(factor));                   \
                sums[i] = sum;                                                                     \
            }                                                                                      \
        return (cpu_seconds() - start) / TURNS / CHAINS;                                           \
    }
PEAK(peak_avx2, "avx2,fma", __m256d, "vfmadd231pd")
PEAK(peak_avx512, "avx512f", __m512d, "vfmadd231pd")

static void print_peak_share(struct trial usual, double seconds) {
    const enum isa isa = isa_best();
    if (isa == ISA_BASELINE)
        return;
    const int lanes = isa == ISA_AVX512 ? 8 : 4;
    const double steps = result_of(usual, "steps") + 1; /* with the one that opens a case */
    double peak = INFINITY;
    for (int round = 0; round < ROUNDS; round++)
        peak = fmin(peak, isa == ISA_AVX512 ? peak_avx512() : peak_avx2());

    /* One case costs the instructions of a whole vector. */
    struct trial sample = WITH(usual, {"duration", 2});
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    counted.wanted = true;
    raise(SIGTRAP);
    trials_solve(&sample, 1, isa);
    counted.wanted = false;

    const double per_step = 1 / (trial_result(&sample, "steps") + 1);
    const double flops =
        per_step * (double)(2 * counted.fused + counted.multiplies + counted.others);
    const double products = per_step * (double)(counted.fused + counted.multiplies);
    const double rate = flops * steps / seconds, peak_rate = 2 * lanes / peak;
    printf(
        "\n### Share of the peak rate\n\n| Flops a step | GFlop/s | Peak GFlop/s | Share "
        "| Multipliers busy |\n|---|---|---|---|---|\n| %.0f | %.0f | %.0f | %.0f%% | %.0f%% |\n",
        flops, 1e-9 * rate, 1e-9 * peak_rate, 100 * rate / peak_rate,
        100 * products * steps / lanes * peak / seconds);
}
#endif

int main(void) {
    const struct trial usual = trial_of(model_find("ball"));
    const double seconds = seconds_per_case(usual, usual);
    print_costs(usual, seconds);
    print_free_costs();
#ifdef __x86_64__
    print_peak_share(usual, seconds);
#endif
    return checks_failed > 0;
}
