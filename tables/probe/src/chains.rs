//! What `ptxas` makes of every pair of the steps in `tests/kernels/steps.txt`.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::{ptx, tools};

const START: &str = ".reg .pred c, d; .reg .b16 h; .reg .b32 x, y, z, t, s, u, m<4>; .reg .b64 v, w, own; \
    ld.param.u64 own, [data]; ld.param.u32 u, [same]; cvta.to.global.u64 own, own; mov.u32 t, %tid.x; \
    mad.wide.u32 own, t, 64, own; ld.global.v4.b32 {x, y, z, s}, [own]; ld.global.b64 v, [own + 16]; \
    ld.global.v4.b32 {m0, m1, m2, m3}, [own + 32];";
const END: &str = "st.global.b32 [own], x;";

/// A cubin with a kernel for each step, which stands there in turn with itself and with each later one. There is none
/// if `ptxas` does not know the name of `architecture`.
pub fn compiled(architecture: &str) -> Result<Option<PathBuf>> {
    let text = fs::read_to_string(tools::workspace().join("tests/kernels/steps.txt"))?;
    let number: u32 = architecture.trim_start_matches("sm_").parse()?;
    let steps = Vec::from_iter(text.lines().filter_map(|line| {
        let (first, step) = line.split_once(' ')?;
        (first.parse::<u32>().ok()? <= number).then_some(step)
    }));
    let Some(chip) = ptx::richest_chip(architecture)? else { return Ok(None) };
    let mut source = format!(".version 9.5\n.target {chip}\n.address_size 64\n");
    for (index, step) in steps.iter().enumerate() {
        let chain =
            String::from_iter(steps[index..].iter().map(|other| format!("{other}\n{step}\n")));
        let head = format!(".visible .entry k{index}(.param .u64 data, .param .u32 same)");
        writeln!(source, "{head} {{\n{START}\n{step}\n{chain}{END}\n}}")?;
    }
    let name = format!("chains-{chip}-{:x}.cubin", tools::hash(&source));
    tools::cached(&name, |cubin| tools::ptxas(&chip, &source, cubin)).map(Some)
}
