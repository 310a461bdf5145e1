//! The search and the switch of the HTML reference, in Chromium.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use gpuisa_probe::tools::{debian_file, run};
use gpuisa_tests::command;

use crate::Options;
use crate::tally::Tally;

/// The end of an address in sm_90's reference, and the mnemonics that the index then shows.
const SEARCHES: [(&str, &str); 5] = [
    ("q=vimnmx", "VIMNMX VIMNMX3"),
    ("q=F2FP.satfinite", "F2FP"),
    ("q=%3Cb%3Eno+such", ""),
    ("q=funnel+shifts", "SHF USHF"),
    ("q=popc+bits+set", "POPC UPOPC"),
];
/// The same for a few pages of all targets.
const SWITCHES: [(&str, &str); 4] = [
    ("", "IADD3 VIMNMX3 s_endpgm"),
    ("target=sm_86", "IADD3"),
    ("target=gfx900", "s_endpgm"),
    ("target=sm_90&q=minimum", "VIMNMX3"),
];
/// Types into the field and picks a target, as a reader would.
const TYPING: &str = r#"document.execCommand("insertText", false, "mnmx3")"#;
const PICKING: &str = r#"target.value = "sm_75"; target.dispatchEvent(new Event("change"))"#;

pub fn check(_: &Options) -> Result<Vec<Tally>> {
    let chromium = debian_file("chromium-headless-shell", "/usr/bin/chromium-headless-shell")?;
    let mut tally = Tally::new("reference: searches and switches in Chromium");
    for (flags, queries, (script, left)) in [
        (["--target", "sm_90"], &SEARCHES[..], (TYPING, "VIMNMX3")),
        (["--only", "IADD3,VIMNMX3,s_endpgm"], &SWITCHES[..], (PICKING, "IADD3")),
    ] {
        let folder = tempfile::tempdir()?;
        run(Command::new(command::build()?).arg("doc").args(flags).arg("-o").arg(folder.path()))?;
        let index = fs::read_to_string(folder.path().join("index.html"))?;
        let script = format!("<script>onload = () => {{ {script} }}</script></body>");
        fs::write(folder.path().join("used.html"), index.replace("</body>", &script))?;
        let linked = queries.iter().map(|(query, found)| (format!("index.html?{query}"), *found));
        for (page, found) in linked.chain([("used.html".into(), left)]) {
            tally.compare(&page, shown(&chromium, &folder.path().join(&page)), found);
        }
    }
    Ok(vec![tally])
}

/// The mnemonics of the rows that are not hidden.
fn shown(chromium: &Path, page: &Path) -> Result<String> {
    // Its sandbox does not start for root, and the page is our own.
    let document = run(Command::new(chromium).args([
        "--no-sandbox",
        "--dump-dom",
        &format!("file://{}", page.display()),
    ]))?;
    let rows = str::from_utf8(&document)?
        .split("<tr data-words")
        .skip(1)
        .filter_map(|row| row.split_once('>'));
    let visible = rows.filter(|(attributes, _)| {
        !attributes.contains("hidden=\"\"") && !attributes.contains("\"missed\"")
    });
    Ok(Vec::from_iter(
        visible.filter_map(|(_, cells)| cells.split_once("</a>")?.0.rsplit('>').next()),
    )
    .join(" "))
}
