//! What all pages have around them, and how their parts say which targets they are for.

use gpuisa::text::Printer;
use gpuisa::{Target, Vendor};
use maud::{DOCTYPE, Markup, html};

use crate::layout;

pub struct Site<'a> {
    /// One target, or a chip of each instruction set.
    pub targets: Vec<Target>,
    pub printer: Printer<'a>,
    /// Whether it has a page for every mnemonic of every target.
    pub is_whole: bool,
}

pub fn file_name(mnemonic: &str) -> String {
    format!("{mnemonic}.html")
}

/// Whether [`Site::frame`] made `html`.
pub fn is_page(html: &str) -> bool {
    html.contains(r#" reference</a><form action="index.html" role="search"><input id="search" "#)
}

/// Each distinct part once, in the order in which they first come, with the targets that have it.
pub fn merged<T: PartialEq>(parts: impl IntoIterator<Item = (Target, T)>) -> Vec<(T, Vec<Target>)> {
    let mut all: Vec<(T, Vec<Target>)> = Vec::new();
    for (target, part) in parts {
        match all.iter_mut().find(|(known, targets)| *known == part && !targets.contains(&target)) {
            Some((_, targets)) => targets.push(target),
            None => all.push((part, vec![target])),
        }
    }
    all
}

/// The instruction sets of `targets`. Three or more that follow each other are told by their ends.
pub fn ranges(targets: &[Target]) -> String {
    let own = Vec::from_iter(targets.iter().map(|&target| layout::isa(target)));
    let all = gpuisa_tables::reference::ISAS;
    let runs = all.chunk_by(|one, next| own.contains(one) == own.contains(next));
    let spell = |run: &[&str]| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        run => run.join(", "),
    };
    Vec::from_iter(runs.filter(|run| own.contains(&run[0])).map(spell)).join(", ")
}

impl Site<'_> {
    pub fn only_target(&self) -> Option<Target> {
        self.targets.first().copied().filter(|_| self.targets.len() == 1)
    }

    /// The value of `data-targets` for a part that only `targets` have.
    pub fn marks(&self, targets: &[Target]) -> Option<String> {
        let names = Vec::from_iter(targets.iter().map(|target| target.name()));
        self.only_target().is_none().then(|| names.join(" "))
    }

    /// `first` is the target that the page shows if its address names none.
    pub fn frame(&self, title: &str, first: Option<Target>, body: Markup) -> Markup {
        let name = self.only_target().map_or("GPU instruction", Target::name);
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) " · " (name) " reference" }
                    link rel="stylesheet" href="style.css";
                }
                body {
                    header {
                        a href="index.html" { (name) " reference" }
                        form action="index.html" role="search" {
                            input #search type="search" name="q" placeholder="Search" aria-label="Search";
                            @if self.only_target().is_none() { (self.switch(first)) }
                        }
                    }
                    main { (body) }
                    @if self.only_target().is_none() { script src="targets.js" {} }
                }
            }
        }
    }

    fn switch(&self, first: Option<Target>) -> Markup {
        let of = |vendor| self.targets.iter().copied().filter(move |it| it.vendor() == vendor);
        html! {
            select #target name="target" aria-label="Target" {
                option value="all" { "All targets" }
                @for (vendor, label) in [(Vendor::Amd, "AMD"), (Vendor::Nvidia, "NVIDIA")] {
                    optgroup label=(label) {
                        @for target in of(vendor) { option selected[Some(target) == first] { (target) } }
                    }
                }
            }
        }
    }
}
