//! The ways in which our cubins differ from ptxas's. `docs/cubins.md` has the same list.

use crate::tally::{Class, Comparison};

pub const ALL: &[Class] = &[
    Class {
        name: "tool",
        reason: "the note .note.nv.tkinfo names gpuisa, and not ptxas",
        rewrite: |case| {
            let plain = |text: &str| match &*case.input {
                "section .note.nv.tkinfo" => Some(text.split_once(' ')?.1.into()),
                "contents .note.nv.tkinfo" => {
                    Some(text.split_once("Toolkit")?.1.split_once("Tool Name")?.0.into())
                }
                _ => None,
            };
            Some([plain(&case.ours)?, plain(&case.theirs)?])
        },
    },
    Class {
        name: "no debug frames",
        reason: "only a debugger reads .debug_frame, and the code does not tell what it has",
        rewrite: |case| left_out(case, case.input.ends_with(".debug_frame") && !is_mercury(case)),
    },
    Class {
        name: "no Mercury",
        reason: "only ptxas can write the second form of the code, and the flags say that it is not there",
        rewrite: |case| match case.theirs.strip_suffix("02") {
            Some(flags) if case.input == "header" => {
                Some([case.ours.clone(), format!("{flags}04")])
            }
            _ => left_out(case, is_mercury(case)),
        },
    },
    Class {
        name: "empty entries",
        reason: "ptxas leaves sections without relocations, and a symbol without a name",
        rewrite: |case| {
            let is_empty =
                case.input.starts_with("section .rela.text.") && case.theirs.starts_with("0 ");
            left_out(case, is_empty || case.input == "symbol (null)")
        },
    },
];

fn is_mercury(case: &Comparison) -> bool {
    case.input.contains(" .nv.merc.") || case.input.contains(" .nv.capmerc.")
}

fn left_out(case: &Comparison, holds: bool) -> Option<[String; 2]> {
    holds.then(|| [case.ours.clone(), String::new()])
}
