//! Gathers a main file and every module that it uses.

use agon_core::{Diagnostic, SourceFile};

use crate::syntax::ast::{self, DeclarationKind, Name};
use crate::syntax::parse;

const MAX_MODULES: usize = 100;

const STANDARD: &[(&str, &str)] = &[
    ("Draw", include_str!("../std/draw.asm")),
    ("Fair", include_str!("../std/fair.asm")),
    ("Simultaneous", include_str!("../std/simultaneous.asm")),
];

/// Supplies the file of a module by the module's name.
pub type Finder<'a> = &'a mut dyn FnMut(&str) -> Option<SourceFile>;

/// A parsed file. Modules are numbered as their files are, so the main one is 0.
pub struct Module {
    pub syntax: ast::Module,
    pub uses: Vec<usize>,
    /// It is a file of scenarios, and so sees all of the game's names.
    pub tests: bool,
}

pub struct Modules {
    pub list: Vec<Module>,
    /// Every module, after those that it uses.
    pub order: Vec<usize>,
    /// Some text was not read, so what seems to be missing may not be.
    pub incomplete: bool,
}

struct Loader<'a, 'b> {
    /// Files that a replay brought along. They win over all others.
    given: Vec<SourceFile>,
    files: &'a mut Vec<SourceFile>,
    find: Finder<'b>,
    errors: &'a mut Vec<Diagnostic>,
    modules: Modules,
}

/// Parses `files[0]`, any `.test.asm` files and what they use, leaving in `files` just those. With `schedule`, rules that
/// have none get the fair one.
pub fn load(
    files: &mut Vec<SourceFile>,
    schedule: bool,
    find: Finder<'_>,
    errors: &mut Vec<Diagnostic>,
) -> Modules {
    load_with_tests(files, None, schedule, find, errors)
}

/// Like [`load`], and the file called `tests` also counts as one of scenarios.
pub fn load_with_tests(
    files: &mut Vec<SourceFile>,
    tests: Option<&str>,
    schedule: bool,
    find: Finder<'_>,
    errors: &mut Vec<Diagnostic>,
) -> Modules {
    let mut given = std::mem::take(files);
    let modules = Modules { list: Vec::new(), order: Vec::new(), incomplete: false };
    let main = given.remove(0);
    let mut loader = Loader { given, files, find, errors, modules };
    loader.add(main);
    for tests in loader
        .given
        .extract_if(.., |file| {
            tests == Some(&file.name) || file.name.to_lowercase().ends_with(".test.asm")
        })
        .collect::<Vec<_>>()
    {
        let tests = loader.add(tests);
        loader.modules.list[tests].uses.push(0);
        loader.modules.list[tests].tests = true;
    }
    let mut declarations =
        loader.modules.list.iter().flat_map(|module| &module.syntax.declarations);
    let is_schedule = |declaration: &ast::Declaration| {
        declaration.name.text == "acting"
            && matches!(declaration.kind, DeclarationKind::Derived { .. })
    };
    if schedule && !declarations.any(is_schedule) {
        let fair = loader.require(&Name { text: "Fair".to_owned(), ..Name::default() });
        for module in &mut loader.modules.list[..fair.unwrap_or(0)] {
            module.uses.extend(fair);
        }
    }
    loader.modules
}

impl Loader<'_, '_> {
    fn add(&mut self, file: SourceFile) -> usize {
        let index = self.files.len();
        let syntax = parse(index as u32, &file.text, self.errors);
        let names = syntax.uses.clone();
        self.modules.incomplete |= !syntax.skipped.is_empty();
        self.modules.list.push(Module { syntax, uses: Vec::new(), tests: false });
        self.files.push(file);
        self.modules.list[index].uses =
            names.iter().filter_map(|name| self.require(name)).collect();
        self.modules.order.push(index);
        index
    }

    fn require(&mut self, name: &Name) -> Option<usize> {
        let file_name = format!("{}.asm", name.text.to_lowercase());
        let is_wanted = |file: &SourceFile| file.name.to_lowercase() == file_name;
        // The main file may be a teacher's `snake.asm` that builds on the bundled module `Snake`.
        let is_loaded = |index: &usize| {
            self.modules.list[*index].syntax.name.text == name.text
                || *index > 0 && is_wanted(&self.files[*index])
        };
        if let Some(index) = (0..self.files.len()).find(is_loaded) {
            return Some(index);
        }
        let standard = STANDARD.iter().find(|(known, _)| *known == name.text);
        let file = (self.given.iter().find(|file| is_wanted(file)).cloned())
            .or_else(|| {
                standard.map(|(_, text)| SourceFile {
                    name: file_name.clone(),
                    text: (*text).to_owned(),
                })
            })
            .or_else(|| (self.find)(&name.text));
        let error = match file {
            Some(file) if self.files.len() < MAX_MODULES => return Some(self.add(file)),
            Some(_) => Diagnostic::error(format!("a game can use at most {MAX_MODULES} modules")),
            None => Diagnostic::error(format!("there is no module `{}`", name.text))
                .suggest(&name.text, STANDARD.iter().map(|(known, _)| *known))
                .hint(format!("a module of your own goes in `{file_name}`, beside this file")),
        };
        self.errors.push(error.at(name.span));
        self.modules.incomplete = true;
        None
    }
}

/// The standard module that offers `name`.
pub fn standard_with(name: &str) -> Option<&'static str> {
    let offers = |text: &str| {
        let declarations = parse(0, text, &mut Vec::new()).declarations;
        declarations.iter().any(|declaration| declaration.public && declaration.name.text == name)
    };
    STANDARD.iter().find(|(_, text)| offers(text)).map(|(module, _)| *module)
}

pub fn is_standard(file: &SourceFile) -> bool {
    STANDARD.iter().any(|(name, _)| file.name == format!("{}.asm", name.to_lowercase()))
}
