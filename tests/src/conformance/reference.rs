//! The search of the HTML reference, in Chromium.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use gpuisa_probe::tools::{debian_file, run};
use gpuisa_tests::command;

use crate::Options;
use crate::tally::Tally;

/// A search, and the mnemonics that it leaves.
const SEARCHES: [(&str, &str); 3] =
    [("vimnmx", "VIMNMX VIMNMX3"), ("F2FP.satfinite", "F2FP"), ("%3Cb%3Eno+such", "")];
/// Types into the field, as a reader would.
const TYPING: &str =
    r#"<script>document.execCommand("insertText", false, "mnmx3")</script></body>"#;

pub fn check(_: &Options) -> Result<Vec<Tally>> {
    let chromium = debian_file("chromium-headless-shell", "/usr/bin/chromium-headless-shell")?;
    let folder = tempfile::tempdir()?;
    run(Command::new(command::build()?)
        .args(["doc", "--target", "sm_90", "-o"])
        .arg(folder.path()))?;
    let index = fs::read_to_string(folder.path().join("index.html"))?;
    fs::write(folder.path().join("typed.html"), index.replace("</body>", TYPING))?;

    let mut tally = Tally::new("reference: searches in Chromium");
    let linked = SEARCHES.map(|(query, found)| (format!("index.html?q={query}"), found));
    for (page, found) in linked.into_iter().chain([("typed.html".into(), "VIMNMX3")]) {
        tally.compare(&page, shown(&chromium, &folder.path().join(&page)), found);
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
    let visible = rows.filter(|(attributes, _)| !attributes.ends_with("hidden=\"\""));
    Ok(Vec::from_iter(
        visible.filter_map(|(_, cells)| cells.split_once("</a>")?.0.rsplit('>').next()),
    )
    .join(" "))
}
