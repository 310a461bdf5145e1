/* The stack's top and the entry point, and then all else. There are no variables to set up. */
ENTRY(reset)
SECTIONS {
  .text 0 : { LONG(0x20002000) LONG(reset | 1) *(.text*) *(.rodata*) }
  .data : { *(.data*) *(.bss*) }
  /DISCARD/ : { *(.ARM.exidx*) }
}
ASSERT(SIZEOF(.data) == 0, "something takes static RAM")
