/* pqb_hand_over(entry). In assembly because it wipes its own stack. */
    .section .text.pqb_hand_over, "ax", %progbits
    .global pqb_hand_over
    .type pqb_hand_over, %function
pqb_hand_over:
    .option norelax         /* no address may count from gp, which is wiped too */
    /* The rest of RAM is the application's. Twice, since a glitch can end a loop early. */
    .rept 2
    la t0, pqb_ram_start
    la t1, pqb_used_ram_end
1:  sw zero, 0(t0)
    sw zero, 4(t0)
    sw zero, 8(t0)
    sw zero, 12(t0)
    addi t0, t0, 16
    bltu t0, t1, 1b

    /* All but x10, which is a0. */
    .irp n, 1,2,3,4,5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    li x\n, 0
    .endr
    .endr

    fence.i                 /* the image may have just been written */
    jr a0
    .size pqb_hand_over, . - pqb_hand_over
