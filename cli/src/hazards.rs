//! `gpuisa hazards`

use std::io::Write;

use annotate_snippets::{Group, Level, Origin, Renderer};
use anyhow::{Context, Result};
use gpuisa_program::Diagnostic;
use gpuisa_program::hazards::{self, Finding, Site};
use gpuisa_program::source::text::{Source, is_text};
use gpuisa_program::source::{Output, Setting, assemble};
use serde_json::json;

use crate::assembling::TextOptions;
use crate::failure::{self, Failure};
use crate::input::{CodeOptions, File, modules};
use crate::options::TargetOptions;
use crate::progress::Progress;
use crate::terminal::{self, printable};
use crate::{diagnostic, output, spell};

#[derive(clap::Args)]
#[command(after_long_help = "\
FILE may also be assembly text. The exit status is 1 if there is a hazard. Cache flushes, fences and SASS's
asynchronous groups are not checked.

Examples:
  gpuisa hazards kernel.hsaco
  gpuisa hazards --target gfx942 -I include kernel.s
  gpuisa hazards --json libkernels.so")]
pub struct Options {
    #[command(flatten)]
    code: CodeOptions,
    /// Print an array of findings
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    target: TargetOptions,
}

/// Prints findings as they come.
struct Report<'a> {
    out: &'a mut output::Stdout,
    is_json: bool,
    count: &'a mut usize,
}

pub fn run(options: &Options) -> Result<()> {
    let file = options.code.read()?;
    let mut count = 0;
    let outcome = output::to_stdout(|out| {
        let mut report = Report { out, is_json: options.json, count: &mut count };
        match options.code.unit().is_none() && is_text(&file.bytes) {
            true => check_text(options, &file.text(), &mut report)?,
            false => check_code(options, &file, &mut report)?,
        }
        Ok(match (options.json, *report.count, &file.name) {
            (true, 0, _) => writeln!(out, "[]"),
            (true, ..) => writeln!(out, "\n]"),
            (false, 0, name) => writeln!(out, "{name}: no hazards"),
            (false, count, name) => writeln!(out, "{name}: {}", spell::count(count, "hazard")),
        }?)
    });
    match outcome {
        // A reader that has stopped, as `head` does, changes nothing of the verdict.
        Err(why) if count == 0 || !failure::is_closed_pipe(&why) => Err(why),
        _ if count > 0 => Err(Failure::Reported.into()),
        _ => Ok(()),
    }
}

fn check_code(options: &Options, file: &File, report: &mut Report) -> Result<()> {
    let mut progress = Progress::new("checked");
    modules::each(file, &options.target, |module, title| {
        let findings = module.hazards().with_context(|| format!("cannot check {}", file.name))?;
        progress.advance(module.bytes.len());
        for finding in &findings {
            progress.clear();
            let origin = format!("{}: {}", title.unwrap_or(&file.name), finding.consumer.name());
            match report.is_json {
                true => report.json(finding, json!({ "object": title }))?,
                false => report.picture(&[picture(finding, &origin)])?,
            }
        }
        Ok(())
    })
    .inspect(|()| progress.clear())
}

fn check_text(options: &Options, source: &Source, report: &mut Report) -> Result<()> {
    let includer = |name: &str, from: &str| options.text.include(name, from, None);
    let mut setting = Setting::for_file(options.target.library()?, Output::Raw);
    setting.includer = Some(&includer);
    setting.definitions = &options.text.definitions;
    // A file tells kernels from other functions, but not every text makes one.
    let file = [Output::Object, Output::Loadable].into_iter().find_map(|output| {
        let mut setting = setting;
        setting.output = output;
        assemble(source, setting).ok()?.build(source, setting).ok()
    });
    let built = match file {
        Some(file) => file,
        None => {
            let mut assembly = assemble(source, setting)?;
            assembly.diagnostics.retain(|it| it.is_error);
            diagnostic::report(source, std::mem::take(&mut assembly.diagnostics))?;
            assembly.build(source, setting)?
        }
    };
    let findings =
        built.module()?.hazards().with_context(|| format!("cannot check {}", source.name))?;
    let mut located =
        Vec::from_iter(hazards::locate(&built, &findings)?.into_iter().zip(&findings));
    located.sort_by_key(|(remark, _)| remark.place.start);
    let (mut remarks, findings): (Vec<Diagnostic>, Vec<&Finding>) = located.into_iter().unzip();
    remarks.iter_mut().for_each(|it| it.is_error = true);
    let (mut findings, mut outcomes) = (findings.into_iter(), Vec::new());
    match report.is_json {
        true => diagnostic::for_each_place(source, &remarks, |_, places| {
            let place = json!({ "file": places[0].file, "line": places[0].number });
            outcomes.extend(findings.next().map(|finding| report.json(finding, place)));
        }),
        false => diagnostic::draw(source, &remarks, |groups| outcomes.push(report.picture(groups))),
    }
    outcomes.into_iter().collect()
}

fn picture<'a>(finding: &'a Finding, origin: &str) -> Group<'a> {
    let line = |site: &Site| {
        Level::NOTE.no_name().message(printable(&format!("{}: {}", site.name(), site.text())))
    };
    let title =
        Level::ERROR.primary_title(&finding.problem).element(Origin::path(printable(origin)));
    title
        .elements(finding.producer.iter().chain([&finding.consumer]).map(line))
        .element(Level::HELP.message(&finding.advice))
}

impl Report<'_> {
    fn picture(&mut self, groups: &[Group]) -> Result<()> {
        *self.count += 1;
        let renderer = if terminal::has_colour() { Renderer::styled() } else { Renderer::plain() };
        Ok(writeln!(self.out, "{}\n", renderer.render(groups))?)
    }

    /// `entry` has what is known of its place.
    fn json(&mut self, finding: &Finding, mut entry: serde_json::Value) -> Result<()> {
        let Finding { hazard, consumer, producer, advice, .. } = finding;
        entry["function"] = json!(consumer.function);
        entry["address"] = json!(consumer.place.address);
        entry["kind"] = json!(hazard.kind.name());
        entry["message"] = json!(finding.to_string());
        entry["register"] = json!(hazard.register.map(|it| it.to_string()));
        entry["earlier_address"] = json!(producer.as_ref().map(|it| it.place.address));
        entry["advice"] = json!(advice);
        *self.count += 1;
        let opening = if *self.count == 1 { "[" } else { "," };
        Ok(write!(self.out, "{opening}\n{}", terminal::json(&entry))?)
    }
}
