//! `nvdisasm -plr` as an oracle for the registers that SASS reads and writes. It only reads cubins, so
//! the words go in the place of a compiled kernel's.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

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
        let listing = chart(patched.path())?;
        let [reads, writes] = ["vx", "^x"].map(|marks| read_chart(&listing, marks));
        let found = Vec::from_iter(
            reads.into_iter().zip(writes).map(|(reads, writes)| Uses { reads, writes }),
        );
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

/// For each function of a cubin, the name of its section and what is live before each of its instructions.
pub fn live(cubin: &Path) -> Result<Vec<(String, Vec<BTreeSet<String>>)>> {
    let listing = chart(cubin)?;
    let sections = listing.split("\t.section\t").skip(1);
    let named = sections.filter_map(|section| {
        Some((section.split_once(',')?.0.into(), read_chart(section, "vx:")))
    });
    Ok(named.collect())
}

fn chart(cubin: &Path) -> Result<String> {
    let mut nvdisasm = tools::cuda("nvdisasm", "nvdisasm")?;
    Ok(String::from_utf8(tools::run(nvdisasm.args(["-c", "-plr", "-lrm", "narrow"]).arg(cubin))?)?)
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
        tools::ptxas(chip, ptx, cubin)
    })
}

/// The chart stands right of the code. Its head names the files, and has each register's number
/// from top to bottom. Below, `v` is a read, `^` a write, `x` both and `:` a value that is kept.
fn read_chart(listing: &str, marks: &str) -> Vec<BTreeSet<String>> {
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
    let marked = |chart: &str| {
        chart
            .match_indices(|it| marks.contains(it))
            .filter_map(|(column, _)| name(column))
            .collect()
    };
    rows.filter(|(code, _)| code.trim_start().starts_with("/*"))
        .map(|(_, chart)| marked(chart))
        .collect()
}
