//! `import`, of the submission's own files and nothing else.

use std::rc::Rc;

use agon_core::listed;
use rhai::{Engine, EvalAltResult, Module, ModuleResolver, Position, Scope};

use super::host::{self, Outcome};
use super::meter;

/// Operations for each name that a module brings along. Its importer indexes them all.
const PER_NAME: u64 = 8;

/// One bot's modules, by the number of their file. Each runs once in a match.
#[derive(Default)]
pub struct Modules(Vec<Import>);

#[derive(Clone, Default)]
enum Import {
    #[default]
    Unused,
    Running,
    Done(Rc<Module>),
}

impl Modules {
    fn replace(&mut self, file: usize, import: Import) -> Import {
        self.0.resize(self.0.len().max(file + 1), Import::Unused);
        std::mem::replace(&mut self.0[file], import)
    }
}

pub struct OwnFiles;

impl ModuleResolver for OwnFiles {
    fn resolve(
        &self,
        engine: &Engine,
        _: Option<&str>,
        path: &str,
        position: Position,
    ) -> Outcome<Rc<Module>> {
        let script = host::with(|host| host.script.clone());
        let replace = |file, import| host::with(|host| host.modules.replace(file, import));
        let fail = |why: String| host::error(&why, position);
        let pay = |operations| meter::pay(operations).map_err(|halt| host::halted(halt, position));
        pay((script.files.len() + path.len()) as u64)?;
        let importer = &script.file_at(position).path;
        let beside = importer.rsplit_once('/').map_or("", |(folder, _)| folder);
        let find = |folder| {
            let wanted = joined(folder, path)?;
            script.files.iter().position(|file| file.path == wanted)
        };
        let Some(file) = find(beside).or_else(|| find("")) else {
            let own = listed(script.files.iter().map(|file| &file.path), 12);
            return Err(fail(format!(
                "cannot import \"{path:.100}\": a bot imports only its own files, here {own}"
            )));
        };
        let module = match replace(file, Import::Running) {
            Import::Running => return Err(fail(format!("\"{path}\" imports itself, in a circle"))),
            Import::Done(module) => Ok(module),
            Import::Unused => match &script.files[file].ast {
                Ok(ast) => Module::eval_ast_as_new(Scope::new(), ast, engine).map(Rc::new),
                Err((why, at)) => {
                    let error = EvalAltResult::ErrorInModule(
                        String::new(),
                        host::error(why, *at),
                        position,
                    );
                    Err(error.into())
                }
            },
        };
        replace(
            file,
            module.as_ref().map_or(Import::Unused, |module| Import::Done(module.clone())),
        );
        let module = module?;
        pay(names(&module) * PER_NAME)?;
        Ok(module)
    }
}

/// The file that `path` names from `folder`. `None` if it leads out of the submission.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    let joined = parts.join("/");
    Some(format!("{}.rhai", joined.strip_suffix(".rhai").unwrap_or(&joined)))
}

fn names(module: &Module) -> u64 {
    let (variables, functions, _) = module.count();
    let imported: u64 = module.iter_sub_modules().map(|(_, inner)| names(inner)).sum();
    1 + (variables + functions) as u64 + imported
}
