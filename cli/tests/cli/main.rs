//! The command, run as a user runs it.

mod asm;
mod compiled;
mod containers;
mod dis;
mod doc;
mod each_line;
mod elf;
mod explain;
mod flow;
mod hazards;
mod hex_text;
mod limits;
mod listings;
#[cfg(unix)]
mod macros;
mod manual;
mod mc;
mod no_ops;
#[cfg(unix)]
mod objects;
mod outputs;
mod pasted;
mod patch;
mod references;
mod run;
mod stored;
mod usage;
mod verify;
