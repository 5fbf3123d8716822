/* For stack_offset.py. */
#include <alloca.h>
#include <stdint.h>

void call_at(uintptr_t offset, void (*work)(void));

/* Calls `work` with the stack at a place in a cache line that depends on the offset alone. */
void call_at(uintptr_t offset, void (*work)(void)) {
    volatile char *room = alloca(64 + ((uintptr_t)__builtin_frame_address(0) - offset) % 64);
    room[0] = 0;
    work();
    room[0] = 1;
}
