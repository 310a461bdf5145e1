//! The command, run as a user runs it.

mod asm;
mod dis;
mod each_line;
mod elf;
mod run;
mod usage;
mod verify;
