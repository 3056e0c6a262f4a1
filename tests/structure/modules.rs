//! Which modules of a crate name which. A module and its own children may name each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::UseTree;
use syn::visit::{self, Visit};

type Name = Vec<String>;
type Graph = BTreeMap<Name, BTreeSet<Name>>;

#[derive(Default)]
struct Module {
    /// What each `use` brings into scope.
    imports: BTreeMap<String, Name>,
    paths: Vec<Name>,
}

impl Module {
    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |last: &syn::Ident| [prefix, &[last.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(it) => return self.import(&with(&it.ident), &it.tree),
            UseTree::Group(it) => return it.items.iter().for_each(|it| self.import(prefix, it)),
            UseTree::Glob(_) => return self.paths.push(prefix.to_vec()),
            UseTree::Name(it) => (&it.ident, with(&it.ident)),
            UseTree::Rename(it) => (&it.rename, with(&it.ident)),
        };
        self.paths.push(path.clone());
        if name != "self" && *name != path[0] {
            self.imports.insert(name.to_string(), path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let segments = path.segments.iter().map(|it| it.ident.to_string());
            self.paths.push(segments.collect());
        }
        visit::visit_path(self, path);
    }

    // Inline modules hold tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

fn read(path: &Path, name: &[String], modules: &mut BTreeMap<Name, Module>) {
    for entry in crate::entries(path) {
        let name = match entry.file_stem().unwrap().to_str().unwrap() {
            "tests" => continue,
            "lib" | "main" | "mod" => name.to_vec(),
            stem => [name, &[stem.to_owned()]].concat(),
        };
        if entry.is_dir() {
            read(&entry, &name, modules);
        } else if entry.extension().is_some_and(|it| it == "rs") {
            let file = syn::parse_file(&std::fs::read_to_string(entry).unwrap()).unwrap();
            modules.entry(name).or_default().visit_file(&file);
        }
    }
}

/// The module that defines what `path` means in module `at`, or `at` itself if no other does.
fn resolve(modules: &BTreeMap<Name, Module>, mut at: Name, path: &[String]) -> Name {
    for segment in path {
        let child = [&at[..], std::slice::from_ref(segment)].concat();
        match segment.as_str() {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => at = child,
            _ => {
                let import = modules.get(&at).and_then(|it| it.imports.get(segment));
                return import.map_or(at.clone(), |import| resolve(modules, at, import));
            }
        }
    }
    at
}

/// A circle among sibling modules, each taken with all that is below it.
pub fn circle(folder: &Path) -> Option<String> {
    let (mut modules, mut graph) = (BTreeMap::new(), Graph::new());
    read(&folder.join("src"), &[], &mut modules);
    for (from, module) in &modules {
        for path in &module.paths {
            let to = resolve(&modules, from.clone(), path);
            if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                let successors = graph.entry(from[..=fork].to_vec()).or_default();
                successors.insert(to[..=fork].to_vec());
            }
        }
    }
    let circles = graph.keys().filter_map(|start| way_back(&graph, start));
    let names = circles.min_by_key(Vec::len)?.into_iter();
    let names: Vec<_> = names.map(|name| name.join("::")).collect();
    Some(names.join(" -> "))
}

/// The shortest way from `start` to itself.
fn way_back<'a>(graph: &'a Graph, start: &'a Name) -> Option<Vec<&'a Name>> {
    let (mut ways, mut seen) = (
        std::collections::VecDeque::from([vec![start]]),
        BTreeSet::new(),
    );
    while let Some(way) = ways.pop_front() {
        for next in graph.get(way[way.len() - 1]).into_iter().flatten() {
            let longer = [&way[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                ways.push_back(longer);
            }
        }
    }
    None
}
