/* Calls pqb_leave_zephyr() as Zephyr's main thread would, and stops at `stop`. */
    .section .text.start, "ax"
    .global _start, stop, pqb_main
    .weak pqb_soc_leave
#ifdef __riscv
_start:
    call pqb_leave_zephyr
stop:
pqb_main:
    nop

pqb_soc_leave:
    li t0, 0x40000000
    sw zero, 4(t0)
    ret
#else
    .syntax unified
    .thumb_func
_start:
    mov r0, sp
    msr psp, r0
    subs r0, #128
    msr msp, r0
    movs r0, #2
    msr control, r0
    isb
#ifdef CONFIG_ARMV7_M_ARMV8_M_MAINLINE
    movs r0, #0x20
    msr basepri, r0
#endif
#ifdef CONFIG_CPU_CORTEX_M_HAS_SPLIM
    ldr r0, =0x20000000
    msr msplim, r0
    msr psplim, r0
#endif
    bl pqb_leave_zephyr
    movs r0, #0
    movs r1, #0
#ifdef CONFIG_CPU_CORTEX_M_HAS_SPLIM
    mrs r0, msplim
    mrs r1, psplim
#endif
stop:
    nop

    .thumb_func
pqb_soc_leave:
    ldr r0, =0x40000000
    movs r1, #0
    str r1, [r0, #4]
    bx lr
#endif
