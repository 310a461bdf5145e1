/* QEMU's mps2-an386 has more, but this is all that the firmware may take. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  RAM   : ORIGIN = 0x20000000, LENGTH = 8K
}
