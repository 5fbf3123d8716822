#include "compile/libraries.h"

#include "compile/cache.h"
#include "compile/process.h"
#include "model/common.h"
#include "util/memory.h"
#include "util/stop.h"

#include <stdlib.h>
#include <string.h>

/* Sweeps with the same source share a library. */
static int want(struct libraries *libraries, const char *source, bool narrow, size_t sweep) {
    for (size_t i = 0; i < libraries->count; i++)
        if (libraries->list[i].narrow == narrow && strcmp(libraries->list[i].source, source) == 0)
            return (int)i;
    libraries->list = memory_grow(libraries->list, libraries->count, sizeof *libraries->list);
    libraries->list[libraries->count] =
        (struct library){.source = memory_must(strdup(source)), .narrow = narrow, .sweep = sweep};
    return (int)libraries->count++;
}

static void list_wanted(struct libraries *libraries, const struct plan *plan) {
    libraries->uses = memory_zeroed(libraries->sweep_count = plan->count, sizeof *libraries->uses);
    for (size_t s = 0; s < plan->count; s++) {
        const struct sweep *sweep = &plan->sweeps[s];
        struct library_use *use = &libraries->uses[s];
        *use = (struct library_use){-1, -1};
        if (!sweep->model->print)
            continue;
        char *source = sweep->model->print(sweep->model);
        use->wide = want(libraries, source, false, s);
        if (sweep_meets(sweep, (struct condition)UNLESS(integrator, native)))
            use->narrow = want(libraries, source, true, s);
        free(source);
    }
}

static void forget(struct library *library) {
    free(library->bytes);
    library->bytes = NULL;
    library->handle = NULL;
}

/* Gives whether it has them all. An entry that does not load here is as good as none. */
static bool fetch(struct libraries *libraries, struct cache *cache, const struct compiler *compiler,
                  enum isa isa) {
    bool all = true;
    for (size_t i = 0; i < libraries->count; i++) {
        struct library *library = &libraries->list[i];
        if (library->isa != isa || !library->handle)
            forget(library);
        library->isa = isa;
        if (library->handle ||
            (cache_fetch(cache, compiler, library) && library_load(library, &(struct error){""})))
            continue;
        forget(library);
        all = false;
    }
    return all;
}

/* Keeps those that are done even if another has failed, or a stop has cut it short. */
static bool compile(struct libraries *libraries, struct cache *cache,
                    const struct compiler *compiler, struct error *error) {
    const struct library *failed = NULL;
    bool ok = compiler_build(compiler, libraries->list, libraries->count, &failed, error);
    for (size_t i = 0; i < libraries->count; i++) {
        struct library *library = &libraries->list[i];
        struct error cause;
        if (!library->bytes || library->handle)
            continue;
        if (library_load(library, &cause)) {
            cache_store(cache, compiler, library);
        } else if (ok) {
            ok = FAIL(error, "what the C compiler '%s' made cannot be loaded: %s",
                      text_excerpt(compiler->command).text, cause.text);
            failed = library;
        }
    }
    if (!ok)
        libraries->failed_sweep = failed->sweep;
    return ok;
}

/* For a node without a working compiler: what any other has left in the cache. */
static bool make_do(struct libraries *libraries, struct cache *cache,
                    const struct compiler *compiler, enum isa *isa, bool may_narrow,
                    const struct error *cause) {
    for (int tried = (int)*isa; tried >= (may_narrow ? 0 : (int)*isa); tried--) {
        if (!fetch(libraries, cache, NULL, (enum isa)tried))
            continue;
        if (tried != (int)*isa)
            error_warn("%s; using the cached %s code, though 'rollsweep check CONFIG --isa %s' "
                       "where there is a compiler would give faster code",
                       cause->text, isa_names[tried], isa_names[*isa]);
        else if (compiler->version)
            error_warn("%s; using the cached code of another", cause->text);
        *isa = (enum isa)tried;
        return true;
    }
    return false;
}

static bool find_code(struct libraries *libraries, struct cache *cache, enum isa *isa,
                      bool may_narrow, struct error *error) {
    struct compiler compiler;
    compiler_find(&compiler);
    for (size_t i = 0; i < libraries->count; i++)
        libraries->list[i].isa = *isa;
    struct error cause = {""};
    const bool ok =
        (compiler.version && fetch(libraries, cache, &compiler, *isa)) ||
        compile(libraries, cache, &compiler, &cause) ||
        (!process_interrupted() && make_do(libraries, cache, &compiler, isa, may_narrow, &cause));
    compiler_free(&compiler);
    if (ok)
        return true;
    if (process_interrupted())
        return stop_give_up(error, "the model was compiled");
    return FAIL(error,
                "the model cannot be compiled: %s; install gcc or clang, or name one in CC, or "
                "fill the cache with 'rollsweep check CONFIG --isa %s' where there is one",
                cause.text, isa_names[*isa]);
}

static void name_compilers(struct libraries *libraries) {
    struct phrase *names = &libraries->compilers;
    for (size_t i = 0; i < libraries->count; i++)
        if (!strstr(names->text, libraries->list[i].compiler.text))
            text_append(names, "%s%s", i ? "; " : "", libraries->list[i].compiler.text);
}

bool libraries_obtain(struct libraries *libraries, const struct plan *plan, enum isa *isa,
                      bool may_narrow, struct error *error) {
    list_wanted(libraries, plan);
    if (libraries->count == 0)
        return true;
    process_defer_signals();
    struct cache cache;
    cache_open(&cache);
    const bool ok = find_code(libraries, &cache, isa, may_narrow, error);
    libraries->unkept = cache.unkept;
    cache_close(&cache);
    process_admit_signals();
    name_compilers(libraries);
    return ok;
}

void libraries_attach(const struct libraries *libraries, const struct plan *plan) {
    for (size_t s = 0; libraries->count && s < plan->count; s++) {
        const struct library_use use = libraries->uses[s];
        if (use.wide >= 0)
            library_attach(plan->sweeps[s].model, &libraries->list[use.wide],
                           use.narrow < 0 ? NULL : &libraries->list[use.narrow]);
    }
}

void libraries_free(struct libraries *libraries) {
    for (size_t i = 0; i < libraries->count; i++) {
        free(libraries->list[i].source);
        free(libraries->list[i].bytes);
    }
    free(libraries->list);
    free(libraries->uses);
    *libraries = (struct libraries){0};
}
