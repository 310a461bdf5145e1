//! `nvdisasm -plr` as an oracle for the registers that SASS reads and writes. It only reads cubins, so
//! the words go in the place of a compiled kernel's.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection};

use crate::nvdisasm::Word;
use crate::tools;

/// The most words in one run. The time of a run grows faster than their number.
const BATCH: usize = 700;
const EXIT: Word = 0x000f_ea00_0380_0000_0000_0000_0000_794d_u128.to_le_bytes();
const FILES: [(&str, &str); 4] = [("GPR", "R"), ("PRED", "P"), ("UGPR", "UR"), ("UPRED", "UP")];

/// Registers by name, such as `R4` and `UP0`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Uses {
    pub reads: BTreeSet<String>,
    pub writes: BTreeSet<String>,
}

/// What each of `words` reads and writes on a chip such as `sm_90a`. nvdisasm must accept them all, and
/// each must go on to the next.
pub fn uses(chip: &str, words: &[Word]) -> Result<Vec<Uses>> {
    let mut cubin = fs::read(carrier(chip)?)?;
    let file = object::File::parse(&*cubin)?;
    let range = file.section_by_name(".text.carrier").and_then(|section| section.file_range());
    let (start, size) = range.context("the cubin has no code")?;
    let mut all = Vec::new();
    for batch in words.chunks(BATCH) {
        let (code, _) = cubin[start as usize..][..size as usize].as_chunks_mut();
        code.fill(EXIT);
        code[..batch.len()].copy_from_slice(batch);
        let patched = tools::scratch_file(&cubin)?;
        let mut nvdisasm = tools::cuda("nvdisasm", "nvdisasm")?;
        let listing =
            tools::run(nvdisasm.args(["-c", "-plr", "-lrm", "narrow"]).arg(patched.path()))?;
        let found = read_chart(str::from_utf8(&listing)?);
        ensure!(
            found.len() >= batch.len(),
            "nvdisasm charts {} of {} words",
            found.len(),
            batch.len()
        );
        all.extend(found.into_iter().take(batch.len()));
    }
    Ok(all)
}

/// The same, with `None` for the words that make nvdisasm give up on its chart. It tries the opcodes of a
/// failed batch apart.
pub fn uses_where_charted(chip: &str, words: &[Word]) -> Result<Vec<Option<Uses>>> {
    carrier(chip)?;
    let opcode = |word: &Word| [word[0], word[1] & 1];
    let mut all = Vec::new();
    let mut open: Vec<&[Word]> = words.chunks(BATCH).rev().collect();
    while let Some(batch) = open.pop() {
        let runs: Vec<_> = batch.chunk_by(|one, next| opcode(one) == opcode(next)).collect();
        match uses(chip, batch) {
            Ok(found) => all.extend(found.into_iter().map(Some)),
            Err(error) if runs.len() == 1 => {
                eprintln!(
                    "{chip}: no chart for {:#034x}: {}",
                    u128::from_le_bytes(batch[0]),
                    error.to_string().lines().last().unwrap_or_default()
                );
                all.extend(batch.iter().map(|_| None));
            }
            Err(_) => {
                let (first, second) =
                    batch.split_at(runs[..runs.len() / 2].iter().map(|run| run.len()).sum());
                open.extend([second, first]);
            }
        }
    }
    Ok(all)
}

/// A cubin whose one kernel is longer than a batch.
fn carrier(chip: &str) -> Result<std::path::PathBuf> {
    // ptxas knows sm_101 only by its newer name.
    let chip = if chip == "sm_101" { "sm_110" } else { chip };
    tools::cached(&format!("carrier-{chip}-{BATCH}.cubin"), |cubin| {
        let body = "pmevent 1;\n".repeat(BATCH + 1);
        let ptx = format!(
            ".version 9.4\n.target {chip}\n.address_size 64\n.visible .entry carrier() {{\n{body}}}\n"
        );
        let ptx = tools::scratch_file(ptx)?;
        let mut ptxas = tools::cuda("nvcc", "ptxas")?;
        tools::run(ptxas.args(["-arch", chip, "-o"]).arg(cubin).arg(ptx.path())).map(drop)
    })
}

/// The chart stands right of the code. Its head names the files, and has each register's number
/// from top to bottom. Below, `v` is a read, `^` a write and `x` both.
fn read_chart(listing: &str) -> Vec<Uses> {
    let mut rows = listing.lines().filter_map(|line| line.split_once("// |"));
    let titles: Vec<_> = rows.next().map_or("", |row| row.1).split('|').map(str::trim).collect();
    let mut head = Vec::new();
    for (_, chart) in rows.by_ref() {
        head.push(chart.as_bytes());
        if chart.contains('#') {
            break;
        }
    }
    let name = |column: usize| {
        let title = titles[head.last()?[..column].iter().filter(|&&byte| byte == b'|').count()];
        let digits = head.iter().map(|row| char::from(row[column])).filter(char::is_ascii_digit);
        let number: u16 = digits.collect::<String>().parse().ok()?;
        Some(format!("{}{number}", FILES.iter().find(|file| file.0 == title)?.1))
    };
    let marked = |chart: &str, mark| {
        chart.match_indices([mark, 'x']).filter_map(|(column, _)| name(column)).collect()
    };
    let instructions = rows.filter(|(code, _)| code.trim_start().starts_with("/*"));
    instructions
        .map(|(_, chart)| Uses { reads: marked(chart, 'v'), writes: marked(chart, '^') })
        .collect()
}
