/* The monitor runs in thread mode on the main stack, and the sandbox unprivileged on the process
 * stack. Each leaves by SVC, and the handler returns to the other. Armv6-M is enough. */
    .syntax unified
    .thumb

    .equ TO_MONITOR, 0xfffffff9
    .equ TO_SANDBOX, 0xfffffffd
    .equ TEST_PROCESS_STACK, 29 /* shifts that bit of EXC_RETURN into the sign */
    .equ TEST_EXCEPTION_NUMBER, 23
    .equ STACKED_XPSR, 28

    .section .text.pqb_port_sandbox_switch, "ax", %progbits
    .global pqb_port_sandbox_switch
    .type pqb_port_sandbox_switch, %function
pqb_port_sandbox_switch:
    /* The core keeps the other registers. Neither side sees any of the other's. */
#ifdef __ARM_ARCH_6M__
    push {r4-r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r4-r7}
#else
    push {r3-r11, lr}
#endif
    .irp register, r4, r5, r6, r7
    movs \register, #0
    .endr
    .irp register, r8, r9, r10, r11
    mov \register, r4
    .endr
    movs r0, #1
    svc #0
#ifdef __ARM_ARCH_6M__
    pop {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4-r7, pc}
#else
    pop {r3-r11, pc}
#endif
    udf #0
    .size pqb_port_sandbox_switch, . - pqb_port_sandbox_switch

    .section .text.pqb_sandbox_handlers, "ax", %progbits
    .global pqb_sandbox_fault_handler
    .type pqb_sandbox_fault_handler, %function
pqb_sandbox_fault_handler:
    mov r0, lr
    lsls r0, #TEST_PROCESS_STACK
    bmi report_fault
    push {r0, lr}
    bl pqb_fault_handler
    pop {r0, pc}
report_fault:
    movs r0, #0
    str r0, [sp]            /* the monitor's r0 */
    b to_monitor
    .size pqb_sandbox_fault_handler, . - pqb_sandbox_fault_handler

    .global pqb_sandbox_svc_handler
    .type pqb_sandbox_svc_handler, %function
pqb_sandbox_svc_handler:
    mov r0, lr
    lsls r0, #TEST_PROCESS_STACK
    bmi to_monitor

    /* An SVC whose frame could not be stacked is still pending after that fault. */
    ldr r0, [sp]
    cmp r0, #0
    beq to_monitor

    /* The sandbox can lay its frame where the monitor writes its answer. Armv6-M does not say what
     * a return to thread mode does with an exception's number. */
    mrs r0, psp
    ldr r0, [r0, #STACKED_XPSR]
    lsls r0, #TEST_EXCEPTION_NUMBER
    bne report_fault

    movs r0, #1
    msr control, r0
    mrs r0, control
    lsrs r0, #1
    bcc halt
    ldr r0, =TO_SANDBOX
    mov lr, r0
    bx lr
to_monitor:
    movs r0, #0
    msr control, r0
    ldr r0, =TO_MONITOR
    mov lr, r0
    bx lr
halt:
    wfi
    b halt
    .pool
    .size pqb_sandbox_svc_handler, . - pqb_sandbox_svc_handler
