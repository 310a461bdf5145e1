//! Imports run one way: no files of a crate form a circle, and the libraries' folders are layers.
//!
//! A name counts for the file that defines it, through any re-exports. A file that only declares and
//! re-exports modules takes no part, and nor do unit tests.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, ItemMod, UseTree};

/// The core's folders, from the bottom up. Those of one layer do not import each other.
const CORE_LAYERS: &[&[&str]] = &[
    &["types"],
    &["amd", "sass"],
    &["verbs"],
    &["hazard"],
    &["assembler", "conveniences", "patch"],
];
const PROGRAM_LAYERS: &[&[&str]] = &[
    &["error"],
    &["model"],
    &["object"],
    &["flow"],
    &["schedule"],
    &["source"],
    &["hazards"],
    &["rewrite"],
];

const CRATES: [&str; 3] = ["core/src", "program/src", "tables/compiler/src"];

type Names = Vec<String>;
/// The look-ups under way. Imports can lead back to one, as in `use bitflags::bitflags`.
type Pending<'a> = [(&'a Names, &'a str)];
/// Each file, with those that it imports.
type Graph = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Module {
    file: String,
    has_code: bool,
    defined: BTreeSet<String>,
    /// Each name, or `*`, with its path.
    imports: Vec<(String, Names)>,
    /// The paths in its code.
    paths: Vec<Names>,
}

impl Module {
    fn import(&mut self, mut path: Names, tree: &UseTree) {
        let (name, last) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => (Some("*".into()), None),
            UseTree::Name(leaf) => (None, Some(&leaf.ident)),
            UseTree::Rename(leaf) => (Some(leaf.rename.to_string()), Some(&leaf.ident)),
        };
        path.extend(last.filter(|&last| last != "self").map(ToString::to_string));
        self.imports.push((name.unwrap_or_else(|| path.last().unwrap().clone()), path));
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(Names::new(), &item.tree);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// A macro's tokens are not parsed, so any names with two colons between them count as a path.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let mut colons = 0;
        for token in tokens.clone() {
            match &token {
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Ident(name) => match self.paths.last_mut() {
                    Some(path) if colons == 2 => path.push(name.to_string()),
                    _ => self.paths.push(vec![name.to_string()]),
                },
                _ => {}
            }
            colons = if token.to_string() == ":" { colons + 1 } else { 0 };
        }
    }
}

/// What a path leads to: a module, or an item of that module.
enum Found {
    Module(Names),
    ItemOf(Names),
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<Names, Module>,
}

impl Crate {
    fn read(folder: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
        let (mut this, mut left) = (Self::default(), vec![root.clone()]);
        while let Some(path) = left.pop() {
            if path.is_dir() {
                left.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
                let file = path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
                this.add_file(&file, &fs::read_to_string(&path).unwrap());
            }
        }
        this
    }

    fn add_file(&mut self, file: &str, text: &str) {
        let steps = file.trim_end_matches(".rs").split('/');
        let name = steps.filter(|step| !matches!(*step, "mod" | "lib")).map(Into::into).collect();
        let parsed = syn::parse_file(text).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.add_module(name, file, &parsed.items);
    }

    fn add_module(&mut self, name: Names, file: &str, items: &[Item]) {
        let mut module = Module { file: file.into(), ..Module::default() };
        for item in items {
            match item {
                Item::Mod(ItemMod { ident, content: Some((_, items)), .. }) if ident != "tests" => {
                    self.add_module(child(&name, &ident.to_string()), file, items);
                }
                Item::Mod(_) | Item::ExternCrate(_) => {}
                _ => {
                    module.has_code |= !matches!(item, Item::Use(_));
                    module.defined.extend(defined_name(item).map(ToString::to_string));
                    module.visit_item(item);
                }
            }
        }
        self.modules.insert(name, module);
    }

    /// `None` for what is not of this crate.
    fn resolve(&self, from: &Names, path: &[String], pending: &Pending) -> Option<Found> {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ => match self.look_up(&module, name, index + 1 == path.len(), pending) {
                    Some(Found::Module(next)) => module = next,
                    // A macro defines it.
                    None if index != 0 => return Some(Found::ItemOf(module)),
                    other => return other,
                },
            }
        }
        Some(Found::Module(module))
    }

    /// Where a function and a module share a name, only a path's last step means the function.
    fn look_up(
        &self,
        place: &Names,
        name: &str,
        is_last: bool,
        pending: &Pending,
    ) -> Option<Found> {
        let inner = child(place, name);
        let inner = self.modules.contains_key(&inner).then_some(Found::Module(inner));
        if inner.is_some() && !is_last {
            return inner;
        }
        let module = self.modules.get(place).filter(|_| !pending.contains(&(place, name)))?;
        let pending = &[pending, &[(place, name)]].concat();
        let imported = |wanted| {
            let imports = module.imports.iter().filter(move |(bound, _)| bound == wanted);
            imports.filter_map(|(_, path)| self.resolve(place, path, pending))
        };
        let own = module.defined.contains(name).then(|| Found::ItemOf(place.clone()));
        let through_glob = |found| match found {
            Found::Module(other) => self.look_up(&other, name, is_last, pending),
            Found::ItemOf(_) => None,
        };
        let named = imported(name).find(|found| is_last || matches!(found, Found::Module(_)));
        // A glob's own path never starts with a name that a glob brings.
        let starts_glob =
            module.imports.iter().any(|(bound, path)| bound == "*" && path[0] == name);
        let found = named.or(own).or(inner).or_else(|| imported(name).next());
        found.or_else(|| (!starts_glob).then(|| imported("*").find_map(through_glob))?)
    }

    fn graph(&self) -> Graph {
        let mut graph = Graph::new();
        for (name, module) in self.modules.iter().filter(|(_, module)| module.has_code) {
            let imports = module.imports.iter().map(|(_, path)| path);
            for path in imports.chain(module.paths.iter().filter(|path| path.len() > 1)) {
                if let Some(Found::Module(to) | Found::ItemOf(to)) = self.resolve(name, path, &[])
                    && let Some(to) = self.modules.get(&to)
                    && to.has_code
                    && to.file != module.file
                {
                    graph.entry(module.file.clone()).or_default().insert(to.file.clone());
                }
            }
        }
        graph
    }
}

fn child(module: &[String], name: &str) -> Names {
    [module, &[name.into()]].concat()
}

fn defined_name(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        _ => None,
    }
}

/// For each file, the shortest circle among the files that sort behind it.
fn circles(graph: &Graph) -> Vec<String> {
    let from = |start: &String| {
        let mut seen = BTreeSet::new();
        let mut ways = VecDeque::from([(start, start.clone())]);
        while let Some((file, way)) = ways.pop_front() {
            for next in graph.get(file).into_iter().flatten() {
                if next == start {
                    return Some(format!("{way} -> {next}"));
                } else if next > start && seen.insert(next) {
                    ways.push_back((next, format!("{way} -> {next}")));
                }
            }
        }
        None
    };
    graph.keys().filter_map(from).collect()
}

fn imports_against_the_layers(graph: &Graph, layers: &[&[&str]]) -> Vec<String> {
    let place = |file: &str| {
        let folder = file.split(['/', '.']).next().unwrap();
        let layer = layers.iter().position(|layer| layer.contains(&folder));
        (layer.unwrap_or_else(|| panic!("{file} is in no layer")), folder.to_string())
    };
    let all = graph.iter().flat_map(|(from, imported)| imported.iter().map(move |to| (from, to)));
    let wrong = all.filter(|(from, to)| place(from) != place(to) && place(from).0 <= place(to).0);
    wrong.map(|(from, to)| format!("{from} imports {to}")).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let of_crate = |folder| {
        let circles = circles(&Crate::read(folder).graph());
        circles.into_iter().map(move |circle| format!("{folder}: {circle}"))
    };
    let all: Vec<_> = CRATES.into_iter().flat_map(of_crate).collect();
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn the_libraries_import_only_from_lower_layers() {
    for (folder, layers) in [("core/src", CORE_LAYERS), ("program/src", PROGRAM_LAYERS)] {
        let wrong = imports_against_the_layers(&Crate::read(folder).graph(), layers);
        assert!(wrong.is_empty(), "{folder}: {}", wrong.join("\n"));
    }
}

#[test]
fn a_fault_is_found_through_re_exports_globs_and_macros() {
    let mut planted = Crate::default();
    for (file, text) in [
        ("lib.rs", "pub use verbs::build::build;"),
        ("amd/mod.rs", "pub use crate::types::*;"),
        ("amd/form.rs", "use super::Counts; fn form() { check!(crate::build()) }"),
        ("types/mod.rs", "pub use wait::Counts;"),
        ("types/wait.rs", "pub struct Counts;"),
        ("verbs/mod.rs", ""),
        ("verbs/build.rs", "use crate::amd; pub fn build() { amd::form::form() }"),
    ] {
        planted.add_file(file, text);
    }
    let graph = planted.graph();
    assert!(graph["amd/form.rs"].contains("types/wait.rs"));
    assert_eq!(circles(&graph), ["amd/form.rs -> verbs/build.rs -> amd/form.rs"]);
    assert_eq!(
        imports_against_the_layers(&graph, CORE_LAYERS),
        ["amd/form.rs imports verbs/build.rs"]
    );
}
